# Parquet files, and folders of them, read through DuckDB.

# nolint start: object_name_linter.
#' @export
each_part.fisherlik_parquet <- function(source, columns, visit) {
  # nolint end
  each_spooled_part(source, columns, visit, parse_parquet)
}

parse_parquet <- function(source, columns, keep) {
  check_installed("duckdb", "a Parquet file")
  connection <- DBI::dbConnect(duckdb::duckdb())
  on.exit(DBI::dbDisconnect(connection, shutdown = TRUE))
  files <- files_at(source$path)
  keys <- partition_keys(substring(files, nchar(source$path) + 2), source)
  for (k in seq_along(files)) {
    file <- if (dir.exists(source$path)) list(label = described(files[k])) else source
    # DuckDB would take these characters for a pattern.
    path <- DBI::dbQuoteString(connection, gsub("([*?[])", "[\\1]", files[k]))
    ask <- function(what, options, ...) {
      reading_file(file, DBI::dbGetQuery(connection, paste(
        "SELECT", toString(what), "FROM read_parquet(", path, ", hive_partitioning = false",
        options, ")", ...
      )))
    }
    stored <- names(ask("*", "", "LIMIT 0"))
    offered <- union(stored, names(keys))
    wanted <- offered[match_columns(columns, offered, file$label)]
    text <- intersect(
      offered[match_columns(list(needed = source$text), offered, file$label)], wanted
    )
    what <- c(DBI::dbQuoteIdentifier(connection, intersect(wanted, stored)), "file_row_number")
    total <- as.double(ask("COUNT(*)", "")[[1]])
    for (before in (seq_len(ceiling(total / source$rows)) - 1) * source$rows) {
      data <- ask(
        as.character(what), ", file_row_number = true", "WHERE file_row_number",
        sprintf("BETWEEN %.0f AND %.0f", before, before + source$rows - 1)
      )
      for (name in setdiff(wanted, stored)) data[[name]] <- keys[[name]][k]
      data[text] <- lapply(data[text], as.character)
      keep(data[wanted])
    }
  }
}

# A partitioned folder holds some columns only in its names, as in "year=2024/site=hill/0.parquet".
# Gives each such column's value for each file.
partition_keys <- function(names, source) {
  pairs <- lapply(strsplit(dirname(names), "/", fixed = TRUE), grep, pattern = "=", value = TRUE)
  decoded <- function(x) `Encoding<-`(vapply(x, utils::URLdecode, "", USE.NAMES = FALSE), "UTF-8")
  values <- lapply(pairs, function(pair) {
    stats::setNames(decoded(sub("^[^=]*=", "", pair)), decoded(sub("=.*", "", pair)))
  })
  lapply(stats::setNames(nm = unique(names(unlist(values)))), function(name) {
    column <- unname(vapply(values, `[`, "", name))
    column[column %in% c("__HIVE_DEFAULT_PARTITION__", "NULL")] <- NA
    # A leading zero marks a code.
    if (name %in% source$text || any(grepl("^0[0-9]", column))) {
      column
    } else if (all(grepl("^[0-9]{4}-[0-9]{2}-[0-9]{2}$", column) | is.na(column))) {
      as.Date(column, optional = TRUE)
    } else if (all(column %in% c("true", "false", "True", "False", "TRUE", "FALSE", NA))) {
      as.logical(column)
    } else {
      numbers <- suppressWarnings(as.double(column))
      if (identical(is.na(numbers), is.na(column))) numbers else column
    }
  })
}
