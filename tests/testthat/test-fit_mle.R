test_that("closed forms are returned, with R's own log-likelihood", {
  y <- samples_by_family(60)
  deviation <- function(x) sqrt(mean((x - mean(x))^2))
  expected <- list(
    pois = mean(y$pois), geom = 1 / (1 + mean(y$geom)), exp = 1 / mean(y$exp),
    norm = c(mean(y$norm), deviation(y$norm)), unif = range(y$unif),
    lnorm = c(mean(log(y$lnorm)), deviation(log(y$lnorm)))
  )
  for (family in names(expected)) {
    fit <- fit_mle(y[[family]], family)
    terms <- do.call(paste0("d", family), c(list(y[[family]]), expected[[family]], log = TRUE))
    expect_digits(c(coef(fit), logLik(fit)), c(expected[[family]], sum(terms)), 13)
  }
  fit <- fit_mle(c(3, 0, 8, 5), "binom", fixed = list(size = 8))
  expect_digits(c(coef(fit), logLik(fit)), c(0.5, sum(dbinom(c(3, 0, 8, 5), 8, 0.5, TRUE))), 14)
})

test_that("gamma fits are true maxima, from a tiny shape to a tiny spread", {
  set.seed(2)
  for (shape in c(0.01, 0.7, 30, 1e4, 1e9)) {
    x <- pmax(rgamma(12, shape, 1e-3), 1e-300)
    expect_true_maximum(fit_mle(x, "gamma"), function(p) {
      sum(p[1] * log(p[2]) - lgamma(p[1]) + (p[1] - 1) * log(precise(x)) - p[2] * x)
    })
  }
})

test_that("beta fits are true maxima, at both ends and when tight", {
  set.seed(3)
  for (shapes in list(c(0.2, 0.3), c(3, 2), c(0.8, 1e9), c(1e7, 2), c(4e8, 1e8))) {
    x <- rbeta(12, shapes[1], shapes[2])
    expect_true_maximum(fit_mle(x, "beta"), function(p) {
      normaliser <- lgamma(p[1]) + lgamma(p[2]) - lgamma(p[1] + p[2])
      sum((p[1] - 1) * log(precise(x)) + (p[2] - 1) * log1p(-precise(x)) - normaliser)
    })
  }
})

test_that("huge counts keep their log-likelihood", {
  x <- 1e14 + c(-3e7, 0, 1e7, 2e7)
  expect_true_maximum(fit_mle(x, "pois"), function(p) sum(x * log(p) - p - lgamma(precise(x) + 1)))
})

test_that("a fixed parameter is held, and the other solves its score equation", {
  x <- samples_by_family(40)$gamma
  expect_digits(digamma(coef(fit_mle(x, "gamma", fixed = c(rate = 9)))), mean(log(9 * x)), 11)
  expect_digits(coef(fit_mle(x, "gamma", fixed = list(shape = 2))), 2 / mean(x), 13)
  expect_digits(coef(fit_mle(x, "norm", fixed = list(mean = 0))), sqrt(mean(x^2)), 14)
  p <- samples_by_family(40)$beta
  expect_digits(coef(fit_mle(p, "beta", fixed = list(shape2 = 1))), -1 / mean(log(p)), 11)
  held <- fit_mle(x, "gamma", fixed = list(shape = 2, rate = 3))
  expect_length(coef(held), 0)
  expect_digits(logLik(held), sum(dgamma(x, 2, 3, log = TRUE)), 13)
})

test_that("a change of units changes the fit only as the mathematics says", {
  powers <- list(norm = c(1, 1), exp = -1, gamma = c(0, -1), unif = c(1, 1))
  for (family in names(powers)) {
    x <- samples_by_family(30)[[family]]
    fit <- fit_mle(x, family)
    for (unit in c(1e-290, 1e-9, 3e11, 1e290)) {
      scaled <- fit_mle(x * unit, family)
      expect_digits(coef(scaled), coef(fit) * unit^powers[[family]], 11)
      expect_digits(confint(scaled), confint(fit) * unit^powers[[family]], 8)
      expect_digits(logLik(scaled), logLik(fit) - 30 * log(unit), 12)
    }
  }
})

