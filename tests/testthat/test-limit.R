tight <- list(epsilon = 1e-14, maxit = 100)

counts <- data.frame(
  site = gl(4, 5, labels = c("a", "b", "c", "d")), x = rep(c(-2, -1, 0, 1, 3), 4),
  y = c(2, 1, 4, 3, 9, 0, 0, 0, 0, 0, 1, 0, 2, 2, 5, 0, 3, 1, 1, 4)
)

# The deviance of a glm() in which these columns times a value are an offset.
held_glm <- function(formula, family, data, column, value) {
  data$held <- column * value
  suppressWarnings(deviance(glm(formula, family, data, offset = held, control = tight)))
}

test_that("a level with no events is named, and the limit leaves the rest as they are", {
  expect_no_mle(fit_mle(y ~ site + x, "pois", counts), "`site` is \"b\".*limit = TRUE")
  expect_no_mle(fit_mle(y ~ ordered(site) + x, "pois", counts), "`ordered\\(site\\)` is \"b\"")
  fit <- fit_mle(y ~ site + x, "pois", counts, limit = TRUE)
  rest <- glm(y ~ site + x, poisson, counts, subset = site != "b", control = tight)
  kept <- names(coef(rest))
  expect_identical(mle_status(fit), "boundary")
  expect_identical(coef(fit)[["siteb"]], -Inf)
  expect_digits(c(coef(fit)[kept], logLik(fit)), c(coef(rest), logLik(rest)), 8)
  expect_digits(vcov(fit)[kept, kept], vcov(rest), 6, floor = 1e-3)
  expect_identical(attr(logLik(fit), "df"), 5L)
  expect_digits(
    confint(fit, kept), confint(fit_mle(y ~ site + x, "pois", counts, subset = site != "b")), 7
  )

  limits <- confint(fit, "siteb")
  expect_identical(limits[1], -Inf)
  others <- y ~ I(site == "c") + I(site == "d") + x
  excess <- function(value) {
    held_glm(others, poisson, counts, counts$site == "b", value) - deviance(rest)
  }
  expect_digits(excess(limits[2]), qchisq(0.95, 1), 6)
  expect_digits(test_parameter(fit, siteb = 0)$statistic, excess(0), 7)
  reference <- suppressWarnings(
    drop1(glm(y ~ site + x, poisson, counts, control = tight), test = "Chisq")
  )
  expect_digits(drop1(fit, test = "Chisq")$LRT[-1], reference$LRT[-1], 6)
  expect_output(print(fit), "-Inf +NA +-Inf to")
  expect_true(all(is.finite(residuals(fit))))
})

test_that("predictions are those of the limit, whichever level is the reference", {
  new <- data.frame(site = c("b", "c"), x = 0)
  fits <- lapply(c("a", "b"), function(first) {
    fit_mle(y ~ site + x, "pois", transform(counts, site = relevel(site, first)), limit = TRUE)
  })
  expect_identical(unname(coef(fits[[2]])[1:4]), c(-Inf, Inf, Inf, Inf))
  found <- lapply(fits, predict, new, "response", interval = "confidence")
  expect_identical(unname(found[[1]][1, 1:2]), c(0, 0))
  expect_digits(found[[2]], found[[1]], 6)
  expect_digits(found[[1]][1, 3], exp(confint(fits[[2]], 1)[2]), 6)
  rest <- glm(y ~ site + x, poisson, counts, subset = site != "b", control = tight)
  expect_digits(
    predict(fits[[2]], new, se.fit = TRUE)$se.fit[2], predict(rest, new[2, ], se.fit = TRUE)$se.fit,
    6
  )
})

test_that("complete separation has one-sided intervals, in any units", {
  for (unit in c(1, 1e-8, 1e8)) {
    data <- data.frame(
      dose = c(1:4, 4.01, 6:8) * unit, z = c(1, -1, 0, 2, 2, -1, 0, 1), y = rep(0:1, each = 4)
    )
    expect_no_mle(fit_mle(y ~ dose, "bernoulli", data), "limit = TRUE")
    fit <- fit_mle(y ~ dose, "bernoulli", data, limit = TRUE)
    expect_identical(unname(coef(fit)), c(-Inf, Inf))
    expect_lt(abs(logLik(fit)), 1e-9)
    limits <- confint(fit, "dose")
    expect_identical(limits[2], Inf)
    expect_digits(held_glm(y ~ 1, binomial, data, data$dose, limits[1]), qchisq(0.95, 1), 6)
    expect_identical(unname(fitted(fit)), as.double(data$y))
  }
  # Any slope in z can be made up for.
  both <- fit_mle(y ~ dose + z, "bernoulli", data, limit = TRUE)
  expect_identical(coef(both)[["z"]], NA_real_)
  expect_identical(c(confint(both, "z")), c(-Inf, Inf))
  expect_bad_input(bayes_posterior(both), "not finite")
})

