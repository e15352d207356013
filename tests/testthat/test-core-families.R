# Central differences at two steps, extrapolated.
differenced <- function(f, at) {
  slopes <- function(f, at, share) {
    sapply(seq_along(at), function(j) {
      step <- share * max(abs(at[j]), 0.1) * (seq_along(at) == j)
      (f(at + step) - f(at - step)) / (2 * step[j])
    })
  }
  gradient <- function(f) function(at) (4 * slopes(f, at, 1e-3) - slopes(f, at, 2e-3)) / 3
  list(gradient = gradient(f)(at), hessian = gradient(gradient(f))(at))
}

members <- list(
  bernoulli = 0.3, binom = 0.3, pois = 2.5, geom = 0.3, nbinom = c(1.7, 3), zipois = c(2.5, 0.3),
  norm = c(1, 2), lnorm = c(0.4, 0.8), exp = 0.7, gamma = c(2.5, 1.3), beta = c(2, 3.5),
  invgauss = c(1.5, 4), unif = c(-1, 6), weibull = c(1.7, 2), logis = c(1, 2), cauchy = c(1, 2),
  laplace = c(1, 2), gumbel = c(1, 2), t = c(1, 2, 3.5), gev = c(1, 2, 0.2), gev = c(1, 2, -0.3),
  gev = c(1, 2, 1e-4), gpd = c(2, 0.2), gpd = c(2, -0.3), gpd = c(2, 1e-4)
)

test_that("every family's density and tails have the derivatives of R's own", {
  further <- further_families()
  varied <- function(name, place, values) {
    lapply(
      values,
      function(value) {
        replace(further[[name]], "at", list(replace(further[[name]]$at, place, value)))
      }
    )
  }
  entries <- c(
    Map(
      function(name, at) c(list(family = name, at = at), reference_laws[[name]]), names(members),
      members
    ),
    further, varied("gengamma", 3, c(-2.5, -0.25, 0.15, 0.31)), varied("pearson3", 3, c(-0.7, 0.3)),
    varied("gompertz", 1, c(-0.3, 1e-4)), varied("skewnorm", 3, c(0, -1.5)),
    varied("tweedie", 2, 0.05)
  )
  expect_true(all(names(family_table()) %in% names(entries)))
  for (entry in entries) {
    family <- facts_of(entry$family)
    at <- stats::setNames(entry$at, family$parameters)
    specification <- list(
      family = entry$family, fixed = c(at, if (family$support == "successes") c(size = 20))
    )
    values <- switch(family$support,
      binary = 0, unit_interval = c(0.1, 0.8), successes = , counts = c(0, 4), c(0.2, 4.5)
    )
    for (x in c(if (family$has_atom) 0, values)) {
      pieces <- list(
        function(p) entry$d(x, p), function(p) entry$p(x, p, TRUE), function(p) entry$p(x, p, FALSE)
      )
      for (piece in 1:3) {
        found <- core_log_term(specification, x, piece - 1)
        expected <- differenced(pieces[[piece]], unname(at))
        expect_digits(found$value, pieces[[piece]](unname(at)), 11, floor = 1e-3)
        expect_digits(found$gradient, expected$gradient, 8, floor = 1)
        expect_digits(found$hessian, expected$hessian, 6, floor = 1)
      }
    }
  }
})

test_that("the Tweedie density keeps its digits for few and many events, and any power", {
  skip_if_not_installed("Rmpfr")
  counts <- precise(1:300)
  cases <- rbind(
    c(4.5, 2, 1.6, 1.4), c(1e-3, 2, 1.6, 1.9), c(4.5, 2, 0.075, 1.4), c(4.5, 2, 0.06, 1.4),
    c(3, 2, 1, 1.03), c(3, 2, 0.5, 1.03), c(0.5, 2, 8, 1.999)
  )
  for (k in seq_len(nrow(cases))) {
    x <- precise(cases[k, 1])
    at <- stats::setNames(cases[k, -1], c("mu", "phi", "power"))
    truth <- precise_derivatives(function(p) {
      events <- p[1]^(2 - p[3]) / (p[2] * (2 - p[3]))
      shapes <- counts * (2 - p[3]) / (p[3] - 1)
      scaled <- x / (p[2] * (p[3] - 1) * p[1]^(p[3] - 1))
      terms <- counts * log(events) - lgamma(counts + 1) + shapes * log(scaled) - lgamma(shapes)
      log(sum(exp(terms))) - events - scaled - log(x)
    }, at)
    found <- core_log_term(list(family = "tweedie", fixed = at), cases[k, 1], 0)
    # A fit works in the logs of mu and phi, and the logit of power - 1.
    unit <- unname(c(at[1:2], (at[3] - 1) * (2 - at[3])))
    expect_digits(found$value, truth$value, 12, floor = 1)
    expect_digits(found$gradient * unit, truth$gradient * unit, 11, floor = 1)
    expect_digits(found$hessian * (unit %o% unit), truth$hessian * (unit %o% unit), 11, floor = 1)
  }
})

