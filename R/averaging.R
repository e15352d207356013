#' Quantiles of the average of a ranking's distributions
#'
#' Where several families fit about as well, their tails may still differ. This averages their
#' distribution functions, with weights in proportion to `exp(-AIC / 2)`, and gives the quantiles of
#' that. It is the usual way to the 5% quantile of a species sensitivity distribution.
#'
#' The interval allows for the choice of family. At each limit the same average of the families'
#' one-sided likelihood-ratio p-values is the level's own tail. With one family it is the profile
#' interval. A family whose weight is below 0.0001 counts only in the estimate.
#'
#' Only the rows that `x` still has are averaged. If it ranks counts beside continuous families, all
#' are taken as rounded, and the quantiles are whole numbers.
#'
#' @inheritParams quantile.fisherlik_fit
#' @param x A ranking from [rank_families()], of data with no formula. In `print()`, the result.
#' @param object The result of `quantile()`.
#' @param parm Character or numeric vector: the quantiles, by name or position. All by default.
#' @param level Number between 0 and 1: the confidence level.
#' @return A `fisherlik_averaged`, with `coef()`, `confint()`, `weights()` and `as.data.frame()`
#'   methods. For the whole curve, give the ranking to [distribution_curve()].
#' @references Fletcher, D. and Turek, D. (2012) Model-averaged profile likelihood intervals.
#'   *Journal of Agricultural, Biological, and Environmental Statistics* 17, 38--51.
#' @examples
#' lowest <- quantile(rank_families(precip, c("lnorm", "gamma", "weibull", "norm")), 0.05)
#' lowest
#' weights(lowest)
#' @export
quantile.fisherlik_ranking <- function(x, probs = c(0.25, 0.5, 0.75), truncated = FALSE, ...) {
  check_dots_empty(...)
  average <- average_of(x, "x")
  result <- list(
    average = average, probs = check_probs(probs),
    window = window_asked(leading_fit(average), truncated)
  )
  result$coefficients <- stats::setNames(
    averaged_table(average, TRUE, result$probs, result$window, NA)[, 1],
    vapply(result$probs, format_percent, "")
  )
  structure(result, class = "fisherlik_averaged")
}

# The `fits` with their `weights`, the best first.
average_of <- function(ranking, name) {
  fits <- attr(ranking, "fits")[intersect(ranking[["family"]], names(attr(ranking, "fits")))]
  if (length(fits) == 0) {
    bad_input("`", name, "` holds no fits.\nGive what rank_families() returns, or rows of it.")
  }
  if (is_regression(fits[[1]])) {
    bad_input(
      "`", name, "` ranks regressions, whose rows each have their own distribution.\n",
      "Rank each group's values by themselves, or use one fit from attr(", name, ", \"fits\")."
    )
  }
  criteria <- sort(vapply(fits, stats::AIC, 0))
  weights <- proportions(exp((criteria[1] - criteria) / 2))
  structure(
    list(
      fits = fits[names(criteria)], weights = stats::setNames(weights, names(criteria)),
      rounded = isTRUE(attr(ranking, "rounded")) || is_discrete(facts_of(fits[[1]]$family))
    ),
    class = c("fisherlik_average", "list")
  )
}

is_average <- function(source) inherits(source, "fisherlik_average")

# The fit whose data and window stand for an average's. If it can be, one of the values as given.
leading_fit <- function(source) {
  if (!is_average(source)) {
    return(source)
  }
  or_else(Find(function(fit) is_discrete(facts_of(fit$family)), source$fits), source$fits[[1]])
}

source_title <- function(source) {
  if (!is_average(source)) {
    return(fit_title(source))
  }
  paste(
    "AIC-weighted average of", counted(length(source$fits), "fit"), "to",
    counted(leading_fit(source)$nobs, "observation")
  )
}

averaged_method <- "averaged profile"

averaged_table <- function(average, quantiles, at, window, level) {
  kept <- average$weights > 0
  if (average$rounded) window <- rounded_window(window)
  core_average(
    average$fits[kept], average$weights[kept], quantiles, at, window, average$rounded, level
  )
}

#' @export
measured.fisherlik_average <- function(fit, measure, at, grid, # nolint: object_name_linter.
                                       question) {
  if (!measure %in% c("quantile", "cumulative_hazard") || question$method != "profile") {
    bad_input(
      "a ranking's average has only quantiles and probabilities, with profile limits.\n",
      "For this `", if (question$method == "profile") "what" else "method",
      "`, use one fit from attr(fit, \"fits\")."
    )
  }
  found <- averaged_table(fit, measure == "quantile", at, question$window, question$level)
  structure(found, method = averaged_method)
}

#' @rdname quantile.fisherlik_ranking
#' @export
coef.fisherlik_averaged <- function(object, ...) {
  check_dots_empty(...)
  object$coefficients
}

#' @rdname quantile.fisherlik_ranking
#' @export
weights.fisherlik_averaged <- function(object, ...) {
  check_dots_empty(...)
  object$average$weights
}

#' @rdname quantile.fisherlik_ranking
#' @export
confint.fisherlik_averaged <- function(object, parm, level = 0.95, ...) {
  check_dots_empty(...)
  names <- names(object$coefficients)
  parm <- if (missing(parm)) seq_along(names) else check_parm(parm, names)
  level <- check_level(level)
  found <- averaged_table(object$average, TRUE, object$probs[parm], object$window, level)
  label_limits(found[, 2:3, drop = FALSE], names[parm], level)
}

#' @rdname quantile.fisherlik_ranking
#' @export
print.fisherlik_averaged <- function(x, level = 0.95, ...) {
  check_dots_empty(...)
  level <- check_level(level)
  shown <- x$average$weights[x$average$weights >= 0.005]
  writeLines(c(
    paste("From the", source_title(x$average)),
    strwrap(sprintf("(weights: %s)", toString(sprintf("%s %.2f", names(shown), shown)))),
    window_note(leading_fit(x$average), x$window, "quantiles"), ""
  ))
  table <- averaged_estimates(x, level)
  text <- apply(table, 1, function(row) {
    text <- format_to(row, (row[3] - row[2]) / 4)
    c(text[1], if (anyNA(row)) "NA" else paste(text[2], "to", text[3]))
  })
  print_table(t(`rownames<-`(text, estimate_headings(level, averaged_method)[-2])))
  for (reason in attr(table, "reasons")) writeLines(c("", strwrap(paste("NA:", reason))))
  invisible(x)
}

# As estimate_table(), with no standard errors.
averaged_estimates <- function(x, level) {
  limits <- tryCatch(confint(x, level = level), fisherlik_no_convergence = conditionMessage)
  table <- cbind(estimate = x$coefficients, lower = NA, upper = NA)
  if (is.matrix(limits)) table[, 2:3] <- limits
  structure(table, reasons = if (is.character(limits)) limits)
}
