# Random fitting problems, and a multi-start reference that shares no code with the package.

log_uniform <- function(lower, upper) exp(stats::runif(1, log(lower), log(upper)))

# `d` is a log density and `p` a log tail, with parameters in the package's order.
from_r <- function(name, arrange = as.list) {
  call <- function(prefix, x, p, ...) do.call(paste0(prefix, name), c(list(x), arrange(p), ...))
  list(
    d = function(x, p) call("d", x, p, log = TRUE),
    p = function(x, p, lower) call("p", x, p, lower.tail = lower, log.p = TRUE),
    r = function(n, p) call("r", n, p)
  )
}

log_complement <- function(log_p) ifelse(log_p > -0.7, log(-expm1(log_p)), log1p(-exp(log_p)))

third <- function(p) c(p, NA)[[3]]

location_scale <- function(d, log_cdf, r, log_survival = function(z, k) log_cdf(-z, k)) {
  list(
    d = function(x, p) d((x - p[[1]]) / p[[2]], third(p)) - log(p[[2]]),
    p = function(x, p, lower) {
      (if (lower) log_cdf else log_survival)((x - p[[1]]) / p[[2]], third(p))
    },
    r = function(n, p) p[[1]] + p[[2]] * r(n, third(p))
  )
}

box_cox <- function(z, k) if (is.na(k) || k == 0) z else log1p(pmax(k * z, -1)) / k
from_box_cox <- function(h, k) if (is.na(k) || k == 0) h else expm1(k * h) / k

extreme_value <- location_scale(
  function(z, k) -(1 + sum(k, na.rm = TRUE)) * box_cox(z, k) - exp(-box_cox(z, k)),
  function(z, k) -exp(-box_cox(z, k)), function(n, k) from_box_cox(-log(stats::rexp(n)), k),
  # Near underflow exp() loses digits, and a search in a truncated tail would climb on the error.
  function(z, k) ifelse(box_cox(z, k) > 40, -box_cox(z, k), log_complement(-exp(-box_cox(z, k))))
)

reference_laws <- list(
  bernoulli = from_r("binom", function(p) list(1, p[[1]])),
  binom = from_r("binom", function(p) list(20, p[[1]])),
  pois = from_r("pois"), geom = from_r("geom"), norm = from_r("norm"), lnorm = from_r("lnorm"),
  exp = from_r("exp"), gamma = from_r("gamma"), beta = from_r("beta"), unif = from_r("unif"),
  weibull = from_r("weibull"), logis = from_r("logis"), cauchy = from_r("cauchy"),
  nbinom = from_r("nbinom", function(p) list(size = p[[1]], mu = p[[2]])),
  gumbel = extreme_value, gev = extreme_value,
  t = location_scale(
    function(z, df) stats::dt(z, df, log = TRUE), function(z, df) stats::pt(z, df, log.p = TRUE),
    stats::rt
  ),
  laplace = location_scale(
    function(z, k) -abs(z) - log(2),
    function(z, k) pmin(z, 0) + log(ifelse(z < 0, 0.5, 1 - exp(-abs(z)) / 2)),
    function(n, k) stats::rexp(n) - stats::rexp(n)
  ),
  gpd = list(
    d = function(x, p) -log(p[[1]]) - (1 + p[[2]]) * box_cox(x / p[[1]], p[[2]]),
    p = function(x, p, lower) {
      (if (lower) log_complement else c)(-box_cox(pmax(x, 0) / p[[1]], p[[2]]))
    },
    r = function(n, p) p[[1]] * from_box_cox(stats::rexp(n), p[[2]])
  ),
  invgauss = list(
    d = function(x, p) log(p[[2]] / (2 * pi * x^3)) / 2 - p[[2]] * (x / p[[1]] - 1)^2 / (2 * x),
    p = function(x, p, lower) {
      root <- sqrt(p[[2]] / pmax(x, 0))
      near <- stats::pnorm(root * (x / p[[1]] - 1), lower.tail = lower, log.p = TRUE)
      far <- 2 * p[[2]] / p[[1]] + stats::pnorm(-root * (x / p[[1]] + 1), log.p = TRUE)
      near + if (lower) log1p(exp(far - near)) else log_complement(far - near)
    },
    r = function(n, p) {
      half <- stats::rchisq(n, 1) * p[[1]] / p[[2]] / 2
      ratio <- 1 + half + sqrt(half * (half + 2))
      p[[1]] * ifelse(stats::runif(n) < 1 / (1 + ratio), ratio, 1 / ratio)
    }
  ),
  zipois = list(
    d = function(x, p) {
      ifelse(
        x == 0, log(p[[2]] + (1 - p[[2]]) * exp(-p[[1]])),
        log1p(-p[[2]]) + stats::dpois(x, p[[1]], TRUE)
      )
    },
    p = function(x, p, lower) {
      above <- ifelse(x < 0, 0, log1p(-p[[2]]) + stats::ppois(x, p[[1]], FALSE, TRUE))
      if (lower) log_complement(above) else above
    },
    r = function(n, p) stats::rpois(n, p[[1]]) * (stats::runif(n) > p[[2]])
  )
)

