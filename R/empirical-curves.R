# The data's own estimate of each curve of a distribution.

# One for each set of rows that some of the `curves` share: its points, `pen` and `estimator`.
empirical_curves <- function(source, curves, question, ends) {
  fit <- leading_fit(source)
  groups <- do.call(rbind, lapply(curves, function(curve) {
    curve[1, setdiff(names(curve), c("estimate", "lower", "upper")), drop = FALSE]
  }))
  members <- rows_like(fit, groups)
  estimates <- lapply(unique(members), function(rows) {
    own <- which(vapply(members, identical, NA, rows))
    estimate <- if (length(rows)) empirical_within(fit, rows)
    if (is.null(estimate)) {
      return(NULL)
    }
    # Zeros that have a probability of their own are no part of the density.
    estimate$on_atom <- facts_of(fit$family)$has_atom & estimate$x == 0
    estimate <- as_share_of_whole(estimate, source, groups[own[1], , drop = FALSE], question)
    points <- empirical_points(estimate, question, ends, is_discrete(facts_of(fit$family)))
    if (length(points$x)) c(points, list(curves = own, estimator = estimate$estimator))
  })
  Filter(Negate(is.null), estimates)
}

# For each group, the fitted rows that share its values of the variables that mark groups.
rows_like <- function(fit, groups) {
  all <- seq_len(NROW(response_in(fit)))
  if (!is_regression(fit)) {
    return(list(all))
  }
  # Both a term, such as age > 60, and a variable within one, such as dose in poly(dose, 2).
  terms <- variables_of(attr(fit$model, "terms"))[-1]
  names <- intersect(predictor_variables(fit, NA), names(groups))
  asked <- c(groups[names], lapply(terms, function(term) {
    if (all(all.vars(term) %in% names(groups))) {
      tryCatch(variable_in(term, fit, groups), error = function(e) NULL)
    }
  }))
  seen <- c(lapply(names, fitted_variable, fit = fit), fit$model[1 + seq_along(terms)])
  if (has_trials(fit)) {
    asked <- c(asked, list(trials_of(fit, groups)))
    seen <- c(seen, list(trials_of(fit, NULL)))
  }
  marking <- which(
    lengths(asked) == nrow(groups) & lengths(seen) == length(all) & vapply(seen, marks_groups, NA)
  )
  seen <- lapply(seen[marking], as.character)
  used <- usable_weights(fit) > 0
  lapply(seq_len(nrow(groups)), function(k) {
    same <- Map(function(values, wanted) values == as.character(wanted[k]), seen, asked[marking])
    all[which(Reduce(`&`, same, used))]
  })
}

# NULL if these rows have no event.
empirical_within <- function(fit, rows) {
  if (is_regression(fit)) fit$model <- fit$model[rows, , drop = FALSE]
  tryCatch(empirical_of(fit), fisherlik_bad_input = function(e) NULL)
}

# Adds the fitted share `below` what could be seen, and scales the masses to match.
as_share_of_whole <- function(estimate, source, group, question) {
  fit <- leading_fit(source)
  seen <- if (has_threshold(fit)) c(threshold_of(fit), Inf) else estimate$window
  shares <- 0:1
  question[c("what", "level", "method", "method_given")] <- list("cdf", NA, "profile", FALSE)
  for (side in which(is.finite(seen))) {
    shares[side] <- curve_values(source, group, seen[side], question)[1, 1]
  }
  estimate$x <- estimate$x + threshold_of(fit)
  estimate$followed_to <- or_else(estimate$followed_to + threshold_of(fit), numeric())
  estimate$mass <- estimate$mass * diff(shares)
  c(estimate, list(below = shares[1], from = max(seen[1], threshold_of(fit)[has_threshold(fit)])))
}

empirical_points <- function(estimate, question, ends, discrete) {
  x <- estimate$x
  mass <- estimate$mass
  cdf <- pmin(estimate$below + cumsum(mass), 1)
  dots <- list(type = "p", pch = 1, lty = 0)
  points <- switch(question$what,
    survival = , cdf = , cumulative_hazard = empirical_steps(estimate, cdf, question$what, ends),
    density = , hazard = empirical_rates(estimate, question$what == "hazard", ends, discrete),
    rmst = if (estimate$below == 0) {
      at <- seq(ends[1], min(ends[2], estimate$followed_to), length.out = 200)
      means <- vapply(at, function(limit) limit - sum(mass * pmax(limit - x, 0)), 0)
      list(x = at, y = means, pen = list(type = "l", lty = 2))
    },
    tail_mean = if (max(cdf) > 1 - 1e-6) {
      list(x = cdf - mass, y = rev(cumsum(rev(mass * x)) / cumsum(rev(mass))), pen = dots)
    },
    quantile = list(x = cdf - mass / 2, y = x, pen = dots),
    return_level = list(x = 1 / ((1 - cdf + mass / 2) * question$per_period), y = x, pen = dots)
  )
  kept <- which(is.finite(points$y) & points$x >= ends[1] & points$x <= ends[2])
  kept <- kept[spread_of(length(kept), 2000)]
  list(x = points$x[kept], y = points$y[kept], pen = points$pen)
}

empirical_steps <- function(estimate, cdf, what, ends) {
  ends <- c(max(ends[1], estimate$from), min(ends[2], estimate$followed_to))
  at <- c(ends[1], estimate$x[estimate$x > ends[1] & estimate$x < ends[2]], ends[2])
  below <- c(estimate$below, cdf)[findInterval(at, estimate$x) + 1]
  # What is left after the last value is only rounding.
  above <- ifelse(below > 1 - 1e-12, 0, 1 - below)
  list(
    x = at, y = switch(what, cdf = below, survival = above, -log(above)),
    pen = list(type = "s", lty = 1)
  )
}

# In bins of about equal mass, so that each has enough values.
empirical_rates <- function(estimate, hazard, ends, discrete) {
  x <- estimate$x
  mass <- estimate$mass
  left <- 1 - estimate$below - cumsum(mass)
  if (discrete) {
    rates <- if (hazard) mass / (left + mass) else mass
    return(list(x = x, y = rates, pen = list(type = "p", pch = 1, lty = 0)))
  }
  ends <- c(max(ends[1], estimate$from), min(ends[2], c(estimate$followed_to, max(x))[1]))
  count <- max(min(ceiling(1.5 * length(x)^(1 / 3)), 30), 2)
  cuts <- empirical_quantile(
    list(x = x, mass = mass * !estimate$on_atom), seq_len(count - 1) / count
  )
  edges <- unique(c(ends[1], cuts[cuts > ends[1] & cuts < ends[2]], ends[2]))
  if (ends[1] >= ends[2]) {
    return(NULL)
  }
  bins <- findInterval(x, edges, left.open = TRUE, rightmost.closed = TRUE)
  bins <- factor(bins, seq_along(edges[-1]))
  inside <- c(tapply(mass * !estimate$on_atom, bins, sum, default = 0))
  # The time that the share still at risk spends before an edge.
  spent <- function(edge) edge * (1 - estimate$below) - sum(mass * pmax(edge - x, 0))
  widths <- diff(if (hazard) vapply(edges, spent, 0) else edges)
  rates <- inside / widths
  list(x = edges, y = c(rates, rates[length(rates)]), pen = list(type = "s", lty = 1))
}
