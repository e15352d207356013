#' How the estimate and its intervals behave in repeated samples
#'
#' Draws many samples of each size at a true parameter, and fits each. For `"bernoulli"` nothing is
#' drawn: every number of successes is weighted by its probability, so the results are exact.
#'
#' The Cramér-Rao bound is the least variance of an *unbiased* estimator in a *regular* model. A
#' biased estimate can fall below it, and `"unif"` has no bound: its error shrinks as 1/n, which
#' shows as a `rate` near -1 where a regular model has -1/2.
#'
#' @param x String: one of the [families]. Or a fit of a family, whose estimates are then the truth:
#'   its truncation, right censoring and late entry are imitated, and a regression's rows are
#'   repeated to reach `n`. In `print()` and `plot()`, the study.
#' @param truth Named list or vector: the true value of each parameter that is estimated.
#' @param n Numeric vector of sample sizes, each up to 1e7. For a fit, by default its own.
#' @param replicates Whole number from 10 to 1e7: the samples of each size.
#' @param level Number between 0 and 1: the level of the intervals.
#' @param methods Character vector of methods of [confint()][confint.fisherlik_fit]. By default,
#'   all that the model has but `"rstar"` and `"bootstrap"`.
#' @param fixed Named list of parameters that are known, or `NULL`.
#' @inheritParams bootstrap_mle
#' @param parm String or number: the parameter to plot.
#' @param ... In `plot()`, graphical arguments for every panel.
#' @return A `fisherlik_study`: a list of
#'
#' * `estimates`: a data frame with a row for each parameter and size. It has the `bias`, the
#'   `variance`, the `cramer_rao` bound, the root mean squared error `rmse`, and `non_normality`,
#'   the largest gap between the distribution function of the estimates and that of a Normal with
#'   their mean and variance. `no_fit` counts the samples that had no fit, which the other columns
#'   leave out.
#' * `coverage`: a data frame with the share of fitted samples whose interval holds the truth, and
#'   the shares whose interval lies wholly `below` and `above` it. The rest, `no_interval`, have
#'   none, as with Wald's method and no successes.
#' * `rate`: the slope of log `rmse` on log `n`, for each parameter.
#'
#' Columns that end in `_se` are Monte Carlo standard errors. `non_normality_se` is the gap that
#' Normal estimates would show by chance. The study uses R's random stream, so [set.seed()] makes it
#' repeatable.
#' @references Morris, T. P., White, I. R. and Crowther, M. J. (2019) Using simulation studies to
#'   evaluate statistical methods. *Statistics in Medicine* 38, 2074--2102.
#' @examples
#' study <- sampling_study("bernoulli", c(theta = 0.9))
#' study
#' plot(study)
#' set.seed(1)
#' sampling_study("unif", c(max = 5), fixed = list(min = 0), replicates = 200)
#' @export
sampling_study <- function(x = "bernoulli", truth = c(theta = 0.9), n = c(10, 40, 160, 640),
                           replicates = 2000, level = 0.95, methods = NULL, fixed = NULL,
                           cluster = NULL) {
  if (missing(truth) && !identical(x, "bernoulli")) truth <- NULL
  source <- if (inherits(x, "fisherlik_fit")) {
    fit_as_truth(check_no_effects(x, "a sampling study"), truth, fixed)
  } else {
    family_as_truth(x, truth, fixed)
  }
  if (missing(n) && inherits(x, "fisherlik_fit")) n <- max(1, round(x$nobs))
  design <- list(
    family = source$family, fixed = source$fixed, level = check_level(level),
    truth = source$coefficients, replicates = check_whole(replicates, "replicates", 10, 1e7),
    exact = identical(source$family, "bernoulli") && !is_regression(source),
    methods = if (!is.null(methods)) check_choice(methods, "methods", interval_methods, TRUE)
  )
  n <- sort(unique(check_whole(n, "n", 1, 1e7, several = TRUE)))
  runs <- lapply(n, run_samples, source, design, cluster)
estimates <- do.call(rbind, lapply(runs, describe_estimates, design = design))
  coverage <- do.call(rbind, lapply(runs, describe_coverage, design = design))
  by_parameter <- function(table) {
    `rownames<-`(table[order(match(table$parameter, names(design$truth))), ], NULL)
  }
  structure(
    list(
      design = design, estimates = by_parameter(estimates), coverage = by_parameter(coverage),
      rate = vapply(split(estimates, estimates$parameter)[names(design$truth)], error_rate, 0),
      runs = lapply(runs, `[`, c("n", "estimates", "weights"))
    ),
    class = "fisherlik_study"
  )
}

