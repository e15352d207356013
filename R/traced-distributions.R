# Traceable stand-ins for R's d* and p* functions. Each reduces to the core's own families, and
# gets arguments of one length. Where a parameter is so extreme that the distribution
# is a point mass, they give NaN. A record then declines, and a replay asks R.

# nolint start: object_name_linter.
density_from <- function(log_density, log) {
  if (log) log_density else core_trace_density(recording$tape, log_density)
}

# `log_tail` takes whether the lower tail is wanted.
probability_from <- function(log_tail, lower.tail, log.p) {
  if (log.p) log_tail(lower.tail) else exp(log_tail(lower.tail))
}

# Loops spend most of their time here, so these skip R's dispatch.
reduced <- function(x, location, scale, log_scale = log_of(scale)) {
  if (!identical(location, 0)) x <- operate("-", x, location)
  if (identical(scale, 1)) x else operate("*", x, operate("shrink", log_scale))
}

log_of <- function(x) if (is.object(x)) operate("log", x) else log(x)

standard_density <- function(law, x, location, scale, log) {
  log_scale <- log_of(scale)
  log_density <- operate(law, reduced(x, location, scale, log_scale))
  density_from(if (identical(scale, 1)) log_density else operate("-", log_density, log_scale), log)
}

symmetric_tail <- function(law, z, lower.tail, log.p) {
  probability_from(
    function(lower) operate(paste0(law, "_survival"), if (lower) -z else z), lower.tail, log.p
  )
}

# The Weibull's tails, from the log of its cumulative hazard with the sign changed.
gumbel_tail <- function(z, lower.tail, log.p) {
  probability_from(
    function(lower) operate(if (lower) "gumbel_survival" else "gumbel_cdf", z), lower.tail, log.p
  )
}

of_family <- function(piece, family, x, ..., size = NULL) {
  if (is_traced(x) || length(size) > 1 || !all(is_count(size) & size > 0)) {
    untraceable("it passes a parameter, or other than one size, where ", family, " takes data")
  }
  specification <- list(family = family, fixed = c(size = as.double(size)))
  operate(paste0("family_", piece), ..., datum = x, family = specification)
}

tail_name <- function(lower) if (lower) "cdf" else "survival"

family_tail <- function(family, q, ..., lower.tail, log.p) {
  probability_from(function(lower) of_family(tail_name(lower), family, q, ...), lower.tail, log.p)
}

# `inside` is plain, or a soft comparison. Elsewhere the log is `otherwise`.
within_support <- function(inside, log_value, otherwise) {
  if (is_traced(inside)) {
    operate("choose", log_value, otherwise, datum = inside)
  } else if (isTRUE(all(inside))) {
    log_value
  } else {
    traced_ifelse(rep_len(inside, max(length(inside), length(log_value))), log_value, otherwise)
  }
}

is_between <- function(x, lower, upper, test = "<") {
  softly("&", softly(test, lower, x), softly(test, x, upper))
}

# The log of a density that is 0, given parameters that must be positive.
impossible <- function(...) nan_unless_positive(-Inf, ...)

# For a gamma or a Weibull. At 0 the shape decides between a pole, a finite density and none.
on_half_line <- function(x, shape, scale, log_value) {
  at_zero <- function() operate("weigh", shape - 1, -Inf) - log(scale)
  within_support(is_between(x, 0, Inf), log_value, nan_unless_positive(
    within_support(softly("==", x, 0), at_zero(), -Inf), shape, scale
  ))
}

# The tails of a family that takes `q` as a parameter, and so cannot take it at the ends.
between_ends <- function(q, lowest, log_tail, lower.tail, log.p, ...) {
  inside <- is_between(q, lowest, Inf)
  at_ends <- function(lower) {
    ends <- within_support(softly(">", q, lowest), if (lower) 0 else -Inf, if (lower) -Inf else 0)
    nan_unless_positive(ends, ...)
  }
  probability_from(
    function(lower) within_support(inside, log_tail(lower), at_ends(lower)), lower.tail, log.p
  )
}

check_data <- function(x) {
  if (is_traced(x)) untraceable("it passes a parameter where a distribution takes a count")
  x
}

# R takes a value that is nearly whole for a count. How nearly depends on its version, so it is
# asked.
as_counts <- function(x) {
  near <- which(check_data(x) > 0 & x != round(x))
  if (length(near) == 0) {
    return(x)
  }
  near <- near[stats::dgeom(x[near], 1e-300, log = TRUE) > -Inf]
  replace(x, near, round(x[near]))
}

