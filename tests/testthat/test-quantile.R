test_that("the B10 life has its own profile interval", {
  x <- c(12, 30, 41, 48, 66, 70, 95)
  by_life <- function(q) {
    best_of(function(k) sum(dweibull(x, k, q / (-log(0.9))^(1 / k), log = TRUE)), c(0.2, 12))
  }
  fit <- fit_mle(x, "weibull")
  life <- quantile(fit, 0.1)
  expect_digits(coef(life), qweibull(0.1, coef(fit)[1], coef(fit)[2]), 12)
  expect_digits(confint(life), profile_limits(by_life, coef(life), c(0.5, 60)), 7)
})

test_that("a return level agrees with the same function through transform()", {
  fit <- fit_mle(rivers, "gev")
  level <- quantile(fit, 0.999)
  written <- transform(fit, location + scale * ((-log(0.999))^-shape - 1) / shape)
  expect_digits(
    c(coef(level), vcov(level), confint(level)), c(coef(written), vcov(written), confint(written)),
    7
  )
})

test_that("quantiles match R's, far into the tails", {
  fit <- fit_mle(precip, "gamma")
  probs <- c(1e-30, 0.5, 1 - 1e-12)
  expect_digits(coef(quantile(fit, probs)), qgamma(probs, coef(fit)[1], coef(fit)[2]), 9)
  expect_bad_input(quantile(fit, 95), "between 0 and 1")
})

test_that("a count's quantile and its limits are whole numbers", {
  fit <- fit_mle(discoveries, "pois")
  expect_identical(c(confint(quantile(fit, 0.9))), qpois(0.9, c(confint(fit))))
  fit <- fit_mle(discoveries, "nbinom")
  upper <- quantile(fit, 0.99)
  expect_identical(unname(coef(upper)), qnbinom(0.99, coef(fit)[[1]], mu = coef(fit)[[2]]))
  grid <- likelihood_grid(fit, size = exp(seq(0, 4, by = 0.05)), mu = seq(2.5, 4, by = 0.02))
  allowed <- grid[grid$relative > exp(-qchisq(0.95, 1) / 2), ]
  expect_identical(c(confint(upper)), range(qnbinom(0.99, allowed$size, mu = allowed$mu)))
})

test_that("a truncated fit says which quantiles it gives, and has both", {
  x <- rivers[rivers >= 300]
  fit <- fit_mle(x, "lnorm", truncation = c(300, Inf))
  seen <- function(meanlog, sdlog) qlnorm((1 + plnorm(300, meanlog, sdlog)) / 2, meanlog, sdlog)
  expect_digits(
    logLik(fit),
    sum(
      dlnorm(x, coef(fit)[1], coef(fit)[2], TRUE) - plnorm(
        300, coef(fit)[1], coef(fit)[2], FALSE, TRUE
      )
    ), 10
  )
  expect_true(all(is.finite(residuals(fit))))
  expect_output(print(quantile(fit, 0.5)), "whole distribution.*truncated = TRUE")
  median <- quantile(fit, 0.5, truncated = TRUE)
  by_hand <- transform(fit, median = seen(meanlog, sdlog))
  expect_digits(
    c(coef(median), vcov(median), confint(median)),
    c(coef(by_hand), vcov(by_hand), confint(by_hand)), 6
  )
  expect_output(print(median), "truncated to \\[300, Inf\\)")
  expect_bad_input(quantile(fit_mle(x, "lnorm"), truncated = TRUE), "`truncation`")

  counts <- fit_mle(c(1, 1, 2, 3, 4, 3, 1, 9, 5, 2), "nbinom", truncation = c(0, Inf))
  expect_identical(
    unname(c(coef(quantile(counts, 0.05, TRUE)), confint(quantile(counts, 0.05, TRUE)))), c(1, 1, 1)
  )
  expect_bad_input(
    fit_mle(0:3, "pois", truncation = c(0, Inf)), "count cannot be on the lower limit"
  )
})

test_that("a limit is finite though the other parameters run off along a curved ridge", {
  set.seed(4)
  x <- Filter(function(y) y >= 2 && y <= 8, round(rlnorm(400, 1, 0.7), 1))
  fit <- fit_mle(x, "lnorm", truncation = c(2, 8))
  quartile <- confint(quantile(fit, 0.25, truncated = TRUE))[1]
  # The ridge ends in the power laws.
  miss <- function(k) (quartile^-k - 2^-k) / (8^-k - 2^-k) - 0.25
  k <- uniroot(miss, c(0.01, 9), tol = 1e-12)$root
  expect_digits(2 * (fit$loglik - sum(log(k * x^(-k - 1) / (2^-k - 8^-k)))), qchisq(0.95, 1), 3)
})
