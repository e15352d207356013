test_that("the likelihood is stacked over its log, each with the Normal approximation", {
  lines <- drawn_lines(plot(bernoulli_mle(30, 40), col = "purple"))
  expect_length(lines, 4)
  expect_identical(lines[[1]]$col, "purple")
  expect_digits(lines[[1]]$y, dbinom(30, 40, lines[[1]]$x) / dbinom(30, 40, 0.75), 10)
  expect_digits(lines[[3]]$y, log(lines[[1]]$y), 10)
  expect_digits(lines[[4]]$y, -(lines[[4]]$x - 0.75)^2 / (2 * 0.75 * 0.25 / 40), 10)
})

test_that("a second fit is overlaid", {
  lines <- drawn_lines(plot(bernoulli_mle(30, 40), bernoulli_mle(300, 400)))
  expect_digits(lines[[2]]$y, dbinom(300, 400, lines[[2]]$x) / dbinom(300, 400, 0.75), 9)
})

test_that("every family, an edge and a summary can be drawn", {
  samples <- samples_by_family(20)
  fits <- c(
    Map(fit_mle, samples, names(samples)),
    list(bernoulli_mle(5, 5), fit_mle(0, "pois"), fit_mle(sufficient_stats(precip, "lnorm")))
  )
  for (fit in fits) {
    for (which in c("likelihood", "density")) {
      expect_gt(max(drawn_lines(plot(fit, which = which))[[1]]$y), 0)
    }
  }
})