test_that("a Tweedie density far below rounding is its saddlepoint's", {
  half_deviance <- 4.5^0.6 / (-0.4 * 0.6) + 4.5 * 2^-0.4 / 0.4 + 2^0.6 / 0.6
  for (phi in c(1e-14, 1e-17, 1e-25, 1e-200)) {
    law <- list(family = "tweedie", fixed = c(mu = 2, phi = phi, power = 1.4))
    expect_digits(
      core_log_term(law, 4.5, 0)$value, -half_deviance / phi - log(2 * pi * phi * 4.5^1.4) / 2, 12
    )
  }
})

test_that("a Tweedie regression mixes zeros, few events and many, with one power or several", {
  set.seed(3)
  data <- data.frame(u = runif(150, -3, 3), v = rnorm(150))
  mu <- exp(2 + 2.5 * data$u)
  data$y <- rgamma(150, 1.5 * rpois(150, mu^0.6 / 0.6), scale = 0.4 * mu^0.4)
  loglik <- function(beta) {
    power <- 1 + plogis(beta[4] + c(beta, 0)[5] * data$v)
    tweedie_loglik(data$y, exp(beta[1] + beta[2] * data$u), exp(beta[3]), power, 900)
  }
  for (parameters in list(NULL, list(power = ~v))) {
    fit <- fit_mle(y ~ u, "tweedie", data, parameters)
    portable <- withr::with_options(list(fisherlik.avx2 = FALSE), update(fit))
    expect_digits(c(fit$loglik, portable$loglik), rep(loglik(coef(fit)), 2), 11)
    steps <- list(ndeps = std_errors(fit) / 100)
    information <- -optimHess(coef(fit), loglik, control = steps)
    expect_digits(std_errors(fit), sqrt(diag(solve(information))), 3)
    slopes <- apply(diag(steps$ndeps), 1, function(h) loglik(coef(fit) + h) - loglik(coef(fit) - h))
    expect_lt(max(abs(slopes)), 1e-5)
  }
})

test_that("a count that is nearly always 0 has the right tails, however long", {
  for (size in 10^c(-2, -6, -15, -80, -200)) {
    for (mu in c(1e-3, 2, 1e4)) {
      specification <- list(family = "nbinom", fixed = c(size = size, mu = mu))
      for (x in c(0, 1, 9)) {
        above <- function(p) pnbinom(x, p[1], mu = p[2], lower.tail = FALSE, log.p = TRUE)
        expect_digits(core_log_term(specification, x, 2)$value, above(c(size, mu)), 10)
      }
    }
  }
  specification <- list(family = "nbinom", fixed = c(size = 0.005, mu = 2))
  for (x in c(0, 3)) {
    above <- function(p) pnbinom(x, p[1], mu = p[2], lower.tail = FALSE, log.p = TRUE)
    step <- 1e-5 * c(0.005, 2)
    slopes <- vapply(1:2, function(j) {
      move <- step * (1:2 == j)
      (above(c(0.005, 2) + move) - above(c(0.005, 2) - move)) / (2 * step[j])
    }, 0)
    expect_digits(core_log_term(specification, x, 2)$gradient, slopes, 8)
  }
})

test_that("a term has its derivatives in any number of variables", {
  x <- c(0.3, 0.9, 1.2, 0.5, 2, 0.7)
  for (size in c(2, 4, 6)) {
    at <- x[seq_len(size)]
    logs <- sum(log(at))
    curvature <- logs + outer(1 / at, 1 / at, `+`) - diag(1 / at^2)
    parts <- lapply(seq_len(size), function(i) c(logs + 1 / at[i], curvature[i, seq_len(i)]))
    expect_digits(core_wide_term(at), exp(sum(at)) * c(logs, unlist(parts)), 12)
  }
})
