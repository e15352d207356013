skip_if_not_installed("survival")

Surv <- survival::Surv # nolint: object_name_linter.
numbers_of <- function(curve) as.matrix(as.data.frame(curve)[c("estimate", "lower", "upper")])

# The least and greatest of f on the edge of the likelihood's region, by rays from the maximum.
range_on_edge <- function(f, loglik, maximum, covariance, level = 0.95) {
  cutoff <- loglik(maximum) - stats::qchisq(level, 1) / 2
  on_edge <- function(angle) {
    way <- c(t(chol(covariance)) %*% c(cos(angle), sin(angle)))
    height <- function(r) suppressWarnings(loglik(maximum + r * way))
    excess <- function(r) max(height(r) - cutoff, -9, na.rm = TRUE)
    far <- Find(function(r) excess(r) < 0, 1:30)
    f(maximum + way * stats::uniroot(excess, c(0, far), tol = 1e-13)$root)
  }
  angles <- seq(0, 2 * pi, length.out = 61)
  values <- vapply(angles, on_edge, 0)
  near <- function(k) angles[k] + c(-1, 1) * angles[2]
  c(
    stats::optimize(on_edge, near(which.min(values)), tol = 1e-9)$objective,
    stats::optimize(on_edge, near(which.max(values)), maximum = TRUE, tol = 1e-9)$objective
  )
}

test_that("every curve of every kind of family is what its density and tails give", {
  plain <- list(
    pois = 4, norm = c(1, 2), gamma = c(0.6, 2), beta = c(2, 5), nbinom = c(2, 5), t = c(0, 1, 5),
    gev = c(3, 1, 0.2), gpd = c(1, -0.3), laplace = c(0, 1)
  )
  entries <- c(
    Map(function(name, at) further(name, reference_laws[[name]], at, NULL), names(plain), plain),
    further_families()[c(
      "gompertz", "burr", "skewnorm", "betabinom", "tweedie", "inflated_nbinom", "hurdle_gamma",
      "shifted_lnorm", "mixed_norm", "mixed_pois", "own"
    )]
  )
  for (entry in entries) {
    x <- withr::with_seed(3, entry$r(120, entry$at))
    fit <- fit_mle(x, entry$family, fixed = as.list(fixed_for(entry)))
    family <- facts_of(entry$family)
    for (what in setdiff(names(curve_kinds), "return_level")) {
      at <- c(0.4, 0.97)
      if (curve_kinds[[what]][["at"]] == "value") at <- quantile(x[x != 0], at - 0.1, type = 1)
      expected <- vapply(at, function(one) {
        reference_curve(
          entry, unname(coef(fit)), what, one, is_discrete(family),
          if (family$support == "real") -Inf else 0
        )
      }, 0)
      expect_digits(distribution_curve(fit, what, at, level = NULL)$estimate, expected, 8)
    }
  }
})

test_that("limits are the extremes over the likelihood's region, for a sample and a regression", {
  x <- withr::with_seed(1, stats::rweibull(15, 1.5, 3))
  fit <- fit_mle(x, "weibull")
  loglik <- function(p) sum(stats::dweibull(x, p[1], p[2], log = TRUE))
  curves <- list(
    survival = function(p) stats::pweibull(2, p[1], p[2], FALSE),
    density = function(p) stats::dweibull(2, p[1], p[2]),
    hazard = function(p) p[1] / p[2] * (2 / p[2])^(p[1] - 1),
    rmst = function(p) p[2] * gamma(1 + 1 / p[1]) * stats::pgamma((2 / p[2])^p[1], 1 / p[1]),
    return_level = function(p) stats::qweibull(0.5, p[1], p[2]),
    tail_mean = function(p) {
      10 * p[2] * gamma(1 + 1 / p[1]) * stats::pgamma(log(10), 1 + 1 / p[1], lower.tail = FALSE)
    }
  )
  for (what in names(curves)) {
    at <- if (what == "tail_mean") 0.9 else 2
    curve <- curves[[what]]
    expected <- c(curve(coef(fit)), range_on_edge(curve, loglik, coef(fit), vcov(fit)))
    expect_digits(numbers_of(distribution_curve(fit, what, at)), expected, 7)
    expect_digits(numbers_of(distribution_curve(fit_mle(x ~ 1, "weibull"), what, at)), expected, 7)
  }
})

