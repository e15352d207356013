skip_if_not_installed("marginaleffects")
withr::local_options(marginaleffects_safe = FALSE)
births <- awkward_births()
figures <- function(result) as.data.frame(result)[c("estimate", "std.error")]

test_that("comparisons, predictions and hypotheses are those of a glm()", {
  pairs <- glm_pairs()
  expect_pairs_agree(pairs, function(fit) figures(marginaleffects::avg_comparisons(fit)), 4)
  expect_pairs_agree(pairs, function(fit) {
    figures(marginaleffects::avg_predictions(fit, by = "race", vcov = "HC1", type = "response"))
  }, 4)
  expect_pairs_agree(pairs[1:2], function(fit) {
    as.data.frame(marginaleffects::predictions(
      fit, marginaleffects::datagrid(race = unique), vcov = ~years, type = "invlink(link)"
    ))[c("estimate", "conf.low")]
  })
  expect_pairs_agree(pairs[3], function(fit) figures(marginaleffects::hypotheses(fit, "b2/b3 = 1")))
})

test_that("the user's options are left alone", {
  fit <- fit_mle(breaks ~ wool, "pois", warpbreaks)
  for (classes in list(NULL, "mine")) {
    withr::local_options(marginaleffects_model_classes = classes)
    marginaleffects::avg_predictions(fit)
    expect_bad_input(marginaleffects::avg_predictions(fit, re.form = NA), "re.form")
    expect_identical(getOption("marginaleffects_model_classes"), classes)
  }
})

test_that("set_coef() moves the predictions of every predictor", {
  fit <- fit_mle(dist ~ speed, "lnorm", cars, list(sdlog = ~speed))
  moved <- marginaleffects::set_coef(fit, c(1, 0.2, -1, 0.01))
  moved <- marginaleffects::set_coef(moved, c(speed = 0.1))
  spreads <- exp(-1 + 0.01 * cars$speed)
  expect_digits(fitted(moved), exp(1 + 0.1 * cars$speed + spreads^2 / 2), 12)
  expect_digits(marginaleffects::get_coef(moved), c(1, 0.1, -1, 0.01), 14)
  expect_bad_input(marginaleffects::set_coef(fit, c(sped = 1)), "`coefs`")
})

test_that("a slope near 0 beside a large mean keeps its standard error", {
  data <- data.frame(x = rep(1:4, 5), y = 1e6 + rep(c(1, -1, -1, 1), 5) * rep(1:5, each = 4))
  found <- marginaleffects::avg_slopes(fit_mle(y ~ x, "norm", data))
  expect_digits(found$std.error, sqrt(vcov(lm(y ~ x, data))[2, 2] * 18 / 20), 4)
})

test_that("a mean has the errors of all its predictors", {
  fit <- fit_mle(bwt ~ race, "lnorm", births, list(sdlog = ~race))
  logs <- split(log(births$bwt), births$race)
  variances <- vapply(logs, function(x) mean((x - mean(x))^2), 0)
  means <- exp(vapply(logs, mean, 0) + variances / 2)
  errors <- means * sqrt((variances + variances^2 / 2) / lengths(logs))
  by_race <- function(...) unlist(figures(marginaleffects::avg_predictions(fit, by = "race", ...)))
  expect_digits(by_race(), c(means, errors), 5)
  expect_digits(by_race(type = "sdlog"), sqrt(c(variances, variances / 2 / lengths(logs))), 5)
})

test_that("other families agree with their peers", {
  skip_if_not_installed("survival")
  skip_if_not_installed("glmmTMB")
  lung <- survival::lung
  life <- survival::Surv(time, status) ~ age + wt.loss
  expect_digits(
    unlist(figures(marginaleffects::avg_slopes(fit_mle(life, "weibull", lung), type = "scale"))),
    unlist(figures(marginaleffects::avg_slopes(survival::survreg(life, lung)))), 3
  )
  housing <- MASS::housing
  ordinal <- list(
    fit_mle(Sat ~ Infl, "ordinal", housing, weights = Freq),
    MASS::polr(Sat ~ Infl, housing, Freq, Hess = TRUE, control = list(reltol = 1e-14))
  )
  expect_pairs_agree(list(ordinal), function(fit) figures(marginaleffects::avg_comparisons(fit)), 3)
  newts <- glmmTMB::Salamanders
  fit <- fit_mle(count ~ mined, "zipois", newts, list(zero_prob = ~DOY))
  peer <- glmmTMB::glmmTMB(count ~ mined, newts, poisson, ~DOY)
  expect_digits(
    unlist(figures(marginaleffects::predictions(fit, newts[1:9, ]))),
    unlist(predict(peer, newts[1:9, ], type = "response", se.fit = TRUE)), 3
  )
})

