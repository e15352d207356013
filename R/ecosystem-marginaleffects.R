# Predictions, comparisons and slopes by marginaleffects, which moves each coefficient in turn.

# marginaleffects takes only the classes in its own list or in an option. It calls this just before
# it looks, so the option has our class until its caller returns, and is then as the user had it.
admit_to_marginaleffects <- function(model, vcov = NULL, calling_function = NULL,
                                     re.form = NULL, ...) { # nolint: object_name_linter.
  classes <- c(getOption("marginaleffects_model_classes"), "fisherlik_regression")
  before <- options(marginaleffects_model_classes = classes)
  do.call(on.exit, list(as.call(list(options, before)), add = TRUE), envir = parent.frame())
  # Its own search for the data would hide a refusal.
  if (!identical(calling_function, "hypotheses") && is.null(model[["source"]]) &&
        is.null(attr(model, "marginaleffects_modeldata"))) {
    variables_used(model)
  }
  asked <- conditioned(model, re.form, FALSE)
  held <- setdiff(random_places(model), asked[["left_out"]])
  if (length(held) && !isFALSE(vcov) && !identical(calling_function, "hypotheses")) {
    caution(
      "marginaleffects takes the fitted effects `", model$random[[held[1]]]$label, "` as known, ",
      "so its standard errors leave out their error.\nUse re.form = NA to set them to 0, or ",
      "predict(se.fit = TRUE), which allows for it."
    )
  }
  model
}

# nolint start: object_name_linter.

#' @exportS3Method marginaleffects::get_coef
get_coef.fisherlik_regression <- function(model, ...) {
  estimates <- model$coefficients[names_to_move(model)]
  if (is_differencing(parent.frame(), "hypotheses")) check_hypothesis_steps(model)
  if (!is_differencing(parent.frame(), c("predictions", "comparisons"))) {
    return(estimates)
  }
  # Its step is a fixed share of each value, and is lost in rounding if a coefficient is near 0.
  # Measured from a far origin, each gets a step that suits its column. The derivative is the same.
  origin <- wanted_steps(model)[names(estimates)] / sqrt(.Machine$double.eps)
  structure(origin, origin = origin - estimates)
}

#' @exportS3Method marginaleffects::set_coef
set_coef.fisherlik_regression <- function(model, coefs, ...) {
  known <- names_to_move(model)
  if (is.null(names(coefs)) && length(coefs) == length(known)) names(coefs) <- known
  if (!is.numeric(coefs) || is.null(names(coefs)) || !all(names(coefs) %in% known)) {
    bad_input(
      "`coefs` must be numbers named for the fit's coefficients.\nThose are ",
      backticked(utils::head(known, 30)), "."
    )
  }
  with_coefficients(model, c(coefs) - or_else(attr(coefs, "origin"), 0))
}

#' @exportS3Method marginaleffects::get_vcov
get_vcov.fisherlik_regression <- function(model, vcov = NULL, type = NULL, ...) {
  if (isFALSE(vcov)) {
    return(NULL)
  }
  kept <- names_to_move(model)
  used <- if (is.null(type)) kept else check_delta_method(model, type)
  covariance <- covariance_asked(model, if (!isTRUE(vcov)) vcov)[kept, kept, drop = FALSE]
  lacking <- is.na(diag(covariance)) & kept %in% names_with_errors(model)
  if (any(lacking & kept %in% used)) {
    bad_input(
      "`vcov` has no variance for `", kept[lacking & kept %in% used][1], "`.\n",
      "Give one for every coefficient."
    )
  }
  # These move no prediction, but an NA would spread to every product.
  covariance[lacking, ] <- covariance[, lacking] <- 0
  covariance
}

#' @exportS3Method marginaleffects::get_predict
get_predict.fisherlik_regression <- function(model, newdata = insight::get_data(model),
                                             type = "response", ...) {
  tryCatch(
    table_of_predictions(model, as.data.frame(newdata), type, list(...)),
    fisherlik_error = refuse_past_marginaleffects
  )
}

# nolint end

table_of_predictions <- function(fit, newdata, type, given) {
  # It asks for the link, and undoes that itself.
  if (identical(attr(given[["mfx"]], "type"), "invlink(link)") &&
        (!facts_of(fit$family)$mean_is_main || has_levels(fit))) {
    bad_input(
      "`type` \"invlink(link)\" is not the mean of this ", family_name(fit), " fit, whose formula ",
      "gives `", names(fit$predictors)[1], "`.\nUse type = \"response\"."
    )
  }
  given <- given[names(given) %in% c("re.form", "allow.new.levels", "probs")]
  values <- do.call(predict, c(list(fit, newdata, type), given))
  if (!is.numeric(values)) {
    bad_input("`type` \"", type, "\" gives no numbers to compare.\nUse type = \"response\".")
  }
  if (anyNA(values)) check_none_dropped(fit, newdata, values)
  table <- data.frame(estimate = as.vector(values))
  if (is.matrix(values)) {
    table <- cbind(group = factor(colnames(values)[col(values)], colnames(values)), table)
  }
  table$rowid <- newdata[["rowid"]]
  table
}

# marginaleffects drops a row that is predicted as NA, and so averages over rows that differ from
# one estimate to the next. A row with a missing variable is dropped from all, as for a glm().
check_none_dropped <- function(fit, newdata, values) {
  variables <- c(all.vars(attr(fit$model, "terms")[[3]]), all.vars(fit$call$offset))
  variables <- intersect(variables, names(newdata))
  groups <- unlist(lapply(fit[["random"]], function(term) lapply(term$groups, all.vars)))
  complete <- rowSums(is.na(newdata[setdiff(variables, groups)])) == 0
  # It pads the data with rows of its own, which it numbers below 1.
  lacking <- which(!stats::complete.cases(values) & complete & or_else(newdata[["rowid"]], 1) > 0)
  if (length(lacking)) refuse_unpredictable(fit, newdata[lacking[1], variables, drop = FALSE])
}