test_that("a density's lower limit may be on the far side of the mode", {
  x <- withr::with_seed(3, stats::rexp(121) - stats::rexp(121))
  fit <- fit_mle(x, "laplace")
  loglik <- function(p) sum(-abs(x - p[1]) / p[2] - log(2 * p[2]))
  expected <- range_on_edge(
    function(p) exp(-abs(p[1]) / p[2]) / (2 * p[2]), loglik, coef(fit), diag(0.01, 2)
  )
  expect_digits(distribution_curve(fit, "density", 0)$lower, expected[1], 6)
})

test_that("a heavy tail's mean keeps its digits, and is unlimited if the shape may be 1", {
  x <- withr::with_seed(2, reference_laws$gpd$r(40, c(1, 0.6)))
  nearly <- fit_mle(x, "gpd", fixed = list(shape = 0.995))
  level <- coef(quantile(nearly, 0.9))
  expect_digits(
    distribution_curve(nearly, "tail_mean", 0.9)$estimate, (level + coef(nearly)) / 0.005, 9
  )
  fit <- fit_mle(x, "gpd")
  expect_true(coef(fit)[["shape"]] < 1 && confint(fit, "shape")[2] > 1)
  expect_identical(distribution_curve(fit, "tail_mean", 0.9)$upper, Inf)
  expect_warning(
    endless <- distribution_curve(fit_mle(x, "cauchy"), "tail_mean", 0.9), "end of its range",
    class = "fisherlik_warning"
  )
  expect_identical(endless$estimate, Inf)
})

test_that("past the fitted end the chance is 0, but its limit is where a quantile's reaches", {
  x <- withr::with_seed(1, reference_laws$gpd$r(60, c(1, -0.4)))
  fit <- fit_mle(x, "gpd")
  past <- -1.1 * coef(fit)[[1]] / coef(fit)[[2]]
  for (model in list(fit, fit_mle(x ~ 1, "gpd"))) {
    found <- distribution_curve(model, "survival", past)
    expect_identical(c(found$estimate, found$lower), c(0, 0))
    expect_digits(confint(quantile(fit, 1 - found$upper))[2], past, 6)
  }
})

test_that("the ends of a support, and the far tail, give their limiting values", {
  fit <- fit_mle(Surv(time, status) ~ 1, "weibull", survival::lung)
  shape <- exp(coef(fit)[[2]])
  scale <- exp(coef(fit)[[1]])
  expect_identical(c(numbers_of(distribution_curve(fit, "survival", c(-1, 0)))), rep(1, 6))
  expect_identical(c(numbers_of(distribution_curve(fit, "hazard", 0))), rep(0, 3))
  expect_identical(c(numbers_of(distribution_curve(fit, "rmst", 0))), rep(0, 3))
  expect_digits(
    distribution_curve(fit, "hazard", 1e15)$estimate, shape / scale * (1e15 / scale)^(shape - 1), 8
  )
  expect_digits(distribution_curve(fit, "cdf", 1e-100)$estimate, (1e-100 / scale)^shape, 9)
  expect_digits(distribution_curve(fit, "rmst", 1e12)$estimate, scale * gamma(1 + 1 / shape), 9)
  falling <- fit_mle(withr::with_seed(1, stats::rweibull(200, 0.5)), "weibull")
  expect_identical(c(numbers_of(distribution_curve(falling, "hazard", 0))), rep(Inf, 3))
})

