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
  source$offered <- names(query(source, "*", "WHERE 0 = 1"))
  match_columns(list(needed = column), source$offered, source$label)
  source
}

# Some drivers only warn of a failure, or of values that they have changed.
querying <- function(source, code) {
  blaming(
    code, paste(source$label, "cannot be read"), "Check the table and the `connection`.", TRUE
  )
}

select <- function(source, what, ...) paste("SELECT", toString(what), "FROM", source$table, ...)

query <- function(source, what, ...) {
  querying(
    source,
    or_else(DBI::dbGetQuery(held(source), select(source, what, ...)), stop("the query failed"))
  )
}

quoted_columns <- function(source, columns) {
  names <- source$offered[match_columns(columns, source$offered, source$label)]
  querying(source, as.character(DBI::dbQuoteIdentifier(held(source), names)))
}

# nolint start: object_name_linter.
#' @export
each_part.fisherlik_database <- function(source, columns, visit) {
  # nolint end
  total <- as.double(query(source, "COUNT(*)")[[1]])
  result <- querying(
    source, DBI::dbSendQuery(held(source), select(source, quoted_columns(source, columns)))
  )
  on.exit(try(suppressWarnings(DBI::dbClearResult(result)), silent = TRUE))
  before <- 0
  while (before < total) {
    after <- list(
      label = paste0(
        source$label, ", in rows ", format_count(before + 1), " to ",
        format_count(min(before + source$rows, total)), ","
      )
    )
    data <- querying(after, DBI::dbFetch(result, source$rows))
    if (NROW(data) == 0) querying(after, stop("its ", format_count(total), " rows ended early"))
    visit(list(data = data, label = source$label, before = before))
    before <- before + nrow(data)
  }
}
