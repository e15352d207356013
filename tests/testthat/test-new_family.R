test_that("a user's gamma is the built-in one, whether or not it can be traced", {
  densities <- list(
    function(x, shape, rate) shape * log(rate) + (shape - 1) * log(x) - rate * x - lgamma(shape),
    function(x, shape, rate) dgamma(x, as.numeric(format(shape, digits = 17)), rate, log = TRUE)
  )
  built_in <- fit_mle(precip, "gamma")
  for (i in 1:2) {
    own <- new_family("own", densities[[i]], c(shape = "positive", rate = "positive"), c(0, Inf))
    fit <- fit_mle(precip, own)
    digits <- c(8, 5)[i]
    expect_digits(coef(fit), coef(built_in), digits)
    expect_digits(vcov(fit), vcov(built_in), digits - 1)
    expect_digits(confint(fit), confint(built_in), digits - 1)
    expect_digits(coef(quantile(fit, 0.99)), qgamma(0.99, coef(fit)[1], coef(fit)[2]), 7)
  }
})

test_that("a branch on the value is followed both ways", {
  two_sided <- new_family(
    "two-sided", function(x, left, right) ifelse(x < 0, x / left, -x / right) - log(left + right),
    c(left = "scale", right = "scale")
  )
  x <- c(-4, -1, -0.5, 0.2, 1, 3, 7, 9)
  sides <- c(mean(pmax(-x, 0)), mean(pmax(x, 0)))
  expect_digits(coef(fit_mle(x, two_sided)), sides + sqrt(prod(sides)), 9)
})

test_that("a density is found by its name, in any units", {
  drayleigh <- function(x, sigma) x / sigma^2 * exp(-x^2 / (2 * sigma^2))
  for (unit in c(1e-9, 1, 1e9)) {
    x <- unname(precip) * unit
    fit <- fit_mle(x, "rayleigh")
    sigma <- sqrt(mean(x^2) / 2)
    expect_digits(coef(fit), sigma, 9)
    expect_digits(std_errors(fit), sigma / sqrt(4 * 70), 8)
    expect_digits(coef(quantile(fit, 0.5)), sigma * sqrt(log(4)), 8)
  }
})

test_that("a discrete density by name may start above zero", {
  dpositive <- function(x, lambda) ifelse(x < 1, 0, dpois(x, lambda) / -expm1(-lambda))
  x <- discoveries[discoveries > 0]
  root <- uniroot(function(l) l / -expm1(-l) - mean(x), c(1, 9), tol = 1e-13)$root
  expect_digits(coef(fit_mle(x, "positive", start = list(lambda = 1))), root, 8)
})

test_that("a density that does not integrate to 1 is refused", {
  slip <- new_family("slip", function(x, rate) -rate * x, c(rate = "positive"), c(0, Inf))
  expect_bad_input(fit_mle(precip, slip), "integra")
  half <- new_family("half", function(x, sd) dnorm(x, 0, sd, TRUE), c(sd = "scale"), c(0, Inf))
  expect_bad_input(fit_mle(precip, half), "integra")
})

test_that("bad descriptions are refused by name", {
  density <- function(x, a) dexp(x, a, log = TRUE)
  expect_bad_input(new_family("f", density, c(a = "large")), "`parameters`")
  expect_bad_input(new_family("f", density, c(b = "positive")), "`log_density`")
  expect_bad_input(new_family("f", density, c(a = "positive"), c(1, 0)), "`support`")
})

test_that("a mass function that fails at the end of a range, or far out, is still fitted", {
  x <- discoveries[discoveries > 0]
  laws <- list(
    probability = function(x, p) x * log(p) - log(x) - log(-log(1 - p)),
    positive = function(x, p) log(p) + lbeta(x, p + 1)
  )
  for (role in names(laws)) {
    fit <- fit_mle(x, new_family("own", laws[[role]], c(p = role), c(1, Inf), discrete = TRUE))
    range <- c(0.01, if (role == "positive") 9 else 0.999)
    expect_digits(logLik(fit), best_of(function(p) sum(laws[[role]](x, p)), range), 10)
  }
})

test_that("a mass function by name is asked about no count far past its bulk", {
  largest <- 0
  dslow <- function(x, lambda) {
    largest <<- max(largest, as.numeric(format(x)))
    dpois(x, lambda)
  }
  expect_digits(coef(fit_mle(discoveries, "slow", start = list(lambda = 1))), 3.1, 6)
  expect_gt(largest, 12)
  expect_lt(largest, 1e5)
})

test_that("a density by name may start at 1", {
  dloggamma <- function(x, shape, rate) dgamma(log(pmax(x, 1)), shape, rate) * (x > 1) / x
  expect_digits(coef(fit_mle(rivers, "loggamma")), coef(fit_mle(log(rivers), "gamma")), 6)
})

test_that("a tail is integrated past the place where its formula's derivatives overflow", {
  own <- new_family(
    "own", function(x, k, s) log(k / s) + (k - 1) * log(x / s) - (x / s)^k,
    c(k = "positive", s = "scale"), c(0, Inf)
  )
  x <- withr::with_seed(1, stats::rweibull(100, 0.3, 4))
  seen <- survival::Surv(pmax(x, 1), x > 1, type = "left")
  peer <- survival::survreg(seen ~ 1, control = list(rel.tolerance = 1e-13))
  expect_digits(coef(fit_mle(seen, own)), c(1 / peer$scale, exp(coef(peer))), 7)
})
