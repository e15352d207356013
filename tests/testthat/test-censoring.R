skip_if_not_installed("survival")

between <- function(lower, upper) survival::Surv(lower, upper, type = "interval2")

test_that("each kind of censoring agrees with survreg()", {
  lung <- survival::lung
  responses <- list(
    survival::Surv(lung$time, lung$status), survival::Surv(lung$time, lung$status, type = "left"),
    between(ifelse(lung$time < 100, NA, lung$time %/% 100 * 100), lung$time %/% 100 * 100 + 100)
  )
  for (y in responses) {
    for (family in c("weibull", "lnorm", "logis")) {
      reference <- survival::survreg(
        y ~ 1,
        dist = sub("lnorm", "lognormal", family), rel.tolerance = 1e-13
      )
      expected <- c(coef(reference), reference$scale)
      if (family == "weibull") expected <- c(1 / expected[2], exp(expected[1]))
      fit <- fit_mle(y, family)
      expect_digits(c(coef(fit), logLik(fit)), c(expected, reference$loglik[1]), 8)
    }
  }
  expect_output(print(fit_mle(responses[[1]], "exp")), "63 censored")
})

test_that("late entry counts only the time at risk", {
  heart <- survival::heart
  fit <- fit_mle(survival::Surv(heart$start, heart$stop, heart$event), "exp")
  rate <- sum(heart$event) / sum(heart$stop - heart$start)
  expect_digits(c(coef(fit), std_errors(fit)), rate / c(1, sqrt(sum(heart$event))), 10)
})

test_that("integrated tails match R's, near and far", {
  members <- list(
    gamma = c(shape = 0.05, rate = 2), gamma = c(shape = 3e5, rate = 1),
    beta = c(shape1 = 0.4, shape2 = 50), t = c(location = 1, scale = 2, df = 0.7),
    t = c(location = 1, scale = 2, df = Inf), pois = c(lambda = 4e6), pois = c(lambda = 2.5),
    nbinom = c(size = 0.1, mu = 1e5), zipois = c(lambda = 300, zero_prob = 0.2)
  )
  for (i in seq_along(members)) {
    law <- reference_laws[[names(members)[i]]]
    set.seed(i)
    draws <- law$r(500, unname(members[[i]]))
    for (at in c(
      quantile(draws, c(0.3, 0.7), type = 1), range(draws), 1.5 * max(draws) %/% 2 * 2
    )) {
      if (at <= 0) next
      tails <- list(between(NA_real_, at), between(at, NA_real_))
      found <- sapply(
        tails, function(y) logLik(fit_mle(y, names(members)[i], fixed = members[[i]]))
      )
      expect_digits(
        found, sapply(c(TRUE, FALSE), law$p, x = at, p = unname(members[[i]])), 9, 1e-200
      )
    }
  }
})

test_that("narrow intervals give the fit to exact values", {
  x <- round(precip * 8) / 8
  for (family in c("norm", "gamma", "weibull", "gev")) {
    exact <- fit_mle(x, family)
    narrow <- fit_mle(between(x - 2^-40, x + 2^-40), family)
    expect_digits(c(coef(narrow), std_errors(narrow)), c(coef(exact), std_errors(exact)), 8)
    expect_digits(logLik(narrow), logLik(exact) + 70 * log(2^-39), 11)
  }
})

test_that("a far Normal tail keeps its derivatives", {
  skip_if_not_installed("Rmpfr")
  x <- c(-1, 0, 1.5)
  fit <- fit_mle(survival::Surv(c(x, 300), c(1, 1, 1, 0)), "norm", weights = c(1e6, 1e6, 1e6, 1))
  expect_true_maximum(fit, function(p) {
    exact <- -((x - p[1]) / p[2])^2 / 2 - log(p[2]) - log(2 * pi) / 2
    1e6 * sum(exact) + log(Rmpfr::erfc((300 - p[1]) / p[2] / sqrt(precise(2))) / 2)
  })
})

test_that("truncation divides by the chance of being seen", {
  fit <- fit_mle(c(1, 1, 2, 1, 4, 3), "pois", truncation = c(0, Inf))
  expect_digits(coef(fit) / -expm1(-coef(fit)), 2, 11)
  expect_digits(information(fit, "expected"), information(fit), 9)
  expect_digits(coef(fit_mle(5000 + c(1, 3), "exp", truncation = c(5000, Inf))), 0.5, 10)
  expect_identical(coef(fit_mle(c(1, 1), "pois", truncation = c(0, Inf))), c(lambda = 0))
})

test_that("a censored uniform ends where its likelihood says", {
  # theta^-3 (theta - 9) is highest at 13.5.
  fit <- fit_mle(survival::Surv(c(2, 5, 9), c(1, 1, 0)), "unif", fixed = list(min = 0))
  expect_digits(coef(fit), 13.5, 9)
})

