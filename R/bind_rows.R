# Joining the rows of two data frames.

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
