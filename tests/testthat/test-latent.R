# The fit is the maximum of this marginal log-likelihood, with its curvature.
expect_marginal <- function(fit, marginal, digits = 6) {
  at <- unname(coef(fit))
  errors <- unname(std_errors(fit))
  in_errors <- function(z) marginal(at + z * errors)
  slopes <- apply(diag(length(at)) * 1e-3, 1, function(z) {
    (8 * (in_errors(z) - in_errors(-z)) - in_errors(2 * z) + in_errors(-2 * z)) / 12e-3
  })
  expect_lt(abs(logLik(fit) - marginal(at)), 10^-digits)
  expect_lt(max(abs(slopes)), 10 * 10^-digits)
  curvature <- optimHess(0 * at, in_errors, control = list(ndeps = rep(3e-3, length(at))))
  expect_equal(solve(-curvature), unname(cov2cor(vcov(fit))), tolerance = 1e-3)
}

normal_density <- function(residuals, covariance) {
  root <- chol(covariance)
  sum(dnorm(backsolve(root, residuals, transpose = TRUE), log = TRUE)) - sum(log(diag(root)))
}

# Laplace's approximation in plain R, from the joint density's own slope and curvature.
by_laplace <- function(joint, slope, curvature, size) {
  function(p) {
    u <- numeric(size)
    for (step in 1:60) {
      move <- solve(curvature(p, u), slope(p, u))
      u <- u + move / max(1, abs(move))
      if (max(abs(move)) < 1e-13) break
    }
    joint(p, u) + size * log(2 * pi) / 2 - c(determinant(curvature(p, u))$modulus) / 2
  }
}

log_sum <- function(terms) max(terms) + log(sum(exp(terms - max(terms))))

withr::with_seed(1, {
  g <- rep(1:12, each = 6)
  x <- rnorm(72)
  counts <- rpois(72, exp(0.5 + 0.3 * x + rnorm(12)[g] + 0.6 * rnorm(12)[g] * x))
  wins <- rbinom(72, 1, plogis(2 * rnorm(12)[g]))
  series <- rpois(60, exp(1 + arima.sim(list(ar = 0.8), 60, sd = 0.4)))
})

local_level <- function(noise, drift, level, flow) {
  c(dnorm(flow, level, noise, log = TRUE), dnorm(diff(level), 0, drift, log = TRUE))
}
fit_level <- function(flow, unit = 1) {
  fit_mle(
    local_level, list(noise = 100 * unit, drift = 100 * unit, level = numeric(length(flow))),
    list(flow = flow * unit), lower = c(noise = 0, drift = 0), random = "level"
  )
}
flow <- as.numeric(Nile)
steps <- diff(diag(100))
level_marginal <- function(p, y = flow) {
  normal_density(diff(y), p[1]^2 * tcrossprod(steps) + diag(p[2]^2, 99))
}

test_that("a linear Normal model is exact, with its smoother and profiles, in any units", {
  fit <- fit_level(flow)
  expect_marginal(fit, level_marginal, 8)
  expect_output(print(fit), "100 latent variables are integrated out exactly")
  covariance <- function(p) solve(diag(100) / p[1]^2 + crossprod(steps) / p[2]^2)
  smoother <- function(p) c(covariance(p) %*% flow) / p[1]^2
  modes <- ranef(fit, condVar = TRUE)$level
  expect_digits(
    c(modes, attr(modes, "postVar")), c(smoother(coef(fit)), diag(covariance(coef(fit)))), 9
  )

  motion <- sapply(1:2, function(j) {
    (smoother(coef(fit) + 1e-3 * (1:2 == j)) - smoother(coef(fit) - 1e-3 * (1:2 == j))) / 2e-3
  })
  whole <- covariance(coef(fit)) + motion %*% vcov(fit) %*% t(motion)
  levels <- transform(fit, ends = level[c(1, 100)], fall = level[1] - level[100])
  picks <- rbind(1:100 == 1, 1:100 == 100, (1:100 == 1) - (1:100 == 100))
  expect_digits(vcov(levels), picks %*% whole %*% t(picks), 5)
  expect_digits(confint(levels)[, 2], coef(levels) + qnorm(0.975) * sqrt(diag(vcov(levels))), 9)
  expect_bad_input(confint(levels, method = "profile"), "wald")

  for (limit in confint(fit, "drift")) {
    best <- optimize(
      function(noise) level_marginal(c(noise, limit)), c(50, 200), maximum = TRUE, tol = 1e-9
    )
    expect_digits(2 * (logLik(fit) - best$objective), qchisq(0.95, 1), 6)
  }
  for (unit in c(1e-9, 1e9)) {
    scaled <- fit_level(flow, unit)
    expect_digits(c(coef(scaled), std_errors(scaled)), unit * c(coef(fit), std_errors(fit)), 6)
  }
})

