# Counts with no zeros and a tiny mean, where a negative binomial becomes the log series.

log_series_counts <- rep(c(1, 2, 3, 7, 20, 150), c(19, 8, 4, 4, 3, 1))

log_series <- function(y, phi) -y * log1p(1 / phi) - log(y) - log(log1p(phi))

truncated_nbinom1 <- function(y, mu, phi) {
  stats::dnbinom(y, mu / phi, mu = mu, log = TRUE) -
    stats::pnbinom(0, mu / phi, mu = mu, lower.tail = FALSE, log.p = TRUE)
}

overdispersed_positives <- function(n, seed) {
  withr::local_seed(seed)
  x <- stats::rnorm(n)
  mu <- exp(3 + x)
  above <- stats::runif(n) * stats::pnbinom(0, 0.15, mu = mu, lower.tail = FALSE)
  data.frame(x, y = stats::qnbinom(above, 0.15, mu = mu, lower.tail = FALSE))
}

test_that("a test of a mean of 0 compares the fit with the log series", {
  for (y in list(log_series_counts, c(log_series_counts, rep(4:9, 3)))) {
    fit <- fit_mle(y, "nbinom1", truncation = c(0, Inf))
    limit <- stats::optimize(function(phi) -sum(log_series(y, phi)), c(1, 100), tol = 1e-9)
    for (mu in c(0, 1e-200, 1e-30)) {
      statistic <- test_parameter(fit, mu = mu)$statistic[[1]]
      expect_lt(abs(statistic - 2 * (fit$loglik + limit$objective)), 1e-6)
    }
  }
})

test_that("beside a mean of 0, a score test is that of the log series", {
  y <- log_series_counts
  fit <- fit_mle(y, "nbinom1", truncation = c(0, Inf))
  for (phi in c(10, 15, 17, 100)) {
    mean <- phi / log1p(phi)
    variance <- mean * (1 + phi - mean)
    expect_equal(
      test_parameter(fit, phi = phi, method = "score")$statistic[[1]],
      sum(y - mean)^2 / (length(y) * variance),
      tolerance = 1e-6
    )
  }
})

test_that("a truncated regression is not drawn to the peak where the means are near 0", {
  for (data in list(overdispersed_positives(300, 3), overdispersed_positives(60, 36))) {
    fit <- fit_mle(y ~ x, "nbinom1", data, truncation = c(0, Inf))
    cost <- function(p) -sum(truncated_nbinom1(data$y, exp(p[1] + p[2] * data$x), exp(p[3])))
    expect_equal(unname(coef(fit)), stats::nlminb(c(3, 1, 5), cost)$par, tolerance = 1e-4)
  }
})

test_that("a deviance residual finds its row's peak from a plateau", {
  data <- overdispersed_positives(40, 3)
  data$far <- c(-35, -60, numeric(38))
  data$y[1:2] <- c(41, 200)
  fit <- fit_mle(y ~ offset(far), "nbinom1", data, truncation = c(0, Inf))
  phi <- exp(coef(fit)[[2]])
  expected <- vapply(data$y[1:2], function(y) {
    best <- stats::optimize(function(eta) -truncated_nbinom1(y, exp(eta), phi), c(0, 8), tol = 1e-9)
    sqrt(2 * (-best$objective - log_series(y, phi)))
  }, 0)
  expect_equal(unname(residuals(fit, "deviance")[1:2]), expected, tolerance = 1e-6)
})
