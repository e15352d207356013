# A fit is a maximum of what R itself computes.
expect_maximum <- function(f, start, traced = TRUE) {
  fit <- fit_mle(f, start)
  total <- function(p) sum(f(p))
  expect_identical(is.null(fit$likelihood$untraced), traced)
  expect_digits(logLik(fit), total(unname(coef(fit))), 13)
  best <- optim(coef(fit), total, method = "BFGS", control = list(fnscale = -1, reltol = 1e-15))
  expect_lt(best$value, total(unname(coef(fit))) + 1e-7)
  invisible(fit)
}

# This misleads a tape, which takes one branch while R takes the other.
when_traced <- function(p, traced, plain) if (is.object(p)) traced else plain

withr::with_seed(1, {
  x <- rnorm(1200)
  noise <- rnorm(1200)
})

test_that("two time series meet at the same times", {
  input <- ts(x)
  output <- ts(c(0, 2 * x[-1200]) + noise)
  fit <- expect_maximum(
    function(p) sum(dnorm(output - p[1] * lag(input, -1), 0, exp(p[2]), log = TRUE)), c(1, 0)
  )
  expect_digits(coef(fit)[1], coef(lm(output[-1] ~ 0 + x[-1200])), 10)
})

test_that("NA, three lengths, matrices in sapply() and a floor mean what they do in R", {
  gappy <- replace(x, 1:100, NA)
  expect_maximum(function(p) {
    sum(dnorm(noise + x, ifelse(p[1] * gappy > 0, p[1] * gappy, p[2]), log = TRUE), na.rm = TRUE)
  }, c(1, 0))
  counts <- round(exp(2 + x / 2))
  expect_maximum(
    function(p) sum(dpois(counts, (2 + noise^2) * exp(p[1:3]) * exp(c(0, p[4])), log = TRUE)),
    numeric(4)
  )
  pairs <- matrix(x + c(0, 0, 4), ncol = 2)
  expect_maximum(
    function(p) sum(log(rowSums(sapply(1:2, function(k) dnorm(pairs, p[k]) / 2)))), c(-1, 5)
  )
  expect_maximum(
    function(p) log(dnorm(c(x, 60), p[1], exp(p[2])) + .Machine$double.xmin), c(0, 0)
  )
  expect_maximum(function(p) 1200 * mean(dnorm(x, p[1], exp(p[2]), TRUE), 0.1), c(0, 0), FALSE)
})

test_that("a sum is checked however far below zero it is", {
  # The two agree at the start, so only the check at the answer can tell them apart.
  fit <- expect_maximum(
    function(p) sum(dnorm(x + 3, when_traced(p, 1.01, 1) * p, log = TRUE)), 0, FALSE
  )
  expect_digits(c(coef(fit), vcov(fit)), c(mean(x) + 3, 1 / 1200), 7)
})

test_that("a limit, a test and a posterior are the function's own where its tape is wrong", {
  # The two agree until the mean passes 0.02 above its estimate.
  f <- function(p) {
    sum(dnorm(x, p, log = TRUE)) - when_traced(p, 1e5, 0) * pmax(p - mean(x) - 0.02, 0)^3
  }
  fit <- expect_maximum(f, -1)
  expect_digits(confint(fit), qnorm(c(0.025, 0.975), mean(x), 1200^-0.5), 7)
  expect_digits(test_parameter(fit, p = mean(x) + 0.05)$p.value, 2 * pnorm(-0.05 * sqrt(1200)), 7)
  expect_digits(bayes_posterior(fit)$sd, 1200^-0.5, 6)
})

test_that("a sum that underflows in R is checked step by step", {
  far <- c(x, 70)
  expected <- c(mean(far), sum(dnorm(far, mean(far), log = TRUE)))
  fit <- fit_mle(function(p) sum(log(dnorm(far, p))), 0)
  expect_null(fit$likelihood$untraced)
  expect_digits(c(coef(fit), logLik(fit)), expected, 10)

  table <- stand_in_table()
  wrong <- stand_in("dnorm", dnorm, function(x, mean) table$stand_ins$dnorm(x, 2 * mean))
  shelf <- list2env(list(dnorm = function(x, mean) wrong(x, mean)), parent = baseenv())
  attr(shelf, "name") <- "out of the tracer's reach"
  likelihood <- list(f = function(p) sum(log(shelf$dnorm(far, p))), positions = list(p = 1))
  expect_match(audit_fault(likelihood, 1), "`dnorm` disagreed")
})

