# A truncated median regression peaks on a line through as many rows as it has coefficients. With
# one combination of them held, it peaks on a line through one row fewer. So all can be tried.
lines_through <- function(x, y, held = NULL, value = NULL) {
  subsets <- utils::combn(nrow(x), ncol(x) - length(value), simplify = FALSE)
  do.call(rbind, lapply(subsets, function(rows) {
    system <- rbind(x[rows, , drop = FALSE], held)
    if (rcond(system) > 1e-10) solve(system, c(y[rows], value))
  }))
}

# Past either end of the window, a location changes the law no further.
height_of <- function(location, y, log_scale, upper) {
  location <- pmin(pmax(location, 0), upper)
  scale <- exp(log_scale)
  mass <- -expm1(-location / scale) - expm1((location - upper) / scale)
  -sum(abs(y - location) / scale + log(scale * mass))
}

heights_on <- function(lines, x, y, upper) {
  apply(lines, 1, function(line) {
    height <- function(log_scale) height_of(drop(x %*% line), y, log_scale, upper)
    stats::optimize(height, c(-4, 16), maximum = TRUE, tol = 1e-8)$objective
  })
}

truncated_rows <- function(seed, n, upper) {
  withr::local_seed(seed)
  data <- data.frame(x = round(rnorm(n), 1), g = rep_len(0:1, n))
  data$y <- vapply(pmin(pmax(1.5 + data$x, 0), upper), function(location) {
    draws <- round(location + rexp(100) - rexp(100), 1)
    draws[draws > 0 & draws < upper][1]
  }, 0)
  data
}

test_that("a truncated median regression's maximum and limits are those of every line", {
  infinite <- 0
  for (seed in 1:12) {
    upper <- c(4, Inf)[1 + seed %% 2]
    level <- c(0.8, 0.95, 0.999)[1 + seed %% 3]
    data <- truncated_rows(seed, 9 + seed %/% 2, upper)
    x <- model.matrix(~ x + g, data)
    fit <- fit_mle(y ~ x + g, "laplace", data = data, truncation = c(0, upper))
    vertices <- lines_through(x, data$y)
    heights <- heights_on(vertices, x, data$y, upper)
    expect_equal(fit$loglik, max(heights), tolerance = 1e-7)

    cutoff <- fit$loglik - qchisq(level, 1) / 2
    limits <- confint(fit, 1:3, level = level)
    infinite <- infinite + sum(is.infinite(limits))
    inside <- t(vertices[heights > cutoff, , drop = FALSE])
    expect_true(all(inside >= limits[, 1] - 1e-6 & inside <= limits[, 2] + 1e-6))
    for (k in seq_along(limits)) {
      lines <- lines_through(x, data$y, diag(3)[row(limits)[k], ], max(min(limits[k], 1e6), -1e6))
      height <- max(heights_on(lines, x, data$y, upper))
      if (is.finite(limits[k])) expect_equal(height, cutoff, tolerance = 1e-6)
      if (is.infinite(limits[k])) expect_gt(height, cutoff)
    }
  }
  expect_true(infinite > 5 && infinite < 60)
})

test_that("its tests, curves and fits with a slope held find the highest line", {
  data <- truncated_rows(3, 16, 5)
  x <- model.matrix(~ x + g, data)
  fit <- fit_mle(y ~ x + g, "laplace", data = data, truncation = c(0, 5))
  slopes <- c(-30, -2, 0, 4, 15, 1000)
  heights <- vapply(slopes, function(slope) {
    max(heights_on(lines_through(x, data$y, c(0, 1, 0), slope), x, data$y, 5))
  }, 0)
  for (k in seq_along(slopes)) {
    expect_equal(
      test_parameter(fit, x = slopes[k])$p.value,
      pchisq(2 * (fit$loglik - heights[k]), 1, lower.tail = FALSE),
      tolerance = 1e-5
    )
    expect_equal(update(fit, fixed = list(x = slopes[k]))$loglik, heights[k], tolerance = 1e-7)
  }
  curve <- likelihood_curve(fit, "x", at = slopes)
  expect_equal(log(curve$relative), heights - fit$loglik, tolerance = 1e-5)
})

