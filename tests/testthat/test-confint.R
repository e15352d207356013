test_that("the four intervals for a proportion match their definitions", {
  for (counts in list(c(1, 7), c(40, 55), c(830, 921))) {
    s <- counts[1]
    n <- counts[2]
    limits <- function(method) confint(bernoulli_mle(s, n), level = 0.9, method = method)
    loglik <- function(p) dbinom(s, n, p, log = TRUE)
    wilson <- suppressWarnings(prop.test(s, n, conf.level = 0.9, correct = FALSE))
    expect_digits(limits("profile"), profile_limits(loglik, s / n, c(1e-9, 1 - 1e-9), 0.9), 9)
    expect_digits(limits("score"), wilson$conf.int, 9)
    expect_digits(limits("exact"), binom.test(s, n, conf.level = 0.9)$conf.int, 10)
    expect_digits(limits("wald"), pmax(qnorm(c(0.05, 0.95), s / n, sqrt(s * (n - s) / n^3)), 0), 11)
  }
})

test_that("at an edge the intervals are one-sided, for any n", {
  q <- qchisq(0.95, 1)
  for (n in c(1, 30, 1e15)) {
    expect_digits(confint(bernoulli_mle(0, n)), c(0, -expm1(-q / (2 * n))), 9)
    expect_digits(confint(bernoulli_mle(n, n)), c(exp(-q / (2 * n)), 1), 9)
    expect_digits(confint(bernoulli_mle(0, n), method = "score"), c(0, q / (n + q)), 9)
    expect_digits(confint(bernoulli_mle(0, n), method = "exact"), c(0, -expm1(log(0.025) / n)), 9)
    expect_digits(confint(fit_mle(0, "pois", weights = n)), c(0, q / (2 * n)), 9)
  }
  expect_true(all(is.na(confint(bernoulli_mle(0, 5), method = "wald"))))
})

test_that("the profile interval keeps its width at n = 1e15", {
  limits <- confint(bernoulli_mle(3e14, 1e15))
  expect_digits(diff(c(limits)), 2 * qnorm(0.975) * sqrt(0.21 / 1e15), 7)
})

test_that("a nuisance parameter is profiled out", {
  x <- c(2.1, 0.4, 3.3, 1.2, 6.5)
  fit <- fit_mle(x, "gamma")
  by_rate <- function(rate) best_of(function(a) sum(dgamma(x, a, rate, log = TRUE)), c(0.01, 50))
  expect_digits(confint(fit, "rate"), profile_limits(by_rate, coef(fit)[2], c(0.01, 5)), 8)
  for (level in c(0.01, 0.95, 1 - 1e-9)) {
    margin <- sqrt(mean((x - 2.7)^2) * expm1(qchisq(level, 1) / 5))
    expect_digits(confint(fit_mle(x, "norm"), 1, level), 2.7 + c(-1, 1) * margin, 8)
  }
})

test_that("a score interval that the data do not close is infinite", {
  # For a Normal mean the score statistic cannot exceed n.
  expect_identical(c(confint(fit_mle(1:3, "norm"), "mean", method = "score")), c(-Inf, Inf))
})

test_that("exact intervals match R's tests and pivots", {
  x <- c(2.1, 0.4, 3.3, 1.2, 6.5)
  exact <- function(...) confint(fit_mle(...), method = "exact")
  tails <- c(0.025, 0.975)
  expect_digits(exact(c(3, 0, 4), "pois"), poisson.test(7, 3)$conf.int, 10)
  expect_digits(exact(x, "norm")["mean", ], t.test(x)$conf.int, 12)
  expect_digits(exact(x, "lnorm")["sdlog", ], sd(log(x)) * sqrt(4 / qchisq(rev(tails), 4)), 10)
  expect_digits(exact(x, "exp"), qgamma(tails, 5) / sum(x), 10)
  expect_digits(exact(x, "gamma", fixed = c(shape = 2)), qgamma(tails, 10) / sum(x), 10)
  geometric <- exact(c(3, 0, 4), "geom")
  expect_digits(pnbinom(c(7, 6), 3, geometric), tails, 10)
  expect_bad_input(exact(x, "gamma"), "no exact interval")
})

test_that("the uniform's interval is exact by default", {
  expect_digits(
    confint(fit_mle(c(2, 5, 1), "unif", fixed = c(min = 0))), 5 / c(1, 0.05)^(1 / 3), 13
  )
  set.seed(1)
  covered <- replicate(2000, confint(fit_mle(runif(4), "unif"), "max", 0.8)[2] >= 1)
  expect_lt(abs(mean(covered) - 0.8), 0.03)
  expect_bad_input(confint(fit_mle(1:3, "unif"), method = "score"), "support")
})

test_that("bad arguments are refused", {
  fit <- bernoulli_mle(3, 4)
  expect_bad_input(confint(fit, level = 95), "0.95")
  expect_bad_input(confint(fit, "p"), "`theta`")
  expect_bad_input(confint(fit, method = "wilson"), "score")
  expect_identical(dimnames(confint(fit)), list("theta", c("2.5 %", "97.5 %")))
})

test_that("low levels, tiny samples and huge weights all have their interval", {
  expect_digits(confint(bernoulli_mle(0, 10), level = 0.001)[2], -expm1(-qchisq(0.001, 1) / 20), 8)
  # As a shape goes to 0 its score statistic tends to n, which is below the cut-off.
  for (family in c("gamma", "beta")) {
    expect_identical(confint(fit_mle(c(0.2, 0.4, 0.7), family), 1, method = "score")[1], 0)
  }
  set.seed(1)
  for (weight in rep(c(1e12, 1e20), 20)) {
    fit <- fit_mle(runif(3) * sample(c(1, 1e-13), 1), "beta", weights = rep(weight, 3))
    expect_digits(confint(fit), confint(fit, method = "wald"), 11)
  }
})
