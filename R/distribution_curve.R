#' Survival curves, return levels and other curves of a fitted distribution
#'
#' Gives a table of estimates with confidence limits, which `plot()` draws as bands over the data's
#' own estimate. The limits hold at each point by itself.
#'
#' | `what` | `at` | meaning |
#' |---|---|---|
#' | `"survival"`, `"cdf"` | values | The chance of more than `at`, and of `at` or less |
#' | `"density"` | values | For counts, the probability |
#' | `"hazard"` | values | Density over survival. For counts, the chance given `at` or more |
#' | `"cumulative_hazard"` | values | Minus the log of the survival |
#' | `"rmst"` | values | The restricted mean, of `pmin(x, at)`: the limited expected value |
#' | `"quantile"` | probabilities | As [quantile()][quantile.fisherlik_fit] gives it |
#' | `"tail_mean"` | probabilities | The mean of the top `1 - at`: the expected shortfall |
#' | `"return_level"` | periods | The level that is exceeded on average once in `at` periods |
#'
#' A fit with a `threshold` gives the curves of all the data, where those are above the threshold.
#' A ranking gives the `"survival"`, `"cdf"`, `"quantile"` and `"return_level"` of its
#' [average][quantile.fisherlik_ranking]. With [random effects][random-effects] a curve is that of
#' one group, or of effects of 0, and is not averaged over the groups.
#'
#' A limit that cannot be found is `NA`, with a warning that says why. Past the end of the fitted
#' distribution there is no hazard, and a limit for the chance of going further is given as 0 if it
#' is below 1e-10.
#'
#' @section The plot:
#' Censored data are drawn as their Kaplan-Meier or Turnbull estimate. A regression's curve gets
#' that of the rows that share its factors, and its numbers with up to 8 distinct values. So the
#' data are not adjusted for any other variable. Truncated data are scaled by the fitted chance of
#' being seen, unless `truncated` is `TRUE`.
#'
#' @param fit A fit of a family from [fit_mle()], or a ranking from [rank_families()].
#' @param what String: the curve.
#' @param at Numeric vector of values, probabilities or periods. `NULL` spans the data, and for
#'   periods goes ten times as far. All the curves together can have a million points.
#' @param newdata Data frame with a row for each curve of a regression. `NULL` gives one for each
#'   combination of the factors, with any variable of over 8 distinct numbers at its median.
#' @param level Number between 0 and 1: the confidence level. `NULL` gives no limits.
#' @param method String: `"profile"`, `"wald"` or `"rstar"`. Wald's limits are made on a log or
#'   logit scale where that keeps them in range. A curve with a group's effects has only Wald's.
#' @param truncated Logical: give the curve of the values within the fit's `truncation`? By default
#'   it is of the whole distribution.
#' @param per_period Number: the observations in one period, such as 365.25 for daily values and
#'   periods of a year.
#' @param re.form Formula, `NA` or `NULL`: the random effects to use, as in
#'   [predict()][predict.fisherlik_regression]. With no `newdata` it is `NA`.
#' @param x A result of `distribution_curve()`.
#' @param digits Number: the significant digits to print, or `NULL` for R's option.
#' @param empirical Logical: draw the data's own estimate?
#' @param ... In `plot()`, graphical arguments, such as `log`, `main` and `col`.
#' @return A data frame of `newdata`'s columns, `at`, `estimate`, `lower` and `upper`.
#' @references Coles, S. (2001) *An Introduction to Statistical Modeling of Extreme Values*.
#'   Springer.
#'
#'   Royston, P. and Parmar, M. K. B. (2013) Restricted mean survival time. *BMC Medical Research
#'   Methodology* 13, 152.
#' @examples
#' floods <- fit_mle(Nile, "gev")
#' distribution_curve(floods, "return_level", at = c(10, 100))
#' if (requireNamespace("survival")) {
#'   fit <- fit_mle(survival::Surv(time, status) ~ x, "weibull", survival::aml)
#'   distribution_curve(fit, "rmst", at = 48)
#'   plot(distribution_curve(fit, "survival"))
#' }
#' @export
distribution_curve <- function(fit, what = "survival", at = NULL, newdata = NULL, level = 0.95,
                               method = "profile", truncated = FALSE, per_period = 1,
                               re.form = NULL) { # nolint: object_name_linter.
  check_given(missing(fit), "fit", "a fit from fit_mle()")
  source <- if (inherits(fit, "fisherlik_ranking")) average_of(fit, "fit") else fit
  model <- leading_fit(source)
  if (family_of(model)$support == "levels") {
    bad_input("`fit` is of a factor, which has no such curves.\nUse predict(type = \"probs\").")
  }
  question <- list(
    what = check_choice(what, "what", names(curve_kinds)),
    level = if (is.null(level)) NA else check_level(level),
    method = check_choice(method, "method", c("profile", "wald", "rstar")),
    method_given = !missing(method), window = window_asked(model, truncated),
    per_period = check_per_period(per_period), effects = re.form
  )
  check_needs(is.null(level) && !missing(method), "method", "a `level`")
  check_needs(
    !missing(per_period) && question$what != "return_level", "per_period", "what = \"return_level\""
  )
  check_needs(!is.null(newdata) && !is_regression(model), "newdata", "a regression")
  check_needs(!is.null(re.form) && !has_effects(model), "re.form", "random effects")
  if (is.null(newdata) && has_effects(model)) question$effects <- or_else(re.form, NA)
  groups <- curve_groups(model, newdata, question$effects)
  at <- if (is.null(at)) usual_places(source, groups, question) else check_at(at, question, model)
  check_curve_points(as.double(nrow(groups)) * length(at))
  grid <- groups[rep(seq_len(nrow(groups)), each = length(at)), , drop = FALSE]
  found <- curve_values(source, grid, rep(at, nrow(groups)), question)
  table <- cbind(grid, at = at, estimate = found[, 1], lower = found[, 2], upper = found[, 3])
  rownames(table) <- NULL
  question$method <- or_else(attr(found, "method"), question$method)
  if (!is.null(level)) warn_of_missing_limits(table, question)
  structure(
    table,
    class = c("fisherlik_distribution_curve", "data.frame"), fit = source, question = question
  )
}

