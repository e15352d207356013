panel <- withr::with_seed(1, {
  g <- gl(2500, 3)
  x <- rnorm(7500)
  eta <- 1 + x / 2 + rnorm(2500)[g] / 2
  data.frame(
    g, x, z = rnorm(7500), y = rnorm(7500, eta), size = rgamma(7500, 3, 3 / exp(eta)),
    count = rnbinom(7500, 4, mu = exp(eta)), won = rbinom(7500, 1, plogis(eta - 1))
  )
})

test_that("absorbed levels give lm's errors and tests by default", {
  fit <- fit_mle(y ~ x + z + g, "norm", panel)
  within <- lm(I(y - ave(y, g)) ~ 0 + I(x - ave(x, g)) + I(z - ave(z, g)), panel)
  errors <- sqrt(diag(vcov(within)) * 7498 / 4998)
  expect_digits(sqrt(diag(vcov(fit)))[c("x", "z")], errors, 6)
  expect_digits(diff(c(confint(fit, "x"))), 2 * qt(0.975, 4998) * errors[1], 3)
  exact <- 2 * pt(-abs(coef(within)[2] / errors[2]), 4998)
  expect_digits(drop1(fit, "z", test = "Chisq")[2, "Pr(>Chi)"], exact, 6)
  expect_digits(anova(update(fit, . ~ . - z), fit)[2, "Pr(>Chi)"], exact, 6)
  expect_bad_input(anova(fit_mle(y ~ x + z, "norm", panel, reml = TRUE), fit), "reml")
})

test_that("absorbed levels do not bias another family's spread", {
  fit <- fit_mle(size ~ x + g, "gamma", panel)
  limits <- exp(confint(fit, "shape:(Intercept)"))
  expect_true(limits[1] < 3 && limits[2] > 3)
  expect_gt(exp(coef(update(fit, reml = FALSE))[["shape:(Intercept)"]]), 4)
  expect_bad_input(drop1(fit), "test_parameter")
  expect_gt(test_parameter(fit, x = 0.5)$p.value, 0.05)
  counts <- fit_mle(count ~ x + g, "nbinom", panel, limit = TRUE)
  expect_digits(exp(coef(counts)[["size:(Intercept)"]]), 4, 0.7)
})

test_that("a logistic model with few rows in each absorbed level has to be asked for", {
  expect_bad_input(fit_mle(won ~ x + g, "bernoulli", panel, limit = TRUE), "\\(1 \\| g\\)")
  expect_gt(coef(fit_mle(won ~ x + g, "bernoulli", panel, limit = TRUE, reml = FALSE))[["x"]], 0.65)
})

test_that("the printout of an ordinary regression says when it has too few rows", {
  expect_output(print(fit_mle(y ~ x + g, "norm", panel[1:180, ])), "3 observations .* too small")
  expect_null(summary(fit_mle(y ~ x + g, "norm", panel[1:60, ]))$crowding)
})

test_that("restricted likelihoods are compared only with the same fixed terms", {
  fit_of <- function(formula, ...) fit_mle(formula, "norm", npk, reml = TRUE, ...)
  with_n <- fit_of(yield ~ N + (1 | block))
  plain <- fit_of(yield ~ N)
  expect_identical(AIC(with_n, plain)$AIC, c(AIC(logLik(with_n)), AIC(logLik(plain))))
  expect_identical(rownames(BIC(with_n, plain)), c("with_n", "plain"))
  expect_identical(AIC(plain, k = 3), 9 - 2 * c(logLik(plain)))
  for (other in list(fit_of(yield ~ P), fit_of(yield ~ N + P), fit_mle(yield ~ N, "norm", npk))) {
    expect_bad_input(AIC(plain, other), "fits 1 and 2 .*reml")
    expect_bad_input(BIC(plain, with_n, other), "fits 1 and 3 .*reml")
  }
  expect_bad_input(AIC(plain, fit_mle(yield ~ N, "lnorm", npk, reml = TRUE)), "families")
  expect_bad_input(extractAIC(plain), "reml")
  skip_if_not_installed("lmtest")
  expect_bad_input(lmtest::lrtest(plain, fit_of(yield ~ N + P)), "reml")
  expect_bad_input(lmtest::lrtest(with_n, "N"), "reml")
  # The variance's null is on the boundary.
  statistic <- 2 * c(logLik(with_n) - logLik(plain))
  expect_digits(
    lmtest::lrtest(plain, with_n)[2, "Pr(>Chisq)"], pchisq(statistic, 1, lower.tail = FALSE) / 2, 8
  )
})

test_that("a coefficient's test under reml keeps the whole model's correction", {
  fit <- fit_mle(mpg ~ wt + hp, "norm", mtcars, reml = TRUE)
  t <- coef(summary(lm(mpg ~ wt + hp, mtcars)))["hp", "t value"]
  expect_digits(test_parameter(fit, hp = 0)$statistic, 29 * log1p(t^2 / 29), 6)
})
