# Traceable stand-ins for R's q* functions.

# nolint start: object_name_linter.
# The log of the lower or the upper tail that `p` stands for.
log_tail_of <- function(p, lower, lower.tail, log.p) {
  if (lower == lower.tail) {
    log_p <- if (log.p) p else log(p)
    within_support(softly("<=", log_p, 0), log_p, NaN)
  } else if (log.p) {
    log(-expm1(p))
  } else if (traced_is(p, "tail")) {
    log(1 - p)
  } else {
    within_support(softly(">=", p, 0), log1p(-p), NaN)
  }
}

scaled_up <- function(z, location, scale) nan_unless_positive(location + scale * z, scale)

# The core finds the root, which has no derivatives. Each Newton step from there gives it twice as
# many exact ones, and one more.
searched_quantile <- function(name, p, shapes, lower.tail, log.p) {
  if (!any_traced(c(list(p), shapes))) {
    return(do.call(paste0("q", name), c(list(p), shapes, lower.tail = lower.tail, log.p = log.p)))
  }
  log_p <- if (log.p) p else log(p)
  x <- by_r(
    paste0(name, "_root"), exp(log_p), shapes[[1]], shapes[[length(shapes)]], datum = lower.tail
  )
  of <- function(kind, ...) {
    do.call(continuous_stand_ins[[paste0(kind, name)]], c(list(x), shapes, ...))
  }
  for (step in 1:2) {
    log_tail <- of("p", lower.tail = lower.tail, log.p = TRUE)
    x <- x - (2 * lower.tail - 1) * (log_tail - log_p) * exp(log_tail - of("d", log = TRUE))
  }
  x
}

quantile_stand_ins <- list(
  qnorm = function(p, mean = 0, sd = 1, lower.tail = TRUE, log.p = FALSE) {
    z <- operate(if (log.p) "norm_quantile_of_log" else "norm_quantile", p)
    scaled_up(if (lower.tail) z else -z, mean, sd)
  },
  qlnorm = function(p, meanlog = 0, sdlog = 1, lower.tail = TRUE, log.p = FALSE) {
    exp(quantile_stand_ins$qnorm(p, meanlog, sdlog, lower.tail, log.p))
  },
  qlogis = function(p, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE) {
    log_odds <- if (log.p) p - log(-expm1(p)) else log(p) - log(1 - p)
    scaled_up(if (lower.tail) log_odds else -log_odds, location, scale)
  },
  qcauchy = function(p, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE) {
    p <- exp(log_tail_of(p, lower.tail, lower.tail, log.p))
    scaled_up((1 - 2 * lower.tail) * cospi(p) / sinpi(p), location, scale)
  },
  qunif = function(p, min = 0, max = 1, lower.tail = TRUE, log.p = FALSE) {
    share <- if (lower.tail && !log.p) p else exp(log_tail_of(p, TRUE, lower.tail, log.p))
    scaled_up(within_support(is_between(share, 0, 1, "<="), share, NaN), min, max - min)
  },
  qexp = function(p, rate = 1, lower.tail = TRUE, log.p = FALSE) {
    scaled_up(-log_tail_of(p, FALSE, lower.tail, log.p), 0, 1 / rate)
  },
  qweibull = function(p, shape, scale = 1, lower.tail = TRUE, log.p = FALSE) {
    z <- (-log_tail_of(p, FALSE, lower.tail, log.p))^(1 / shape)
    scaled_up(nan_unless_positive(z, shape), 0, scale)
  },
  qgamma = function(p, shape, rate = 1, scale = 1 / rate, lower.tail = TRUE, log.p = FALSE) {
    scaled_up(searched_quantile("gamma", p, list(shape), lower.tail, log.p), 0, scale)
  },
  qchisq = function(p, df, ncp, lower.tail = TRUE, log.p = FALSE) {
    if (!missing(ncp)) untraceable("it uses `ncp`")
    2 * searched_quantile("gamma", p, list(df / 2), lower.tail, log.p)
  },
  qbeta = function(p, shape1, shape2, ncp, lower.tail = TRUE, log.p = FALSE) {
    if (!missing(ncp)) untraceable("it uses `ncp`")
    searched_quantile("beta", p, list(shape1, shape2), lower.tail, log.p)
  },
  qt = function(p, df, ncp, lower.tail = TRUE, log.p = FALSE) {
    if (!missing(ncp)) untraceable("it uses `ncp`")
    searched_quantile("t", p, list(df), lower.tail, log.p)
  }
)
# nolint end
