test_that("residuals of continuous values are their Normal scores, even far out", {
  fit <- fit_mle(dist ~ speed, "gamma", cars)
  shape <- exp(coef(fit)[[3]])
  expect_digits(residuals(fit), qnorm(pgamma(cars$dist, shape, shape / fitted(fit))), 9)
  x <- c(-60, -1, 0.5, 70)
  expect_digits(residuals(fit_mle(x, "norm", fixed = list(sd = 1))), x - mean(x), 5)
})

test_that("residuals are standard Normal in every family, censored or truncated", {
  skip_if_not_installed("survival")
  for (family in regression_families) {
    kind <- c("complete", "interval", "truncated")[nchar(family) %% 3 + 1]
    fit <- fit_regression(random_regression(5, family, if (family == "t") 200 else 600, kind))
    expect_gt(ks.test(residuals(fit), pnorm)$p.value, 0.005, label = family)
  }
})

test_that("a count's residual lies within its step, and the random stream is left alone", {
  fit <- fit_mle(breaks ~ tension, "pois", warpbreaks)
  set.seed(1)
  before <- .Random.seed
  place <- pnorm(residuals(fit))
  expect_identical(.Random.seed, before)
  expect_true(all(place > ppois(warpbreaks$breaks - 1, fitted(fit))))
  expect_true(all(place < ppois(warpbreaks$breaks, fitted(fit))))
})

test_that("a regression's draws follow each row's law, in the response's form", {
  fit <- fit_mle(dist ~ speed, "weibull", cars)
  draws <- as.matrix(simulate(fit, 2000, seed = 1))
  expect_digits(rowMeans(draws), fitted(fit), 1.4)
  counts <- simulate(fit_mle(cbind(ncases, ncontrols) ~ agegp, "binom", esoph), seed = 1)$sim_1
  expect_equal(unname(rowSums(counts)), esoph$ncases + esoph$ncontrols)
  expect_s3_class(simulate(fit_mle(supp ~ len, "bernoulli", ToothGrowth), seed = 1)$sim_1, "factor")
})

test_that("the diagnostic plots draw the residuals", {
  fit <- fit_mle(dist ~ speed, "gamma", cars)
  points <- drawn_lines(plot(fit, which = "residuals"))[[1]]
  expect_equal(points[c("x", "y")], list(x = predict(fit), y = residuals(fit)), ignore_attr = TRUE)
  expect_length(drawn(plot(fit))$C_plot_new, 4)
})
