# The families beyond R's own, the combinators and the user's own, each with a reference in plain R.
#
# An entry has the `family`; a log density `d`, a log tail `p` and draws `r`; values `at` which it
# is tested; and `truth(unit)`, which draws values at random for data in that unit.

by_inversion <- function(quantile) function(n, p) quantile(stats::runif(n), p)

from_log_survival <- function(d, log_survival, quantile) {
  list(
    d = d, r = by_inversion(quantile),
    p = function(x, p, lower) (if (lower) log_complement else c)(log_survival(pmax(x, 0), p))
  )
}

softplus <- function(z) -stats::plogis(-z, log.p = TRUE)

# Of exp(q w) / q^2, which is gamma. R's own tail underflows with it.
gamma_in_logs <- list(
  d = function(w, q) {
    if (abs(q) < 1e-4) {
      return(stats::dnorm(w, log = TRUE) - q * w^3 / 6 - q^2 * (w^4 / 24 + 1 / 12))
    }
    log_g <- q * w - 2 * log(abs(q))
    own <- stats::dgamma(exp(log_g), q^-2, log = TRUE) + log_g
    log(abs(q)) + ifelse(log_g < -600, log_g / q^2 - lgamma(q^-2), own)
  },
  p = function(w, q, lower) {
    if (abs(q) < 1e-6) {
      return(stats::pnorm(w + q * (w^2 + 2) / 6, lower.tail = lower, log.p = TRUE))
    }
    log_g <- q * w - 2 * log(abs(q))
    tiny <- (if (lower == (q > 0)) c else log_complement)(pmin(log_g / q^2 - lgamma(q^-2 + 1), 0))
    ifelse(
      log_g < -600, tiny,
      stats::pgamma(exp(log_g), q^-2, lower.tail = lower == (q > 0), log.p = TRUE)
    )
  },
  r = function(n, q) log(q^2 * stats::rgamma(n, q^-2)) / q
)

pearson <- location_scale(
  function(z, k) gamma_in_logs$d(box_cox(z, k / 2), k / 2) - log1p(pmax(k / 2 * z, -1)),
  function(z, k) gamma_in_logs$p(box_cox(z, k / 2), k / 2, TRUE),
  function(n, k) from_box_cox(gamma_in_logs$r(n, k / 2), k / 2),
  function(z, k) gamma_in_logs$p(box_cox(z, k / 2), k / 2, FALSE)
)

of_logs <- function(law, arrange = identity) {
  list(
    d = function(x, p) law$d(log(x), arrange(p)) - log(x),
    p = function(x, p, lower) law$p(log(pmax(x, 0)), arrange(p), lower),
    r = function(n, p) exp(law$r(n, arrange(p)))
  )
}

skew_density <- function(z, k) {
  log(2) + stats::dnorm(z, log = TRUE) + stats::pnorm(k * z, log.p = TRUE)
}

skew_cdf <- function(z, k) {
  vapply(z, function(end) {
    top <- skew_density(min(end, 0), k)
    part <- function(from, to) {
      stats::integrate(
        function(t) exp(skew_density(t, k) - top), from, to, rel.tol = 1e-12, stop.on.error = FALSE
      )$value
    }
    if (is.infinite(end)) log(end > 0) else if (end > 0) log(
      stats::pchisq(end^2, 1) + exp(skew_cdf(-end, k))
    ) else top + log(part(end - 40 / (1 + abs(end) + max(k, 0)), end))
  }, 0)
}

by_summing <- function(d, r) {
  list(d = d, r = r, p = function(x, p, lower) {
    masses <- exp(d(0:20, p))
    vapply(x, function(end) log(sum(masses[(0:20 <= end) == lower])), 0)
  })
}

# The sum over the number of gammas, of its chance times given(x, shape, scale).
compound <- function(x, p, given) {
  events <- p[[1]]^(2 - p[[3]]) / (p[[2]] * (2 - p[[3]]))
  counts <- seq_len(min(60 + 3 * events, 3000))
  shapes <- counts * (2 - p[[3]]) / (p[[3]] - 1)
  scale <- p[[2]] * (p[[3]] - 1) * p[[1]]^(p[[3]] - 1)
  sums <- vapply(
    x, function(one) sum(stats::dpois(counts, events) * given(one, shapes, scale = scale)), 0
  )
  list(zero = exp(-events), rest = sums)
}

last <- function(p) p[[length(p)]]
but_last <- function(p) utils::head(p, -1)

