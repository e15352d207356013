above <- rivers[rivers > 600] - 600
floods <- fit_mle(rivers, "gpd", threshold = 600)

# Over the shape and the share that exceeds, for a quantile of all the data.
quantile_profile <- function(level, probability) {
  loglik <- function(p) {
    rate <- stats::plogis(p[2])
    scale <- (level - 600) / from_box_cox(log(rate / (1 - probability)), p[1])
    if (!isTRUE(scale > 0)) {
      return(-1e9)
    }
    excesses <- sum(reference_laws$gpd$d(above, c(scale, p[1])))
    max(excesses + stats::dbinom(length(above), 141, rate, log = TRUE), -1e9, na.rm = TRUE)
  }
  settings <- list(fnscale = -1, reltol = 1e-15)
  first <- stats::optim(c(0.3, -0.7), loglik, control = settings)
  stats::optim(first$par, loglik, control = settings)$value
}

test_that("the fit is that of the excesses", {
  plain <- fit_mle(above, "gpd")
  expect_identical(coef(floods), coef(plain))
  expect_identical(logLik(floods), logLik(plain))
  expect_output(print(floods), paste(length(above), "excesses over 600\n\\(of 141 observations"))
  expect_gt(min(simulate(floods, seed = 1)[[1]]), 600)
})

test_that("a quantile is of all the data, and its interval allows for the share that exceeds", {
  p <- coef(floods)
  found <- quantile(floods, 0.95)
  level <- 600 + p[[1]] * from_box_cox(log(length(above) / 141 / 0.05), p[[2]])
  expect_digits(coef(found), level, 8)
  limits <- profile_limits(function(q) quantile_profile(q, 0.95), level, c(900, 3500))
  expect_digits(confint(found), limits, 6)
  curve <- distribution_curve(floods, "return_level", 2, per_period = 10)
  expect_digits(unlist(curve[-1]), c(level, limits), 6)
  expect_digits(distribution_curve(floods, "survival", limits[1])$lower, 0.05, 6)
  expect_digits(
    distribution_curve(floods, "tail_mean", 0.95)$estimate,
    (level + p[[1]] - 600 * p[[2]]) / (1 - p[[2]]), 8
  )
})

test_that("a limit below the threshold is the least value that the counts allow", {
  lower <- confint(quantile(floods, 0.7))[1]
  deviance <- function(x) {
    count <- sum(rivers <= x)
    2 * diff(stats::dbinom(count, 141, c(0.7, count / 141), log = TRUE))
  }
  expect_lt(lower, 600)
  expect_lt(deviance(lower), stats::qchisq(0.95, 1))
  expect_gt(deviance(max(rivers[rivers < lower])), stats::qchisq(0.95, 1))
})

test_that("weights are repeated rows, and origin and units carry through", {
  counts <- rep_len(1:3, 141)
  repeated <- quantile(fit_mle(rep(rivers, counts), "gpd", threshold = 600), 0.99)
  moved <- c(rivers, NA) * 1e-9 - 5e-6
  fit <- fit_mle(moved, "gpd", c(counts, 1), threshold = 600 * 1e-9 - 5e-6, na.rm = TRUE)
  expect_digits(confint(quantile(fit, 0.99)) + 5e-6, confint(repeated) * 1e-9, 6)
})

test_that("values may be capped above the threshold, or all exceed it", {
  skip_if_not_installed("survival")
  capped <- survival::Surv(pmin(rivers, 2000), rivers < 2000)
  fit <- fit_mle(capped, "exp", threshold = 600)
  expect_digits(coef(fit), sum(above < 1400) / sum(pmin(above, 1400)), 9)
  expect_bad_input(fit_mle(capped, "exp", threshold = 2500), "censored")
  all_over <- quantile(fit_mle(rivers, "exp", threshold = 100), 0.5)
  expect_digits(confint(all_over), 100 + confint(quantile(fit_mle(rivers - 100, "exp"), 0.5)), 9)
})

test_that("what a threshold says nothing of is refused", {
  expect_bad_input(quantile(floods, 0.5), "not above the threshold")
  expect_bad_input(distribution_curve(floods, "cdf", 500), "below its threshold")
  expect_bad_input(distribution_curve(floods, "rmst", 900), "restricted mean")
  expect_bad_input(fit_mle(rivers, "gpd", threshold = 1e4), "no value")
  expect_bad_input(fit_mle(rivers, "norm", threshold = 600), "excesses")
  expect_bad_input(fit_mle(rivers, "gpd", threshold = 1:2), "scan_thresholds")
  expect_bad_input(fit_mle(c(rivers, NA), "gpd", threshold = 600), "x\\[142\\]")
  expect_bad_input(fit_mle(dist ~ speed, "gpd", cars, threshold = 20), "zero_hurdle")
})

test_that("a scan holds each threshold's own fit, or the reason for none", {
  scan <- scan_thresholds(rivers, c(600, 3000, 5000), level = 0.9)
  expect_identical(scan$exceedances, c(length(above), 1, 0))
  expect_digits(
    scan[1, c("mean_excess_lower", "mean_excess_upper")],
    stats::t.test(above, conf.level = 0.9)$conf.int, 10
  )
  profile <- function(modified) {
    best_of(function(shape) {
      max(sum(reference_laws$gpd$d(above, c(max(modified + 600 * shape, 1), shape))), -1e9)
    }, c(-0.1, 1.5))
  }
  estimate <- coef(floods)[[1]] - 600 * coef(floods)[[2]]
  expect_digits(
    scan[1, paste0("modified_scale", c("", "_lower", "_upper"))],
    c(estimate, profile_limits(profile, estimate, c(-300, 900), 0.9)), 6
  )
  expect_identical(is.na(scan$reason), c(TRUE, FALSE, FALSE))
  expect_identical(nrow(generics::tidy(scan)), 9L)
  usual <- scan_thresholds(rivers)
  expect_identical(range(usual$exceedances), c(15, 70))
  expect_identical(drawn_lines(plot(usual))[[2]]$y, usual$shape)
})

test_that("a fixed shape, and Wald's limits, carry through to all the data", {
  held <- fit_mle(rivers, "gpd", threshold = 600, fixed = list(shape = 0))
  expect_digits(
    confint(quantile(held, 0.9)), confint(quantile(fit_mle(rivers, "exp", threshold = 600), 0.9)), 7
  )
  near <- distribution_curve(floods, "quantile", 0.7, method = "wald")
  expect_equal(near$estimate - near$lower, near$upper - near$estimate)
})

test_that("a mean excess has no interval where the excesses have no variance", {
  scan <- scan_thresholds(ppoints(200)^-0.8, 2)
  expect_gt(scan$shape, 0.5)
  expect_identical(c(scan$mean_excess_lower, scan$mean_excess_upper), c(NA_real_, NA_real_))
  expect_match(scan$reason, "no variance")
})
