#' Other packages' tools on a fit
#'
#' These give what they give on a [glm()], or refuse. They work once their package is loaded, and
#' fisherlik does not need any of them.
#'
#' | package | what works |
#' |---|---|
#' | sandwich | `sandwich()`, `vcovCL()`, `vcovHAC()`; `vcovHC()` and `vcovBS()` for a regression |
#' | lmtest | `coeftest()`, `coefci()`, `lrtest()`, `waldtest()` |
#' | car | `linearHypothesis()`, `deltaMethod()`, and `Anova()` for a regression |
#' | broom, generics | `tidy()`, `glance()`, and `augment()` for a regression |
#' | emmeans | `emmeans()` for a regression; `parameter = "sd"` picks another predictor |
#' | effects | `Effect()`, `allEffects()` and `predictorEffects()`, if the formula gives the mean |
#' | ggplot2 | `geom_smooth(method = fit_mle, method.args = list(family = ))` draws the mean |
#' | marginaleffects | `predictions()`, `comparisons()`, `slopes()`, `hypotheses()` and their kin |
#' | ggeffects | `ggpredict()`, `ggaverage()`; `ggemmeans()`, `ggeffect()` as for effects |
#' | insight | the `find_*()` and `get_*()` functions, and `model_info()` |
#' | parameters, performance | `model_parameters()`, `model_performance()` |
#' | modelsummary | `modelsummary()`, `modelplot()` |
#' | multcomp | `glht()`; `mcp()` compares levels in the main predictor |
#' | DHARMa | `simulateResiduals()`, and the tests and plots of its result |
#' | mice | `pool()` and `D1()` of `with(imputations, fit_mle(...))` |
#'
#' `lrtest()` of several fits has the checks and p-values of [anova()][anova.fisherlik_fit]. The
#' other tests and intervals are Wald's, from the Normal distribution. sandwich and car leave out
#' parameters that have no standard error. Standard errors come from the observed information, and
#' from maximum likelihood's estimate of a spread. So they differ a little from `glm()`'s for a link
#' that is not canonical, and for `"norm"` and `"gamma"`.
#'
#' `family()` gives `glm()`'s own object where there is one. Otherwise it gives the family's name,
#' and the link of the main predictor with its functions.
#'
#' insight's `get_residuals()` gives deviance residuals where `glm()` has the model, and otherwise
#' [quantile residuals][residuals.fisherlik_fit].
#'
#' With `type = "response"`, emmeans undoes the predictor's link. That gives the median of an
#' `"lnorm"`, and the `scale` of a `"weibull"`, whose ratios are ratios of lifetimes.
#'
#' @section Predictions in marginaleffects and ggeffects:
#' Both predict the mean, with the errors of every predictor that it depends on. In marginaleffects
#' `type` is any numeric one of [predict()][predict.fisherlik_regression], such as `"sd"`. Its
#' limits are symmetric. If the formula gives the mean, `type = "invlink(link)"` has those of a
#' `glm()`, and otherwise it is refused. It warns of `re.form` and `probs` as unknown arguments, and
#' they are used.
#'
#' A row that the fit cannot predict, such as an empty cell of an interaction, is refused, because
#' marginaleffects would average over the other rows. `ggpredict()` and `ggeffect()` refuse if no
#' row can be predicted.
#'
#' marginaleffects takes a model's random effects as known, as it does for lme4, and warns unless
#' `re.form = NA`. It refuses standard errors for smooths, absorbed factors, infinite coefficients,
#' nonregular fits, a variable that is over 3,000 times its range, and in a curved prediction one
#' above about 1e7. `vcov = FALSE` gives the estimates alone. `hypotheses()` refuses to take
#' differences if a coefficient and its standard error are both below 1e-7.
#'
#' `ggpredict()` sets random effects to 0. With `type = "random"` it uses those of the groups in
#' `terms` or `condition`, and allows for their error. With extra zeros it gives the main
#' parameter, and `type = "zero_inflated"` gives the mean. It has no `bias_correction` or
#' `type = "simulate"`. A factor response and a `vcov` need ggeffects 2.0.
#'
#' `ggaverage()` averages on the response's scale. For a `glm()` it may average the link, which
#' gives other numbers. With extra zeros it needs `type = "zero_inflated"`.
#'
#' @section Tables in parameters and modelsummary:
#' They list every coefficient as [coef()] has it, so `sd:(Intercept)` is a log. It is printed as
#' `(Intercept) [sd, log link]`, which is also its name in modelsummary's `coef_map`. `component =
#' "conditional"` keeps the main predictor's. Intervals are by profile, or Wald's with random
#' effects or a `vcov`. `standardize`, `bootstrap`, `group_level` and `r2()` are refused. The AIC of
#' a transformed response is that of the response itself, as for a `glm()`.
#'
#' `compare_parameters()`, `test_predictions()` and mice's `D3()` do not take these fits.
#'
#' @section DHARMa:
#' It warns that it does not know the class, whatever the fit. A row with a whole weight counts as
#' that many. Censored and categorical responses and other weights are refused: use
#' [residuals()][residuals.fisherlik_fit].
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
#' @param effects Strings: `"fixed"`, `"ran_pars"` for the spreads and correlations of random
#'   effects, or both.
#' @param parametric Logical: `TRUE`, as mice passes it.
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

# The innermost frame of a package's functions that has these variables, or NULL.
frame_of_package <- function(package, variables = NULL) {
  Find(function(frame) {
    environmentName(topenv(frame)) == package && all(variables %in% names(frame))
  }, sys.frames(), right = TRUE)
}
