test_that("estimates are shown to the second digit of their standard error", {
  expect_output(print(bernoulli_mle(830, 921)), "theta +0.9012 +0.0098 +0.8808 to 0.9193")
  expect_output(print(fit_mle(1e200 * c(1, 3), "norm")), "mean 2.00e\\+200 +7.1e\\+199")
})

test_that("a printout says why a standard error is missing", {
  expect_output(print(bernoulli_mle(0, 5)), "on the boundary")
  expect_output(print(fit_mle(1:4, "unif", fixed = c(min = 0))), "min = 0.*exact.*not regular")
})

test_that("a summary holds the table", {
  table <- summary(fit_mle(c(1, 3), "norm", fixed = list(sd = sqrt(2))), level = 0.9)$coefficients
  expect_digits(table, c(2, 1, qnorm(c(0.05, 0.95), 2)), 9)
})

test_that("a function of many parameters is printed with Wald intervals", {
  fit <- fit_mle(function(m) dnorm(1:30, m, log = TRUE), list(m = numeric(30)))
  expect_output(print(fit), "Wald interval.*m30 +30.0 +1.0 +28.0 to 32.0")
})

test_that("a regression shows a constant spread on its own scale, with its profile interval", {
  fit <- fit_mle(dist ~ speed, "norm", cars)
  sd <- sqrt(mean(residuals(lm(dist ~ speed, cars))^2))
  found <- summary(fit)$constants["sd", ]
  expect_digits(found[1:2], c(sd, sd / 10), 8)
  ratios <- (sd / found[3:4])^2
  expect_digits(50 * (ratios - 1 - log(ratios)), rep(qchisq(0.95, 1), 2), 6)
  expect_output(print(fit), "\nsd +15.1 +1.5 +12.5 to 18.6\n")
  for (varying in c(~speed, ~ offset(log(speed)))) {
    expect_null(summary(update(fit, parameters = list(sd = varying)))$constants)
  }
  edge <- summary(fit_mle(gear ~ wt, "zipois", mtcars))$constants
  expect_identical(edge["zero_prob", c("estimate", "lower")], c(estimate = 0, lower = 0))
})

test_that("a missing Wald interval has its reason", {
  data <- data.frame(g = gl(1500, 4), y = rep(0:3, 1500))
  shown <- paste(capture.output(fit_mle(y ~ (1 | g), "pois", data)), collapse = " ")
  expect_match(shown, "Wald interval needs a standard error. Use confint.*sd_\\(Intercept\\)")
})
