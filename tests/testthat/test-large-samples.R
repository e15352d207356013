# Above 30,000 rows a sample is condensed. With weights in place of the repeats, it is not.
expect_same_as_weighted <- function(x, family, ...) {
  repeated <- fit_mle(x[rep(seq_len(NROW(x)), 16)], family, ...)
  weighted <- fit_mle(x, family, weights = rep(16, NROW(x)), ...)
  errors <- sqrt(diag(vcov(weighted)))
  expect_lt(max(abs(coef(repeated) - coef(weighted)) / errors), 1e-7)
  expect_digits(sqrt(diag(vcov(repeated))), errors, 8)
  expect_digits(logLik(repeated), logLik(weighted), 12)
}

test_that("a large sample's estimates and errors keep their digits", {
  x <- withr::with_seed(1, 2 - 3 * log(stats::rexp(2e5)))
  excess <- function(scale) mean(x) - stats::weighted.mean(x, exp(-x / scale)) - scale
  scale <- stats::uniroot(excess, c(2, 4), tol = 1e-14)$root
  location <- -scale * log(mean(exp(-x / scale)))
  z <- (x - location) / scale
  across <- sum(z * exp(-z))
  information <- matrix(c(2e5, across, across, 2e5 + sum(z^2 * exp(-z))), 2) / scale^2
  fit <- fit_mle(x, "gumbel")
  expect_digits(coef(fit), c(location, scale), 11)
  expect_digits(vcov(fit), solve(information), 10)
  expect_digits(logLik(fit), sum(-z - exp(-z) - log(scale)), 13)
})

test_that("condensing changes no fit, whatever the shape of the data", {
  withr::local_seed(2)
  samples <- list(
    weibull = stats::rweibull(2000, 0.2), weibull = stats::rweibull(2000, 60, 1e-9),
    weibull = ceiling(stats::rweibull(2000, 2, 6)), logis = 1e9 + stats::rlogis(2000),
    gumbel = c(stats::rnorm(1999), -40), cauchy = stats::rcauchy(2000), t = stats::rt(2000, 0.7),
    t = c(stats::rnorm(1200, 0, 1e-4), stats::rnorm(800)), gev = stats::rbeta(2000, 3, 4),
    gpd = stats::rbeta(2000, 1, 3), gengamma = stats::rgamma(2000, 0.3),
    pearson3 = stats::rgamma(2000, 4), skewnorm = stats::rgamma(2000, 9),
    tweedie = stats::rgamma(2000, 2 * stats::rpois(2000, 1))
  )
  for (k in seq_along(samples)) expect_same_as_weighted(samples[[k]], names(samples)[k])
})

test_that("condensing changes no censored, truncated or built fit", {
  withr::local_seed(3)
  x <- stats::rgamma(2000, 3)
  limit <- stats::runif(2000, 0, 8)
  time <- pmin(x, limit)
  for (family in c("weibull", "gamma", "t")) {
    expect_same_as_weighted(survival::Surv(time, x <= limit), family)
    expect_same_as_weighted(survival::Surv(pmax(x, limit), x >= limit, type = "left"), family)
  }
  expect_same_as_weighted(survival::Surv(time * stats::runif(2000), time, x <= limit), "llogis")
  expect_same_as_weighted(x, "gumbel", truncation = c(0, max(x)))
  expect_same_as_weighted(c(x, stats::rnorm(300, 4, 0.02)), mixture_of("norm", k = 2))
})

test_that("a large fit is the same on any number of threads", {
  x <- withr::with_seed(4, stats::rweibull(6e5, 2))
  on_threads <- function(threads) {
    withr::local_options(fisherlik.threads = threads)
    coef(fit_mle(x, "weibull"))
  }
  expect_identical(on_threads(1), on_threads(2))
})

test_that("a large regression along a ladder is that of the same rows with weights", {
  withr::local_seed(5)
  rows <- data.frame(x = stats::rnorm(3000))
  rows$y <- rows$x + stats::rt(3000, 4)
  for (family in c("t", "gev")) {
    repeated <- fit_mle(y ~ x, family, rows[rep(1:3000, 15), ])
    expect_digits(coef(repeated), coef(fit_mle(y ~ x, family, rows, weights = rep(15, 3000))), 8)
  }
})
