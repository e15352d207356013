# What ggeffects asks of a fit.

predictions_for_ggeffects <- function(model, data_grid = NULL, terms = NULL, ci_level = 0.95,
                                      type = "fixed", typical = NULL, vcov = NULL, vcov_args = NULL,
                                      condition = NULL, interval = "confidence",
                                      bias_correction = FALSE, link_inverse = NULL,
                                      model_info = NULL, verbose = TRUE, ...) {
  check_dots_empty(...)
  if (isTRUE(bias_correction)) {
    bad_input("`bias_correction` is not offered for this fit.\nUse margin = \"empirical\".")
  }
  table <- limits_on_grid(
    model, data_grid, c(terms, names(condition)), type, ci_level, interval,
    if (!is.null(c(vcov, vcov_args))) covariance_asked(model, vcov, vcov_args)
  )
  grid <- data_grid[table$Row, , drop = FALSE]
  grid$response.level <- table$Response
  grid[c("predicted", "conf.low", "conf.high")] <- table[c("Predicted", "CI_low", "CI_high")]
  structure(grid, std.error = table$SE, prediction.interval = interval == "prediction")
}

# ggeffects drops from a call any argument whose text has "NULL" in it, as that of a plain list may.
#' @export
as.character.fisherlik_regression <- function(x, ...) {
  check_dots_empty(...)
  paste(family_name(x), "regression", deparse1(stats::formula(x)))
}

# Before version 2 ggeffects has no generic. It calls get_predicted() with the grid alone, so the
# rest of what the user asked for is read from its frames.
predicted_for_early_ggeffects <- function(fit, grid, ...) {
  check_dots_empty(...)
  frame <- frame_of_ggeffects()
  asked <- function(...) Find(Negate(is.null), lapply(c(...), get0, frame, inherits = FALSE))
  if (has_levels(fit) || !is.null(asked("vcov.fun", "vcov_fun"))) {
    bad_input(
      "this version of ggeffects cannot pass on ",
      if (has_levels(fit)) "a factor's levels" else "a covariance", ".\nInstall version 2 or later."
    )
  }
  type <- asked("type")
  long <- c(
    fe = "fixed", re = "random", fe.zi = "zero_inflated", re.zi = "zero_inflated_random",
    zi.prob = "zi_prob", sim = "simulate"
  )
  if (type %in% names(long)) type <- long[[type]]
  chosen <- c(asked("original_terms"), names(asked("condition")))
  table <- limits_on_grid(fit, grid, chosen, type, asked("ci.lvl", "ci_level"), asked("interval"))
  as_predicted(table, grid, "expectation")
}

# That of the function which holds the user's request, or NULL.
frame_of_ggeffects <- function() {
  frame_of_package("ggeffects", c("data_grid", "original_terms", "interval", "type"))
}

# Told of extra zeros, ggaverage() turns `type` into pscl's word, and then rejects that word.
check_type_to_average <- function() {
  frame <- frame_of_package("ggeffects", c("marginaleffects", "emmeans_call", "type"))
  if (isTRUE(frame$marginaleffects) && isTRUE(frame$type %in% c("fixed", "zi_prob", "zi.prob"))) {
    bad_input(
      "with extra zeros ggaverage() can average only the mean, and `type` \"", frame$type,
      "\" asks for a part of it.\nUse type = \"zero_inflated\", or ",
      "marginaleffects::avg_predictions() with a parameter's name as `type`."
    )
  }
}

# ggeffects would print that the predictions are for the first group. It amends that only for the
# classes that it knows, and takes no word back from a method.
note_population_level <- function(fit) {
  frame <- frame_of_ggeffects()
  constants <- attr(frame$data_grid, "constant.values")
  groups <- unlist(lapply(fit$random[fit$left_out], function(term) lapply(term$groups, all.vars)))
  fixed <- insight::find_predictors(fit, flatten = TRUE)
  groups <- intersect(setdiff(groups, fixed), names(constants))
  if (length(groups)) {
    constants[groups] <- "NA (population-level)"
    frame$data_grid <- structure(frame$data_grid, constant.values = constants)
  }
}

# `chosen` are the variables whose values the user set, each with any values in brackets.
limits_on_grid <- function(fit, grid, chosen, type, level, interval, covariance = NULL) {
  with_zeros <- if (has_extra_zeros(fit)) c("zero_inflated", "zero_inflated_random", "zi_prob")
  type <- check_choice(type, "type", c("fixed", "random", with_zeros))
  # ggeffects fills in the first level of any other group, which is no typical one.
  chosen <- if (endsWith(type, "random")) trimws(sub("\\[.*", "", chosen))
  fit$left_out <- terms_without_groups(fit, chosen)
  note_population_level(fit)
  what <- if (type == "zi_prob") "zero_prob" else "response"
  if (has_extra_zeros(fit) && type %in% c("fixed", "random")) {
    what <- names(fit$predictors)[1]
    if (interval == "prediction" || !facts_of(family_under_zeros(fit$family))$mean_is_main) {
      bad_input(
        "`type` \"", type, "\" gives `", what, "`, which ",
        if (interval == "prediction") "has no prediction interval" else "is not a mean",
        ".\nUse type = \"zero_inflated\" for the response."
      )
    }
  }
  if (anyNA(level)) level <- NULL
  table <- limits_asked(fit, grid, what, level, interval, "wald", covariance)
  # ggeffects drops a column that is all NA, and prints another under its name.
  if (all(is.na(table$Predicted))) refuse_unpredictable(fit, grid[1, , drop = FALSE])
  # As for a glm(), the standard error is that of the predictor.
  name <- sole_predictor(fit, what)
  if (!is.null(name) && !is.null(level)) {
    link <- link_functions(link_of_predictor(fit, name))
    table$SE <- table$SE / abs(link$mu.eta(link$linkfun(table$Predicted)))
  }
  table
}
