# nolint start: object_name_linter.
#' Predict from a regression
#'
#' A confidence interval is for the prediction itself, and is by profile, as in
#' [confint()][confint.fisherlik_fit]. Each row costs about as much as one coefficient. Among many
#' rows a skewness correction of Wald's interval stands in, if it agrees with the profile to three
#' digits of the width in the most doubtful rows and in a sample of the rest. `"wald"` is quickest,
#' and is made on the link's scale, so it stays in range.
#'
#' A prediction interval is for a new response, and allows for the error in the estimates. It keeps
#' the values that some parameters suit together with the data. It is that of [lm()] for `"norm"`,
#' and for the logs of `"lnorm"`. For counts it covers at least about its level.
#'
#' New rows get the constants of the fitted ones, so `x - mean(x)`, `scale(x)` and `cut(x, 3)` mean
#' what they meant in the fit. A term that new rows would change, such as `rank(x)` or a lag, is
#' refused unless `newdata` is the fitted data. Store such a term as a column.
#'
#' Means and quantiles are those of the whole distribution, before any truncation. A mean that does
#' not exist, such as the Cauchy's, is `NA`. So is a prediction that depends on an aliased
#' coefficient.
#'
#' For `"ordinal"` and `"categorical"`, `"response"` or `"probs"` gives each level's probability, in
#' a column or, with an `interval`, in a list. `"class"` gives the likeliest level. For a mixture,
#' `"membership"` gives the chance that each response came from each component.
#'
#' @param object A fit from [fit_mle.formula()], or of a mixture.
#' @param newdata Data frame, or `NULL` for the rows that were fitted. For a mixture with no
#'   formula, the values.
#' @param type String: `"link"` for the main predictor, `"response"` for the mean (for `"binom"`,
#'   the probability), `"quantile"`, `"cdf"`, `"survival"`, the name of a parameter, or one of those
#'   above. [distribution_curve()] gives whole curves, and more kinds.
#' @param probs Numeric vector of probabilities, for `type = "quantile"`.
#' @param interval String: `"none"`, `"confidence"` or `"prediction"`.
#' @param level Number between 0 and 1: the level of the interval.
#' @param method String: `"profile"`, `"wald"` or `"rstar"`, for a confidence interval.
#' @param se.fit Logical: give standard errors too?
#' @param na.action Function: only [na.pass()], so a row with `NA` is predicted as `NA`.
#' @param re.form Formula, `NA` or `NULL`, for [random effects][random-effects]: `NULL` to use each
#'   group's own, `NA` or `~0` to set them all to 0, or a formula of the terms to use.
#' @param allow.new.levels Logical: give a group that was not fitted the effect 0, and its spread in
#'   any interval? Its quantiles, tail chances and memberships are refused.
#' @param at Numeric vector, for `"cdf"` and `"survival"`: a value for each row, or one for all. The
#'   prediction is the chance of at most that, or of more.
#' @param ... Must be empty.
#' @return A vector, or a matrix with a column for each of several `probs`. With an `interval`, a
#'   matrix with the columns `fit`, `lwr` and `upr`. With `se.fit`, a list of that and `se.fit`.
#' @references McCullagh, P. and Nelder, J. A. (1989) *Generalized Linear Models*, second edition.
#'   Chapman and Hall.
#' @examples
#' fit <- fit_mle(dist ~ speed, "gamma", cars)
#' new <- data.frame(speed = c(10, 20))
#' predict(fit, new, type = "response", interval = "confidence")
#' predict(fit, new, type = "quantile", probs = c(0.5, 0.95))
#' @importFrom stats predict
#' @export
predict.fisherlik_regression <- function(object, newdata = NULL, type = "link", probs = 0.5,
                                         interval = "none", level = 0.95, method = "profile",
                                         se.fit = FALSE, na.action = stats::na.pass,
                                         re.form = NULL, allow.new.levels = FALSE, at = NULL,
                                         ...) {
  # nolint end
  check_dots_empty(...)
  check_na_pass(na.action)
  check_needs(!missing(level) && missing(interval), "level", "interval = \"confidence\"")
  family <- family_of(object, "object")
  question <- list(
    type = check_choice(type, "type", types_of(family)),
    interval = check_choice(interval, "interval", c("none", "confidence", "prediction")),
    method = check_choice(method, "method", c("profile", "wald", "rstar")),
    level = check_level(level),
    errors = check_flag(se.fit, "se.fit")
  )
  confident <- question$interval == "confidence"
  check_needs(!missing(method) && !confident, "method", "interval = \"confidence\"")
  check_needs(!missing(probs) && question$type != "quantile", "probs", "type = \"quantile\"")
  probs <- if (question$type == "quantile") check_probs(probs) else NA
  check_needs(!is.null(at) && !question$type %in% tail_types, "at", "type = \"cdf\"")
  check_question(question, probs, family)
  object <- conditioned(object, re.form, allow.new.levels, question$type)
  if (question$type == "membership") {
    return(memberships(object, newdata))
  }
  if (question$interval == "none") object <- by_quickest_route(object)
  question$method <- method_for(object, question, !missing(method))
  rows <- rows_to_predict(object, newdata, question)
  padded <- function(values) stats::napredict(if (is.null(newdata)) object$na.action, values)
  ask <- function(type, probs) {
    tables <- if (type %in% tail_types) {
      list(tail_table(at, object, rows, question, if (is.null(newdata)) object$na.action))
    } else {
      question$type <- type
      lapply(probs, prediction_table, fit = object, rows = rows, question = question)
    }
    column <- function(j) {
      values <- do.call(cbind, lapply(tables, function(table) table[, j]))
      dimnames(values) <- list(rows$labels, vapply(probs, format_percent, ""))
      padded(if (length(probs) == 1) stats::setNames(values[, 1], rows$labels) else values)
    }
    result <- column(1)
    if (question$interval != "none") result <- cbind(fit = result, lwr = column(3), upr = column(4))
    if (se.fit) list(fit = result, se.fit = column(2)) else result
  }
  if (has_levels(object)) {
    return(level_predictions(object, question, ask))
  }
  ask(
    if (question$type %in% prediction_types) paste0("(", question$type, ")") else question$type,
    probs
  )
}

