test_that("ten times the data gives ten times the information", {
  expect_digits(information(bernoulli_mle(830, 921)), 921^3 / (830 * 91), 12)
  expect_digits(vcov(bernoulli_mle(8300, 9210)), vcov(bernoulli_mle(830, 921)) / 10, 12)
})

test_that("expected information equals observed at an exponential family's maximum", {
  samples <- samples_by_family(30)
  samples <- c(samples[names(samples) != "unif"], list(
    pois = 1e9 + c(0, 5e4), geom = c(1e8, 3e9), gamma = c(1e-60, 1e-9, 2),
    beta = c(1e-9, 3e-9, 4e-9)
  ))
  for (i in seq_along(samples)) {
    fit <- fit_mle(samples[[i]], names(samples)[i])
    scale <- sqrt(diag(information(fit)))
    expect_digits(information(fit, "expected"), information(fit), 8, floor = c(scale %o% scale))
  }
})

test_that("vcov() inverts the textbook information", {
  fit <- fit_mle(precip, "gamma")
  shape <- coef(fit)[["shape"]]
  rate <- coef(fit)[["rate"]]
  textbook <- 70 * rbind(c(trigamma(shape), -1 / rate), c(-1 / rate, shape / rate^2))
  expect_digits(vcov(fit), solve(textbook), 11)
  expect_digits(vcov(fit, type = "expected"), solve(textbook), 9)
})

test_that("a model that is not regular claims no information", {
  expect_true(all(is.na(information(fit_mle(precip, "unif")))))
  expect_bad_input(information(lm(dist ~ speed, cars)), "must be a fit")
})
