skip_if_not_installed("DHARMa")
simulated <- function(fit, ...) suppressWarnings(DHARMa::simulateResiduals(fit, ...))

test_that("the same draws give a glm()'s residuals", {
  parts <- c("observedResponse", "fittedPredictedResponse", "fittedResiduals", "scaledResiduals")
  expect_pairs_agree(glm_pairs(-1), function(fit) simulated(fit, 30)[parts])
  pair <- list(fit_mle(carb ~ wt, "pois", mtcars), glm(carb ~ wt, poisson, mtcars))
  expect_pairs_agree(list(pair), function(fit) simulated(fit, 3, refit = TRUE)$refittedFixedEffects)
})

test_that("a row counts as often as its weight, and missing rows not at all", {
  births <- awkward_births()
  fit <- fit_mle(ftv ~ age, "pois", births, weights = count, na.action = na.exclude)
  each <- na.omit(births[rep(seq_len(nrow(births)), births$count), ])
  expect_pairs_agree(
    list(list(fit, glm(ftv ~ age, poisson, each))), function(fit) simulated(fit, 30)$scaledResiduals
  )
})

test_that("the residuals follow a spread that varies", {
  fit <- fit_mle(dist ~ speed, "norm", cars, list(sd = ~speed))
  at <- cbind(1, cars$speed)
  expected <- pnorm(cars$dist, at %*% coef(fit)[1:2], exp(at %*% coef(fit)[3:4]))
  expect_lt(max(abs(simulated(fit, 2000)$scaledResiduals - expected)), 0.05)
})

test_that("random effects are kept or drawn anew, as asked", {
  skip_if_not_installed("DHARMa", "0.5.0")
  fit <- fit_mle(distance ~ age + (1 | Subject), "norm", subjects())
  variance <- function(...) mean(apply(simulated(fit, 300, ...)$simulatedResponse, 1, var))
  parts <- as.data.frame(VarCorr(fit))$vcov
  expect_equal(variance(), parts[2], tolerance = 0.05)
  expect_equal(variance("unconditional"), sum(parts), tolerance = 0.05)
  expect_digits(DHARMa::getFitted(fit), fitted(lm(distance ~ age, subjects())), 6)
})

test_that("data that a simulation does not mimic are refused", {
  skip_if_not_installed("survival")
  lives <- fit_mle(survival::Surv(time, status) ~ age, "weibull", survival::lung)
  expect_bad_input(simulated(lives), "censored")
  sampled <- fit_mle(carb ~ hp, "pois", mtcars, weights = wt, weight_type = "sampling")
  expect_bad_input(simulated(sampled), "`weights`")
})

test_that("refits leave out the rows that na.exclude() does", {
  births <- awkward_births()
  fit <- fit_mle(ftv ~ age, "pois", births, na.action = na.exclude)
  expect_pairs_agree(list(list(fit, glm(ftv ~ age, poisson, births))), function(fit) {
    DHARMa::testDispersion(simulated(fit, 5, refit = TRUE), plot = FALSE)$statistic
  })
})