# With the probability last(p) at `place`. With `above`, the rest is given that it is not 0.
atom_law <- function(law, place, above = FALSE) {
  seen <- function(p) if (above) law$p(0, but_last(p), FALSE) else 0
  beyond <- function(x, p) {
    log1p(-last(p)) + law$p(if (above) pmax(x, 0) else x, but_last(p), FALSE) - seen(p)
  }
  list(
    d = function(x, p) {
      own <- log1p(-last(p)) + law$d(x, but_last(p)) - seen(p)
      ifelse(x == place, log(last(p) + if (above) 0 else exp(own)), own)
    },
    p = function(x, p, lower) {
      upper <- ifelse(x < place, log(last(p) + exp(beyond(x, p))), beyond(x, p))
      if (!lower) upper else if (place == 0) log_complement(upper) else log1p(-last(p)) + law$p(
        x, but_last(p), TRUE
      )
    },
    r = function(n, p) {
      x <- law$r(50 * n, but_last(p))
      ifelse(stats::runif(n) < last(p), place, if (above) x[x > 0] else x)
    }
  )
}

shifted_law <- function(law) {
  list(
    d = function(x, p) law$d(x - last(p), but_last(p)),
    p = function(x, p, lower) law$p(x - last(p), but_last(p), lower),
    r = function(n, p) last(p) + law$r(n, but_last(p))
  )
}

mixed_law <- function(first, second, size) {
  both <- function(part, x, p, ...) {
    a <- log(last(p)) + first[[part]](x, p[seq_len(size)], ...)
    b <- log1p(-last(p)) + second[[part]](x, but_last(p)[-seq_len(size)], ...)
    pmax(a, b) + ifelse(pmin(a, b) == -Inf, 0, softplus(-abs(a - b)))
  }
  list(
    d = function(x, p) both("d", x, p), p = function(x, p, lower) both("p", x, p, lower),
    r = function(n, p) {
      ifelse(
        stats::runif(n) < last(p), first$r(n, p[seq_len(size)]),
        second$r(n, but_last(p)[-seq_len(size)])
      )
    }
  )
}

further <- function(family, law, at, truth) c(list(family = family, at = at, truth = truth), law)

share <- function() stats::runif(1, 0.1, 0.7)
shape_and_scale <- function(unit) c(log_uniform(0.3, 30), unit)

own_weibull <- function() {
  new_family(
    "own",
    function(x, shape, scale) log(shape / scale) + (shape - 1) * log(x / scale) - (x / scale)^shape,
    c(shape = "positive", scale = "scale"), c(0, Inf)
  )
}

