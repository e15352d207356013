#' The parts of a regression
#'
#' These, with [update()], [step()] and [terms()], work as they do on a [glm()].
#'
#' @param object,x,model,formula A fit from [fit_mle.formula()].
#' @param parameter String: whose model matrix. By default the main predictor's.
#' @param ... Not used.
#' @return What their generics return. `hatvalues()` uses the observed information, which is what
#'   `glm()` uses for the bernoulli, binom and pois families. Only those have a `deviance()`, and
#'   only for complete data in memory, with no penalty. For other fits it is `NULL`.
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
formula.fisherlik_regression <- function(x, ...) stats::formula(x$terms)

#' @rdname regression-methods
#' @importFrom stats model.frame
#' @export
model.frame.fisherlik_regression <- function(formula, ...) check_in_memory(formula)$model

#' @rdname regression-methods
#' @importFrom stats weights
#' @export
weights.fisherlik_regression <- function(object, ...) {
  weights <- check_in_memory(object)$model[["(weights)"]]
  if (!is.null(weights)) stats::napredict(object$na.action, weights)
}

#' @rdname regression-methods
#' @importFrom stats hatvalues
#' @export
hatvalues.fisherlik_regression <- function(model, ...) {
  stats::naresid(
    model$na.action, stats::setNames(core_leverages(check_in_memory(model)), row.names(model$model))
  )
}

#' @rdname regression-methods
#' @importFrom stats deviance
#' @export
deviance.fisherlik_regression <- function(object, ...) {
  countable <- object$family %in% c("bernoulli", "binom", "pois") && is.null(object$truncation)
  if (!countable || object$firth || is.null(object$model) || inherits(object$model[[1]], "Surv")) {
    return(NULL)
  }
  data <- response_rows(object, object$model)$data
  y <- as.double(data$x)
  trials <- trials_of(object, NULL)
  saturated <- if (object$family == "pois") {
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
df.residual.fisherlik_regression <- function(object, ...) object$nobs - length(object$point)
