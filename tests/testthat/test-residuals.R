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

test_that("Pearson residuals of other families are in their own standard deviations", {
  pearson <- function(fit, y, mean, variance) {
    expect_digits(residuals(fit, "pearson"), (y - mean) / sqrt(variance), 6, floor = 1)
  }
  fit <- fit_mle(dist ~ speed, "weibull", cars)
  moment <- function(k) exp(k * predict(fit)) * gamma(1 + k / exp(coef(fit)[[3]]))
  pearson(fit, cars$dist, moment(1), moment(2) - moment(1)^2)
  fit <- fit_mle(dist ~ speed, "laplace", cars)
  pearson(fit, cars$dist, predict(fit), 2 * exp(2 * coef(fit)[[3]]))
  fit <- fit_mle(count ~ spray, "zipois", InsectSprays)
  extra <- plogis(coef(fit)[[7]]) * exp(predict(fit))
  pearson(fit, InsectSprays$count, fitted(fit), fitted(fit) * (1 + extra))
  fit <- fit_mle(count ~ spray, "tweedie", InsectSprays, fixed = list(power = 1.4))
  pearson(fit, InsectSprays$count, fitted(fit), exp(coef(fit)[[7]]) * fitted(fit)^1.4)
  fit <- fit_mle(carb ~ wt, "pois", mtcars, truncation = c(0, Inf))
  mean <- fitted(fit) / -expm1(-fitted(fit))
  pearson(fit, mtcars$carb, mean, mean * (1 + fitted(fit) - mean))
})

test_that("deviance residuals of other families have their closed forms, in any units", {
  for (unit in c(1e-20, 1, 1e20)) {
    fit <- fit_mle(I(unit * dist) ~ speed, "norm", cars, parameters = list(sd = ~speed))
    expect_digits(residuals(fit, "deviance"), residuals(fit), 7, floor = 1)
  }
  # The geometric is the negative binomial of size 1, and its predictor falls as the counts rise.
  expect_digits(
    residuals(fit_mle(count ~ spray, "geom", InsectSprays), "deviance"),
    residuals(fit_mle(count ~ spray, "nbinom", InsectSprays, fixed = list(size = 1)), "deviance"),
    7, floor = 1
  )
})

test_that("closed forms of the variance agree with integrals of the density", {
  for (family in c("beta", "t", "skewnorm")) {
    fixed <- if (family == "t") list(df = 6)
    fit <- fit_mle(I(Fertility / 100) ~ Education, family, swiss, fixed = fixed)
    density <- function(y) exp(core_log_density(members_of(fit, swiss[1, ]), y, everywhere))
    ends <- if (family == "beta") 0:1 else c(-Inf, Inf)
    mean <- fitted(fit)[[1]]
    variance <- integrate(function(y) (y - mean)^2 * density(y), ends[1], ends[2], rel.tol = 1e-10)
    expect_digits(residuals(fit, "pearson")[1], (0.802 - mean) / sqrt(variance$value), 7)
  }
})

test_that("the Tweedie's deviance residuals have their closed form, at zero too", {
  fit <- fit_mle(count ~ spray, "tweedie", InsectSprays, fixed = list(power = 1.5, phi = 1))
  y <- InsectSprays$count
  expected <- 2 * (sqrt(y) - sqrt(fitted(fit))) / fitted(fit)^0.25
  expect_digits(residuals(fit, "deviance"), expected, 6, floor = 1)
})

test_that("with late entry, the exponential's deviance residuals are those of Poisson exposures", {
  skip_if_not_installed("survival")
  fit <- fit_mle(survival::Surv(start, stop, event) ~ age, "exp", survival::heart)
  peer <- glm(event ~ age + offset(log(stop - start)), poisson, survival::heart, epsilon = 1e-14)
  expect_digits(residuals(fit, "deviance"), -residuals(peer), 6, floor = 1)
  expect_bad_input(residuals(fit, "pearson"), "censored")
  # The exponential forgets, even where its density underflows.
  later <- update(fit, survival::Surv(start + 1e4, stop + 1e4, event) ~ .)
  expect_digits(residuals(later, "deviance"), -residuals(peer), 5, floor = 1)
})

test_that("a mixed model's residuals are given its effects, as lme4's are", {
  skip_if_not_installed("lme4")
  formula <- cbind(incidence, size - incidence) ~ period + (1 | herd)
  fit <- fit_mle(formula, "binom", lme4::cbpp, integration = "laplace")
  peer <- lme4::glmer(formula, lme4::cbpp, binomial, lme4::glmerControl(tolPwrss = 1e-12))
  for (type in c("pearson", "deviance")) {
    expect_digits(residuals(fit, type), residuals(peer, type), 3, floor = 1)
  }
})

test_that("a residual that does not exist is refused", {
  expect_bad_input(residuals(fit_mle(dist ~ speed, "cauchy", cars), "pearson"), "variance")
  expect_bad_input(residuals(fit_mle(dist ~ speed, "weibull", cars), "working"), "working")
  hurdle <- fit_mle(count ~ spray, zero_hurdle("pois"), InsectSprays)
  expect_bad_input(residuals(hurdle, "deviance"), "no deviance residual")
})

test_that("a row whose density underflows has its deviance residual", {
  data <- data.frame(y = c(rep(1:3, 20), 400), x = c(rep(0:1, 30), 0))
  fit <- fit_mle(y ~ x, "pois", data, truncation = c(0, Inf))
  loglik <- function(rate) dpois(400, rate, log = TRUE) - log(-expm1(-rate))
  rate <- exp(coef(fit)[[1]])
  expect_identical(dpois(400, rate), 0)
  expect_digits(residuals(fit, "deviance")[61], sqrt(2 * (loglik(400) - loglik(rate))), 8)
})
