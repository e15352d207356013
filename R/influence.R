#' Leverage and influence in a regression
#'
#' How far each row is from the fit, and how far the estimates would move without it. Nothing is
#' fitted again, so the moves are first-order steps. A weighted row is one unit, left out whole.
#'
#' @section The families of glm():
#' For bernoulli, binom, pois, norm, gamma, invgauss and nbinom, with any link, these are the
#' numbers of [glm()], [lm()] and `MASS::glm.nb()`. So they use the expected information and
#' Pearson's estimate of the dispersion, and cover just the main coefficients. `dfbeta()` steps by
#' the deviance residual, as in R 4.2. These things differ:
#'
#' * A row of weight 0 keeps its place, with the value 0.
#' * A `fixed` `sd` or `shape` is used in place of an estimate. So is the shape 1 of `"exp"`.
#' * [drop1()][anova.fisherlik_fit] estimates `sd`, `shape` or `size` anew in each model, where
#'   `glm()` holds them. Its AIC has every constant, and it has no deviance column or F test.
#'
#' [influence.measures()], [dffits()] and [covratio()] are not generic, and stop at any of these
#' fits. Use `cooks.distance()` for a row's whole influence, `dfbetas()` for that on each
#' coefficient, and `hatvalues()` with `rstudent()` to tell leverage from misfit.
#'
#' @section Other fits:
#' Other families, censored or truncated data, a spread with terms of its own, and fits with
#' sampling weights or infinite coefficients get the likelihood's general forms.
#'
#' | function | general form |
#' |---|---|
#' | `hatvalues()` | the row's share of the observed information, with the other predictors held |
#' | `dfbeta()` | its scores times the inverse information, as in `survival::survreg()` |
#' | `dfbetas()` | that, in standard errors |
#' | `cooks.distance()` | that move's squared length in the metric of `vcov()`, for each estimate |
#' | `rstandard()` | its [residual][residuals.fisherlik_fit] over `sqrt(1 - hatvalues())` |
#' | `rstudent()` | about the signed root of the likelihood ratio for a term that singles it out |
#'
#' The steps cover every coefficient that has a standard error. They are too short for a row of high
#' leverage, by a factor of about `1 - hatvalues()`. The leverages add up to the number of main
#' coefficients, and one can be negative where a density is not log-concave. Sampling weights give
#' no `rstandard()` or `rstudent()`. A fit with no standard errors, such as `"laplace"`, is refused.
#'
#' A model with [random effects or smooths][random-effects] is refused, because its rows are not
#' independent. Its `residuals()` are given the fitted effects.
#'
#' @param model A fit from [fit_mle.formula()], of data in memory.
#' @param type String: standardise the `"deviance"` or the `"pearson"` residuals.
#' @param ... Must be empty.
#' @return A vector with a value for each row, or from `dfbeta()` and `dfbetas()` a matrix with a
#'   column for each coefficient: the estimate less the estimate without the row. Where a row's
#'   leverage is 1, what would be divided by 0 is `NaN`.
#' @references Cook, R. D. and Weisberg, S. (1982) *Residuals and Influence in Regression*. Chapman
#'   and Hall.
#'
#'   Williams, D. A. (1987) Generalized linear model diagnostics using the deviance and single case
#'   deletions. *Applied Statistics* 36, 181--191.
#' @examples
#' fit <- fit_mle(dist ~ speed, "weibull", cars)
#' head(sort(cooks.distance(fit), decreasing = TRUE), 3)
#' dfbetas(fit)[1:3, ]
#' plot(fit, which = "leverage")
#' @name regression-influence
#' @importFrom stats hatvalues
#' @export
hatvalues.fisherlik_regression <- function(model, ...) {
  check_dots_empty(...)
  check_independent_rows(model, "hatvalues()")
  rows <- or_else(glm_influence(model), likelihood_leverages(model, "hatvalues()"))
  for_each_row(rows$hat, model, excluded = 0)
}

