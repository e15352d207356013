x <- withr::with_seed(1, stats::rgamma(14, 3))
ranking <- rank_families(x, c("lnorm", "weibull"))
fits <- attr(ranking, "fits")[c("lnorm", "weibull")]
shares <- proportions(exp(-vapply(fits, stats::AIC, 0) / 2))

# Each family's signed root, for the hypothesis that `probability` lies below `value`.
roots_at <- function(value, probability) {
  logliks <- list(
    function(s) sum(stats::dlnorm(x, log(value) - s * stats::qnorm(probability), s, log = TRUE)),
    function(k) sum(stats::dweibull(x, k, value / (-log1p(-probability))^(1 / k), log = TRUE))
  )
  vapply(1:2, function(k) {
    side <- sign(value - coef(quantile(fits[[k]], probability)))
    side * sqrt(2 * (fits[[k]]$loglik - best_of(logliks[[k]], c(0.1, 8))))
  }, 0)
}

test_that("the estimate is the quantile of the averaged distribution function", {
  found <- quantile(ranking, c(0.05, 0.999))
  p <- lapply(fits, coef)
  below <- shares[[1]] * stats::plnorm(coef(found), p$lnorm[1], p$lnorm[2]) +
    shares[[2]] * stats::pweibull(coef(found), p$weibull[1], p$weibull[2])
  expect_digits(below, c(0.05, 0.999), 11)
  expect_equal(weights(found)[names(shares)], shares)
})

test_that("at a limit the families' p-values average to the level's tail", {
  for (probability in c(0.05, 0.99)) {
    limits <- confint(quantile(ranking, probability), level = 0.9)
    tails <- vapply(limits, function(q) sum(shares * stats::pnorm(roots_at(q, probability))), 0)
    expect_digits(tails, c(0.05, 0.95), 5)
  }
  chances <- distribution_curve(ranking, "cdf", 1)
  expect_digits(sum(shares * stats::pnorm(roots_at(1, chances$upper))), 0.025, 4.5)
})

test_that("one row of a ranking gives that family's own interval", {
  alone <- quantile(ranking[ranking$family == "lnorm", ], 0.05)
  expect_digits(confint(alone), confint(quantile(fits$lnorm, 0.05)), 8)
  counts <- warpbreaks$breaks
  expect_identical(
    confint(quantile(rank_families(counts, "nbinom"), c(0.1, 0.9))),
    confint(quantile(fit_mle(counts, "nbinom"), c(0.1, 0.9)))
  )
})

test_that("beside counts a continuous family is rounded", {
  mixed <- rank_families(warpbreaks$breaks, c("nbinom", "gamma"))
  found <- quantile(mixed, 0.9)
  p <- lapply(attr(mixed, "fits"), coef)
  below <- weights(found)[["nbinom"]] * stats::pnbinom(0:99, p$nbinom[1], mu = p$nbinom[2]) +
    weights(found)[["gamma"]] * stats::pgamma(0:99 + 0.5, p$gamma[1], p$gamma[2])
  expect_equal(coef(found)[[1]], sum(below < 0.9))
  expect_identical(confint(found), round(confint(found)))
})

test_that("an average follows the data's units", {
  plain <- confint(quantile(rank_families(x, c("gamma", "norm")), 0.5))
  tiny <- confint(quantile(rank_families(x * 1e-90, c("gamma", "norm")), 0.5))
  expect_digits(tiny, plain * 1e-90, 6)
})

test_that("it is a table and a picture, and regressions are refused", {
  found <- quantile(ranking, c(0.05, 0.5))
  expect_output(print(found), "averaged profile")
  expect_identical(as.data.frame(found)$upper, unname(confint(found)[, 2]))
  expect_identical(generics::tidy(found, conf.int = TRUE)$conf.low, unname(confint(found)[, 1]))
  expect_identical(drawn_lines(plot(found))[[1]]$x, unname(coef(found)))
  expect_bad_input(quantile(rank_families(dist ~ speed, "norm", cars)), "regressions")
  expect_bad_input(distribution_curve(ranking, "hazard"), "only quantiles")
})

test_that("a subset keeps its fits, and truncated data are drawn", {
  expect_named(weights(quantile(subset(ranking, family != "lnorm"), 0.5)), "weibull")
  seen <- rank_families(precip[precip > 20], c("weibull", "gamma"), truncation = c(20, Inf))
  steps <- drawn_lines(plot(distribution_curve(seen, "cdf", 21:60, truncated = TRUE)))[[1]]
  expect_equal(steps$y, stats::ecdf(precip[precip > 20])(steps$x))
})
