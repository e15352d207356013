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

births <- transform(MASS::birthwt, race = factor(race), w = 1 + seq_along(low) %% 3)
births$age[1:4] <- NA
# Each pair is a fit and its glm(): with weights and NA, with trials, and with an offset.
pairs_with_glm <- list(
  list(
    fit_mle(low ~ race + poly(lwt, 2) + age, "bernoulli", births, weights = w),
    glm(low ~ race + poly(lwt, 2) + age, binomial, births, weights = w, epsilon = 1e-14)
  ),
  list(
    fit_mle(cbind(ftv, 7 - ftv) ~ race + log(lwt), "binom", births),
    glm(cbind(ftv, 7 - ftv) ~ race + log(lwt), binomial, births, epsilon = 1e-14)
  ),
  list(
    fit_mle(ftv ~ race + lwt, "pois", births, offset = log(w), subset = bwt > 1500),
    glm(ftv ~ race + lwt, poisson, births, offset = log(w), subset = bwt > 1500, epsilon = 1e-14)
  )
)
expect_all_as_glm <- function(tool) {
  for (pair in pairs_with_glm) {
    expect_digits(unlist(tool(pair[[1]])), unlist(tool(pair[[2]])), 5, floor = 1e-6)
  }
}

test_that("a covariance of the user's own is used wherever it is given", {
  for (package in c("sandwich", "lmtest", "car", "broom", "emmeans")) skip_if_not_installed(package)
  site <- rep(1:9, 6)
  robust <- sandwich::vcovCL(reference, cluster = site)
  for (given in list(robust, unname(robust), function(fit) sandwich::vcovCL(fit, cluster = site))) {
    table <- broom::tidy(fit, conf.int = TRUE, vcov = given)
    expect_digits(table$std.error, sqrt(diag(robust)), 6)
    expect_digits(table$conf.low, lmtest::coefci(reference, vcov. = robust)[, 1], 6)
  }
  expect_bad_input(broom::tidy(fit, vcov = diag(3)), "`vcov` must be")
  expect_bad_input(broom::tidy(fit, TRUE, conf.method = "profile", vcov = robust), "conf.method")
  expect_bad_input(lmtest::coeftest(fit, cluster = site), "`cluster` has no use")
  expect_as_glm(function(fit) lmtest::coeftest(fit, sandwich::vcovCL, cluster = site)[, 1:4])
  expect_as_glm(function(fit) {
    summary(emmeans::emmeans(fit, "wool", vcov. = sandwich::vcovCL, cluster = site))$SE
  })
  expect_all_as_glm(function(fit) {
    c(
      car::linearHypothesis(fit, "race2 = race3", vcov. = sandwich::vcovHC)$Chisq[2],
      car::deltaMethod(fit, "race2 / race3", vcov. = sandwich::vcovHC)$SE
    )
  })
  expect_all_as_glm(function(fit) weights(fit, "working"))
})

test_that("sandwich counts each observation of a fit from counts", {
  skip_if_not_installed("sandwich")
  expect_digits(sandwich::sandwich(bernoulli_mle(830, 921)), 830 * 91 / 921^3, 10)
  deaths <- c(109, 65, 22, 3, 1)
  counted <- fit_mle(0:4, "pois", weights = deaths)
  each <- rep(0:4, deaths)
  expect_digits(sandwich::sandwich(counted, adjust = TRUE), var(each) / 200, 10)
  expect_digits(sandwich::vcovCL(counted), var(each) / 200, 10)
  expect_bad_input(sandwich::NeweyWest(counted, 2), "no order")
  expect_bad_input(sandwich::sandwich(bernoulli_mle(1e8, 1e9)), "vcov\\(type")
})

test_that("emmeans has a glm()'s means with weights, trials and offsets", {
  skip_if_not_installed("emmeans")
  expect_all_as_glm(function(fit) {
    lapply(c("equal", "proportional"), function(weights) {
      summary(emmeans::emmeans(fit, ~1, type = "response", weights = weights))[2:3]
    })
  })
})

test_that("each predictor has its own offset and transformation in emmeans", {
  skip_if_not_installed("emmeans")
  skip_if_not_installed("survival")
  means <- function(fit, ...) summary(emmeans::emmeans(fit, "race", type = "response", ...))[[2]]
  by_race <- function(x, f) tapply(x, births$race, f)
  spread <- function(x) sqrt(mean((x - mean(x))^2))
  logged <- fit_mle(log(bwt) ~ race, "norm", births, list(sd = ~race))
  expect_digits(means(logged), exp(by_race(log(births$bwt), mean)), 9)
  expect_digits(means(logged, parameter = "sd"), by_race(log(births$bwt), spread), 9)
  lognormal <- fit_mle(bwt ~ race, "lnorm", births, list(sdlog = ~race))
  expect_digits(means(lognormal), exp(by_race(log(births$bwt), mean)), 9)
  expect_digits(means(lognormal, parameter = "sdlog"), by_race(log(births$bwt), spread), 9)

  in_formula <- fit_mle(bwt ~ race + offset(lwt), "norm", births, list(sd = ~race))
  for (fit in list(in_formula, update(in_formula, bwt ~ race, offset = lwt))) {
    expect_digits(means(fit, parameter = "sd"), by_race(births$bwt - births$lwt, spread), 9)
  }
  own <- fit_mle(bwt ~ race, "norm", births, list(sd = ~ offset(log(w))))
  expect_digits(means(own), coef(lm(bwt ~ 0 + race, births, weights = w^-2)), 8)

  life <- survival::Surv(bwt, smoke == 0) ~ race
  reference <- survival::survreg(life, births)
  expected <- predict(reference, data.frame(race = factor(1:3)))
  fit <- fit_mle(life, "weibull", births)
  expect_digits(means(fit), expected, 6)
  ratios <- summary(pairs(emmeans::emmeans(fit, "race", type = "response")))$ratio
  expect_digits(ratios, expected[c(1, 1, 2)] / expected[c(2, 3, 3)], 6)
})

