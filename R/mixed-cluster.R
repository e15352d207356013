# Independent groups, shared among the workers of a `parallel` cluster. The likelihood is the sum
# of the shares', so each worker keeps its rows and answers for one point at a time.

# The rows of each worker. Every grouping must lie within the coarsest.
shares_of_groups <- function(fit, rows, workers) {
  kinds <- vapply(fit$random, `[[`, "", "kind")
  groups <- lapply(rows$effects, function(term) (term$level - 1L) %/% term$times)
  coarsest <- groups[[length(groups)]]
  is_within <- function(group) identical(coarsest[match(group, group)], coarsest)
  if (fit$reml || any(kinds == "smooth") || !all(vapply(groups, is_within, NA))) {
    bad_input(
      "`cluster` needs groups that are independent, and crossed groups, smooths and `reml` tie ",
      "them together.\nLeave `cluster` out."
    )
  }
  sizes <- cumsum(tabulate(coarsest + 1L))
  unname(split(seq_along(coarsest), ceiling(workers * sizes / max(sizes))[coarsest + 1L]))
}

# Sends each worker its share, and returns the function that evaluates them all.
share_groups <- function(fit, coordinates, shares, cluster, key) {
  whole <- regression_rows(fit)
  fit <- c(fit[c("family", "fixed", "force_laplace", "reml", "spread_names")], coordinates)
  parts <- lapply(shares, function(kept) {
    c(fit, list(rows = with_own_levels(some_rows(whole, kept))))
  })
  on_workers(cluster, parts, "keep_share", list(key))
  function(point, fineness) {
    asked <- list(point = point, fineness = fineness)
    Reduce(`+`, on_workers(cluster, rep(list(asked), length(parts)), "evaluate_share", list(key)))
  }
}

some_rows <- function(rows, kept) {
  some <- function(x) {
    if (inherits(x, "Surv")) {
      return(surv_rows(x, kept))
    }
    if (is.matrix(x)) unname(x)[kept, , drop = FALSE] else x[kept]
  }
  rows$data[c("x", "weights")] <- list(some(rows$data$x), some(rows$data$weights))
  rows$trials <- some(rows$trials)
  rows$formulas <- lapply(rows$formulas, function(one) {
    replace(one, c("x", "offset"), list(some(one$x), some(one$offset)))
  })
  rows$effects <- lapply(rows$effects, function(term) {
    replace(term, c("z", "level"), list(some(term$z), some(term$level)))
  })
  rows
}

with_own_levels <- function(rows) {
  rows$effects <- lapply(rows$effects, function(term) {
    groups <- (term$level - 1L) %/% term$times
    groups <- match(groups, sort(unique(groups)))
    term$level <- (groups - 1L) * term$times + (term$level - 1L) %% term$times + 1L
    replace(term, "levels", max(groups) * term$times)
  })
  rows
}

kept_shares <- new.env(parent = emptyenv())

# Anything but a share ends the keeping.
keep_share <- function(share, key) {
  if (is.list(share)) assign(key, share, kept_shares) else rm(list = key, envir = kept_shares)
  TRUE
}

evaluate_share <- function(asked, key) {
  share <- kept_shares[[key]]
  found <- core_marginal_part(c(share, asked), share$rows)
  kept_shares[[key]]$modes <- found$modes
  found$packed
}
