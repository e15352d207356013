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

test_that("densities and masses are never mixed", {
  expect_setequal(rank_families(discoveries)$family, setdiff(count_families, "binom"))
  expect_false(any(rank_families(discoveries, "continuous")$family %in% count_families))
  expect_bad_input(rank_families(1:9, c("pois", "norm")), "mixes")
})

test_that("a family with no fit is listed last, with the reason", {
  ranking <- rank_families(c(-1.5, 0.2, 0.9, 3.1), c("gamma", "norm"))
  expect_identical(ranking$status, c("interior", "bad_input"))
  expect_output(print(ranking), "gamma: the gamma family needs values above 0")
  expect_bad_input(rank_families(c(1.5, NA)), "na.rm")
})
