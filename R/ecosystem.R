#' Other packages' tools on a fit
#'
#' These give what they give on a [glm()], or refuse. They work once their package is loaded, and
#' fisherlik does not need any of them.
#'
#' | package | what works |
#' |---|---|
#' | sandwich | `sandwich()`, `vcovCL()`, `vcovHAC()`; `vcovHC()` and `vcovBS()` for a regression |
#' | lmtest | `coeftest()`, `coefci()`, `lrtest()`, `waldtest()` |
#' | car | `linearHypothesis()`, `deltaMethod()` |
#' | broom, generics | `tidy()`, `glance()`, and `augment()` for a regression |
#' | emmeans | `emmeans()` for a regression; `parameter = "sd"` picks another predictor |
#' | effects | `Effect()`, `allEffects()` and `predictorEffects()`, if the formula gives the mean |
#' | ggplot2 | `geom_smooth(method = fit_mle, method.args = list(family = ))` draws the mean |
#'
#' Their tests and intervals are Wald's, from the Normal distribution. sandwich and car leave out
#' parameters that have no standard error.
#'
#' With `type = "response"`, emmeans undoes the predictor's link. That gives the median of an
#' `"lnorm"`, and the `scale` of a `"weibull"`, whose ratios are ratios of lifetimes.
#'
#' @section Weights in sandwich:
#' In a regression each weighted row is one unit, as it is for a `glm()`. In the fit of a family,
#' whole weights are counts, and each of the observations counted is a unit, up to 1e7 of them.
#' Their order is not known, so `vcovHAC()` refuses, and a `cluster` needs an entry for each.
#' `vcov(type = "sandwich")` takes every weight for that many independent rows, at any size.
#'
#' @param x,object A fit from [fit_mle()].
#' @param conf.int Logical: add confidence limits?
#' @param conf.level Number between 0 and 1.
#' @param conf.method String: a method of [confint()][confint.fisherlik_fit].
#' @param exponentiate Logical: give the exponentials of the estimates and limits?
#' @param vcov A covariance matrix of the estimates, a function that gives one from the fit, a
#'   `type` of [vcov()][fit-methods], or `NULL`. With one, the limits are Wald's.
#' @param data,newdata Data frames: the data that were fitted, or new rows.
#' @param type.predict String: a `type` of [predict()][predict.fisherlik_regression].
#' @param se_fit Logical: add standard errors of the predictions?
#' @param ... Must be empty.
#' @return What each generic describes. The `.resid` of `augment()` is the quantile residual.
#' @references Zeileis, A. (2006) Object-oriented computation of sandwich estimators. *Journal of
#'   Statistical Software* 16(9), 1--16.
#' @examples
#' fit <- fit_mle(breaks ~ wool + tension, "pois", warpbreaks)
#' if (requireNamespace("generics")) generics::tidy(fit, conf.int = TRUE)
#' if (requireNamespace("sandwich")) sqrt(diag(sandwich::sandwich(fit)))
#' @name ecosystem
NULL

# The user's covariance, with a row and a column for each estimate, and NA where it has none. A
# function gets the dots.
given_covariance <- function(.given, .fit, .name, ...) {
  if (is.function(.given)) {
    .given <- .given(.fit, ...)
  } else if (...length() > 0) {
    check_needs(TRUE, ...names()[1], paste0("a function as `", .name, "`"))
  }
  if (is.null(.given) || is.character(.given)) .given <- vcov(.fit, or_else(.given, "observed"))
  given <- as.matrix(.given)
  estimated <- names(.fit$coefficients)
  labels <- or_else(rownames(given), Find(
    function(labels) length(labels) == nrow(given), list(estimated, names(coef(.fit)))
  ))
  if (!is.numeric(given) || nrow(given) != ncol(given) || !all(labels %in% names(coef(.fit))) ||
        is.null(labels)) {
    bad_input(
      "`", .name, "` must be a square matrix, named for the fit's coefficients.\nThose are ",
      backticked(utils::head(estimated, 30)), "."
    )
  }
  places <- match(estimated, labels)
  with_parameter_names(given[places, places, drop = FALSE], .fit)
}

# One predictor's own columns of the model frame, as glm() would hold them.
frame_of_predictor <- function(fit, name) {
  terms <- fit$predictors[[name]]$terms
  extras <- c("(weights)", if (name == names(fit$predictors)[1]) "(offset)")
  places <- c(places_in(attr(fit$model, "terms"), terms), which(names(fit$model) %in% extras))
  structure(fit$model[places], terms = terms)
}

link_of_predictor <- function(fit, name) {
  facts_of(fit$family)$links[names(fit$predictors) == name]
}
