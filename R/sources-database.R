#' @rdname sources
#' @export
from_database <- function(connection, table, column = NULL, rows = 1e5) {
  if (missing(connection) || !inherits(connection, "DBIConnection")) {
    bad_input("`connection` must be a DBI connection.\nMake one with DBI::dbConnect().")
  }
  if (missing(table) || !inherits(table, "Id")) check_string(if (!missing(table)) table, "table")
  source <- new_source(
    "database",
    paste0(
      "the table ", described(paste(if (is.character(table)) table else table@name, collapse = "."))
    ),
    column,
    id = hold(connection), rows = check_whole(rows, "rows", 1, 1e8)
  )
  source$table <- querying(source, as.character(DBI::dbQuoteIdentifier(connection, table)))
  # A driver may warn of a column's type, which matters only if the model names that column.
  source$offered <- querying(source, suppressWarnings(names(fetched(source, "*", "WHERE 0 = 1"))))
  match_columns(list(needed = column), source$offered, source$label)
  source
}

# Some drivers only warn of a failure, or of values that they have changed.
querying <- function(source, code) {
  blaming(
    code, paste(source$label, "cannot be read"), "Check the table and the `connection`.", TRUE
  )
}

# Calls use(result) on the open result of a query, and closes it whatever happens.
with_result <- function(source, use, what, ...) {
  statement <- paste("SELECT", toString(what), "FROM", source$table, ...)
  result <- NULL
  on.exit(if (!is.null(result)) with_problem(DBI::dbClearResult(result)))
  sent <- with_problem(result <- DBI::dbSendQuery(held(source), statement))
  if (is.null(result)) querying(source, stop(or_else(sent$problem, "the query failed")))
  use(result)
}

fetched <- function(source, ...) with_result(source, function(result) DBI::dbFetch(result, -1), ...)

query <- function(source, ...) without_integer64(querying(source, fetched(source, ...)))

quoted_columns <- function(source, columns) {
  names <- source$offered[match_columns(columns, source$offered, source$label)]
  querying(source, as.character(DBI::dbQuoteIdentifier(held(source), names)))
}

# nolint start: object_name_linter.
#' @export
each_part.fisherlik_database <- function(source, columns, visit) {
  # nolint end
  total <- as.double(query(source, "COUNT(*)")[[1]])
  with_result(source, what = quoted_columns(source, columns), function(result) {
    before <- 0
    while (before < total) {
      rows <- vapply(c(before + 1, min(before + source$rows, total)), format_count, "")
      place <- list(label = paste0(source$label, ", in rows ", rows[1], " to ", rows[2], ","))
      data <- querying(place, DBI::dbFetch(result, source$rows))
      if (NROW(data) == 0) querying(place, stop("its ", format_count(total), " rows ended early"))
      visit(list(data = data, label = source$label, before = before))
      before <- before + nrow(data)
    }
  })
}
