# tidy() of each result but a fit.

# nolint start: object_name_linter.

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_transform <- function(x, conf.int = FALSE, conf.level = 0.95,
                                     conf.method = NULL, ...) {
  check_dots_empty(...)
  table <- data.frame(term = names(coef(x)), estimate = coef(x), std.error = x$std_error)
  if (wants_intervals(conf.int, match.call())) {
    method <- or_else(conf.method, transform_method(x))
    table[c("conf.low", "conf.high")] <- confint(x, level = conf.level, method = method)
  }
  with_broom_names(table)
}

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_averaged <- function(x, conf.int = FALSE, conf.level = 0.95, ...) {
  check_dots_empty(...)
  table <- data.frame(term = names(coef(x)), estimate = coef(x))
  if (wants_intervals(conf.int, match.call())) {
    table[c("conf.low", "conf.high")] <- confint(x, level = conf.level)
  }
  with_broom_names(table)
}

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_distribution_curve <- function(x, conf.int = TRUE, ...) {
  check_dots_empty(...)
  table <- as.data.frame(x)
  with_broom_names(table[check_flag(conf.int, "conf.int") | !names(table) %in% c("lower", "upper")])
}

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_thresholds <- function(x, conf.int = TRUE, ...) {
  check_dots_empty(...)
  columns <- lapply(names(scan_labels), paste0, c("", "_lower", "_upper"))
  check_columns(x, c("threshold", "exceedances", unlist(columns)), "scan_thresholds")
  table <- do.call(rbind, lapply(columns, function(own) {
    data.frame(
      threshold = x$threshold, exceedances = x$exceedances, term = own[1], estimate = x[[own[1]]],
      lower = x[[own[2]]], upper = x[[own[3]]]
    )
  }))
  with_broom_names(table[seq_len(if (check_flag(conf.int, "conf.int")) 6 else 4)])
}

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_bootstrap <- function(x, conf.int = FALSE, conf.level = 0.95,
                                     conf.method = "bca", ...) {
  check_dots_empty(...)
  table <- bootstrap_estimates(x)
  if (wants_intervals(conf.int, match.call())) {
    table[c("conf.low", "conf.high")] <- confint(x, level = conf.level, method = conf.method)
  }
  with_broom_names(table)
}

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_posterior <- function(x, conf.int = FALSE, conf.level = 0.95, ...) {
  check_dots_empty(...)
  table <- as.data.frame(x, level = conf.level)
  with_broom_names(table[seq_len(if (wants_intervals(conf.int, match.call())) 5 else 3)])
}

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_summary <- function(x, conf.int = FALSE, conf.level = x$level, ...) {
  check_dots_empty(...)
  wanted <- wants_intervals(conf.int, match.call())
  if (check_level(conf.level) != x$level) {
    bad_input(
      "`conf.level` is not the summary's own, ", x$level, ".\nGive it to summary() as `level`."
    )
  }
  if (!wanted) attr(x$coefficients, "reasons") <- NULL
  table <- as.data.frame(x)
  limits <- c("lower", "upper")
  with_broom_names(table[c(setdiff(names(table), c(limits, "method")), if (wanted) limits)])
}

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_effects <- function(x, conf.int = FALSE, conf.level = 0.95, ...) {
  check_dots_empty(...)
  effects <- as.data.frame(x)
  table <- data.frame(
    group = effects$grpvar, level = as.character(effects$grp), term = as.character(effects$term),
    estimate = effects$condval
  )
  table$std.error <- effects$condsd
  if (wants_intervals(conf.int, match.call())) {
    check_needs(is.null(effects$condsd), "conf.int", "ranef(condVar = TRUE)")
    margin <- stats::qnorm((1 + check_level(conf.level)) / 2) * effects$condsd
    table[c("conf.low", "conf.high")] <- list(effects$condval - margin, effects$condval + margin)
  }
  with_broom_names(table)
}

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_covariances <- function(x, conf.int = FALSE, ...) {
  check_dots_empty(...)
  check_no_intervals(conf.int, "Use tidy() on the fit.")
  table <- as.data.frame(x)
  term <- ifelse(
    is.na(table$var2), paste0("sd__", replace(table$var1, is.na(table$var1), "Observation")),
    paste0("cor__", table$var1, ".", table$var2)
  )
  with_broom_names(data.frame(group = table$grp, term = term, estimate = table$sdcor))
}

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_groups <- function(x, conf.int = FALSE, ...) {
  check_dots_empty(...)
  check_no_intervals(conf.int, "Use confint() on a group's own fit from fit_mle().")
  as_tidy(groups_by_parameter(x))
}

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_test <- function(x, conf.int = FALSE, ...) {
  check_dots_empty(...)
  check_no_intervals(conf.int, "Use tidy() on the fit.")
  estimates <- as.list(x$estimate)
  names(estimates) <- paste0("estimate", if (length(estimates) > 1) seq_along(estimates))
  parts <- unclass(x)[c("statistic", "p.value", "parameter", "method", "alternative")]
  with_broom_names(data.frame(c(estimates, Filter(length, parts))))
}

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_anova <- function(x, conf.int = FALSE, ...) {
  check_dots_empty(...)
  check_no_intervals(conf.int, "Use tidy() on the fit.")
  with_broom_names(data.frame(term = anova_terms(x), as.list(x), check.names = FALSE))
}

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_goodness <- function(x, conf.int = FALSE, ...) {
  check_dots_empty(...)
  check_no_intervals(conf.int, "Leave it out.")
  with_broom_names(x)
}

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_ranking <- function(x, conf.int = FALSE, ...) {
  check_dots_empty(...)
  check_no_intervals(conf.int, "Use tidy() on one of its `fits`.")
  with_broom_names(x, c(parameters = "df", loglik = "logLik"))
}

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_study <- function(x, conf.int = FALSE, ...) {
  check_dots_empty(...)
  check_no_intervals(conf.int, "Use the columns that end in `_se`.")
  with_broom_names(as.data.frame(x), c(parameter = "term"))
}

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_stats <- function(x, conf.int = FALSE, ...) {
  check_dots_empty(...)
  check_no_intervals(conf.int, "Use tidy() on its fit from fit_mle().")
  with_broom_names(as.data.frame(x))
}

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_curve <- function(x, conf.int = FALSE, ...) {
  check_dots_empty(...)
  check_no_intervals(conf.int, "Use tidy() on the fit.")
  with_broom_names(x, c(loglik = "logLik"))
}

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_grid <- tidy.fisherlik_curve

