precise <- glm.control(1e-15, 200)

# glm() keeps the working weights of its last step but one, so it is started again at its answer.
settled_glm <- function(...) {
  call <- match.call(stats::glm)
  call[[1]] <- quote(stats::glm)
  call$control <- precise
  for (again in 1:4) {
    peer <- suppressWarnings(eval(call, parent.frame()))
    call$start <- replace(coef(peer), is.na(coef(peer)), 0)
  }
  peer
}

expect_diagnostics_of <- function(fit, peer, digits = 6) {
  measures <- list(
    hatvalues, cooks.distance, rstandard, rstudent, dfbetas,
    function(fit) residuals(fit, "pearson"), function(fit) residuals(fit, "deviance")
  )
  for (measure in measures) expect_equal(measure(fit), measure(peer), tolerance = 10^-digits)
  expect_equal(unname(dfbeta(fit)), unname(dfbeta(peer)), tolerance = 10^-digits)
}

test_that("the diagnostics are glm()'s, with any link, weights and offsets", {
  cases <- list(
    list(carb ~ wt + offset(log(gear)), poisson()), list(carb ~ wt, poisson("sqrt")),
    list(vs ~ mpg, binomial("probit")), list(cbind(carb, gear) ~ wt, binomial("cloglog")),
    list(mpg ~ wt + hp, gaussian()), list(mpg ~ wt, gaussian("log")),
    list(mpg ~ wt + hp, Gamma()), list(mpg ~ wt, Gamma("log")),
    list(mpg ~ wt, inverse.gaussian("log"))
  )
  for (case in cases) {
    fit <- fit_mle(case[[1]], case[[2]], mtcars, weights = cyl)
    peer <- settled_glm(case[[1]], case[[2]], mtcars, weights = cyl)
    expect_diagnostics_of(fit, peer)
    expect_equal(residuals(fit, "working"), residuals(peer, "working"), tolerance = 1e-6)
    expect_equal(rstandard(fit, "pearson"), rstandard(peer, type = "pearson"), tolerance = 1e-6)
  }
})

test_that("aliased columns, excluded rows and a row with its own term are as in lm()", {
  formula <- Ozone ~ Wind + I(2 * Wind) + Temp + I(Temp == 97)
  expect_diagnostics_of(
    fit_mle(formula, "norm", airquality, na.action = na.exclude),
    lm(formula, airquality, na.action = na.exclude)
  )
})

test_that("an offset in the spread gives the diagnostics of lm()'s precision weights", {
  fit <- fit_mle(dist ~ speed, "norm", cars, parameters = list(sd = ~ offset(log(speed) / 2)))
  expect_diagnostics_of(fit, lm(dist ~ speed, cars, weights = 1 / speed), 8)
})

test_that("nbinom's diagnostics are glm.nb()'s, and at the Poisson limit the Poisson's", {
  skip_if_not_installed("MASS")
  expect_diagnostics_of(
    fit_mle(Days ~ Eth + Age, "nbinom", MASS::quine),
    MASS::glm.nb(Days ~ Eth + Age, MASS::quine, control = glm.control(1e-13, 100)), 5
  )
  expect_equal(
    rstandard(fit_mle(gear ~ wt, "nbinom", mtcars)),
    rstandard(settled_glm(gear ~ wt, poisson, mtcars)), tolerance = 1e-7
  )
})

test_that("a known spread is used as it is, and a row of weight 0 has no influence", {
  peer <- lm(dist ~ speed, cars[-1, ])
  fit <- fit_mle(dist ~ speed, "norm", cars, weights = c(0, rep(1, 49)), fixed = list(sd = 9))
  expect_equal(rstandard(fit), c("1" = 0, rstandard(peer, sd = 9)))
  expect_equal(rstudent(fit), rstandard(fit))
  expect_equal(cooks.distance(fit), c("1" = 0, cooks.distance(peer, sd = 9)))
})

