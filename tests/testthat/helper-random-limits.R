# Limits and tests of random problems, beside constrained searches in plain R.
#
# A case has `fit()`; the `truth`, by coefficient; `loglik(values)`; `lowest` and `highest`, the
# ends of each range; the `unit` of those with none; and `corner(values)`, which says if a point is
# in a degenerate corner that no fit takes.

sample_case <- function(seed, family) {
  problem <- random_problem(seed, family, 60)
  exact <- problem$kind %in% c("complete", "truncated")
  if (exact && family != "bernoulli" && stats::runif(1) < 0.25) {
    top <- stats::quantile(problem$lower, stats::runif(1, 0.6, 1), type = 1, names = FALSE)
    seen <- problem$lower <= top
    if (sum(seen) > 3) {
      problem[c("lower", "upper")] <- list(problem$lower[seen])
      problem$window[2] <- top
    }
  }
  loglik <- reference_loglik(problem)
  truth <- problem$truth
  free <- !names(truth) %in% names(problem$fixed)
  place <- names(truth) %in% c("mean", "meanlog", "location", "min", "max") & family != "invgauss"
  index <- names(truth) == "shape" & family %in% c("gev", "gpd")
  list(
    problem = problem, fit = function() fit_problem(problem), truth = truth[free],
    loglik = function(values) {
      # R's own dnbinom() loses digits beyond this.
      if ("size" %in% names(truth[free])) values[1] <- min(values[1], 1e7)
      loglik(replace(truth, free, values))
    },
    lowest = ifelse(place, -Inf, ifelse(index, -1, 0))[free],
    highest = ifelse(names(truth) %in% c("theta", "prob", "zero_prob"), 1, Inf)[free],
    unit = if (family == "unif") diff(truth) else truth[[min(2, length(truth))]],
    corner = function(values) {
      values <- replace(truth, free, values)
      is_corner(family, values[[length(values)]], length(problem$lower), 1)
    }
  )
}

is_corner <- function(family, shape, n, coefficients) {
  switch(family,
    t = shape < 1 && n * shape / (1 + shape) < 1.75 * (coefficients + 1),
    gev = ,
    gpd = shape < -0.98 || shape > 3,
    FALSE
  )
}

regression_case <- function(seed, family) {
  set.seed(seed)
  problem <- random_regression(seed, family, round(12 * 4^stats::runif(1)))
  size <- length(problem$truth)
  list(
    problem = problem, fit = function() fit_regression(problem), truth = problem$truth,
    loglik = regression_loglik(problem), lowest = rep(-Inf, size), highest = rep(Inf, size),
    unit = 1, corner = function(values) {
      is_corner(family, if (family == "t") exp(values[size]) else values[size], nrow(problem$x), 4)
    },
    gives_way = function(values, fit) gives_way(problem, values, coef(fit))
  )
}

# The manual's rule for a peak whose scale has narrowed onto a handful of rows.
gives_way <- function(problem, narrow, broad) {
  scaled <- c("norm", "lnorm", "logis", "laplace", "cauchy", "gumbel", "t", "gev")
  if (ncol(problem$z) == 1 || !problem$family %in% scaled) {
    return(FALSE)
  }
  logs <- function(beta) sort(drop(problem$z %*% beta[5:6]))
  fair <- function(beta) regression_loglik(problem)(beta) + sum(logs(beta)[1:4])
  is_handful <- function(beta) {
    sum(logs(beta) < logs(beta)[1] + log(30)) < min(nrow(problem$z) / 2, 1.75 * 5)
  }
  is_handful(narrow) && !is_handful(broad) && fair(narrow) < fair(broad)
}

