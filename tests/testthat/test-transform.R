test_that("the log odds have their textbook estimate and error", {
  fit <- bernoulli_mle(30, 42)
  eta <- transform(fit, eta = logit(theta), against = (1 - theta) / theta)
  expect_digits(coef(eta), c(log(30 / 12), 0.4), 14)
  expect_digits(vcov(eta), (1 / 30 + 1 / 12) * c(1, -0.4, -0.4, 0.16), 9)
  expect_digits(confint(eta, 1, method = "exact"), qlogis(binom.test(30, 42)$conf.int), 9)
  expect_digits(confint(eta, 2), rev(exp(-qlogis(confint(fit)))), 12)
})

test_that("a function that turns inside the interval reaches its peak", {
  fit <- bernoulli_mle(9, 20)
  lowest <- confint(fit)[1]
  expect_digits(
    confint(transform(fit, v = theta * (1 - theta))), c(lowest * (1 - lowest), 0.25), 10
  )
  expect_identical(c(confint(transform(fit, 1 / (theta - 0.5)))), c(-Inf, Inf))
})

test_that("a function of several parameters is profiled along itself", {
  x <- c(2.1, 0.4, 3.3, 1.2, 6.5, 0.9)
  by_mean <- function(m) {
    best_of(function(s) sum(dlnorm(x, log(m) - s^2 / 2, s, log = TRUE)), c(0.05, 10))
  }
  average <- transform(fit_mle(x, "lnorm"), mean = exp(meanlog + sdlog^2 / 2))
  expect_digits(confint(average), profile_limits(by_mean, coef(average), c(0.5, 100)), 7)
})

test_that("the delta method survives collinear parameters", {
  x <- 100 + c(-2, -1, 0.5, 1, 3) * 1e-3
  average <- transform(fit_mle(x, "gamma"), mean = shape / rate)
  expect_digits(std_errors(average), sqrt(mean((x - mean(x))^2) / 5), 4)
})

test_that("a transform keeps the values that its other variables had", {
  threshold <- 2
  tail <- transform(fit_mle(c(1, 3), "exp"), p = exp(-rate * threshold))
  before <- confint(tail)
  threshold <- 50
  expect_identical(confint(tail), before)
  expect_output(print(tail), "p +0.37")
})

test_that("an edge maps to an edge, and nonsense is refused", {
  edge <- transform(bernoulli_mle(0, 8), eta = logit(theta))
  expect_digits(confint(edge), c(-Inf, qlogis(-expm1(-qchisq(0.95, 1) / 16))), 9)
  expect_true(is.na(vcov(edge)))
  expect_bad_input(transform(bernoulli_mle(1, 8), a = unknown), "unknown")
  expect_bad_input(transform(bernoulli_mle(1, 8), a = theta[0]), "from 1 to 100,000")
  expect_bad_input(confint(transform(fit_mle(c(-1, 2), "norm"), log(mean))), "not defined")
})

test_that("units and nearness to an edge cost a transform no digits", {
  plain <- confint(transform(fit_mle(precip, "gamma"), shape / rate))
  for (unit in c(1e-200, 1e200)) {
    expect_digits(
      confint(transform(fit_mle(precip * unit, "gamma"), shape / rate)), plain * unit, 8
    )
  }
  expect_digits(std_errors(transform(bernoulli_mle(1e12 - 1, 1e12), logit(theta))), 1, 3)
  far <- fit_mle(1e9 + c(-1, 1), "norm")
  expect_digits(std_errors(transform(far, mean - 1e9)), sqrt(1 / 2), 10)
})

test_that("a ratio whose denominator may be zero has an infinite limit", {
  expect_identical(confint(transform(fit_mle(c(-1, 0.5, 2, 0), "norm"), sd / mean))[2], Inf)
})

test_that("a printout gives the reason for a missing interval", {
  expect_output(print(transform(fit_mle(1:3, "unif"), max - min)), "no exact interval")
})

test_that("estimates from outside the expression are not taken for known constants", {
  fit <- fit_mle(dist ~ speed, "norm", cars)
  estimates <- coef(fit)
  slope <- estimates[["speed"]]
  expect_bad_input(transform(fit, at_ten = coef(fit)[1] + 10 * speed), "`fit` as a known constant")
  expect_bad_input(transform(fit, at_ten = estimates[1] + 10 * speed), "keeping the backticks")
  expect_bad_input(transform(fit, twice = 2 * slope), "`slope` as a known constant")
})

test_that("a vector gives each element's own error and limits, and sees the data", {
  f <- function(a, b) dnorm(dist, a + b * speed, 15, log = TRUE)
  fit <- fit_mle(f, list(a = 0, b = 1), cars)
  design <- cbind(1, cars$speed)
  covariance <- 225 * design %*% solve(crossprod(design), t(design))
  line <- transform(fit, twice = 2 * b * c(up = 1, down = -1), mean = a + b * speed)
  expect_identical(names(coef(line))[1:3], c("twice.up", "twice.down", "mean1"))
  expect_digits(vcov(line)[-(1:2), -(1:2)], covariance, 7)
  limits <- fitted(lm(dist ~ speed, cars)) + outer(sqrt(diag(covariance)), qnorm(c(0.025, 0.975)))
  expect_digits(
    confint(line, c(52, 2, 3)), rbind(limits[50, ], -2 * rev(confint(fit, "b")), limits[1, ]), 7
  )
  expect_output(print(line), "42 more")

  speed <- 10
  expect_length(coef(transform(fit, a + b * speed)), 1)
})
