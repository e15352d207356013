# Values at the end of a parameter's range.

# Whether each value is an end of its parameter's range that the parameter can reach.
is_edge <- function(fit, values) {
  names <- names(values)
  if (is.null(fit$family)) {
    places <- match(names, names(fit$coefficients))
    bounds <- fit$likelihood$bounds[places, , drop = FALSE]
    return(rowSums(bounds == values & fit$likelihood$reachable[places, , drop = FALSE]) %in% 1:2)
  }
  (values == family_table()[[fit$family]]$edges[names]) %in% TRUE
}

null_on_edge <- function(fit, null, method) {
  edges <- is_edge(fit, null)
  if (is_regression(fit)) {
    lone <- vapply(fit$predictors, function(one) if (length(one$names) == 1) one$names else "", "")
    # On the link's scale an edge at 0 is at -Inf.
    ends <- log(family_table()[[fit$family]]$edges)
    edges <- (null == ends[names(lone)[match(names(null), lone)]]) %in% TRUE
  }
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
  fit$coefficients == ranges[, 1] | fit$coefficients == ranges[, 2]
}

ranges_of <- function(fit) {
  if (is_regression(fit)) outer(fit$point * 0, everywhere, `+`) else core_ranges(fit)
}