# Each gives the truth, the bounds, and a log-likelihood of new data.
written_models <- list(
  overdispersed = function(n) {
    y <- stats::rnbinom(n, 30, mu = 4)
    list(c(mu = 4, alpha = 1 / 30), c(0, 0), Inf, function(p) {
      dnbinom(y, size = 1 / p[2], mu = p[1], log = TRUE)
    })
  },
  saturating = function(n) {
    dose <- seq_len(n) / n * 4
    y <- stats::rnorm(n, 2 * dose / (1 + dose), 0.3)
    list(c(top = 2, half = 1, sd = 0.3), c(-Inf, 0, 0), Inf, function(p) {
      dnorm(y, p[1] * dose / (p[2] + dose), p[3], log = TRUE)
    })
  },
  logistic = function(n) {
    x <- stats::rnorm(n)
    y <- stats::rbinom(n, 1, stats::plogis(1.5 * x))
    list(c(a = 0, b = 1.5), c(-Inf, -Inf), Inf, function(p) {
      plogis((2 * y - 1) * (p[1] + p[2] * x), log.p = TRUE)
    })
  },
  log_binomial = function(n) {
    y <- stats::rbinom(4, c(n, n, n, 2), exp(-1.1 + 0.35 * 0:3))
    list(c(a = -1.1, b = 0.35), c(-Inf, -Inf), Inf, function(p) {
      dbinom(y, c(n, n, n, 2), exp(p[1] + p[2] * 0:3), log = TRUE)
    })
  },
  two_spreads = function(n) {
    sizes <- rep_len(1:4, n)
    y <- stats::rnorm(n, 1, sqrt(0.3^2 + 1 / sizes))
    list(c(mu = 1, between = 0.3), c(-Inf, 0), Inf, function(p) {
      dnorm(y, p[1], sqrt(p[2]^2 + 1 / sizes), log = TRUE)
    })
  },
  contaminated = function(n) {
    y <- stats::rnorm(n, 3 * (stats::runif(n) < 0.3))
    list(c(share = 0.3, shift = 3), c(0, -Inf), c(1, Inf), function(p) {
      log((1 - p[1]) * dnorm(y) + p[1] * dnorm(y, p[2]))
    })
  }
)

written_case <- function(seed, name) {
  set.seed(seed)
  model <- written_models[[name]](round(8 * 6^stats::runif(1)))
  terms <- model[[4]]
  highest <- rep_len(model[[3]], length(model[[1]]))
  list(
    fit = function() fit_mle(terms, model[[1]], lower = model[[2]], upper = highest),
    truth = model[[1]], loglik = function(values) sum(terms(values)), lowest = model[[2]],
    highest = highest, unit = 1, corner = function(values) FALSE
  )
}

# Between a case's values and coordinates that have no bounds.
chart_of <- function(case) {
  plain <- is.infinite(case$lowest)
  share <- is.finite(case$highest)
  size <- ifelse(plain, case$unit, case$truth - case$lowest)
  list(
    values = function(z) {
      values <- case$lowest + size * exp(z)
      values[plain] <- (case$truth + size * z)[plain]
      values[share] <- case$lowest[share] + stats::plogis(z[share])
      values
    },
    z = function(values) {
      z <- suppressWarnings(log((values - case$lowest) / size))
      z[plain] <- ((values - case$truth) / size)[plain]
      z[share] <- stats::qlogis((values - case$lowest)[share])
      unname(ifelse(is.infinite(z), 25 * sign(z), z))
    }
  )
}

# The best that a search from `z` can do with the coordinates `held`, and whether that is in a
# corner.
climbed <- function(case, z, held = integer()) {
  chart <- chart_of(case)
  free <- !seq_along(z) %in% held
  cost <- function(rest) {
    value <- case$loglik(chart$values(replace(z, free, rest)))
    if (is.finite(value)) min(-value, 1e100) else 1e100
  }
  rest <- z[free]
  suppressWarnings({
    for (attempt in 1:20) {
      if (cost(rest) < 1e100) break
      rest <- z[free] + stats::rnorm(sum(free)) * attempt / 5
    }
    if (any(free)) rest <- stats::nlminb(rest, cost, control = list(rel.tol = 1e-9))$par
    z <- replace(z, free, rest)
    usable <- !anyNA(z) && cost(rest) < 1e100
    list(
      z = z, value = if (usable) -cost(rest) else -Inf,
      corner = !usable || case$corner(chart$values(z))
    )
  })
}

# The least deviance found with coefficient j at `value`: anywhere, and outside the corners. If the
# first is above `enough`, more is tried.
held_deviance <- function(case, fit, j, value, enough) {
  chart <- chart_of(case)
  top <- chart$z(coef(fit))
  goal <- chart$z(replace(case$truth, j, value))[j]
  least <- c(anywhere = Inf, regular = Inf)
  from <- function(z) {
    found <- climbed(case, replace(z, j, goal), j)
    deviance <- 2 * (fit$loglik - found$value)
    least <<- pmin(least, c(deviance, if (found$corner || deviance < -2e-3) Inf else deviance))
  }
  from(top)
  from(chart$z(case$truth))
  for (steps in c(4, 24)) {
    if (least[1] <= enough) break
    z <- top
    for (share in seq_len(steps) / steps) {
      z <- climbed(case, replace(z, j, top[j] + share * (goal - top[j])), j)$z
    }
    from(z)
    for (k in seq_len(steps / 2)) from(
      ifelse(abs(top) == 25, 0, top) + 2 * stats::rnorm(length(top))
    )
  }
  least
}

