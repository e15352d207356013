test_that("the Bernoulli study is exact, and draws nothing", {
  set.seed(1)
  before <- .Random.seed
  study <- sampling_study("bernoulli", c(theta = 0.2), n = c(15, 60))
  expect_identical(.Random.seed, before)
  expect_digits(study$estimates$bias, c(0, 0), 14, floor = 1)
  expect_digits(unlist(study$estimates[c("variance", "cramer_rao")]), 0.16 / c(15, 60, 15, 60), 11)
  covered <- abs(0:15 / 15 - 0.2) <= qnorm(0.975) * sqrt(0:15 * 15:0 / 15^3)
  wald <- subset(study$coverage, n == 15 & method == "wald")
  expect_digits(wald$coverage, sum(dbinom(0:15, 15, 0.2)[covered]), 12)
  expect_output(print(study), "Exact")
  expect_length(drawn(plot(study))$C_plot_new, 4)
})

test_that("the exponential rate has its known bias, bound and exact coverage", {
  set.seed(1)
  study <- sampling_study("exp", c(rate = 2), n = 8, replicates = 1500, methods = "exact")
  expect_lt(abs(study$estimates$bias - 2 / 7), 3 * study$estimates$bias_se)
  expect_digits(study$estimates$bias_se, sqrt(4 * 64 / (49 * 6) / 1500), 1)
  expect_digits(study$estimates$cramer_rao, 4 / 8, 9)
  expect_lt(abs(study$coverage$coverage - 0.95), 3 * study$coverage$coverage_se)
})

test_that("the uniform's error shrinks as 1/n, and it has no bound", {
  set.seed(1)
  study <- sampling_study("unif", c(max = 3), n = c(50, 800), replicates = 500, fixed = c(min = 0))
  expect_lt(abs(study$rate + 1), 0.08)
  expect_true(all(is.na(study$estimates$cramer_rao)))
})

test_that("a study that cannot run is refused", {
  expect_bad_input(sampling_study("norm", c(mean = 0)), "`sd`")
  expect_bad_input(sampling_study("gamma", c(shape = 0.001, rate = 1)), "edge")
  expect_bad_input(sampling_study("exp", c(rate = -1)), "above 0")
  expect_bad_input(sampling_study("norm", c(mean = 0, sd = 1), n = 1, replicates = 10), "no sample")
})

test_that("a fit can be the truth, and the tails are counted apart", {
  set.seed(1)
  fit <- fit_mle(dist ~ speed, "norm", cars[1:8 * 6, ])
  study <- sampling_study(fit, replicates = 600, methods = c("wald", "rstar"))
  slope <- subset(study$coverage, parameter == "speed")
  wald <- 1 - 2 * pt(-qnorm(0.975) * sqrt(6 / 8), 6)
  expect_lt(max(abs(slope$coverage - c(wald, 0.95)) / slope$coverage_se), 3)
  expect_equal(slope$coverage + slope$below + slope$above, c(1, 1))
  expect_digits(study$estimates$cramer_rao[2], vcov(fit)[2, 2], 7)
})

test_that("samples with no interval are counted apart from the misses", {
  coverage <- sampling_study("bernoulli", c(theta = 0.9), n = 30)$coverage
  expect_digits(coverage$no_interval[coverage$method == "wald"], 0.9^30 + 0.1^30, 9)
  expect_identical(coverage$no_interval[coverage$method == "exact"], 0)
})
