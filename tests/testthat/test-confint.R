test_that("the four intervals for a proportion match their definitions", {
  for (counts in list(c(1, 7), c(40, 55), c(830, 921))) {
    s <- counts[1]
    n <- counts[2]
    limits <- function(method) confint(bernoulli_mle(s, n), level = 0.9, method = method)
    loglik <- function(p) dbinom(s, n, p, log = TRUE)
    wilson <- suppressWarnings(prop.test(s, n, conf.level = 0.9, correct = FALSE))
    expect_digits(limits("profile"), profile_limits(loglik, s / n, c(1e-9, 1 - 1e-9), 0.9), 9)
    expect_digits(limits("score"), wilson$conf.int, 9)
    expect_digits(limits("exact"), binom.test(s, n, conf.level = 0.9)$conf.int, 10)
    expect_digits(limits("wald"), pmax(qnorm(c(0.05, 0.95), s / n, sqrt(s * (n - s) / n^3)), 0), 11)
  }
})

test_that("at an edge the intervals are one-sided, for any n", {
  q <- qchisq(0.95, 1)
  for (n in c(1, 30, 1e15)) {
    expect_digits(confint(bernoulli_mle(0, n)), c(0, -expm1(-q / (2 * n))), 9)
    expect_digits(confint(bernoulli_mle(n, n)), c(exp(-q / (2 * n)), 1), 9)
    expect_digits(confint(bernoulli_mle(0, n), method = "score"), c(0, q / (n + q)), 9)
    expect_digits(confint(bernoulli_mle(0, n), method = "exact"), c(0, -expm1(log(0.025) / n)), 9)
    expect_digits(confint(fit_mle(0, "pois", weights = n)), c(0, q / (2 * n)), 9)
  }
  expect_true(all(is.na(confint(bernoulli_mle(0, 5), method = "wald"))))
})

test_that("the profile interval keeps its width at n = 1e15", {
  limits <- confint(bernoulli_mle(3e14, 1e15))
  expect_digits(diff(c(limits)), 2 * qnorm(0.975) * sqrt(0.21 / 1e15), 7)
})

test_that("a nuisance parameter is profiled out", {
  x <- c(2.1, 0.4, 3.3, 1.2, 6.5)
  fit <- fit_mle(x, "gamma")
  by_rate <- function(rate) best_of(function(a) sum(dgamma(x, a, rate, log = TRUE)), c(0.01, 50))
  expect_digits(confint(fit, "rate"), profile_limits(by_rate, coef(fit)[2], c(0.01, 5)), 8)
  for (level in c(0.01, 0.95, 1 - 1e-9)) {
    margin <- sqrt(mean((x - 2.7)^2) * expm1(qchisq(level, 1) / 5))
    expect_digits(confint(fit_mle(x, "norm"), 1, level), 2.7 + c(-1, 1) * margin, 8)
  }
})

test_that("a score interval that the data do not close is infinite", {
  # For a Normal mean the score statistic cannot exceed n.
  expect_identical(c(confint(fit_mle(1:3, "norm"), "mean", method = "score")), c(-Inf, Inf))
})

test_that("exact intervals match R's tests and pivots", {
  x <- c(2.1, 0.4, 3.3, 1.2, 6.5)
  exact <- function(...) confint(fit_mle(...), method = "exact")
  tails <- c(0.025, 0.975)
  expect_digits(exact(c(3, 0, 4), "pois"), poisson.test(7, 3)$conf.int, 10)
  expect_digits(exact(x, "norm")["mean", ], t.test(x)$conf.int, 12)
  expect_digits(exact(x, "lnorm")["sdlog", ], sd(log(x)) * sqrt(4 / qchisq(rev(tails), 4)), 10)
  expect_digits(exact(x, "exp"), qgamma(tails, 5) / sum(x), 10)
  expect_digits(exact(x, "gamma", fixed = c(shape = 2)), qgamma(tails, 10) / sum(x), 10)
  geometric <- exact(c(3, 0, 4), "geom")
  expect_digits(pnbinom(c(7, 6), 3, geometric), tails, 10)
  expect_bad_input(exact(x, "gamma"), "no exact interval")
})

test_that("the uniform's interval is exact by default", {
  expect_digits(
    confint(fit_mle(c(2, 5, 1), "unif", fixed = c(min = 0))), 5 / c(1, 0.05)^(1 / 3), 13
  )
  set.seed(1)
  covered <- replicate(2000, confint(fit_mle(runif(4), "unif"), "max", 0.8)[2] >= 1)
  expect_lt(abs(mean(covered) - 0.8), 0.03)
  expect_bad_input(confint(fit_mle(1:3, "unif"), method = "score"), "support")
})

test_that("bad arguments are refused", {
  fit <- bernoulli_mle(3, 4)
  expect_bad_input(confint(fit, level = 95), "0.95")
  expect_bad_input(confint(fit, "p"), "`theta`")
  expect_bad_input(confint(fit, method = "wilson"), "score")
  expect_identical(dimnames(confint(fit)), list("theta", c("2.5 %", "97.5 %")))
})