random_truth <- function(family) {
  unit <- log_uniform(1e-12, 1e12)
  place <- unit * stats::rnorm(1) * log_uniform(0.01, 1e4)
  switch(family,
    bernoulli = c(theta = stats::plogis(stats::rnorm(1, 0, 3))),
    binom = c(prob = stats::plogis(stats::rnorm(1, 0, 3))),
    pois = c(lambda = log_uniform(0.01, 1e7)),
    geom = c(prob = log_uniform(1e-7, 0.99)),
    nbinom = c(size = log_uniform(0.05, 1e3), mu = log_uniform(0.1, 1e6)),
    zipois = c(lambda = log_uniform(0.1, 300), zero_prob = max(0, stats::runif(1, -0.2, 0.9))),
    norm = c(mean = place, sd = unit),
    lnorm = c(meanlog = log(unit), sdlog = log_uniform(1e-4, 10)),
    exp = c(rate = unit),
    invgauss = c(mean = unit, shape = unit * log_uniform(0.05, 1e4)),
    gamma = c(shape = log_uniform(0.05, 1e6), rate = unit),
    beta = c(shape1 = log_uniform(0.3, 1e5), shape2 = log_uniform(0.5, 1e5)),
    weibull = c(shape = log_uniform(0.1, 1e3), scale = unit),
    unif = c(min = place, max = place + unit),
    t = c(location = place, scale = unit, df = log_uniform(0.5, 100)),
    gev = c(location = place, scale = unit, shape = stats::runif(1, -0.8, 1.5)),
    gpd = c(scale = unit, shape = stats::runif(1, -0.8, 2)),
    c(location = place, scale = unit)
  )
}

count_families <- c("bernoulli", "binom", "pois", "geom", "nbinom", "zipois")

# To a fraction of the spread, which makes ties. Values that would leave the support stay put.
rounded <- function(x, family) {
  step <- stats::IQR(x) * log_uniform(0.02, 1)
  near <- round(x / step) * step
  inside <- is.finite(near) & sign(near) == sign(x) & (family != "beta" | near < 1)
  ifelse(inside, near, x)
}

censor <- function(x, kind) {
  cuts <- sort(unique(stats::quantile(x, stats::runif(6, 0.1, 0.95), type = 1, names = FALSE)))
  limit <- cuts[sample.int(length(cuts), length(x), TRUE)]
  bin <- findInterval(x, cuts, left.open = TRUE) + 1
  switch(kind,
    right = list(lower = pmin(x, limit), upper = ifelse(x > limit, Inf, x)),
    left = list(lower = ifelse(x <= limit, -Inf, x), upper = pmax(x, limit)),
    interval = list(lower = c(-Inf, cuts)[bin], upper = c(cuts, Inf)[bin]),
    list(lower = x, upper = x)
  )
}

