# Each refusal names its cause, and its remedy is run as it is written.

test_that("a likelihood that is unbounded at a threshold says where, with a bound there or not", {
  hours <- c(3, 5, 7, 18, 43, 85, 91, 98, 100, 130, 230, 487)
  loglik <- function(shape, scale, onset) dweibull(hours - onset, shape, scale, log = TRUE)
  fit <- function(...) {
    fit_mle(loglik, list(shape = 1, scale = 100, onset = 0), lower = c(shape = 0, scale = 0), ...)
  }
  expect_no_mle(fit(upper = c(onset = 3)), "unbounded as `onset` goes to 3\\..*`upper`.*`fixed`")
  expect_no_mle(fit(), "unbounded as `onset` goes to 3\\.")
  shifted <- coef(fit_mle(hours - 2, "weibull"))
  expect_digits(coef(fit(upper = c(onset = 2))), c(shifted, 2), 8)
  expect_digits(coef(fit(fixed = list(onset = 2))), shifted, 8)
})

test_that("a mixture's spike is named, wherever it lies", {
  for (place in c(0, 0.37)) {
    x <- place + log(c(rep(1, 5), 4, 10, 12.9, 16.5, 18.5, 35.9, 58, 64.2, 79.4))
    loglik <- function(p, m1, s1, m2, s2) log(p * dnorm(x, m1, s1) + (1 - p) * dnorm(x, m2, s2))
    fit <- function(least) {
      fit_mle(
        loglik, list(p = 0.5, m1 = place + 0.5, s1 = 1, m2 = place + 3.5, s2 = 1),
        lower = c(p = 0, s1 = least, s2 = least), upper = c(p = 1)
      )
    }
    expect_no_mle(fit(0), "unbounded as.*`s1` goes to 0")
    expect_identical(coef(fit(0.1))[["s1"]], 0.1)
  }
})

test_that("a ridge's direction is the one in which plain R rises", {
  set.seed(132)
  x <- round(rgamma(100, 3), 2)
  x <- x[x > 1.5 & x <= 6]
  loglik <- function(shape, rate) {
    dgamma(x, shape, rate, log = TRUE) - log(pgamma(6, shape, rate) - pgamma(1.5, shape, rate))
  }
  best <- function(shape) {
    optimize(function(r) sum(loglik(shape, r)), c(0.01, 5), maximum = TRUE, tol = 1e-10)
  }
  expect_true(all(diff(vapply(c(2, 0.5, 0.1, 0.01), function(k) best(k)$objective, 0)) > 0))
  expect_no_mle(fit_mle(x, "gamma", truncation = c(1.5, 6)), "as `shape` goes to 0\\..*`fixed`")
  expect_no_mle(
    fit_mle(x ~ 1, "gamma", truncation = c(1.5, 6)), "`shape:\\(Intercept\\)` goes to -Inf"
  )
  held <- fit_mle(x, "gamma", truncation = c(1.5, 6), fixed = list(shape = 0.5))
  expect_digits(coef(held), best(0.5)$maximum, 6)
})

test_that("a written likelihood that rises along two parameters at once is not called level", {
  group <- rep(0:1, each = 6)
  y <- c(0, 0, 0, 0, 0, 0, 1, 0, 1, 1, 0, 1)
  loglik <- function(a, b) dbinom(y, 1, plogis(a + b * group), log = TRUE)
  fit <- function(...) fit_mle(loglik, list(a = 0, b = 0), ...)
  expect_no_mle(fit(), "`a` goes to -Inf and `b` goes to Inf.*`lower`.*`fixed`")
  expect_digits(coef(fit(fixed = list(a = -5))), 5 + log(2), 8)
  expect_digits(coef(fit(lower = c(a = -5))), c(-5, 5 + log(2)), 8)
})

