# The test of fit for values that were counted in bins.

most_cells_drawn <- 1e7

binned_test <- function(fit, replicates) {
  table <- table_of_bins(fit)
  fit <- table$fit
  cuts <- cuts_between_bins(table)
  cell <- findInterval(table$upper, cuts, left.open = TRUE) + 1
  cell <- factor(cell, seq_len(length(cuts) + 1))
  # A row for each cell, and a column for each sample.
  observed_in <- function(counts) {
    sums <- matrix(0, nlevels(cell), NCOL(counts))
    sums[sort(unique(as.integer(cell))), ] <- rowsum(counts, cell)
    sums
  }
  expected_in <- function(members, count) {
    below <- expected_below(cuts, members, table, count)
    pmax(diff(rbind(0, below, sum(table$sizes))), 0)
  }
  statistics <- function(observed, expected) {
    cbind(
      colSums(pearson_terms(observed, expected)),
      2 * colSums(half_poisson_deviance(observed, expected))
    )
  }
  null <- do.call(rbind, in_batches(replicates, batch_size(fit), function(count) {
    counts <- do.call(rbind, Map(core_multinomial, table$chances, table$sizes, count))
    found <- refit_samples(fit, list(weights = counts), by_row = TRUE)
    fitted <- found$status %in% fit_statuses
    statistics(observed_in(counts), expected_in(found$members, count))[fitted, , drop = FALSE]
  }, "Refitting"))
  check_some_fitted(seq_len(replicates) <= nrow(null))
  observed <- observed_in(weights_in(fit))
  expected <- expected_in(members_of(fit), 1)
  structure(
    tests_against(null, statistics(observed, expected), c("chisq", "lr"), replicates),
    cells = data.frame(
      lower = c(window_of(fit)[1], cuts), upper = c(cuts, window_of(fit)[2]),
      observed = c(observed), expected = c(expected)
    )
  )
}

# Each row's range (lower, upper], within the fit's window.
ranges_of_rows <- function(fit) {
  y <- unclass(observations_in(fit)$x)
  status <- y[, 3]
  discrete <- is_discrete(facts_of(fit$family))
  lower <- ifelse(status == 2, -Inf, y[, 1] - (status == 1 & discrete))
  upper <- ifelse(status == 0, Inf, ifelse(status == 3, y[, 2], y[, 1]))
  ranges <- pmin(pmax(cbind(lower, upper), window_of(fit)[1]), window_of(fit)[2])
  if (discrete) floor(ranges) else ranges
}

# The `edges` of bins that cover the whole window, and the `bin` that each row is in.
bins_of_rows <- function(fit, used) {
  ranges <- ranges_of_rows(fit)
  edges <- sort(unique(c(window_of(fit), ranges)))
  # Edges that were computed, as 0.1 + 0.2 and 0.3 are, may differ in their last digits.
  widths <- (ranges[, 2] - ranges[, 1])[used]
  narrowest <- c(sort(widths[is.finite(widths)]), 0)[1]
  slack <- 1e-9 * narrowest + 4 * .Machine$double.eps * abs(edges[-1])
  edges <- edges[c(TRUE, diff(edges) >= slack)]
  places <- matrix(findInterval(ranges, edges), ncol = 2)
  # A row that ends where the family begins is in the first bin, however it was written.
  members <- members_of(fit)
  laws <- NROW(or_else(members$rows, 1))
  empty <- Position(
    function(edge) any(core_cdf(members, rep(edge, laws), window_of(fit)) > 0, na.rm = TRUE),
    edges[-1], nomatch = 1
  )
  lowest <- max(1, min(empty, places[used, 2] - 1))
  wide <- which(used & places[, 2] - pmax(places[, 1], lowest) != 1)
  if (length(wide)) {
    range <- vapply(ranges[wide[1], ], format, "", digits = 7)
    bad_input(
      "a test of fit needs intervals that are bins, and `fit` has ",
      if (range[1] == range[2]) {
        paste("the exact value", range[1])
      } else {
        paste0("(", range[1], ", ", range[2], "], which overlaps another")
      },
      ".\nPut every value in one set of bins, or compare families by rank_families()."
    )
  }
  list(edges = edges, bin = places[, 2] - 1)
}

