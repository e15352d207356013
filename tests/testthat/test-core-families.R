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
  expect_setequal(names(members), names(family_table()))
  for (k in seq_along(members)) {
    family <- family_table()[[names(members)[k]]]
    law <- reference_laws[[family$name]]
    at <- stats::setNames(members[[k]], family$parameters)
    specification <- list(
      family = family$name, fixed = c(at, if (family$name == "binom") c(size = 20))
    )
    values <- switch(family$support,
      binary = 0, unit_interval = c(0.1, 0.8), successes = , counts = c(0, 4), c(0.2, 4.5)
    )
    for (x in values) {
      pieces <- list(
        function(p) law$d(x, p), function(p) law$p(x, p, TRUE), function(p) law$p(x, p, FALSE)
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
