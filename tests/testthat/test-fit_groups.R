test_that("each group has fit_mle()'s fit, on any threads", {
  set.seed(1)
  data <- data.frame(
    site = sample(c(letters[1:5], NA), 900, TRUE), year = sample(2001:2003, 900, TRUE),
    w = rpois(900, 2)
  )
  data$y <- rpois(900, 4) + 1
  for (family in c("gamma", "weibull", "nbinom")) {
    fits <- fit_groups(data, "y", c("site", "year"), family, weights = "w")
    expect_identical(nrow(fits), 18L)
    for (k in c(1, 8, 18)) {
      rows <- data[data$site %in% fits$site[k] & data$year == fits$year[k], ]
      fit <- fit_mle(rows$y, family, weights = rows$w)
      expect_equal(
        unname(unlist(fits[k, 3:8])), unname(c(nobs(fit), coef(fit), fit$std_error, fit$loglik))
      )
      expect_identical(fits$status[k], mle_status(fit))
    }
    alone <- withr::with_options(
      list(fisherlik.threads = 1), fit_groups(data, "y", c("site", "year"), family, "w")
    )
    expect_identical(alone, fits)
  }
})

test_that("a group with no maximum has its reason, and a bad value stops all", {
  data <- data.frame(g = c("b", "a", "b", "c"), y = c(1, 2, 4, NA))
  fits <- fit_groups(data, "y", "g", "norm", na.rm = TRUE)
  expect_identical(fits$status, c("no_mle", "interior", "bad_input"))
  expect_equal(fits$mean, c(NA, 2.5, NA))
  expect_match(fits$reason[1], "every value")
  expect_bad_input(fit_groups(data, "y", "g", "norm"), "y\\[4\\] is NA")
  expect_bad_input(fit_groups(data, "y", "h", "norm"), "no column `h`")
})

test_that("a censored column is fitted too", {
  skip_if_not_installed("survival")
  data <- transform(survival::lung, life = survival::Surv(time, status))
  fits <- fit_groups(data, "life", "sex", "exp")
  expect_digits(fits$rate, with(data, tapply(status == 2, sex, sum) / tapply(time, sex, sum)), 10)
})
