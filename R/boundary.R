# Values at the end of a parameter's range.

# Whether each value is an end of its family's parameter at which the family is a simpler one.
is_family_edge <- function(fit, values) {
  (values == facts_of(fit$family)$edges[names(values)]) %in% TRUE
}

# Whether each value is an end of its coefficient's range that the coefficient can reach.
is_edge <- function(fit, values) UseMethod("is_edge", kind(fit))

#' @export
is_edge.fisherlik_sample <- function(fit, values) is_family_edge(fit, values)

#' @export
is_edge.fisherlik_regression <- function(fit, values) {
  lone <- vapply(fit$predictors, function(one) if (length(one$names) == 1) one$names else "", "")
  # On the link's scale an edge at 0 is at -Inf.
  ends <- log(facts_of(fit$family)$edges)
  (values == ends[names(lone)[match(names(values), lone)]]) %in% TRUE
}

#' @export
is_edge.fisherlik_mixed <- function(fit, values) {
  kinds <- spread_kinds(fit, names(values))
  for (term in Filter(function(term) length(term$names) > 1, fit$random)) {
    vanishing <- intersect(names(values)[kinds == 1 & values == 0], term$names)
    if (length(vanishing)) {
      bad_input(
        "at 0, `", vanishing[1], "` takes its correlations with it.\n",
        "Fit the model without that effect, and compare the two by anova()."
      )
    }
  }
  NextMethod() | (kinds == 1 & values == 0) | (kinds == 2 & abs(values) == 1)
}

#' @export
is_edge.fisherlik_written <- function(fit, values) {
  places <- match(names(values), names(fit$coefficients))
  rowSums(fit$likelihood$bounds[places, , drop = FALSE] == values & is.finite(values)) %in% 1:2
}

# Which of these values are on a bound at which a written function itself is not finite.
on_open_bound <- function(fit, values) {
  places <- match(names(values), names(fit$coefficients))
  if (!is_written(fit)) {
    return(logical(length(values)))
  }
  open <- fit$likelihood$bounds[places, , drop = FALSE] == values &
    !fit$likelihood$reachable[places, , drop = FALSE]
  rowSums(open & is.finite(values)) %in% 1:2
}

# `f` of these values. The likelihood may have a limit at an open bound, as it has where a latent
# variable's spread is 0, so `f` is followed there until its `size` in log-likelihood settles.
with_limits_at_bounds <- function(fit, values, f, size = identity) {
  open <- on_open_bound(fit, values)
  if (!any(open)) {
    return(f(values))
  }
  inside <- fit$coefficients[names(values)]
  inside <- ifelse(inside == values, fit$likelihood$start[names(values)], inside)
  last <- NA
  for (share in 10^-(1:14)) {
    found <- f(values + open * (inside - values) * share)
    if (isTRUE(abs(size(found) - size(last)) < 1e-5)) {
      return(found)
    }
    if (!isTRUE(abs(size(found)) < 1e4)) break
    last <- found
  }
  f(values)
}

null_on_edge <- function(fit, null, method) {
  edges <- is_edge(fit, null)
  if (sum(edges) > 1 || (any(edges) && method %in% c("wald", "rstar"))) {
    bad_input(
      "the hypothesis puts ", backticked(names(null)[edges]),
      " on the boundary, where this test has ",
      "no standard law.\nTest one such value, with `method` \"lr\" or \"score\"."
    )
  }
  any(edges)
}

on_boundary <- function(fit) {
  ranges <- ranges_of(fit)
  is.na(fit$coefficients) | fit$coefficients == ranges[, 1] | fit$coefficients == ranges[, 2]
}

ranges_of <- function(fit) {
  if (!is_regression(fit)) {
    return(core_ranges(fit))
  }
  kinds <- spread_kinds(fit, names(fit$coefficients))
  cbind(c(-Inf, 0, -1)[kinds + 1], c(Inf, Inf, 1)[kinds + 1])
}

# 1 for the name of a random effect's spread, 2 for that of a correlation, and otherwise 0.
spread_kinds <- function(fit, names) {
  (names %in% fit[["spread_names"]]) * (1 + startsWith(as.character(names), "cor_"))
}

# Whether the fit is a limit that only a point on the way to it stands in for.
is_limit <- function(fit) !is.null(fit[["rein"]]) && fit$status == "boundary"

check_finite_fit <- function(fit, what, names = base::names(fit$coefficients)) {
  infinite <- intersect(names, base::names(which(!is.finite(fit$coefficients))))
  if (is_limit(fit) && length(infinite)) {
    bad_input(
      what, " cannot work with the coefficient `", infinite[1], "`, which is not finite.\n",
      "Use predict(), confint() and drop1(), or relevel() so that the reference level is finite."
    )
  }
  fit
}
