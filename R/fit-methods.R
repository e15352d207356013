#' Read a fit
#'
#' `coef()` gives the estimates, without the fixed parameters. `vcov()` gives the inverse of the
#' information, with `NA` for a parameter that the usual theory does not cover. `nobs()` is the sum
#' of the weights. [AIC()] and [BIC()] work through `logLik()`. With sampling weights `vcov()` is
#' the sandwich, `nobs()` counts the rows, and there is no `logLik()`.
#'
#' A printout has profile intervals. It has Wald intervals where those would take long: for a large
#' regression or mixed model, for a function that is slow or has over 20 parameters (5 if it is not
#' traced), and for a [source][sources] that would have to be read again.
#'
#' A fit survives [saveRDS()]. If one of its fields is lost or changes shape, whatever needs more
#' than the estimates refuses it, and names the field.
#'
#' In extreme units a variance can overflow though the standard error does not. `print()`,
#' `summary()` and Wald intervals use the standard errors themselves.
#'
#' @param object,x A fit from [fit_mle()].
#' @param type String: invert the `"observed"` or the `"expected"` information, or take the
#'   `"sandwich"` estimate, which holds even if the family is wrong.
#' @param complete Logical: give `NA` for a regression's aliased coefficients, or leave them out?
#' @param level Number between 0 and 1: the level of the intervals shown.
#' @param ... In `AIC()` and `BIC()`, further fits. Otherwise it must be empty.
#' @return `summary()` returns a list whose `coefficients` is a matrix of estimates, standard errors
#'   and limits. For a regression, its `constants` has the same for each shape or spread that has
#'   no terms, on the parameter's own scale. The others return what their generics do.
#' @references White, H. (1982) Maximum likelihood estimation of misspecified models.
#'   *Econometrica* 50, 1--25.
#' @examples
#' fit <- fit_mle(precip, "gamma")
#' coef(fit)
#' vcov(fit)
#' AIC(fit)
#' summary(fit)
#' @name fit-methods
NULL

#' @rdname fit-methods
#' @export
coef.fisherlik_fit <- function(object, complete = TRUE, ...) {
  check_dots_empty(...)
  if (check_flag(complete, "complete")) {
    with_aliased(object$coefficients, object)
  } else {
    object$coefficients
  }
}

#' @rdname fit-methods
#' @export
vcov.fisherlik_fit <- function(object, type = "observed", complete = TRUE, ...) {
  check_dots_empty(...)
  if (!identical(type, "observed")) check_on_entry(object, "object", FALSE)
  covariance <- switch(check_choice(type, "type", c("observed", "expected", "sandwich")),
    observed = covariance_of(object),
    expected = expected_covariance(check_not_sampled(object, "the expected information")),
    sandwich = if (is_sampled(object)) covariance_of(object) else sandwich_covariance(object)
  )
  if (check_flag(complete, "complete")) {
    with_aliased(covariance, object, square = TRUE)
  } else {
    covariance
  }
}

#' @rdname fit-methods
#' @export
logLik.fisherlik_fit <- function(object, ...) {
  check_dots_empty(...)
  check_not_sampled(object, "a log-likelihood, an AIC or a BIC")
  structure(object$loglik, df = parameter_count(object), nobs = object$nobs, class = "logLik")
}

#' @rdname fit-methods
#' @param fit A fit from [fit_mle()].
#' @param scale Number: 0, as [step()] passes it. Every spread is estimated.
#' @param k Number: the penalty for each parameter.
#' @importFrom stats extractAIC
#' @export
extractAIC.fisherlik_fit <- function(fit, scale = 0, k = 2, ...) {
  check_dots_empty(...)
  check_not_sampled(check_not_restricted(check_unpenalised(fit, "fit")), "an AIC")
  check_no_scale(scale)
  # step() and its kin compare this with new fits to the source as it is now.
  if (!is.null(fit[["source"]])) core_check_unchanged(fit)
  c(parameter_count(fit), k * parameter_count(fit) - 2 * fit$loglik)
}

check_no_scale <- function(scale) {
  if (!is_number(scale) || scale != 0) {
    bad_input("`scale` must be 0, not ", described(scale), ".\nHold a known spread with `fixed`.")
  }
}

#' @rdname fit-methods
#' @param use.fallback Logical, as [step()] passes it. The count is known, so none is needed.
#' @export
nobs.fisherlik_fit <- function(object, use.fallback = FALSE, ...) { # nolint: object_name_linter.
  check_dots_empty(...)
  object$nobs
}

#' What kind of maximum a fit is
#'
#' @param fit A fit from [fit_mle()].
#' @return A string:
#'
#' * `"interior"`: the score is zero and the information positive definite.
#' * `"boundary"`: a parameter is at the end of its range, as `theta` is with no successes. It has
#'   no standard error, and its profile interval is one-sided. So it is for a life test with no
#'   failures and one free parameter, and for a regression's infinite coefficients.
#' * `"nonregular"`: the maximum exists, but the theory behind standard errors fails, as it does for
#'   the ends of a uniform distribution.
#' @references Smith, R. L. (1985) Maximum likelihood estimation in a class of nonregular cases.
#'   *Biometrika* 72, 67--90.
#' @examples
#' mle_status(bernoulli_mle(3, 4))
#' mle_status(bernoulli_mle(0, 4))
#' @export
mle_status <- function(fit) check_fit(fit)$status

#' @importFrom stats update
#' @export
update.fisherlik_sample <- function(object, ...) {
  bad_input("`object` is a fit to a sample, which keeps no call.\nCall fit_mle() again.")
}
