#' Each observation's score
#'
#' The derivatives of each observation's log-likelihood at the estimates, times its weight. At an
#' interior maximum each column adds up to zero. A large row marks an observation with much influence.
#'
#' @param fit A fit from [fit_mle()] that holds its data, or of a [function][fit_mle.function] that
#'   returns one term for each observation.
#' @return A matrix with a row for each observation and a column for each estimated parameter.
#' @examples
#' head(observation_scores(fit_mle(rivers, "lnorm")))
#' @export
observation_scores <- function(fit) {
  each <- core_scores(check_fit(fit), FALSE)
  structure(each$values * each$weights, dimnames = list(row.names(fit$model), names(fit$coefficients)))
}

# Weights are frequencies, so each one counts once and is not squared.
sandwich_covariance <- function(fit) {
  each <- core_scores(fit, TRUE)
  covered <- !is.na(fit$std_error)
  covariance <- with_parameter_names(fit$correlation * NA, fit)
  covariance[covered, covered] <- crossprod(each$values[, covered, drop = FALSE] * sqrt(each$weights))
  covariance
}
