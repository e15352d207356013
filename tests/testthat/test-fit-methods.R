test_that("AIC and BIC count only the estimated parameters", {
  fit <- fit_mle(precip, "norm", fixed = list(sd = 10))
  loglik <- sum(dnorm(precip, mean(precip), 10, log = TRUE))
  expect_digits(c(AIC(fit), BIC(fit)), -2 * loglik + c(2, log(70)), 13)
})

test_that("a sample's fit says why it cannot be updated", {
  expect_bad_input(update(fit_mle(precip, "gamma"), family = "weibull"), "fit_mle")
})
