test_that("the curve frames the peak and is smooth, up to n = 1e15", {
  for (n in c(50, 1e4, 1e9, 1e15)) {
    curve <- likelihood_curve(bernoulli_mle(0.2 * n, n))
    step <- curve$theta - 0.2
    truth <- exp(0.2 * n * log1p(step / 0.2) + 0.8 * n * log1p(-step / 0.8))
    expect_digits(curve$relative, truth, 6, floor = 1)
    expect_lt(max(curve$relative[c(1, nrow(curve))]), 0.002)
    expect_gt(mean(curve$relative > 0.01), 0.5)
  }
})

test_that("other parameters are profiled out", {
  at <- c(0.5, 3, 40)
  expected <- sapply(at, function(a) sum(dgamma(precip, a, a / mean(precip), log = TRUE)))
  expect_digits(likelihood_curve(fit_mle(precip, "gamma"), "shape", at)$loglik, expected, 10)
})

test_that("the ends of the range, and values beyond them, are exact", {
  expect_identical(likelihood_curve(bernoulli_mle(1, 3), at = c(-1, 0, 1))$loglik, rep(-Inf, 3))
  expect_digits(likelihood_curve(bernoulli_mle(0, 3), at = c(0, 0.5))$relative, c(1, 1 / 8), 14)
  uniform <- fit_mle(c(1, 2), "unif", fixed = list(min = 0))
  expect_digits(likelihood_curve(uniform, at = c(1.9, 2, 4))$relative, c(0, 1, 1 / 4), 14)
})

test_that("lines() adds to a plot on the plot's own scale", {
  curve <- likelihood_curve(bernoulli_mle(30, 40))
  for (scale in c("relative", "log")) {
    added <- utils::tail(drawn_lines({
      plot(curve, scale = scale)
      lines(curve, col = "red")
    }), 1)[[1]]
    expect_identical(added$y, if (scale == "log") log(curve$relative) else curve$relative)
  }
})

test_that("a curve fills the axis that is asked for", {
  lines <- drawn_lines(plot(likelihood_curve(bernoulli_mle(3, 40)), xlim = c(0, 1), scale = "log"))
  curve <- lines[[1]]
  expect_identical(range(curve$x), c(0, 1))
  inner <- curve$x > 0 & curve$x < 0.99
  expected <- dbinom(3, 40, curve$x, TRUE) - dbinom(3, 40, 3 / 40, TRUE)
  expect_digits(curve$y[inner], expected[inner], 9, floor = 1)
})

test_that("the interval is shaded on a reversed axis too", {
  fit <- fit_mle(precip, "gamma")
  band <- drawn(plot(likelihood_curve(fit), xlim = c(8, 2)))$C_rect[[1]]
  expect_digits(c(band[[1]], band[[3]]), c(confint(fit, "shape")), 8)
})
