#' How the estimate and its intervals behave in repeated samples
#'
#' Draws many samples of each size at a true parameter, and fits each. For `"bernoulli"` nothing is
#' drawn: every number of successes is weighted by its probability, so the results are exact.
#'
#' The Cramér-Rao bound is the least variance of an *unbiased* estimator in a *regular* model. A
#' biased estimate can fall below it, and `"unif"` has no bound: its error shrinks as 1/n, which
#' shows as a `rate` near -1 where a regular model has -1/2.
#'
#' @param x String: one of the [families]. In `print()` and `plot()`, the study.
#' @param truth Named list or vector: the true value of each parameter that is estimated.
#' @param n Numeric vector of sample sizes, each up to 1e7.
#' @param replicates Whole number from 10 to 1e7: the samples of each size.
#' @param level Number between 0 and 1: the level of the intervals.
#' @param methods Character vector of methods of [confint()][confint.fisherlik_fit]. By default,
#'   all that the family has.
#' @param fixed Named list of parameters that are known, or `NULL`.
#' @param parm String or number: the parameter to plot.
#' @param ... In `plot()`, graphical arguments for every panel.
#' @return A `fisherlik_study`: a list of
#'
#' * `estimates`: a data frame with a row for each parameter and size. It has the `bias`, the
#'   `variance`, the `cramer_rao` bound, the root mean squared error `rmse`, and `non_normality`,
#'   the largest gap between the distribution function of the estimates and that of a Normal with
#'   their mean and variance. `no_fit` counts the samples that had no fit, which the other columns
#'   leave out.
#' * `coverage`: a data frame with the share of fitted samples whose interval holds the truth. An
#'   interval that does not exist, such as Wald's with no successes, counts as a miss.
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
                           replicates = 2000, level = 0.95, methods = NULL, fixed = NULL) {
  family <- check_family(x, "x")
  if (missing(truth) && family$name != "bernoulli") truth <- NULL
  fixed <- check_fixed(fixed, family)
  design <- list(
    family = family$name, fixed = fixed, level = check_level(level),
    truth = check_truth(truth, setdiff(family$parameters, names(fixed))),
    replicates = check_whole(replicates, "replicates", 10, 1e7), exact = family$name == "bernoulli"
  )
  core_check_values(member_of(design, design$truth))
  n <- sort(unique(check_whole(n, "n", 1, 1e7, several = TRUE)))
  if (!is.null(methods)) design$methods <- check_choice(methods, "methods", interval_methods, TRUE)

  progress <- cli::cli_progress_bar("Fitting samples", total = length(n) * design$replicates)
  runs <- lapply(n, run_samples, design = design, progress = progress)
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

# The samples of one size: how to fit the i-th, and each one's weight.
samples_of <- function(n, design) {
  if (design$exact) {
    theta <- design$truth[[1]]
    reach <- 10 * sqrt(n * theta * (1 - theta)) + 40
    s <- max(0, floor(n * theta - reach)):min(n, ceiling(n * theta + reach))
    return(list(fit = function(i) bernoulli_mle(s[i], n), weights = stats::dbinom(s, n, theta)))
  }
  member <- member_of(design, design$truth)
  list(
    fit = function(i) {
      fit_mle.default(core_draw(member, n, everywhere), design$family, fixed = design$fixed)
    },
    weights = rep(1, design$replicates)
  )
}

# The methods that the family has, judged from one of its fits.
methods_for <- function(fit, design) {
  if (!is.null(design$methods)) {
    return(design$methods)
  }
  if (has_moving_support(fit)) {
    return("exact")
  }
  has_exact <- !anyNA(core_exact_limits(fit, seq_along(design$truth), design$level))
  setdiff(interval_methods, if (!has_exact) "exact")
}

covers <- function(method, fit, design) {
  limits <- tryCatch(
    confint(fit, level = design$level, method = method),
    fisherlik_no_convergence = function(e) cbind(design$truth * NA, NA)
  )
  (limits[, 1] <= design$truth & design$truth <= limits[, 2]) %in% TRUE
}

run_samples <- function(n, design, progress) {
  samples <- samples_of(n, design)
  count <- length(samples$weights)
  estimates <- matrix(NA_real_, count, length(design$truth))
  example <- NULL
  hits <- 0
  for (i in seq_len(count)) {
    if (i %% 20 == 0) cli::cli_progress_update(20 * design$replicates / count, id = progress)
    fit <- tryCatch(samples$fit(i), fisherlik_error = identity)
    if (inherits(fit, "fisherlik_bad_input")) {
      bad_input("draws at this `truth` round to the edge of their range.\nUse less extreme values.")
    }
    if (inherits(fit, "error")) next
    if (is.null(example)) {
      example <- fit
      methods <- methods_for(fit, design)
    }
    estimates[i, ] <- fit$coefficients
    hits <- hits + samples$weights[i] * vapply(
      methods, covers, logical(ncol(estimates)), fit, design
    )
  }
  if (is.null(example)) {
    bad_input(
      "no sample of size `n` = ", n, " had a fit. For the last one, ", conditionMessage(fit)
    )
  }
  fitted <- !is.na(estimates[, 1])
  total <- sum(samples$weights[fitted])
  list(
    n = n, estimates = estimates[fitted, , drop = FALSE], weights = samples$weights[fitted] / total,
    no_fit = sum(!fitted), methods = methods, coverage = c(hits) / total,
    bound = cramer_rao(example, design$truth)
  )
}

cramer_rao <- function(fit, truth) {
  if (has_moving_support(fit)) {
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
    coverage_se = sqrt(coverage * (1 - coverage)) * monte_carlo_factor(run, design)
  )
}

error_rate <- function(estimates) {
  stats::cov(log(estimates$n), log(estimates$rmse)) / stats::var(log(estimates$n))
}