test_that("aliased, boundary and sampled coefficients leave the errors right", {
  compared <- function(fit, ...) figures(marginaleffects::avg_comparisons(fit, ...))
  plain <- glm(carb ~ wt, poisson, mtcars, epsilon = 1e-13)
  expect_pairs_agree(list(
    list(fit_mle(carb ~ wt, "nbinom", mtcars), plain),
    list(fit_mle(carb ~ wt + I(2 * wt), "pois", mtcars), plain)
  ), compared)
  sampled <- fit_mle(low ~ lwt, "bernoulli", births, weights = count / 7, weight_type = "sampling")
  peer <- glm(low ~ lwt, binomial, births, weights = count, epsilon = 1e-13)
  expect_digits(unlist(compared(sampled)), unlist(compared(peer, vcov = "HC0")), 4)
})

test_that("a mixed model gives what lme4's does, and says what that leaves out", {
  skip_if_not_installed("lme4")
  data <- subjects()
  formula <- distance ~ age + Sex + (1 | Subject)
  pair <- list(fit_mle(formula, "norm", data), lme4::lmer(formula, data, REML = FALSE))
  expect_warning(marginaleffects::avg_predictions(pair[[1]]), "as known")
  for (form in list(NA, NULL)) {
    expect_pairs_agree(list(pair), function(fit) {
      figures(suppressWarnings(marginaleffects::predictions(fit, data[1:6, ], re.form = form)))
    }, 4)
  }
})

test_that("errors that moving the coefficients cannot give are refused", {
  skip_if_not_installed("mgcv")
  smooth <- fit_mle(dist ~ s(speed), "norm", cars)
  expect_bad_input(marginaleffects::avg_slopes(smooth), "s\\(speed\\)")
  expect_digits(marginaleffects::avg_predictions(smooth, vcov = FALSE)$estimate, mean(cars$dist), 6)
  expect_bad_input(marginaleffects::avg_slopes(fit_mle(dist ~ speed, "laplace", cars)), "nonreg")
  limit <- fit_mle(am ~ factor(gear), "bernoulli", mtcars, limit = TRUE)
  expect_bad_input(marginaleffects::avg_predictions(limit), "not finite")
  huge <- fit_mle(carb ~ I(wt * 1e9), "pois", mtcars)
  expect_bad_input(marginaleffects::avg_slopes(huge), "power of 10")
  remote <- fit_mle(carb ~ I(wt + 1e6), "pois", mtcars)
  expect_bad_input(marginaleffects::avg_slopes(remote), "Subtract")
})

test_that("a row that cannot be predicted is not dropped from an average", {
  looms <- subset(warpbreaks, wool != "B" | tension != "H")
  fit <- fit_mle(breaks ~ wool * tension, "pois", looms)
  expect_bad_input(marginaleffects::avg_predictions(fit, variables = "tension"), "woolB:tensionH")
  expect_bad_input(marginaleffects::avg_comparisons(fit), "wool = B, tension = H")
  expect_digits(
    marginaleffects::avg_predictions(fit, by = "tension")$estimate,
    tapply(looms$breaks, looms$tension, mean), 8
  )
  doubled <- transform(mtcars, twice = 2 * wt)
  fit <- fit_mle(carb ~ wt + twice + hp, "pois", doubled)
  expect_bad_input(marginaleffects::avg_slopes(fit), "`twice`")
  expect_bad_input(marginaleffects::avg_comparisons(fit), "`twice`")
  expect_pairs_agree(list(list(fit, glm(carb ~ wt + hp, poisson, doubled))), function(fit) {
    figures(marginaleffects::avg_comparisons(fit, variables = "hp"))
  }, 4)
})

test_that("the inverse link is refused where it is not the mean", {
  for (family in c("lnorm", "weibull")) {
    fit <- fit_mle(dist ~ speed, family, cars)
    expect_bad_input(marginaleffects::avg_predictions(fit, type = "invlink(link)"), "not the mean")
  }
})

test_that("a hypothesis is refused if a coefficient is smaller than the step", {
  error_at <- function(unit) {
    fit <- fit_mle(am ~ I(wt * unit), binomial, mtcars)
    marginaleffects::hypotheses(fit, "-b1 / b2 = 0")$std.error / unit
  }
  dose <- MASS::dose.p(glm(am ~ wt, binomial, mtcars, epsilon = 1e-13))
  expect_digits(error_at(1e4), attr(dose, "SE"), 4)
  expect_bad_input(error_at(1e12), "least step")
})
