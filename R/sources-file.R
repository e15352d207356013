#' @rdname sources
#' @export
from_file <- function(path, column = NULL, sep = NULL, dec = NULL, text = NULL, encoding = "UTF-8",
                      rows = 1e5) {
  check_string(if (!missing(path)) path, "path")
  if (!utils::file_test("-f", path) || file.access(path, 4) != 0) {
    bad_input(
      "`path` is ", described(path),
      ", which is no file that can be read.\nCheck the name and the folder."
    )
  }
  if (!is.null(sep) && nchar(check_string(sep, "sep")) > 1) {
    bad_input("`sep` must be one character.\nUse \"\" for spaces.")
  }
  if (!is.null(text) && !is.character(text)) {
    bad_input("`text` must name columns, not be ", described(text), ".")
  }
  start <- bytes_of(path, 0, 4)
  source <- new_source(
    if (identical(start, charToRaw("PAR1"))) "parquet" else "delimited", described(basename(path)),
    column,
    path = normalizePath(path), sep = sep,
    dec = if (!is.null(dec)) check_choice(dec, "dec", c(".", ",")),
    text = text, encoding = check_string(encoding, "encoding"),
    rows = check_whole(rows, "rows", 1, 1e8),
    size = file.size(path)
  )
  if (identical(start, as.raw(c(0x50, 0x4b, 3, 4)))) {
    bad_input(source$label, " is a zip archive or a workbook.\nUnpack it, or save it as CSV.")
  }
  if (!reading_file(source, is_whole(path, start))) {
    bad_input(
      source$label, " is cut off: its compressed stream has no proper end.\nCopy or make it again."
    )
  }
  source
}

reading_file <- function(source, code, where = "") {
  blaming(
    code, paste0(source$label, " cannot be read", where),
    "It may be cut off, or have another `encoding`.", TRUE
  )
}

bytes_of <- function(path, from, count) {
  connection <- file(path, "rb", raw = TRUE)
  on.exit(close(connection))
  seek(connection, max(from, 0))
  readBin(connection, "raw", count)
}

# R reads as much of a cut gzip or bzip2 stream as it can, and says nothing.
is_whole <- function(path, start) {
  ending <- function(count) bytes_of(path, file.size(path) - count, count)
  if (identical(start[1:3], charToRaw("BZh"))) {
    bits <- function(bytes) paste(rev(as.integer(rawToBits(rev(bytes)))), collapse = "")
    return(
      grepl(
        paste0(bits(as.raw(c(0x17, 0x72, 0x45, 0x38, 0x50, 0x90))), ".{32,39}$"), bits(ending(11))
      )
    )
  }
  if (!identical(start[1:2], as.raw(c(0x1f, 0x8b)))) {
    return(TRUE)
  }
  connection <- gzfile(path, "rb")
  on.exit(close(connection))
  size <- 0
  last <- NULL
  progress <- progress_meter("Checking bytes", NA)
  while (length(block <- readBin(connection, "raw", 2^20))) {
    size <- size + length(block)
    progress(size)
    last <- block[length(block)]
  }
  # The trailer gives the size of the last stream, and a file may join several.
  stated <- sum(as.integer(ending(4)) * 256^(0:3))
  stated == size %% 2^32 || (stated < size && last == charToRaw("\n"))
}

check_same_file <- function(source) {
  if (!identical(file.size(source$path), source$size)) {
    bad_input(source$label, " has changed or gone since from_file() was called.\nCall it again.")
  }
}

# nolint start: object_name_linter.
#' @export
each_part.fisherlik_parquet <- function(source, columns, visit) {
  # nolint end
  check_same_file(source)
  check_installed("duckdb", "a Parquet file")
  connection <- DBI::dbConnect(duckdb::duckdb())
  on.exit(DBI::dbDisconnect(connection, shutdown = TRUE))
  ask <- function(...) reading_file(source, DBI::dbGetQuery(connection, paste(...)))
  # DuckDB would take these characters for a pattern.
  path <- DBI::dbQuoteString(connection, gsub("([*?[])", "[\\1]", source$path))
  offered <- names(ask("SELECT * FROM read_parquet(", path, ") LIMIT 0"))
  wanted <- toString(
    DBI::dbQuoteIdentifier(connection, offered[match_columns(columns, offered, source$label)])
  )
  total <- as.double(ask("SELECT COUNT(*) FROM read_parquet(", path, ")")[[1]])
  for (before in (seq_len(ceiling(total / source$rows)) - 1) * source$rows) {
    data <- ask(
      "SELECT", wanted, "FROM read_parquet(", path,
      ", file_row_number = true) WHERE file_row_number",
      sprintf("BETWEEN %.0f AND %.0f", before, before + source$rows - 1)
    )
    visit(list(data = data, label = source$label, before = before))
  }
}
