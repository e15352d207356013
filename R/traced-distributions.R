# Traceable stand-ins for R's d* and p* functions. Each reduces to the core's own families.

# nolint start: object_name_linter.
density_from <- function(log_density, log) if (log) log_density else as_density(exp(log_density))

# `log_tail` takes whether the lower tail is wanted.
probability_from <- function(log_tail, lower.tail, log.p) {
  if (log.p) {
    return(log_tail(lower.tail))
  }
  probability <- exp(log_tail(lower.tail))
  if (is_traced(probability)) {
    assign("complement", function() probability_from(log_tail, !lower.tail, FALSE), probability)
  }
  probability
}

reduced <- function(x, location, scale) {
  if (!identical(location, 0)) x <- x - location
  # The log makes a negative scale NaN, as it is in R.
  if (identical(scale, 1)) x else x * exp_plain(-log(scale))
}

exp_plain <- function(x) if (is_traced(x)) operate("exp", x) else exp(x)

standard_density <- function(law, x, location, scale, log) {
  log_density <- operate(paste0(law, "_density"), reduced(x, location, scale))
  density_from(if (identical(scale, 1)) log_density else log_density - base::log(scale), log)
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
  if (is_traced(x) || is_traced(size) || length(size) > 1) {
    untraceable("it passes a parameter, or several sizes, where ", family, " takes data")
  }
  specification <- list(family = family, fixed = c(size = as.double(size)))
  operate(paste0("family_", piece), ..., data = as.double(x), family = specification)
}

family_tail <- function(family, q, ..., lower.tail, log.p) {
  probability_from(
    function(lower) of_family(if (lower) "cdf" else "survival", family, q, ...), lower.tail, log.p
  )
}

# `inside` is plain, and outside it the log is `otherwise`.
within_support <- function(inside, log_value, otherwise = -Inf) {
  if (isTRUE(all(inside))) {
    log_value
  } else {
    traced_ifelse(rep_len(inside, length(log_value)), log_value, otherwise)
  }
}

is_count <- function(x) x >= 0 & x == floor(x)

# An outcome that never happened contributes nothing, even where its probability is 0.
log_sequence <- function(prob, successes, failures) {
  valid <- if (is_traced(prob) && is.null(part(prob, "complement"))) prob >= 0 & prob <= 1 else TRUE
  within_support(
    valid, operate("weigh", successes, log(prob)) + operate("weigh", failures, log(1 - prob)), NaN
  )
}

nbinom_mean <- function(size, prob, mu) if (missing(mu)) size * (1 - prob) / prob else mu

