skip_if_not_installed("MASS")
skip_if_not_installed("survival")

exact_glm <- function(formula, family, data) {
  control <- list(epsilon = 1e-14, maxit = 100)
  rough <- suppressWarnings(glm(formula, family, data, control = control))
  suppressWarnings(glm(formula, family, data, start = coef(rough), control = control))
}

test_that("logistic and Poisson fits are those of glm()", {
  models <- list(
    list(case ~ spontaneous * education + splines::ns(age, 3), "bernoulli", binomial, infert),
    list(cbind(ncases, ncontrols) ~ tobgp + as.numeric(agegp), "binom", binomial, esoph),
    list(breaks ~ 0 + wool:tension + offset(log(1:54)), "pois", poisson, warpbreaks)
  )
  for (model in models) {
    fit <- fit_mle(model[[1]], model[[2]], model[[4]])
    reference <- exact_glm(model[[1]], model[[3]], model[[4]])
    expect_named(coef(fit), names(coef(reference)))
    expect_digits(coef(fit), coef(reference), 9, floor = std_errors(reference))
    expect_equal(vcov(fit), vcov(reference), tolerance = 1e-8)
    expect_digits(c(logLik(fit), AIC(fit)), c(logLik(reference), AIC(reference)), 11)
  }
})

test_that("censored fits are those of survreg()", {
  formula <- survival::Surv(futime, fustat) ~ age + factor(rx)
  for (family in list(c("weibull", "weibull"), c("lnorm", "lognormal"), c("logis", "logistic"))) {
    fit <- fit_mle(formula, family[1], survival::ovarian)
    reference <- survival::survreg(
      formula, survival::ovarian,
      dist = family[2], control = list(rel.tolerance = 1e-13)
    )
    spread <- log(reference$scale) * if (family[1] == "weibull") -1 else 1
    expect_digits(coef(fit), c(coef(reference), spread), 8)
    expect_digits(std_errors(fit), std_errors(reference), 7)
  }
})

test_that("every family, censored or not, is at the maximum that plain R finds", {
  verdicts <- sapply(regression_families, function(family) {
    c(
      regression_verdict(random_regression(1, family, 60, "complete")),
      regression_verdict(random_regression(2, family, 60, "right"))
    )
  })
  expect_identical(setdiff(verdicts, "no maximum"), "fit")
  expect_gt(mean(verdicts == "fit"), 0.9)
})

test_that("the information is the curvature of R's own densities", {
  for (family in setdiff(regression_families, "laplace")) {
    problem <- random_regression(
      7, family, 150, c("complete", "interval", "truncated")[nchar(family) %% 3 + 1]
    )
    fit <- fit_regression(problem)
    if (mle_status(fit) != "interior") next
    steps <- list(ndeps = 1e-3 / sqrt(diag(information(fit))))
    curvature <- -optimHess(coef(fit), regression_loglik(problem), control = steps)
    expect_equal(information(fit), curvature, tolerance = 1e-4, label = family)
  }
})

test_that("an intercept alone gives the fit of the distribution", {
  rain <- data.frame(y = as.numeric(precip)[-1])
  families <- c("norm", "lnorm", "exp", "gamma", "weibull", "gumbel", "gev", "cauchy", "laplace")
  for (family in families) {
    plain <- fit_mle(rain$y, family)
    fit <- fit_mle(y ~ 1, family, rain)
    expect_digits(logLik(fit), logLik(plain), 9)
    for (name in names(coef(plain))) {
      expect_digits(predict(fit, type = name)[1], coef(plain)[[name]], 7)
    }
  }
})

test_that("units and origins change only what the mathematics says", {
  for (family in c("norm", "gumbel", "t", "gev")) {
    fit <- fit_mle(dist ~ speed, family, cars, list(scale = ~speed)[family == "gumbel"])
    for (unit in c(1e-150, 1e120)) {
      moved <- data.frame(dist = cars$dist * unit, speed = (cars$speed + 2^31) * 1e-100)
      other <- fit_mle(dist ~ speed, family, moved, list(scale = ~speed)[family == "gumbel"])
      expect_digits(coef(other)[2], coef(fit)[2] * unit * 1e100, 6)
      expect_digits(other$std_error[2], fit$std_error[2] * unit * 1e100, 6)
      expect_digits(logLik(other) + 50 * log(unit), logLik(fit), 7)
    }
  }
})