check_na_pass <- function(action) {
  if (!identical(action, stats::na.pass) && !identical(action, "na.pass")) {
    bad_input(
      "`na.action` must be na.pass, which predicts NA.\nLeave rows out of `newdata` itself."
    )
  }
}

# The core has these in brackets, to tell them from parameters.
prediction_types <- c("link", "response", "quantile")

tail_types <- c("cdf", "survival")

# As prediction_table(), for the chance on one side of each row's own value.
tail_table <- function(at, fit, rows, question, left_out) {
  check_given(is.null(at), "at", "the values whose probabilities are wanted")
  at <- as.double(as_values(at, "at"))
  count <- length(rows$labels)
  if (length(left_out) && length(at) == count + length(left_out)) at <- at[-left_out]
  if (!length(at) %in% c(1, count)) {
    bad_input(
      "`at` has ", counted(length(at), "value"), " for ", counted(count, "row"), ".\n",
      "Give one for each row, or use distribution_curve() for every row at every value."
    )
  }
  what <- question$type
  question$type <- "(cumulative_hazard)"
  table <- prediction_table(at, fit, rows, question)
  chances <- chances_of(table, what)
  chances[, 2] <- table[, 2] * exp(-table[, 1])
  chances
}

types_of <- function(family) {
  if (family$support == "levels") {
    return(c("link", "response", "probs", "class"))
  }
  unique(
    c(
      prediction_types, tail_types, family$predictors, family$parameters,
      if (family$components > 1) "membership"
    )
  )
}

check_question <- function(question, probs, family) {
  if (question$interval != "none" && length(probs) > 1) {
    bad_input("an `interval` is for one of `probs` at a time.\nCall predict() for each.")
  }
  if (question$interval == "prediction" && !question$type %in% c("response", "quantile")) {
    bad_input("a prediction `interval` is for a new response.\nUse type = \"response\".")
  }
  uncertain <- question$errors || question$interval == "confidence"
  if (uncertain && question$type == "membership") {
    bad_input("a membership has no `se.fit` or `interval`.\nLeave them out.")
  }
  if (uncertain && question$type == "quantile" && is_discrete(family)) {
    bad_input(
      "a quantile of counts moves in steps, so it has no `se.fit` or confidence `interval`.\n",
      "Ask for those of type = \"response\"."
    )
  }
}

