#' Quantile residuals
#'
#' A value's place in its own fitted distribution, on the standard Normal scale. If the model is
#' right these are standard Normal for every family. A count or a censored value covers a range of
#' places, so its place is drawn at random from that range. The draws come from R's random stream,
#' which is then put back, so that [set.seed()] decides them and nothing else is changed.
#'
#' @param object A fit of a family, from [fit_mle()].
#' @param type String: `"quantile"`, or `"response"` for a regression's values less their means.
#' @param ... Must be empty.
#' @return A numeric vector.
#' @references Dunn, P. K. and Smyth, G. K. (1996) Randomized quantile residuals. *Journal of
#'   Computational and Graphical Statistics* 5, 236--244.
#' @examples
#' qqnorm(residuals(fit_mle(breaks ~ wool * tension, "nbinom", warpbreaks)))
#' @importFrom stats residuals
#' @export
residuals.fisherlik_fit <- function(object, type = "quantile", ...) {
  check_dots_empty(...)
  type <- check_choice(type, "type", c("quantile", if (is_regression(object)) "response"))
  family_of(object, "object")
  check_not_tabulated(object)
  values <- if (type == "quantile") quantile_residuals(object) else response_residuals(object)
  stats::naresid(object$na.action, stats::setNames(values, row.names(object$model)))
}

quantile_residuals <- function(fit) {
  data <- observations_in(fit)
  core_residuals(members_of(fit), data, leaving_stream(stats::runif(NROW(data$x))))
}

response_residuals <- function(fit) {
  y <- observations_in(fit)$x
  if (has_levels(fit)) bad_input("a level has no `type` \"response\" residual.\nUse \"quantile\".")
  if (inherits(y, "Surv")) {
    bad_input("`type` \"response\" needs exact values, and these are censored.\nUse \"quantile\".")
  }
  fit$na.action <- NULL
  as.double(y) / trials_of(fit, NULL) - stats::fitted(fit)
}