# The part of a fit that new samples are drawn from.
family_as_truth <- function(family, truth, fixed) {
  family <- check_family(family, "x")
  fixed <- check_fixed(fixed, family)
  source <- list(
    format = saved_format, family = family$spec, fixed = fixed,
    coefficients = check_truth(truth, setdiff(family$parameters, names(fixed)))
  )
  core_check_values(member_of(source, source$coefficients))
  as_fit(source, "fisherlik_sample")
}

fit_as_truth <- function(fit, truth, fixed) {
  check_not_sampled(fit, "a sampling study")
  family_of(fit, "x")
  if (length(c(truth, fixed))) {
    bad_input("`x` is a fit, so it sets `truth` and `fixed` itself.\nLeave them out.")
  }
  if (!all(is.finite(fit$coefficients))) {
    bad_input(
      "`x` has an infinite estimate, from which no error can be measured.\n",
      "Study the simpler family."
    )
  }
  fit
}

check_truth <- function(truth, free) {
  if (is_number(truth) && is.null(names(truth)) && length(free) == 1) names(truth) <- free
  truth <- check_values(truth, "truth", free)
  if (length(free) == 0 || length(truth) < length(free)) {
    bad_input(
      "`truth` must give every parameter that is not in `fixed`, and there must be one.\n",
      "Give values for ", backticked(free), "."
    )
  }
  truth
}

# The methods that need no resampling and that the model has, judged from one of its fits.
methods_for <- function(fit, design) {
  if (!is.null(design$methods) || has_moving_support(fit)) {
    return(or_else(design$methods, "exact"))
  }
  has_exact <- !is.null(fit$summary) &&
    !anyNA(core_exact_limits(fit, seq_along(design$truth), design$level))
  has_score <- !inherits(response_in(fit), "Surv") && !isTRUE(fit$firth)
  c("profile", "wald", if (has_score) "score", if (has_exact) "exact")
}

# For each parameter: -1 if the interval lies below the truth, 1 if above, 0 if it holds it, and NA
# if this sample has no such interval.
side_of_truth <- function(method, fit, design) {
  none <- function(e) cbind(design$truth * NA, NA)
  limits <- if (method == "rstar" && fit$status != "interior") {
    none()
  } else {
    tryCatch(
      suppressWarnings(limits_of(fit, seq_along(design$truth), design$level, method)),
      fisherlik_no_convergence = none, fisherlik_no_mle = none
    )
  }
  (limits[, 1] > design$truth) - (limits[, 2] < design$truth)
}

# The estimates and the sides of the intervals, for each of the samples that `fit_sample` fits.
examine_samples <- function(count, fit_sample, design) {
  example <- NULL
  rows <- lapply(seq_len(count), function(i) {
    fit <- tryCatch(fit_sample(i), fisherlik_error = identity)
    if (inherits(fit, "fisherlik_bad_input")) {
      bad_input("draws at this `truth` round to the edge of their range.\nUse less extreme values.")
    }
    if (inherits(fit, "error")) {
      return(conditionMessage(fit))
    }
    if (is.null(example)) {
      example <<- list(methods = methods_for(fit, design), bound = cramer_rao(fit, design$truth))
    }
    c(fit$coefficients, vapply(example$methods, side_of_truth, design$truth, fit, design))
  })
  list(rows = rows, example = example)
}

sample_examiner <- function(sampler, design) {
  force(list(sampler, design))
  function(count) {
    samples <- sampler$draw(count)
    examine_samples(count, function(i) refitted(holding(sampler$fit, samples, i)), design)
  }
}

