test_that("predictions and their errors are glm()'s", {
  formula <- breaks ~ wool + tension + offset(log(length))
  data <- transform(warpbreaks, length = 1 + seq_along(breaks) / 50)
  fit <- fit_mle(formula, "pois", data)
  reference <- glm(formula, poisson, data, control = list(epsilon = 1e-14))
  new <- data.frame(wool = "B", tension = c("H", "L", NA), length = 1:3)
  for (type in c("link", "response")) {
    expect_equal(
      predict(fit, new, type, se.fit = TRUE), predict(reference, new, type, TRUE)[1:2],
      tolerance = 1e-7
    )
  }
  link <- predict(reference, new, se.fit = TRUE)
  expect_equal(
    predict(fit, new, "response", interval = "confidence", method = "wald")[, "upr"],
    exp(link$fit + qnorm(0.975) * link$se.fit),
    tolerance = 1e-7
  )
  expect_equal(hatvalues(fit), hatvalues(reference), tolerance = 1e-7)
  expect_equal(residuals(fit, "response"), residuals(reference, "response"), tolerance = 1e-7)
})

test_that("each family's mean and quantiles are those of its density", {
  for (family in setdiff(regression_families, "cauchy")) {
    problem <- random_regression(3, family, 200, "complete")
    fit <- fit_regression(problem)
    p <- lapply(row_parameters(problem, pmin(coef(fit), 700)), `[[`, 1)
    law <- reference_laws[[family]]
    quantile <- predict(fit, problem$data[1, ], "quantile", probs = 0.8)
    weighted <- function(x) suppressWarnings(pmax(exp(law$d(x, p)), 0, na.rm = TRUE)) * x
    if (family %in% count_families) {
      mean <- sum(weighted(0:5000)) / if (family == "binom") 20 else 1
      expect_identical(exp(law$p(quantile[[1]] - 1:0, p, TRUE)) >= 0.8, c(FALSE, TRUE))
    } else {
      ends <- c(
        if (family %in% c("exp", "gpd")) 0 else -Inf, quantile, if (family == "beta") 1 else Inf
      )
      mean <- sum(
        sapply(1:2, function(i) integrate(weighted, ends[i], ends[i + 1], rel.tol = 1e-9)$value)
      )
      expect_digits(exp(law$p(quantile, p, TRUE)), 0.8, 9)
    }
    expect_digits(fitted(fit)[1], mean, 6)
  }
  expect_true(all(is.na(fitted(fit_mle(dist ~ speed, "cauchy", cars)))))
})

test_that("a quantile's error is survreg()'s", {
  skip_if_not_installed("survival")
  formula <- survival::Surv(time, status) ~ age + sex
  new <- data.frame(age = c(50, 70), sex = 1:2)
  found <- predict(
    fit_mle(formula, "weibull", survival::lung), new, "quantile", c(0.1, 0.5),
    se.fit = TRUE
  )
  expected <- predict(
    survival::survreg(formula, survival::lung), new, "quantile",
    p = c(0.1, 0.5), se.fit = TRUE
  )
  expect_digits(unlist(found), unlist(expected), 6)
})

test_that("a profile interval for a prediction is that of a recentred intercept", {
  fit <- fit_mle(dist ~ speed, "weibull", cars)
  found <- predict(
    fit, data.frame(speed = 21), "scale",
    interval = "confidence", method = "profile"
  )
  expect_digits(found[2:3], exp(confint(update(fit, . ~ I(speed - 21)), 1)), 8)
})

test_that("new data need only the variables that matter, and known levels", {
  fit <- fit_mle(len ~ dose, "norm", ToothGrowth, list(sd = ~supp))
  expect_digits(predict(fit, data.frame(dose = 2)), sum(coef(fit)[1:2] * 1:2), 12)
  expect_bad_input(predict(fit, data.frame(supp = "tea"), "sd"), "new level \"tea\"")
  expect_bad_input(predict(fit, data.frame(dose = "2")), "dose")
  expect_bad_input(predict(fit, data.frame(supp = "VC")), "dose")
  expect_length(predict(fit, ToothGrowth[0, ]), 0)
})

test_that("a cell that was never seen has no prediction", {
  fit <- fit_mle(breaks ~ wool * tension, "pois", warpbreaks[1:45, ])
  found <- predict(fit, data.frame(wool = "B", tension = c("M", "H")), "response")
  expect_equal(unname(found), c(mean(warpbreaks$breaks[37:45]), NA))
})

test_that("what would be ignored, or taken from the workspace, is refused", {
  speed <- 1:3
  fit <- fit_mle(dist ~ log(speed), "norm", cars)
  expect_bad_input(predict(fit, data.frame(Speed = 10 * speed)), "lacks `log[(]speed")
  expect_bad_input(predict(fit, data.frame(speed = 10), probs = 0.9), "quantile")
  expect_bad_input(predict(fit_mle(precip, "norm")), "no predictors")
})

test_that("a prediction interval is lm()'s for the Normal, with few rows or many", {
  many <- withr::with_seed(
    1, transform(data.frame(wt = runif(3000, 1, 5)), mpg = 40 - 4 * wt + rnorm(3000))
  )
  new <- data.frame(wt = c(2, 3, 40))
  for (data in list(mtcars[1:4, ], mtcars, many)) {
    limits <- function(fit, ...) predict(fit, new, ..., interval = "prediction", level = 0.9)[, 2:3]
    expect_digits(
      limits(fit_mle(mpg ~ wt, "norm", data), "response"), limits(lm(mpg ~ wt, data)), 8
    )
    expect_digits(
      log(limits(fit_mle(mpg ~ wt, "lnorm", data), "response")), limits(lm(log(mpg) ~ wt, data)), 8
    )
  }
})

test_that("prediction intervals from ten rows cover within two points of their level", {
  set.seed(1)
  laws <- list(gamma = c(2, 1), weibull = c(1.5, 1), exp = 1, logis = c(0, 1), pois = 30)
  for (family in names(laws)) {
    law <- reference_laws[[family]]
    covered <- replicate(200, {
      fit <- fit_mle(y ~ x, family, data.frame(x = 1:10, y = law$r(10, laws[[family]])))
      limits <- predict(fit, data.frame(x = 9), "response", interval = "prediction")[2:3]
      diff(exp(law$p(limits - c(family == "pois", 0), laws[[family]], TRUE)))
    })
    expect_lt(abs(mean(covered) - 0.95), 0.02)
  }
})

test_that("confidence limits are the profile's by default, for few rows and for many", {
  data <- withr::with_seed(1, transform(
    data.frame(x = rnorm(4000), rare = 1:4000 <= 12), y = rpois(4000, exp(x / 2))
  ))
  fit <- fit_mle(y ~ x + rare, "pois", data)
  all <- predict(fit, interval = "confidence")
  for (row in c(1, 20, 999, which.max(data$x))) {
    centred <- fit_mle(y ~ I(x - x[row]) + I(rare - rare[row]), "pois", data)
    expected <- confint(centred, 1)
    expect_digits(predict(fit, data[row, ], interval = "confidence")[2:3], expected, 7)
    expect_lt(max(abs(all[row, 2:3] - expected)), 1e-3 * diff(c(expected)))
  }
})

test_that("a level that stands for NA is predicted like any other", {
  rows <- data.frame(y = c(1, 2, 4, 5, 8, 9), g = addNA(factor(c("a", "a", "b", "b", NA, NA))))
  fit <- fit_mle(y ~ g, "norm", rows)
  expect_digits(predict(fit, rows[c(1, 6), ]), c(1.5, 8.5), 12)
})
