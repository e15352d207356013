# Continuous data that were rounded: how coarsely, and the fit that allows for it.

# If the typical value's range holds less than this probability over the root of n, the rounding
# moves a test statistic by a small part of its own spread.
negligible_rounding <- 0.03

# The step of which all the gaps between these distinct, sorted values are multiples, or 0.
grid_step <- function(values) {
  gaps <- unique(diff(values))
  on_grid <- function(step) all(abs(gaps / step - round(gaps / step)) < 0.01)
  or_else(Find(on_grid, min(gaps) / 1:10), 0)
}

# The fewest significant digits that give every value, or Inf.
significant_digits <- function(values) {
  or_else(
    Find(function(digits) all(abs(signif(values, digits) - values) <= 1e-12 * abs(values)), 1:8),
    Inf
  )
}

# A coarse grid that was converted to other units, and rounded again to `step`: its own step and
# each value's place on it. NULL if there is none.
converted_grid <- function(values, step) {
  gaps <- diff(values)
  if (step == 0 || min(gaps) < 1.5 * step) {
    return(NULL)
  }
  index <- cumsum(c(0, round(gaps / mean(gaps[gaps < min(gaps) + 1.5 * step]))))
  line <- stats::lm.fit(cbind(1, index), values - values[1])
  if (all(abs(line$residuals) < 0.75 * step)) {
    list(step = line$coefficients[[2]], places = values - line$residuals)
  }
}

# The ends of the range that each value would be rounded from, in two columns.
rounding_ranges <- function(x) {
  values <- sort(unique(x))
  step <- grid_step(values)
  digits <- significant_digits(values)
  last_digit <- function(at) 10^(floor(log10(abs(at))) + 1 - digits)
  # The gaps of a finely converted grid are nearly even, so the last digit may be the only clue.
  converted <- or_else(
    converted_grid(values, step), if (step == 0) converted_grid(values, max(last_digit(values)))
  )
  if (!is.null(converted)) {
    return(outer(converted$places[match(x, values)], c(-1, 1) * converted$step / 2, `+`))
  }
  half <- function(side) pmax(step, last_digit(x + side * 1e-9 * abs(x))) / 2
  cbind(x - half(-1), x + half(1))
}

# The fit to the ranges that its values stand for, with each row seen once. NULL if the values were
# not rounded, or too finely to matter. A Surv cannot hold both a range and a late entry.
fit_to_ranges <- function(fit) {
  if (identical(attr(response_in(fit), "type"), "counting")) {
    return(NULL)
  }
  rows <- rows_of(fit)
  values <- as_rows(rows$x)[, 1]
  if (!anyDuplicated(values) && all(rows$weights <= 1) || length(unique(values)) < 2) {
    return(NULL)
  }
  whole <- fit
  if (!is_regression(fit)) whole$data[c("x", "weights")] <- list(rows$x, round(rows$weights))
  whole <- unweighted(whole)
  y <- as_rows(observations_in(whole)$x)
  ranges <- rounding_ranges(y[, 1])
  # Zeros that have a probability of their own are no sign of rounding.
  if (facts_of(fit$family)$has_atom && !anyDuplicated(y[y[, 1] > 0, 1])) {
    return(NULL)
  }
  below <- function(side) core_cdf(members_of(whole), ranges[, side], window_of(fit))
  if (sqrt(nrow(y)) * mean(below(2) - below(1)) < negligible_rounding) {
    return(NULL)
  }
  censored <- if (ncol(y) > 1) y[, 2] == 0 else logical(nrow(y))
  whole <- with_response(whole, structure(
    cbind(ifelse(censored, y[, 1], ranges[, 1]), ranges[, 2], ifelse(censored, 0, 3)),
    type = "interval", class = "Surv"
  ))
  # Truncation may have come before the rounding or after it.
  window <- window_of(fit)
  after <- ifelse(
    abs(range(ranges) - window) <= 1.01 * apply(abs(ranges - y[, 1]), 2, min), range(ranges), window
  )
  fits <- lapply(unique(list(window, after)), function(window) refitted(with_window(whole, window)))
  fits[[which.max(vapply(fits, `[[`, 0, "loglik"))]]
}