# marginaleffects would catch a refusal, and blame the data in a plain error of its own. So it is
# raised as the function that does so returns.
refuse_past_marginaleffects <- function(refusal) {
  catcher <- get0("get_predict_error", asNamespace("marginaleffects"))
  place <- Position(function(n) identical(sys.function(n), catcher), seq_len(sys.nframe()))
  if (is.na(place)) stop(refusal)
  do.call(on.exit, list(as.call(list(stop, refusal)), add = TRUE), envir = sys.frame(place))
  data.frame()
}

# One on its boundary stays there, as it does in predict().
names_to_move <- function(fit) {
  if (fit$status == "nonregular") names_in_component(fit) else names_with_errors(fit)
}

# Whether the caller is about to take differences for one of these `functions`, by set_coef().
is_differencing <- function(frame, functions) {
  all(c("model_perturbed", "FUN") %in% names(frame)) &&
    isTRUE(frame$calling_function %in% functions) &&
    is.null(getOption("marginaleffects_jacobian_function"))
}

# A step of this share of a predictor's natural size loses six digits to curvature, and about as
# many to rounding in a slope, which is a second difference.
share_stepped <- 1e-6
# marginaleffects takes no smaller step than this.
least_step_taken <- 1e-10
# Past either of these a standard error would lose its third digit.
most_share_stepped <- 1e-3
most_spans_from_zero <- 3e3

wanted_steps <- function(fit) {
  formulas <- predictor_rows(fit, or_else(fit$pilot, fit$model))$formulas
  unlist(unname(Map(function(formula, name) {
    size <- 1
    has_units <- link_of_predictor(fit, name) %in% c("identity", "inverse", "sqrt", "1/mu^2")
    if (has_units && name == names(formulas)[1] && !has_levels(fit)) {
      estimates <- coef(fit)[formula$names]
      known <- is.finite(estimates)
      eta <- formula$x[, known, drop = FALSE] %*% estimates[known] + or_else(formula$offset, 0)
      if (any(eta != 0)) size <- mean(abs(eta))
    }
    widths <- vapply(seq_along(formula$names), function(j) max(abs(formula$x[, j])), 0)
    stats::setNames(share_stepped * size / widths, formula$names)
  }, formulas, names(formulas))))
}

# The coefficients behind a prediction. Refuses if moving them would not give its standard error.
check_delta_method <- function(fit, type) {
  family <- facts_of(fit$family)
  needed <- needed_predictors(family, list(type = type, interval = "none"))
  used <- unlist(lapply(fit$predictors[needed], `[[`, "names"), use.names = FALSE)
  what <- "the standard errors of marginaleffects"
  for (name in needed) check_plain_predictor(fit, name, what)
  check_finite_fit(fit, what, used)
  check_question(list(type = type, errors = TRUE, interval = "none"), 0.5, family)
  main <- intersect(fit$predictors[[1]]$names, names(fit$coefficients))
  if (fit$status == "nonregular" || !all(main %in% names_with_errors(fit))) {
    bad_input(
      "marginaleffects needs standard errors, and this ", fit$status, " fit lacks some.\n",
      "Use vcov = FALSE for the estimates alone, or predict(interval = \"confidence\")."
    )
  }
  check_steps(fit, needed, type)
  used
}

# Refuses a column for which no step gives a good difference.
check_steps <- function(fit, needed, type) {
  formulas <- predictor_rows(fit, or_else(fit$pilot, fit$model), needed)$formulas[needed]
  ends <- do.call(cbind, lapply(formulas, function(formula) {
    vapply(
      stats::setNames(seq_along(formula$names), formula$names),
      function(j) range(formula$x[, j]), c(0, 0)
    )
  }))
  used <- intersect(colnames(ends), names_to_move(fit))
  spans <- ends[2, used] - ends[1, used]
  remote <- used[spans > 0 & abs(ends[2, used]) > most_spans_from_zero * spans]
  if (length(remote)) {
    bad_input(
      "`", remote[1], "` is so far from 0, beside its range, that the standard errors of ",
      "marginaleffects would be lost in rounding.\nSubtract a typical value from it."
    )
  }
  linear <- type == "link" || (length(needed) == 1 && link_of_predictor(fit, needed) == "identity")
  steps <- wanted_steps(fit)[used]
  coarse <- names(which(least_step_taken / steps * share_stepped > most_share_stepped))
  if (length(coarse) && !linear) refuse_least_step(coarse[1])
}

# A hypothesis may divide by a coefficient, so the step must be small beside the coefficient itself.
# One that is near 0 only by chance is measured by its standard error.
check_hypothesis_steps <- function(fit) {
  sizes <- pmax(abs(fit$coefficients), fit$std_error, na.rm = TRUE)[names_to_move(fit)]
  coarse <- names(which(least_step_taken > most_share_stepped * sizes))
  if (length(coarse)) {
    refuse_least_step(coarse[1], "Change the units so that it is nearer 1, or use transform().")
  }
}

refuse_least_step <- function(name, remedy = "Divide that variable by a power of 10.") {
  bad_input(
    "the least step that marginaleffects takes is too large for the coefficient `", name,
    "`, so its standard errors would be wrong.\n", remedy
  )
}