continuous_stand_ins <- list(
  dnorm = function(x, mean = 0, sd = 1, log = FALSE) standard_density("norm", x, mean, sd, log),
  dlogis = function(x, location = 0, scale = 1, log = FALSE) {
    standard_density("logis", x, location, scale, log)
  },
  dcauchy = function(x, location = 0, scale = 1, log = FALSE) {
    standard_density("cauchy", x, location, scale, log)
  },
  dlnorm = function(x, meanlog = 0, sdlog = 1, log = FALSE) {
    logged <- suppressWarnings(base::log(x))
    density_from(
      within_support(x > 0, standard_density("norm", logged, meanlog, sdlog, TRUE) - logged), log
    )
  },
  dexp = function(x, rate = 1, log = FALSE) {
    density_from(within_support(x >= 0, base::log(rate) - rate * x), log)
  },
  dweibull = function(x, shape, scale = 1, log = FALSE) {
    logged <- base::log(x)
    standard <- operate("gumbel_density", (base::log(scale) - logged) * shape)
    density_from(within_support(x > 0, standard - logged + base::log(shape)), log)
  },
  dunif = function(x, min = 0, max = 1, log = FALSE) {
    inside <- x >= min & x <= max
    density_from(traced_ifelse(inside, -base::log(max - min), -Inf), log)
  },
  dgamma = function(x, shape, rate = 1, scale = 1 / rate, log = FALSE) {
    density_from(
      within_support(x > 0, of_family("density", "gamma", 1, shape, x / scale) - base::log(x)), log
    )
  },
  dbeta = function(x, shape1, shape2, ncp, log = FALSE) {
    if (!missing(ncp)) untraceable("it uses `ncp`")
    log_density <- if (is_traced(x)) {
      kernel <- log_sequence(x, shape1 - 1, shape2 - 1)
      within_support(x > 0 & x < 1, kernel - traceable(lbeta, "lbeta")(shape1, shape2))
    } else {
      of_family("density", "beta", x, shape1, shape2)
    }
    density_from(log_density, log)
  },
  dt = function(x, df, ncp, log = FALSE) {
    if (!missing(ncp)) untraceable("it uses `ncp`")
    density_from(of_family("density", "t", 0, x, 1, df), log)
  },
  pnorm = function(q, mean = 0, sd = 1, lower.tail = TRUE, log.p = FALSE) {
    symmetric_tail("norm", reduced(q, mean, sd), lower.tail, log.p)
  },
  plogis = function(q, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE) {
    symmetric_tail("logis", reduced(q, location, scale), lower.tail, log.p)
  },
  qlogis = function(p) log(p) - log(1 - p),
  pcauchy = function(q, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE) {
    symmetric_tail("cauchy", reduced(q, location, scale), lower.tail, log.p)
  },
  plnorm = function(q, meanlog = 0, sdlog = 1, lower.tail = TRUE, log.p = FALSE) {
    symmetric_tail("norm", reduced(log_from_zero(q), meanlog, sdlog), lower.tail, log.p)
  },
  pexp = function(q, rate = 1, lower.tail = TRUE, log.p = FALSE) {
    gumbel_tail(-log(rate) - log_from_zero(q), lower.tail, log.p)
  },
  pweibull = function(q, shape, scale = 1, lower.tail = TRUE, log.p = FALSE) {
    gumbel_tail((log(scale) - log_from_zero(q)) * exp_plain(log(shape)), lower.tail, log.p)
  },
  punif = function(q, min = 0, max = 1, lower.tail = TRUE, log.p = FALSE) {
    share <- pmin_of(pmax_of((if (lower.tail) q - min else max - q) / (max - min), 0), 1)
    if (log.p) log(share) else share
  },
  pgamma = function(q, shape, rate = 1, scale = 1 / rate, lower.tail = TRUE, log.p = FALSE) {
    if (is_traced(q)) {
      return(family_tail("gamma", 1, shape, q / scale, lower.tail = lower.tail, log.p = log.p))
    }
    family_tail("gamma", q, shape, 1 / scale, lower.tail = lower.tail, log.p = log.p)
  },
  pbeta = function(q, shape1, shape2, ncp, lower.tail = TRUE, log.p = FALSE) {
    if (!missing(ncp)) untraceable("it uses `ncp`")
    family_tail("beta", q, shape1, shape2, lower.tail = lower.tail, log.p = log.p)
  },
  pt = function(q, df, ncp, lower.tail = TRUE, log.p = FALSE) {
    if (!missing(ncp)) untraceable("it uses `ncp`")
    family_tail("t", 0, -q, 1, df, lower.tail = lower.tail, log.p = log.p)
  }
)

log_from_zero <- function(q) log(if (is_traced(q)) pmax_of(q, 0) else pmax(q, 0))

discrete_stand_ins <- list(
  dbinom = function(x, size, prob, log = FALSE) {
    log_mass <- log_sequence(prob, x, size - x)
    if (!identical(size, 1)) log_mass <- log_mass + lchoose(size, x)
    density_from(within_support(is_count(x) & x <= size, log_mass), log)
  },
  dgeom = function(x, prob, log = FALSE) {
    density_from(within_support(is_count(x), log_sequence(prob, 1, x)), log)
  },
  dpois = function(x, lambda, log = FALSE) {
    log_mass <- operate("weigh", x, base::log(lambda)) - lambda - lfactorial(x)
    valid <- if (has_exponent(lambda) && is.null(part(lambda, "factor"))) TRUE else lambda >= 0
    density_from(within_support(is_count(x) & valid, log_mass), log)
  },
  dnbinom = function(x, size, prob, mu, log = FALSE) {
    density_from(of_family("density", "nbinom", x, size, nbinom_mean(size, prob, mu)), log)
  },
  pbinom = function(q, size, prob, lower.tail = TRUE, log.p = FALSE) {
    family_tail("binom", q, prob, size = size, lower.tail = lower.tail, log.p = log.p)
  },
  pgeom = function(q, prob, lower.tail = TRUE, log.p = FALSE) {
    family_tail("geom", q, prob, lower.tail = lower.tail, log.p = log.p)
  },
  ppois = function(q, lambda, lower.tail = TRUE, log.p = FALSE) {
    family_tail("pois", q, lambda, lower.tail = lower.tail, log.p = log.p)
  },
  pnbinom = function(q, size, prob, mu, lower.tail = TRUE, log.p = FALSE) {
    family_tail(
      "nbinom", q, size, nbinom_mean(size, prob, mu),
      lower.tail = lower.tail, log.p = log.p
    )
  }
)

lecture_stand_ins <- list(
  bernoulli.log.likelihood = function(theta, s, n) log_sequence(theta, s, n - s),
  bernoulli.likelihood = function(theta, s, n) density_from(log_sequence(theta, s, n - s), FALSE),
  logit = function(theta) continuous_stand_ins$qlogis(theta),
  anti.logit = function(eta) continuous_stand_ins$plogis(eta),
  standard.logistic.pdf = function(eta) continuous_stand_ins$dlogis(eta)
)
# nolint end
