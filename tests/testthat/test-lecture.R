test_that("the likelihood matches its formula, and is exact at the edges", {
  expect_digits(bernoulli.likelihood(c(0, 0.5, 1), 2, 5), c(0, 1 / 32, 0), 15)
  expect_identical(bernoulli.likelihood(c(0, 1), c(0, 7), 7), c(1, 1))
  expect_identical(bernoulli.log.likelihood(c(0, 1, 0, 1), c(0, 0, 7, 7), 7), c(0, -Inf, -Inf, 0))
  expect_digits(bernoulli.likelihood(1e-18, 0, 2e18), exp(-2), 14)
  expect_digits(
    bernoulli.log.likelihood(0.4, 0:9, 9), dbinom(0:9, 9, 0.4, TRUE) - lchoose(9, 0:9), 13
  )
})

test_that("the logistic functions agree with R's far into the tails", {
  eta <- c(-740, -300, -30, -1e-9, 0, 2, 36, 300)
  expect_digits(anti.logit(eta[-1]), plogis(eta[-1]), 14)
  expect_digits(standard.logistic.pdf(eta), dlogis(eta), 14)
  expect_identical(standard.logistic.pdf(c(-1000, -Inf)), c(0, 0))
  expect_digits(logit(c(1e-300, 0.1, 1 - 2^-50)), qlogis(c(1e-300, 0.1, 1 - 2^-50)), 14)
  expect_digits(logit(0.5 - 2^-45), -2^-43, 14)
})

test_that("arguments are recycled and attributes kept, as by dnorm()", {
  grid <- matrix(1:4 / 5, 2, dimnames = list(NULL, c("a", "b")))
  expect_identical(attributes(anti.logit(grid)), attributes(grid))
  expect_named(bernoulli.likelihood(0.5, c(a = 1L, b = 2L), 3), c("a", "b"))
  expect_identical(bernoulli.log.likelihood(0.5, numeric(), 3), numeric())
  expect_identical(is.na(bernoulli.likelihood(c(0.5, NA), c(NA, 1), 3)), c(TRUE, TRUE))
})

test_that("impossible arguments are reported", {
  expect_warning(expect_identical(logit(2), NaN), class = "fisherlik_out_of_range")
  expect_bad_input(bernoulli.likelihood(0.5, c(1, 9), 4), "position 2")
  expect_bad_input(logit("a"), "theta")
  expect_bad_input(bernoulli.likelihood(0.5, 3), "`n` is missing")
})