# Each curve's name in words, and what its `at` holds.
curve_kinds <- list(
  survival = c(title = "survival", at = "value"),
  cdf = c(title = "cumulative probability", at = "value"),
  density = c(title = "density", at = "value"),
  hazard = c(title = "hazard", at = "value"),
  cumulative_hazard = c(title = "cumulative hazard", at = "value"),
  rmst = c(title = "restricted mean", at = "value"),
  quantile = c(title = "quantile", at = "probability"),
  tail_mean = c(title = "tail mean", at = "probability"),
  return_level = c(title = "return level", at = "period")
)

kind_of_at <- function(question) curve_kinds[[question$what]][["at"]]

most_curve_points <- 1e6

# Past this many observations, one less a period's chance has under six digits.
longest_period <- 1e10

check_per_period <- function(per_period) {
  if (!is_number(per_period) || !is.finite(per_period) || per_period <= 0) {
    bad_input("`per_period` must be one number above 0, not ", described(per_period), ".")
  }
  as.double(per_period)
}

check_at <- function(at, question, fit) {
  if (inherits(at, "difftime")) {
    bad_input("`at` is a difftime.\nGive it in the data's units, like as.numeric(at, \"days\").")
  }
  at <- as.double(as_values(at, "at"))
  ends <- switch(kind_of_at(question),
    value = c(-Inf, Inf), probability = 0:1, period = c(1, longest_period) / question$per_period
  )
  bad <- which(is.na(at) | at <= ends[1] | at >= ends[2])
  if (length(at) == 0 || length(bad)) {
    bad_input(
      "`at` must hold ", switch(kind_of_at(question),
        value = "finite values", probability = "probabilities between 0 and 1",
        period = paste("periods between", format(ends[1]), "and", format(ends[2]))
      ),
      " for \"", question$what, "\", ",
      if (length(bad)) paste0("but at[", bad[1], "] is ", at[bad[1]], ".") else "but it is empty."
    )
  }
  if (question$what == "rmst" && any(at < 0) && facts_of(fit$family)$support != "real") {
    bad_input("`at` is below every value of this family.\nGive limits of at least 0.")
  }
  at
}

probabilities_at <- function(at, question) {
  if (kind_of_at(question) == "period") 1 - 1 / (at * question$per_period) else at
}

check_curve_points <- function(count) {
  if (count > most_curve_points) {
    bad_input("the curves have over 1,000,000 points, which is the limit.\nGive fewer in `at`.")
  }
}

