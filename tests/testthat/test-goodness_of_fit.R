test_that("the statistics are the textbook's, and weights are repeated rows", {
  y <- sort(as.numeric(precip))
  fit <- fit_mle(y, "gamma")
  u <- pgamma(y, coef(fit)[1], coef(fit)[2])
  i <- seq_along(y)
  expected <- c(
    max(i / 70 - u, u - (i - 1) / 70), 1 / 840 + sum((u - (i - 0.5) / 70)^2),
    -70 - mean((2 * i - 1) * (log(u) + log(1 - rev(u))))
  )
  expect_digits(goodness_of_fit(fit, 10)$statistic, expected, 9)
  tallied <- fit_mle(unique(y), "gamma", weights = table(y))
  expect_digits(goodness_of_fit(tallied, 10)$statistic, expected, 9)
})

test_that("a Normal's Anderson-Darling p-value is D'Agostino and Stephens's", {
  set.seed(1)
  found <- goodness_of_fit(fit_mle(log(rivers[1:40]), "norm"), 9999)[3, ]
  z <- sort(scale(log(rivers[1:40])))
  size <- (
    -40 - mean((2 * 1:40 - 1) * log(pnorm(z) * pnorm(-rev(z))))
  ) * (1 + 0.75 / 40 + 2.25 / 1600)
  expected <- if (size > 0.6) {
    exp(1.2937 - 5.709 * size + 0.0186 * size^2)
  } else {
    exp(0.9177 - 4.279 * size - 1.38 * size^2)
  }
  expect_lt(abs(found$p_value - expected), 0.02)
})

test_that("p-values are uniform under a true model", {
  skip_if_not_installed("survival")
  set.seed(1)
  x <- seq(0, 1, length.out = 40)
  models <- list(
    function() fit_mle(rgamma(25, 2), "gamma"), function() fit_mle(runif(20), "unif"),
    function() fit_mle(rpois(60, 4), "pois"),
    function() fit_mle(rweibull(40, 2, exp(x)) ~ x, "weibull"),
    function() fit_mle(rbinom(40, 5, x / 2 + 0.2) ~ x, "binom", fixed = list(size = 5)),
    function() {
      life <- rexp(40)
      fit_mle(survival::Surv(pmin(life, x + 1), life < x + 1), "exp")
    }
  )
  for (model in models) {
    p <- replicate(100, rev(goodness_of_fit(model(), 19)$p_value)[1])
    expect_gt(chisq.test(tabulate(ceiling(p * 4 - 1e-9), 4))$p.value, 0.001)
  }
})

test_that("a wrong family is found, at any size", {
  set.seed(1)
  expect_lt(goodness_of_fit(fit_mle(breaks ~ wool, "pois", warpbreaks), 199)$p_value, 0.01)
  expect_lt(max(goodness_of_fit(fit_mle(rgamma(2e4, 30), "norm"), 199)$p_value), 0.01)
  expect_bad_input(goodness_of_fit(bernoulli_mle(30, 90)), "nothing to test")
})

test_that("the Q-Q band allows for the estimates, and leaves the random stream alone", {
  set.seed(1)
  fit <- fit_mle(rnorm(41), "norm")
  medians <- replicate(4000, {
    z <- rnorm(41)
    (median(z) - mean(z)) / sqrt(mean((z - mean(z))^2))
  })
  before <- .Random.seed
  band <- drawn(plot(fit, which = "qq"))$C_polygon[[1]][[2]]
  expect_identical(.Random.seed, before)
  expect_digits(
    (band[c(21, 62)] - coef(fit)[1]) / coef(fit)[2], quantile(medians, c(0.025, 0.975)), 0.7
  )
})

test_that("rounding does not count against the true family, nor excuse a false one", {
  set.seed(1)
  p_value <- function(...) goodness_of_fit(fit_mle(...), 49)$p_value[3]
  x <- rnorm(400)
  rounded <- list(
    function() p_value(round(rnorm(1000), 1), "norm"),
    function() p_value(2.54 * round(rnorm(400, 60, 2)) + 0.3, "norm"),
    function() p_value(round((round(rnorm(300, 70, 2)) - 32) / 1.8, 2), "norm"),
    function() p_value(round(2.54 * round(rnorm(300, 60, 2))), "norm"),
    function() p_value(signif(rlnorm(400, 3), 1), "lnorm"),
    function() p_value(round(x + rnorm(400)) ~ x, "norm"),
    function() {
      p_value(Filter(function(y) y >= 2, round(rlnorm(600, 1), 0)), "lnorm", truncation = c(2, Inf))
    },
    function() p_value(-4:4, "norm", tabulate(round(rnorm(2000)) + 5, 9))
  )
  for (one in rounded) expect_gt(mean(replicate(6, one())), 0.2)
  expect_identical(p_value(round(rgamma(1000, 4), 1), "norm"), 1 / 50)
  expect_identical(p_value(round(rt(2000, 3)), "norm"), 1 / 50)
})
