# The rows that stand for a source: an even sample, and anchors that hold each column's extremes,
# its levels and an NA.

pilot_rows <- 20000

# `eligible` marks the rows that a fit could use. A row stays while its priority is below `share`.
pilot_of_part <- function(data, eligible, so_far) {
  rows <- nrow(data)
  seen <- or_else(so_far$rows, 0)
  usable <- if (all(eligible)) seq_len(rows) else which(eligible)
  share <- or_else(so_far$share, 1)
  if (seen + rows > pilot_rows) share <- min(share, 0.5, 2^floor(log2(pilot_rows / length(usable))))
  # Uneven steps, so that data which repeat with a period are not all read at one phase of it.
  scatter <- function(k, step) ((seen + k) * step) %% 1
  count <- floor(length(usable) * share + scatter(0, sqrt(2)))
  steps <- (
    seq_len(count) - 1 + scatter(seq_len(count), (sqrt(5) - 1) / 2)
  ) * length(usable) / count
  picked <- if (share == 1) seq_len(rows) else usable[pmin(floor(steps) + 1, length(usable))]
  list(
    rows = rows, share = share, sample = data[picked, , drop = FALSE],
    priority = share * replace(scatter(seq_along(picked), sqrt(3)), which(!eligible[picked]), 0.75),
    anchors = anchors_of(data),
    usable = if (!all(eligible)) anchors_of(data[usable, , drop = FALSE])
  )
}

merge_pilots <- function(a, b) {
  priority <- c(a$priority, b$priority)
  share <- min(a$share, b$share, if (a$rows + b$rows > pilot_rows) 0.5)
  while (sum(priority < share) > pilot_rows) share <- share / 2
  anchors <- function(one, other) anchors_of(bind_rows(one, other))
  list(
    rows = a$rows + b$rows, share = share, priority = priority[priority < share],
    sample = bind_rows(a$sample, b$sample, which(priority < share)),
    anchors = anchors(a$anchors, b$anchors),
    usable = if (length(c(a$usable, b$usable))) {
      anchors(or_else(a$usable, a$anchors), or_else(b$usable, b$anchors))
    }
  )
}

anchors_of <- function(data) {
  extremes <- function(x) c(which.min(x), which.max(x), if (anyNA(x)) which.max(is.na(x)))
  places <- lapply(data, function(column) {
    if (inherits(column, "Surv")) {
      column <- unclass(column)
      by_status <- split(seq_len(nrow(column)), column[, ncol(column)])
      return(
        lapply(
          by_status, function(rows) rows[unlist(lapply(1:2, function(j) extremes(column[rows, j])))]
        )
      )
    }
    if (is.factor(column) || is.character(column) || is.logical(column)) {
      return(utils::head(which(!duplicated(unclass(column))), 2 * most_columns[["plain"]]))
    }
    if (is.matrix(column)) {
      lapply(seq_len(ncol(column)), function(j) extremes(column[, j]))
    } else {
      extremes(column)
    }
  })
  data[sort(unique(c(integer(), unlist(places, use.names = FALSE)))), , drop = FALSE]
}

# Quicker than rbind(), and it does not turn numbers into text.
bind_rows <- function(a, b, rows = seq_len(NROW(a) + NROW(b))) {
  if (NROW(a) == 0 || NROW(b) == 0) {
    return((if (NROW(b) == 0) or_else(a, b) else b)[rows, , drop = FALSE])
  }
  if (!setequal(names(a), names(b))) {
    bad_input("the columns differ from those before.\nGive every part the same ones.")
  }
  columns <- Map(function(x, y, name) {
    if (is.matrix(x) || is.matrix(y)) {
      joined <- rbind(unclass(x), unclass(y))[rows, , drop = FALSE]
      return(
        if (inherits(x, "Surv")) {
          structure(joined, type = attr(x, "type"), class = "Surv")
        } else {
          joined
        }
      )
    }
    join_values(x, y, name)[rows]
  }, a, b[names(a)], names(a))
  structure(columns, class = "data.frame", row.names = .set_row_names(length(rows)))
}

join_values <- function(x, y, name) {
  if (is.logical(x) && all(is.na(x))) x <- y[rep(NA_integer_, length(x))]
  if (is.logical(y) && all(is.na(y))) y <- x[rep(NA_integer_, length(y))]
  is_text <- function(z) is.factor(z) || is.character(z)
  if (is_text(x) != is_text(y)) {
    bad_input("`", name, "` holds text in some parts and numbers in others.\nGive it one type.")
  }
  if (!is.factor(x) || !is.factor(y)) {
    return(if (is_text(x)) c(as.character(x), as.character(y)) else c(x, y))
  }
  levels <- joint_levels(x, y, name)
  whole <- if (identical(levels, levels(x))) x else y
  structure(
    c(match(levels(x), levels)[x], match(levels(y), levels)[y]),
    levels = levels, class = class(whole),
    contrasts = if (identical(levels, levels(whole))) attr(whole, "contrasts")
  )
}

# The order must not depend on which part comes first. Parts that each sorted their own levels agree
# on the sorted order of them all.
joint_levels <- function(x, y, name) {
  both <- union(levels(x), levels(y))
  numbers <- suppressWarnings(as.double(both))
  sorted <- list(sort(both), if (!anyNA(numbers)) both[order(numbers)])
  for (order in c(list(levels(x), levels(y)), if (!is.ordered(x)) rev(sorted))) {
    follows <- function(z) identical(order[order %in% levels(z)], levels(z))
    if (length(order) == length(both) && follows(x) && follows(y)) {
      return(order)
    }
  }
  bad_input(
    "the levels of `", name,
    "` differ from part to part, so their order is not known.\n",
    "Give every part all the levels, in one order."
  )
}

# All the rows that were kept, and how many each stands for.
weighted_pilot <- function(pilot, more = NULL) {
  anchors <- bind_rows(bind_rows(pilot$anchors, pilot$usable), more)
  list(
    data = bind_rows(anchors, pilot$sample),
    weights = rep(c(1, 1 / pilot$share), c(nrow(anchors), nrow(pilot$sample)))
  )
}