#' @rdname tables
#' @exportS3Method generics::tidy
tidy.fisherlik_samples <- function(x, conf.int = FALSE, ...) {
  check_dots_empty(...)
  check_no_intervals(conf.int, "Leave it out.")
  with_broom_names(x)
}

# nolint end

broom_names <- c(
  std_error = "std.error", lower = "conf.low", upper = "conf.high", z = "statistic",
  p_value = "p.value", Parameters = "npar", Df = "df", LRT = "statistic", "Pr(>Chi)" = "p.value",
  "F" = "statistic", "Pr(>F)" = "p.value"
)

# `renaming` has the new names under the old.
with_broom_names <- function(table, renaming = broom_names) {
  columns <- lapply(table, unname)
  known <- names(columns) %in% names(renaming)
  names(columns)[known] <- renaming[names(columns)[known]]
  as_tidy(list2DF(columns))
}

# Packages that call tidy() pass a level beside conf.int = FALSE, so only one by itself is refused.
wants_intervals <- function(wanted, call) {
  for (name in intersect(c("conf.level", "conf.method"), names(call))) {
    check_needs(!"conf.int" %in% names(call), name, "conf.int = TRUE")
  }
  check_flag(wanted, "conf.int")
}

check_no_intervals <- function(wanted, remedy) {
  if (check_flag(wanted, "conf.int")) {
    bad_input("`conf.int` is TRUE, but `x` holds no intervals.\n", remedy)
  }
}

# The rows of a comparison of fits are numbered, and its heading says what each is.
anova_terms <- function(table) {
  heading <- attr(table, "heading")
  terms <- row.names(table)
  vapply(terms, function(term) {
    label <- paste0("Model ", term, ": ")
    c(substring(heading[startsWith(heading, label)], nchar(label) + 1), term)[1]
  }, "", USE.NAMES = FALSE)
}

# A row for each group and parameter. The columns are found from the end, because those of `by` may
# have any name.
groups_by_parameter <- function(groups) {
  names <- names(groups)
  last <- length(names) - 3
  start <- utils::tail(which(names == "n"), 1)
  size <- (last - start) / 2
  intact <- length(start) == 1 && identical(names[-seq_len(last)], c("loglik", "status", "reason"))
  parameters <- if (intact) names[start + seq_len(size)]
  check_columns(
    groups, if (intact) paste0("se_", parameters, recycle0 = TRUE) else NA, "fit_groups"
  )
  rows <- rep(seq_len(nrow(groups)), each = size)
  columns <- as.list(groups)
  across <- function(names) as.double(do.call(rbind, columns[names]))
  table <- c(lapply(columns[seq_len(start - 1)], function(key) key[rows]), list(
    term = rep(parameters, nrow(groups)), estimate = across(parameters),
    std.error = across(paste0("se_", parameters, recycle0 = TRUE)), status = groups$status[rows],
    reason = groups$reason[rows]
  ))
  list2DF(stats::setNames(table, rev(make.unique(rev(names(table))))))
}
