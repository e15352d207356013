test_that("random problems have the maximum that a multi-start search finds", {
  skip_if_not_installed("survival")
  for (family in names(reference_laws)) {
    verdicts <- vapply(1:6, function(seed) verdict_on(random_problem(seed, family, 300)), "")
    expect_identical(setdiff(verdicts, c("fit", "no maximum")), character(), label = family)
  }
})

test_that("smooth families are at true maxima, by higher precision", {
  x <- as.numeric(precip)
  z <- function(p) (x - p[1]) / p[2]
  expect_true_maximum(fit_mle(x, "weibull"), function(p) {
    sum(log(p[1] / p[2]) + (p[1] - 1) * log(x / p[2]) - (x / p[2])^p[1])
  })
  expect_true_maximum(
    fit_mle(x, "logis"), function(p) sum(-z(p) - 2 * log1p(exp(-z(p))) - log(p[2]))
  )
  expect_true_maximum(fit_mle(x, "cauchy"), function(p) -sum(log(pi * p[2] * (1 + z(p)^2))))
  expect_true_maximum(fit_mle(x, "gumbel"), function(p) -sum(z(p) + exp(-z(p)) + log(p[2])))
  expect_true_maximum(fit_mle(x, "gev"), function(p) {
    -sum(log(p[2]) + (1 + 1 / p[3]) * log1p(p[3] * z(p)) + (1 + p[3] * z(p))^(-1 / p[3]))
  })
  expect_true_maximum(fit_mle(islands, "gpd"), function(p) {
    -sum(log(p[1]) + (1 + 1 / p[2]) * log1p(p[2] * unname(islands) / p[1]))
  })
})

test_that("t, nbinom and gpd keep their digits next to their limits", {
  x <- qt(ppoints(300), 60)
  expect_true_maximum(fit_mle(x, "t"), function(p) {
    constant <- lgamma((p[3] + 1) / 2) - lgamma(p[3] / 2) - log(p[3] * pi) / 2 - log(p[2])
    sum(constant - (p[3] + 1) / 2 * log1p(((x - p[1]) / p[2])^2 / p[3]))
  })
  for (size in c(0.3, 2000)) {
    counts <- round(1e9 * dnbinom(0:60, size, mu = 3))
    expect_true_maximum(fit_mle(0:60, "nbinom", weights = counts), function(p) {
      sum(counts * (lgamma(0:60 + p[1]) - lgamma(p[1]) - lgamma(precise(1:61)) +
        p[1] * log(p[1] / sum(p)) + 0:60 * log(p[2] / sum(p))))
    }, digits = 7)
  }
  # The score for the shape is 0 at the exponential when the mean square is twice the squared mean.
  expect_digits(coef(fit_mle(c(1, 1, 4 + sqrt(18)), "gpd")), c(2 + sqrt(2), 0), 9, floor = 1)
})

test_that("a limit that fits best is returned, with a one-sided interval", {
  limits <- list(
    list(fit_mle(1:20, "t"), fit_mle(1:20, "norm"), "df", Inf),
    list(fit_mle(c(3, 4, 5, 4), "nbinom"), fit_mle(c(3, 4, 5, 4), "pois"), "size", Inf),
    list(fit_mle(c(0, 1, 2, 1), "zipois"), fit_mle(c(0, 1, 2, 1), "pois"), "zero_prob", 0)
  )
  for (limit in limits) {
    fit <- limit[[1]]
    expect_identical(c(mle_status(fit), coef(fit)[[limit[[3]]]]), c("boundary", limit[[4]]))
    others <- names(coef(fit)) != limit[[3]]
    expect_digits(c(coef(fit)[others], logLik(fit)), c(coef(limit[[2]]), logLik(limit[[2]])), 10)
    expect_identical(unname(is.na(diag(vcov(fit)))), !others)
  }
  by_size <- function(size) sum(dnbinom(c(3, 4, 5, 4), size, mu = 4, log = TRUE))
  sizes <- confint(limits[[2]][[1]], "size")
  expect_digits(c(by_size(Inf) - by_size(sizes[1]), sizes[2]), c(qchisq(0.95, 1) / 2, Inf), 8)
})

test_that("the highest of several peaks is found", {
  x <- c(-50, -49.9, -49.8, 0, 10, 30, 31, 60)
  fit <- fit_mle(x, "cauchy", fixed = list(scale = 0.2))
  expect_digits(logLik(fit), best_of(function(m) sum(dcauchy(x, m, 0.2, TRUE)), c(-51, -49)), 10)
})

