# Peaks over a threshold. The fit is an ordinary one to the excesses. Its `threshold` holds the
# `value`, and the `whole` fit that quantiles come from: a hurdle, with the other rows as its zeros.

has_threshold <- function(fit) !is.null(fit[["threshold"]])

threshold_of <- function(fit) or_else(fit[["threshold"]]$value, 0)

exceedance_rate <- function(fit) {
  1 - c(coef(fit$threshold$whole), zero_prob = 0)[["zero_prob"]]
}

fit_over_threshold <- function(data, threshold, family, fit_rows) {
  if (!is_number(threshold) || !is.finite(threshold)) {
    bad_input(
      "`threshold` must be one finite number, not ", described(threshold),
      ".\nTo compare several, use scan_thresholds()."
    )
  }
  threshold <- as.double(threshold)
  if (!family$support %in% c("positive", "nonnegative") || family$has_atom) {
    bad_input(
      "a `threshold` needs a family for the excesses over it, and ", family$name, " is none.\n",
      "Use \"gpd\", or `truncation` for one distribution whose low values are not seen."
    )
  }
  if (!is.null(data$truncation)) {
    bad_input("`threshold` and `truncation` cannot be combined.\nGive one of them.")
  }
  rows <- rows_about(data, threshold)
  above <- rows$x > threshold | rows$censored
  if (!any(above)) {
    bad_input(
      "no value of `x` is above the `threshold`, ", format(threshold), ".\nGive one below ",
      format(max(rows$x)), "."
    )
  }
  excesses <- function(kept) {
    x <- pmax(rows$x[kept] - threshold, 0)
    if (!any(rows$censored)) {
      return(x)
    }
    structure(cbind(time = x, status = 1 - rows$censored[kept]), type = "right", class = "Surv")
  }
  fit <- fit_rows(excesses(above), family$spec, rows$weights[above])
  fit$dropped <- rows$dropped
  ranks <- which(!above)[order(rows$x[!above])]
  weights <- or_else(rows$weights, rep(1, length(above)))
  # One row stands for all the zeros, unless each is a unit of a sample.
  zeros <- if (is_sampled(fit)) ranks else utils::head(ranks, 1)
  whole <- if (length(zeros)) {
    counts <- c(weights[above], if (is_sampled(fit)) weights[zeros] else sum(weights[ranks]))
    fit_rows(excesses(c(which(above), zeros)), zero_hurdle(family$spec), counts)
  }
  fit$threshold <- list(
    value = threshold, whole = or_else(whole, fit),
    below = list(x = rows$x[ranks], share = cumsum(weights[ranks]) / sum(weights))
  )
  fit
}

# The usable rows, with whether each is `censored` above the threshold.
rows_about <- function(data, threshold) {
  # The core checks each value and weight, and names the first bad one.
  tryCatch(
    core_fit(specification_of(family_table()$norm, list(sd = 1)), data),
    fisherlik_no_mle = identity, fisherlik_no_convergence = identity
  )
  is_surv <- inherits(data$x, "Surv")
  x <- as.double(if (is_surv) unclass(data$x)[, 1] else data$x)
  censored <- if (is_surv) unclass(data$x)[, 2] == 0 else logical(length(x))
  weights <- if (!is.null(data$weights)) as.double(data$weights)
  missing <- !stats::complete.cases(x, censored, weights)
  kept <- !missing & or_else(weights, 1) > 0
  if (is_surv && (attr(data$x, "type") != "right" || any(kept & censored & x < threshold))) {
    bad_input(
      "with a `threshold`, `x` may be censored only on the right, and not below the threshold.\n",
      "Fit one distribution to all the values."
    )
  }
  list(x = x[kept], censored = censored[kept], weights = weights[kept], dropped = sum(missing))
}

check_over_threshold <- function(fit, probabilities, name) {
  least <- 1 - exceedance_rate(fit)
  if (any(probabilities <= least)) {
    bad_input(
      "`", name, "` asks for the quantile at ", format(min(probabilities)), ", but ",
      format_percent(signif(least, 4)), " of the data are not above the threshold.\n",
      "Ask for a rarer one, or lower the `threshold`."
    )
  }
}

# From limits for the excess, which are 0 where the quantile may be under the threshold. The fit
# says nothing there, so the limit is the least value that the count of rows below it allows.
quantile_limits_over <- function(threshold, limits, probabilities, level) {
  size <- sum(usable_weights(threshold$whole))
  under <- which(limits[, 1] == 0 & length(threshold$below$x) > 0)
  limits <- limits + threshold$value
  for (k in under) {
    shares <- threshold$below$share
    p <- probabilities[k]
    deviance <- 2 * size * (shares * log(shares / p) + (1 - shares) * log((1 - shares) / (1 - p)))
    limits[k, 1] <- c(threshold$below$x[deviance <= stats::qchisq(level, 1)], threshold$value)[1]
  }
  limits
}

measured_over_threshold <- function(fit, measure, at, question) {
  threshold <- fit$threshold
  if (measure %in% c("quantile", "tail_mean")) {
    check_over_threshold(fit, at, "at")
    if (measure == "quantile" && question$method == "wald" && !is.na(question$level)) {
      # On the log of the excess, they could not reach below the threshold.
      quantiles <- stats::quantile(fit, at)
      return(unname(cbind(coef(quantiles), wald_limits(quantiles, TRUE, question$level))))
    }
    found <- measured(threshold$whole, measure, at, NULL, question)
    found[, 2:3] <- if (measure == "quantile") {
      quantile_limits_over(threshold, found[, 2:3, drop = FALSE], at, question$level)
    } else {
      found[, 2:3] + threshold$value
    }
    found[, 1] <- found[, 1] + threshold$value
    return(found)
  }
  if (measure == "rmst" || any(at < threshold$value)) {
    bad_input(
      "`fit` says nothing of the values below its threshold, ", format(threshold$value), ", and ",
      if (measure == "rmst") "a restricted mean needs them.\nUse \"tail_mean\"." else
        "`at` has some.\nGive values above it."
    )
  }
  # The density at the threshold is that just above it.
  excesses <- pmax(at - threshold$value, .Machine$double.xmin)
  measured(threshold$whole, measure, excesses, NULL, question)
}

# What a picture of the data calls them.
values_label <- function(fit) {
  if (has_threshold(fit)) paste("excess over", format(threshold_of(fit))) else "x"
}

threshold_title <- function(fit) {
  paste(
    facts_of(fit$family)$title, "fit to", format_count(fit$nobs),
    if (fit$nobs == 1) "excess" else "excesses", "over", format(threshold_of(fit))
  )
}