test_that("low levels, tiny samples and huge weights all have their interval", {
  expect_digits(confint(bernoulli_mle(0, 10), level = 0.001)[2], -expm1(-qchisq(0.001, 1) / 20), 8)
  # As a shape goes to 0 its score statistic tends to n, which is below the cut-off.
  for (family in c("gamma", "beta")) {
    expect_identical(confint(fit_mle(c(0.2, 0.4, 0.7), family), 1, method = "score")[1], 0)
  }
  set.seed(1)
  for (weight in rep(c(1e12, 1e20), 20)) {
    fit <- fit_mle(runif(3) * sample(c(1, 1e-13), 1), "beta", weights = rep(weight, 3))
    expect_digits(confint(fit), confint(fit, method = "wald"), 11)
  }
})

cutoff <- qchisq(0.95, 1)

test_that("a limit is on the profile's highest branch, and its test agrees", {
  x <- withr::with_seed(1, reference_laws$gev$r(15, c(10, 2, -0.1)))
  fit <- fit_mle(x, "gev")
  deviance_at <- function(location) {
    by_shape <- function(shape) {
      least <- max(-shape * (x - location), 0) * (1 + 1e-12)
      loglik <- function(u) sum(reference_laws$gev$d(x, c(location, least + exp(u), shape)))
      best_of(loglik, c(-20, 3))
    }
    shapes <- c(-0.999, seq(-0.95, 0.95, 0.1))
    near <- shapes[which.max(sapply(shapes, by_shape))]
    2 * (logLik(fit) - max(by_shape(near), best_of(by_shape, pmax(near + c(-0.1, 0.1), -0.999))))
  }
  expect_digits(sapply(confint(fit, "location"), deviance_at), c(cutoff, cutoff), 6)
  inner <- coef(fit)[["location"]] + 1
  expect_digits(test_parameter(fit, location = inner)$statistic, deviance_at(inner), 6)
})

test_that("a limit follows a wall", {
  dose <- 0:3
  loglik <- function(a, b) dbinom(c(5, 6, 8, 1), c(20, 20, 20, 1), exp(a + b * dose), log = TRUE)
  by_slope <- function(b) {
    wall <- -max(b * dose) - 1e-13
    max(sum(loglik(wall, b)), best_of(function(a) sum(loglik(a, b)), c(-10, wall)))
  }
  fit <- fit_mle(loglik, list(a = -1, b = 0))
  expect_digits(confint(fit, "b"), profile_limits(by_slope, coef(fit)[["b"]], c(-2, 2)), 6)
})

test_that("a function may have a kink, two branches or an infinite value", {
  fit <- fit_mle(rivers, "lnorm")
  # The edge of the region that the data do not reject, in closed form.
  best <- coef(fit)
  sdlog <- best[[2]] * seq(0.8, 1.25, length.out = 1e6)
  room <- sdlog^2 * (cutoff / 141 + 1 - 2 * log(sdlog / best[[2]])) - best[[2]]^2
  edge <- list(
    sdlog = rep(sdlog[room >= 0], 2), meanlog = best[[1]] + c(sqrt(room[room >= 0]) %o% c(-1, 1))
  )
  for (code in alist(pmin(meanlog - 5.6, sdlog), pmax(meanlog - 5.57, sdlog))) {
    expect_digits(confint(eval(bquote(transform(fit, .(code))))), range(eval(code, edge)), 4)
  }
  tail <- fit_mle(islands[islands > 40] - 40, "gpd")
  expect_identical(confint(transform(tail, ifelse(shape < 3, scale, Inf)))[2], Inf)
  edge <- fit_mle(c(3, 4, 4, 5, 2, 6, 3, 4), "nbinom")
  expect_digits(confint(transform(edge, mu + mu^2 / size))[1], confint(edge, "mu")[1], 6)
})

test_that("an interval spans a second peak, but not a mirror image", {
  humps <- function(m, share) log(share * dnorm(m) + (1 - share) * dnorm(m, 12))
  fit <- fit_mle(humps, list(m = 5), fixed = list(share = 0.6), starts = 30)
  second <- 12 + sqrt(cutoff - 2 * log(1.5))
  expect_digits(confint(fit), c(-sqrt(cutoff), second), 8)
  expect_output(print(fit), "span")
  twins <- fit_mle(humps, list(m = 5), fixed = list(share = 0.5), starts = 30)
  expect_digits(diff(c(confint(twins))), 2 * sqrt(cutoff), 8)
})

test_that("a profile that levels off under truncation has an infinite limit", {
  x <- qnorm(seq(pnorm(-1, 0.2), pnorm(1, 0.2), length.out = 62)[2:61], 0.2)
  fit <- fit_mle(x, "norm", truncation = c(-1, 1))
  # As the sd grows the law tends to an exponential on (-1, 1).
  level <- best_of(function(b) sum(b * x) - length(x) * log(2 * sinh(b) / b), c(-3, 3))
  expect_lt(2 * (logLik(fit) - level), cutoff)
  expect_identical(confint(fit, "sd")[2], Inf)
})

