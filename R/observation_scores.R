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
  dimnames(scores) <- list(row.names(fit$model), names(fit$coefficients))
  for (formula in if (is_regression(fit)) predictor_rows(fit, fit$model)$formulas) {
    kept <- !fit$aliased[formula$names]
    own <- formula$names[kept]
    if (any(kept)) {
      scores[, own] <- as_multiples(scores[, own, drop = FALSE], formula$x[, kept, drop = FALSE])
    }
  }
  scores
}

# A row's scores are one residual times its row of `x`, but for rounding in the core's basis.
# sandwich divides them by `x`, which would magnify that without bound where `x` is near 0.
as_multiples <- function(scores, x) {
  shares <- abs(x) / rep(apply(abs(x), 2, max), each = nrow(x))
  shares[!is.finite(scores) | is.na(shares)] <- 0
  largest <- cbind(seq_len(nrow(x)), max.col(shares, "first"))
  exact <- scores[largest] / x[largest] * x
  known <- is.finite(scores) & is.finite(exact)
  scores[known] <- exact[known]
  replace(scores, x == 0, 0)
}