test_that("a spread that goes to 0 gives the limit", {
  white <- withr::with_seed(5, rnorm(100, 900, 100))
  fit <- fit_level(white)
  expect_identical(mle_status(fit), "boundary")
  expect_digits(coef(fit), c(sd(white), 0), 6, floor = 1)
  expect_digits(logLik(fit), level_marginal(c(sd(white), 0), white), 9)
  limits <- confint(fit, "drift")
  best <- optimize(
    function(s) level_marginal(c(s, limits[2]), white), c(50, 200), maximum = TRUE, tol = 1e-9
  )
  expect_digits(
    c(limits[1], 2 * (logLik(fit) - best$objective)), c(0, qchisq(0.95, 1)), 5, floor = 1
  )

  smooth <- cumsum(cumsum(white - 900)) / 10
  fit <- fit_level(smooth)
  expect_identical(mle_status(fit), "boundary")
  expect_digits(coef(fit), c(0, sqrt(mean(diff(smooth)^2))), 6, floor = 1)
})

test_that("independent blocks are integrated exactly, however they are written", {
  marginal <- function(p) {
    chances <- plogis(p[1] + p[2] * seq(-8, 8, 0.05))
    sum(tapply(wins, g, function(y) {
      log(0.05 * sum(chances^sum(y) * (1 - chances)^sum(1 - y) * dnorm(seq(-8, 8, 0.05))))
    }))
  }
  constant <- -6 * log(2 * pi)
  forms <- list(
    function(a, s, u) c(dbinom(wins, 1, plogis(a + u[g]), log = TRUE), dnorm(u, 0, s, log = TRUE)),
    function(a, s, u) {
      sum(dbinom(wins, 1, plogis(a + s * u[g]), TRUE)) - crossprod(u) / 2 + constant
    },
    function(a, s, u) {
      eta <- model.matrix(~ 0 + factor(g)) %*% u
      sum(wins * eta - log1p(exp(eta))) - sum((u - a)^2) / (2 * s^2) - 12 * log(s) + constant
    },
    function(a, s, u) {
      likelihood <- prod(dnorm(u, a, s))
      for (i in seq_along(g)) {
        chance <- 1 / (1 + exp(-u[g[i]]))
        likelihood <- likelihood * if (wins[i] == 1) chance else 1 - chance
      }
      log(likelihood)
    }
  )
  for (form in forms) {
    fit <- fit_mle(form, list(a = 0, s = 1, u = numeric(12)), lower = c(s = 0), random = "u")
    expect_identical(fit$integration, "quadrature")
    expect_marginal(fit, marginal)
  }
  approximate <- update(fit, integration = "laplace")
  shift <- max(abs(coef(approximate) - coef(fit)) / std_errors(approximate))
  expect_digits(max(abs(core_latent_laplace_error(approximate))), shift, 2)
  expect_output(print(approximate), "Laplace's approximation")
})

