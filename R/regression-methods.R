#' The parts of a regression
#'
#' These, with [update()], [step()] and [terms()], work as they do on a [glm()].
#'
#' @param object,x,model,formula A fit from [fit_mle.formula()].
#' @param parameter String: whose model matrix. By default the main predictor's.
#' @param ... Not used.
#' @return What their generics return. `hatvalues()` uses the observed information, which is what
#'   `glm()` uses for the bernoulli, binom and pois families.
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
