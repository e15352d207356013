# What insight tells other packages about a fit. Those pass their own arguments to every method, so
# the dots are not checked here.

# nolint start: object_name_linter.

#' @exportS3Method insight::find_formula
find_formula.fisherlik_regression <- function(x, verbose = TRUE, ...) {
  main <- stats::formula(x$terms)
  scope <- environment(main)
  one_sided <- function(parts) {
    stats::as.formula(call("~", Reduce(function(a, b) call("+", a, b), parts)), scope)
  }
  # insight knows a fixed set of parts, so every further predictor counts as dispersion.
  parts <- vapply(names(x$predictors), component_of_predictor, "", fit = x)
  parts[!parts %in% c("conditional", "zero_inflated")] <- "dispersion"
  formulas <- list()
  for (part in unique(parts)) {
    own <- names(which(parts == part))
    written <- function(kinds) {
      terms <- Filter(function(one) one$predictor %in% own && one$kind %in% kinds, x[["random"]])
      lapply(unique(vapply(terms, `[[`, "", "label")), str2lang)
    }
    sides <- lapply(x$predictors[own], function(one) one$terms[[length(one$terms)]])
    sides <- c(unique(unname(sides)), written(c("smooth", "absorbed")))
    sides <- lapply(sides, without_bases, x)
    varying <- Filter(function(side) length(all.vars(side)) > 0, sides)
    if (part == "conditional") {
      main[[3]] <- one_sided(if (length(varying)) varying else sides[1])[[2]]
      formulas$conditional <- main
    } else if (length(varying)) {
      formulas[[part]] <- one_sided(varying)
    }
    bars <- lapply(written(c("unstructured", "ar1")), function(term) one_sided(list(term[[2]])))
    name <- if (part == "conditional") "random" else paste0(part, "_random")
    if (length(bars)) formulas[[name]] <- if (length(bars) == 1) bars[[1]] else bars
  }
  structure(formulas, class = c("insight_formula", "list"))
}

#' @exportS3Method insight::get_data
get_data.fisherlik_regression <- function(x, effects = "all", component = "all",
                                          source = "environment", additional_variables = NULL,
                                          ...) {
  data <- variables_used(x, additional_variables)
  if (effects != "all" || component != "all") {
    wanted <- insight::find_variables(x, effects = effects, component = component, flatten = TRUE)
    if (effects == "random") wanted <- insight::find_random(x, split_nested = TRUE, flatten = TRUE)
    data <- data[intersect(names(data), c(wanted, additional_variables))]
  }
  if (source %in% c("frame", "mf")) with_factors_marked(data, x) else data
}

#' @exportS3Method insight::model_info
model_info.fisherlik_regression <- function(x, ...) {
  info <- NextMethod()
  if (is.null(info$is_count)) {
    return(info)
  }
  if (has_extra_zeros(x)) check_type_to_average()
  # insight guesses these from the names that other packages give their families.
  under <- family_under_zeros(x$family)
  is <- function(...) is_one_of(under, c(...))
  support <- facts_of(x$family)$support
  censored <- inherits(x$model[[1]], "Surv")
  utils::modifyList(info, list(
    is_binomial = support %in% c("binary", "successes"), is_count = support == "counts",
    is_bernoulli = is("bernoulli", "binom") && NCOL(x$model[[1]]) == 1 && trials_of(x, NULL) == 1,
    is_poisson = is("pois"), is_negbin = is("nbinom", "nbinom1"),
    is_beta = is("beta", "betabinom"), is_betabinomial = is("betabinom"),
    is_exponential = is("exp", "gamma", "weibull"), is_linear = is_one_of(x$family, c("norm", "t")),
    is_zero_inflated = has_extra_zeros(x), is_zeroinf = has_extra_zeros(x),
    is_hurdle = is_one_of(x$family, "zero_hurdle"), is_truncated = !is.null(x$truncation),
    is_censored = censored, is_survival = censored && support != "real",
    is_ordinal = is("ordinal"), is_cumulative = is("ordinal"), is_categorical = is("categorical"),
    is_multinomial = is("categorical"), is_dispersion = !is.null(
      insight::find_formula(x)$dispersion
    )
  ))
}

#' @exportS3Method insight::is_mixed_model
is_mixed_model.fisherlik_regression <- function(x) length(random_places(x)) > 0

#' @exportS3Method insight::n_obs
n_obs.fisherlik_fit <- function(x, ...) nobs(x)

#' @exportS3Method insight::find_weights
find_weights.fisherlik_regression <- function(x, ...) {
  if (!is.null(x$call$weights)) all.vars(x$call$weights)
}

#' @exportS3Method insight::get_weights
get_weights.fisherlik_regression <- function(x, null_as_ones = FALSE, ...) {
  weights <- prior_weights(check_in_memory(x))
  if (!all(weights == 1)) weights else if (null_as_ones) rep(1, nrow(x$model))
}

#' @exportS3Method insight::find_parameters
find_parameters.fisherlik_fit <- function(x, effects = "all", component = "all", flatten = FALSE,
                                          ...) {
  effects <- check_choice(effects, "effects", c("all", "fixed", "random"))
  components <- components_of(x)[if (effects != "random") names_in_component(x, component)]
  found <- split(names(components), factor(components, unique(components)))
  if (effects != "fixed" && length(random_places(x))) {
    found$random <- lapply(ranef(x, condVar = FALSE), names)
  }
  if (flatten) unique(unlist(found, use.names = FALSE)) else found
}

