test_that("the Q-Q and P-P plots pair the data with the fitted law", {
  fit <- fit_mle(c(3, 1, 8, 4), "exp")
  qq <- drawn_lines(plot(fit, which = "qq"))[[1]]
  expect_digits(c(qq$x, qq$y), c(qexp(1:4 / 4 - 1 / 8, 0.25), 1, 3, 4, 8), 12)
  expect_digits(drawn_lines(plot(fit, which = "pp"))[[1]]$x, pexp(c(1, 3, 4, 8), 0.25), 12)
  expect_length(drawn(plot(fit_mle(precip, "gev")))$C_plot_new, 4)
})

test_that("censored data are drawn by Kaplan-Meier or Turnbull", {
  skip_if_not_installed("survival")
  fit <- fit_mle(survival::Surv(1:4, c(1, 0, 1, 1)), "weibull")
  expect_digits(drawn_lines(plot(fit, which = "cdf"))[[1]]$y, c(0, 1 / 4, 5 / 8, 1), 12)
  bins <- survival::Surv(c(0, 1, 2), c(1, 2, 3), type = "interval2")
  fit <- fit_mle(bins, "norm", weights = c(2, 5, 1))
  expect_digits(drawn_lines(plot(fit, which = "cdf"))[[1]]$y, c(0, 2, 7, 8) / 8, 4)
})

test_that("a truncated fit is drawn truncated", {
  curve <- drawn_lines(
    plot(fit_mle(c(11, 12, 16), "exp", truncation = c(10, Inf)), which = "cdf")
  )[[2]]
  expect_digits(curve$y, pexp(curve$x - 10, 1 / 3), 9)
})

test_that("candidates are drawn over the histogram", {
  fit <- fit_mle(precip, "gamma")
  lines <- drawn_lines(plot(fit, data.frame(shape = 2, rate = 0.1), which = "density"))
  expect_digits(lines[[1]]$y, dgamma(lines[[1]]$x, 2, 0.1), 11)
  expect_digits(lines[[2]]$y, dgamma(lines[[2]]$x, coef(fit)[1], coef(fit)[2]), 11)
  expect_bad_input(plot(fit, fit_mle(1:3, "pois"), which = "density"), "mass")
})

test_that("the histogram honours weights", {
  fit <- fit_mle(0:2, "pois", weights = c(1, 2, 5))
  expect_digits(drawn(plot(fit, which = "density"))$C_rect[[1]][[4]], c(1, 2, 5) / 8, 14)
})

test_that("a fitted curve follows the distribution along a log axis", {
  fit <- fit_mle(islands, "lnorm")
  curves <- drawn_lines(plot(fit, which = "cdf", log = "x"))
  curve <- curves[[length(curves)]]
  at <- c(13, 20, 50, 1e4)
  drawn <- approx(log(curve$x), curve$y, log(at))$y
  expect_digits(drawn, plnorm(at, coef(fit)[1], coef(fit)[2]), 4)
})

test_that("bars are equally wide along a log axis, and hold all the data", {
  bars <- drawn(plot(fit_mle(islands, "lnorm"), which = "density", log = "x"))$C_rect[[1]]
  widths <- log(bars[[3]] / bars[[1]])
  expect_digits(widths, rep(widths[1], length(widths)), 12)
  expect_digits(sum((bars[[3]] - bars[[1]]) * bars[[4]]), 1, 12)
})

test_that("the zeros of a hurdle lie on the diagonal of the P-P plot", {
  fit <- fit_mle(c(rep(0, 30), precip), zero_hurdle("gamma"))
  points <- Filter(\(call) call[[2]] == "p", drawn(plot(fit, which = "pp"))$C_plotXY)[[1]][[1]]
  expect_digits(c(points$x[1], points$y[1]), c(0.3, 0.3), 8)
})

test_that("a long tail is drawn whole, and a datum that is left out is noted", {
  bars <- drawn(plot(fit_mle(islands, "lnorm"), which = "density"))$C_rect[[1]]
  expect_digits(sum((bars[[3]] - bars[[1]]) * bars[[4]]), 1, 12)
  expect_gte(max(bars[[3]]), max(islands))
  fit <- fit_mle(c(-9:9, -5000), "cauchy")
  for (which in c("density", "cdf")) {
    note <- drawn(plot(fit, which = which))$C_mtext[[1]][[1]]
    expect_identical(note, "5% of the data not shown, out to -5000")
  }
})
