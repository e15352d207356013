#' @rdname sources
#' @export
from_file <- function(path, column = NULL, sep = NULL, dec = NULL, text = NULL, encoding = "UTF-8",
                      rows = 1e5, na = NULL) {
  check_string(if (!missing(path)) path, "path")
  files <- files_at(path)
  if (length(files) == 0 || any(file.access(files, 4) != 0)) {
    bad_input(
      "`path` is ", described(path), ", which is no file that can be read, nor a folder of ",
      "Parquet files.\nCheck the name and the folder."
    )
  }
  if (!is.null(sep) && nchar(check_string(sep, "sep"), "bytes") > 1) {
    bad_input("`sep` must be one character.\nUse \"\" for spaces.")
  }
  start <- readBin(files[1], "raw", 4)
  parquet <- dir.exists(path) || identical(start, charToRaw("PAR1"))
  source <- new_source(
    if (parquet) "parquet" else "delimited", described(basename(path)), column,
    path = normalizePath(path), sep = sep,
    dec = if (!is.null(dec)) check_choice(dec, "dec", c(".", ",")),
    text = check_strings(text, "text"), na = check_strings(na, "na"),
    encoding = check_string(encoding, "encoding"), rows = check_whole(rows, "rows", 1, 1e8),
    size = file.size(files), id = new_id()
  )
  if (identical(start, as.raw(c(0x50, 0x4b, 3, 4)))) {
    bad_input(source$label, " is a zip archive or a workbook.\nUnpack it, or save it as CSV.")
  }
  for_text <- c(sep = !is.null(sep), dec = !is.null(dec), na = !is.null(na))
  for_text <- names(which(c(for_text, encoding = encoding != "UTF-8")))
  if (parquet && length(for_text)) {
    bad_input("`", for_text[1], "` is for text, and ", source$label, " is Parquet.\nLeave it out.")
  }
  source
}

check_strings <- function(value, name) {
  if (!is.null(value) && (!is.character(value) || anyNA(value))) {
    bad_input("`", name, "` must be strings, not ", described(value), ".\nPut each in quotes.")
  }
  value
}

# In a folder, names that start with a dot or an underscore are the writer's own notes.
files_at <- function(path) {
  if (!dir.exists(path)) {
    return(path[file.exists(path)])
  }
  names <- sort(list.files(path, recursive = TRUE), method = "radix")
  names <- names[!grepl("(^|/)_[^=/]*($|/)", names)]
  files <- file.path(path, names)
  is_parquet <- function(file) identical(readBin(file, "raw", 4), charToRaw("PAR1"))
  # A file that is named as Parquet stays even if it is damaged, so that it is refused.
  files[grepl("[.](parquet|pq)$", names, ignore.case = TRUE) | vapply(files, is_parquet, NA)]
}

# A file is parsed once, into a spool: a temporary file of the columns wanted, in R's binary form.
# The last few spools are kept, for the intervals and tests that may follow a fit.
spools <- list2env(list(kept = list()))
most_spools <- 4

# `parse(source, columns, keep)` calls keep(data) for each block of the file's rows.
each_spooled_part <- function(source, columns, visit, parse) {
  files <- files_at(source$path)
  if (!identical(file.size(files), source$size)) {
    bad_input(source$label, " has changed or gone since from_file() was called.\nCall it again.")
  }
  key <- list(source[names(source) != "seen"], columns, file.mtime(files))
  spool <- Find(function(one) identical(one$key, key) && file.exists(one$path), spools$kept)
  if (is.null(spool)) {
    spool <- c(new_spool(source, columns, parse), list(key = key))
    unlink(vapply(spools$kept[-seq_len(most_spools - 1)], `[[`, "", "path"))
    spools$kept <- c(list(spool), utils::head(spools$kept, most_spools - 1))
  }
  connection <- file(spool$path, "rb")
  on.exit(close(connection))
  before <- 0
  for (block in seq_len(spool$blocks)) {
    stored <- unserialize(connection)
    data <- list2DF(lapply(stored$columns, unpacked), stored$rows)
    visit(list(data = data, label = source$label, before = before))
    before <- before + stored$rows
  }
}

new_spool <- function(source, columns, parse) {
  path <- tempfile("fisherlik-", tempdir(check = TRUE))
  connection <- file(path, "wb")
  finished <- FALSE
  on.exit({
    close(connection)
    if (!finished) unlink(path)
  })
  blocks <- rows <- 0
  progress <- progress_meter("Parsing rows", NA)
  parse(source, columns, function(data) {
    stored <- list(columns = lapply(data, packed), rows = nrow(data))
    writing_aside(source, serialize(stored, connection, xdr = FALSE))
    blocks <<- blocks + 1
    progress(rows <<- rows + nrow(data))
  })
  finished <- TRUE
  list(path = path, blocks = blocks)
}

writing_aside <- function(source, code) {
  blaming(
    code, paste("a working copy of", source$label, "cannot be written"),
    "Free some space in tempdir(), or start R with TMPDIR set to a larger disk.", TRUE
  )
}

# Strings are slow to read back, so each is stored once.
as_packed <- function(codes, labels) structure(codes, labels = labels, class = "fisherlik_packed")

packed <- function(column) {
  if (!is.character(column)) {
    return(column)
  }
  labels <- unique(column)
  as_packed(match(column, labels), labels)
}

unpacked <- function(column) {
  if (inherits(column, "fisherlik_packed")) .subset(attr(column, "labels"), column) else column
}

reading_file <- function(source, code) {
  blaming(
    code, paste(source$label, "cannot be read"),
    "It may be damaged or cut off, or have another `encoding`.", TRUE
  )
}
