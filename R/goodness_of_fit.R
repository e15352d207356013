#' Test whether the family suits the data
#'
#' A fitted distribution is closer to its data than the true one is, so the usual tables give
#' p-values that are much too large. These come from new samples drawn from the fit, each of which
#' is fitted again, so they use R's random stream.
#'
#' Continuous data get the Kolmogorov-Smirnov, Cramér-von Mises and Anderson-Darling tests. The last
#' looks hardest at the tails. A regression's are of its
#' [quantile residuals][residuals.fisherlik_fit], and so are those of right-censored data, where
#' they are partly random. For uncensored data with no predictors, new samples are capped at 2,000
#' values, by which size the statistics' laws have settled.
#'
#' Tied values that lie on a grid, or have few significant digits, are taken as rounded to the
#' nearest. If that is coarse enough to matter, the family is fitted to the ranges that they stand
#' for, and each gets a random place in its range.
#'
#' Counts get Pearson's chi-squared test, on up to 20 cells that each expect at least 5 values, or a
#' quarter of the sample if that is less. A logistic regression's cells are ten groups of rows, in
#' order of their fitted chance, as Hosmer and Lemeshow proposed.
#'
#' Binned data are `Surv(lower, upper, type = "interval2")`, with any counts as `weights`. They get
#' Pearson's test and the likelihood-ratio test, on neighbouring bins joined in the same way. The
#' bins must not overlap. A range that no bin covers counts as an empty bin, so if its values could
#' not have been recorded, fit with `truncation`. A regression's bins are added up over its rows.
#'
#' With late entry, `Surv(entry, exit, event)`, each residual is given that the row lasted until its
#' entry. New samples keep the entries, and imitate the lengths of follow-up and any rounding of the
#' exits. Left censoring, and intervals that are not bins, are refused.
#'
#' @param fit A fit of a family, from [fit_mle()], that holds its data.
#' @param replicates Whole number from 10 to 1e7: how many samples. No p-value can be below
#'   `1 / (replicates + 1)`.
#' @return A data frame with the columns `test` (`"ks"`, `"cvm"` and `"ad"`, or `"chisq"`, and for
#'   bins `"lr"`), `statistic` and `p_value`. Its attribute `no_fit` counts the samples that had no
#'   fit and were left out. For bins, the attribute `cells` has the observed and expected counts.
#' @references Stute, W., González Manteiga, W. and Presedo Quindimil, M. (1993) Bootstrap based
#'   goodness-of-fit tests. *Metrika* 40, 243--256.
#'
#'   Hosmer, D. W. and Lemeshow, S. (1980) Goodness of fit tests for the multiple logistic
#'   regression model. *Communications in Statistics* 9, 1043--1069.
#' @examples
#' set.seed(1)
#' goodness_of_fit(fit_mle(precip, "weibull"))
#' goodness_of_fit(fit_mle(as.numeric(discoveries), "pois"))
#' @export
goodness_of_fit <- function(fit, replicates = 1999) {
  family <- family_of(fit)
  check_no_effects(check_not_sampled(fit, "a test of fit"), "a test of fit")
  data <- observations_in(fit)
  replicates <- check_whole(replicates, "replicates", 10, 1e7)
  if (identical(attr(data$x, "type"), "interval")) {
    return(binned_test(fit, replicates))
  }
  by_cells <- is_discrete(family) && !inherits(data$x, "Surv")
  shrunk <- !by_cells && !is_regression(fit) && !inherits(data$x, "Surv") && fit$nobs > 2000
  sampler <- sampler_of(fit, "parametric", if (shrunk) 2000, rounded = TRUE)
  if (is_regression(fit) || inherits(data$x, "Surv")) fit <- sampler$fit
  measure <- if (by_cells) cell_measure(fit, family) else edf_measure
  tested <- or_else(if (!is_discrete(family)) fit_to_ranges(fit), fit)
  observed <- measure(tested, members_of(tested), observations_in(tested), 1)
  batch <- batch_size(sampler$fit) / if (by_cells) 10 else 1
  null <- do.call(rbind, in_batches(replicates, batch, function(count) {
    samples <- sampler$draw(count)
    found <- refit_samples(sampler$fit, samples, by_row = TRUE)
    statistics <- measure(sampler$fit, found$members, stacked_data(sampler$fit, samples), count)
    statistics[found$status %in% fit_statuses, , drop = FALSE]
  }, "Refitting"))
  check_some_fitted(seq_len(replicates) <= nrow(null))
  if (shrunk) {
    null[, 1] <- (
      null[, 1] * sqrt(2000) + (1 / sqrt(2000) - 1 / sqrt(fit$nobs)) / 6
    ) / sqrt(fit$nobs)
  }
  tests_against(null, observed, if (by_cells) "chisq" else c("ks", "cvm", "ad"), replicates)
}