is_count <- function(x) x >= 0 & x < Inf & x == floor(as.double(x))

# The fuzz is that of R's own tails.
counts_below <- function(q) ifelse(check_data(q) < 0, q, floor(q + 1e-7))

# An outcome that never happened contributes nothing, even where its probability is 0.
log_sequence <- function(prob, successes, failures) {
  valid <- if (traced_is(prob, "tail") && !has_nan(prob)) TRUE else is_between(prob, 0, 1, "<=")
  within_support(
    valid, operate("weigh", successes, log(prob)) + operate("weigh", failures, log(1 - prob)), NaN
  )
}

log_beta <- function(a, b) nan_unless_positive(lgamma(a) + lgamma(b) - lgamma(a + b), a, b)

nbinom_mean <- function(size, prob, mu) if (missing(mu)) size * (1 - prob) / prob else mu

continuous_stand_ins <- list(
  dnorm = function(x, mean = 0, sd = 1, log = FALSE) {
    standard_density("norm_density", x, mean, sd, log)
  },
  dlogis = function(x, location = 0, scale = 1, log = FALSE) {
    standard_density("logis_density", x, location, scale, log)
  },
  dcauchy = function(x, location = 0, scale = 1, log = FALSE) {
    standard_density("cauchy_density", x, location, scale, log)
  },
  dlnorm = function(x, meanlog = 0, sdlog = 1, log = FALSE) {
    logged <- base::log(x)
    log_density <- standard_density("norm_density", logged, meanlog, sdlog, TRUE) - logged
    density_from(
      within_support(softly(">", x, 0), log_density, impossible(sdlog) + 0 * meanlog), log
    )
  },
  dexp = function(x, rate = 1, log = FALSE) {
    log_density <- base::log(rate) - rate * x
    density_from(within_support(softly(">=", x, 0), log_density, impossible(rate)), log)
  },
  dweibull = function(x, shape, scale = 1, log = FALSE) {
    logged <- base::log(x)
    standard <- operate("gumbel_density", (base::log(scale) - logged) * shape)
    log_density <- standard - logged + nan_unless_positive(base::log(shape), shape, scale)
    density_from(on_half_line(x, shape, scale, log_density), log)
  },
  dunif = function(x, min = 0, max = 1, log = FALSE) {
    inside <- softly("&", is_between(x, min, max, "<="), softly("<", min, max))
    density_from(within_support(inside, -base::log(max - min), impossible(max - min)), log)
  },
  dgamma = function(x, shape, rate = 1, scale = 1 / rate, log = FALSE) {
    log_density <- of_family("density", "gamma", 1, shape, x / scale) - base::log(x)
    density_from(on_half_line(x, shape, scale, log_density), log)
  },
  dbeta = function(x, shape1, shape2, ncp, log = FALSE) {
    if (!missing(ncp)) untraceable("it uses `ncp`")
    by_formula <- function() {
      log_density <- log_sequence(x, shape1 - 1, shape2 - 1) - log_beta(shape1, shape2)
      within_support(is_between(x, 0, 1, "<="), log_density, impossible(shape1, shape2))
    }
    if (is_traced(x)) {
      return(density_from(by_formula(), log))
    }
    log_density <- of_family("density", "beta", x, shape1, shape2)
    density_from(within_support(x > 0 & x < 1, log_density, by_formula()), log)
  },
  dt = function(x, df, ncp, log = FALSE) {
    if (!missing(ncp)) untraceable("it uses `ncp`")
    log_density <- of_family("density", "t", 0, x, 1, df)
    density_from(within_support(softly("<", abs(x), Inf), log_density, impossible(df)), log)
  },
  pnorm = function(q, mean = 0, sd = 1, lower.tail = TRUE, log.p = FALSE) {
    symmetric_tail("norm", reduced(q, mean, sd), lower.tail, log.p)
  },
  plogis = function(q, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE) {
    symmetric_tail("logis", reduced(q, location, scale), lower.tail, log.p)
  },
  pcauchy = function(q, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE) {
    symmetric_tail("cauchy", reduced(q, location, scale), lower.tail, log.p)
  },
  plnorm = function(q, meanlog = 0, sdlog = 1, lower.tail = TRUE, log.p = FALSE) {
    symmetric_tail("norm", reduced(log_from_zero(q), meanlog, sdlog), lower.tail, log.p)
  },
  pexp = function(q, rate = 1, lower.tail = TRUE, log.p = FALSE) {
    gumbel_tail(nan_unless_positive(-log(rate), rate) - log_from_zero(q), lower.tail, log.p)
  },
  pweibull = function(q, shape, scale = 1, lower.tail = TRUE, log.p = FALSE) {
    z <- (log(scale) - log_from_zero(q)) * nan_unless_positive(shape, shape, scale)
    gumbel_tail(z, lower.tail, log.p)
  },
  punif = function(q, min = 0, max = 1, lower.tail = TRUE, log.p = FALSE) {
    width <- nan_unless_positive(max - min, max - min)
    share <- pmin_of(pmax_of((if (lower.tail) q - min else max - q) / width, 0), 1)
    if (log.p) log(share) else share
  },
  pgamma = function(q, shape, rate = 1, scale = 1 / rate, lower.tail = TRUE, log.p = FALSE) {
    if (is_traced(q)) {
      log_tail <- function(lower) of_family(tail_name(lower), "gamma", 1, shape, q / scale)
      return(between_ends(q, 0, log_tail, lower.tail, log.p, shape, scale))
    }
    family_tail("gamma", q, shape, 1 / scale, lower.tail = lower.tail, log.p = log.p)
  },
  pbeta = function(q, shape1, shape2, ncp, lower.tail = TRUE, log.p = FALSE) {
    if (!missing(ncp)) untraceable("it uses `ncp`")
    if (is_traced(q)) {
      return(
        probability_from(
          function(lower) moving_beta_tail(q, shape1, shape2, lower), lower.tail, log.p
        )
      )
    }
    family_tail("beta", q, shape1, shape2, lower.tail = lower.tail, log.p = log.p)
  },
  dchisq = function(x, df, ncp, log = FALSE) {
    if (!missing(ncp)) untraceable("it uses `ncp`")
    continuous_stand_ins$dgamma(x, df / 2, scale = 2, log = log)
  },
  pchisq = function(q, df, ncp, lower.tail = TRUE, log.p = FALSE) {
    if (!missing(ncp)) untraceable("it uses `ncp`")
    continuous_stand_ins$pgamma(q, df / 2, scale = 2, lower.tail = lower.tail, log.p = log.p)
  },
  pt = function(q, df, ncp, lower.tail = TRUE, log.p = FALSE) {
    if (!missing(ncp)) untraceable("it uses `ncp`")
    # With fewer degrees, much of the mass lies beyond the largest double.
    log_tail <- function(lower) {
      nan_unless_positive(of_family(tail_name(lower), "t", 0, -q, 1, df), df - 0.1)
    }
    between_ends(q, -Inf, log_tail, lower.tail, log.p, df)
  }
)

