test_that("families are ranked by the AIC that MASS gives them", {
  skip_if_not_installed("MASS")
  ranking <- rank_families(precip, c("lnorm", "norm", "exp"))
  expected <- sapply(
    c("normal", "lognormal", "exponential"), function(d) AIC(MASS::fitdistr(precip, d))
  )
  expect_identical(ranking$family, c("norm", "lnorm", "exp"))
  expect_digits(ranking$AIC, expected, 12)
  expect_digits(drawn_lines(plot(ranking))[[1]]$x, log1p(expected - expected[1]), 9)
})

test_that("whole numbers are ranked as counts and as rounded measurements, on one scale", {
  x <- as.double(discoveries)
  ranking <- rank_families(x)
  fits <- attr(ranking, "fits")
  rounded <- function(p) sum(log(pweibull(x + 0.5, p[1], p[2]) - pweibull(x - 0.5, p[1], p[2])))
  best <- optim(c(1.5, 3), rounded, control = list(fnscale = -1, reltol = 1e-14))$value
  expect_digits(ranking$loglik[ranking$family == "weibull"], best, 9)
  expect_digits(fits$pois$loglik, sum(dpois(x, mean(x), log = TRUE)), 12)
  expect_output(print(ranking), "rounded")
  expect_false(any(rank_families(x, "continuous")$family %in% count_families))
  expect_bad_input(rank_families(1:9 / 2, c("pois", "norm")), "mixes")
  expect_bad_input(
    rank_families(c(0, 0, 1.5, 2.2), list("exp", zero_hurdle("gamma"))), "zero_hurdle"
  )
})

test_that("combinators and regressions are ranked", {
  ranking <- rank_families(faithful$eruptions, list("norm", two = mixture_of("norm", k = 2)))
  expect_identical(
    ranking[c("family", "parameters")],
    `class<-`(data.frame(family = c("two", "norm"), parameters = c(5L, 2L)), class(ranking))
  )
  counts <- transform(warpbreaks, times = rep(1:2, 27))
  ranking <- rank_families(breaks ~ tension, c("pois", "norm"), counts, weights = times)
  expect_digits(
    ranking$AIC[ranking$family == "pois"], AIC(glm(breaks ~ tension, poisson, counts, times)), 10
  )
  skip_if_not_installed("survival")
  peer <- survival::survreg(
    survival::Surv(breaks - 0.5, breaks + 0.5, type = "interval2") ~ tension, counts, times,
    dist = "gaussian"
  )
  expect_digits(ranking$loglik[ranking$family == "norm"], peer$loglik[2], 8)
})

test_that("a family with no fit is listed last, with the reason", {
  ranking <- rank_families(c(-1.5, 0.2, 0.9, 3.1), c("gamma", "norm"))
  expect_identical(ranking$status, c("interior", "bad_input"))
  expect_output(print(ranking), "gamma: the gamma family needs values above 0")
  expect_bad_input(rank_families(c(1.5, NA)), "na.rm")
})