test_that("time stamps in an interaction lose no digits", {
  data <- transform(infert, stamp = 1.7e9 + spontaneous)
  fit <- fit_mle(case ~ 0 + education + education:stamp, "bernoulli", data)
  reference <- exact_glm(case ~ 0 + education + education:spontaneous, binomial, data)
  expect_digits(coef(fit)[4:6], coef(reference)[4:6], 9)
  expect_digits(std_errors(fit)[4:6], std_errors(reference)[4:6], 9)
})

test_that("raw powers give the fit that orthogonal ones do", {
  data <- data.frame(x = 1:40 + 30, y = as.numeric(Nile)[1:40])
  fit <- fit_mle(y ~ poly(x, 8, raw = TRUE), "norm", data)
  reference <- lm(y ~ poly(x, 8), data)
  expect_digits(logLik(fit), logLik(reference), 11)
  expect_digits(fitted(fit), fitted(reference), 9)
  expect_digits(coef(fit)[9] / fit$std_error[9], coef(summary(reference))[9, 3] * sqrt(40 / 31), 8)
})

test_that("groups that differ by many orders of magnitude keep their digits", {
  data <- data.frame(g = gl(2, 4), y = c(1, 0, 3, 2, 1e13 + c(1e6, -2e6, 3e6, 0)))
  fit <- fit_mle(y ~ 0 + g, "pois", data)
  expect_digits(coef(fit), log(tapply(data$y, data$g, mean)), 10)
  expect_digits(std_errors(fit), 1 / sqrt(tapply(data$y, data$g, sum)), 8)

  data$y <- c(1, 0, 3, 2, 1e8 * c(5, 1, 2, 7))
  fit <- fit_mle(y ~ g, "norm", data, list(sd = ~ 0 + g))
  spread <- tapply(data$y, data$g, function(y) sqrt(mean((y - mean(y))^2)))
  expect_digits(exp(coef(fit)[3:4]), spread, 7)
})

test_that("weights are repeated rows, and the order of rows does not matter", {
  set.seed(1)
  data <- transform(cars, w = rpois(50, 1.5))
  repeated <- data[sample(rep(1:50, data$w)), ]
  for (family in c("nbinom", "weibull", "logis", "laplace")) {
    fit <- fit_mle(dist ~ speed, family, data, weights = w)
    reference <- fit_mle(dist ~ speed, family, repeated)
    expect_equal(coef(fit), coef(reference), tolerance = 1e-8)
    expect_equal(logLik(fit), logLik(reference), tolerance = 1e-10)
    expect_equal(vcov(fit, "sandwich"), vcov(reference, "sandwich"), tolerance = 1e-7)
  }
})

test_that("a large fit is glm()'s, with a rare level, on any threads and kernels", {
  set.seed(2)
  data <- data.frame(
    x = rnorm(9e4), g = factor(rep(c("a", "rare", "b"), c(5e4 + 200, 4, 4e4 - 204)))
  )
  data$y <- rpois(9e4, exp(1 + data$x / 2))
  fit <- fit_mle(y ~ poly(x, 10) + g, "pois", data)
  reference <- exact_glm(y ~ poly(x, 10) + g, poisson, data)
  expect_digits(coef(fit), coef(reference), 9, floor = std_errors(reference))
  expect_digits(std_errors(fit), std_errors(reference), 7)
  expect_identical(withr::with_options(list(fisherlik.threads = 1), coef(update(fit))), coef(fit))
  portable <- withr::with_options(list(fisherlik.avx2 = FALSE), update(fit))
  expect_digits(coef(portable), coef(fit), 9, floor = std_errors(fit))
})

test_that("median regression passes through the best pair of points", {
  lines <- combn(21, 2, function(two) {
    line <- coef(lm(stack.loss ~ Water.Temp, stackloss[two, ]))
    mean(abs(stackloss$stack.loss - line[1] - line[2] * stackloss$Water.Temp))
  })
  fit <- fit_mle(stack.loss ~ Water.Temp, "laplace", stackloss)
  expect_identical(mle_status(fit), "nonregular")
  expect_digits(exp(coef(fit)[3]), min(lines, na.rm = TRUE), 8)
  expect_identical(is.na(fit$std_error), c(TRUE, TRUE, FALSE))

  profile <- function(slope) {
    rest <- stackloss$stack.loss - slope * stackloss$Water.Temp
    -21 * log(mean(abs(rest - median(rest))))
  }
  expect_digits(confint(fit, 2), profile_limits(profile, coef(fit)[[2]], c(0, 6)), 6)
})