random_problem <- function(seed, family, largest = 1e4) {
  set.seed(seed)
  truth <- random_truth(family)
  discrete <- family %in% count_families
  x <- reference_laws[[family]]$r(round(5 * (largest / 5)^(stats::runif(1)^2)), unname(truth))
  if (!discrete && stats::runif(1) < 0.3) x <- rounded(x, family)
  kinds <- c("complete", "right", "left", "interval", "truncated")
  kind <- if (family == "bernoulli") "complete" else sample(kinds, 1, prob = c(6, 1, 1, 1, 1))
  window <- c(-Inf, Inf)
  if (kind == "truncated") {
    cut <- stats::quantile(x, stats::runif(1, 0, 0.6), type = 1, names = FALSE)
    if (sum(x > cut) > 2) window[1] <- cut
    x <- x[x > window[1]]
  }
  free_to_fix <- length(truth) > 1 && family != "unif"
  fixed <- if (free_to_fix && stats::runif(1) < 0.2) truth[sample.int(length(truth), 1)]
  c(
    censor(x, kind),
    list(family = family, truth = truth, kind = kind, window = window, fixed = fixed)
  )
}

fit_problem <- function(problem) {
  x <- problem$lower
  if (any(problem$lower != problem$upper)) {
    open <- function(ends) ifelse(is.finite(ends), ends, NA_real_)
    x <- survival::Surv(open(problem$lower), open(problem$upper), type = "interval2")
  }
  fixed <- c(problem$fixed, if (identical(problem$family, "binom")) c(size = 20))
  fit_mle(x, problem$family, fixed = fixed, truncation = problem$window)
}

reference_loglik <- function(problem) {
  law <- or_else(problem$law, reference_laws[[problem$family]])
  keys <- complex(real = problem$lower, imaginary = problem$upper)
  counts <- tabulate(match(keys, unique(keys)))
  lower <- Re(unique(keys))
  upper <- Im(unique(keys))
  exact <- lower == upper
  above <- !exact & upper == Inf
  below <- !exact & lower == -Inf
  within <- !(exact | above | below)
  log_mass <- function(from, to, p) {
    under <- law$p(to, p, TRUE)
    over <- law$p(from, p, FALSE)
    ifelse(
      under < over, under + log_complement(law$p(from, p, TRUE) - under),
      over + log_complement(law$p(to, p, FALSE) - over)
    )
  }
  log_seen <- function(p) {
    ends <- problem$window
    if (all(is.finite(ends))) log_mass(ends[1], ends[2], p) else law$p(
      ends[is.finite(ends)], p, ends[1] == -Inf
    )
  }
  function(p) {
    p <- unname(p)
    total <- sum(counts[exact] * law$d(lower[exact], p))
    if (any(above)) total <- total + sum(counts[above] * law$p(lower[above], p, FALSE))
    if (any(below)) total <- total + sum(counts[below] * law$p(upper[below], p, TRUE))
    if (any(within)) {
      total <- total + sum(counts[within] * log_mass(lower[within], upper[within], p))
    }
    if (any(is.finite(problem$window))) total <- total - sum(counts) * log_seen(p)
    if (is.finite(total)) total else -Inf
  }
}

