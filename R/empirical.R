# The data's own distribution, with no family assumed.

# Sorted values `x` with their `mass`, which adds up to less than 1 if the rest lies beyond
# `followed_to`. It is conditional on lying in `window`.
empirical_of <- function(fit) {
  rows <- rows_of(fit)
  result <- list(window = window_of(fit), rows = length(rows$weights))
  if (inherits(rows$x, "Surv")) {
    return(utils::modifyList(result, censored_estimate(rows, result$window)))
  }
  ranks <- order(rows$x)
  last <- c(diff(rows$x[ranks]) > 0, TRUE)
  below <- cumsum(rows$weights[ranks])[last] / sum(rows$weights)
  c(result, list(x = rows$x[ranks][last], mass = diff(c(0, below)), estimator = "data"))
}

empirical_quantile <- function(empirical, probs) {
  below <- cumsum(empirical$mass) / sum(empirical$mass)
  empirical$x[pmin(findInterval(probs, below) + 1, length(below))]
}

censored_estimate <- function(rows, window) {
  check_installed("survival", "a plot of censored `x`")
  type <- attr(rows$x, "type")
  by_turnbull <- type %in% c("left", "interval")
  if (by_turnbull) rows <- coarsened(rows)
  if (type == "counting") window[1] <- max(window[1], min(unclass(rows$x)[, 1]))
  curve <- survival::survfit(
    rows$x ~ 1,
    weights = rows$weights, se.fit = FALSE, timefix = FALSE, robust = FALSE
  )
  mass <- -diff(c(1, curve$surv))
  kept <- mass > 1e-9
  if (!any(kept)) bad_input("`x` has no event to draw.\nUse which = \"likelihood\".")
  list(
    x = curve$time[kept], mass = mass[kept], window = window,
    estimator = if (by_turnbull) "Turnbull" else "Kaplan-Meier",
    followed_to = if (sum(mass) < 1 - 1e-6) max(curve$time)
  )
}

# Where to plot each step of an estimate, and at what cumulative probability. A value goes halfway
# up its step. Turnbull's estimate does not say where in an interval its mass lies, and so is known
# only at the upper end.
plotting_positions <- function(empirical, rows) {
  below <- cumsum(empirical$mass)
  x <- empirical$x
  exact <- TRUE
  if (empirical$estimator == "Turnbull") {
    given <- ends_of(rows$x)
    uppers <- sort(unique(ends_of(coarsened(rows)$x)$upper))
    x <- uppers[findInterval(x, uppers, left.open = TRUE) + 1]
    exact <- x %in% given$upper[given$lower == given$upper] & all(given$upper %in% uppers)
  }
  positions <- data.frame(x = x, probability = below - exact * empirical$mass / 2)
  # That all of the data lie below the last end says nothing of the shape.
  positions[!duplicated(x, fromLast = TRUE) & (exact | below < 1 - 1e-6), ]
}

# The range in which each left- or interval-censored value lies.
ends_of <- function(x) {
  columns <- unclass(x)
  status <- columns[, ncol(columns)]
  if (attr(x, "type") == "left") status <- 2 - status
  list(
    lower = ifelse(status == 2, -Inf, columns[, 1]),
    upper = ifelse(status == 0, Inf, ifelse(status == 3, columns[, 2], columns[, 1]))
  )
}

# Turnbull's estimate is slow, so ends move out to the nearest of 200 values and rows are merged.
coarsened <- function(rows) {
  given <- ends_of(rows$x)
  lower <- given$lower
  upper <- given$upper
  grid <- sort(unique(c(lower, upper)))
  grid <- grid[evenly_spaced(length(grid), 200)]
  high <- findInterval(upper, grid, left.open = TRUE) + 1
  low <- ifelse(lower == upper, high, findInterval(lower, grid))
  weights <- rowsum(rows$weights, low * 1000 + high)
  cells <- as.numeric(rownames(weights))
  ends <- lapply(list(cells %/% 1000, cells %% 1000), function(i) {
    ifelse(is.finite(grid[i]), grid[i], NA)
  })
  list(x = survival::Surv(ends[[1]], ends[[2]], type = "interval2"), weights = c(weights))
}
