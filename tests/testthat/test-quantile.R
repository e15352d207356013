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
