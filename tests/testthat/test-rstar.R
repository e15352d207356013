y <- c(4.1, 7.9, 2.6, 11.4, 5.2, 3.3, 6.8, 9.5)

limits_from <- function(rstar, estimate, range) {
  root <- function(goal, ends) uniroot(function(value) rstar(value) - goal, ends, tol = 1e-12)$root
  c(
    root(qnorm(0.975), c(range[1], estimate * 0.999)),
    root(qnorm(0.025), c(estimate * 1.001, range[2]))
  )
}

adjusted <- function(drop, departure) {
  root <- sign(departure) * sqrt(2 * drop)
  root + log(departure / root) / root
}

test_that("a gamma shape's limits are those of the exponential family's formula", {
  fit <- fit_mle(y, "gamma")
  best <- coef(fit)[["shape"]]
  rstar <- function(shape) {
    drop <- fit$loglik - sum(dgamma(y, shape, shape / mean(y), log = TRUE))
    adjusted(drop, (best - shape) * sqrt(8 * (trigamma(best) - 1 / best) * shape / best))
  }
  written <- fit_mle(
    function(shape, rate) dgamma(y, shape, rate, log = TRUE), list(shape = 1, rate = 1),
    lower = 0
  )
  for (other in list(fit, fit_mle(sufficient_stats(y, "gamma")), written)) {
    expect_digits(
      confint(other, "shape", method = "rstar"), limits_from(rstar, best, c(0.5, 30)), 7
    )
  }
  expect_digits(
    exp(confint(fit_mle(y ~ 1, "gamma"), 2, method = "rstar")),
    limits_from(rstar, best, c(0.5, 30)), 7
  )
  expect_digits(test_parameter(fit, shape = 2, method = "rstar")$statistic, rstar(2), 7)
})

test_that("a Poisson mean's limits are those of the same formula", {
  counts <- c(2, 0, 5, 3)
  rstar <- function(mean) {
    adjusted(10 * log(2.5 / mean) - 4 * (2.5 - mean), log(2.5 / mean) * sqrt(10))
  }
  expect_digits(
    confint(fit_mle(counts, "pois"), method = "rstar"), limits_from(rstar, 2.5, c(0.1, 9)), 7
  )
  expect_digits(
    exp(confint(fit_mle(counts ~ 1, "pois"), method = "rstar")), limits_from(rstar, 2.5, c(0.1, 9)),
    7
  )
})

test_that("a Weibull shape's limits are near the exact conditional ones", {
  density <- Vectorize(
    function(shape) shape^6 * exp(sum(shape * log(y / 6))) / sum((y / 6)^shape)^8
  )
  mass <- function(to) integrate(density, 0, to, rel.tol = 1e-10, abs.tol = 0)$value
  tails <- sapply(confint(fit_mle(y, "weibull"), "shape", method = "rstar"), mass) / mass(30)
  expect_lt(max(abs(tails - c(0.025, 0.975))), 0.002)
})

test_that("both limits can lie on one side of a biased estimate", {
  reference <- lm(mpg ~ ., mtcars[1:19, ])
  exact <- sqrt(deviance(reference) / qchisq(c(0.975, 0.025), 8))
  fit <- fit_mle(mpg ~ ., "norm", mtcars[1:19, ])
  found <- exp(confint(fit, "sd:(Intercept)", method = "rstar"))
  expect_gt(found[1], exp(coef(fit)[[12]]) * 0.95)
  expect_digits(found, exact, 0.85)
  expect_gt(exp(confint(fit, 12, 0.5, "rstar"))[1], exp(coef(fit)[[12]]))
})

test_that("r* does not depend on how the quantity is written", {
  fit <- fit_mle(y, "gamma")
  by_formula <- exp(confint(fit_mle(y ~ 1, "gamma"), 1, method = "rstar"))
  expect_digits(confint(transform(fit, mean = shape / rate), method = "rstar"), by_formula, 6)
  weibull <- fit_mle(y, "weibull")
  expect_digits(
    confint(quantile(weibull, 1 - exp(-1)), method = "rstar"),
    confint(weibull, "scale", method = "rstar"), 6
  )
})

test_that("every regular family has limits near its profile's in a large sample", {
  skip_if_not_installed("survival")
  for (family in setdiff(regression_families, "laplace")) {
    kind <- c("complete", "right", "truncated")[nchar(family) %% 3 + 1]
    fit <- fit_regression(
      random_regression(11, family, 150, if (family == "t") "complete" else kind)
    )
    if (mle_status(fit) != "interior") next
    expect_digits(
      confint(fit, 2, method = "rstar"), confint(fit, 2), 0.55,
      floor = 1e-9 + fit$std_error[2]
    )
  }
})

test_that("a fit that r* does not cover says why", {
  expect_bad_input(confint(bernoulli_mle(0, 9), method = "rstar"), "boundary")
  expect_bad_input(confint(fit_mle(y, "laplace"), method = "rstar"), "nonregular")
  two_peaks <- fit_mle(c(-10, -10.1, 10, 10.2, 9.9, 3), "cauchy")
  expect_error(
    confint(two_peaks, method = "rstar"), "breaks down",
    class = "fisherlik_no_convergence"
  )
  summed <- fit_mle(function(rate) sum(dexp(y, rate, log = TRUE)), list(rate = 1), lower = 0)
  expect_bad_input(confint(summed, method = "rstar"), "one for each observation")
})