# The parameters as a function of coordinates that are 0 at the truth and have no bounds.
reference_chart <- function(problem) {
  truth <- problem$truth
  unit <- if (problem$family == "unif") diff(truth) else truth[min(2, length(truth))]
  is_place <- names(truth) %in% c("mean", "meanlog", "location", "min", "max") &
    problem$family != "invgauss"
  is_share <- names(truth) %in% c("theta", "prob", "zero_prob")
  is_index <- names(truth) == "shape" & problem$family %in% c("gev", "gpd")
  free <- !names(truth) %in% names(problem$fixed)
  function(z) {
    z <- replace(numeric(length(truth)), free, z)
    p <- truth * exp(z)
    p[is_place] <- truth[is_place] + unit * z[is_place]
    p[is_share] <- stats::plogis(stats::qlogis(pmax(truth[is_share], 1e-3)) + z[is_share])
    p[is_index] <- (truth[is_index] + 1) * exp(z[is_index]) - 1
    # R's own dnbinom() loses digits beyond this.
    p[names(truth) == "size"] <- pmin(p[names(truth) == "size"], 1e7)
    replace(p, !free, truth[!free])
  }
}

is_strict_minimum <- function(cost, z) {
  steps <- cbind(diag(length(z)), -diag(length(z))) * 1e-3
  nearby <- apply(steps, 2, function(step) cost(z + step))
  if (!all(nearby >= cost(z) & nearby < 1e300, abs(z) < 3.5)) {
    return(FALSE)
  }
  curvature <- stats::optimHess(z, cost, control = list(ndeps = rep(1e-4, length(z))))
  max(abs(curvature)) < 1e12 && min(eigen(curvature)$values) > max(0.01, 1e-5 * max(curvature))
}

# The best end of several searches, leaving out the corners in which t, gev and gpd are unbounded.
# `peak` says whether it is a strict maximum at moderate values.
reference_maximum <- function(problem, starts = 4) {
  loglik <- reference_loglik(problem)
  chart <- reference_chart(problem)
  size <- length(problem$truth) - length(problem$fixed)
  cost <- function(z) min(-suppressWarnings(loglik(chart(z))), 1e300)
  best <- list(value = -Inf, peak = FALSE)
  for (k in seq_len(if (length(problem$lower) > 500) 2 else starts)) {
    z <- stats::rnorm(size) * (k > 1)
    if (cost(z) == 1e300) next
    if (size == 1) z <- stats::optimize(cost, z + c(-4, 4), tol = 1e-8)$minimum
    if (size > 1) {
      z <- suppressWarnings(stats::optim(z, cost, control = list(reltol = 1e-11)))$par
    }
    # Next to a shape of -1, optim() stalls on the crease where the support ends at a censored
    # value.
    peak <- is_strict_minimum(cost, z) && !isTRUE(chart(z)["shape"] < -0.98)
    if (problem$family == "t" && is_corner("t", chart(z)[[3]], length(problem$lower), 1)) next
    if (problem$family %in% c("t", "gev", "gpd") && !peak) next
    if (-cost(z) > best$value) best <- list(value = -cost(z), peak = peak, parameters = chart(z))
  }
  best
}

# "fit" or "no maximum" if the reference agrees, and otherwise what went wrong.
verdict_on <- function(problem) {
  fit <- tryCatch(fit_problem(problem), fisherlik_no_mle = identity, error = conditionMessage)
  if (is.character(fit)) {
    return(paste("failure:", fit))
  }
  reference <- reference_maximum(problem)
  if (inherits(fit, "error")) {
    return(if (reference$peak) paste("missed a peak:", conditionMessage(fit)) else "no maximum")
  }
  estimate <- c(coef(fit), problem$fixed)[names(problem$truth)]
  # Under truncation, a count's likelihood at 0 is a limit that R's functions cannot take.
  if (problem$family %in% c("pois", "binom") && problem$window[1] > -Inf) {
    estimate <- pmax(estimate, 1e-14)
  }
  ours <- suppressWarnings(reference_loglik(problem)(estimate))
  slack <- 1e-6 + 1e-8 * abs(fit$loglik)
  if (!(abs(ours - fit$loglik) < slack)) {
    return(paste("wrong log-likelihood by", ours - fit$loglik))
  }
  if (reference$value > ours + slack) paste("beaten by", reference$value - ours) else "fit"
}
