many_levels <- function(levels, each) {
  withr::local_seed(1)
  g <- gl(levels, each)
  x <- rnorm(length(g))
  eta <- 1 + x / 2 + rnorm(levels)[g] / 2
  data.frame(
    g, x, h = gl(3, 1, length(g)), y = rnorm(length(g), eta), count = rpois(length(g), exp(eta))
  )
}

test_that("a factor of many levels gives glm's ordinary fit", {
  data <- many_levels(250, 14)
  for (formula in c(count ~ x + g + h + I(2 * x), count ~ 0 + g + offset(x))) {
    fit <- fit_mle(formula, "pois", data)
    peer <- glm(formula, poisson, data, control = list(epsilon = 1e-11))
    peer <- update(peer, start = replace(coef(peer), is.na(coef(peer)), 0))
    expect_false(is.null(fit$absorbed))
    expect_equal(coef(fit), coef(peer), tolerance = 1e-9)
    expect_equal(vcov(fit), vcov(peer), tolerance = 1e-6)
    expect_equal(logLik(fit), logLik(peer), ignore_attr = TRUE)
    expect_equal(fitted(fit), fitted(peer))
    expect_equal(hatvalues(fit), hatvalues(peer), tolerance = 1e-6)
  }
})

test_that("other parameters keep their places, and intervals do not depend on the route", {
  fit <- fit_mle(y ~ g + x, "norm", many_levels(250, 14))
  slow <- replace(fit, "absorbed", list(NULL))
  expect_digits(confint(fit, "x"), confint(slow, "x"), 7)
  expect_digits(diag(solve(information(slow))), diag(vcov(fit)), 6)
})

test_that("beyond the limit of columns the levels are absorbed, as taking out their means does", {
  data <- many_levels(5000, 4)
  fit <- fit_mle(y ~ x + g, "norm", data, reml = FALSE)
  within <- lm(I(y - ave(y, g)) ~ 0 + I(x - ave(x, g)), data)
  expect_digits(coef(fit)[["x"]], coef(within), 9)
  expect_digits(vcov(fit)["x", "x"], vcov(within) * 19999 / 20000, 7)
  expect_digits(residuals(fit, "response"), residuals(within), 8, floor = 1)
  expect_identical(attr(logLik(fit), "df"), 5002L)
  means <- tapply(data$y - coef(within) * data$x, data$g, mean)
  expect_digits(fixef(fit)[c("(Intercept)", "g77")], c(means[1], means[77] - means[1]), 8)
  expect_identical(anova(update(fit, . ~ x), fit)$Df[2], 4999L)
  restricted <- update(fit, reml = TRUE)
  expect_digits(vcov(restricted)["x", "x"], vcov(within) * 19999 / 14999, 6)
  if (requireNamespace("effects", quietly = TRUE)) expect_bad_input(
    effects::Effect("x", fit), "`g`"
  )
  expect_bad_input(predict(fit, data.frame(x = 0, g = "none")), "new level")
  expect_no_mle(fit_mle(y ~ as.integer(g) + g, "norm", data), "cannot be identified")
})

test_that("levels with no counts are named, and are infinite in the limit", {
  data <- many_levels(2500, 2)
  data$count[1:2] <- 0
  totals <- tapply(data$count, data$g, sum)
  expect_no_mle(fit_mle(count ~ x + g, "pois", data), "`g` is \"1\" or .* limit = TRUE")
  fit <- fit_mle(count ~ x + g, "pois", data, limit = TRUE)
  # Given its total, a level's first count is binomial.
  pairs <- matrix(data$count, ncol = 2, byrow = TRUE)
  peer <- glm(
    pairs ~ 0 + I(-diff(data$x)[c(TRUE, FALSE)]), binomial, control = list(epsilon = 1e-14)
  )
  expect_digits(c(coef(fit)[["x"]], vcov(fit)["x", "x"]), c(coef(peer), vcov(peer)), 7)
  expect_identical(list(mle_status(fit), nobs(fit)), list("boundary", 5000))
  expect_identical(sum(fixef(fit) == -Inf), sum(totals == 0))
  expect_digits(tapply(fitted(fit), data$g, sum), totals, 8)
})

test_that("a test among many levels with few rows each is the exact one", {
  data <- many_levels(120, 2)
  fit <- fit_mle(y ~ x + g, "norm", data)
  exact <- drop1(lm(y ~ x + g, data), test = "F")[["Pr(>F)"]]
  expect_digits(drop1(fit, test = "Chisq")[-1, "Pr(>Chi)"], exact[-1], 6)
  expect_digits(anova(fit, update(fit, . ~ x))[2, "Pr(>Chi)"], exact[3], 6)
  expect_digits(anova(fit)[3, "Pr(>Chi)"], exact[3], 6)
})

test_that("levels far out in a logistic's straight tails find their modes", {
  withr::local_seed(5)
  g <- gl(2100, 2)
  x <- stats::rnorm(4200)
  y <- stats::rlogis(4200, x + stats::rnorm(2100, 0, 20)[g])
  fit <- fit_mle(y ~ x + g, "logis", reml = FALSE)
  # By symmetry each level is midway between its two rows.
  half_gap <- function(values) diff(matrix(values, 2))[1, ] / 2
  halves <- fit_mle(half_gap(y) ~ 0 + half_gap(x), "logis")
  expect_digits(coef(fit)[-1], coef(halves), 6)
})
