# Stand-ins that summarise a traced value, as a whole or by groups.

# nolint start: object_name_linter.
summaries <- c("sum", "prod", "max", "min", "mean")

is_missing <- function(x) guarded(operate("missing", x)) > 0

without_missing <- function(x, na.rm) if (na.rm) bare(x)[!is_missing(x)] else x

# One of the `summaries` of each run of `x`.
of_runs <- function(what, x, sizes = length(x)) {
  switch(what,
    mean = of_runs("sum", x, sizes) / sizes,
    min = -of_runs("max", -x, sizes),
    core_trace_runs(recording$tape, what, x, sizes)
  )
}

# The same for groups that are numbered up to `count`.
of_groups <- function(what, x, groups, count, na.rm = FALSE) {
  if (na.rm) groups[is_missing(x)] <- NA
  of_runs(what, bare(x)[order(groups, na.last = NA)], tabulate(groups, count))
}

summarising <- function(what) {
  function(..., na.rm = FALSE) {
    one <- function(x) of_runs(what, without_missing(if (is_traced(x)) x else bare(x), na.rm))
    if (...length() == 1) {
      return(one(..1))
    }
    of_runs(what, joined(lapply(Filter(length, list(...)), one)))
  }
}

# Which of the `summaries` a function is, if it has no other argument than `na.rm`.
summary_named <- function(f, ...) {
  known <- vapply(mget(summaries, stand_in_table()$stand_ins), identical, NA, f)
  if (any(known) && (...length() == 0 || identical(...names(), "na.rm"))) summaries[known]
}

# R's own function runs twice on the positions: to find the pieces, and to arrange their results.
by_pieces <- function(X, .arrange, .f, ...) {
  pieces <- list()
  .arrange(function(at) length(pieces[[length(pieces) + 1]] <<- at))
  cells <- with_attributes(X, NULL)
  if (is_traced(X) && length(pieces) && length(summary_named(.f, ...))) {
    groups <- replace(rep(NA, length(X)), unlist(pieces), rep(seq_along(pieces), lengths(pieces)))
    whole <- of_groups(summary_named(.f, ...), X, groups, length(pieces), ...)
    return(from_slots(in_turn(outline(whole), .arrange)))
  }
  results <- lapply(
    pieces, function(at) .f(with_attributes(cells[as.vector(at)], attributes(at)), ...)
  )
  simplified(results, function(values) in_turn(values, .arrange))
}

in_turn <- function(values, arrange) {
  i <- 0
  arrange(function(at) values[[i <<- i + 1]])
}

traced_apply <- function(X, MARGIN, FUN, ..., simplify = TRUE) {
  f <- function_for(FUN, parent.frame())
  if (is.data.frame(X)) X <- as.matrix(X)
  at <- positions_in(X)
  if (is_traced(X) && length(dim(X)) == 2 && identical(MARGIN %in% 1:2, TRUE) && simplify) {
    what <- summary_named(f, ...)
    if (length(what)) {
      return(along_margin(what, MARGIN == 1)(X, ...))
    }
  }
  if (length(X) == 0) {
    return(apply(X, MARGIN, f, ..., simplify = simplify))
  }
  by_pieces(X, function(g) apply(at, MARGIN, g, simplify = simplify), f, ...)
}

traced_tapply <- function(X, INDEX, FUN = NULL, ..., default = NA, simplify = TRUE) {
  if (is.null(FUN)) {
    return(tapply(outline(X), INDEX))
  }
  f <- function_for(FUN, parent.frame())
  at <- stats::setNames(seq_len(length(X)), names(X))
  if (!is_traced(X) && (is.object(X) || !is.na(default))) {
    return(tapply(X, INDEX, f, ..., default = default, simplify = simplify))
  }
  filler <- if (is.na(default)) NA else slots_of(default)
  by_pieces(X, function(g) tapply(at, INDEX, g, default = filler, simplify = simplify), f, ...)
}

traced_ave <- function(x, ..., FUN = mean) {
  f <- function_for(FUN, parent.frame())
  groups <- if (...length()) interaction(...) else factor(numeric(length(x)))
  places <- split(seq_len(length(x)), groups)
  what <- if (is_traced(x)) summary_named(f)
  values <- if (length(what)) {
    of_groups(what, x, as.integer(groups), nlevels(groups))[rep(seq_along(places), lengths(places))]
  } else {
    each <- lapply(Filter(length, places), function(at) recycled(f(x[at]), length(at)))
    simplified(each, function(values) do.call(c, unname(values)))
  }
  assigning(`[<-`, TRUE)(x, unlist(places, use.names = FALSE), value = values)
}

along_margin <- function(what, by_row) {
  function(x, na.rm = FALSE, dims = 1) {
    shape <- attributes((if (by_row) rowSums else colSums)(outline(x), dims = dims))
    rows <- prod(dim(x)[seq_len(dims)])
    columns <- length(x) / rows
    groups <- if (by_row) rep.int(seq_len(rows), columns) else rep(seq_len(columns), each = rows)
    with_attributes(of_groups(what, x, groups, if (by_row) rows else columns, na.rm), shape)
  }
}

traced_rowsum <- function(x, group, reorder = TRUE, na.rm = FALSE) {
  shape <- attributes(rowsum(outline(x) + 0, group, reorder))
  seen <- if (reorder) sort(unique(group), na.last = TRUE) else unique(group)
  groups <- outer(match(group, seen), length(seen) * (seq_len(NCOL(x)) - 1), "+")
  with_attributes(of_groups("sum", x, c(groups), length(seen) * NCOL(x), na.rm), shape)
}

traced_mean <- function(x, trim = 0, na.rm = FALSE) {
  if (trim > 0) untraceable("it trims a mean")
  of_runs("mean", without_missing(x, na.rm))
}

traced_var <- function(x, na.rm = FALSE) {
  x <- without_missing(x, na.rm)
  if (length(x) < 2) NA_real_ else of_runs("sum", (bare(x) - traced_mean(x))^2) / (length(x) - 1)
}

# The order at the present values, which guards then hold.
traced_order <- function(x, decreasing = FALSE) {
  if (!is.null(recording$path) || any(is_missing(x))) untraceable("it orders a parameter")
  at <- order(numbers_of(x), decreasing = decreasing)
  x <- bare(x)[at]
  if (length(x) > 1) operator(if (decreasing) ">" else "<", x[-length(x)], x[-1])
  at
}

group_stand_ins <- function() {
  first <- function(x, decreasing) {
    at <- traced_order(x, decreasing)[1]
    stats::setNames(at, names(x)[at])
  }
  c(
    lapply(stats::setNames(nm = setdiff(summaries, "mean")), summarising),
    mean = traced_mean, rowsum = traced_rowsum,
    range = function(...) joined(list(summarising("min")(...), summarising("max")(...))),
    rowSums = along_margin("sum", TRUE), rowMeans = along_margin("mean", TRUE),
    colSums = along_margin("sum", FALSE), colMeans = along_margin("mean", FALSE),
    var = function(x, na.rm = FALSE) {
      if (length(dim(x)) == 2) untraceable("it takes the covariances of parameters")
      traced_var(x, na.rm)
    },
    sd = function(x, na.rm = FALSE) sqrt(traced_var(x, na.rm)),
    order = function(x, ..., decreasing = FALSE) traced_order(x, decreasing, ...),
    sort = function(x, decreasing = FALSE) x[traced_order(x, decreasing)],
    which.max = function(x) first(x, TRUE), which.min = function(x) first(x, FALSE)
  )
}
# nolint end
