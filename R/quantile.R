#' Quantiles of a fitted distribution
#'
#' Estimates quantiles with profile intervals. The level that is exceeded once in `m` periods is the
#' quantile at `1 - 1 / m` of the distribution of each period's maximum, and the B10 life is the
#' quantile at 0.1.
#'
#' The quantile of a count is a whole number and has no standard error. Its interval runs from the
#' least to the greatest quantile of the distributions that the data do not reject.
#'
#' With a `threshold` they are the quantiles of all the data, and allow for the error in the share
#' that exceeds it. See [distribution_curve()] for a table or a plot of many, and for regressions.
#'
#' @param x A fit from [fit_mle()].
#' @param probs Numeric vector of probabilities, between 0 and 1.
#' @param truncated Logical: give the quantiles of the values within the fit's `truncation`? By
#'   default they are of the whole distribution.
#' @param ... Must be empty.
#' @return A `fisherlik_transform`, as from [transform()][transform.fisherlik_fit], with `coef()`,
#'   `vcov()` and `confint()` methods.
#' @references Coles, S. (2001) *An Introduction to Statistical Modeling of Extreme Values*,
#'   section 3.3. Springer.
#' @examples
#' floods <- quantile(fit_mle(Nile, "gev"), 1 - 1 / c(10, 100))
#' floods
#' confint(floods, level = 0.9)
#' @export
quantile.fisherlik_fit <- function(x, probs = c(0.25, 0.5, 0.75), truncated = FALSE, ...) {
  check_dots_empty(...)
  family_of(x, "x")
  if (is_regression(x)) {
    bad_input(
      "`x` is a regression, so each row has its own quantiles.\nUse predict(type = \"quantile\")."
    )
  }
  window <- window_asked(x, truncated)
  probs <- check_probs(probs)
  if (has_threshold(x)) check_over_threshold(x, probs, "probs")
  whole <- or_else(x[["threshold"]]$whole, x)
  quantities <- lapply(probs, function(probability) {
    list(
      label = format_percent(probability), probability = probability,
      uses = seq_along(coef(whole)), window = if (truncated) window, threshold = x[["threshold"]]
    )
  })
  result <- new_transform(whole, stats::setNames(quantities, vapply(quantities, `[[`, "", "label")))
  result$title <- fit_title(x)
  result
}

window_asked <- function(fit, truncated) {
  check_needs(
    check_flag(truncated, "truncated") && !any(is.finite(window_of(fit))), "truncated",
    "a fit with `truncation`"
  )
  if (truncated) window_of(fit) else everywhere
}

window_for <- function(quantity) or_else(quantity$window, everywhere)

quantiles_note <- function(quantity, fit) {
  if (!is.null(quantity$threshold)) {
    "(quantiles of all the data, allowing for the error in the share above the threshold)"
  } else if (!is.null(quantity$probability)) {
    window_note(fit, window_for(quantity), "quantiles")
  }
}

# Says which distribution something is of, where there are two.
window_note <- function(fit, window, what) {
  late <- identical(attr(or_else(response_in(fit), fit$pilot$x), "type"), "counting")
  which <- if (any(is.finite(window))) {
    paste("distribution truncated to", window_label(fit))
  } else if (any(is.finite(window_of(fit)))) {
    "whole distribution; for the part that was seen, use truncated = TRUE"
  } else if (late) {
    "whole distribution, not truncated by late entry"
  }
  if (!is.null(which)) paste0("(", what, " of the ", which, ")")
}
