pairs <- withr::with_seed(1, {
  a <- gl(60, 3)
  x <- rnorm(180)
  y <- rbinom(180, 1, plogis(x + 4 * rnorm(60)[a]))
  data.frame(a, b = factor(sample(6, 180, TRUE)), x, y)
})
exact <- fit_mle(y ~ x + (1 | a), "bernoulli", pairs)
approximate <- update(exact, integration = "laplace")
crossed <- update(exact, . ~ . + (1 | b))

test_that("Laplace's likelihood is not compared with one by quadrature", {
  expect_bad_input(AIC(exact, crossed), "integration = \"laplace\"")
  expect_bad_input(BIC(crossed, exact), "integration = \"laplace\"")
  expect_bad_input(add1(exact, ~ . + (1 | b)), "integration = \"laplace\"")
  logliks <- c(logLik(approximate), logLik(crossed))
  expect_digits(AIC(approximate, crossed)$AIC, 2 * (3:4 - logliks), 12)
  expect_digits(add1(approximate, ~ . + (1 | b))$AIC[2], 2 * (4 - logliks[2]), 8)
  expect_digits(anova(exact, crossed)$logLik, logliks, 8)
  skip_if_not_installed("lmtest")
  expect_digits(lmtest::lrtest(exact, crossed)$LogLik, logliks, 8)
  # lmtest fits this one where it can see only the call.
  crossed$call$data <- pairs
  expect_digits(lmtest::lrtest(crossed, . ~ . - (1 | b))$LogLik, rev(logliks), 8)
})

test_that("a fit by Laplace's approximation can lose its last random effect", {
  plain <- update(approximate, . ~ . - (1 | a))
  expect_digits(c(logLik(plain)), c(logLik(glm(y ~ x, binomial, pairs))), 10)
  expect_digits(anova(plain, approximate)$logLik, c(logLik(plain), logLik(approximate)), 10)
})

test_that("criteria are compared where Laplace's error is too small to matter", {
  small <- fit_mle(breaks ~ (1 | tension), "pois", warpbreaks)
  large <- update(small, . ~ . + (1 | wool))
  expect_identical(AIC(small, large)$AIC, c(AIC(small), AIC(large)))
})

test_that("latent variables are compared on one likelihood too", {
  joint <- function(m, b, s, u) {
    c(dbinom(pairs$y, 1, plogis(m + b * pairs$x + u[pairs$a]), TRUE), dnorm(u, 0, s, TRUE))
  }
  start <- list(m = 0, b = 0, s = 1, u = numeric(60))
  large <- fit_mle(joint, start, lower = c(s = 0), random = "u")
  small <- update(large, fixed = list(b = 0), integration = "laplace")
  expect_digits(anova(small, large)$logLik[2], logLik(approximate), 7)
  expect_bad_input(AIC(small, large), "integration = \"laplace\"")
  # The fit keeps the data that it was made with.
  pairs$x <- sort(pairs$x)
  expect_digits(anova(small, large)$logLik[2], logLik(approximate), 7)
})

test_that("a poor approximation is called poor, with the way to the likelihood itself", {
  note <- function(fit, error) laplace_note(fit, rep(error, length(coef(fit))))
  expect_match(note(approximate, 23), "poor here[^0-9]*use integration = \"auto\"[.]$")
  expect_match(note(crossed, 2), "use one grouping factor")
  expect_match(note(crossed, 0.5), "up to 0.5 standard errors")
  expect_match(note(crossed, 0), "under 0.01 standard errors")
  skip_if_not_installed("mgcv")
  expect_match(note(update(exact, . ~ s(x, k = 4) + (1 | a)), 2), "use splines::ns[^,]*$")
  expect_identical(update(exact, . ~ splines::ns(x, 3) + (1 | a))$integration, "quadrature")
})
