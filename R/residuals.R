#' Residuals
#'
#' A quantile residual is a value's place in its own fitted distribution, on the standard Normal
#' scale. If the model is right these are standard Normal for every family. A count or a censored
#' value covers a range of places, so its place is drawn at random from that range. The draws come
#' from R's random stream, which is then put back, so that [set.seed()] decides them and nothing
#' else is changed.
#'
#' A regression has the types of [glm()] too. For bernoulli, binom, pois, norm, exp, gamma, invgauss
#' and nbinom they are `glm()`'s, which are not divided by the dispersion. Other families, censored
#' or truncated data, and a spread with terms of its own get the general forms, which are:
#'
#' | `type` | general form | refused for |
#' |---|---|---|
#' | `"response"` | the value less its mean | censored data, levels |
#' | `"pearson"` | that, within any truncation, in standard deviations | those, very heavy tails |
#' | `"deviance"` | see below | levels, mixtures, hurdles |
#' | `"working"` | none | all |
#'
#' The square of a deviance residual is twice what the row's log-likelihood would gain if its own
#' main predictor were free, as in `survival::survreg()`. Pearson and deviance residuals are
#' multiplied by the root of the row's weight. With random effects, all are given the fitted ones.
#'
#' @param object A fit of a family, from [fit_mle()].
#' @param type String: `"quantile"`, or for a regression any type in the table.
#' @param ... Must be empty.
#' @return A numeric vector.
#' @seealso [regression-influence] for standardised residuals.
#' @references Dunn, P. K. and Smyth, G. K. (1996) Randomized quantile residuals. *Journal of
#'   Computational and Graphical Statistics* 5, 236--244.
#' @examples
#' qqnorm(residuals(fit_mle(breaks ~ wool * tension, "nbinom", warpbreaks)))
#' @importFrom stats residuals
#' @export
residuals.fisherlik_fit <- function(object, type = "quantile", ...) {
  check_dots_empty(...)
  others <- if (is_regression(object)) c("response", "pearson", "deviance", "working")
  type <- check_choice(type, "type", c("quantile", others))
  family_of(object, "object")
  check_not_tabulated(object)
  values <- switch(type,
    quantile = quantile_residuals(object),
    response = response_residuals(object),
    if (is.null(glm_form(object))) likelihood_residuals(object, type) else glm_rows(object)[[type]]
  )
  stats::naresid(object$na.action, stats::setNames(values, row.names(object$model)))
}

quantile_residuals <- function(fit) {
  data <- observations_in(fit)
  core_residuals(members_of(fit), data, leaving_stream(stats::runif(NROW(data$x))))
}

response_residuals <- function(fit) {
  fit$na.action <- NULL
  exact_values(fit, "response") / trials_of(fit, NULL) - stats::fitted(fit)
}

exact_values <- function(fit, type) {
  y <- observations_in(fit)$x
  if (has_levels(fit)) {
    bad_input("a level has no `type` \"", type, "\" residual.\nUse \"quantile\".")
  }
  if (inherits(y, "Surv")) {
    bad_input(
      "`type` \"", type, "\" needs exact values, and these are censored.\n",
      "Use \"quantile\" or \"deviance\"."
    )
  }
  as.double(y)
}

# The general forms, for a fit that glm() does not have.
likelihood_residuals <- function(fit, type) {
  if (type == "working") {
    bad_input(
      "`type` \"working\" belongs to glm()'s way of fitting, and glm() has no such model.\n",
      "Use \"quantile\" or \"deviance\"."
    )
  }
  values <- if (type == "deviance") {
    likelihood_deviances(check_in_memory(fit))
  } else {
    y <- exact_values(fit, type)
    moments <- row_moments(fit)
    ifelse(y == moments[, "mean"], 0, (y - moments[, "mean"]) / moments[, "sd"])
  }
  weights <- usable_weights(fit) / or_else(fit[["sampling"]]$scale, 1)
  ifelse(weights == 0, 0, sqrt(weights) * values)
}