test_that("one element or one coefficient can be held, as a refusal advises", {
  loglik <- function(t) dnorm(precip, t[1] + t[3], exp(t[2]), log = TRUE)
  expect_no_mle(fit_mle(loglik, c(30, 2, 0)), "`t1` and `t3` cannot be identified.*`fixed`")
  whole <- fit_mle(precip, "norm")
  for (f in list(loglik, function(t) loglik(as.numeric(stats::filter(t, 1))))) {
    fit <- fit_mle(f, c(30, 2, 0), fixed = list(t1 = 4), lower = c(-99, 0, -99))
    expect_named(coef(fit), c("t2", "t3"))
    expect_digits(confint(fit, "t")[2, ], confint(whole, "mean") - 4, 6)
    expect_digits(confint(transform(fit, mean = t[1] + t[3])), confint(whole, "mean"), 6)
  }
  expect_bad_input(fit_mle(loglik, c(30, 2, 0), fixed = list(t4 = 0)), "`t4`.*`t3`")

  held <- fit_mle(mpg ~ wt + hp, "norm", mtcars, list(sd = ~wt), fixed = list(wt = -4, "sd:wt" = 0))
  line <- lm(mpg ~ hp + offset(-4 * wt), mtcars)
  expect_digits(c(coef(held)[1:2], logLik(held)), c(coef(line), logLik(line)), 9)
  expect_digits(predict(held, mtcars[1:3, ]), fitted(line)[1:3], 9)
  free <- fit_mle(mpg ~ wt + hp, "norm", mtcars, list(sd = ~wt))
  expect_digits(anova(held, free)$LRT[2], test_parameter(free, wt = -4, "sd:wt" = 0)$statistic, 7)
  origin <- fit_mle(dist ~ speed, "norm", cars, fixed = list("(Intercept)" = 0))
  expect_digits(predict(origin, cars[9, ]), predict(lm(dist ~ 0 + speed, cars), cars[9, ]), 9)
  expect_bad_input(fit_mle(dist ~ speed, "norm", cars, fixed = list(sped = 3)), "`sped`.*`speed`")
})

test_that("a life test with no failures has a one-sided interval, if one parameter is free", {
  skip_if_not_installed("survival")
  cutoff <- qchisq(0.95, 1)
  for (unit in c(1e-9, 1, 1e9)) {
    hours <- c(1000, 1200, 1500) * unit
    life <- survival::Surv(hours, c(0, 0, 0))
    expect_no_mle(fit_mle(life, "weibull"), "every parameter but `scale` in `fixed`")
    fit <- fit_mle(life, "weibull", fixed = list(shape = 2))
    scale <- sqrt(2 * sum(hours^2) / cutoff)
    expect_identical(mle_status(fit), "boundary")
    expect_identical(c(coef(fit), logLik(fit)), c(scale = Inf, 0))
    expect_digits(confint(fit), c(scale, Inf), 8)
    expect_digits(confint(quantile(fit, 0.1)), c(qweibull(0.1, 2, scale), Inf), 8)
    expect_digits(confint(fit_mle(life, "exp")), c(0, cutoff / 2 / sum(hours)), 8)
    expect_digits(confint(fit_mle(life ~ 1, "exp")), c(log(2 * sum(hours) / cutoff), Inf), 7)
    for (family in c("norm", "cauchy")) {
      spread <- stats::setNames(list(100 * unit), family_table()[[family]]$parameters[2])
      lower <- confint(fit_mle(life, family, fixed = spread))[1]
      survivals <- get(paste0("p", family))(hours, lower, 100 * unit, FALSE, TRUE)
      expect_digits(-2 * sum(survivals), cutoff, 5)
    }
  }
})

test_that("a maximum on a wall is found, and its profile follows the wall", {
  trials <- c(20, 20, 20, 1)
  loglik <- function(a, b) dbinom(c(5, 10, 15, 1), trials, exp(a + b * 0:3), log = TRUE)
  fit <- fit_mle(loglik, list(a = -1, b = 0))
  along <- function(b) sum(loglik(-3 * b - 1e-14, b))
  best <- optimize(along, c(0, 1), maximum = TRUE, tol = 1e-12)
  expect_identical(mle_status(fit), "nonregular")
  expect_digits(coef(fit), c(-3, 1) * best$maximum, 7)
  profile <- function(b) {
    max(
      along(b),
      optimize(function(a) sum(loglik(a, b)), -3 * b - 0:1, maximum = TRUE, tol = 1e-12)$objective
    )
  }
  expect_digits(confint(fit, "b"), profile_limits(profile, best$maximum, c(0.01, 2)), 6)
  expect_digits(test_parameter(fit, b = 0.5)$statistic, 2 * (best$objective - profile(0.5)), 6)
  ends <- fit_mle(function(a, b) dunif(precip, a, b, log = TRUE), list(a = 0, b = 100))
  expect_digits(coef(ends), range(precip), 12)
})

test_that("a spread that is squared can be on its bound, and its profile can leave it", {
  sizes <- rep_len(1:4, 12)
  y <- 1 + c(0.9, -0.5, 0.6, -0.2, -1.1, 0.7, -0.4, 0.5, 0.3, -0.8, 0.2, -0.6)
  loglik <- function(mu, between) dnorm(y, mu, sqrt(between^2 + 1 / sizes), log = TRUE)
  opaque <- function(mu, between) loglik(as.numeric(stats::filter(mu, 1)), between)
  profile <- function(mu) {
    optimize(
      function(between) sum(loglik(mu, between)), c(0, 3), maximum = TRUE, tol = 1e-12
    )$objective
  }
  for (f in list(loglik, opaque)) {
    fit <- fit_mle(f, list(mu = 0, between = 1), lower = c(between = 0))
    expect_identical(c(mle_status(fit), coef(fit)[["between"]]), c("boundary", "0"))
    expect_digits(confint(fit, "mu"), profile_limits(profile, coef(fit)[[1]], c(-3, 5)), 6)
  }
})

