test_that("each family draws from its own law", {
  for (family in setdiff(names(reference_laws), c("bernoulli", "binom"))) {
    set.seed(1)
    truth <- random_truth(family)
    law <- reference_laws[[family]]
    fit <- fit_mle(law$r(3, unname(truth)), family, fixed = truth)
    x <- simulate(fit, n = 2000)[[1]]
    cdf <- function(at) exp(law$p(at, unname(truth), TRUE))
    below <- cdf(if (family %in% count_families) x - 1 else x)
    expect_gt(
      ks.test(below + runif(2000) * (cdf(x) - below), "punif")$p.value, 0.001,
      label = family
    )
  }
})

test_that("draws stay within the truncation, however improbable it is", {
  fit <- fit_mle(c(801, 803), "exp", truncation = c(800, Inf))
  expect_gt(ks.test(simulate(fit, seed = 1, n = 500)[[1]] - 800, "pexp", 0.5)$p.value, 0.001)
})

test_that("a seed repeats the draws and leaves the stream as it was", {
  fit <- fit_mle(precip, "weibull")
  set.seed(1)
  before <- .Random.seed
  expect_identical(simulate(fit, 3, seed = 7), simulate(fit, 3, seed = 7))
  expect_identical(.Random.seed, before)
  expect_identical(dim(simulate(fit, 3)), c(70L, 3L))
})

test_that("a regression's draws follow each row's law, in the response's form", {
  fit <- fit_mle(dist ~ speed, "weibull", cars)
  draws <- as.matrix(simulate(fit, 2000, seed = 1))
  expect_digits(rowMeans(draws), fitted(fit), 1.4)
  counts <- simulate(fit_mle(cbind(ncases, ncontrols) ~ agegp, "binom", esoph), seed = 1)$sim_1
  expect_equal(unname(rowSums(counts)), esoph$ncases + esoph$ncontrols)
  expect_s3_class(simulate(fit_mle(supp ~ len, "bernoulli", ToothGrowth), seed = 1)$sim_1, "factor")
})
