# nolint start: object_name_linter.

#' Any result as a table
#'
#' `as.data.frame()` gives a plain data frame, and [generics::tidy()] the same numbers under broom's
#' names: `term`, `estimate`, `std.error`, `conf.low`, `conf.high`, `statistic` and `p.value`.
#'
#' | result | a row for each | columns of `as.data.frame()` |
#' |---|---|---|
#' | fit | parameter | `term`, `estimate`, `std_error`, `lower`, `upper`, `method` |
#' | `summary()` | parameter | the same, and a regression's `z` and `p_value` |
#' | `transform()`, `quantile()` | value | as for a fit |
#' | `quantile()` of a ranking | value | as for a fit, with no `std_error` |
#' | [bootstrap_mle()] | parameter | as for a fit, and `bias` |
#' | [bayes_posterior()] | parameter | as for a fit: the mean, spread and credible interval |
#' | [sampling_study()] | parameter, size and method | those of its `estimates` and `coverage` |
#' | [test_parameter()] | test | `term`, `statistic`, `df`, `p_value`, `method`, `alternative` |
#' | [sufficient_stats()] | statistic | `term`, `value` |
#' | [ranef()][mixed-methods], `VarCorr()` | effect or spread | as in lme4 |
#'
#' The other results are data frames already. `tidy()` of [fit_groups()] has a row for each group
#' and parameter. For `tidy()` of a fit, see [ecosystem].
#'
#' In `as.data.frame()`, an interval that cannot be found is `NA`, and a warning gives the reason.
#' `tidy()` refuses, as `confint()` does. It also refuses `conf.int = TRUE` for a result that has no
#' intervals.
#'
#' @param x A result of one of this package's functions.
#' @param row.names Character vector with a name for each row, or `NULL`.
#' @param optional,stringsAsFactors Logical: as [data.frame()] passes them. The columns' names are
#'   always kept.
#' @param level,conf.level Number between 0 and 1: the level of the intervals.
#' @param method,conf.method String: a `method` of the result's `confint()`. By default the one
#'   that `confint()` uses, but in `as.data.frame()` Wald's where the printout has that.
#' @param conf.int Logical: add the limits?
#' @param ... Must be empty.
#' @return A data frame. That of `tidy()` is a tibble if that package is installed.
#' @examples
#' fit <- fit_mle(precip, "gamma")
#' as.data.frame(fit)
#' as.data.frame(quantile(fit, c(0.1, 0.9)), level = 0.9)
#' if (requireNamespace("generics")) generics::tidy(bayes_posterior(fit), conf.int = TRUE)
#' @name tables
#' @export
as.data.frame.fisherlik_fit <- function(x, row.names = NULL, optional = FALSE, ..., level = 0.95,
                                        method = NULL, stringsAsFactors = FALSE) {
  check_dots_empty(...)
  check_fit(x, "x")
  method <- or_else(method, if (slow_to_profile(x)) "wald" else default_method(x))
  as_plain_table(estimates_frame(x, level, method), row.names, stringsAsFactors)
}

#' @rdname tables
#' @export
as.data.frame.fisherlik_transform <- function(x, row.names = NULL, optional = FALSE, ...,
                                              level = 0.95, method = NULL,
                                              stringsAsFactors = FALSE) {
  check_dots_empty(...)
  method <- or_else(method, tabled_method(x))
  as_plain_table(estimates_frame(x, level, method), row.names, stringsAsFactors)
}

#' @rdname tables
#' @export
as.data.frame.fisherlik_summary <- function(x, row.names = NULL, optional = FALSE, ...,
                                            stringsAsFactors = FALSE) {
  check_dots_empty(...)
  table <- labelled_estimates(x$coefficients, method_label(x$method, isTRUE(x$adjusted)))
  as_plain_table(table, row.names, stringsAsFactors)
}

#' @rdname tables
#' @export
as.data.frame.fisherlik_bootstrap <- function(x, row.names = NULL, optional = FALSE, ...,
                                              level = 0.95, method = "bca",
                                              stringsAsFactors = FALSE) {
  check_dots_empty(...)
  method <- check_choice(method, "method", c("bca", "percentile"))
  level <- check_level(level)
  table <- bootstrap_estimates(x)
  limits <- tryCatch(
    with_aliased(bootstrap_limits(x, seq_along(x$bias), level, method, warn = FALSE), x$fit),
    fisherlik_error = function(e) {
      warn_of_missing(conditionMessage(e))
      cbind(NA_real_, NA_real_)
    }
  )
  table <- data.frame(
    table[1:3], lower = limits[, 1], upper = limits[, 2], table["bias"],
    method = sub("bca", "BCa", method)
  )
  as_plain_table(table, row.names, stringsAsFactors)
}

