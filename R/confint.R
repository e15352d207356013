#' Confidence intervals
#'
#' * `"profile"` keeps the values that a likelihood-ratio test does not reject. It is the default,
#'   because it respects the parameter's range and covers well near an edge.
#' * `"wald"` is the estimate plus or minus a multiple of its standard error, clipped to the
#'   parameter's range. It is `NA` where there is no standard error.
#' * `"score"` keeps the values that a score test with expected information does not reject. For a
#'   proportion it is Wilson's interval. Censored data and log-likelihood functions have none.
#' * `"exact"` comes from the exact distribution of the sufficient statistics, for the [families]
#'   that have one.
#' * `"rstar"` inverts the modified likelihood root r*. Use it in small samples, where it keeps each
#'   tail's error near its nominal size. It needs an interior maximum.
#' * `"bootstrap"` is the BCa interval of [bootstrap_mle()].
#'
#' If the likelihood has a second peak within the cut-off, a profile interval spans both peaks, and
#' may hold values between them that the test rejects. A mirror image of equal height, as when a
#' mixture's labels or a sign are swapped, is the same fit and is left out.
#'
#' With sampling weights, the profile's cut-off is multiplied by the sandwich variance over the
#' usual one, as Rao and Scott proposed. There is then no score, r* or exact interval.
#'
#' r* has its exact form in exponential and location-scale families. Other continuous data use the
#' tangent model of Fraser, Reid and Wu, and counts use Skovgaard's approximation, with no
#' continuity correction. Censored data and log-likelihood functions use Skovgaard's with the
#' sample's own covariances, so a function must return one term for each independent observation.
#'
#' For `"unif"` the likelihood ratio is not chi-squared with one degree of freedom. Its exact
#' interval is the profile interval at the right cut-off, so both methods give that.
#'
#' @param object A fit from [fit_mle()].
#' @param parm Character or numeric vector: the parameters, by name or position. All by default.
#' @param level Number between 0 and 1: the confidence level.
#' @param method String: `"profile"`, `"wald"`, `"score"`, `"exact"`, `"rstar"` or `"bootstrap"`.
#' @param ... For `"bootstrap"`, the arguments `replicates`, `type` and `cluster` of
#'   [bootstrap_mle()].
#' @return A matrix with a row for each parameter and columns for the lower and upper limits. A
#'   limit that the data do not set is the end of the parameter's range.
#' @references Pawitan, Y. (2001) *In All Likelihood*. Oxford University Press.
#'
#'   Brazzale, A. R., Davison, A. C. and Reid, N. (2007) *Applied Asymptotics*. Cambridge University
#'   Press.
#'
#'   Fraser, D. A. S., Reid, N. and Wu, J. (1999) A simple general formula for tail probabilities
#'   for frequentist and Bayesian inference. *Biometrika* 86, 249--264.
#'
#'   Skovgaard, I. M. (1996) An explicit large-deviation approximation to one-parameter tests.
#'   *Bernoulli* 2, 145--165.
#'
#'   Newcombe, R. G. (1998) Two-sided confidence intervals for the single proportion.
#'   *Statistics in Medicine* 17, 857--872.
#' @examples
#' fit <- bernoulli_mle(830, 921)
#' confint(fit)
#' confint(fit, level = 0.999, method = "wald")
#' confint(fit_mle(precip, "norm"), "sd", method = "exact")
#' confint(fit_mle(precip[1:10], "gamma"), method = "rstar")
#' @export
confint.fisherlik_fit <- function(object, parm, level = 0.95, method = "profile", ...) {
  method <- check_choice(method, "method", interval_methods)
  check_bootstrap_dots(method, ...)
  labelled_limits(object, if (!missing(parm)) parm, level, function(places, level) {
    limits_of(object, places, level, method, ...)
  })
}

check_bootstrap_dots <- function(method, ...) {
  if (...length() == 0) {
    return()
  }
  extras <- if (method == "bootstrap") c("replicates", "type", "cluster")
  unknown <- setdiff(or_else(...names(), character(...length())), extras)
  if (length(unknown)) refuse_argument(unknown[1], c("object", "parm", "level", "method", extras))
}

# `find` takes places among the coefficients that were estimated. An aliased one has no limits.
labelled_limits <- function(fit, parm, level, find) {
  names <- names(coef(fit))
  parm <- if (is.null(parm)) seq_along(names) else check_parm(with_elements(parm, fit), names)
  level <- check_level(level)
  places <- with_aliased(seq_along(fit$coefficients), fit)[parm]
  limits <- matrix(NA_real_, length(parm), 2)
  limits[!is.na(places), ] <- find(places[!is.na(places)], level)
  label_limits(limits, names[parm], level)
}

limits_of <- function(fit, places, level, method, ...) {
  if (method == "profile") method <- default_method(fit)
  quick <- by_quickest_route(fit)
  among <- match(names(fit$coefficients)[places], names(quick$coefficients))
  if (method == "profile" && is_absorbed(quick) && !anyNA(among)) {
    fit <- quick
    places <- among
  }
  switch(method,
    wald = clip_limits(wald_limits(fit, places, level), ranges_of(fit)[places, , drop = FALSE]),
    exact = exact_limits(fit, places, level),
    bootstrap = bootstrap_limits(
      bootstrap_mle(check_method(fit, method), ...), places, level, "bca"
    ),
    check_found(
      core_limits(check_method(fit, method), places, level, method),
      names(fit$coefficients)[places],
      method
    )
  )
}

# The name of a vector parameter stands for all its elements.
with_elements <- function(parm, fit) {
  positions <- estimated_positions(fit)
  if (!is.character(parm) || !any(parm %in% names(positions))) {
    return(parm)
  }
  unlist(lapply(parm, function(name) {
    if (name %in% names(positions)) names(fit$coefficients)[positions[[name]]] else name
  }))
}

interval_methods <- c("profile", "wald", "score", "exact", "rstar", "bootstrap")

default_method <- function(fit) if (has_moving_support(fit)) "exact" else "profile"

# Refuses a method whose theory does not cover this fit.
check_method <- function(fit, method) {
  cause <- if (has_moving_support(fit)) {
    "the support depends on the parameters.\nUse the exact interval, which is the default."
  } else if (method %in% c("rstar", "score") && has_effects(fit)) {
    "the rows share effects.\nUse the profile likelihood, or the bootstrap."
  } else if (method == "rstar" && fit$status != "interior") {
    paste0("the fit's status is \"", fit$status, "\".\nUse the profile likelihood.")
  } else if (method %in% c("rstar", "score") && is_sampled(fit)) {
    "the `weights` are sampling weights.\nUse the profile likelihood."
  } else if (method == "score" && is_limit(fit)) {
    "a coefficient is infinite.\nUse the profile likelihood."
  } else if (method %in% c("rstar", "score") && isTRUE(fit$firth)) {
    "the likelihood has a `penalty`.\nUse the profile likelihood."
  }
  if (!is.null(cause)) {
    bad_input("`method` \"", method, "\" rests on theory that fails when ", cause)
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
  known <- !is.null(fit$summary) && !is_sampled(fit)
  limits <- if (known) core_exact_limits(fit, parm, level) else cbind(parm * NA)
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
      "` could not be followed to its end.\nTry ",
      if (method == "profile") "a lower `level`" else "the profile interval",
      ", or look at likelihood_curve()."
    )
  }
  limits
}

label_limits <- function(limits, names, level) {
  tails <- 50 * c(1 - level, 1 + level)
  dimnames(limits) <- list(names, sprintf("%.10g %%", tails))
  limits
}