test_that("a limit of a lone parameter is a boundary, with a one-sided interval", {
  for (family in c("nbinom", "zipois")) {
    fit <- fit_mle(gear ~ wt, family, mtcars)
    reference <- exact_glm(gear ~ wt, poisson, mtcars)
    expect_identical(mle_status(fit), "boundary")
    expect_digits(coef(fit), c(coef(reference), if (family == "nbinom") Inf else -Inf), 8)
    expect_digits(fit$std_error[1:2], std_errors(reference), 8)
    expect_identical(sum(is.finite(confint(fit, 3))), 1L)
  }
})

test_that("a fixed parameter is held on its own scale", {
  fit <- fit_mle(dist ~ speed, "gamma", cars, fixed = list(shape = 1))
  expect_digits(coef(fit), coef(fit_mle(dist ~ speed, "exp", cars)), 9)
  fit <- fit_mle(dist ~ speed, "norm", cars, fixed = list(sd = 3))
  expect_equal(vcov(fit), 9 * solve(crossprod(model.matrix(fit))))
})

test_that("an aliased column is NA wherever coefficients are listed", {
  fit <- fit_mle(dist ~ speed + I(speed / 3 + 1) + log(speed), "pois", cars)
  reference <- glm(dist ~ speed + I(speed / 3 + 1) + log(speed), poisson, cars)
  expect_equal(coef(fit), coef(reference), tolerance = 1e-7)
  expect_equal(vcov(fit), vcov(reference), tolerance = 1e-4)
  expect_equal(confint(fit)[-3, ], confint(update(fit, . ~ speed + log(speed))))
  expect_identical(attr(logLik(fit), "df"), 3L)
  expect_output(print(fit), "other columns reproduce")
})

test_that("an exact fit has no maximum", {
  line <- data.frame(x = 1:9, y = 0.1 * (1:9) + 3, g = rep(c("a", "b"), c(8, 1)))
  for (family in c("norm", "logis", "gumbel", "laplace", "cauchy")) {
    expect_no_mle(fit_mle(y ~ x, family, line), "exactly")
  }
  for (family in c("lnorm", "gamma", "weibull")) {
    expect_no_mle(fit_mle(exp(y) ~ x, family, line), "exactly")
  }
  expect_no_mle(fit_mle(sin(x) ~ g, "norm", line, list(sd = ~g)), "sd:gb")
})

test_that("a coefficient that the data do not limit is named", {
  data <- data.frame(g = gl(2, 6), y = c(0, 9, 1, 20, 3, 0, 4, 5, 4, 5, 4, 5))
  expect_no_mle(fit_mle(y ~ g, "nbinom", data, list(size = ~g)), "size:g2")
  # Far above its location, a truncated Gumbel is an exponential wherever that location is.
  expect_no_mle(fit_regression(random_regression(19, "gumbel")), "`\\(Intercept\\)` goes to -Inf")
})

test_that("a group that is all censored sets no limit to its own shape", {
  set.seed(14)
  data <- data.frame(x = rnorm(60), g = gl(2, 1, 60))
  data$t <- rweibull(60, 2, exp(data$x / 2))
  expect_no_mle(
    fit_mle(survival::Surv(t, g == 1) ~ x, "weibull", data, list(shape = ~g)), "shape:g2"
  )
})

test_that("the deviance and its degrees of freedom are glm's", {
  models <- list(
    list(breaks ~ wool + tension, "pois", poisson(), warpbreaks),
    list(cbind(ncases, ncontrols) ~ agegp, "binom", binomial(), esoph),
    list(am ~ wt, "bernoulli", binomial(), mtcars)
  )
  for (model in models) {
    fit <- fit_mle(model[[1]], model[[2]], model[[4]])
    peer <- glm(model[[1]], model[[3]], model[[4]], epsilon = 1e-14)
    expect_digits(c(deviance(fit), df.residual(fit)), c(deviance(peer), df.residual(peer)), 10)
  }
  expect_digits(
    deviance(fit_mle(carb ~ wt, "pois", mtcars, weights = gear)),
    deviance(glm(carb ~ wt, poisson(), mtcars, weights = gear, epsilon = 1e-14)), 10
  )
  expect_null(deviance(fit_mle(dist ~ speed, "weibull", cars)))
})