test_that("blocks of two, and nested levels, are integrated exactly", {
  fit <- fit_mle(function(p) {
    eta <- p$b[1] + p$u[g, 1] + (p$b[2] + p$u[g, 2]) * x
    sum(dpois(counts, exp(eta), log = TRUE), dnorm(t(p$u), 0, p$s, log = TRUE))
  }, list(b = c(0, 0), s = c(1, 1), u = matrix(0, 12, 2)), lower = c(s = 0), random = "u")
  expect_identical(dim(ranef(fit)$u), c(12L, 2L))
  nodes <- expand.grid(a = seq(-6, 6, 0.1), b = seq(-6, 6, 0.1))
  expect_marginal(fit, function(p) {
    sum(vapply(1:12, function(k) {
      eta <- p[1] + p[3] * nodes$a + outer(p[2] + p[4] * nodes$b, x[g == k])
      y <- counts[g == k]
      log_sum(eta %*% y - rowSums(exp(eta)) - (nodes$a^2 + nodes$b^2) / 2) - sum(lfactorial(y))
    }, 0)) + 12 * log(0.01 / (2 * pi))
  })

  # The last school has no classes, and the one before has one.
  school <- c(1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5)
  fit <- fit_mle(function(a, s, u, v) {
    eta <- a + v[school][g] + c(u, 0)[g]
    sum(dpois(counts, exp(eta), log = TRUE), dnorm(u, 0, s, TRUE), dnorm(v, 0, 0.5, TRUE))
  }, list(a = 0, s = 1, u = numeric(11), v = numeric(5)), lower = c(s = 0), random = c("u", "v"))
  expect_identical(fit$integration, "quadrature")
  z <- seq(-7, 7, 0.07)
  expect_marginal(fit, function(p) {
    classes <- vapply(1:12, function(k) {
      eta <- p[1] + outer(0.5 * z, p[2] * z * (k < 12), "+")
      y <- counts[g == k]
      log(exp(sum(y) * eta - 6 * exp(eta) - sum(lfactorial(y))) %*% dnorm(z) * 0.07)
    }, z)
    sum(apply(rowsum(t(classes), school), 1, function(own) log_sum(own + log(0.07 * dnorm(z)))))
  })
})

test_that("a series gets Laplace's approximation, with an exact gradient", {
  joint <- function(a, phi, s, u) {
    sum(dpois(series, exp(a + u), log = TRUE), dnorm(u, phi * c(0, u[-60]), s, log = TRUE))
  }
  precision <- function(p) {
    crossprod(diag(60) - p[2] * (row(diag(60)) == col(diag(60)) + 1)) / p[3]^2
  }
  marginal <- by_laplace(
    function(p, u) joint(p[1], p[2], p[3], u),
    function(p, u) c(series - exp(p[1] + u) - precision(p) %*% u),
    function(p, u) precision(p) + diag(exp(p[1] + u)), 60
  )
  from_shocks <- function(a, phi, s, u) {
    sum(dpois(series, exp(a + filter(s * u, phi, "recursive")), log = TRUE), dnorm(u, log = TRUE))
  }
  by_matrix <- function(a, phi, s, u) {
    q <- precision(c(a, phi, s))
    sum(dpois(series, exp(a + u), log = TRUE)) - t(u) %*% q %*% u / 2 - 60 * log(s * sqrt(2 * pi))
  }
  for (f in list(joint, from_shocks, by_matrix)) {
    fit <- fit_mle(
      f, list(a = 0, phi = 0.5, s = 1, u = numeric(60)), lower = c(s = 0), random = "u"
    )
    expect_identical(fit$integration, "laplace")
    expect_marginal(fit, marginal, 7)
  }
})

test_that("latent variables that multiply each other have Laplace's gradient too", {
  y <- 1 + series / 4
  joint <- function(a, s, u) {
    sum(
      dgamma(y, 9, 9 / exp(a + u * (1 + c(u[-1], 0) / 5)), log = TRUE),
      dt(u / s, 9, log = TRUE) - log(s)
    )
  }
  fit <- fit_mle(joint, list(a = 0, s = 0.3, u = numeric(60)), lower = c(s = 0), random = "u")
  marginal <- function(p) {
    inner <- fit_mle(function(u) joint(p[1], p[2], u), ranef(fit)$u)
    c(logLik(inner)) + 30 * log(2 * pi) - c(determinant(information(inner))$modulus) / 2
  }
  expect_marginal(fit, marginal, 7)
})