test_that("censored data get survreg()'s steps, displacements and deviance residuals", {
  skip_if_not_installed("survival")
  formula <- survival::Surv(time, status) ~ age + sex
  for (family in c("weibull", "lognormal")) {
    fit <- fit_mle(formula, family, survival::lung)
    peer <- survival::survreg(formula, survival::lung, dist = family, rel.tolerance = 1e-13)
    # The Weibull's shape is 1 over survreg()'s scale.
    signs <- diag(c(1, 1, 1, if (family == "weibull") -1 else 1))
    expect_digits(dfbeta(fit) %*% signs, residuals(peer, "dfbeta"), 6, floor = 1e-4)
    expect_digits(dfbetas(fit) %*% signs, residuals(peer, "dfbetas"), 6, floor = 1e-3)
    expect_digits(4 * cooks.distance(fit), residuals(peer, "ldcase"), 6)
    expect_digits(residuals(fit, "deviance"), residuals(peer, "deviance"), 7, floor = 1)
  }
})

test_that("the general forms are close to what refitting gives", {
  set.seed(1)
  data <- data.frame(x = runif(300), w = rep(1:2, 150))
  data$y <- rbeta(300, 8 * plogis(data$x), 8 * plogis(-data$x))
  fit <- fit_mle(y ~ x, "beta", data, weights = w)
  without <- function(i) coef(update(fit, data = data[-i, ]))
  moves <- t(coef(fit) - vapply(1:12, without, numeric(3)))
  expect_equal(dfbeta(fit)[1:12, ], moves, tolerance = 0.03, ignore_attr = TRUE)
  distances <- mahalanobis(moves, numeric(3), vcov(fit)) / 3
  expect_digits(cooks.distance(fit)[1:12], distances, 1)
  ratios <- vapply(1:12, function(i) {
    data$own <- seq_len(300) == i
    2 * (logLik(update(fit, . ~ . + own, data = data)) - logLik(fit))
  }, 0)
  expect_digits(abs(rstudent(fit)[1:12]), sqrt(ratios), 2, floor = 1)
})

test_that("sampling weights give distances that do not depend on their scale", {
  fit <- fit_mle(carb ~ wt, "pois", mtcars, weights = 100 * drat, weight_type = "sampling")
  expect_equal(cooks.distance(fit), cooks.distance(update(fit, weights = drat)))
  # The sandwich is the sum of the steps' squares.
  expect_equal(sum(cooks.distance(fit)), 1)
  expect_bad_input(rstandard(fit), "rstandard.*sampling")
})

test_that("what has no meaning is refused by name", {
  mixed <- fit_mle(weight ~ Time + (1 | Chick), "norm", ChickWeight)
  median <- fit_mle(dist ~ speed, "laplace", cars)
  for (name in c("cooks.distance", "rstandard", "rstudent", "dfbeta", "dfbetas")) {
    expect_bad_input(match.fun(name)(mixed), paste0(name, ".*independent rows"))
    expect_bad_input(match.fun(name)(median), paste0(name, ".*standard errors"))
  }
  expect_bad_input(rstandard(median, infl = 1), "no argument `infl`")
})

test_that("general leverages are those of least squares weighted by each row's information", {
  fit <- fit_mle(dist ~ speed, "norm", cars, parameters = list(sd = ~speed))
  peer <- lm(dist ~ speed, cars, weights = predict(fit, type = "sd")^-2)
  expect_digits(hatvalues(fit), hatvalues(peer), 6)
  expect_digits(rstandard(fit), rstandard(peer, sd = 1), 6, floor = 1)
  fit <- fit_mle(dist ~ speed, "weibull", cars)
  information <- (cars$dist / exp(predict(fit)))^exp(coef(fit)[[3]])
  expect_digits(hatvalues(fit), hatvalues(lm(dist ~ speed, cars, weights = information)), 6, 0.01)
  grades <- fit_mle(ordered(gear) ~ wt, "ordinal", mtcars)
  expect_equal(hatvalues(update(grades, . ~ I(wt + 100))), hatvalues(grades), tolerance = 1e-6)
})
