test_that("family() is glm()'s own where glm() has one", {
  counts <- family(fit_mle(breaks ~ wool, "pois", warpbreaks))
  expect_identical(unlist(counts[c("family", "link")]), c(family = "poisson", link = "log"))
  expect_identical(counts$variance(3), 3)
  probit <- fit_mle(am ~ wt, "bernoulli", mtcars, link = "probit")
  expect_digits(family(probit)$linkinv(0.3), pnorm(0.3), 14)
  expect_equal(coef(update(probit, family = family(probit))), coef(probit))
  expect_identical(family(fit_mle(dist ~ speed, "invgauss", cars))$link, "log")
})

test_that("any other family has its name and link, and no variance that would be wrong", {
  lifetimes <- family(fit_mle(dist ~ speed, "weibull", cars))
  expect_identical(unlist(lifetimes[c("family", "link")]), c(family = "weibull", link = "log"))
  expect_null(family(fit_mle(carb ~ wt, "pois", mtcars, truncation = c(0.5, Inf)))$variance)
  expect_identical(family(fit_mle(factor(gear) ~ wt, "ordinal", mtcars))$link, "logit")
})
