# Random regressions, and their likelihood from R's own densities.

# A family's parameters from its predictors, as the manual's table gives them.
parameters_from <- function(family, main, second, third) {
  switch(family,
    bernoulli = ,
    binom = ,
    geom = list(stats::plogis(main)),
    pois = list(exp(main)),
    exp = list(exp(-main)),
    zipois = list(exp(main), stats::plogis(second)),
    nbinom = list(pmin(exp(second), 1e7), exp(main)),
    weibull = list(exp(second), exp(main)),
    invgauss = list(exp(main), exp(second)),
    gamma = list(exp(second), exp(second - main)),
    beta = list(exp(second) * stats::plogis(main), exp(second) * stats::plogis(-main)),
    gpd = list(exp(main), second[1]),
    t = list(main, exp(second), exp(third)),
    gev = list(main, exp(second), third),
    list(main, exp(second))
  )
}

regression_families <- setdiff(names(reference_laws), "unif")

random_regression <- function(seed, family, n = NULL, kind = NULL) {
  set.seed(seed)
  if (is.null(n)) n <- round(12 * 40^stats::runif(1))
  data <- data.frame(u = stats::rnorm(n), g = factor(rep_len(c("a", "b", "c"), n)))
  names <- family_table()[[family]]$predictors
  varies <- length(names) > 1 && family != "gpd" && stats::runif(1) < 0.4
  problem <- list(
    family = family, x = stats::model.matrix(~ u + g, data), window = c(-Inf, Inf),
    z = stats::model.matrix(if (varies) ~u else ~1, data),
    parameters = if (varies) stats::setNames(list(~u), names[2])
  )
  second <- switch(family,
    gpd = stats::runif(1, -0.3, 0.6),
    zipois = -1,
    beta = 3,
    stats::runif(1)
  )
  problem$truth <- c(
    stats::rnorm(4, c(0.7, 0, 0, 0), 0.5), if (length(names) > 1) c(second, if (varies) 0.3),
    switch(family,
      t = stats::runif(1, 0.5, 2.5),
      gev = stats::runif(1, -0.3, 0.5)
    )
  )
  y <- reference_laws[[family]]$r(n, row_parameters(problem, problem$truth))
  kinds <- c("complete", "right", "left", "interval", "truncated")
  if (is.null(kind)) kind <- sample(kinds, 1, prob = c(4, 1, 1, 1, 1))
  if (family == "bernoulli") kind <- "complete"
  if (kind == "truncated" && family != "zipois") {
    problem$window[1] <- stats::quantile(y, 0.15, type = 1, names = FALSE)
  }
  if (!all(tapply(y > problem$window[1], data$g, any))) problem$window[1] <- -Inf
  seen <- y > problem$window[1]
  problem[c("x", "z")] <- lapply(problem[c("x", "z")], function(x) x[seen, , drop = FALSE])
  c(problem, censor(y[seen], kind), list(data = data[seen, ], kind = kind))
}

row_parameters <- function(problem, beta) {
  second <- if (length(beta) > 4) drop(problem$z %*% beta[4 + seq_len(ncol(problem$z))])
  parameters_from(problem$family, drop(problem$x %*% beta[1:4]), second, beta[[length(beta)]])
}

regression_terms <- function(problem, beta) {
  law <- reference_laws[[problem$family]]
  p <- row_parameters(problem, beta)
  seen <- if (problem$window[1] > -Inf) {
    law$p(problem$window[1] + 0 * problem$x[, 1], p, FALSE)
  } else {
    0
  }
  exact <- problem$lower == problem$upper
  if (all(exact)) {
    return(law$d(problem$lower, p) - seen)
  }
  under <- ifelse(problem$upper == Inf, 0, law$p(problem$upper, p, TRUE))
  over <- ifelse(problem$lower == -Inf, 0, law$p(problem$lower, p, FALSE))
  within <- ifelse(
    under < over, under + log_complement(law$p(problem$lower, p, TRUE) - under),
    over + log_complement(law$p(problem$upper, p, FALSE) - over)
  )
  tail <- problem$lower == -Inf | problem$upper == Inf
  ifelse(exact, law$d(problem$lower, p), ifelse(tail, under + over, within)) - seen
}

regression_loglik <- function(problem) {
  function(beta) {
    total <- suppressWarnings(sum(regression_terms(problem, beta)))
    if (is.finite(total)) total else -1e300
  }
}

fit_regression <- function(problem, ...) {
  data <- problem$data
  data$y <- problem$lower
  if (any(problem$lower != problem$upper)) {
    open <- function(ends) ifelse(is.finite(ends), ends, NA_real_)
    data$y <- survival::Surv(open(problem$lower), open(problem$upper), type = "interval2")
  }
  fit_mle(
    y ~ u + g, problem$family, data, problem$parameters,
    fixed = if (problem$family == "binom") list(size = 20), truncation = problem$window, ...
  )
}

# "fit" or "no maximum" if searches in plain R agree, and otherwise what went wrong.
regression_verdict <- function(problem) {
  fit <- tryCatch(fit_regression(problem), fisherlik_no_mle = identity, error = conditionMessage)
  if (is.character(fit)) {
    return(paste("failure:", fit))
  }
  loglik <- regression_loglik(problem)
  cost <- function(beta) -loglik(beta)
  found <- stats::nlminb(problem$truth, cost, control = list(rel.tol = 1e-13))
  peak <- is_strict_minimum(function(z) cost(z + problem$truth), found$par - problem$truth)
  if (problem$family %in% c("gev", "gpd") && rev(found$par)[1] < -0.98) peak <- FALSE
  if (inherits(fit, "error")) {
    return(if (peak) paste("missed a peak:", conditionMessage(fit)) else "no maximum")
  }
  estimate <- ifelse(is.na(coef(fit)), 0, pmin(pmax(coef(fit), -700), 700))
  slack <- 1e-5 + 1e-8 * abs(fit$loglik)
  if (!(abs(loglik(estimate) - fit$loglik) < slack)) {
    return(paste("wrong log-likelihood by", loglik(estimate) - fit$loglik))
  }
  # These can be higher in a degenerate corner than at their regular peak.
  counts <- peak || !problem$family %in% c("t", "cauchy", "gev", "gpd", "zipois")
  lead <- -found$objective - fit$loglik
  if (counts && lead > slack) paste("beaten by", lead) else "fit"
}