test_that("curves follow the data's units, and weights are repeated rows", {
  counts <- rep(1:2, 35)
  powers <- c(survival = 0, density = -1, hazard = -1, rmst = 1, quantile = 1, tail_mean = 1)
  for (family in c("gamma", "gumbel")) {
    for (what in names(powers)) {
      at <- if (curve_kinds[[what]][["at"]] == "value") 30 else 0.9
      plain <- numbers_of(distribution_curve(fit_mle(rep(precip, counts), family), what, at))
      for (unit in c(1e-150, 1e150)) {
        fit <- fit_mle(precip * unit, family, weights = counts)
        found <- distribution_curve(fit, what, if (at > 1) at * unit else at)
        expect_digits(numbers_of(found), plain * unit^powers[[what]], 7)
      }
    }
  }
})

test_that("a truncated fit gives the whole distribution, or the part that was seen", {
  x <- precip[precip > 20]
  for (fit in list(
    fit_mle(x, "exp", truncation = c(20, Inf)), fit_mle(x ~ 1, "exp", truncation = c(20, Inf))
  )) {
    mean <- mean(x - 20)
    seen <- function(what, at) distribution_curve(fit, what, at, truncated = TRUE)$estimate
    expect_digits(distribution_curve(fit, "survival", 30)$estimate, exp(-30 / mean), 9)
    expect_digits(seen("survival", c(10, 30)), c(1, exp(-10 / mean)), 9)
    expect_digits(seen("rmst", 30), 20 + mean * (1 - exp(-10 / mean)), 9)
    expect_digits(seen("tail_mean", 0.9), 20 + mean * (1 + log(10)), 9)
    expect_output(print(distribution_curve(fit, "cdf", 30)), "whole distribution")
  }
})

test_that("a regression's quantile has limits on a step or an atom, as a sample's has", {
  counts <- warpbreaks$breaks
  expect_identical(
    c(numbers_of(distribution_curve(fit_mle(counts ~ 1, "nbinom"), "quantile", 0.9))[-1]),
    c(confint(quantile(fit_mle(counts, "nbinom"), 0.9)))
  )
  times <- with(subset(survival::colon, etype == 2), Surv(time, status))
  found <- distribution_curve(fit_mle(times ~ 1, with_cure("weibull")), "quantile", 0.56)
  expect_identical(c(found$estimate, found$upper), c(Inf, Inf))
  sample <- fit_mle(times, with_cure("weibull"))
  expect_digits(distribution_curve(sample, "cdf", found$lower)$upper, 0.56, 6)
})

test_that("Wald's limits for survival are those of the log cumulative hazard", {
  fit <- fit_mle(precip, "exp")
  hazard <- 30 / mean(precip) * exp(c(0, 1, -1) * stats::qnorm(0.95) / sqrt(70))
  for (model in list(fit, fit_mle(precip ~ 1, "exp"))) {
    found <- distribution_curve(model, "survival", 30, level = 0.9, method = "wald")
    expect_digits(numbers_of(found), exp(-hazard), 9)
  }
})

test_that("with no newdata there is a curve for each group, at the median of the rest", {
  lung <- survival::lung
  fit <- fit_mle(Surv(time, status) ~ factor(sex) + log(age), "weibull", lung)
  found <- distribution_curve(fit, "survival", c(100, 200))
  expect_named(found, c("sex", "age", "at", "estimate", "lower", "upper"))
  expect_identical(found$sex, c(1, 1, 2, 2))
  expect_identical(found$age, rep(stats::median(lung$age), 4))
  expect_identical(class(as.data.frame(found)), "data.frame")
  expect_identical(generics::tidy(found)$conf.low, found$lower)
})

test_that("a mixed model's curve is of one group, or of effects of 0", {
  fit <- fit_mle(uptake ~ log(conc) + (1 | Plant), "norm", CO2)
  new <- data.frame(conc = 500, Plant = "Qn1")
  spread <- predict(fit, new, "sd")
  own <- distribution_curve(fit, "cdf", 30, new)
  expect_digits(own$estimate, stats::pnorm(30, predict(fit, new), spread), 9)
  expect_output(print(own), "Wald")
  typical <- distribution_curve(fit, "quantile", 0.5, new, re.form = NA)
  expect_digits(
    numbers_of(typical), predict(fit, new, re.form = NA, interval = "confidence"), 6
  )
})