test_that("a t regression does not rest on a handful of rows", {
  for (seed in c(373, 1:20)) {
    set.seed(seed)
    data <- data.frame(x = rnorm(20), z = rnorm(20), w = rnorm(20))
    data$y <- data$x + rt(20, 4)
    fit <- tryCatch(fit_mle(y ~ x + z + w, "t", data), fisherlik_no_mle = function(e) {
      expect_match(conditionMessage(e), "`df.*`fixed`")
      fit_mle(y ~ x + z + w, "t", data, fixed = list(df = 4))
    })
    expect_gt(exp(coef(fit)[[5]]), sigma(lm(y ~ x + z + w, data)) / 10)
  }
})

test_that("truncation to one value says nothing", {
  expect_no_mle(fit_mle(c(0, 0), "pois", truncation = c(-Inf, 0)), "only one value")
})

test_that("limits, tests and verdicts of random problems are those of plain R", {
  cases <- c(
    lapply(names(reference_laws), sample_case, seed = 2),
    lapply(c("pois", "gamma", "weibull", "nbinom", "logis"), regression_case, seed = 1),
    unlist(
      lapply(3:5, function(seed) lapply(names(written_models), written_case, seed = seed)), FALSE
    )
  )
  outcomes <- unlist(lapply(cases, outcomes_of))
  expect_identical(setdiff(outcomes, c("right", "no maximum")), character())
})

test_that("a function that is not traced gets the same verdicts", {
  opaque <- function(value) as.numeric(sprintf("%.17g", value))
  sure <- fit_mle(function(p) dbinom(rep(1, 10), 1, opaque(p), log = TRUE), list(p = 0.5))
  expect_digits(c(coef(sure), confint(sure)), c(1, exp(-qchisq(0.95, 1) / 20), 1), 6)
  uniform <- fit_mle(function(top) dunif(precip, 0, opaque(top), log = TRUE), list(top = 100))
  expect_digits(coef(uniform), max(precip), 10)
  separated <- function(a, b) dbinom(rep(0:1, each = 3), 1, plogis(opaque(a) + b * 1:6), log = TRUE)
  expect_no_mle(fit_mle(separated, list(a = 0, b = 0)), "`a` goes to -Inf and `b` goes to Inf")
})

test_that("overflow is no wall", {
  loglik <- function(mu, k) dnbinom(c(3, 4, 4, 5, 3, 4), size = k, mu = mu, log = TRUE)
  expect_no_mle(fit_mle(loglik, list(mu = 2, k = 1), lower = 0), "`k` goes to Inf")
})

test_that("a truncated sample's limits allow for a distant law, and its plateau is no peak", {
  for (seed in c(312, 414)) expect_setequal(outcomes_of(sample_case(seed, "gev")), "right")
  expect_no_mle(sample_case(178, "invgauss")$fit(), "`mean`")
})

test_that("a truncated median regression on few rows is the best of all lines through four", {
  case <- regression_case(46, "laplace")
  x <- case$problem$x
  heights <- combn(nrow(x), 4, function(rows) {
    if (qr(x[rows, ])$rank < 4) {
      return(-Inf)
    }
    line <- solve(x[rows, ], case$problem$lower[rows])
    optimize(function(s) case$loglik(c(line, s)), c(-4, 4), maximum = TRUE, tol = 1e-9)$objective
  })
  expect_digits(case$fit()$loglik, max(heights), 8)
})

climbed_from <- function(start, loglik) {
  -nlminb(start, function(beta) -loglik(beta), control = list(iter.max = 1e3))$objective
}

test_that("a regression on few rows finds a higher peak that is far from the usual start", {
  case <- regression_case(46, "invgauss")
  steep <- climbed_from(c(4, -20, 30, 6, 1), case$loglik)
  expect_gt(steep, climbed_from(case$truth, case$loglik) + 0.5)
  expect_digits(case$fit()$loglik, steep, 7)
  expect_digits(fit_regression(case$problem, weights = rep(50, 15))$loglik, 50 * steep, 7)
})