test_that("what cannot be integrated is refused with its cause", {
  joint <- function(a, u) c(dpois(counts, exp(a + u[g]), log = TRUE), dnorm(u[1:12], log = TRUE))
  start <- list(a = 0, u = numeric(12))
  expect_bad_input(fit_mle(joint, start, random = "v"), "`v`")
  expect_bad_input(fit_mle(joint, start, random = TRUE), "names in `start`")
  expect_bad_input(fit_mle(joint, start, integration = "laplace"), "`random`")
  expect_bad_input(fit_mle(joint, start, random = "u", lower = c(u = 0)), "exp")
  expect_bad_input(fit_mle(joint, start, random = "u", weights = rep(2, 84)), "one integral")
  expect_bad_input(fit_mle(joint, list(a = 0, u = numeric(13)), random = "u"), "no density")
  expect_bad_input(fit_mle(function(a, u) -joint(a, u), start, random = "u"), "sign")
  expect_bad_input(fit_mle(function(a, u) joint(a, Conj(u)), start, random = "u"), "Conj")
  branching <- function(a, u) c(joint(a, u), if (u[1] > 0.5) -(u[1] - 0.5)^4 else 0)
  expect_bad_input(fit_mle(branching, start, random = "u"), "ifelse")
  expect_no_mle(
    fit_mle(function(a, b, u) joint(a + b, u), c(start, b = 0), random = "u"), "identified"
  )
  twice <- function(s, r, u) c(dnorm(x, u, r, log = TRUE), dnorm(u, 0, s, log = TRUE))
  expect_no_mle(fit_mle(twice, list(s = 1, r = 2, u = x), lower = 0, random = "u"), "identified")
  fit <- fit_mle(joint, start, random = "u")
  expect_bad_input(bootstrap_mle(fit), "one integral")
  expect_identical(confint(unserialize(serialize(fit, NULL))), confint(fit))
})

test_that("a spread that a poor start sends to 0 comes back, and can be tested there", {
  one_way <- function(m, s, su, u, y) c(dnorm(y, m + u[g], s, TRUE), dnorm(u, 0, su, TRUE))
  y <- 1500 + 50 * x + 40 * withr::with_seed(2, rnorm(12))[g]
  marginal <- function(p) normal_density(y - p[1], diag(p[2]^2, 72) + p[3]^2 * outer(g, g, "=="))
  fit <- fit_mle(
    one_way, list(m = 0, s = 1, su = 1, u = numeric(12)), list(y = y), lower = c(s = 0, su = 0),
    random = "u"
  )
  expect_marginal(fit, marginal)
  drop <- c(logLik(fit)) - c(logLik(lm(y ~ 1)))
  test <- test_parameter(fit, su = 0)
  expect_digits(c(test$statistic, test$p.value), c(2 * drop, pnorm(-sqrt(2 * drop))), 5)
  expect_digits(likelihood_curve(fit, "su", c(0, 10))$loglik[1], logLik(lm(y ~ 1)), 8)
  expect_identical(test_parameter(fit, s = 0)$p.value, 0)
})

test_that("a ridge that ends at a spread of 0 is not a fit", {
  f <- function(a, s, u) c(dbinom(wins, 1, plogis(a + u), log = TRUE), dnorm(u, 0, s, log = TRUE))
  expect_error(
    fit_mle(f, list(a = 0, s = 1, u = numeric(72)), lower = c(s = 0), random = "u"),
    class = "fisherlik_no_mle"
  )
})

test_that("a latent variable with two peaks has both in its integral, and the higher as its mode", {
  y <- x[1:40] + c(-2, 2)
  for (width in c(0.5, 0.2)) {
    f <- function(a, d, u) {
      c(dnorm(y, a + u, log = TRUE), log(dnorm(u, -d, width) / 2 + dnorm(u, d, width) / 2))
    }
    fit <- fit_mle(f, list(a = 0, d = 1.5, u = rep(0.1, 40)), lower = c(d = 0), random = "u")
    spread <- sqrt(1 + width^2)
    expect_marginal(fit, function(p) {
      sum(log(dnorm(y, p[1] - p[2], spread) / 2 + dnorm(y, p[1] + p[2], spread) / 2))
    })
    expect_identical(sign(ranef(fit)$u), sign(y - coef(fit)[["a"]]))
    expect_true(all(is.finite(confint(fit, "a"))))
  }
})

