# The mean and standard deviation of each row's fitted distribution, within the fit's truncation.

# A Pearson residual then has about six digits.
moment_tolerance <- 1e-6
most_counts_summed <- 1e7

# Closed forms, for the families whose quantiles are slow to find.
standard_deviations <- list(
  beta = function(p, mean) sqrt(mean * (1 - mean) / (p$shape1 + p$shape2 + 1)),
  t = function(p, mean) p$scale / sqrt(pmax(1 - 2 / p$df, 0)),
  skewnorm = function(p, mean) p$omega * sqrt(1 - 2 / pi / (1 + 1 / p$alpha^2)),
  tweedie = function(p, mean) sqrt(p$phi) * mean^(p$power / 2)
)

row_moments <- function(fit) {
  members <- members_of(fit)
  family <- facts_of(fit$family)
  name <- Find(function(name) is_one_of(fit$family, name), names(standard_deviations))
  if (!is.null(name) && is.null(fit$truncation)) {
    fit$na.action <- NULL
    mean <- unname(stats::fitted(fit))
    parameters <- stats::setNames(as.data.frame(members$rows), c(family$parameters, "(trials)"))
    sd <- standard_deviations[[name]](parameters, mean)
    if (any(is.infinite(sd))) refuse_variance()
    return(cbind(mean, sd))
  }
  first <- first_alike(members$rows)
  distinct <- unique(first)
  progress <- progress_meter("Finding variances", length(distinct))
  moments <- vapply(seq_along(distinct), function(k) {
    progress(k - 1)
    members$rows <- members$rows[distinct[k], , drop = FALSE]
    # One law serves all the values asked about.
    members$each <- 2^31
    if (anyNA(members$rows)) {
      c(NA, NA)
    } else if (is_discrete(family)) {
      summed_moments(members, window_of(fit))
    } else {
      integrated_moments(members, window_of(fit), family$has_atom)
    }
  }, c(mean = 0, sd = 0))
  t(moments)[match(first, distinct), , drop = FALSE]
}

refuse_variance <- function() {
  bad_input(
    "`type` \"pearson\" needs each row's variance, which in this fit is infinite or cannot be ",
    "found to six digits.\nUse \"quantile\"."
  )
}

weighted_moments <- function(values, chances) {
  mean <- sum(chances * values) / sum(chances)
  reach <- max(abs(values - mean), .Machine$double.xmin)
  c(mean, reach * sqrt(sum(chances * ((values - mean) / reach)^2) / sum(chances)))
}

summed_moments <- function(member, window) {
  ends <- core_quantile(member, c(1e-15, 1 - 1e-14), window)
  if (!isTRUE(diff(ends) < most_counts_summed)) refuse_variance()
  values <- seq(ends[1], ends[2] + 1)
  weighted_moments(values, exp(core_log_density(member, values, window)))
}

# The tanh-sinh rule on the quantile function. It is split at the median, where a density may have
# a corner, and at the end of an atom. The step is halved until the answer settles.
integrated_moments <- function(member, window, has_atom) {
  cuts <- sort(unique(c(0, 0.5, if (has_atom) core_cdf(member, 0, window), 1)))
  for (step in 2^-(2:7)) {
    nodes <- seq(-3.5, 3.5, by = step)
    places <- c(outer(stats::plogis(pi * sinh(nodes)), diff(cuts))) +
      rep(cuts[-length(cuts)], each = length(nodes))
    chances <- c(outer(cosh(nodes) * stats::dlogis(pi * sinh(nodes)), diff(cuts)))
    values <- core_quantile(member, pmin(places, 1 - 2^-53), window)
    if (!all(is.finite(values))) break
    found <- weighted_moments(values, chances)
    coarse <- weighted_moments(values, chances * rep_len(c(1, 0), length(nodes)))
    # About what lies beyond the last probability that a double can tell from 1.
    beyond <- 2^-53 * max(((values - found[1]) / found[2])^2 * (places > 1e-17))
    if (!isTRUE(beyond < moment_tolerance)) break
    if (all(abs(found - coarse) <= moment_tolerance * found[2])) {
      return(found)
    }
  }
  refuse_variance()
}
