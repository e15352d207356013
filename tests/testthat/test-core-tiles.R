# Enough rows for tiles, and no whole number of them.
rows <- 9001

test_that("many rows give least squares, as terms or as their sum", {
  withr::local_seed(1)
  design <- cbind(1, rnorm(rows), runif(rows))
  y <- c(design %*% c(1, 2, 3)) + rnorm(rows)
  ordinary <- lm.fit(design, y)
  variance <- mean(ordinary$residuals^2)
  errors <- sqrt(c(diag(solve(crossprod(design))) * variance, 1 / (2 * rows)))
  terms <- function(p) dnorm(y, design %*% p[1:3], exp(p[4]), log = TRUE)
  for (f in c(terms, function(p) sum(terms(p)))) {
    fit <- fit_mle(f, numeric(4))
    expect_null(fit$likelihood$untraced)
    expect_digits(coef(fit), c(ordinary$coefficients, log(variance) / 2), 10)
    expect_digits(sqrt(diag(vcov(fit))), errors, 9)
  }
  expect_digits(
    observation_scores(fit_mle(terms, numeric(4)))[, 1], ordinary$residuals / variance, 6
  )
})

test_that("columns of data that begin alike are kept apart", {
  withr::local_seed(2)
  x <- rnorm(rows)
  y <- x + (seq_len(rows) > 5000)
  fit <- fit_mle(function(p) -(x - p[1])^2 / 2 - (y - p[2])^2 / 2, c(1, 1))
  expect_null(fit$likelihood$untraced)
  expect_digits(coef(fit), c(mean(x), mean(y)), 10)
  expect_digits(diag(vcov(fit)), rep(1 / rows, 2), 10)
})

test_that("many rows may meet, take a branch, or underflow", {
  withr::local_seed(3)
  x <- c(rnorm(rows - 1, 3), 60)
  functions <- list(
    function(p) -(mean(x - p) + (x - mean(x)))^2 / 2,
    function(p) if (p > 1) -(x - p)^2 / 2 else -(x - p)^2 / 2 + (p - 1),
    function(p) log(0.5 * dnorm(x, p) + 0.5 * dnorm(p, x))
  )
  for (f in functions) {
    fit <- fit_mle(f, 0)
    expect_null(fit$likelihood$untraced)
    expect_digits(c(coef(fit), vcov(fit)), c(mean(x), 1 / rows), 9)
  }
})
