test_that("each of glm's families and links gives glm's coefficients", {
  rows <- withr::with_seed(1, {
    x <- runif(200)
    data.frame(
      x,
      hit = rbinom(200, 1, 0.2 + 0.3 * x), count = rpois(200, 4 + 3 * x),
      size = rgamma(200, 9, 9 / (2 + x))
    )
  })
  cases <- c(
    lapply(c("logit", "probit", "cloglog", "cauchit", "log"), \(l) list(hit ~ x, binomial(l))),
    lapply(c("log", "identity", "sqrt"), \(l) list(count ~ x, poisson(l))),
    lapply(c("inverse", "log", "identity"), \(l) list(size ~ x, Gamma(l))),
    lapply(c("identity", "log", "inverse"), \(l) list(size ~ x, gaussian(l))),
    list(list(size ~ x, inverse.gaussian()))
  )
  for (case in cases) {
    peer <- glm(case[[1]], case[[2]], rows, control = list(epsilon = 1e-14, maxit = 100))
    fit <- fit_mle(case[[1]], case[[2]], rows)
    expect_digits(coef(fit)[1:2], coef(peer), 6)
    expect_digits(predict(fit, rows[1:3, ], "response"), fitted(peer)[1:3], 6)
    expect_digits(predict(fit, rows[1:3, ], "link"), predict(peer)[1:3], 6)
  }
})

test_that("a probit's profile limit is that of glm with an offset", {
  fit <- fit_mle(am ~ wt, "bernoulli", mtcars, link = "probit")
  profile <- function(slope) {
    best_of(function(a) {
      sum(pnorm((a + slope * mtcars$wt) * (2 * mtcars$am - 1), log.p = TRUE))
    }, c(-5, 40))
  }
  expect_digits(confint(fit, "wt"), profile_limits(profile, coef(fit)[["wt"]], c(-8, 0)), 7)
})

test_that("a log link stops at the wall where a probability is 1", {
  doses <- data.frame(x = 0:3, s = c(10, 18, 25, 2), n = c(30, 30, 30, 2))
  fit <- fit_mle(cbind(s, n - s) ~ x, binomial("log"), doses)
  along_wall <- function(b) with(doses, sum(dbinom(s, n, exp(b * (x - 3)), log = TRUE)))
  expect_digits(logLik(fit), best_of(along_wall, c(0.01, 1)), 8)
  expect_identical(mle_status(fit), "boundary")
})

test_that("a link that makes no sense is refused by name", {
  expect_bad_input(fit_mle(dist ~ speed, "pois", cars, link = "probit"), "`link`")
  expect_bad_input(fit_mle(dist ~ speed, quasipoisson(), cars), "quasi")
  expect_bad_input(fit_mle(am ~ wt, binomial("probit"), mtcars, penalty = "firth"), "logit")
})

test_that("another package's family object is answered with the name to use", {
  expect_bad_input(fit_mle(dist ~ speed, quasibinomial(), cars), "Use \"betabinom\"")
  skip_if_not_installed("mgcv")
  expect_bad_input(fit_mle(dist ~ speed, mgcv::nb(), cars), "Use \"nbinom\"")
  expect_bad_input(fit_mle(dist ~ speed, mgcv::Tweedie(1.5), cars), "Use \"tweedie\"")
  skip_if_not_installed("glmmTMB")
  expect_bad_input(fit_mle(dist ~ speed, glmmTMB::nbinom2(), cars), "Use \"nbinom\"")
  expect_bad_input(fit_mle(dist ~ speed, glmmTMB::compois(), cars), "families")
})