# "right"; "wrong", if plain R shows it to be; or "unconfirmed", if plain R cannot reach the
# deviance that it claims.
judged <- function(claimed, found) {
  slack <- 2e-3 * (1 + claimed)
  reached <- found[1] <= claimed + slack
  if (found[2] < claimed - slack) "wrong" else if (reached) "right" else "unconfirmed"
}

limit_outcome <- function(case, fit, j, limit, side) {
  cutoff <- stats::qchisq(0.95, 1)
  if (limit != c(case$lowest[j], case$highest[j])[side]) {
    found <- held_deviance(case, fit, j, limit, cutoff + 5e-3)
    if (found[2] >= cutoff - 0.01) {
      return(judged(cutoff, found))
    }
    # At a wall the deviance jumps past the cut-off.
    further <- limit + (2 * side - 3) * 1e-4 * max(
      abs(limit - coef(fit)[[j]]), 1e-6 * rep_len(case$unit, j)[j]
    )
    return(if (held_deviance(case, fit, j, further, Inf)[2] > cutoff) "right" else "wrong")
  }
  if (limit == coef(fit)[[j]]) {
    return("right")
  }
  # The data must not reject a value far toward that end.
  chart <- chart_of(case)
  z <- chart$z(coef(fit))
  far <- chart$values(replace(z, j, if (abs(z[j]) == 25) 0 else z[j]) + (2 * side - 3) * 6)[j]
  if (held_deviance(case, fit, j, far, cutoff)[1] < cutoff + 5e-3) "right" else "unconfirmed"
}

is_peak <- function(case, found) {
  cost <- function(z) {
    min(-suppressWarnings(case$loglik(chart_of(case)$values(z))), 1e300, na.rm = TRUE)
  }
  origin <- chart_of(case)$z(case$truth)
  if (found$corner || !is_strict_minimum(function(z) cost(z + origin), found$z - origin)) {
    return(FALSE)
  }
  # nlminb() stalls on the crease where a support ends at a censored value, and a simplex does not.
  length(origin) == 1 ||
    -stats::optim(found$z, cost, control = list(reltol = 1e-12))$value < found$value + 1e-5
}

# The height of the limits that a peak must beat, if the case has some: each a list of values.
limit_height <- function(case) {
  max(-Inf, vapply(case$limits, function(values) {
    max(case$loglik(values), climbed(case, chart_of(case)$z(values), case$limit_of)$value)
  }, 0))
}

verdict_outcome <- function(case, fit) {
  origin <- chart_of(case)$z(case$truth)
  ends <- lapply(
    0:1, function(spread) climbed(case, origin + spread * stats::rnorm(length(origin)))
  )
  height <- if (inherits(
    fit, "error"
  )) limit_height(case) else fit$loglik + 1e-5 + 1e-8 * abs(fit$loglik)
  higher <- Filter(function(found) found$value > height && is_peak(case, found), ends)
  if (inherits(fit, "error")) {
    return(if (length(higher)) "wrong" else "no maximum")
  }
  is_spike <- vapply(higher, function(found) {
    !is.null(case$gives_way) && case$gives_way(chart_of(case)$values(found$z), fit)
  }, NA)
  if (length(higher) == 0) "right" else if (all(is_spike)) "below a spike" else "wrong"
}

# The outcome of the verdict, and for one coefficient, of its limits and its test at the truth.
outcomes_of <- function(case) {
  unsettled <- function(code) tryCatch(code, fisherlik_no_convergence = function(e) "unsettled")
  fit <- unsettled(tryCatch(case$fit(), fisherlik_no_mle = identity))
  outcomes <- c(verdict = if (is.character(fit)) fit else verdict_outcome(case, fit))
  if (!outcomes %in% c("right", "below a spike") || has_moving_support(fit) || anyNA(coef(fit))) {
    return(outcomes)
  }
  j <- sample.int(length(case$truth), 1)
  limits <- unsettled(confint(fit, j))
  ends <- vapply(1:2, function(side) {
    if (is.character(limits)) limits else limit_outcome(case, fit, j, limits[side], side)
  }, "")
  null <- stats::setNames(as.list(case$truth[j]), names(coef(fit))[j])
  test <- unsettled(do.call(test_parameter, c(list(fit), null))$statistic[[1]])
  if (is.numeric(test)) {
    test <- judged(min(test, 1e6), pmin(held_deviance(case, fit, j, null[[1]], test + 1e-3), 1e6))
  }
  structure(c(outcomes, limit = ends[1], limit = ends[2], test = test), coefficient = j)
}
