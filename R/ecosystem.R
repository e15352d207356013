#' Other packages' tools on a fit
#'
#' These work once their package is loaded. fisherlik does not need any of them.
#'
#' | package | what works |
#' |---|---|
#' | sandwich | `sandwich()`, `vcovCL()`, `vcovHAC()`, and `vcovHC()` for a regression |
#' | lmtest | `coeftest()`, `coefci()`, `lrtest()`, `waldtest()` |
#' | car | `linearHypothesis()`, `deltaMethod()` |
#' | broom, generics | `tidy()`, `glance()`, and `augment()` for a regression |
#' | emmeans | `emmeans()` for a regression; `parameter = "sd"` picks another predictor |
#'
#' sandwich and car leave out parameters that have no standard error. sandwich treats each weighted
#' row as one unit, as it does for a [glm()], whereas `vcov(type = "sandwich")` treats a weight as
#' that many independent rows.
#'
#' @param x A fit from [fit_mle()].
#' @param conf.int Logical: add confidence limits?
#' @param conf.level Number between 0 and 1.
#' @param conf.method String: a method of [confint()][confint.fisherlik_fit].
#' @param exponentiate Logical: give the exponentials of the estimates and limits?
#' @param data,newdata Data frames: the data that were fitted, or new rows.
#' @param type.predict String: a `type` of [predict()][predict.fisherlik_regression].
#' @param se_fit Logical: add standard errors of the predictions?
#' @param ... Not used.
#' @return What each generic describes. The `.resid` of `augment()` is the quantile residual.
#' @references Zeileis, A. (2006) Object-oriented computation of sandwich estimators. *Journal of
#'   Statistical Software* 16(9), 1--16.
#' @examples
#' fit <- fit_mle(breaks ~ wool + tension, "pois", warpbreaks)
#' if (requireNamespace("generics")) generics::tidy(fit, conf.int = TRUE)
#' if (requireNamespace("sandwich")) sqrt(diag(sandwich::sandwich(fit)))
#' @name ecosystem
NULL

# nolint start: object_name_linter.

#' @rdname ecosystem
#' @exportS3Method sandwich::estfun
estfun.fisherlik_fit <- function(x, ...) {
  stats::naresid(x$na.action, observation_scores(x)[, !is.na(x$std_error), drop = FALSE])
}

#' @rdname ecosystem
#' @exportS3Method sandwich::bread
bread.fisherlik_fit <- function(x, ...) {
  covered <- !is.na(x$std_error)
  rows <- if (is.null(x$family)) x$nobs else NROW(observations_in(x)$x)
  covariance_of(x)[covered, covered, drop = FALSE] * rows
}

# sandwich's own method divides the scores by the model matrix, so it can serve only one predictor.
#' @exportS3Method sandwich::vcovHC
vcovHC.fisherlik_regression <- function(x, type = "HC3", ...) {
  if (identical(names(x$aliased), x$predictors[[1]]$names)) {
    return(NextMethod())
  }
  x$na.action <- NULL
  scores <- estfun.fisherlik_fit(x)
  inflation <- switch(check_choice(type, "type", c("hc", "hc0", "hc1", "hc2", "hc3")),
    hc1 = 1 / (1 - mean(hatvalues(x))),
    hc2 = 1 / (1 - hatvalues(x)),
    hc3 = 1 / (1 - hatvalues(x))^2,
    1
  )
  crossprod(sqrt(inflation) * scores %*% bread.fisherlik_fit(x) / nrow(scores))
}

# lmtest would take the residual degrees of freedom as a reason for Student's t.
#' @exportS3Method lmtest::coeftest
coeftest.fisherlik_regression <- function(x, vcov. = NULL, df = Inf, ...) {
  lmtest::coeftest.default(x, vcov. = vcov., df = df, ...)
}

#' @exportS3Method lmtest::coefci
coefci.fisherlik_regression <- function(x, parm = NULL, level = 0.95, vcov. = NULL, df = Inf, ...) {
  lmtest::coefci.default(x, parm, level, vcov. = vcov., df = df, ...)
}

# One parameter on the boundary would make every product with the covariance NA.
without_boundary <- function(fit) {
  covered <- !is.na(fit$std_error)
  fit$aliased <- NULL
  fit$coefficients <- fit$coefficients[covered]
  fit$std_error <- fit$std_error[covered]
  fit$correlation <- fit$correlation[covered, covered, drop = FALSE]
  fit
}

