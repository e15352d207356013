#' Confidence intervals
#'
#' * `"profile"` keeps the values that a likelihood-ratio test does not reject. It is the default,
#'   because it respects the parameter's range and covers well near an edge.
#' * `"wald"` is the estimate plus or minus a multiple of its standard error, clipped to the
#'   parameter's range. It is `NA` where there is no standard error.
#' * `"score"` keeps the values that a score test with expected information does not reject. For a
#'   proportion it is Wilson's interval.
#' * `"exact"` comes from the exact distribution of the sufficient statistics, for the [families]
#'   that have one.
#'
#' For `"unif"` the likelihood ratio is not chi-squared with one degree of freedom. Its exact
#' interval is the profile interval at the right cut-off, so both methods give that.
#'
#' @param object A fit from [fit_mle()].
#' @param parm Character or numeric vector: the parameters, by name or position. All by default.
#' @param level Number between 0 and 1.
#' @param method String: `"profile"`, `"wald"`, `"score"` or `"exact"`.
#' @param ... Not used.
#' @return A matrix with a row for each parameter and columns for the lower and upper limits. A
#'   limit that the data do not set is the end of the parameter's range.
#' @references Pawitan, Y. (2001) *In All Likelihood*. Oxford University Press.
#'
#'   Newcombe, R. G. (1998) Two-sided confidence intervals for the single proportion.
#'   *Statistics in Medicine* 17, 857--872.
#' @examples
#' fit <- bernoulli_mle(830, 921)
#' confint(fit)
#' confint(fit, level = 0.999, method = "wald")
#' confint(fit_mle(precip, "norm"), "sd", method = "exact")
#' @export
confint.fisherlik_fit <- function(object, parm, level = 0.95, method = "profile", ...) {
  check_dots_empty(...)
  check_format(object, "object")
  names <- names(coef(object))
  parm <- if (missing(parm)) seq_along(names) else check_parm(with_elements(parm, object), names)
  level <- check_level(level)
  method <- check_choice(method, "method", interval_methods)
  places <- with_aliased(seq_along(object$coefficients), object)[parm]
  limits <- matrix(NA_real_, length(parm), 2)
  limits[!is.na(places), ] <- limits_of(object, places[!is.na(places)], level, method)
  label_limits(limits, names[parm], level)
}

# `parm` counts only the coefficients that were estimated.
limits_of <- function(fit, parm, level, method) {
  if (method == "profile") method <- default_method(fit)
  switch(method,
    wald = clip_limits(wald_limits(fit, parm, level), ranges_of(fit)[parm, , drop = FALSE]),
    exact = exact_limits(fit, parm, level),
    check_found(
      core_limits(check_regular(fit, method), parm, level, method), names(fit$coefficients)[parm],
      method
    )
  )
}

ranges_of <- function(fit) {
  if (is_regression(fit)) outer(fit$point * 0, everywhere, `+`) else core_ranges(fit)
}

# The name of a vector parameter stands for all its elements.
with_elements <- function(parm, fit) {
  positions <- fit$likelihood$positions
  if (!is.character(parm) || !any(parm %in% names(positions))) {
    return(parm)
  }
  unlist(lapply(parm, function(name) {
    if (name %in% names(positions)) names(fit$coefficients)[positions[[name]]] else name
  }))
}

interval_methods <- c("profile", "wald", "score", "exact")

has_moving_support <- function(fit) {
  !is.null(fit$family) && family_table()[[fit$family]]$reduction == "extremes"
}

default_method <- function(fit) if (has_moving_support(fit)) "exact" else "profile"

check_regular <- function(fit, method) {
  if (has_moving_support(fit)) {
    bad_input(
      "`method` \"", method, "\" rests on theory that fails when the support depends on the ",
      "parameters.\nUse the default method."
    )
  }
  fit
}

wald_limits <- function(object, parm, level) {
  margin <- stats::qnorm((1 - level) / 2, lower.tail = FALSE) * object$std_error[parm]
  cbind(object$coefficients[parm] - margin, object$coefficients[parm] + margin)
}

clip_limits <- function(limits, ranges) {
  cbind(pmax(limits[, 1], ranges[, 1]), pmin(limits[, 2], ranges[, 2]))
}

exact_limits <- function(fit, parm, level) {
  limits <- if (is.null(fit$summary)) cbind(parm * NA) else core_exact_limits(fit, parm, level)
  if (anyNA(limits)) no_exact_interval(fit, names(fit$coefficients)[parm][is.na(limits[, 1])][1])
  limits
}

no_exact_interval <- function(fit, name) {
  bad_input(
    "no exact interval is known for `", name, "` in this fit",
    if (has_moving_support(fit)) {
      ", and no other `method` holds when the support moves.\nLook at likelihood_curve()."
    } else {
      ".\nUse method = \"profile\"."
    }
  )
}

check_found <- function(limits, names, method) {
  if (anyNA(limits)) {
    refuse(
      "no_convergence", "the ", method, " interval for `", names[is.na(rowSums(limits))][1],
      "` could not be followed to its end.\nTry a lower `level`, or look at likelihood_curve()."
    )
  }
  limits
}

label_limits <- function(limits, names, level) {
  tails <- 50 * c(1 - level, 1 + level)
  dimnames(limits) <- list(names, sprintf("%.10g %%", tails))
  limits
}