test_that("a spread that narrows onto a handful of rows is the fit only if the rest bear it out", {
  case <- regression_case(29, "gumbel")
  broad <- climbed_from(case$truth, case$loglik)
  expect_gt(climbed_from(c(-0.3, 6, -3, -13, 1, -3), case$loglik), broad + 1)
  expect_digits(case$fit()$loglik, broad, 7)

  set.seed(2)
  precise <- rep(c(TRUE, FALSE), c(3, 12))
  y <- ifelse(precise, rnorm(15, 5, 1e-5), rnorm(15))
  fit <- fit_mle(y ~ 1, "norm", parameters = list(sd = ~precise))
  expect_digits(unname(coef(fit)[1]), mean(y[precise]), 8)
})

test_that("the Tweedie's highest tooth is found in any units, and with the power fixed", {
  set.seed(6)
  x <- rnorm(100)
  mu <- exp(1 + x / 2)
  y <- rgamma(100, 4 * rpois(100, mu^0.8 / 0.24), scale = 0.06 * mu^0.2)
  loglik <- function(beta) tweedie_loglik(y, exp(beta[1] + beta[2] * x), exp(beta[3]), beta[4])
  in_logit <- function(beta) loglik(replace(beta, 4, 1 + plogis(beta[4])))
  spacings <- seq(-1.5, -0.5, 0.01)
  heights <- vapply(spacings, function(log_phi) loglik(c(1, 0.5, log_phi, 1.02)), 0)
  start <- c(1, 0.5, spacings[which.max(heights)])
  tooth <- climbed_from(c(start, qlogis(0.02)), in_logit)
  expect_gt(tooth, climbed_from(c(1, 0.5, -1.2, qlogis(0.2)), in_logit) + 2)
  for (unit in c(1, 100, 1e-30)) {
    expect_digits(fit_mle(I(unit * y) ~ x, "tweedie")$loglik + 100 * log(unit), tooth, 7)
  }
  expect_digits(
    fit_mle(y ~ x, "tweedie", fixed = list(power = 1.02))$loglik,
    climbed_from(start, function(beta) loglik(c(beta, 1.02))), 7
  )
})

test_that("each level of a factor in the Tweedie's phi has its own highest tooth", {
  set.seed(3)
  g <- gl(2, 1, 30)
  phi <- c(0.5, 0.8)[g]
  y <- rgamma(30, 19 * rpois(30, 3^0.95 / (0.95 * phi)), scale = 0.05 * phi * 3^0.05)
  spacings <- exp(seq(-2, 1, 0.01))
  highest <- function(y) max(vapply(spacings, tweedie_loglik, 0, y = y, mu = mean(y), power = 1.01))
  on_grid <- sum(tapply(y, g, highest))
  for (terms in c(~g, ~ 0 + g)) {
    fit <- fit_mle(y ~ g, "tweedie", parameters = list(phi = terms))
    expect_gt(fit$loglik, on_grid)
    held <- update(fit, fixed = list(power = 1.01))
    expect_gt(held$loglik, on_grid)
    expect_lt(held$loglik, on_grid + 0.5)
  }
  expect_output(print(fit), "comb of spikes")
  expect_output(print(fit_mle(y[g == 1], "tweedie")), "comb of spikes")
  expect_no_match(capture.output(print(held)), "comb of spikes")
})

test_that("the Tweedie's highest tooth is found beside random effects", {
  set.seed(4)
  g <- gl(10, 12)
  x <- rnorm(120)
  mu <- exp(1 + x / 2 + rnorm(10, 0, 0.5)[g])
  y <- rgamma(120, 19 * rpois(120, mu^0.95 / 0.285), scale = 0.015 * mu^0.05)
  loglik <- function(beta, phi, power, sd) {
    effects <- seq(-2.5, 2.5, 0.05)
    sum(vapply(split(seq_along(y), g), function(rows) {
      given <- vapply(effects, function(effect) {
        tweedie_loglik(y[rows], exp(beta[1] + beta[2] * x[rows] + effect), phi, power)
      }, 0)
      log(0.05 * sum(exp(given) * dnorm(effects, 0, sd)))
    }, 0))
  }
  fit <- fit_mle(y ~ x + (1 | g), "tweedie")
  found <- unname(coef(fit))
  expect_digits(fit$loglik, loglik(found, exp(found[3]), 1 + plogis(found[4]), found[5]), 7)
  # The peak above the usual start is 2 below this point.
  expect_gt(fit$loglik, loglik(c(0.96, 0.535), 0.315, 1.047, 0.57))
})

test_that("holding a mixture's parameter at its estimate loses no height", {
  set.seed(1)
  x <- rgamma(60, 3, 2)
  family <- mixture_of("gengamma", "gengamma")
  free <- fit_mle(x, family)
  for (name in c("mu1", "Q1", "weight1")) {
    expect_gt(fit_mle(x, family, fixed = as.list(coef(free)[name]))$loglik, free$loglik - 1e-7)
  }
})