further_families <- function() {
  laws <- reference_laws
  burr <- from_log_survival(
    function(x, p) {
      log(p[[1]] * p[[2]] / x) - softplus(
        -p[[2]] * log(x / p[[3]])
      ) - p[[1]] * softplus(p[[2]] * log(x / p[[3]]))
    },
    function(x, p) -p[[1]] * softplus(p[[2]] * log(x / p[[3]])),
    function(u, p) p[[3]] * (u^(-1 / p[[1]]) - 1)^(1 / p[[2]])
  )
  hazard <- function(x, p) p[[2]] * from_box_cox(x, p[[1]])
  logged <- function(p) list(log(p[[2]]), 1 / p[[1]])
  list(
    llogis = further("llogis", of_logs(laws$logis, logged), c(2.5, 2), shape_and_scale),
    invweibull = further("invweibull", of_logs(laws$gumbel, logged), c(2.5, 2), shape_and_scale),
    invgamma = further("invgamma", list(
      d = function(x, p) stats::dgamma(p[[2]] / x, p[[1]], log = TRUE) + log(p[[2]]) - 2 * log(x),
      p = function(x, p, lower) {
        stats::pgamma(p[[2]] / pmax(x, 0), p[[1]], lower.tail = !lower, log.p = TRUE)
      },
      r = function(n, p) p[[2]] / stats::rgamma(n, p[[1]])
    ), c(3.5, 5), shape_and_scale),
    gompertz = further("gompertz", from_log_survival(
      function(x, p) log(p[[2]]) + p[[1]] * x - hazard(x, p), function(x, p) -hazard(x, p),
      function(u, p) box_cox(-log(u) / p[[2]], p[[1]])
    ), c(0.4, 0.2), function(unit) c(log_uniform(0.1, 1e3), 1) / unit),
    pareto = further("pareto", from_log_survival(
      function(x, p) log(p[[1]] / p[[2]]) - (p[[1]] + 1) * log1p(x / p[[2]]),
      function(x, p) -p[[1]] * log1p(x / p[[2]]),
      function(u, p) p[[2]] * (u^(-1 / p[[1]]) - 1)
    ), c(2.5, 3), function(unit) c(log_uniform(0.3, 5), unit)),
    burr = further(
      "burr", burr, c(1.5, 2.2, 2), function(unit) c(log_uniform(0.3, 4), shape_and_scale(unit))
    ),
    gengamma = further(
      "gengamma", of_logs(location_scale(
        gamma_in_logs$d, function(w, q) gamma_in_logs$p(w, q, TRUE), gamma_in_logs$r,
        function(w, q) gamma_in_logs$p(w, q, FALSE)
      )), c(0.6, 0.7, 0.5),
      function(unit) c(log(unit), log_uniform(0.05, 2), stats::runif(1, -2, 2))
    ),
    pearson3 = further(
      "pearson3", pearson, c(2, 1.5, 0.6),
      function(unit) c(30 * unit, unit, stats::runif(1, -1.5, 1.5))
    ),
    lpearson3 = further(
      "lpearson3", of_logs(pearson), c(0.5, 0.7, -0.5),
      function(unit) c(log(unit), log_uniform(0.05, 2), stats::runif(1, -1.5, 1.5))
    ),
    skewnorm = further("skewnorm", location_scale(
      skew_density, skew_cdf,
      function(n, k) (k * abs(stats::rnorm(n)) + stats::rnorm(n)) / sqrt(1 + k^2),
      function(z, k) skew_cdf(-z, -k)
    ), c(1, 2, 3), function(unit) c(30 * unit, unit, stats::runif(1, -5, 5))),
    nbinom1 = further(
      "nbinom1", from_r("nbinom", function(p) list(size = pmin(p[[1]] / p[[2]], 1e7), mu = p[[1]])),
      c(3, 1.5),
      function(unit) c(log_uniform(0.5, 1e3), log_uniform(0.1, 30))
    ),
    betabinom = further("betabinom", by_summing(
      function(x, p) {
        shapes <- min(p[[2]], 1e7) * c(p[[1]], 1 - p[[1]])
        lchoose(20, x) + lbeta(x + shapes[1], 20 - x + shapes[2]) - lbeta(shapes[1], shapes[2])
      },
      function(n, p) stats::rbinom(n, 20, stats::rbeta(n, p[[1]] * p[[2]], (1 - p[[1]]) * p[[2]]))
    ), c(0.3, 6), function(unit) c(share(), log_uniform(0.5, 100))),
    tweedie = further("tweedie", list(
      d = function(x, p) {
        parts <- compound(x, p, stats::dgamma)
        log(ifelse(x == 0, parts$zero, parts$rest))
      },
      p = function(x, p, lower) {
        parts <- compound(x, p, function(...) stats::pgamma(..., lower.tail = lower))
        log(parts$rest + parts$zero * ((x >= 0) == lower))
      },
      r = function(n, p) {
        counts <- stats::rpois(n, p[[1]]^(2 - p[[3]]) / (p[[2]] * (2 - p[[3]])))
        stats::rgamma(
          n, counts * (2 - p[[3]]) / (p[[3]] - 1),
          scale = p[[2]] * (p[[3]] - 1) * p[[1]]^(p[[3]] - 1)
        )
      }
    ), c(2, 1.6, 1.4), function(unit) {
      power <- stats::runif(1, 1.2, 1.7)
      c(unit, unit^(2 - power) * log_uniform(0.7, 3), power)
    }),
    inflated_nbinom = further(
      zero_inflated("nbinom"), atom_law(laws$nbinom, 0), c(2.5, 4, 0.3),
      function(unit) c(log_uniform(1, 20), log_uniform(2, 50), share())
    ),
    hurdle_pois = further(
      zero_hurdle("pois"), atom_law(laws$pois, 0, TRUE), c(2.5, 0.3),
      function(unit) c(log_uniform(0.5, 50), share())
    ),
    hurdle_gamma = further(
      zero_hurdle("gamma"), atom_law(laws$gamma, 0, TRUE), c(2.5, 1.3, 0.3),
      function(unit) c(shape_and_scale(1 / unit), share())
    ),
    cure_weibull = further(
      with_cure("weibull"), atom_law(laws$weibull, Inf), c(1.7, 2, 0.3),
      function(unit) c(shape_and_scale(unit), share())
    ),
    shifted_lnorm = further(
      shifted("lnorm"), shifted_law(laws$lnorm), c(0.4, 0.6, -0.3),
      function(unit) c(log(unit), log_uniform(0.2, 1.5), 10 * unit)
    ),
    shifted_gamma = further(
      shifted("gamma"), shifted_law(laws$gamma), c(4, 2, -0.3),
      function(unit) c(log_uniform(2, 10), 1 / unit, 10 * unit)
    ),
    mixed_norm = further(
      mixture_of("norm", k = 2), mixed_law(laws$norm, laws$norm, 2), c(0, 1, 4, 0.7, 0.4),
      function(unit) c(c(30, 1, stats::runif(1, 33, 40), log_uniform(0.5, 2)) * unit, share())
    ),
    mixed_pois = further(
      mixture_of("pois", k = 2), mixed_law(laws$pois, laws$pois, 1), c(1.5, 8, 0.4),
      function(unit) c(cumsum(c(log_uniform(0.5, 10), log_uniform(5, 30))), share())
    ),
    mixed_unlike = further(
      mixture_of("exp", "lnorm"), mixed_law(laws$exp, laws$lnorm, 1), c(1.5, 1.4, 0.2, 0.4),
      function(unit) c(1 / unit, log(8 * unit), log_uniform(0.1, 0.5), share())
    ),
    own = further(own_weibull(), laws$weibull, c(1.7, 2), shape_and_scale)
  )
}

