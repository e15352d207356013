#' The parts of a regression
#'
#' These, with [update()], [step()] and [terms()], work as they do on a [glm()].
#'
#' @param object,x,model,formula A fit from [fit_mle.formula()].
#' @param parameter String: whose model matrix. By default the main predictor's.
#' @param env Environment, as [as.formula()] offers one. A fit's formula has its own.
#' @param type String: the `"prior"` weights, or for the three families that have a `deviance()`,
#'   the `"working"` weights.
#' @param ... Must be empty.
#' @return What their generics return. Only the bernoulli, binom and pois families have a
#'   `deviance()`, and only for complete data in memory, with no penalty or sampling weights. For
#'   other fits it is `NULL`.
#'
#'   `df.residual()` takes off every estimated parameter, the spread too. So for norm, gamma,
#'   invgauss and nbinom it is one less than that of `glm()` or `MASS::glm.nb()`.
#'
#'   `sigma()` is the `sd` of a norm fit or the `sdlog` of an lnorm, if all rows share one. It is
#'   the maximum likelihood estimate, which divides by `n` where that of [lm()] divides by `n - p`.
#'   A fit with a `deviance()` has `glm()`'s, and others are refused.
#' @seealso [regression-influence] for `hatvalues()` and its kin.
#' @references McCullagh, P. and Nelder, J. A. (1989) *Generalized Linear Models*, second edition.
#'   Chapman and Hall.
#' @examples
#' fit <- fit_mle(dist ~ poly(speed, 2), "norm", cars, parameters = list(sd = ~speed))
#' head(model.matrix(fit, "sd"))
#' update(fit, . ~ speed)
#' @name regression-methods
#' @importFrom stats model.matrix
#' @export
model.matrix.fisherlik_regression <- function(object, parameter = NULL, ...) {
  check_dots_empty(...)
  name <- check_predictor(parameter, object)
  predictor_rows(object, check_in_memory(object)$model, name)$formulas[[name]]$x
}

check_predictor <- function(parameter, fit) {
  names <- names(fit$predictors)
  if (is.null(parameter)) names[1] else check_choice(parameter, "parameter", names)
}

#' @rdname regression-methods
#' @importFrom stats formula
#' @export
formula.fisherlik_regression <- function(x, env = NULL, ...) {
  check_dots_empty(...)
  or_else(x[["formulas"]][[1]], stats::formula(x$terms))
}

#' @rdname regression-methods
#' @importFrom stats model.frame
#' @export
model.frame.fisherlik_regression <- function(formula, ...) {
  check_dots_empty(...)
  check_in_memory(formula)$model
}

#' @rdname regression-methods
#' @importFrom stats weights
#' @export
weights.fisherlik_regression <- function(object, type = "prior", ...) {
  check_dots_empty(...)
  weights <- prior_weights(check_in_memory(object))
  if (check_choice(type, "type", c("prior", if (is_glm(object)) "working")) == "working") {
    weights <- stats::setNames(glm_rows(object)$root^2, row.names(object$model))
  }
  if (!is.null(weights)) stats::napredict(object$na.action, weights)
}

# As in glm(), a row of several trials counts for that many.
prior_weights <- function(fit) {
  weights <- fit$model[["(weights)"]]
  if (is_sampled(fit) && !is.null(weights)) weights <- weights / fit$sampling$scale
  trials <- unname(trials_of(fit, NULL))
  if (all(trials == 1)) weights else rep_len(or_else(weights, 1) * trials, nrow(fit$model))
}

# Whether glm() would give the same fit.
is_glm <- function(fit) {
  is_one_of(fit$family, c("bernoulli", "binom", "pois")) && !is.null(glm_form(fit)) &&
    !fit$firth && !has_effects(fit)
}

#' @rdname regression-methods
#' @importFrom stats deviance
#' @export
deviance.fisherlik_regression <- function(object, ...) {
  check_dots_empty(...)
  if (!is_glm(object) || !is.null(object[["source"]]) || is_sampled(object)) {
    return(NULL)
  }
  data <- response_rows(object, object$model)$data
  y <- as.double(data$x)
  trials <- trials_of(object, NULL)
  saturated <- if (family_name(object) == "pois") {
    stats::dpois(y, y, log = TRUE)
  } else {
    stats::dbinom(y, trials, y / pmax(trials, 1), log = TRUE)
  }
  weights <- or_else(data$weights, 1)
  2 * (sum((weights * saturated)[weights > 0]) - object$loglik)
}

#' @rdname regression-methods
#' @importFrom stats df.residual
#' @export
df.residual.fisherlik_regression <- function(object, ...) {
  check_dots_empty(...)
  object$nobs - parameter_count(object)
}

# The `sd` or `sdlog` of a regression, if every row has the same.
constant_spread <- function(fit) {
  if (!is_regression(fit) || !is_one_of(fit$family, c("norm", "lnorm"))) {
    return(NULL)
  }
  name <- names(fit$predictors)[2]
  if (name %in% names(fit$fixed)) {
    return(fit$fixed[[name]])
  }
  if (!has_own_terms(name, fit) && is.null(attr(fit$predictors[[name]]$terms, "offset"))) {
    logs <- c(coef(fit), fit[["held"]])
    exp(sum(logs[names(logs) == paste0(name, ":(Intercept)")]))
  }
}

# R's own method would give an empty vector for a fit with no deviance.
#' @rdname regression-methods
#' @importFrom stats sigma
#' @export
sigma.fisherlik_fit <- function(object, ...) {
  check_dots_empty(...)
  residual <- constant_spread(object)
  if (!is.null(residual)) {
    check_sigma_for_emmeans(object)
    return(residual)
  }
  if (!is_regression(object) || is.null(deviance(object))) {
    bad_input(
      "`object` has no deviance to take a sigma from.\nIts spread is a parameter: see coef()."
    )
  }
  NextMethod()
}