test_that("predict() gives each row's own probability", {
  fit <- fit_mle(Ozone ~ Temp, "gamma", airquality, na.action = stats::na.exclude)
  shape <- exp(coef(fit)[[3]])
  expected <- stats::pgamma(airquality$Ozone, shape, shape / fitted(fit))
  found <- predict(fit, type = "cdf", at = airquality$Ozone)
  expect_identical(is.na(found), is.na(expected), ignore_attr = TRUE)
  expect_digits(stats::na.omit(found), stats::na.omit(expected), 9)
  new <- airquality[1:2, ]
  both <- predict(fit, new, "survival", at = 20, interval = "confidence", se.fit = TRUE)
  expect_digits(both$fit, numbers_of(distribution_curve(fit, "survival", 20, new)), 9)
  by_delta <- transform(fit, s = stats::pgamma(
    20, exp(`shape:(Intercept)`), exp(`shape:(Intercept)` - `(Intercept)` - Temp * c(67, 72)),
    lower.tail = FALSE
  ))
  expect_digits(both$se.fit, by_delta$std_error, 6)
  trials <- fit_mle(cbind(ncases, ncontrols) ~ agegp, "binom", esoph)
  expect_digits(
    predict(trials, esoph, "cdf", at = esoph$ncases),
    stats::pbinom(esoph$ncases, esoph$ncases + esoph$ncontrols, fitted(trials)), 9
  )
  expect_bad_input(predict(fit, new, "cdf"), "`at` is missing")
  expect_bad_input(predict(fit, new, "cdf", at = 1:3), "3 values for 2 rows")
  expect_bad_input(predict(fit, new, at = 1), "no use")
})

test_that("each group is drawn over its own Kaplan-Meier estimate", {
  aml <- survival::aml
  curve <- distribution_curve(fit_mle(Surv(time, status) ~ x, "weibull", aml))
  lines <- drawn_lines(plot(curve))
  for (k in 1:2) {
    own <- survival::survfit(Surv(time, status) ~ 1, aml[as.integer(aml$x) == k, ])
    steps <- lines[[k]]
    expect_equal(steps$y, summary(own, times = steps$x, extend = TRUE)$surv)
    expect_identical(lines[[k + 2]]$y, curve$estimate[as.integer(curve$x) == k])
    expect_identical(steps$col, lines[[k + 2]]$col)
  }
})

test_that("in a large sample every empirical curve lies on the fitted one", {
  x <- withr::with_seed(1, stats::rweibull(20000, 1.3, 2))
  fits <- list(fit_mle(x, "weibull"), fit_mle(x[x > 1], "weibull", truncation = c(1, Inf)))
  for (fit in fits) {
    for (what in names(curve_kinds)) {
      if (what == "rmst" && !is.null(fit$data$truncation)) next
      seen <- drawn_lines(plot(distribution_curve(fit, what, level = NULL)))[[1]]
      middle <- which.min(abs(seen$x - switch(curve_kinds[[what]][["at"]], probability = 0.4, 2)))
      at <- if (what == "tail_mean") 1 - seen$x[middle] else seen$x[middle]
      expected <- distribution_curve(fit, what, at, level = NULL)$estimate
      expect_digits(seen$y[middle], expected, if (what %in% c("density", "hazard")) 1 else 1.7)
    }
  }
})

test_that("what has no curve is refused by name", {
  fit <- fit_mle(precip, "gamma")
  expect_bad_input(distribution_curve(fit, "median"), "`what`")
  expect_bad_input(distribution_curve(fit, "quantile", c(0.5, 1)), "at\\[2\\] is 1")
  expect_bad_input(distribution_curve(fit, "return_level", 1), "periods between")
  expect_bad_input(distribution_curve(fit, at = NA), "at\\[1\\]")
  expect_bad_input(distribution_curve(fit, newdata = cars), "no use")
  expect_bad_input(distribution_curve(fit, per_period = 2), "no use")
  expect_bad_input(distribution_curve(fit, truncated = TRUE), "no use")
  expect_bad_input(distribution_curve(fit_mle(precip, "unif")), "level = NULL")
  expect_bad_input(distribution_curve(fit_mle(iris$Species, "categorical")), "factor")
  written <- fit_mle(function(m) stats::dnorm(precip, m, log = TRUE), list(m = 0))
  expect_bad_input(distribution_curve(written), "log-likelihood function")
})

