# A row must get the value that it would have among all the rows. A term that looks at other rows,
# as rank(x) does, is found by giving it the same rows in different company.

# Functions that give a row its value whatever rows are beside it.
rowwise_functions <- c(
  "(", "+", "-", "*", "/", "^", "<", ">", "<=", ">=", "==", "!=", "!", "&", "|", "::", "c", "list",
  "I", "abs", "sqrt", "exp", "log", "log1p", "log2", "log10", "offset", "cbind", "stats", "base",
  "sin", "cos", "pmin", "pmax", "floor", "ceiling", "round", "%%", "%/%"
)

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

# The rows that hold each column's extremes, its levels and an NA.
anchor_places <- function(data) {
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
  sort(unique(c(integer(), unlist(places, use.names = FALSE))))
}

# Whether the `companions` keep their `values` beside these rows, and all keep theirs when reversed.
is_steady_beside <- function(expression, data, companions, values, scope) {
  forward <- bind_rows(data, companions)
  order <- rev(seq_len(nrow(forward)))
  found <- lapply(
    list(forward, bind_rows(data, companions, order)), rows_in, expression = expression,
    scope = scope
  )
  all(vapply(found, nrow, 0) == nrow(forward)) &&
    same_values(found[[1]][nrow(data) + seq_len(nrow(companions)), ], values) &&
    same_values(found[[1]], found[[2]][order, ])
}
