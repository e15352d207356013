# Refuses a term whose value in a row would depend on which part of a source the row is in.

not_rowwise <- function(expression, value = NULL) {
  bad_input(
    "`", deparse1(expression), "` depends on other rows, so it would differ from part to part.\n",
    if (inherits(value, "difftime")) {
      "Its units do. Give them, as in difftime(end, start, units = \"days\")."
    } else {
      "Write it with numbers in place of summaries, or store it as a column."
    }
  )
}

# Tries each expression on the pilot's lowest and highest rows, beside its `anchors`.
check_rowwise_in_pilot <- function(expressions, pilot, anchors, scope) {
  tenth <- nrow(pilot) %/% 10 + 1
  for (expression in Filter(is.call, expressions)) {
    whole <- rows_in(expression, pilot, scope)
    levels <- levels(value_in(expression, pilot, scope))
    agrees <- function(rows) {
      rows <- c(rows, anchors)
      value <- value_in(expression, pilot[rows, , drop = FALSE], scope)
      same_values(as_rows(value), whole[rows, ]) && !is.unsorted(match(levels(value), levels))
    }
    agrees_at_ends <- function(column) {
      ranked <- order(as.matrix(unclass(column))[, 1])
      agrees(utils::head(ranked, tenth)) && agrees(rev(utils::tail(ranked, tenth)))
    }
    columns <- pilot[intersect(all.vars(expression), names(pilot))]
    if (nrow(whole) != nrow(pilot) || !all(vapply(columns, agrees_at_ends, NA))) {
      not_rowwise(expression, value_in(expression, pilot, scope))
    }
  }
}

check_rowwise_in_part <- function(data, companions, scope) {
  for (k in seq_along(companions$expressions)) {
    expression <- companions$expressions[[k]]
    if (!is_steady_beside(expression, data, companions$rows, companions$values[[k]], scope)) {
      not_rowwise(expression, value_in(expression, bind_rows(data, companions$rows), scope))
    }
  }
}

# Rows of the pilot that go beside each part, if any expression may need them, as relevel() and
# Surv() do. They are its anchors and a few more, with the `values` that the pilot gives them.
companions_for <- function(expressions, pilot, anchors, scope) {
  expressions <- Filter(function(code) !is_plainly_rowwise(code, pilot), expressions)
  if (length(expressions)) {
    rows <- union(anchors, evenly_spaced(nrow(pilot), 100))
    values <- lapply(expressions, function(code) rows_in(code, pilot, scope)[rows, ])
    list(rows = pilot[rows, , drop = FALSE], expressions = expressions, values = values)
  }
}