# Columns of estimates and limits, for each row of `grid` at its own `at`.
curve_values <- function(fit, grid, at, question) {
  check_curve_points(length(at))
  what <- question$what
  measure <- switch(what,
    survival = , cdf = "cumulative_hazard", return_level = "quantile", what
  )
  found <- measured(fit, measure, probabilities_at(at, question), grid, question)
  if (what == "rmst" && facts_of(leading_fit(fit)$family)$support != "real") found[] <- found * at
  if (what %in% c("survival", "cdf")) found[] <- chances_of(found, what)
  found
}

# From the cumulative hazard, which keeps the digits of both tails. Limits are the last two columns.
chances_of <- function(table, what) {
  if (what == "cdf") {
    return(-expm1(-table))
  }
  exp(-table[, c(seq_len(ncol(table) - 2), ncol(table) - 0:1), drop = FALSE])
}

measured <- function(fit, measure, at, grid, question) UseMethod("measured", kind(fit))

#' @export
measured.fisherlik_sample <- function(fit, measure, at, grid, question) {
  if (has_threshold(fit)) {
    return(measured_over_threshold(fit, measure, at, question))
  }
  if (!is.na(question$level) && has_moving_support(fit)) {
    bad_input(
      "no interval is known for a curve whose support the data set.\nUse level = NULL."
    )
  }
  if (!is.na(question$level)) check_method(fit, question$method)
  check_wald_for(measure, fit, question)
  found <- core_measure(
    fit, paste0("(", measure, ")"), at, question$window, question$level, question$method
  )
  # A point only stands in for a parameter that is infinite.
  if (measure == "quantile") found[, 1] <- core_quantile(member_of(fit), at, question$window)
  if (question$method == "wald" && anyNA(fit$std_error)) found[, 2:3] <- NA
  found
}

#' @export
measured.fisherlik_regression <- function(fit, measure, at, grid, question) {
  fit <- conditioned(fit, question$effects, FALSE, measure)
  asked <- list(
    type = measure, interval = if (is.na(question$level)) "none" else "confidence",
    method = question$method, level = question$level, errors = FALSE, may_lack_limits = TRUE
  )
  question$method <- asked$method <- method_for(fit, asked, question$method_given)
  check_wald_for(measure, fit, question)
  rows <- c(rows_to_predict(fit, grid, asked), list(window = question$window))
  asked$type <- paste0("(", measure, ")")
  structure(prediction_table(at, fit, rows, asked)[, -2, drop = FALSE], method = asked$method)
}

check_wald_for <- function(measure, fit, question) {
  in_steps <- measure == "quantile" && is_discrete(facts_of(fit$family))
  if (in_steps && question$method == "wald" && !is.na(question$level)) {
    bad_input(
      "a quantile of counts moves in steps, so it has no limits by `method` \"wald\".\nUse ",
      if (has_effects(fit)) "re.form = NA" else "the profile", ", or level = NULL."
    )
  }
}

warn_of_missing_limits <- function(table, question) {
  lacking <- which(!is.na(table$estimate) & (is.na(table$lower) | is.na(table$upper)))
  if (length(lacking) == 0) {
    return()
  }
  first <- table[lacking[1], ]
  cause <- if (question$method == "wald") {
    "there is no standard error there. Use the profile"
  } else if (first$estimate %in% c(0, Inf, -Inf, first$at)) {
    "the estimate is at the end of its range there, from where no profile leads"
  } else {
    "the profile could not be followed to its end. Try a lower `level`"
  }
  caution(
    "A limit is NA in ", counted(length(lacking), "row"), ", the first at ", format(first$at),
    ": ", cause, "."
  )
}

interval_heading <- function(question, source) {
  estimate_headings(question$level, question$method, is_sampled(leading_fit(source)))[3]
}

#' @rdname distribution_curve
#' @export
print.fisherlik_distribution_curve <- function(x, digits = NULL, ...) {
  check_dots_empty(...)
  question <- attr(x, "question")
  if (!is.null(question)) {
    fit <- attr(x, "fit")
    title <- curve_kinds[[question$what]][["title"]]
    writeLines(c(
      strwrap(paste0(
        toupper(substr(title, 1, 1)), substring(title, 2), ", from the ", source_title(fit)
      )),
      window_note(leading_fit(fit), question$window, "curve"),
      if (!is.na(question$level)) paste0("(with ", interval_heading(question, fit), "s)"),
      ""
    ))
  }
  print(as.data.frame(x), digits = digits)
  invisible(x)
}
