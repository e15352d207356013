y <- c(4.1, 7.9, 2.6, 11.4, 5.2, 3.3, 6.8, 9.5)

test_that("an exponential rate has its known bias, and BCa nears the exact interval", {
  set.seed(1)
  fit <- fit_mle(y, "exp")
  boot <- bootstrap_mle(fit, 40000)
  expect_digits(boot$bias, coef(fit) / 7, 1.3)
  expect_digits(
    confint(boot, method = "percentile"), coef(fit) * 8 / qgamma(c(0.975, 0.025), 8), 1.6
  )
  expect_digits(confint(boot), confint(fit, method = "exact"), 1.3)
})

test_that("cases give the boot package's BCa interval", {
  skip_if_not_installed("boot")
  set.seed(1)
  theirs <- boot::boot.ci(
    boot::boot(rivers, function(x, i) mean(x[i]), 20000),
    type = "bca", L = rivers - mean(rivers)
  )
  written <- fit_mle(function(mean) dnorm(rivers, mean, 400, log = TRUE), list(mean = 1))
  cases <- list(
    list(fit_mle(rivers, "norm"), 20000, 2), list(fit_mle(rivers ~ 1, "norm"), 5000, 1.8),
    list(written, 600, 1.3)
  )
  for (case in cases) {
    found <- confint(case[[1]], 1, method = "bootstrap", type = "cases", replicates = case[[2]])
    expect_digits(found, theirs$bca[4:5], case[[3]])
  }
  mean <- transform(fit_mle(rivers, "gamma"), mean = shape / rate)
  expect_digits(
    confint(mean, method = "bootstrap", type = "cases", replicates = 5000), theirs$bca[4:5], 1.8
  )
})

test_that("the seed decides the result, and the threads do not", {
  estimates <- function(fit, threads, seed) {
    withr::with_options(
      list(fisherlik.threads = threads), withr::with_seed(seed, bootstrap_mle(fit, 300)$estimates)
    )
  }
  for (fit in list(fit_mle(y, "weibull"), fit_mle(dist ~ speed, "nbinom", cars))) {
    expect_identical(estimates(fit, 1, 1), estimates(fit, 2, 1))
    expect_false(identical(estimates(fit, 2, 1), estimates(fit, 2, 2)))
  }
})

test_that("samples with no maximum are counted, and warned of", {
  set.seed(1)
  boot <- bootstrap_mle(fit_mle(c(1, 2, 4), "norm"), 3000, "cases")
  expect_lt(abs(boot$no_fit / 3000 - 1 / 9), 0.02)
  expect_identical(sum(boot$status == "no_mle"), boot$no_fit)
  expect_output(print(boot), "had no maximum")
  expect_warning(confint(boot), "had no maximum", class = "fisherlik_warning")
})

test_that("weights, huge counts, truncation and censoring carry into the samples", {
  skip_if_not_installed("survival")
  set.seed(1)
  people <- as.data.frame(Titanic)
  lung <- with(survival::lung, fit_mle(survival::Surv(time, status), "weibull"))
  fits <- list(
    bernoulli_mle(3e14, 1e15), fit_mle(Survived ~ Sex, "bernoulli", people, weights = Freq), lung,
    fit_mle(abs(rnorm(2000)), "norm", truncation = c(0, Inf), fixed = list(sd = 1))
  )
  for (fit in fits) {
    for (type in c("parametric", "cases")) {
      boot <- bootstrap_mle(fit, 500, type)
      expect_digits(std_errors(boot), std_errors(fit), 0.7)
      expect_lt(max(abs(confint(boot) - confint(fit)) / fit$std_error), 0.6)
      expect_lt(max(abs(boot$bias / fit$std_error)), 0.25)
    }
  }
})

test_that("a bootstrap that would mislead is refused", {
  expect_true(all(is.na(confint(bernoulli_mle(0, 9), method = "bootstrap", replicates = 50))))
  expect_bad_input(
    confint(fit_mle(y, "exp"), method = "bootstrap", replicates = 20), "cannot reach"
  )
  expect_bad_input(confint(fit_mle(y, "unif"), method = "bootstrap"), "support")
  expect_bad_input(
    bootstrap_mle(fit_mle(sufficient_stats(y, "norm")), type = "cases"), "each observation"
  )
  expect_bad_input(
    bootstrap_mle(fit_mle(function(a) -(y - a)^2, list(a = 0)), type = "parametric"),
    "no distribution"
  )
})

test_that("the picture marks the estimate and the interval", {
  withr::local_seed(1)
  boot <- bootstrap_mle(fit_mle(precip, "gamma"), 200)
  marks <- vapply(drawn_lines(plot(boot, "shape")), function(line) line$x[1], 0)
  expect_digits(utils::tail(marks, 3), c(coef(boot)[["shape"]], confint(boot, "shape")), 12)
})

test_that("an estimate on the boundary gets no standard error", {
  boot <- bootstrap_mle(bernoulli_mle(0, 20), 100)
  expect_identical(c(vcov(boot)), NA_real_)
  expect_identical(as.data.frame(boot)$std_error, NA_real_)
})
