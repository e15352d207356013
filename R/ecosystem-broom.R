# Tables for broom and generics.

# nolint start: object_name_linter.

#' @rdname ecosystem
#' @exportS3Method generics::tidy
tidy.fisherlik_fit <- function(x, conf.int = FALSE, conf.level = 0.95, conf.method = "profile",
                               exponentiate = FALSE, vcov = NULL, effects = c("fixed", "ran_pars"),
                               parametric = TRUE, ...) {
  check_dots_empty(...)
  effects <- check_choice(effects, "effects", c("fixed", "ran_pars"), several = TRUE)
  if (!check_flag(parametric, "parametric")) {
    bad_input("`parametric` must be TRUE, since a smooth has no row.\nUse predict() on a grid.")
  }
  check_needs(missing(conf.int) && !missing(conf.level), "conf.level", "conf.int = TRUE")
  check_needs(missing(conf.int) && !missing(conf.method), "conf.method", "conf.int = TRUE")
  if (!is.null(vcov)) {
    if (!missing(conf.method)) check_choice(conf.method, "conf.method", "wald", or = "no `vcov`")
    conf.method <- "wald"
    x$std_error <- unname(sqrt(diag(given_covariance(vcov, x, "vcov"))))
  }
  spreads <- spread_kinds(x, names(coef(x))) > 0
  raised <- check_flag(exponentiate, "exponentiate") & !spreads
  shown <- function(values) replace(values, raised, exp(values[raised]))
  estimate <- unname(coef(x))
  std_error <- unname(with_aliased(x$std_error, x))
  statistic <- unname(wald_statistics(coef(x), std_error, x))
  table <- data.frame(
    term = names(coef(x)), estimate = shown(estimate), std.error = std_error,
    statistic = statistic, p.value = 2 * stats::pnorm(-abs(statistic))
  )
  effect <- ifelse(spreads, "ran_pars", "fixed")
  if (has_effects(x)) table <- cbind(effect, table)
  kept <- which(effect %in% effects)
  if (check_flag(conf.int, "conf.int")) {
    limits <- matrix(NA_real_, nrow(table), 2)
    if (length(kept)) limits[kept, ] <- confint(x, kept, level = conf.level, method = conf.method)
    table[c("conf.low", "conf.high")] <- shown(limits)
  }
  as_tidy(`row.names<-`(table[kept, ], NULL))
}

#' @rdname ecosystem
#' @exportS3Method generics::glance
glance.fisherlik_fit <- function(x, ...) {
  check_dots_empty(...)
  none <- structure(NA_real_, df = 0, nobs = 1, class = "logLik")
  loglik <- if (is_sampled(x)) none else logLik(x)
  table <- data.frame(
    logLik = c(loglik), AIC = stats::AIC(loglik), BIC = stats::BIC(loglik),
    df = parameter_count(x), nobs = x$nobs, status = x$status
  )
  if (is_regression(x)) table$df.residual <- df.residual(x)
  as_tidy(table)
}

#' @rdname ecosystem
#' @exportS3Method generics::augment
augment.fisherlik_regression <- function(x, data = NULL, newdata = NULL, type.predict = "link",
                                         se_fit = FALSE, ...) {
  check_dots_empty(...)
  if (!is.null(data) && !is.null(newdata)) {
    bad_input("`data` and `newdata` are both given.\nGive the one whose rows are wanted.")
  }
  table <- as.data.frame(or_else(newdata, or_else(data, check_in_memory(x)$model)))
  attr(table, "terms") <- NULL
  if (nrow(table) == nrow(x$model)) x$na.action <- NULL
  if (!is.null(x$na.action)) class(x$na.action) <- "exclude"
  found <- predict(x, newdata, type.predict, se.fit = se_fit)
  added <- if (se_fit) list(.fitted = found$fit, .se.fit = found$se.fit) else list(.fitted = found)
  if (is.null(newdata)) added$.resid <- residuals(x)
  if (NROW(added$.fitted) != nrow(table)) {
    bad_input("`data` does not have the rows that were fitted.\nGive other rows as `newdata`.")
  }
  table[names(added)] <- lapply(added, function(x) if (is.matrix(x)) x else unname(x))
  as_tidy(table)
}

# nolint end

as_tidy <- function(table) {
  if (requireNamespace("tibble", quietly = TRUE)) tibble::as_tibble(table) else table
}
