# The groups for which a curve is given, and the places along it, where the user names none.

# A variable with up to this many distinct numbers marks groups.
most_group_values <- 8
most_usual_curves <- 64
usual_point_count <- 50

marks_groups <- function(values) {
  labels <- is.factor(values) || !is.numeric(unclass(values))
  is.null(dim(values)) && (labels || length(unique(values)) <= most_group_values)
}

# A data frame with a row for each curve.
curve_groups <- function(fit, newdata, effects) {
  if (!is_regression(fit)) {
    return(data.frame(row.names = 1))
  }
  if (is.null(newdata)) newdata <- usual_groups(fit, effects)
  check_newdata(newdata)
  newdata <- blaming(
    as.data.frame(newdata, optional = TRUE), "`newdata` is no table", "Use data.frame()."
  )
  if (nrow(newdata) == 0) bad_input("`newdata` has no rows.\nGive one for each curve.")
  taken <- intersect(names(newdata), c("at", "estimate", "lower", "upper"))
  if (length(taken)) {
    bad_input("`newdata` has a column `", taken[1], "`, as the result will.\nRename it.")
  }
  newdata
}

# The names in the predictors' formulas, and in the random terms that `effects` asks for.
predictor_variables <- function(fit, effects) {
  parts <- c(
    lapply(fit$predictors, function(one) one$terms[[length(one$terms)]]),
    unlist(lapply(smooths_of(fit), `[[`, "variables")), fit$call$offset,
    if (is.language(effects)) effects
  )
  unique(as.character(unlist(lapply(parts, all.vars))))
}

usual_groups <- function(fit, effects) {
  if (length(trials_of(fit, NULL)) > 1) {
    bad_input(
      "each curve needs its number of trials.\nGive `newdata` with ",
      backticked(all.vars(fit$terms[[2]])), "."
    )
  }
  columns <- lapply(stats::setNames(nm = predictor_variables(fit, effects)), fitted_variable, fit)
  lacking <- names(Filter(is.null, columns))
  if (length(lacking)) {
    bad_input("`fit` does not hold `", lacking[1], "` itself.\nGive its values in `newdata`.")
  }
  weights <- if (length(columns)) usable_weights(fit)
  used <- weights > 0
  columns <- lapply(columns[lengths(columns) == length(used)], `[`, used)
  grouping <- vapply(columns, marks_groups, NA)
  groups <- if (any(grouping)) unique(list2DF(columns[grouping])) else data.frame(row.names = 1)
  if (any(grouping)) groups <- groups[do.call(order, unname(groups)), , drop = FALSE]
  if (nrow(groups) > most_usual_curves) {
    bad_input(
      "`fit` has ", counted(nrow(groups), "group"), ", too many for a curve each.\n",
      "Choose some in `newdata`."
    )
  }
  for (name in names(columns)[!grouping]) {
    groups[[name]] <- weighted_median(columns[[name]], weights[used])
  }
  groups
}

weighted_median <- function(values, weights) {
  ranks <- order(values)
  below <- cumsum(weights[ranks]) / sum(weights)
  middle <- values[ranks][c(which(below >= 0.5)[1], which(below > 0.5)[1])]
  middle[1] + diff(middle) / 2
}

usual_places <- function(source, groups, question) {
  fit <- leading_fit(source)
  count <- usual_point_count / if (is_average(source)) 2 else 1
  rows <- min(max(rows_behind(fit), 50), 1e5)
  # The greatest chance of a higher value at which there is a curve.
  start <- if (has_threshold(fit)) 0.99 * exceedance_rate(fit) else 1 - 0.5 / rows
  logs_between <- function(from, to) exp(seq(log(from), log(to), length.out = count))
  switch(question$what,
    quantile = stats::plogis(seq(-stats::qlogis(start), log(2 * rows), length.out = count)),
    tail_mean = 1 - logs_between(min(start, 0.5), min(1 / rows, start / 10)),
    return_level = logs_between(1 / min(start, 0.95), 10 * rows) / question$per_period,
    usual_values(source, groups, question, count)
  )
}

rows_behind <- function(fit) if (has_threshold(fit)) fit$threshold$whole$nobs else fit$nobs

# That of the data, or else of nearly all of each curve's distribution.
range_of_values <- function(source, groups, question) {
  fit <- leading_fit(source)
  ends <- if (holds_rows(fit)) {
    x <- unclass(rows_of(fit)$x)
    # An interval's second end is 1 where it has none.
    if (identical(attr(x, "type"), "interval")) x[x[, 3] != 3, 2] <- NA
    range(if (is.matrix(x)) x[, -ncol(x)] else x, finite = TRUE) + threshold_of(fit)
  }
  if (!is.null(ends) && diff(ends) > 0) {
    return(ends)
  }
  question[c("what", "level")] <- list("quantile", NA)
  grid <- groups[rep(seq_len(nrow(groups)), each = 2), , drop = FALSE]
  probs <- 1 - c(0.999, 0.001) * if (has_threshold(fit)) exceedance_rate(fit) else 1
  far <- curve_values(source, grid, rep(probs, nrow(groups)), question)[, 1]
  range(ends, far[is.finite(far)], if (!any(is.finite(far))) 0)
}

usual_values <- function(source, groups, question, count) {
  fit <- leading_fit(source)
  family <- facts_of(fit$family)
  ends <- range_of_values(source, groups, question)
  if (is_discrete(family)) {
    return(unique(round(seq(ends[1], ends[2], length.out = 2 * count))))
  }
  if (ends[1] > 0 && ends[2] > widest_plain_axis * ends[1] && is_heavy_tailed(fit)) {
    return(across_axis(ends, TRUE)[evenly_spaced(401, count)])
  }
  accrues <- question$what %in% c("survival", "cdf", "cumulative_hazard", "rmst")
  if (accrues && family$support != "real" && ends[1] < ends[2] / 4) {
    ends[1] <- max(threshold_of(fit), question$window[1])
  }
  seq(ends[1], ends[2], length.out = count)
}

# Data that reach this many times their median are drawn on a log axis.
widest_plain_axis <- 12

is_heavy_tailed <- function(fit) {
  if (!holds_rows(fit) || inherits(response_in(fit), "Surv")) {
    return(FALSE)
  }
  x <- rows_of(fit)$x + threshold_of(fit)
  max(x) > widest_plain_axis * stats::median(x)
}

holds_rows <- function(fit) is.null(fit[["source"]]) && !is.null(response_in(fit))