test_that("a group can be at the Poisson limit", {
  fit <- function(...) fit_mle(count ~ spray, "nbinom", InsectSprays, list(size = ~spray), ...)
  expect_no_mle(fit(), "`size:sprayE` goes to Inf.*limit = TRUE")
  limit <- fit(limit = TRUE)
  each <- lapply(split(InsectSprays$count, InsectSprays$spray), fit_mle, "nbinom")
  sprays <- data.frame(spray = names(each))
  expect_digits(logLik(limit), sum(vapply(each, logLik, 0)), 9)
  sizes <- predict(limit, sprays, "size", interval = "confidence")
  expect_digits(
    sizes, t(vapply(each, function(one) c(coef(one)[1], confint(one, 1)), numeric(3))), 5
  )
})

test_that("a group with no failures has a lower limit on its life", {
  skip_if_not_installed("survival")
  data <- data.frame(
    hours = c(3, 9, 4, 12, 7, 10, 10, 8), failed = rep(1:0, c(5, 3)), new = rep(0:1, c(5, 3))
  )
  for (family in c("weibull", "lnorm")) {
    fit <- fit_mle(survival::Surv(hours, failed) ~ new, family, data, limit = TRUE)
    expect_digits(coef(fit)[-2], coef(fit_mle(hours ~ 1, family, data[1:5, ])), 7)
    data$held <- confint(fit, "new")[1] * data$new
    held <- survival::survreg(
      survival::Surv(hours, failed) ~ offset(held), data, dist = sub("lnorm", "lognormal", family)
    )
    expect_digits(2 * (logLik(fit) - logLik(held)), qchisq(0.95, 1), 5)
  }
})

test_that("a limit changes no fit that exists, excuses no spike, and is saved whole", {
  expect_identical(
    coef(fit_mle(am ~ wt, "bernoulli", mtcars, limit = TRUE)),
    coef(fit_mle(am ~ wt, "bernoulli", mtcars))
  )
  expect_no_mle(fit_mle(I(2 * x) ~ x, "norm", counts, limit = TRUE), "exactly")
  fit <- fit_mle(y ~ site + x, "pois", counts, limit = TRUE)
  expect_identical(confint(unserialize(serialize(fit, NULL))), confint(fit))
})

test_that("robust errors and weighted tests do not depend on which level is at the limit", {
  skip_if_not_installed("sandwich")
  skip_if_not_installed("car")
  rest <- glm(y ~ site + x, poisson, counts, subset = site != "b", control = tight)
  tests <- vapply(c("a", "b"), function(first) {
    data <- transform(counts, site = relevel(site, first), w = rep(c(1.5, 2, 7, 3), 5))
    fit <- fit_mle(y ~ site + x, "pois", data, limit = TRUE)
    for (robust in list(sandwich::sandwich, sandwich::vcovHC)) {
      expect_digits(robust(fit)["x", "x"], robust(rest)["x", "x"], 6)
    }
    expect_digits(sum(hatvalues(fit)), 5, 5)
    expect_bad_input(car::Anova(fit), "not finite")
    expect_length(drawn(plot(fit, which = "residuals"))$C_plot_new, 1)
    drop1(update(fit, weights = w, weight_type = "sampling"), test = "Chisq")$LRT[-1]
  }, numeric(2))
  expect_digits(tests[, 1], tests[, 2], 6)
})

test_that("a prediction is NA where the limit leaves it free, and an interval stays tight", {
  fit <- fit_mle(y ~ x, "bernoulli", data.frame(x = 1:10, y = rep(0:1, each = 5)), limit = TRUE)
  expect_identical(
    unname(predict(fit, data.frame(x = c(5, 5.2, 5.9, 6)), "response")), c(0, NA, NA, 1)
  )
  far <- data.frame(x = 40)
  expect_digits(
    predict(fit, far, "response", interval = "confidence"),
    plogis(predict(fit, far, interval = "confidence")), 12
  )
  skip_if_not_installed("survival")
  data <- data.frame(
    hours = c(3, 9, 4, 12, 7, 10, 10, 8), failed = rep(1:0, c(5, 3)), new = rep(0:1, c(5, 3))
  )
  for (family in c("norm", "weibull", "gamma", "exp")) {
    lives <- fit_mle(survival::Surv(hours, failed) ~ new, family, data, limit = TRUE)
    limits <- predict(lives, data.frame(new = 1), "response", interval = "prediction")
    expect_identical(is.finite(c(limits)), c(FALSE, TRUE, FALSE))
    expect_identical(limits[3], Inf)
  }
})