# `null` has a row of statistics for each new sample that had a fit.
tests_against <- function(null, observed, tests, replicates) {
  beyond <- unname(colSums(null >= rep(observed * (1 - 1e-9), each = nrow(null))))
  structure(
    data.frame(test = tests, statistic = c(observed), p_value = (beyond + 1) / (nrow(null) + 1)),
    class = c("fisherlik_goodness", "data.frame"), no_fit = replicates - nrow(null)
  )
}

# A measure gives a row of statistics for each of the `count` samples in `data`.
edf_measure <- function(fit, members, data, count) {
  scores <- matrix(core_residuals(members, data, stats::runif(NROW(data$x))), ncol = count)
  # The ends of a uniform sample are the estimates, and say nothing more.
  if (has_moving_support(fit)) scores[is.infinite(scores) | abs(scores) > 7.5] <- NA
  core_distances(scores, if (!is.null(data$weights)) as.double(data$weights))
}

cell_measure <- function(fit, family) {
  if (has_levels(fit)) {
    if (length(attr(fit$terms, "term.labels")) == 0) {
      bad_input("`fit` has no terms, so it matches each level's share.\nThere is nothing to test.")
    }
    return(level_measure)
  }
  if (is_regression(fit) && is_one_of(fit$family, c("bernoulli", "binom"))) {
    return(group_measure)
  }
  cuts <- cuts_for(fit)
  if (length(cuts) <= if (is_regression(fit)) 0 else length(fit$point)) {
    bad_input(
      "the counts in `fit` fill only ", counted(length(cuts) + 1, "cell"),
      ", which its parameters can ",
      "always match.\nThere is nothing to test without more data or a wider range."
    )
  }
  function(fit, members, data, count) {
    weights <- matrix(as.double(or_else(data$weights, 1)), length(data$x), 1)
    weights[is.na(weights) | is.na(data$x)] <- 0
    up_to <- function(cut) colSums(matrix(weights * (data$x <= cut), ncol = count), na.rm = TRUE)
    ends <- c(-1, cuts, Inf)
    observed <- matrix(vapply(ends, up_to, numeric(count)), count)
    expected <- matrix(vapply(ends, expected_up_to, numeric(count), fit, members, count), count)
    by_cell <- function(sums) sums[, -1, drop = FALSE] - sums[, -length(ends), drop = FALSE]
    cbind(rowSums(pearson_terms(by_cell(observed), by_cell(expected))))
  }
}

pearson_terms <- function(observed, expected) {
  ifelse(observed == expected, 0, (observed - expected)^2 / expected)
}

expected_up_to <- function(cut, fit, members, count) {
  members$each <- NULL
  laws <- if (is_regression(fit)) nrow(fit$model) else 1
  colMeans(matrix(core_cdf(members, rep(cut, laws * count), window_of(fit)), laws)) * fit$nobs
}

# The upper ends of all cells but the last.
cuts_for <- function(fit) {
  members <- members_of(fit)
  candidates <- if (is_regression(fit)) {
    stats::quantile(
      with_own_seed(core_draw(members, max(fit$nobs, 1e4), window_of(fit))), 1:99 / 100, type = 1
    )
  } else {
    tail <- min(5 / fit$nobs, 0.01)
    core_quantile(members, c(tail, 1:99 / 100, 1 - max(tail, 1e-15)), window_of(fit))
  }
  candidates <- sort(unique(c(candidates, max(candidates) - 1)))
  below <- vapply(candidates, expected_up_to, 0, fit, members, 1)
  spaced_cuts(candidates, below, fit$nobs, min(5, fit$nobs / 4))
}

# The cuts whose cells each expect `least` values. `below` is what is expected up to each cut.
spaced_cuts <- function(candidates, below, n, least) {
  step <- if (length(candidates) > 20) max(least, n / 20) else least
  cuts <- numeric()
  reached <- 0
  for (k in seq_along(candidates)) {
    if (below[k] - reached >= step && n - below[k] >= least) {
      cuts <- c(cuts, candidates[k])
      reached <- below[k]
    }
  }
  cuts
}

group_measure <- function(fit, members, data, count) {
  rows <- nrow(fit$model)
  chance <- matrix(members$rows[, 1], rows)
  trials <- members$rows[seq_len(rows), 2]
  successes <- matrix(as.double(data$x), rows)
  cbind(vapply(seq_len(count), function(k) {
    if (anyNA(chance[, k])) {
      return(NA_real_)
    }
    group <- ceiling(10 * rank(signif(chance[, k], 10)) / rows)
    sums <- rowsum(cbind(successes[, k], trials * chance[, k], trials), group)
    sum(
      pearson_terms(sums[, 1], sums[, 2]),
      pearson_terms(sums[, 3] - sums[, 1], sums[, 3] - sums[, 2])
    )
  }, 0))
}
