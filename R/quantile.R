#' Quantiles of a fitted distribution
#'
#' Estimates quantiles with profile intervals. The level that is exceeded once in `m` periods is the
#' quantile at `1 - 1 / m` of the distribution of each period's maximum, and the B10 life is the
#' quantile at 0.1.
#'
#' The quantile of a count is a whole number and has no standard error. Its interval runs from the
#' least to the greatest quantile of the distributions that the data do not reject.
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
  check_needs(
    check_flag(truncated, "truncated") && !any(is.finite(window_of(x))), "truncated",
    "a fit with `truncation`"
  )
  quantities <- lapply(check_probs(probs), function(probability) {
    list(
      label = format_percent(probability), probability = probability, uses = seq_along(coef(x)),
      window = if (truncated) window_of(x)
    )
  })
  new_transform(x, stats::setNames(quantities, vapply(quantities, `[[`, "", "label")))
}

window_for <- function(quantity) or_else(quantity$window, everywhere)

# Says which distribution a quantile is of, where there are two.
quantiles_note <- function(quantity, fit) {
  late <- identical(attr(or_else(response_in(fit), fit$pilot$x), "type"), "counting")
  if (is.null(quantity$probability)) {
    NULL
  } else if (!is.null(quantity$window)) {
    paste0("(quantiles of the distribution truncated to ", window_label(fit), ")")
  } else if (any(is.finite(window_of(fit)))) {
    "(quantiles of the whole distribution; for the part that was seen, use truncated = TRUE)"
  } else if (late) {
    "(quantiles of the whole distribution, not truncated by late entry)"
  }
}