test_that("geom_smooth() draws the mean response, and its band", {
  skip_if_not_installed("ggplot2")
  curve <- function(method, family, y) {
    layer <- ggplot2::geom_smooth(
      method = method, formula = y ~ x, method.args = list(family = family)
    )
    plot <- ggplot2::ggplot(data.frame(x = births$lwt, y), ggplot2::aes(x, y)) + layer
    ggplot2::layer_data(plot)[c("x", "y", "ymin", "ymax", "se")]
  }
  expect_equal(
    curve(fit_mle, "bernoulli", births$low), curve(glm, "binomial", births$low), tolerance = 1e-4
  )
  line <- lm(log(bwt) ~ lwt, births)
  drawn <- curve(fit_mle, "lnorm", births$bwt)
  expect_digits(drawn$y, exp(predict(line, data.frame(lwt = drawn$x)) + mean(resid(line)^2) / 2), 9)
})

test_that("effects draws a mean as it does a glm()'s, and refuses another parameter", {
  skip_if_not_installed("effects")
  skip_if_not_installed("sandwich")
  withr::local_environment(list2env(list(births = births)), name = "births")
  expect_all_as_glm(function(fit) as.data.frame(effects::Effect(c("race", "lwt"), fit))[-(1:2)])
  expect_all_as_glm(function(fit) effects::Effect("race", fit, vcov. = sandwich::vcovHC)$se)
  expect_all_as_glm(function(fit) effects::Effect("lwt", fit, residuals = TRUE)$residuals)
  expect_all_as_glm(function(fit) lapply(effects::predictorEffects(fit), `[[`, "upper"))
  gamma <- fit_mle(bwt ~ race, "gamma", births)
  means <- as.data.frame(effects::allEffects(gamma)[[1]])$fit
  expect_digits(means, tapply(births$bwt, births$race, mean), 9)
  expect_bad_input(effects::Effect("race", update(gamma, family = "weibull")), "`scale`")
})

test_that("rows that the fit left out stay out, in other packages too", {
  for (package in c("effects", "sandwich", "emmeans")) skip_if_not_installed(package)
  cars <- transform(mtcars, gappy = ifelse(wt > 3.3, NA, hp))
  fit <- fit_mle(mpg ~ wt + qsec, "norm", cars, parameters = list(sd = ~gappy))
  at_mean <- data.frame(qsec = 18, wt = mean(cars$wt[cars$wt <= 3.3]))
  effect <- effects::Effect("qsec", fit, xlevels = list(qsec = c(18, 19)))
  expect_digits(effect$fit[1], predict(fit, at_mean), 10)
  expect_bad_input(effects::Effect("qsec", fit, parameter = "sd"), "`parameter`")
  expect_bad_input(sandwich::vcovBS(fit), "wrong ones")
  expect_digits(summary(emmeans::emtrends(fit, ~1, "wt"))[[2]], coef(fit)[["wt"]], 8)
})

test_that("a factor with contrasts can be dropped", {
  summed <- update(fit, contrasts = list(wool = "contr.sum"))
  expect_equal(coef(update(summed, . ~ tension)), coef(update(reference, . ~ tension)))
})

test_that("a model matrix with entries that are 0 but for rounding has a glm()'s robust errors", {
  skip_if_not_installed("sandwich")
  births <- transform(MASS::birthwt, ftv = ordered(pmin(ftv, 2)), month = seq_along(low))
  for (formula in c(low ~ ftv * lwt, low ~ sin(2 * pi * month / 12) + lwt)) {
    peer <- glm(formula, binomial, births, epsilon = 1e-14)
    pair <- list(fit_mle(formula, binomial, births), peer)
    expect_pairs_agree(list(pair), function(fit) diag(sandwich::vcovHC(fit)))
    expect_pairs_agree(list(pair), function(fit) {
      diag(sandwich::vcovCL(fit, births$month, type = "HC2"))
    })
  }
})

test_that("sigma() is a Normal regression's one standard deviation", {
  peer <- nlme::gls(dist ~ speed, cars, method = "ML")
  expect_digits(sigma(fit_mle(dist ~ speed, "norm", cars)), sigma(peer), 8)
  expect_identical(sigma(fit_mle(dist ~ speed, "norm", cars, fixed = list(sd = 3))), 3)
  for (sd in c(~speed, ~ offset(log(speed)))) {
    expect_bad_input(sigma(fit_mle(dist ~ speed, "norm", cars, parameters = list(sd = sd))), "coef")
  }
})

test_that("emmeans adjusts for bias by sigma() only about the main predictor", {
  skip_if_not_installed("emmeans")
  fit <- fit_mle(dist ~ speed, "lnorm", cars)
  sigma_of <- function(...) emmeans::ref_grid(fit, ...)@misc$sigma
  expect_digits(sigma_of(), sqrt(mean(residuals(lm(log(dist) ~ speed, cars))^2)), 8)
  expect_false(any(is.finite(sigma_of(parameter = "sdlog"))))
})