run_samples <- function(n, source, design, cluster) {
  if (design$exact) {
    theta <- design$truth[[1]]
    reach <- 10 * sqrt(n * theta * (1 - theta)) + 40
    s <- max(0, floor(n * theta - reach)):min(n, ceiling(n * theta + reach))
    weights <- stats::dbinom(s, n, theta)
    batches <- list(examine_samples(length(s), function(i) bernoulli_mle(s[i], n), design))
  } else {
    weights <- rep(1, design$replicates)
    work <- sample_examiner(sampler_of(source, "parametric", n), design)
    size <- min(1e6 / n, if ("bootstrap" %in% design$methods) 10 else 100)
    batches <- in_batches(
      design$replicates, size, work, paste("Fitting samples of", format_count(n)), cluster
    )
  }
  rows <- unlist(lapply(batches, `[[`, "rows"), recursive = FALSE)
  fitted <- vapply(rows, is.numeric, NA)
  if (!any(fitted)) {
    bad_input("no sample of size `n` = ", n, " had a fit. For the first, ", rows[[1]])
  }
  table <- unname(do.call(rbind, rows[fitted]))
  own <- seq_along(design$truth)
  weights <- weights[fitted] / sum(weights[fitted])
  share <- function(side) colSums(weights * (table[, -own, drop = FALSE] == side), na.rm = TRUE)
  c(Find(Negate(is.null), lapply(batches, `[[`, "example")), list(
    n = n, estimates = table[, own, drop = FALSE], weights = weights, no_fit = sum(!fitted),
    coverage = share(0), below = share(-1), above = share(1)
  ))
}

cramer_rao <- function(fit, truth) {
  if (has_moving_support(fit) || inherits(response_in(fit), "Surv")) {
    return(truth * NA)
  }
  diag(invert_information(core_information(fit, TRUE, truth)))
}

# The reciprocal root of the number of samples, or 0 when nothing was drawn.
monte_carlo_factor <- function(run, design) if (design$exact) 0 else 1 / sqrt(length(run$weights))

# The distribution function of the standardised estimates, at each of their values.
standardised_steps <- function(estimates, weights) {
  centred <- estimates - sum(weights * estimates)
  ranks <- order(centred)
  list(z = centred[ranks] / sqrt(sum(weights * centred^2)), share = cumsum(weights[ranks]))
}

describe_estimates <- function(run, design) {
  factor <- monte_carlo_factor(run, design)
  do.call(rbind, lapply(seq_along(design$truth), function(j) {
    error <- run$estimates[, j] - design$truth[[j]]
    if (any(error != 0) && abs(log10(max(abs(error[is.finite(error)]), 1e-300))) > 70) {
      bad_input("in the units of `truth`, squared errors leave the range of a double.\nRescale it.")
    }
    bias <- sum(run$weights * error)
    squares <- (error - bias)^2
    variance <- sum(run$weights * squares)
    steps <- standardised_steps(error, run$weights)
    normal <- stats::pnorm(steps$z)
    data.frame(
      parameter = names(design$truth)[j], n = run$n, bias = bias, bias_se = sqrt(variance) * factor,
      variance = variance / (1 - factor^2),
      variance_se = sqrt(sum(run$weights * (squares - variance)^2)) * factor,
      cramer_rao = run$bound[[j]], rmse = sqrt(variance + bias^2),
      non_normality = max(steps$share - normal, normal - c(0, steps$share)[seq_along(normal)]),
      # The mean of Lilliefors's statistic under a Normal distribution.
      non_normality_se = 0.63 * factor, no_fit = run$no_fit
    )
  }))
}

describe_coverage <- function(run, design) {
  coverage <- pmin(run$coverage, 1)
  data.frame(
    parameter = names(design$truth), n = run$n,
    method = rep(run$methods, each = length(design$truth)),
    coverage = coverage,
    coverage_se = sqrt(coverage * (1 - coverage)) * monte_carlo_factor(run, design),
    below = run$below, above = run$above,
    no_interval = round(pmax(1 - coverage - run$below - run$above, 0), 12)
  )
}

error_rate <- function(estimates) {
  stats::cov(log(estimates$n), log(estimates$rmse)) / stats::var(log(estimates$n))
}