test_that("its scale's limits are those of the line that allows most", {
  for (seed in 1:4) {
    data <- truncated_rows(seed, 22, 5)
    x <- model.matrix(~x, data)
    fit <- fit_mle(y ~ x, "laplace", data = data, truncation = c(0, 5))
    locations <- x %*% t(lines_through(x, data$y))
    for (limit in Filter(is.finite, confint(fit, 3))) {
      height <- max(apply(locations, 2, height_of, data$y, limit, 5))
      expect_equal(2 * (fit$loglik - height), qchisq(0.95, 1), tolerance = 1e-5)
    }
  }
})

test_that("with a link, the lines pass through the rows on its scale", {
  for (data in Map(truncated_rows, c(2, 12, 26), c(14, 24, 21), 5)) {
    x <- model.matrix(~x, data)
    fit <- fit_mle(y ~ x, "laplace", data = data, truncation = c(0, 5), link = "log")
    locations <- exp(x %*% t(lines_through(x, log(data$y), c(0, 1), 1000)))
    height <- max(heights_on(t(pmin(locations, 5)), diag(nrow(x)), data$y, 5))
    expect_lt(2 * (fit$loglik - height), qchisq(0.95, 1))
    expect_identical(confint(fit, "x")[[2]], Inf)
  }
})

test_that("among thousands of rows, a group's faint peak is found beside its plateau", {
  set.seed(1)
  g <- gl(2, 1250)
  y <- c(rexp(1250), abs(3 + rexp(1250) - rexp(1250)))
  fit <- fit_mle(y ~ 0 + g, "laplace", truncation = c(0, Inf))
  first <- y[g == 1]
  heights <- vapply(first, height_of, 0, first, coef(fit)[[3]], Inf)
  expect_equal(coef(fit)[[1]], first[which.max(heights)], tolerance = 1e-6)
  limits <- confint(fit, 1)
  expect_identical(limits[[1]], -Inf)
  expect_lt(limits[[2]], 0.5)
})

test_that("a faint peak on the least value beats the plateau below the window", {
  y <- c(0.07, 0.075, qexp(ppoints(18), 0.5) + 0.2)
  fit <- fit_mle(y ~ 1, "laplace", truncation = c(0, Inf))
  heights <- heights_on(cbind(y), matrix(1, 20), y, Inf)
  expect_equal(fit$loglik, max(heights), tolerance = 1e-8)
  expect_equal(coef(fit)[[1]], y[which.max(heights)], tolerance = 1e-6)
})

test_that("a truncated median regression's profile keeps the creases of its maximum", {
  case <- regression_case(99, "laplace")
  fit <- case$fit()
  expect_lt(2 * (fit$loglik - case$loglik(replace(coef(fit), 4, -1e5))), qchisq(0.95, 1))
  expect_identical(confint(fit, "gc")[[1]], -Inf)
})

test_that("a truncated median regression's limits reach its distant cusps", {
  deviance_at <- function(fit, y, location, scale, upper) {
    location <- pmin(pmax(location, 0), upper)
    mass <- -expm1(-location / scale) - expm1((location - upper) / scale)
    2 * (fit$loglik + sum(abs(y - location) / scale + log(scale * mass)))
  }
  x <- c(2, -11, 0, 12, -5, -1, 3, 2, 0, -8, -4, -6, 24, 11, 10, -15, 15, 8, 11) / 10
  g <- c(1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 1, 0)
  y <- c(19, 2, 12, 8, 13, 10, 42, 21, 24, 2, 28, 8, 43, 16, 14, 1, 44, 27, 32) / 10
  fit <- fit_mle(y ~ x + g, "laplace", truncation = c(0, 5))
  far <- 0.8 + 1e6 * (x - 1.2) + (1e6 + 1.1) * g
  expect_lt(deviance_at(fit, y, far, 1.36, 5), qchisq(0.95, 1))
  expect_identical(confint(fit, "x")[[2]], Inf)

  x <- c(-6, -11, -1, -9, -5, -3, 0, -5, 7, 9) / 10
  y <- c(4, 3, 12, 6, 11, 56, 28, 24, 31, 6) / 10
  fit <- fit_mle(y ~ x, "laplace", truncation = c(0, Inf))
  # With every location below 0, the law is an exponential whatever the slope.
  expect_lt(deviance_at(fit, y, -1, mean(y), Inf), qchisq(0.95, 1))
  expect_identical(c(confint(fit, "x")), c(-Inf, Inf))
})