test_that("a mixture that may be one Normal sets no limits on its means", {
  y <- withr::with_seed(10, sample(faithful$waiting, 15))
  fit <- fit_mle(
    function(p, m1, m2, s) log(p * dnorm(y, m1, s) + (1 - p) * dnorm(y, m2, s)),
    list(p = 0.4, m1 = 54, m2 = 80, s = 6), lower = c(p = 0, s = 0), upper = c(p = 1)
  )
  single <- 2 * (fit$loglik - sum(dnorm(y, mean(y), sqrt(mean((y - mean(y))^2)), log = TRUE)))
  expect_lt(single, qchisq(0.95, 1))
  expect_identical(c(confint(fit, c("m1", "m2"))), c(-Inf, -Inf, Inf, Inf))
  expect_digits(unname(test_parameter(fit, m1 = 100)$statistic), single, 6)
})

test_that("a phase has no limits if the amplitude may be zero", {
  angle <- 2 * pi * (1:12) / 12
  for (seed in 1:8) {
    y <- withr::with_seed(seed, 0.4 * cos(angle - 1) + rnorm(12))
    fit <- fit_mle(
      function(a, phase, s) dnorm(y, a * cos(angle - phase), s, log = TRUE),
      list(a = 1, phase = 1, s = 1), lower = c(s = 0)
    )
    flat <- 2 * (fit$loglik - sum(dnorm(y, 0, sqrt(mean(y^2)), log = TRUE)))
    expect_identical(is.infinite(c(confint(fit, "phase"))), rep(flat < qchisq(0.95, 1), 2))
  }
})

test_that("a t quantile's limits, whose tails are integrated, are at the cut-off", {
  fit <- fit_mle(MASS::chem, "t")
  for (limit in confint(quantile(fit, 0.75))) {
    held <- optim(log(coef(fit)[2:3]), function(p) {
      z <- (MASS::chem - limit) / exp(p[1]) + qt(0.75, exp(p[2]))
      -sum(dt(z, exp(p[2]), log = TRUE) - p[1])
    }, control = list(reltol = 1e-14))
    expect_digits(2 * (fit$loglik + held$value), qchisq(0.95, 1), 5)
  }
})

test_that("a function's interval may end where its range does", {
  fit <- fit_mle(sleep$extra[1:10], "norm")
  ends <- confint(fit, "mean")
  expect_lt(ends[1], 0)
  expect_equal(c(confint(transform(fit, square = mean^2))), c(0, ends[2]^2), tolerance = 1e-7)
})

test_that("limits and tests hold on branches that no peak or rung leads to", {
  cases <- list(
    sample_case(107, "gev"), sample_case(679, "gev"), sample_case(231, "nbinom"),
    regression_case(53, "zipois"), regression_case(83, "invgauss")
  )
  for (k in seq_along(cases)) {
    fit <- cases[[k]]$fit()
    j <- c(1, 1, 2, 2, 4)[k]
    limits <- confint(fit, j)
    for (side in 1:2) expect_identical(
      limit_outcome(cases[[k]], fit, j, limits[side], side), "right"
    )
  }
})

test_that("a test finds the branch on which a shape leans the other way", {
  case <- regression_case(93, "nbinom")
  fit <- case$fit()
  minus <- function(free) -suppressWarnings(case$loglik(append(free, case$truth[[2]], 1)))
  best <- stats::nlminb(c(0.49, -0.46, 0.76, 4, 3.75), minus)
  test <- test_parameter(fit, u = case$truth[[2]])
  expect_equal(test$statistic[[1]], 2 * (fit$loglik + best$objective), tolerance = 1e-5)
})

test_that("many rows in a few bins get the wider search that a few rows do", {
  case <- further_case(21, "mixed_norm")
  fit <- case$fit()
  at <- function(free) c(free[1] * 1e6, free[2] * 1e5, case$truth[[3]], free[3] * 1e3, free[4])
  minus <- function(free) -suppressWarnings(case$loglik(at(free)))
  best <- stats::nlminb(c(4.75, 4.15, 7.3, 0.86), minus)
  test <- test_parameter(fit, mean2 = case$truth[[3]])
  expect_equal(test$statistic[[1]], 2 * (fit$loglik + best$objective), tolerance = 1e-5)
})

test_that("with no zeros, the Tweedie's power has no upper limit short of the gamma", {
  withr::local_seed(7)
  x <- stats::runif(40)
  y <- stats::rgamma(40, 4)
  fit <- fit_mle(y ~ x, "tweedie")
  gamma <- fit_mle(y ~ x, "gamma")
  expect_lt(2 * (logLik(fit) - logLik(gamma)), stats::qchisq(0.95, 1))
  expect_identical(confint(fit, 4)[[2]], Inf)
})