#' @rdname regression-influence
#' @importFrom stats cooks.distance
#' @export
cooks.distance.fisherlik_regression <- function(model, ...) {
  check_dots_empty(...)
  rows <- glm_influence(check_independent_rows(model, "cooks.distance()"))
  if (is.null(rows)) {
    return(for_each_row(likelihood_distances(model), model))
  }
  distances <- (rows$pearson / rows$sigma / rows$room)^2 * rows$hat / ncol(rows$steps)
  for_each_row(distances, model)
}

#' @rdname regression-influence
#' @importFrom stats rstandard
#' @export
rstandard.fisherlik_regression <- function(model, type = "deviance", ...) {
  check_dots_empty(...)
  type <- check_choice(type, "type", c("deviance", "pearson"))
  check_not_sampled(check_independent_rows(model, "rstandard()"), "rstandard()")
  rows <- glm_influence(model)
  if (is.null(rows)) {
    room <- room_beside(likelihood_leverages(model, "rstandard()")$hat)
    return(for_each_row(likelihood_residuals(model, type) / sqrt(room), model))
  }
  for_each_row(rows[[type]] / rows$sigma / sqrt(rows$room), model)
}

#' @rdname regression-influence
#' @importFrom stats rstudent
#' @export
rstudent.fisherlik_regression <- function(model, ...) {
  check_dots_empty(...)
  check_not_sampled(check_independent_rows(model, "rstudent()"), "rstudent()")
  rows <- glm_influence(model)
  if (is.null(rows)) {
    rows <- likelihood_leverages(model, "rstudent()")
    own <- likelihood_residuals(model, "deviance")
    return(for_each_row(sign(own) * sqrt(own^2 + rows$gain / room_beside(rows$hat)), model))
  }
  values <- sign(rows$deviance) * sqrt(rows$deviance^2 + rows$hat * rows$pearson^2 / rows$room)
  unscaled <- is_one_of(model$family, c("bernoulli", "binom", "pois"))
  for_each_row(if (unscaled) values else values / rows$sigma_without, model)
}

#' @rdname regression-influence
#' @importFrom stats dfbeta
#' @export
dfbeta.fisherlik_regression <- function(model, ...) {
  check_dots_empty(...)
  rows <- glm_influence(check_independent_rows(model, "dfbeta()"))
  for_each_row(or_else(rows$steps, likelihood_steps(model, "dfbeta()")), model, excluded = 0)
}

#' @rdname regression-influence
#' @importFrom stats dfbetas
#' @export
dfbetas.fisherlik_regression <- function(model, ...) {
  check_dots_empty(...)
  rows <- glm_influence(check_independent_rows(model, "dfbetas()"))
  steps <- if (is.null(rows)) {
    steps_in_errors(model, "dfbetas()")
  } else {
    rows$steps / outer(rows$sigma_without, rows$unit_errors)
  }
  for_each_row(steps, model, excluded = 0)
}

check_independent_rows <- function(fit, what) check_no_effects(check_in_memory(fit), what)

# Names the values, and puts back the rows that na.exclude left out.
for_each_row <- function(values, fit, excluded = NA) {
  labels <- row.names(fit$model)
  if (is.matrix(values)) rownames(values) <- labels else names(values) <- labels
  values <- stats::naresid(fit$na.action, values)
  replace(values, rep_len(is.na(stats::naresid(fit$na.action, labels)), length(values)), excluded)
}

# Closer to 1 than this, a leverage is 1 and the row's residual is rounding.
least_room <- 1e-10

room_beside <- function(hat) ifelse(1 - hat < least_room, NaN, 1 - hat)

