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
  check_not_sampled(check_fit(fit), "the information")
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

# Weights are frequencies, so each one counts once and is not squared.
sandwich_covariance <- function(fit) {
  each <- core_scores(fit, TRUE)
  covered <- !is.na(fit$std_error)
  covariance <- with_parameter_names(fit$correlation * NA, fit)
  covariance[covered, covered] <- crossprod(
    each$values[, covered, drop = FALSE] * sqrt(each$weights)
  )
  covariance
}
