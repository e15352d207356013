skip_if_not_installed("ggeffects")
curve_of <- function(fit, ..., tool = ggeffects::ggpredict) {
  table <- suppressWarnings(suppressMessages(tool(fit, ...)))
  as.data.frame(table)[c("predicted", "conf.low", "conf.high")]
}

test_that("ggpredict() gives a glm()'s means and limits, at any level", {
  pairs <- glm_pairs()
  expect_pairs_agree(pairs[1:2], function(fit) curve_of(fit, "race", 0.8))
  expect_pairs_agree(pairs[4], function(fit) {
    curve_of(fit, c("lwt [100, 150]", "race"), condition = c(years = 2))
  })
  skip_if_not_installed("emmeans")
  expect_pairs_agree(pairs[1], function(fit) curve_of(fit, "race", tool = ggeffects::ggemmeans))
})

test_that("an offset is taken at its variable's mean", {
  pair <- glm_pairs("exposed")[[1]]
  used <- na.omit(awkward_births())
  grid <- data.frame(race = factor(1:3), years = mean(used$years), lwt = 120, age = 25)
  found <- curve_of(pair[[1]], "race", condition = c(lwt = 120, age = 25))
  expect_digits(found$predicted, predict(pair[[2]], grid, "response"), 7)
})

test_that("a logged response is transformed back", {
  found <- curve_of(fit_mle(log(breaks) ~ tension, "norm", warpbreaks), "tension")
  expect_digits(found$predicted, exp(tapply(log(warpbreaks$breaks), warpbreaks$tension, mean)), 8)
})

test_that("extra zeros are left out, taken in or shown, by type", {
  data <- data.frame(g = gl(2, 8), y = c(0, 0, 1, 2, 3, 4, 5, 9, 0, 0, 0, 0, 2, 3, 3, 4))
  fit <- fit_mle(y ~ g, zero_hurdle("gamma"), data, list(zero_prob = ~g))
  expect_digits(curve_of(fit, "g")$predicted, c(4, 3), 8)
  expect_digits(curve_of(fit, "g", type = "zero_inflated")$predicted, c(3, 1.5), 8)
  expect_digits(curve_of(fit, "g", type = "zi_prob")$predicted, c(0.25, 0.5), 8)
  expect_bad_input(curve_of(fit, "g", type = "simulate"), "`type`")
})

test_that("a mixed model is predicted for no group, unless one is asked for", {
  skip_if_not_installed("lme4")
  data <- subjects()
  formula <- distance ~ age + (1 | Subject)
  pair <- list(fit_mle(formula, "norm", data), lme4::lmer(formula, data, REML = FALSE))
  at <- cbind(1, c(8, 12))
  errors <- sqrt(diag(at %*% as.matrix(vcov(pair[[2]])) %*% t(at)))
  found <- ggeffects::ggpredict(pair[[1]], "age [8, 12]", verbose = FALSE)
  expect_digits(found$conf.low, at %*% lme4::fixef(pair[[2]]) - qnorm(0.975) * errors, 5)
  expect_match(attr(found, "constant.values")$Subject, "population")
  expect_digits(
    curve_of(pair[[1]], c("age [8, 12]", "Subject [M01]"), type = "random")$predicted,
    predict(pair[[2]], data.frame(age = c(8, 12), Subject = "M01")), 5
  )
})

test_that("the user's covariance and a factor's levels are used, or refused by an early version", {
  skip_if_not_installed("sandwich")
  pairs <- glm_pairs("weighted")
  ordinal <- fit_mle(Sat ~ Infl, "ordinal", MASS::housing, weights = Freq)
  if (packageVersion("ggeffects") < "2.0.0") {
    expect_bad_input(curve_of(pairs[[1]][[1]], "race", vcov.fun = "vcovHC"), "version 2")
    expect_bad_input(curve_of(ordinal, "Infl"), "version 2")
  } else {
    expect_pairs_agree(pairs, function(fit) curve_of(fit, "race", vcov = "HC0"))
    peer <- MASS::polr(Sat ~ Infl, MASS::housing, Freq)
    expected <- predict(peer, data.frame(Infl = levels(MASS::housing$Infl)), "probs")
    expect_digits(curve_of(ordinal, "Infl")$predicted, t(expected), 4)
  }
})

test_that("a grid with no row that can be predicted is refused", {
  fit <- fit_mle(carb ~ wt + kg, "pois", transform(mtcars, kg = wt * 453.6))
  expect_bad_input(curve_of(fit, "wt [2, 4]"), "cannot estimate `kg`")
})

test_that("ggaverage() gives the mean of a fit with extra zeros, and says how to ask", {
  skip_if_not_installed("ggeffects", "2.0.0")
  skip_if_not_installed("marginaleffects")
  insects <- transform(InsectSprays, count = replace(count, seq(1, 72, 5), 0))
  fit <- fit_mle(count ~ spray, "zipois", insects)
  expect_bad_input(ggeffects::ggaverage(fit, "spray"), "type = \"zero_inflated\"")
  found <- curve_of(fit, "spray", type = "zero_inflated", tool = ggeffects::ggaverage)
  b <- coef(fit)
  expect_digits(found$predicted, exp(b[1] + c(0, b[2:6])) * plogis(-b[7]), 8)
})

test_that("ggemmeans() says why it has no mean for a Weibull", {
  skip_if_not_installed("emmeans")
  fit <- fit_mle(dist ~ speed, "weibull", cars)
  expect_output(ggeffects::ggemmeans(fit, "speed"), "would take `scale` for the mean")
})

test_that("ggeffect() says why an aliased term has no table", {
  skip_if_not_installed("effects")
  fit <- fit_mle(dist ~ speed + twice, "pois", transform(cars, twice = 2 * speed))
  said <- capture.output(
    table <- tryCatch(ggeffects::ggeffect(fit, "speed [5, 10]"), error = function(e) print(e))
  )
  expect_match(toString(said), "cannot estimate `twice`")
  expect_false(is.data.frame(table))
})
