days <- data.frame(
  cars, month = rep(1:5, 10), g = factor(rep(c("u", "v", "w"), c(20, 20, 10))),
  size = ordered(rep(c("small", "large"), 25), c("small", "large"))
)

test_that("new rows get the values that they had among the fitted ones", {
  formulas <- c(
    dist ~ cut(speed, 3), dist ~ as.integer(cut(speed, 3)), dist ~ I(speed - mean(speed)),
    dist ~ I(scale(speed)^2), dist ~ base::scale(speed), dist ~ as.integer(g),
    dist ~ as.integer(factor(month * 2)), dist ~ relevel(factor(month), "5"),
    dist ~ I(size > "small"), dist ~ poly(speed, 2, raw = TRUE), dist ~ poly(speed, 2)
  )
  new <- droplevels(days[c(22, 33), ])
  new$size <- as.character(new$size)
  for (formula in formulas) {
    fit <- fit_mle(formula, "norm", days)
    expect_digits(predict(fit, new), fitted(lm(formula, days))[c(22, 33)], 8)
    expect_digits(predict(fit, new[1, ]), fitted(lm(formula, days))[22], 8)
  }
})

test_that("so do an offset, a grouping factor, and variables from outside `data`", {
  fit <- fit_mle(dist ~ 1, "pois", days, offset = log(speed / mean(speed)))
  expect_digits(predict(fit, days[1:2, ], "response"), rep(4 * mean(days$dist) / 15.4, 2), 8)
  fit <- fit_mle(dist ~ (1 | as.integer(cut(speed, 5))), "norm", days)
  expect_digits(predict(fit, days[20:30, ]), fitted(fit)[20:30], 8)
  fit <- with(days, fit_mle(dist ~ cut(speed, 3), "norm"))
  expect_digits(predict(fit, days[20:21, ]), fitted(fit)[20:21], 8)
})

test_that("a term that new rows would change is refused, except in the fitted data", {
  centred <- function(x) x - mean(x)
  formulas <- c(
    dist ~ rank(speed), dist ~ centred(speed), dist ~ ave(speed, g), dist ~ c(0, diff(speed)),
    dist ~ poly(speed, 2)[, 2], dist ~ days$speed
  )
  for (formula in formulas) {
    fit <- fit_mle(formula, "norm", days)
    expect_bad_input(predict(fit, days[1:9, ]), "depends on other rows")
    expect_bad_input(predict(fit, days[c(1, 1:49), ]), "depends on other rows")
    expect_digits(predict(fit, days), fitted(lm(formula, days)), 8)
  }
  fit <- fit_mle(dist ~ cut(speed, 3), "norm", days)
  expect_bad_input(predict(fit, data.frame(speed = 40)), "`cut\\(speed, 3\\)` depends")
  exposure <- days$speed
  expect_bad_input(predict(fit_mle(dist ~ g, "pois", days, offset = log(exposure)), days), "lacks")
})

test_that("a few rows stand for many, also in a source", {
  withr::local_seed(1)
  many <- data.frame(x = runif(24000), y = rnorm(24000))
  formula <- y ~ as.integer(cut(x, 4))
  expected <- fitted(lm(formula, many))[1:3]
  halves <- from_chunks(function(i) if (i <= 2) many[12000 * (i - 1) + 1:12000, ])
  for (data in list(many, halves)) {
    expect_digits(predict(fit_mle(formula, "norm", data), many[1:3, ]), expected, 7)
  }
  fit <- fit_mle(y ~ rank(x), "norm", many, subset = y > -1)
  expect_lt(nrow(fit$companions[[1]]$rows), 1010)
  expect_digits(predict(fit, many)[many$y > -1], fitted(fit), 8)
  expect_bad_input(predict(fit, many[1, ]), "other rows")
})

test_that("emmeans and effects do not work such a term out from their grids", {
  skip_if_not_installed("emmeans")
  skip_if_not_installed("effects")
  fit <- fit_mle(dist ~ I(scale(speed)^2), "norm", days)
  found <- summary(emmeans::emmeans(fit, "speed", at = list(speed = c(4, 25))))
  expect_digits(found$emmean, fitted(fit)[c(1, 50)], 8)
  ranked <- fit_mle(dist ~ rank(speed), "norm", days)
  expect_bad_input(emmeans::emmeans(ranked, "speed", at = list(speed = 4:5)), "other rows")
  expect_bad_input(effects::Effect("speed", ranked), "other rows")
})