test_that("a ratio of a truncated median regression's coefficients has no limits past a pole", {
  for (seed in 2:4) {
    data <- truncated_rows(seed, 14, 5)
    data$y <- rev(data$y) + (seed > 2) * sin(1:14) / 30
    fit <- fit_mle(y ~ x, "laplace", data = data, truncation = c(0, 5))
    expect_gt(test_parameter(fit, x = 0)$p.value, 0.05)
    expect_identical(c(confint(transform(fit, ratio = `(Intercept)` / x))), c(-Inf, Inf))
  }
})

logistic_rows <- function(seed) {
  withr::local_seed(seed)
  x <- round(rnorm(25), 2)
  chances <- runif(25, plogis(0, 1.5 + x / 2, 0.7), plogis(4, 1.5 + x / 2, 0.7))
  data.frame(x, y = round(qlogis(chances, 1.5 + x / 2, 0.7), 3))
}

logistic_height <- function(data, location, scale) {
  mass <- plogis(4, location, scale, log.p = TRUE) + log(-expm1(-4 / scale)) +
    plogis(0, location, scale, lower.tail = FALSE, log.p = TRUE)
  sum(dlogis(data$y, location, scale, log = TRUE) - mass)
}

# The best of the lines with this slope that turn on a row.
best_step <- function(data, slope) {
  max(vapply(data$x, function(pivot) {
    height <- function(p) logistic_height(data, p[1] + slope * (data$x - pivot), exp(p[2]))
    optim(c(2, 0), height, control = list(fnscale = -1, reltol = 1e-12))$value
  }, 0))
}

test_that("a doubly truncated regression is refused if a step fits better than its peak", {
  data <- logistic_rows(30)
  height <- function(p) logistic_height(data, p[1] + p[2] * data$x, exp(p[3]))
  peak <- optim(c(1.5, 0.5, 0), height, control = list(fnscale = -1))
  expect_gt(best_step(data, -1e4), peak$value + 0.1)
  expect_no_mle(fit_mle(y ~ x, "logis", data, truncation = c(0, 4)), "`x` goes to -Inf")
})

test_that("its limits and tests reach a step that is within the cut-off", {
  for (seed in c(33, 39)) {
    data <- logistic_rows(seed)
    fit <- fit_mle(y ~ x, "logis", data, truncation = c(0, 4))
    for (slope in c(-1e4, 1e4)) {
      deviance <- 2 * (fit$loglik - best_step(data, slope))
      expect_lt(deviance, qchisq(0.95, 1))
      expect_digits(test_parameter(fit, x = slope)$statistic, deviance, 4)
    }
    expect_identical(c(confint(fit, "x")), c(-Inf, Inf))
  }
})

test_that("a limit is not left where the likelihood overflows", {
  set.seed(14)
  x <- round(rnorm(25), 2)
  a <- 7 * plogis(-0.5 + 0.4 * x)
  y <- round(qbeta(runif(25, pbeta(0.2, a, 7 - a), pbeta(0.7, a, 7 - a)), a, 7 - a), 3)
  fit <- fit_mle(y ~ x, "beta", truncation = c(0.2, 0.7))
  # In a step each row has a mean of 0 or 1, and the law's kernel still has a finite integral.
  step_at <- function(pivot, precision) {
    kernel <- function(t, a) t^(a - 1) * (1 - t)^(precision - a - 1)
    a <- precision * (x > pivot)
    sum(log(kernel(y, a) / vapply(a, function(a) integrate(kernel, 0.2, 0.7, a = a)$value, 0)))
  }
  steps <- vapply(x, function(at) optimize(step_at, c(0.1, 9), pivot = at, maximum = TRUE)[[2]], 0)
  expect_lt(2 * (fit$loglik - max(steps)), qchisq(0.95, 1))
  expect_identical(confint(fit, "x")[[2]], Inf)
})