needed_predictors <- function(family, question) {
  type <- question$type
  own <- type == "link" || (type == "response" && family$mean_is_main)
  if (family$support == "levels" || family$components > 2 && !own) {
    family$predictors
  } else if (own && question$interval != "prediction") {
    family$predictors[1]
  } else if (type %in% family$predictors) {
    type
  } else {
    family$predictors
  }
}

rows_to_predict <- function(fit, newdata, question) {
  needed <- needed_predictors(facts_of(fit$family), question)
  rows <- rows_given(fit, newdata, needed, question$interval == "prediction")
  # Given that it is above 0, the share of successes depends on the trials.
  hurdle <- question$type == "response" && startsWith(family_name(fit), "zero_hurdle")
  counts <- question$type %in% names(curve_kinds) || question$interval == "prediction" || hurdle
  c(rows, list(
    sizes = if (counts) trials_of(fit, newdata) else 1,
    unknown = if (!is.null(newdata)) rows_off_span(rows, null_directions_of_fit(fit, needed)),
    smooth = fit$status != "nonregular"
  ))
}

# The `needed` predictors' rows, with their `labels`. `anew` says that they are for new responses.
rows_given <- function(fit, newdata, needed, anew = FALSE) UseMethod("rows_given")

#' @export
rows_given.fisherlik_regression <- function(fit, newdata, needed, anew = FALSE) {
  frame <- if (is.null(newdata)) check_in_memory(fit)$model else new_frame(fit, newdata, needed)
  c(predictor_rows(fit, frame, needed), list(labels = row.names(frame)))
}

# The estimate, its standard error and its limits, as far as they were asked for.
prediction_table <- function(at, fit, rows, question) {
  type <- question$type
  uncertain <- question$errors || question$interval == "confidence"
  table <- wald_table(fit, rows, type, at, if (uncertain) question$level else NA)
  table <- cbind(table, matrix(NA_real_, nrow(table), 4 - ncol(table)))
  if (!rows$smooth) table[, 2:4] <- NA
  method <- switch(question$interval, none = "wald", prediction = "prediction", question$method)
  if (method != "wald") {
    table[, 3:4] <- row_limits(fit, rows, type, at, question$level, method)
    # The mean of a binomial is given as a probability, so its limits are shares too.
    if (method == "prediction" && type == "(response)") table[, 3:4] <- table[, 3:4] / rows$sizes
    on_atom <- method != "prediction" & type == "(quantile)" & table[, 1] == 0
    known <- setdiff(which(is.finite(table[, 1]) & rows$sizes > 0 & !on_atom), rows$unknown)
    if (is.null(question[["may_lack_limits"]])) {
      check_found(table[known, 3:4, drop = FALSE], paste("row", rows$labels[known]), method)
    }
  }
  table[rows$unknown, ] <- NA
  table
}

wald_table <- function(fit, rows, type, at, level) {
  if (is.na(level) || !has_effects(fit)) {
    return(core_predict(fit, rows, type, at, level))
  }
  cbind(
    core_predict(fit, rows, type, at, NA),
    core_marginal_limits(fit, rows, type, at, level, "wald")
  )
}

row_limits <- function(fit, rows, type, at, level, method) {
  if (method != "prediction") check_method(fit, method)
  if (has_effects(fit)) {
    core_marginal_limits(fit, rows, type, at, level, method)
  } else if (method == "prediction") {
    core_new_value_limits(fit, rows, level)
  } else {
    core_prediction_limits(fit, rows, type, at, level, method)
  }
}

#' @rdname predict.fisherlik_regression
#' @importFrom stats fitted
#' @export
fitted.fisherlik_regression <- function(object, ...) {
  check_dots_empty(...)
  predict(object, type = "response")
}

#' @export
fitted.fisherlik_fit <- function(object, ...) {
  bad_input("`object` has no predictors.\nUse quantile() or simulate(), or fit the formula y ~ 1.")
}
