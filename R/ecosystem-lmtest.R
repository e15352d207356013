# The tests of lmtest.

# nolint start: object_name_linter.

# lmtest would take the residual degrees of freedom as a reason for Student's t.
#' @exportS3Method lmtest::coeftest
coeftest.fisherlik_fit <- function(x, vcov. = NULL, df = Inf, ..., save = FALSE) {
  covariance <- with_aliased(given_covariance(vcov., x, "vcov.", ...), x, square = TRUE)
  table <- lmtest::coeftest.default(x, vcov. = covariance, df = df, save = save)
  table[spread_kinds(x, rownames(table)) == 1, 3:4] <- NA
  table
}

#' @exportS3Method lmtest::coefci
coefci.fisherlik_fit <- function(x, parm = NULL, level = 0.95, vcov. = NULL, df = Inf, ...) {
  covariance <- with_aliased(given_covariance(vcov., x, "vcov.", ...), x, square = TRUE)
  lmtest::coefci.default(x, parm, level, vcov. = covariance, df = df)
}

# lmtest would test any two likelihoods, and take no notice of a null on the boundary.
#' @exportS3Method lmtest::lrtest
lrtest.fisherlik_fit <- function(object, ..., name = NULL) {
  check_named_are_models(list(...), c("object", "name"))
  models <- list(object, ...)
  ours <- vapply(models, inherits, NA, "fisherlik_fit")
  if (length(models) == 1 || !all(ours)) {
    for (fit in models[ours]) check_not_restricted(check_unpenalised(fit, "object"))
    # lmtest makes fits of formulas and terms, and shows them only to `name`.
    models <- list()
    lmtest::lrtest.default(object, ..., name = function(fit) {
      models[[length(models) + 1]] <<- fit
      ""
    })
    if (!all(vapply(models, inherits, NA, "fisherlik_fit"))) {
      return(NextMethod())
    }
    tests <- do.call(anova, models)
    table <- do.call(lmtest::lrtest.default, c(models, list(name = name)))
  } else {
    tests <- do.call(anova, unname(models))
    table <- NextMethod()
  }
  table[c("LogLik", "Chisq", "Pr(>Chisq)")] <- tests[c("logLik", "LRT", "Pr(>Chi)")]
  table
}

# nolint end