# The family has no derivative in its value, so that comes from Taylor's series, to the third order.
moving_beta_tail <- function(q, a, b, lower) {
  x <- by_r("frozen", q)
  family <- list(family = "beta", fixed = numeric())
  log_tail <- operate(paste0("family_", tail_name(lower)), a, b, datum = x, family = family)
  first <- (2 * lower - 1) * exp(
    operate("family_density", a, b, datum = x, family = family) - log_tail
  )
  lean <- (a - 1) / x - (b - 1) / (1 - x) - first
  second <- first * lean
  third <- second * lean - first * ((a - 1) / x^2 + (b - 1) / (1 - x)^2 + second)
  step <- q - x
  log_tail + step * (first + step * (second / 2 + step * third / 6))
}

log_from_zero <- function(q) log(if (is_traced(q)) pmax_of(q, 0) else pmax(q, 0))

discrete_stand_ins <- list(
  dbinom = function(x, size, prob, log = FALSE) {
    x <- as_counts(x)
    size <- as_counts(size)
    log_mass <- log_sequence(prob, x, size - x)
    unless_whole <- ifelse(is_count(size), 0, NaN)
    if (!identical(size, 1)) log_mass <- log_mass + (lchoose(size, x) + unless_whole)
    outside <- function() unless_whole + log_sequence(prob, 0, 0) - Inf
    density_from(within_support(is_count(x) & x <= size, log_mass, outside()), log)
  },
  dgeom = function(x, prob, log = FALSE) {
    x <- as_counts(x)
    log_mass <- within_support(
      is_count(x), log_sequence(prob, 1, x), log_sequence(prob, 0, 0) - Inf
    )
    density_from(nan_unless_positive(log_mass, prob), log)
  },
  dpois = function(x, lambda, log = FALSE) {
    x <- as_counts(x)
    log_mass <- operate(
      "-", operate("-", operate("weigh", x, log_of(lambda)), lambda), lfactorial(x)
    )
    valid <- if (traced_is(lambda, "exp")) TRUE else softly(">=", lambda, 0)
    log_mass <- within_support(is_count(x), log_mass, 0 * lambda - Inf)
    density_from(within_support(valid, log_mass, NaN), log)
  },
  dnbinom = function(x, size, prob, mu, log = FALSE) {
    mu <- nbinom_mean(size, prob, mu)
    density_from(of_family("density", "nbinom", as_counts(x), size, mu), log)
  },
  pbinom = function(q, size, prob, lower.tail = TRUE, log.p = FALSE) {
    size <- as_counts(size)
    family_tail("binom", counts_below(q), prob, size = size, lower.tail = lower.tail, log.p = log.p)
  },
  pgeom = function(q, prob, lower.tail = TRUE, log.p = FALSE) {
    family_tail("geom", counts_below(q), prob, lower.tail = lower.tail, log.p = log.p)
  },
  ppois = function(q, lambda, lower.tail = TRUE, log.p = FALSE) {
    family_tail("pois", counts_below(q), lambda, lower.tail = lower.tail, log.p = log.p)
  },
  pnbinom = function(q, size, prob, mu, lower.tail = TRUE, log.p = FALSE) {
    mu <- nbinom_mean(size, prob, mu)
    family_tail("nbinom", counts_below(q), size, mu, lower.tail = lower.tail, log.p = log.p)
  }
)

