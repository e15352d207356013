formula <- breaks ~ wool + tension
fit <- fit_mle(formula, "pois", warpbreaks)
reference <- glm(formula, poisson, warpbreaks, control = list(epsilon = 1e-14))
expect_as_glm <- function(tool) expect_equal(tool(fit), tool(reference), tolerance = 1e-6)

by_family <- fit_mle(rivers, "lnorm")
by_function <- fit_mle(
  function(meanlog, sdlog) dlnorm(rivers, meanlog, sdlog, log = TRUE),
  list(meanlog = 5, sdlog = 1),
  lower = c(sdlog = 0)
)

test_that("sandwich gives what it gives for a glm()", {
  skip_if_not_installed("sandwich")
  expect_as_glm(function(fit) c(sandwich::estfun(fit)))
  expect_as_glm(sandwich::vcovHC)
  expect_as_glm(sandwich::vcovHAC)
  expect_as_glm(function(fit) sandwich::vcovCL(fit, cluster = rep(1:9, 6), type = "HC0"))
  expect_equal(vcov(fit, "sandwich"), sandwich::sandwich(reference), tolerance = 1e-6)
})

test_that("the sandwich of a Normal's parameters comes from the data's moments", {
  skip_if_not_installed("sandwich")
  centred <- log(rivers) - mean(log(rivers))
  sd <- sqrt(mean(centred^2))
  expected <- crossprod(cbind(centred, (centred^2 - sd^2) / (2 * sd))) / length(rivers)^2
  for (fit in list(by_family, by_function)) {
    expect_digits(vcov(fit, "sandwich"), expected, 8)
    expect_digits(sandwich::sandwich(fit), expected, 8)
  }
  expect_bad_input(vcov(fit_mle(sufficient_stats(rivers, "lnorm")), "sandwich"), "each observation")
})

test_that("clusters line up with the rows that were used", {
  skip_if_not_installed("sandwich")
  skip_if_not_installed("survival")
  formula <- survival::Surv(time, status) ~ age + wt.loss
  fit <- fit_mle(formula, "weibull", survival::lung, subset = !is.na(inst))
  robust <- survival::survreg(formula, survival::lung, subset = !is.na(inst), cluster = inst)
  found <- sandwich::vcovCL(fit, cluster = ~inst, type = "HC0", cadjust = FALSE)
  expect_digits(diag(found), diag(vcov(robust)), 5)
})

test_that("lmtest and car work on every kind of fit", {
  skip_if_not_installed("lmtest")
  skip_if_not_installed("car")
  expect_as_glm(function(fit) lmtest::coeftest(fit)[, 1:4])
  expect_as_glm(function(fit) lmtest::waldtest(fit, update(fit, . ~ wool), test = "Chisq")$Chisq)
  expect_as_glm(function(fit) car::linearHypothesis(fit, "tensionM = tensionH")$Chisq)
  for (fit in list(by_family, by_function)) {
    expect_digits(lmtest::coeftest(fit)[, 2], std_errors(by_family), 8)
    expect_digits(
      car::linearHypothesis(fit, "sdlog = 1")$Chisq[2], (coef(fit)[2] - 1)^2 / vcov(fit)[2, 2], 10
    )
    expect_digits(
      car::deltaMethod(fit, "exp(meanlog)")$SE, exp(coef(fit)[1]) * std_errors(fit)[1], 10
    )
  }
  small <- fit_mle(rivers, "lnorm", fixed = list(sdlog = 1))
  expect_digits(
    lmtest::lrtest(small, by_family)$Chisq[2], 2 * (logLik(by_family) - logLik(small)), 10
  )
})

test_that("broom's verbs give glm()'s tables", {
  skip_if_not_installed("broom")
  expect_as_glm(function(fit) broom::tidy(fit, exponentiate = TRUE))
  expect_as_glm(function(fit) unlist(broom::glance(fit)[c("logLik", "AIC", "BIC", "nobs")]))
  expect_as_glm(
    function(fit) unname(broom::augment(fit, newdata = warpbreaks[5:9, ], se_fit = TRUE)$.se.fit)
  )
  expect_equal(broom::tidy(by_function, conf.int = TRUE)$conf.low, unname(confint(by_family)[, 1]))
  gappy <- fit_mle(Ozone ~ Temp, "gamma", airquality)
  expect_identical(is.na(broom::augment(gappy, airquality)$.resid), is.na(airquality$Ozone))
})

test_that("emmeans averages any predictor", {
  skip_if_not_installed("emmeans")
  means <- function(fit, ...) summary(emmeans::emmeans(fit, "tension", type = "response", ...))
  expect_as_glm(function(fit) unname(unlist(means(fit)[2:3])))
  spreads <- fit_mle(breaks ~ tension, "norm", warpbreaks, list(sd = ~tension))
  expected <- tapply(warpbreaks$breaks, warpbreaks$tension, sd) * sqrt(17 / 18)
  expect_digits(means(spreads, parameter = "sd")$sd, expected, 8)
  gappy <- fit_mle(breaks ~ wool * tension, "pois", warpbreaks[1:45, ])
  expect_identical(is.na(suppressMessages(means(gappy))[[2]]), c(FALSE, FALSE, TRUE))
})

test_that("other parameters, even on the boundary, do not get in the way", {
  skip_if_not_installed("sandwich")
  skip_if_not_installed("car")
  for (type in c("HC1", "HC3")) {
    robust <- sandwich::vcovHC(fit_mle(dist ~ speed, "norm", cars), type = type)
    expect_equal(robust[1:2, 1:2], sandwich::vcovHC(lm(dist ~ speed, cars), type = type))
  }
  edge <- fit_mle(carb ~ wt, "nbinom", mtcars)
  expect_digits(
    car::linearHypothesis(edge, "wt = 0")$Chisq[2], coef(edge)[2]^2 / vcov(edge)[2, 2], 10
  )
  expect_digits(car::deltaMethod(edge, "2 * wt")$SE, 2 * edge$std_error[2], 10)
})