test_that("a subnormal term keeps the tape, and the log-likelihood is R's", {
  far <- c(x, 38.5)
  f <- function(p) log(dnorm(far, p))
  fit <- fit_mle(f, 0)
  expect_digits(c(coef(fit), logLik(fit)), c(mean(far), sum(f(mean(far)))), 11)
  expect_digits(confint(fit), qnorm(c(0.025, 0.975), mean(far), 1201^-0.5), 9)
})

test_that("the user's own handler does not turn a call that cannot be traced into a value", {
  # Bessel's function is 1 at the start, as the handler's value is.
  for (guard in list(
    function(p) tryCatch(besselJ(abs(p[2]), 0), error = function(e) 1),
    function(p) if (is.character(value <- try(besselJ(abs(p[2]), 0), silent = TRUE))) 1 else value
  )) {
    fit <- expect_maximum(function(p) dnorm(x, p[1], log = TRUE) + guard(p), c(0, 0), FALSE)
    expect_match(fit$likelihood$untraced, "non-numeric")
  }
  expect_maximum(function(p) tryCatch(dnorm(x, p[1], p[2], TRUE), warning = function(w) -1e9), 0:1)
})

test_that("a function is not refused for what only its tape lacks", {
  doses <- c(0, 0, 1, 2, 4, 8)
  dead <- c(0, 0, 2, 4, 7, 9)
  expect_maximum(
    function(p) dbinom(dead, 10, 1 / (1 + exp(-p[1] - p[2] * log(doses))), log = TRUE), c(0, 1),
    traced = TRUE
  )
  exposure <- c(0, 1, 2, 3)
  fit <- fit_mle(function(p) dnbinom(c(0, 1, 7, 4), 2, mu = exposure * exp(p), log = TRUE), 0)
  reference <- glm(c(1, 7, 4) ~ offset(log(1:3)), MASS::negative.binomial(2), epsilon = 1e-15)
  expect_digits(coef(fit), coef(reference), 7)
})

test_that("64-bit integers reach the function as numbers", {
  skip_if_not_installed("bit64")
  wide <- bit64::as.integer64(c(3e9, 5e9))
  expect_digits(
    coef(fit_mle(function(m) dnorm(log1p(wide), m, log = TRUE), 0)), mean(log1p(c(3e9, 5e9))), 12
  )
  fit <- fit_mle(
    function(m, data) dnorm(data$w, m, 1e9, log = TRUE), list(m = 1e9), data.frame(w = wide)
  )
  expect_digits(coef(fit), 4e9, 12)
})

test_that("a tie or a cancellation at the answer does not spoil a smooth likelihood's errors", {
  y <- rep(1:5, c(2, 5, 16, 5, 2))
  halves <- list(
    function(m) -(pmax(y - m, 0)^2 + pmax(m - y, 0)^2) / 2,
    function(m) -((y > m) * (y - m)^2 + (y < m) * (y - m)^2) / 2
  )
  for (f in halves) {
    fit <- fit_mle(f, list(m = 2))
    expect_digits(c(vcov(fit), 1 / information(fit)), c(1, 1) / 30, 9)
  }
  titres <- rep(10 * 2^(0:4), c(2, 5, 9, 5, 2))
  box_cox <- function(transformed) {
    function(p) dnorm(transformed(p[1]), p[2], p[3], TRUE) + (p[1] - 1) * log(titres)
  }
  series <- box_cox(function(l) log(titres) * (1 + l * log(titres) / 2 + (l * log(titres))^2 / 6))
  expected <- std_errors(fit_mle(series, c(0.01, 3.7, 0.7)))
  direct <- function(l, m, s) box_cox(function(l) (titres^l - 1) / l)(c(l, m, s))
  # The answer is at 0 / 0. Rounding decides whether a climb lands so near that it cannot settle.
  fits <- lapply(c(1, 0.9, 0.5, 2, -1), function(l) {
    start <- list(l = l, m = 3, s = 1)
    tryCatch(fit_mle(direct, start), fisherlik_no_convergence = function(e) NULL)
  })
  expect_gte(sum(lengths(fits) > 0), 4)
  for (fit in Filter(length, fits)) expect_digits(std_errors(fit), expected, 3)
})

test_that("terms collected in a list that began as NULL are traced", {
  expect_maximum(function(p) {
    terms <- c()
    for (i in 1:3) terms[[i]] <- dnorm(x[i], p, log = TRUE)
    unlist(terms)
  }, 0)
})