test_that("the Laplace fit is the median, with a profile interval and no false error", {
  for (x in list(c(0, 7, -1, 0, 2), c(4, 1, 9, 2, 6, 30))) {
    fit <- fit_mle(x, "laplace")
    expect_digits(coef(fit), c(median(x), mean(abs(x - median(x)))), 10)
    expect_identical(c(mle_status(fit), is.na(fit$std_error)), c("nonregular", TRUE, FALSE))
    profile <- function(m) -length(x) * log(mean(abs(x - m)))
    expect_digits(confint(fit, 1), profile_limits(profile, median(x), c(-50, 50)), 7)
  }
})

test_that("a short tail is not regular", {
  fit <- fit_mle(1 - (1 - ppoints(400))^0.7, "gpd")
  expect_identical(mle_status(fit), "nonregular")
  expect_true(all(is.na(vcov(fit))))
})

test_that("where there is no maximum, the cause is named", {
  expect_no_mle(fit_mle(c(1, 1, 1, 5, 9), "cauchy"), "tied.*`scale` goes to 0")
  expect_no_mle(fit_mle(c(1, 1, 1, 5, 9, 20), "cauchy"))
  expect_no_mle(fit_mle(sqrt(ppoints(30)), "gpd"), "`shape` goes to -1")
  expect_no_mle(fit_mle(c(0, 0), "nbinom"), "identified")
  expect_no_mle(fit_mle(c(2, 2), "weibull"), "every value")
  expect_bad_input(
    fit_mle(1:5, "gpd", fixed = list(scale = 1, shape = -0.5)), "ends the distribution"
  )
})

test_that("expected information matches the handbook", {
  expected <- function(family) information(fit_mle(precip, family), "expected") / 70
  scale <- function(family) coef(fit_mle(precip, family))[["scale"]]
  expect_digits(expected("cauchy"), c(1, 0, 0, 1) / 2 / scale("cauchy")^2, 8, floor = 1e-3)
  expect_digits(diag(expected("logis")), c(3, 3 + pi^2) / 9 / scale("logis")^2, 8)
})

test_that("units, order, threads and the kernel change nothing they should not", {
  set.seed(1)
  for (family in c("weibull", "logis", "cauchy", "laplace", "gumbel", "t", "gev", "gpd")) {
    x <- reference_laws[[family]]$r(40001, c(2, 0.4, switch(family,
      t = 3,
      gev = 0.2
    )))
    fit <- fit_mle(x, family)
    has_units <- names(coef(fit)) %in% c("location", "scale")
    expect_digits(coef(fit_mle(sort(x) * 1e-100, family)), coef(fit) * 1e-100^has_units, 9)
    expect_identical(withr::with_options(list(fisherlik.threads = 1), fit_mle(x, family)), fit)
    portable <- withr::with_options(list(fisherlik.avx2 = FALSE), fit_mle(x, family))
    expect_digits(c(coef(portable), logLik(portable)), c(coef(fit), logLik(fit)), 10)
  }
})

test_that("a start is accepted, and checked", {
  expect_digits(
    coef(fit_mle(precip, "weibull", start = c(shape = 90))), coef(fit_mle(precip, "weibull")), 10
  )
  expect_bad_input(fit_mle(precip, "weibull", start = c(shape = -1)), "above 0")
})

test_that("huge counts and rare ones have their maximum", {
  expect_digits(coef(fit_mle(c(0, 0, 1, 3, 1e15), "zipois")), c((1e15 + 4) / 3, 0.4), 8)
  fit <- fit_mle(0:2, "nbinom", weights = c(1e9, 1, 1))
  expect_true_maximum(fit, function(p) {
    (1e9 + 2) * p[1] * log(p[1] / sum(p)) + 3 * log(p[2] / sum(p)) + log(p[1]^2 * (p[1] + 1) / 2)
  })
})

test_that("the inverse Gaussian has its closed form, its glm and its moments", {
  fit <- fit_mle(rivers * 1e-30, "invgauss")
  best <- c(mean(rivers), 1 / mean(1 / rivers - 1 / mean(rivers)))
  expect_digits(coef(fit) * 1e30, best, 11)
  expect_digits(fit$std_error * 1e30, sqrt(c(best[1]^3 / best[2], 2 * best[2]^2) / 141), 9)

  line <- fit_mle(dist ~ speed, "invgauss", cars)
  reference <- glm(
    dist ~ speed, inverse.gaussian("log"), cars,
    control = list(epsilon = 1e-15, maxit = 500)
  )
  expect_digits(coef(line), c(coef(reference), -log(deviance(reference) / 50)), 6)
  expect_digits(
    vcov(line, "expected")[1:2, 1:2], vcov(reference, dispersion = deviance(reference) / 50), 6
  )

  draws <- simulate(fit, n = 2e5, seed = 1)$sim_1 * 1e30
  expect_digits(c(mean(draws), var(draws)), c(best[1], best[1]^3 / best[2]), 1.6)
})
