#' Read a fit
#'
#' `coef()` gives the estimates, without the fixed parameters. `vcov()` gives the inverse of the
#' information, with `NA` for a parameter that the usual theory does not cover. `nobs()` is the sum
#' of the weights. [AIC()] and [BIC()] work through `logLik()`.
#'
#' A printout has profile intervals, or Wald intervals if those would take more than a moment.
#'
#' In extreme units a variance can overflow though the standard error does not. `print()`,
#' `summary()` and Wald intervals use the standard errors themselves.
#'
#' @param object,x A fit from [fit_mle()].
#' @param type String: invert the `"observed"` or the `"expected"` information, or take the
#'   `"sandwich"` estimate, which holds even if the family is wrong.
#' @param complete Logical: give `NA` for a regression's aliased coefficients, or leave them out?
#' @param level Number between 0 and 1: the level of the intervals shown.
#' @param ... Not used.
#' @return `summary()` returns a list whose `coefficients` is a matrix of estimates, standard errors
#'   and limits. The others return what their generics do.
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
  if (complete) with_aliased(object$coefficients, object) else object$coefficients
}

#' @rdname fit-methods
#' @export
vcov.fisherlik_fit <- function(object, type = "observed", complete = TRUE, ...) {
  covariance <- switch(check_choice(type, "type", c("observed", "expected", "sandwich")),
    observed = covariance_of(object),
    expected = expected_covariance(object),
    sandwich = sandwich_covariance(object)
  )
  if (complete) with_aliased(covariance, object, square = TRUE) else covariance
}

#' @rdname fit-methods
#' @export
logLik.fisherlik_fit <- function(object, ...) {
  structure(object$loglik, df = length(object$point), nobs = object$nobs, class = "logLik")
}

#' @rdname fit-methods
#' @param fit A fit from [fit_mle()].
#' @param scale Not used.
#' @param k Number: the penalty for each parameter.
#' @importFrom stats extractAIC
#' @export
extractAIC.fisherlik_fit <- function(fit, scale = 0, k = 2, ...) {
  check_unpenalised(fit, "fit")
  c(length(fit$point), k * length(fit$point) - 2 * fit$loglik)
}

#' @rdname fit-methods
#' @export
nobs.fisherlik_fit <- function(object, ...) object$nobs

#' What kind of maximum a fit is
#'
#' @param fit A fit from [fit_mle()].
#' @return A string:
#'
#' * `"interior"`: the score is zero and the information positive definite.
#' * `"boundary"`: a parameter is at the end of its range, as `theta` is with no successes. It has
#'   no standard error, and its profile interval is one-sided.
#' * `"nonregular"`: the maximum exists, but the theory behind standard errors fails, as it does for
#'   the ends of a uniform distribution.
#' @examples
#' mle_status(bernoulli_mle(3, 4))
#' mle_status(bernoulli_mle(0, 4))
#' @export
mle_status <- function(fit) check_fit(fit)$status

#' Fisher information
#'
#' The observed information is minus the matrix of second derivatives of the log-likelihood at its
#' maximum. The expected information is its mean over samples of the same size from the fitted
#' distribution, found by summation or quadrature.
#'
#' @param fit A fit from [fit_mle()].
#' @param type String: `"observed"` or `"expected"`.
#' @return A matrix, with `NA` for a parameter that has no standard error.
#' @references Efron, B. and Hinkley, D. V. (1978) Assessing the accuracy of the maximum likelihood
#'   estimator: observed versus expected Fisher information. *Biometrika* 65, 457--483.
#' @examples
#' information(bernoulli_mle(830, 921))
#' information(fit_mle(precip, "gamma"), type = "expected")
#' @export
information <- function(fit, type = "observed") {
  check_fit(fit)
  expected <- check_choice(type, "type", c("observed", "expected")) == "expected"
  covered <- !is.na(fit$std_error)
  result <- with_parameter_names(fit$correlation * NA, fit)
  if (any(covered)) {
    result[covered, covered] <- core_information(fit, expected, NULL)[covered, covered]
  }
  result
}

with_parameter_names <- function(square, object) {
  dimnames(square) <- rep(list(names(object$coefficients)), 2)
  square
}

covariance_of <- function(object) {
  with_parameter_names(object$correlation * outer(object$std_error, object$std_error), object)
}

expected_covariance <- function(fit) {
  unknown <- with_parameter_names(0 * fit$correlation, fit)
  if (all(is.na(unknown))) unknown else unknown + core_expected_covariance(fit)
}

# Scaling first keeps parameters of very different sizes from looking collinear.
invert_information <- function(information) {
  covered <- !is.na(diag(information))
  if (any(covered)) {
    scale <- tcrossprod(sqrt(diag(information)[covered]))
    scaled <- information[covered, covered, drop = FALSE] / scale
    information[covered, covered] <- tryCatch(solve(scaled) / scale, error = function(e) NA)
  }
  information
}
