# Each row's log-likelihood as its own main predictor moves and the others stay, in any family.

# A function of the rows' shifts of that predictor.
shifted_logliks <- function(fit) {
  fit <- by_quickest_route(fit)
  rows <- rows_given(fit, NULL, names(fit$predictors))
  offset <- or_else(rows$formulas[[1]]$offset, 0)
  data <- observations_in(fit)
  function(shift) {
    rows$formulas[[1]]$offset <- offset + rep_len(shift, nrow(fit$model))
    values <- core_row_logliks(members_for(fit, rows), data)
    replace(values, is.na(values), -Inf)
  }
}

check_rows_found <- function(values, used, fit, what) {
  lost <- which(used & !is.finite(values))
  if (length(lost)) {
    bad_input(
      "the ", what, " of row ", row.names(fit$model)[lost[1]], " cannot be found, because its ",
      "density is 0 or is unbounded.\nUse quantile residuals, or cooks.distance()."
    )
  }
}

# Each row's `slope` and `information` in its main predictor, with no weights and in a unit of their
# own, by five-point differences.
main_derivatives <- function(fit) {
  at <- shifted_logliks(fit)
  fitted <- at(0)
  used <- usable_weights(fit) > 0
  step <- unit_shift(at, fitted, used) / 200
  values <- do.call(cbind, lapply(c(-2, -1, 1, 2) * step, at)) - fitted
  check_rows_found(rowSums(values), used, fit, "leverage")
  values[!used, ] <- 0
  list(
    slope = c(values %*% c(1, -8, 8, -1)) / 12, information = c(values %*% c(1, -16, -16, 1)) / 12
  )
}

# How much better each row would fit if its main predictor were free, as a signed root.
likelihood_deviances <- function(fit) {
  family <- check_has_deviance(fit)
  at <- shifted_logliks(fit)
  fitted <- at(0)
  used <- usable_weights(fit) > 0
  best <- highest_shifts(at, fitted, used)
  check_rows_found(best$value - fitted, used, fit, "deviance residual")
  falls <- xor(family$main_falls, family$links[1] %in% c("inverse", "1/mu^2"))
  ifelse(used, (1 - 2 * falls) * sign(best$shift) * sqrt(2 * (best$value - fitted)), 0)
}

check_has_deviance <- function(fit) {
  family <- facts_of(fit$family)
  # Beside a density, inflated zeros are a hurdle too.
  hurdle <- is_one_of(fit$family, c("zero_hurdle", if (!is_discrete(family)) "zero_inflated"))
  if (has_levels(fit) || family$components > 1 || hurdle) {
    bad_input(
      "the ", family$name, " family has no deviance residual, because no one predictor moves the ",
      "whole distribution.\nUse quantile residuals, which residuals() gives by default."
    )
  }
  family
}

# A shift that changes the rows' log-likelihoods by a fraction of 1, in any units.
unit_shift <- function(at, start, used) {
  step <- 1
  for (attempt in 1:400) {
    change <- mean(pmin(abs(at(step) - start)[used], 5), na.rm = TRUE)
    if (!isTRUE(change > 1 || change < 0.01)) break
    step <- step * if (change > 1) 1 / 7 else 6
  }
  step
}

# A row on a plateau, as a truncated count is with a tiny mean, has no slope to lead to its peak.
off_plateaus <- function(at, start, used, step) {
  best <- list(shift = numeric(length(start)), value = start)
  level <- used & abs(start) > 1e-6 & abs(at(step) - start) + abs(at(-step) - start) < 1e-8
  for (shift in if (any(level, na.rm = TRUE)) c(-1, 1) %x% seq(2, 120, 2) * step) {
    value <- at(shift)
    better <- which(level & value > best$value + 1e-10)
    best$shift[better] <- shift
    best$value[better] <- value[better]
  }
  best
}

# Maximises each element of `at` over its own shift, for all rows at once: by doubling steps until
# the value falls or levels off, and then by golden sections. `start` is the value at no shift.
highest_shifts <- function(at, start, used) {
  step <- unit_shift(at, start, used)
  best <- off_plateaus(at, start, used, step)
  best[c("lower", "upper")] <- lapply(c(-Inf, Inf), rep, length(start))
  try_shifts <- function(shift, open) {
    value <- at(ifelse(open, shift, 0))
    better <- open & value > best$value
    above <- shift > best$shift
    end <- ifelse(better, best$shift, shift)
    best$lower <<- ifelse(open & better == above, end, best$lower)
    best$upper <<- ifelse(open & better != above, end, best$upper)
    gain <- ifelse(better, value - best$value, 0)
    best$shift[better] <<- shift[better]
    best$value[better] <<- value[better]
    gain
  }
  open <- used & is.finite(start)
  for (round in 1:200) {
    rising <- open & is.infinite(best$upper - best$lower)
    if (!any(rising)) break
    reach <- pmax(step, abs(best$shift))
    gain <- try_shifts(best$shift + ifelse(best$upper == Inf, reach, -reach), rising)
    # The highest value of a censored row, or of a zero, is only approached.
    open[gain > 0 & gain < 1e-15 & best$value > -1e-15] <- FALSE
  }
  endless <- open & is.infinite(best$upper - best$lower)
  best$value[endless] <- Inf
  open <- open & !endless
  # Enough for nine digits where the peak is a corner, as the Laplace's is.
  for (round in seq_len(48 * any(open))) {
    far <- ifelse(best$upper - best$shift > best$shift - best$lower, best$upper, best$lower)
    try_shifts(best$shift + (3 - sqrt(5)) / 2 * (far - best$shift), open)
  }
  best
}
