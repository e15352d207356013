skip_if_not_installed("survival")

bins <- function(edges) survival::Surv(head(edges, -1), edges[-1], type = "interval2")

test_that("the statistics are those of the table, and the p-values near chi-squared's", {
  edges <- c(0, 1, 2, 3, 5, 7, Inf)
  counts <- c(85, 225, 270, 300, 85, 35)
  fit <- fit_mle(bins(edges), "gamma", weights = counts)
  expected <- 1000 * diff(pgamma(edges, coef(fit)[["shape"]], coef(fit)[["rate"]]))
  statistics <- c(sum((counts - expected)^2 / expected), 2 * sum(counts * log(counts / expected)))
  set.seed(1)
  found <- goodness_of_fit(fit)
  expect_digits(found$statistic, statistics, 8)
  expect_digits(attr(found, "cells")$expected, expected, 8)
  expect_lt(max(abs(found$p_value - pchisq(statistics, 3, lower.tail = FALSE))), 0.03)
  as_formula <- fit_mle(bins(edges) ~ 1, "gamma", weights = counts)
  expect_digits(goodness_of_fit(as_formula, 10)$statistic, statistics, 6)
})

test_that("a bin that is not listed is an empty one, unless the fit is truncated", {
  counts <- c(30, 0, 45, 40, 0)
  test_of <- function(rows, ...) {
    fit <- fit_mle(bins(c(0:4, Inf))[rows], "weibull", weights = counts[rows], ...)
    withr::with_seed(1, goodness_of_fit(fit, 99))
  }
  expect_equal(test_of(c(4, 1, 3)), test_of(1:5), tolerance = 1e-7)
  expect_identical(test_of(c(4, 1, 3))$p_value, c(0.01, 0.01))
  cells <- attr(test_of(1:4, truncation = c(0, 4), fixed = list(scale = 3)), "cells")
  expect_identical(cells$observed, counts[1:4])
})

test_that("edges that differ by rounding are one, and counts can be binned", {
  lower <- seq(-0.3, 0.3, by = 0.1)
  counts <- c(12, 25, 40, 50, 38, 27, 10)
  test_of <- function(y) goodness_of_fit(fit_mle(y, "norm", weights = counts), 10)$statistic
  expect_equal(test_of(survival::Surv(lower, lower + 0.1, type = "interval2")), test_of(bins(-3:4)))
  y <- survival::Surv(c(0, 1, 1, 3), c(0, 1, 3, NA), type = "interval2")
  fit <- fit_mle(y, "pois", weights = c(20, 25, 40, 15))
  expected <- 100 * diff(ppois(c(-1, 0, 1, 3, Inf), coef(fit)))
  expect_digits(attr(goodness_of_fit(fit, 10), "cells")$expected, expected, 8)
})

test_that("a regression's bins are added up over its rows", {
  fit <- fit_mle(survival::Surv(10 * (dist %/% 10), 10 * (dist %/% 10) + 10, type = "interval2") ~
                   speed, "norm", cars)
  cells <- attr(goodness_of_fit(fit, 10), "cells")
  below <- vapply(cells$upper, function(q) sum(pnorm(q, fitted(fit), exp(coef(fit)[[3]]))), 0)
  expect_digits(cumsum(cells$expected), below, 8)
  expect_equal(cumsum(cells$observed), vapply(cells$upper, function(q) sum(cars$dist < q), 0))
})

test_that("p-values are uniform for bins, and for late entry even if it is rounded", {
  late <- function(rounded) {
    entry <- rounded(runif(120, 0, 10))
    life <- rounded(rweibull(120, 2, 10))
    end <- entry + rounded(runif(120, 1, 12))
    seen <- life > entry
    fit_mle(survival::Surv(entry[seen], pmin(life, end)[seen], (life <= end)[seen]), "weibull")
  }
  binned <- function() {
    x <- floor(rnorm(60, 0, 3))
    fit_mle(survival::Surv(x, x + 1, type = "interval2"), "norm")
  }
  set.seed(1)
  for (model in list(binned, function() late(identity), function() late(round))) {
    p <- replicate(100, goodness_of_fit(model(), 19)$p_value[2])
    expect_gt(chisq.test(tabulate(ceiling(p * 4 - 1e-9), 4))$p.value, 0.001)
  }
})

test_that("late entry's test rejects the wrong family, and new lives outlast a far entry", {
  set.seed(1)
  entry <- runif(500, 0, 5)
  life <- rweibull(500, 3, 10)
  y <- survival::Surv(entry[life > entry], life[life > entry], rep(1, sum(life > entry)))
  expect_identical(goodness_of_fit(fit_mle(y, "exp"), 49)$p_value, rep(0.02, 3))
  far <- fit_mle(survival::Surv(entry + 100, entry + 100 + rexp(500), rep(1, 500)), "exp")
  lives <- sampler_of(far, "parametric")$draw(4)$x[501:1000, ] - entry - 100
  expect_gt(ks.test(lives, pexp, coef(far))$p.value, 0.01)
})

test_that("intervals that are not bins, and too few bins, are refused", {
  test_of <- function(lower, upper) {
    y <- survival::Surv(lower, upper, type = "interval2")
    goodness_of_fit(fit_mle(y, "gamma", weights = rep(9, length(lower))))
  }
  expect_bad_input(test_of(c(1, 2, 4, 6), c(3, 4, 6, 9)), "\\(1, 3\\], which overlaps")
  expect_bad_input(test_of(c(1, 2, 4, 7), c(2, 4, 6, 7)), "exact value 7")
  expect_bad_input(test_of(c(0, 1, 2), c(1, 2, NA)), "only 3 bins")
})