#' @exportS3Method insight::get_parameters
get_parameters.fisherlik_fit <- function(x, effects = "fixed", component = "all", ...) {
  if (identical(effects, "random") && length(random_places(x))) {
    return(unclass(ranef(x, condVar = FALSE)))
  }
  names <- names_in_component(x, component)
  data.frame(Parameter = names, Estimate = unname(coef(x)[names]))
}

#' @exportS3Method insight::get_varcov
get_varcov.fisherlik_fit <- function(x, component = "all", vcov = NULL, vcov_args = NULL, ...) {
  names <- intersect(names_in_component(x, component), names(x$coefficients))
  covariance_asked(x, vcov, vcov_args)[names, names, drop = FALSE]
}

#' @exportS3Method insight::get_statistic
get_statistic.fisherlik_fit <- function(x, component = "all", ...) {
  errors <- errors_asked(x, component)
  structure(
    data.frame(Parameter = names(errors), Statistic = unname(coef(x)[names(errors)] / errors)),
    statistic = "z-statistic"
  )
}

#' @exportS3Method insight::get_df
get_df.fisherlik_fit <- function(x, type = "residual", ...) {
  type <- check_choice(tolower(type), "type", c(
    "residual", "analytical", "model", "wald", "normal", "profile", "any"
  ))
  switch(type, residual = , analytical = nobs(x) - parameter_count(x), model = parameter_count(x),
         Inf)
}

#' @exportS3Method insight::get_modelmatrix
get_modelmatrix.fisherlik_regression <- function(x, data = NULL, ...) {
  main <- names(x$predictors)[1]
  x$left_out <- random_places(x)
  rows_given(x, data, main)$formulas[[main]]$x
}

# insight's own would make one up from the quantile residuals.
#' @exportS3Method insight::get_deviance
get_deviance.fisherlik_fit <- function(x, ...) if (is_regression(x)) deviance(x)

#' @exportS3Method insight::get_residuals
get_residuals.fisherlik_fit <- function(x, weighted = FALSE, verbose = TRUE, type = NULL, ...) {
  if (!isFALSE(weighted)) bad_input("`weighted` must be FALSE.\nChoose a `type` of residuals().")
  as_glm <- is_regression(x) && !is.null(glm_form(x))
  residuals(x, or_else(type, if (as_glm) "deviance" else "quantile"), ...)
}

#' @exportS3Method insight::get_datagrid
get_datagrid.fisherlik_regression <- function(x, ...) {
  insight_default("get_datagrid")(as_listed_model(x), ...)
}

#' @exportS3Method insight::get_predicted
get_predicted.fisherlik_regression <- function(x, data = NULL, predict = "expectation", ci = NULL,
                                               ci_method = "wald", include_random = "default",
                                               vcov = NULL, vcov_args = NULL, verbose = TRUE,
                                               ...) {
  if (environmentName(topenv(parent.frame())) == "ggeffects" && !is.null(frame_of_ggeffects())) {
    return(predicted_for_early_ggeffects(x, data, ...))
  }
  predict <- check_choice(predict, "predict", union(
    c("expectation", "prediction"), setdiff(types_of(facts_of(x$family)), c("class", "membership"))
  ))
  if (identical(include_random, "default")) {
    # insight's grids leave out a group's column, or fill it with NA.
    given <- names(Filter(function(column) !all(is.na(column)), data))
    if (!is.null(data)) x$left_out <- terms_without_groups(x, given)
  } else if (!check_flag(include_random, "include_random")) {
    x$left_out <- random_places(x)
  }
  x$na.action <- NULL
  as_predicted(limits_asked(
    x, data, if (predict %in% c("expectation", "prediction")) "response" else predict, ci,
    if (predict == "prediction") "prediction" else "confidence", or_else(ci_method, "wald"),
    if (!is.null(vcov)) covariance_asked(x, vcov, vcov_args), ...
  ), data, predict)
}

# nolint end

transformation_for_insight <- function(x, ...) {
  insight_default("find_transformation")(as_listed_model(x), ...)
}

sigma_for_insight <- function(x, ...) {
  if (is_one_of(x$family, c("norm", "lnorm"))) {
    spreads <- unique(stats::na.omit(predict(x, type = names(x$predictors)[2])))
    if (length(spreads) == 1) spreads
  } else if (!is.null(deviance(x))) {
    sigma(x)
  }
}

insight_default <- function(generic) {
  utils::getS3method(generic, "default", envir = asNamespace("insight"))
}

# Some defaults stop at a class that is not in insight's closed list of models. This one is in it,
# and has no methods there. It lasts for the one call.
as_listed_model <- function(fit) structure(fit, class = c(class(fit), "objectiveML"))

# A smooth's unpenalised columns are among the fixed terms, under a name that no data have.
without_bases <- function(side, fit) {
  bases <- unlist(lapply(fit[["random"]], `[[`, "basis"))
  if (is.name(side) && as.character(side) %in% bases) {
    return(1)
  }
  if (!is_call_to(side, "+") || length(side) != 3) {
    return(side)
  }
  halves <- lapply(as.list(side)[-1], without_bases, fit)
  if (identical(halves[[2]], 1)) halves[[1]] else call("+", halves[[1]], halves[[2]])
}

# ggeffects treats a number as a factor if the formula does.
with_factors_marked <- function(data, fit) {
  calls <- Filter(
    function(variable) is_call_to(variable, c("factor", "as.factor", "ordered", "as.ordered")),
    variables_of(attr(fit$model, "terms"))[-1]
  )
  inner <- vapply(calls, function(call) deparse1(call[[2]]), "")
  names <- names(Filter(is.numeric, data[intersect(inner, names(data))]))
  for (name in names) attr(data[[name]], "factor") <- TRUE
  structure(data, factors = if (length(names)) names)
}
