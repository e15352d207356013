#' Each observation's score
#'
#' The derivatives of each observation's log-likelihood at the estimates, times its weight. At an
#' interior maximum each column adds up to zero. A large row marks an observation with much
#' influence.
#'
#' @param fit A fit from [fit_mle()] that holds its data, or of a [function][fit_mle.function] that
#'   returns one term for each observation.
#' @return A matrix with a row for each observation and a column for each estimated parameter.
#' @references Pawitan, Y. (2001) *In All Likelihood*, chapter 8. Oxford University Press.
#' @examples
#' head(observation_scores(fit_mle(rivers, "lnorm")))
#' @export
observation_scores <- function(fit) {
  each <- core_scores(check_not_tabulated(check_fit(fit)), FALSE)
  scores <- each$values * each$weights
  if (is_regression(fit)) {
    # Tools that divide by the model matrix need its zeros to be exact.
    x <- do.call(cbind, lapply(predictor_rows(fit, fit$model)$formulas, `[[`, "x"))
    scores[x[, !fit$aliased] == 0] <- 0
  }
  structure(scores, dimnames = list(row.names(fit$model), names(fit$coefficients)))
}