test_that("censoring and truncation that leave no maximum are explained", {
  expect_no_mle(fit_mle(survival::Surv(1:3, c(0, 0, 0)), "gamma"), "censored on the right")
  expect_no_mle(fit_mle(between(c(1, 2), c(5, 4)), "logis"), "agrees with every observation")
  expect_no_mle(fit_mle(between(c(NA, 1, 2), c(1, 2, NA)), "t"), "identified")
  expect_no_mle(fit_mle(1:4, "zipois", truncation = c(0, Inf)), "zero_prob")
  # More spread than an exponential has, which no truncated Normal can match.
  expect_no_mle(fit_mle(c(0.1, 0.2, 0.3, 9), "norm", truncation = c(0, Inf)), "`mean` goes to -Inf")
})

test_that("an interval that runs along a ridge is infinite", {
  expect_identical(
    confint(fit_mle(c(0.5, 1, 2, 4), "norm", truncation = c(0, Inf)))[c(1, 4)], c(-Inf, Inf)
  )
})

test_that("bad censoring and truncation are refused", {
  expect_bad_input(fit_mle(c(1, 7), "norm", truncation = c(0, 5)), "x\\[2\\] is 7")
  expect_bad_input(fit_mle(1:3, "norm", truncation = c(5, 0)), "increasing")
  expect_bad_input(fit_mle(between(c(1, -3), c(2, -1)), "gamma"), "x\\[2\\] is in \\(-3, -1\\]")
  expect_bad_input(fit_mle(survival::Surv(c(1, NA), c(1, 1)), "exp"), "na.rm")
  expect_bad_input(
    information(fit_mle(survival::Surv(1:3, c(1, 0, 1)), "exp"), "expected"), "censoring"
  )
  expect_bad_input(sufficient_stats(1:3, "weibull"), "no sufficient")
})

test_that("a plateau is not taken for a peak", {
  exits <- round(qweibull(ppoints(20), 1.5, 10), 2)
  expect_no_mle(fit_mle(survival::Surv(0.9 * exits, exits, rep(1:0, 10)), "logis"), "-Inf")
})

test_that("two failures among a trillion survivors still set the scale", {
  fit <- fit_mle(survival::Surv(1:3, c(1, 1, 0)), "laplace", weights = c(1, 1, 1e12))
  expect_digits(coef(fit), c(3 + 1.5 * log((1e12 + 2) / 4), 1.5), 8)
})

test_that("a truncated Laplace peaks at an observation, not on the plateau below them", {
  x <- qexp(ppoints(200))^1.1
  fit <- fit_mle(x, "laplace", truncation = c(0, Inf))
  loglik <- function(m, s) -sum(abs(x - m) / s + log(2 * s) + log1p(-exp(-m / s) / 2))
  heights <- sapply(x[1:20], function(m) best_of(function(s) loglik(m, s), c(0.1, 5)))
  expect_digits(c(coef(fit)[1], logLik(fit)), c(x[which.max(heights)], max(heights)), 10)
})

test_that("thousands of close censored values have the likelihood of R's own tails", {
  skip_if_not_installed("survival")
  truths <- list(gamma = c(0.4, 3), beta = c(30, 5), t = c(2, 3, 1.5), invgauss = c(2, 5))
  for (family in names(truths)) {
    law <- reference_laws[[family]]
    x <- withr::with_seed(1, law$r(6000, truths[[family]]))
    kind <- rep_len(c("exact", "right", "left"), 6000)
    y <- survival::Surv(
      replace(x, kind == "left", NA), replace(x, kind == "right", NA),
      type = "interval2"
    )
    fit <- fit_mle(y, family)
    loglik <- function(p) {
      sum(
        law$d(x[kind == "exact"], p), law$p(x[kind == "right"], p, FALSE),
        law$p(x[kind == "left"], p, TRUE)
      )
    }
    expect_digits(logLik(fit), loglik(unname(coef(fit))), 12)
    curvature <- optimHess(
      coef(fit), loglik,
      control = list(ndeps = 0.01 / sqrt(diag(information(fit))))
    )
    expect_equal(information(fit), -curvature, tolerance = 1e-5)
  }
})

test_that("a regression's wide, narrow, open and distant ranges each have their own chance", {
  set.seed(1)
  x <- rnorm(300)
  y <- rlnorm(300, 1 + x / 2, 0.5) * c(0.05, 20, rep(1, 298))
  widths <- rep_len(c(2, 0.5, 1e-2, 1e-4, 1e-6), 300)
  lower <- replace(y / (1 + widths), 11:20, 0)
  upper <- y * (1 + widths)
  laws <- list(
    lnorm = function(q, eta, other, ...) plnorm(q, eta, other, ...),
    gamma = function(q, eta, other, ...) pgamma(q, other, other / exp(eta), ...),
    weibull = function(q, eta, other, ...) pweibull(q, other, exp(eta), ...)
  )
  for (family in names(laws)) {
    fit <- fit_mle(between(replace(lower, 11:20, NA), upper) ~ x, family, truncation = c(0, 500))
    tail_at <- function(q, ...) {
      laws[[family]](q, coef(fit)[[1]] + coef(fit)[[2]] * x, exp(coef(fit)[[3]]), ...)
    }
    chances <- ifelse(
      tail_at(upper) < 0.5, tail_at(upper) - tail_at(lower),
      tail_at(lower, lower.tail = FALSE) - tail_at(upper, lower.tail = FALSE)
    )
    expect_equal(fit$loglik, sum(log(chances / tail_at(500))), tolerance = 1e-10)
  }
})