test_that("blocks of three are integrated exactly", {
  # The sine hides from the tape that the model is linear.
  f <- function(a, s, u) {
    level <- a + u[g, 1] + u[g, 2] * x + u[g, 3] * x^2 / 4
    c(dnorm(counts, level + 1e-300 * sin(level), 3, log = TRUE), dnorm(u, 0, s, log = TRUE))
  }
  fit <- fit_mle(f, list(a = 0, s = 1, u = matrix(0, 12, 3)), lower = c(s = 0), random = "u")
  expect_identical(fit$integration, "quadrature")
  shared <- outer(g, g, "==") * tcrossprod(cbind(1, x, x^2 / 4))
  expect_marginal(fit, function(p) normal_density(counts - p[1], diag(9, 72) + p[2]^2 * shared))
})

test_that("an interval leaves a spread of 0 where that fits better", {
  y <- x[1:8] - 0.3 * ave(x[1:8], rep(1:4, 2))
  same <- outer(rep(1:4, 2), rep(1:4, 2), "==")
  marginal <- function(a, r, s) normal_density(y - a, diag(r^2, 8) + s^2 * same)
  joint <- function(a, r, s, u) c(dnorm(y, a + u, r, log = TRUE), dnorm(u, 0, s, log = TRUE))
  start <- list(a = 0, r = 1, s = 1)
  fits <- list(
    fit_mle(joint, c(start, list(u = numeric(4))), lower = c(r = 0, s = 0), random = "u"),
    fit_mle(function(a, r, s) marginal(a, r, s) + 0 * log(s), start, lower = c(r = 0, s = 0))
  )
  for (fit in fits) {
    expect_identical(coef(fit)[["s"]], 0)
    limit <- confint(fit, "a")[2]
    best <- optim(c(1, 1), function(p) -marginal(limit, p[1], p[2]), control = list(reltol = 1e-14))
    expect_gt(abs(best$par[2]), 0.1)
    expect_digits(2 * (logLik(fit) + best$value), qchisq(0.95, 1), 6)
  }
})

test_that("a spread that runs beyond any rule is refused", {
  f <- function(a, s, u) c(dbinom(g %% 2, 1, plogis(a + u[g]), TRUE), dnorm(u, 0, s, TRUE))
  expect_error(
    fit_mle(f, list(a = 0, s = 1, u = numeric(12)), lower = c(s = 0), random = "u"),
    "growing without limit", class = "fisherlik_no_convergence"
  )
})

test_that("a variable's far peaks are integrated too", {
  y <- withr::with_seed(1, 3 * stats::rnorm(40)^2 + stats::rnorm(40, 0, 0.3))
  squared <- function(m, s, u) c(dnorm(y, (m + s * u)^2, 0.3, log = TRUE), dnorm(u, log = TRUE))
  fit <- fit_mle(squared, list(m = 1, s = 1, u = rep(0.1, 40)), lower = c(s = 0), random = "u")
  root <- seq(-8, 8, 0.002)
  chances <- outer(y, root^2, stats::dnorm, 0.3) * 0.002
  height <- function(p) sum(log(chances %*% stats::dnorm(root, p[1], p[2])))
  best <- stats::optim(c(1, 1), height, control = list(fnscale = -1, reltol = 1e-14))
  expect_digits(logLik(fit), best$value, 8)
  expect_digits(abs(coef(fit)), best$par, 4)
})

test_that("a mixture of latent laws that shrink to points is the mixture at those points", {
  withr::local_seed(2)
  g <- rep(1:30, each = 2)
  y <- stats::rpois(60, exp((stats::rnorm(30, 0, 0.3) + 2 * stats::rbinom(30, 1, 0.3))[g]))
  joint <- function(a, b, s, p, u) {
    c(dpois(y, exp(u[g]), log = TRUE), log(p * dnorm(u, a, s) + (1 - p) * dnorm(u, b, s)))
  }
  fit <- fit_mle(joint, list(a = 0, b = 2, s = 0.5, p = 0.5, u = rep(0, 30)),
    lower = c(s = 0, p = 0), upper = c(p = 1), random = "u"
  )
  given <- function(log_mean) tapply(stats::dpois(y, exp(log_mean)), g, prod)
  height <- function(p) sum(log(p[3] * given(p[1]) + (1 - p[3]) * given(p[2])))
  best <- stats::optim(c(0.3, 2, 0.8), height, control = list(fnscale = -1, reltol = 1e-15))
  expect_identical(coef(fit)[["s"]], 0)
  expect_digits(coef(fit)[-3], best$par, 5)
  expect_digits(logLik(fit), best$value, 8)
})