fixed_for <- function(entry, fixed = NULL) {
  c(fixed, if (identical(entry$family, "betabinom")) c(size = 20))
}

# A case, as helper-random-limits.R defines them.
further_case <- function(seed, name) {
  set.seed(seed)
  entry <- further_families()[[name]]
  facts <- facts_of(entry$family)
  unit <- log_uniform(1e-9, 1e9)
  truth <- stats::setNames(entry$truth(unit), facts$parameters)
  x <- entry$r(round(15 * 8^stats::runif(1)), unname(truth))
  kinds <- if (any(x == Inf)) "right" else c("complete", "right", "left", "interval")
  kind <- sample(kinds, 1, prob = c(6, 1, 1, 1)[seq_along(kinds)])
  ends <- censor(pmin(x, 2 * max(x[x < Inf])), kind)
  ends$upper[x == Inf] <- Inf
  problem <- c(
    ends,
    list(
      family = entry$family, law = entry, kind = kind, window = c(-Inf, Inf),
      fixed = fixed_for(entry)
    )
  )
  names <- sub("[0-9]$", "", names(truth))
  placed <- names %in% c("mean", "xi", "threshold")
  plain <- placed | names %in% c(
    "meanlog", "Q", "skew", "alpha"
  ) | (names == "mu" & name == "gengamma") | (names == "shape" & name == "gompertz")
  list(
    problem = problem, fit = function() fit_problem(problem), truth = truth,
    loglik = reference_loglik(problem),
    lowest = ifelse(plain, -Inf, as.double(names == "power")),
    highest = ifelse(grepl("prob|weight", names), 1, ifelse(names == "power", 2, Inf)),
    unit = ifelse(placed, unit, ifelse(names == "shape", truth, 1)),
    corner = function(values) is_further_corner(name, values, truth, ends),
    limits = limits_toward(name, x, ends), limit_of = if (name == "burr") 1 else 3
  )
}

# Values near each limit that is a distribution whose support ends at the data's own end.
limits_toward <- function(name, x, ends) {
  least <- min(ends$upper)
  most <- max(ends$lower)
  switch(name,
    skewnorm = Map(function(end, way) {
      spread <- sqrt(mean((x - end)^2))
      c(end - way * spread * 3e-5, spread, way * 1e5)
    }, c(least, most), c(1, -1)),
    gengamma = Map(function(end, way) {
      c(log(end) + way * 1e-3 * sd(log(x)), abs(mean(log(x / end))) / 300, way * 300)
    }, c(least, most), c(-1, 1)),
    burr = list(
      c(1e-5, 1e5 / abs(mean(log(x / least))), least * exp(-1e-4 * abs(mean(log(x / least)))))
    )
  )
}

# Also a mixture whose labels are swapped.
is_further_corner <- function(name, values, truth, ends) {
  rows <- length(ends$lower) * c(last(values), 1 - last(values))
  switch(name,
    pearson3 = ,
    lpearson3 = abs(last(values)) > 1.9,
    shifted_lnorm = ,
    shifted_gamma = min(ends$upper) - last(values) < 1e-6 * abs(last(truth)),
    mixed_pois = values[1] > values[2],
    mixed_norm = values[1] > values[3] || any(
      rows < 2.5 | (rows < 10 & values[c(2, 4)] < 0.3 * values[c(4, 2)])
    ) || min(values[c(2, 4)]) < 1e-3 * truth[2],
    mixed_unlike = rows[2] < 2.5 || (rows[2] < 10 && values[3] < 0.3) || values[3] < 1e-3,
    tweedie = last(values) < 1.01,
    FALSE
  )
}

# By a plain sum over the counts up to `most`.
tweedie_loglik <- function(y, mu, phi, power, most = 120) {
  events <- mu^(2 - power) / (phi * (2 - power))
  shape <- (2 - power) / (power - 1)
  counts <- rep(seq_len(most), each = length(y))
  terms <- stats::dpois(counts, events) * stats::dgamma(y, counts * shape, events * shape / mu)
  sum(ifelse(y == 0, -events, log(rowSums(matrix(terms, length(y))))))
}