test_that("a far origin costs no digits", {
  noise <- round(samples_by_family(40000)$norm * 1024) / 1024
  expect_digits(coef(fit_mle(2^40 + noise, "norm"))[2], sqrt(mean((noise - mean(noise))^2)), 13)
})

test_that("weights act as repeated rows, in any order", {
  samples <- samples_by_family(25)
  for (family in names(samples)) {
    counts <- rep(c(0, 700, 1500, 2400, 300), 5)
    weighted <- fit_mle(samples[[family]], family, weights = counts)
    repeated <- fit_mle(sort(rep(samples[[family]], counts)), family)
    expect_digits(c(coef(weighted), logLik(weighted)), c(coef(repeated), logLik(repeated)), 10)
    expect_identical(nobs(weighted), sum(counts))
  }
})

test_that("threads change nothing, and the portable path only rounding", {
  samples <- samples_by_family(70001)
  for (family in names(samples)) {
    fit_with <- function(...) {
      withr::with_options(
        list(...), fit_mle(samples[[family]], family)[c("coefficients", "loglik")]
      )
    }
    expect_identical(fit_with(fisherlik.threads = 1), fit_with(fisherlik.threads = 2))
    expect_digits(unlist(fit_with(fisherlik.avx2 = FALSE)), unlist(fit_with()), 11)
  }
  withr::local_options(fisherlik.threads = 0)
  expect_bad_input(fit_mle(samples$norm, "norm"), "fisherlik.threads")
})

test_that("a forked process can fit after its parent has used threads", {
  skip_on_os("windows")
  x <- samples_by_family(2e5)$gamma
  parent <- coef(fit_mle(x, "gamma"))
  job <- parallel::mcparallel(coef(fit_mle(x, "gamma")))
  expect_identical(parallel::mccollect(job, wait = FALSE, timeout = 30)[[1]], parent)
})

test_that("a maximum at the edge is the limit itself, with no standard error", {
  edges <- list(
    list(bernoulli_mle(0, 9), 0), list(bernoulli_mle(9, 9), 1),
    list(fit_mle(c(0, 0), "pois"), 0), list(fit_mle(c(0, 0), "geom"), 1)
  )
  for (edge in edges) {
    expect_identical(mle_status(edge[[1]]), "boundary")
    expect_identical(unname(coef(edge[[1]])), edge[[2]])
    expect_true(is.na(vcov(edge[[1]])))
  }
  expect_identical(mle_status(fit_mle(0:1, "bernoulli", weights = c(1, 1e20))), "interior")
  expect_identical(mle_status(fit_mle(1:3, "unif")), "nonregular")
})

test_that("constant data have no maximum, unless the spread is fixed", {
  for (family in c("norm", "lnorm", "gamma", "beta", "unif")) {
    expect_no_mle(fit_mle(rep(0.3, 40000), family), "every value of `x` is 0.3")
  }
  expect_no_mle(fit_mle(c(0, 0), "exp"))
  expect_digits(coef(fit_mle(c(0.3, 0.3), "gamma", fixed = list(shape = 3))), 10, 13)
})

test_that("bernoulli_mle() keeps its digits with one failure in 1e15 trials", {
  fit <- bernoulli_mle(1e15 - 1, 1e15)
  expect_digits(c(logLik(fit), std_errors(fit)), c(-1 - log(1e15), 1e-15), 12)
  for (counts in list(c(3, 2), c(-1, 2), c(0.5, 2), c(0, 0), c(NA, 2), c(1, 1e17))) {
    expect_bad_input(bernoulli_mle(counts[1], counts[2]))
  }
})

test_that("fitting leaves the random stream alone", {
  set.seed(1)
  before <- .Random.seed
  confint(fit_mle(precip, "gamma"))
  expect_identical(.Random.seed, before)
})
