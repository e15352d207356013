test_that("residuals of continuous values are their Normal scores, even far out", {
  fit <- fit_mle(dist ~ speed, "gamma", cars)
  shape <- exp(coef(fit)[[3]])
  expect_digits(residuals(fit), qnorm(pgamma(cars$dist, shape, shape / fitted(fit))), 9)
  x <- c(-60, -1, 0.5, 70)
  expect_digits(residuals(fit_mle(x, "norm", fixed = list(sd = 1))), x - mean(x), 5)
})

test_that("residuals are standard Normal in every family, censored or truncated", {
  skip_if_not_installed("survival")
  for (family in regression_families) {
    kind <- c("complete", "interval", "truncated")[nchar(family) %% 3 + 1]
    fit <- fit_regression(random_regression(5, family, if (family == "t") 200 else 600, kind))
    expect_gt(ks.test(residuals(fit), pnorm)$p.value, 0.005, label = family)
  }
})

test_that("a count's residual lies within its step, and the random stream is left alone", {
  fit <- fit_mle(breaks ~ tension, "pois", warpbreaks)
  set.seed(1)
  before <- .Random.seed
  place <- pnorm(residuals(fit))
  expect_identical(.Random.seed, before)
  expect_true(all(place > ppois(warpbreaks$breaks - 1, fitted(fit))))
  expect_true(all(place < ppois(warpbreaks$breaks, fitted(fit))))
})
