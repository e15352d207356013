# A part's rows must get the values that they would have among all the rows. A term that looks at
# other rows, as mean(x) does, is found by giving it the same rows in different company.

# Functions that give a row its value whatever rows are beside it.
rowwise_functions <- c(
  "(", "+", "-", "*", "/", "^", "<", ">", "<=", ">=", "==", "!=", "!", "&", "|", "::", "c", "list",
  "I", "abs", "sqrt", "exp", "log", "log1p", "log2", "log10", "offset", "cbind", "stats", "base"
)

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

# A basis whose constants are known is row by row if its argument is. A difference of times is not:
# it takes its units from the smallest.
is_plainly_rowwise <- function(expression, data) {
  expression <- or_else(basis_in(expression)$x, expression)
  times <- names(which(time_units(data) == "POSIXct"))
  all(all.names(expression) %in% c(rowwise_functions, all.vars(expression))) &&
    !(is.call(expression) && any(all.vars(expression) %in% times))
}

value_in <- function(expression, data, scope) {
  tryCatch(suppressWarnings(eval(expression, data, scope)), error = function(e) NA)
}

# As a matrix with a row for each of the data's.
as_rows <- function(value) as.matrix(if (is.factor(value)) as.character(value) else unclass(value))

rows_in <- function(expression, data, scope) as_rows(value_in(expression, data, scope))

# More values than this are measurements, not codes.
most_codes <- 200

# The pilot's anchors, and a row for each value of a column of codes, which factor() may need.
with_codes <- function(anchors, pilot) {
  firsts <- lapply(Filter(is.vector, pilot), function(column) which(!duplicated(column)))
  sort(unique(c(anchors, unlist(firsts[lengths(firsts) <= most_codes], use.names = FALSE))))
}

same_values <- function(a, b) isTRUE(all.equal(c(a), c(b), 1e-13, check.attributes = FALSE))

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

# Beside this part the companions must keep their values, and the part its own when it is reversed.
check_rowwise_in_part <- function(data, companions, scope) {
  own <- seq_len(nrow(data))
  forward <- bind_rows(data, companions$rows)
  order <- rev(seq_len(nrow(forward)))
  backward <- bind_rows(data, companions$rows, order)
  for (k in seq_along(companions$expressions)) {
    expression <- companions$expressions[[k]]
    values <- lapply(list(forward, backward), rows_in, expression = expression, scope = scope)
    steady <- all(vapply(values, nrow, 0) == nrow(forward)) &&
      same_values(values[[1]][-own, ], companions$values[[k]]) &&
      same_values(values[[1]], values[[2]][order, ])
    if (!steady) not_rowwise(expression, value_in(expression, forward, scope))
  }
}