# glm_rows(), with what weighted least squares says of leaving each out. NULL if glm() has no such
# fit.
glm_influence <- function(fit) {
  main <- intersect(fit$predictors[[1]]$names, names(fit$coefficients))
  errors <- fit$std_error[seq_along(main)]
  if (is.null(glm_form(fit)) || is_sampled(fit) || length(main) == 0 || anyNA(errors)) {
    return(NULL)
  }
  rows <- glm_rows(fit)
  # The core has decided the rank.
  factors <- qr(rows$root * estimated_columns(fit), tol = 0)
  basis <- qr.Q(factors) * rows$used
  inverse <- backsolve(qr.R(factors), diag(length(main)))
  room <- room_beside(rowSums(basis^2))
  moves <- ifelse(is.na(room), 0, rows$deviance / room)
  left <- sum(rows$used) - length(main)
  known <- !is.na(rows$dispersion)
  without <- sqrt(pmax(sum(rows$deviance^2) - moves * rows$deviance, 0) / max(left - 1, 0))
  if (left < 2) without[] <- NaN
  # glm() scales by the deviance even in the families of counts.
  if (known && !is_discrete(facts_of(fit$family))) without[] <- sqrt(rows$dispersion)
  c(rows, list(
    hat = ifelse(is.na(room), 1, rowSums(basis^2)), room = room,
    steps = `colnames<-`(tcrossprod(basis, inverse) * moves, main),
    sigma = sqrt(if (known) rows$dispersion else sum(rows$pearson^2) / left),
    sigma_without = without, unit_errors = sqrt(rowSums(inverse^2))
  ))
}

has_influence <- function(fit) {
  main <- seq_along(intersect(fit$predictors[[1]]$names, names(fit$coefficients)))
  !has_effects(fit) && !all(is.na(if (length(main)) fit$std_error[main] else fit$std_error))
}

check_has_errors <- function(fit, what) {
  if (!has_influence(fit)) {
    bad_input(
      what, " needs standard errors, and this fit's main coefficients have none.\n",
      "Fit it again without a row, by update(fit, subset = )."
    )
  }
  fit
}

# Each row's `hat` value from the observed information, with the other predictors held. Its `gain`
# is twice what the other rows would gain, to first order, if it stopped pulling.
likelihood_leverages <- function(fit, what) {
  x <- estimated_columns(fit)
  if (ncol(x) == 0) {
    return(list(hat = numeric(nrow(x)), gain = 0))
  }
  rows <- main_derivatives(check_has_errors(fit, what))
  weights <- usable_weights(fit)
  if (is_limit(fit)) {
    # Differences cannot see the faint information of rows at a limit.
    hat <- core_leverages(fit)
    spread <- ifelse(weights * rows$information == 0, 0, hat / (weights * rows$information))
  } else {
    # Cut points move together as an intercept would.
    if (facts_of(fit$family)$main_is_centred) x <- cbind(weights > 0, x)
    basis <- qr.Q(qr(x, tol = 0))
    information <- crossprod(basis, weights * rows$information * basis)
    spread <- colSums(t(basis) * solve(information, t(basis), tol = 0))
    hat <- weights * rows$information * spread
  }
  list(hat = hat, gain = pmax((weights * rows$slope)^2 * spread, 0))
}

# The main predictor's columns that are not aliased, with zeros in the rows of no weight.
estimated_columns <- function(fit) {
  x <- model.matrix(fit)[, !fit$aliased[seq_along(fit$predictors[[1]]$names)], drop = FALSE]
  x[usable_weights(fit) == 0, ] <- 0
  x
}

# One Newton step for each row, with the information of all the rows.
likelihood_steps <- function(fit, what) {
  each <- core_scores(check_has_errors(fit, what), TRUE)
  steps <- each$values * each$weights
  steps[each$weights == 0, ] <- 0
  `colnames<-`(steps, names(fit$coefficients))[, !is.na(fit$std_error), drop = FALSE]
}

steps_in_errors <- function(fit, what) {
  sweep(likelihood_steps(fit, what), 2, fit$std_error[!is.na(fit$std_error)], `/`)
}

likelihood_distances <- function(fit) {
  steps <- steps_in_errors(fit, "cooks.distance()")
  covered <- !is.na(fit$std_error)
  pulls <- if (is_sampled(fit) || is_limit(fit)) {
    t(solve(fit$correlation[covered, covered, drop = FALSE], t(steps), tol = 0))
  } else {
    # The scores are the steps times the information, so nothing need be inverted.
    sweep(observation_scores(fit)[, covered, drop = FALSE], 2, fit$std_error[covered], `*`)
  }
  unname(rowSums(steps * pulls)) / ncol(steps)
}
