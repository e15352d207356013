test_that("a Normal's three tests are the textbook's", {
  y <- as.numeric(precip)
  ratio <- mean((y - 30)^2) / mean((y - mean(y))^2)
  statistic <- function(method) {
    test_parameter(fit_mle(y, "norm"), mean = 30, method = method)$statistic
  }
  expect_digits(
    sapply(c("lr", "score", "wald"), statistic), 70 * c(log(ratio), 1 - 1 / ratio, ratio - 1), 8
  )
  both <- test_parameter(fit_mle(y, "norm"), sd = 12, mean = 30)
  drop <- logLik(fit_mle(y, "norm")) - sum(dnorm(y, 30, 12, log = TRUE))
  expect_digits(both$p.value, exp(-drop), 9)
  expect_s3_class(both, "htest")
})

test_that("a regression's tests are glm()'s", {
  fit <- fit_mle(case ~ spontaneous + induced + age, "bernoulli", infert)
  large <- glm(formula(fit), binomial, infert, control = list(epsilon = 1e-14))
  small <- update(large, . ~ spontaneous)
  for (test in list(c("lr", "LRT"), c("score", "Rao"))) {
    found <- test_parameter(fit, induced = 0, age = 0, method = test[1])$p.value
    expect_digits(found, anova(small, large, test = test[2])[2, "Pr(>Chi)"], 6)
  }
})

test_that("each test rejects at the limits of its interval", {
  fit <- fit_mle(rivers[1:15], "weibull")
  for (method in c("lr", "score", "wald", "rstar")) {
    lower <- confint(fit, "shape", 0.9, sub("lr", "profile", method))[1]
    expect_digits(test_parameter(fit, shape = lower, method = method)$p.value, 0.1, 7)
    expect_digits(
      test_parameter(fit, shape = lower, method = method, alternative = "greater")$p.value, 0.05, 7
    )
  }
})

test_that("a value on the boundary halves the p-value, and an impossible one has none", {
  counts <- as.numeric(discoveries)
  fit <- fit_mle(counts, "nbinom")
  expect_digits(
    test_parameter(fit, size = Inf)$p.value, anova(fit_mle(counts, "pois"), fit)[2, "Pr(>Chi)"], 6
  )
  dean_lawless <- sum((counts - mean(counts))^2 - counts) / sqrt(200) / mean(counts)
  expect_digits(test_parameter(fit, size = Inf, method = "score")$p.value, pnorm(-dean_lawless), 5)
  expect_identical(test_parameter(bernoulli_mle(3, 9), theta = 0)$p.value, 0)
  expect_digits(test_parameter(bernoulli_mle(0, 9), theta = 0.5)$statistic, 18 * log(2), 10)
})

test_that("a function's vector can be tested whole", {
  fit <- fit_mle(
    function(b) dpois(cars$dist, exp(b[1] + b[2] * cars$speed), log = TRUE), list(b = c(0, 0))
  )
  drop <- logLik(fit) - sum(dpois(cars$dist, exp(2 + 0.1 * cars$speed), log = TRUE))
  expect_digits(test_parameter(fit, b = c(2, 0.1))$statistic, 2 * drop, 9)
  scores <- cbind(1, cars$speed) * (cars$dist - exp(2 + 0.1 * cars$speed))
  explained <- sum(fitted(lm(rep(1, 50) ~ 0 + scores)))
  expect_digits(test_parameter(fit, b = c(2, 0.1), method = "score")$statistic, explained, 9)
})

test_that("a hypothesis that makes no sense is refused", {
  fit <- bernoulli_mle(3, 9)
  expect_bad_input(test_parameter(fit), "no hypothesis")
  expect_bad_input(test_parameter(fit, p = 0.5), "`theta`")
  expect_bad_input(test_parameter(fit, theta = 2), "from 0 to 1")
  expect_bad_input(test_parameter(bernoulli_mle(0, 9), theta = 0.5, method = "wald"), "has none")
})

test_that("a hypothesis with no name says how to write it", {
  fit <- bernoulli_mle(830, 921)
  expect_bad_input(test_parameter(fit, 0.5), "theta = 0.5")
  expect_bad_input(test_parameter(fit, theta == 0.5), "one equals sign")
})

test_that("a test of the very value that was estimated gives 0, on an edge too", {
  counts <- c(14, 8, 9, 7, 9, 9, 11, 17)
  groups <- data.frame(y = rep(1:4, 3), g = rep(1:3, each = 4))
  tests <- list(
    test_parameter(fit_mle(counts, "zipois"), zero_prob = 0),
    test_parameter(fit_mle(c(3, 4, 3, 4), "nbinom"), size = Inf),
    test_parameter(fit_mle(counts, "pois"), lambda = mean(counts)),
    test_parameter(fit_mle(y ~ (1 | g), "norm", groups), `sd_(Intercept)|g` = 0)
  )
  for (test in tests) {
    expect_equal(test$statistic[[1]], 0)
    expect_equal(test$p.value, 1)
  }
})

test_that("rounding does not halve the p-value of a statistic that is 0", {
  y <- withr::with_seed(1, stats::rbinom(40, 6, stats::plogis(0.3 * stats::rnorm(40))))
  expect_equal(test_parameter(fit_mle(y, "zipois"), zero_prob = 0)$p.value, 1)
})
