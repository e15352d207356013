# Independent answers, from R's own densities and optimisers.

std_errors <- function(fit) sqrt(diag(vcov(fit)))

best_of <- function(f, range) stats::optimize(f, range, maximum = TRUE, tol = 1e-11)$objective

profile_limits <- function(profile, estimate, range, level = 0.95) {
  cutoff <- profile(estimate) - stats::qchisq(level, 1) / 2
  root <- function(ends) stats::uniroot(function(v) profile(v) - cutoff, ends, tol = 1e-13)$root
  c(root(c(range[1], estimate)), root(c(estimate, range[2])))
}

# Central differences, which are exact to 30 digits in 400-bit arithmetic.
precise_derivatives <- function(loglik, at) {
  at <- Rmpfr::mpfr(unname(at), 400)
  step <- (abs(at) + 1e-5 * (at == 0)) * 1e-25
  unit <- function(i) step * (seq_along(at) == i)
  each <- seq_along(at)
  second <- Vectorize(function(i, j) {
    corners <- loglik(at + unit(i) + unit(j)) - loglik(at + unit(i) - unit(j)) -
      loglik(at - unit(i) + unit(j)) + loglik(at - unit(i) - unit(j))
    as.numeric(corners / (4 * step[i] * step[j]))
  })
  first <- function(i) as.numeric((loglik(at + unit(i)) - loglik(at - unit(i))) / (2 * step[i]))
  list(
    value = as.numeric(loglik(at)), gradient = sapply(each, first),
    hessian = outer(each, each, second)
  )
}

# The score is zero, and the value and information are right, by higher precision.
expect_true_maximum <- function(fit, loglik, digits = 8) {
  skip_if_not_installed("Rmpfr")
  truth <- precise_derivatives(loglik, coef(fit))
  expect_digits(logLik(fit), truth$value, digits, floor = 1)
  scale <- sqrt(-diag(truth$hessian))
  expect_digits(information(fit), -truth$hessian, digits - 1, floor = c(outer(scale, scale)))
  step <- solve(-truth$hessian / outer(scale, scale), truth$gradient / scale, tol = 0) / scale
  expect_digits(coef(fit), coef(fit) + step, digits, floor = 1 / scale)
}

precise <- function(x) Rmpfr::mpfr(x, 400)

samples_by_family <- function(n) {
  withr::with_seed(1, list(
    bernoulli = stats::rbinom(n, 1, 0.3), pois = stats::rpois(n, 4), geom = stats::rgeom(n, 0.2),
    norm = stats::rnorm(n, 5, 2), lnorm = stats::rlnorm(n, 1, 0.6), exp = stats::rexp(n, 3),
    gamma = stats::rgamma(n, 2.5, 4), beta = stats::rbeta(n, 2, 5), unif = stats::runif(n, -1, 3)
  ))
}