# Rows with the same predictors are one group.
groups_of_rows <- function(fit) {
  if (!is_regression(fit)) {
    return(rep(1L, NROW(response_in(fit))))
  }
  formulas <- predictor_rows(fit, fit$model)$formulas
  columns <- do.call(cbind, c(0, lapply(formulas, function(one) cbind(one$x, one$offset))))
  first_alike(columns)
}

# For each row of a matrix, the first that equals it.
first_alike <- function(rows) {
  keys <- do.call(paste, lapply(asplit(unname(rows), 2), sprintf, fmt = "%a"))
  match(keys, keys)
}

# The `fit` with a row for each group and each bin that it can reach, and their counts as weights.
# With it come those bins' `upper` edges, and each group's `first` row, size and `chances`.
table_of_bins <- function(fit) {
  weights <- check_whole_weights(usable_weights(fit))
  used <- weights > 0
  bins <- bins_of_rows(fit, used)
  group <- factor(groups_of_rows(fit)[used])
  count <- length(bins$edges) - 1
  if (count * nlevels(group) > most_cells_drawn) {
    bad_input(
      "a test of fit needs a cell for each bin of each distinct row, and the limit is ",
      format_count(most_cells_drawn), ".\nUse wider bins, or plot() the fit."
    )
  }
  cells <- list(factor(bins$bin[used], seq_len(count)), group)
  counts <- unname(tapply(weights[used], cells, sum, default = 0))
  rows <- which(used)[match(levels(group), group)]
  members <- members_of(with_rows(fit, rows))
  members$each <- count - 1
  inner <- rep(bins$edges[-c(1, count + 1)], length(rows))
  below <- if (count > 1) core_cdf(members, inner, window_of(fit))
  chances <- pmax(diff(rbind(0, matrix(as.double(below), count - 1, length(rows)), 1)), 0)
  kept <- chances > 0 | counts > 0
  bin <- row(kept)[kept]
  fit <- with_response(
    with_rows(fit, rows[col(kept)[kept]]), as_intervals(bins$edges[bin], bins$edges[bin + 1])
  )
  fit[[if (is_regression(fit)) c("model", "(weights)") else c("data", "weights")]] <- counts[kept]
  list(
    fit = fit, upper = bins$edges[bin + 1], first = match(seq_along(rows), col(kept)[kept]),
    sizes = colSums(counts), chances = split(chances[kept], col(kept)[kept])
  )
}

as_intervals <- function(lower, upper) {
  status <- ifelse(upper == Inf, 0, ifelse(lower == -Inf, 2, 3))
  structure(
    cbind(ifelse(status == 2, upper, lower), ifelse(status == 3, upper, 1), status),
    type = "interval", class = "Surv"
  )
}

# The count expected up to each cut, in a column for each of the `count` fits in `members`.
expected_below <- function(cuts, members, table, count) {
  groups <- length(table$sizes)
  if (is_regression(table$fit)) {
    rows <- outer(table$first, (seq_len(count) - 1) * length(table$upper), `+`)
    members$rows <- members$rows[c(rows), , drop = FALSE]
  }
  members$each <- length(cuts)
  below <- core_cdf(members, rep(cuts, groups * count), window_of(table$fit))
  colSums(aperm(array(below, c(length(cuts), groups, count)), c(2, 1, 3)) * table$sizes)
}

# Bins that expect few values are joined, unless that would leave nothing to test.
cuts_between_bins <- function(table) {
  fit <- table$fit
  edges <- utils::head(sort(unique(table$upper)), -1)
  needed <- 1 + if (is_regression(fit)) {
    sum(lengths(lapply(fit$predictors, `[[`, "names")) > 0)
  } else {
    length(fit$point)
  }
  # Rows of many kinds can show a poor fit in fewer bins.
  if (length(table$sizes) * length(edges) > length(fit$point)) needed <- min(needed, length(edges))
  if (length(edges) < max(needed, 2)) {
    bad_input(
      "the values in `fit` fall in only ", counted(length(edges) + 1, "bin"), ", whose totals its ",
      "parameters can match.\nThere is nothing to test without more bins."
    )
  }
  below <- c(expected_below(edges, members_of(fit), table, 1))
  for (least in c(min(5, fit$nobs / 4), 1)) {
    cuts <- spaced_cuts(edges, below, fit$nobs, least)
    if (length(cuts) >= needed) {
      return(cuts)
    }
  }
  edges
}