test_that("a share that is estimated at 0 still sets the limits of a far tail", {
  y <- stats::qweibull(stats::ppoints(25), 2, 3)
  lives <- Surv(pmin(y, 4), y < 4)
  for (fit in lapply(list(lives, lives ~ 1), fit_mle, with_cure("weibull"))) {
    cured <- confint(fit_mle(lives, with_cure("weibull")), "cure_prob")[2]
    expect_digits(distribution_curve(fit, "survival", c(50, 1000))$upper, rep(cured, 2), 6)
    found <- distribution_curve(fit, "cumulative_hazard", 1000)
    uncured <- distribution_curve(fit_mle(lives, "weibull"), "cumulative_hazard", 1000)
    expect_digits(found[c("estimate", "upper")], uncured[c("estimate", "upper")], 6)
    expect_identical(distribution_curve(fit, "quantile", c(0.8, 0.99))$upper, c(Inf, Inf))
    expect_identical(distribution_curve(fit, "tail_mean", 0.5)$upper, Inf)
  }
  for (fit in list(fit_mle(ceiling(y), zero_hurdle("pois")), fit_mle(y, zero_hurdle("lnorm")))) {
    zeros <- -expm1(-stats::qchisq(0.95, 1) / 50)
    expect_digits(distribution_curve(fit, "cdf", c(0, 1e-12))$upper, rep(zeros, 2), 6)
    expect_identical(confint(quantile(fit, 0.02))[1], 0)
  }
})

test_that("an infinite tail mean has a finite lower limit if the shape may be below 1", {
  x <- withr::with_seed(1, reference_laws$gpd$r(40, c(1, 1.2)))
  fit <- fit_mle(x, "gpd")
  mean_above <- function(p) (p[1] * from_box_cox(log(10), p[2]) + p[1]) / max(1 - p[2], 1e-9)
  loglik <- function(p) sum(reference_laws$gpd$d(x, p))
  found <- distribution_curve(fit, "tail_mean", 0.9)
  expect_identical(found$estimate, Inf)
  expect_digits(found$lower, range_on_edge(mean_above, loglik, coef(fit), vcov(fit))[1], 6)
})

test_that("a term that is centred on the data keeps that centre in new rows", {
  new <- data.frame(speed = c(20, 25))
  centred <- fit_mle(dist ~ I((speed - mean(speed)) / stats::sd(speed)), "lnorm", cars)
  line <- stats::lm(log(dist) ~ speed, cars)
  expect_digits(predict(centred, new), predict(line, new), 9)
  expect_digits(
    distribution_curve(centred, "quantile", 0.5)$estimate,
    exp(predict(line, data.frame(speed = 15))), 9
  )
})

test_that("past the end of a link's range a probability is missing, as the mean is", {
  fit <- fit_mle(dist ~ speed, stats::Gamma("inverse"), cars)
  expect_identical(unname(predict(fit, data.frame(speed = 30), "cdf", at = 1)), NA_real_)
})

test_that("a variable within a basis still has its own rows drawn", {
  fit <- fit_mle(len ~ poly(dose, 2), "norm", ToothGrowth)
  steps <- drawn_lines(plot(distribution_curve(fit, "cdf", level = NULL)))[[3]]
  expect_equal(steps$y, stats::ecdf(ToothGrowth$len[ToothGrowth$dose == 2])(steps$x))
})

test_that("a curve's usual groups do not come from data that changed after the fit", {
  data <- cars
  fit <- fit_mle(dist ~ log(speed), "gamma", data)
  expect_identical(distribution_curve(fit, "quantile", 0.5)$speed, median(cars$speed))
  data$speed <- 100 * data$speed
  expect_bad_input(distribution_curve(fit, "quantile", 0.5), "`speed` itself")
})