#' @rdname tables
#' @export
as.data.frame.fisherlik_posterior <- function(x, row.names = NULL, optional = FALSE, ...,
                                              level = 0.95, stringsAsFactors = FALSE) {
  check_dots_empty(...)
  limits <- confint(x, level = level)
  as_plain_table(data.frame(
    term = x$parameter, estimate = x$mean, std_error = x$sd, lower = limits[, 1],
    upper = limits[, 2], method = "credible"
  ), row.names, stringsAsFactors)
}

#' @rdname tables
#' @export
as.data.frame.fisherlik_study <- function(x, row.names = NULL, optional = FALSE, ...,
                                          stringsAsFactors = FALSE) {
  check_dots_empty(...)
  keys <- c("parameter", "n")
  rows <- match(do.call(paste, x$coverage[keys]), do.call(paste, x$estimates[keys]))
  table <- cbind(x$estimates[rows, ], x$coverage[setdiff(names(x$coverage), keys)])
  as_plain_table(table, row.names, stringsAsFactors)
}

#' @rdname tables
#' @export
as.data.frame.fisherlik_test <- function(x, row.names = NULL, optional = FALSE, ...,
                                         stringsAsFactors = FALSE) {
  check_dots_empty(...)
  as_plain_table(data.frame(
    term = format_values(x$null.value, 15), statistic = x$statistic,
    df = as.double(or_else(x$parameter, NA)), p_value = x$p.value, method = x$method,
    alternative = x$alternative
  ), row.names, stringsAsFactors)
}

#' @rdname tables
#' @export
as.data.frame.fisherlik_stats <- function(x, row.names = NULL, optional = FALSE, ...,
                                          stringsAsFactors = FALSE) {
  check_dots_empty(...)
  summary <- summary_fields(x)
  values <- c(n = summary$n, familiar_statistics(facts_of(x$family), summary))
  as_plain_table(data.frame(term = names(values), value = values), row.names, stringsAsFactors)
}

#' @rdname tables
#' @export
as.data.frame.fisherlik_averaged <- function(x, row.names = NULL, optional = FALSE, ...,
                                             level = 0.95, stringsAsFactors = FALSE) {
  check_dots_empty(...)
  table <- labelled_estimates(averaged_estimates(x, level), averaged_method)
  as_plain_table(table, row.names, stringsAsFactors)
}

#' @export
as.data.frame.fisherlik_distribution_curve <- function(x, row.names = NULL, optional = FALSE, ...,
                                                       stringsAsFactors = FALSE) {
  check_dots_empty(...)
  table <- structure(x, class = "data.frame", fit = NULL, question = NULL)
  as_plain_table(table, row.names, stringsAsFactors)
}

# nolint end

as_plain_table <- function(table, row_names, as_factors) {
  if (!is.null(row_names) && (length(row_names) != nrow(table) || anyDuplicated(row_names))) {
    bad_input(
      "`row.names` must be ", counted(nrow(table), "different name"), ", not ",
      described(row_names), ".\nGive one for each row, or leave it out."
    )
  }
  row.names(table) <- row_names
  text <- vapply(table, is.character, NA) & check_flag(as_factors, "stringsAsFactors")
  table[text] <- lapply(table[text], function(column) factor(column, unique(column)))
  table
}

transform_method <- function(x) if (uses_latent(x$quantities)) "wald" else default_method(x$fit)

tabled_method <- function(x) {
  slow <- length(x$coefficients) > length(x$quantities) && slow_to_profile(x$fit)
  if (slow) "wald" else transform_method(x)
}

# The estimates of a fit or a transform, with their intervals.
estimates_frame <- function(x, level, method, what = "An interval",
                            parm = seq_along(x$coefficients)) {
  method <- check_choice(method, "method", interval_methods)
  is_fit <- inherits(x, "fisherlik_fit")
  fit <- if (is_fit) x else x$fit
  if (method == "profile") method <- default_method(fit)
  table <- estimate_table(x, level, method, parm)
  if (is_fit) table <- structure(with_aliased(table, x), reasons = attr(table, "reasons"))
  labelled_estimates(table, method_label(method, is_sampled(fit)), what)
}

labelled_estimates <- function(table, method, what = "An interval") {
  warn_of_missing(attr(table, "reasons"), what)
  data.frame(
    term = as.character(rownames(table)), `rownames<-`(table[, , drop = FALSE], NULL),
    method = rep(method, nrow(table))
  )
}

warn_of_missing <- function(reasons, what = "An interval") {
  if (length(reasons)) caution(what, " is missing: ", reasons[1])
}

bootstrap_estimates <- function(boot) {
  data.frame(
    term = names(coef(boot)), estimate = coef(boot), std_error = sqrt(diag(vcov(boot))),
    bias = with_aliased(boot$bias, boot$fit), row.names = NULL
  )
}
