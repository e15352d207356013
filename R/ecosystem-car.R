# The tests of car.

# One parameter on the boundary would make every product with the covariance NA.
without_boundary <- function(fit, covered) {
  fit$aliased <- NULL
  fit$coefficients <- fit$coefficients[covered]
  fit$std_error <- fit$std_error[covered]
  fit$correlation <- fit$correlation[covered, covered, drop = FALSE]
  fit
}

# car's default method of this name, which would pass over an argument that it does not know.
car_default <- function(.generic, ...) {
  method <- utils::getS3method(.generic, "default", envir = asNamespace("car"))
  unknown <- setdiff(...names(), c(names(formals(method)), "", NA))
  if (length(unknown)) refuse_argument(unknown[1], names(formals(method)))
  method
}

# nolint start: object_name_linter.

#' @exportS3Method car::linearHypothesis
linearHypothesis.fisherlik_fit <- function(model, hypothesis.matrix, ..., vcov. = NULL) {
  covariance <- given_covariance(vcov., model, "vcov.")
  covered <- !is.na(diag(covariance))
  if (is.numeric(hypothesis.matrix) && ncol(rbind(hypothesis.matrix)) == length(coef(model))) {
    kept <- names(coef(model)) %in% names(which(covered))
    weights <- rbind(hypothesis.matrix, deparse.level = 0)
    if (all(weights[, !kept] == 0)) hypothesis.matrix <- weights[, kept, drop = FALSE]
  }
  car_default("linearHypothesis", ...)(
    without_boundary(model, covered), hypothesis.matrix, ...,
    vcov. = if (!is.null(vcov.)) covariance[covered, covered, drop = FALSE]
  )
}

#' @exportS3Method car::Anova
Anova.fisherlik_regression <- function(mod, ...) {
  check_finite_fit(mod, "car's Wald test")
  idle <- names(mod$coefficients)[is.na(mod$std_error)]
  idle <- setdiff(idle, mod$predictors[[1]]$names)
  if (length(idle) == 0) {
    return(NextMethod())
  }
  aliased <- mod$aliased[!names(mod$aliased) %in% idle]
  mod <- without_boundary(mod, !names(mod$coefficients) %in% idle)
  car::Anova(replace(mod, "aliased", list(aliased)), ...)
}

#' @exportS3Method car::deltaMethod
deltaMethod.fisherlik_fit <- function(object, g., vcov. = NULL, ..., envir = parent.frame()) {
  covariance <- given_covariance(vcov., object, "vcov.")
  covered <- !is.na(diag(covariance))
  car_default("deltaMethod", ...)(
    object$coefficients[covered], g.,
    vcov. = covariance[covered, covered, drop = FALSE], ..., envir = envir
  )
}

# nolint end