#' @exportS3Method car::linearHypothesis
linearHypothesis.fisherlik_fit <- function(model, hypothesis.matrix, ...) {
  if (is.character(hypothesis.matrix)) model <- without_boundary(model)
  utils::getS3method("linearHypothesis", "default", envir = asNamespace("car"))(
    model, hypothesis.matrix, ...
  )
}

#' @exportS3Method car::deltaMethod
deltaMethod.fisherlik_fit <- function(object, g., vcov. = vcov, ..., envir = parent.frame()) {
  object <- without_boundary(object)
  if (is.function(vcov.)) vcov. <- vcov.(object)
  car::deltaMethod(coef(object), g., vcov. = vcov., ..., envir = envir)
}

#' @rdname ecosystem
#' @exportS3Method generics::tidy
tidy.fisherlik_fit <- function(x, conf.int = FALSE, conf.level = 0.95, conf.method = "profile",
                               exponentiate = FALSE, ...) {
  shown <- if (check_flag(exponentiate, "exponentiate")) exp else identity
  estimate <- unname(coef(x))
  std_error <- unname(with_aliased(x$std_error, x))
  table <- data.frame(
    term = names(coef(x)), estimate = shown(estimate), std.error = std_error,
    statistic = estimate / std_error, p.value = 2 * stats::pnorm(-abs(estimate / std_error))
  )
  if (check_flag(conf.int, "conf.int")) {
    limits <- confint(x, level = conf.level, method = conf.method)
    table[c("conf.low", "conf.high")] <- shown(unname(limits))
  }
  as_tidy(table)
}

#' @rdname ecosystem
#' @exportS3Method generics::glance
glance.fisherlik_fit <- function(x, ...) {
  as_tidy(data.frame(
    logLik = x$loglik, AIC = stats::AIC(x), BIC = stats::BIC(x), df = length(x$point),
    nobs = x$nobs, status = x$status
  ))
}

#' @rdname ecosystem
#' @exportS3Method generics::augment
augment.fisherlik_regression <- function(x, data = NULL, newdata = NULL, type.predict = "link",
                                         se_fit = FALSE, ...) {
  table <- as.data.frame(or_else(newdata, or_else(data, check_in_memory(x)$model)))
  attr(table, "terms") <- NULL
  if (nrow(table) == nrow(x$model)) x$na.action <- NULL
  if (!is.null(x$na.action)) class(x$na.action) <- "exclude"
  found <- predict(x, newdata, type.predict, se.fit = se_fit)
  added <- if (se_fit) list(.fitted = found$fit, .se.fit = found$se.fit) else list(.fitted = found)
  if (is.null(newdata)) added$.resid <- residuals(x)
  if (length(added$.fitted) != nrow(table)) {
    bad_input("`data` does not have the rows that were fitted.\nGive other rows as `newdata`.")
  }
  table[names(added)] <- lapply(added, unname)
  as_tidy(table)
}

#' @exportS3Method emmeans::recover_data
recover_data.fisherlik_regression <- function(object, parameter = NULL, ...) {
  if (is.null(list(...)$data)) check_in_memory(object)
  terms <- stats::delete.response(object$predictors[[check_predictor(parameter, object)]]$terms)
  emmeans::recover_data(
    object$call, terms, object$na.action,
    frame = object$model, pwts = object$model[["(weights)"]], ...
  )
}

#' @exportS3Method emmeans::emm_basis
emm_basis.fisherlik_regression <- function(object, trms, xlev, grid, parameter = NULL, ...) {
  name <- check_predictor(parameter, object)
  predictor <- object$predictors[[name]]
  frame <- stats::model.frame(trms, grid, na.action = stats::na.pass, xlev = xlev)
  aliased <- object$aliased[predictor$names]
  kept <- predictor$names[!aliased]
  link <- family_table()[[object$family]]$links[names(object$predictors) == name]
  list(
    X = stats::model.matrix(trms, frame, predictor$contrasts),
    bhat = unname(coef(object)[predictor$names]),
    nbasis = if (any(aliased)) {
      qr.Q(qr(null_directions_of_fit(object, name)[[name]]))
    } else {
      matrix(NA)
    },
    V = emmeans::.my.vcov(object, ...)[kept, kept, drop = FALSE],
    dffun = function(k, dfargs) Inf, dfargs = list(),
    misc = if (link != "identity") list(tran = link, inv.lbl = name) else list()
  )
}

# nolint end

as_tidy <- function(table) {
  if (requireNamespace("tibble", quietly = TRUE)) tibble::as_tibble(table) else table
}
