test_that("objects saved in format 1 still open whole", {
  saved <- readRDS(test_path("saved", "format-1.rds"))
  by_shape <- function(a) sum(dgamma(precip, a, a / mean(precip), log = TRUE))
  limits <- profile_limits(by_shape, coef(saved$gamma)[1], c(1, 20))
  expect_digits(confint(saved$gamma, "shape"), limits, 8)
  expect_digits(confint(fit_mle(saved$stats), "shape"), limits, 8)
  by_rate <- function(rate) 2 * log(rate) - 12 * rate
  expect_digits(confint(saved$censored), profile_limits(by_rate, 1 / 6, c(1e-3, 9)), 8)
  expect_digits(confint(saved$written), confint(saved$censored), 8)
  expect_digits(confint(saved$gev), confint(fit_mle(precip, "gev")), 8)
  expect_digits(confint(saved$edge), c(0, -expm1(-qchisq(0.95, 1) / 40)), 9)
})

test_that("an object from a later version is refused", {
  fit <- bernoulli_mle(1, 2)
  fit$format <- 99
  expect_bad_input(confint(fit), "Update")
})