# For a family's own mass function, in which the count is traced too, and is known to be whole.
count_stand_ins <- list(
  dpois = function(x, lambda, log = FALSE) {
    log_mass <- operate("weigh", x, base::log(lambda)) - lambda - lgamma(x + 1)
    density_from(within_support(x >= 0, log_mass, -Inf), log)
  },
  dgeom = function(x, prob, log = FALSE) {
    density_from(within_support(x >= 0, log_sequence(prob, 1, x), -Inf), log)
  },
  dbinom = function(x, size, prob, log = FALSE) {
    log_mass <- count_stand_ins$lchoose(size, x) + log_sequence(prob, x, size - x)
    density_from(within_support(x >= 0 & x <= size, log_mass, -Inf), log)
  },
  dnbinom = function(x, size, prob, mu, log = FALSE) {
    odds <- nbinom_mean(size, prob, mu) / size
    log_mass <- lgamma(x + size) - lgamma(size) - lgamma(x + 1) - (x + size) * log1p(odds) +
      operate("weigh", x, base::log(odds))
    density_from(within_support(x >= 0, log_mass, -Inf), log)
  },
  lchoose = function(n, k) lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
)

scaled_bessel <- function(name, sign) {
  function(x, nu, expon.scaled = FALSE) {
    if (is_traced(nu)) untraceable("its order is a parameter")
    scaled <- by_r(name, x, datum = nu)
    if (expon.scaled) scaled else scaled * exp(sign * x)
  }
}

log_choose <- function(n, k) {
  k <- round(check_data(k))
  lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
}

special_stand_ins <- list(
  lbeta = log_beta, beta = function(a, b) exp(log_beta(a, b)),
  lfactorial = function(x) lgamma(x + 1), factorial = function(x) gamma(x + 1),
  lchoose = log_choose,
  choose = function(n, k) nan_unless_positive(exp(log_choose(n, k)), n - round(k) + 1),
  atan2 = function(y, x) operate("atan2", y, x),
  besselI = scaled_bessel("scaled_bessel_i", 1), besselK = scaled_bessel("scaled_bessel_k", -1)
)

lecture_stand_ins <- list(
  bernoulli.log.likelihood = function(theta, s, n) log_sequence(theta, s, n - s),
  bernoulli.likelihood = function(theta, s, n) density_from(log_sequence(theta, s, n - s), FALSE),
  logit = function(theta) quantile_stand_ins$qlogis(theta),
  anti.logit = function(eta) continuous_stand_ins$plogis(eta),
  standard.logistic.pdf = function(eta) continuous_stand_ins$dlogis(eta)
)
# nolint end
