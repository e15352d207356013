# Delimited text. fread() splits it into fields, a block of lines at a time.

# nolint start: object_name_linter.
#' @export
each_part.fisherlik_delimited <- function(source, columns, visit) {
  # nolint end
  each_spooled_part(source, columns, visit, parse_delimited)
}

# The first block is small, and is read as text to learn what each column holds.
block_bytes <- c(first = 2^16, most = 2^26)

parse_delimited <- function(source, columns, keep) {
  scratch <- tempfile(rep("fisherlik-", 3), tempdir(check = TRUE))
  on.exit(unlink(scratch))
  path <- in_utf8(uncompressed(source, scratch[1]), source, scratch[2])
  header <- find_header(path, source, columns)
  next_cells <- cell_reader(header, source)
  totals <- NULL
  at <- header$end
  size <- block_bytes[["first"]]
  while (at[["byte"]] < file.size(path)) {
    block <- copy_block(path, at, size, header, scratch[3], source)
    cells <- next_cells(function(text, dec) read_block(block, header, text, dec, source))
    totals <- tally_totals(totals, cells$data, cells$others)
    keep(cells$data)
    # The file may be cut short while it is read.
    if (block$extent[["byte"]] == 0) reading_file(source, stop("it ended early"))
    at <- at + block$extent
    line_bytes <- block$extent[["byte"]] / max(block$extent[["line"]], 1)
    size <- floor(min(max(source$rows * line_bytes, block_bytes[["first"]]), block_bytes[["most"]]))
  }
  check_no_totals(totals, source)
}

# R reads a damaged stream as far as it can, and says nothing. So a second stream is put after it,
# which R reaches only if all of the first has passed its checksums.
uncompressed <- function(source, to) {
  connection <- file(source$path)
  kind <- summary(connection)$class
  close(connection)
  if (kind == "file") {
    return(source$path)
  }
  seal <- charToRaw("the end of a whole archive")
  sealed <- paste0(to, ".sealed")
  on.exit(unlink(sealed))
  writing_aside(source, {
    stopifnot(file.copy(source$path, sealed, copy.mode = FALSE))
    with_connection(get(kind, baseenv())(sealed, "ab"), function(end) writeBin(seal, end))
  })
  progress <- progress_meter("Unpacking bytes", NA)
  last <- raw()
  with_connection(gzfile(sealed, "rb"), function(input) {
    with_connection(file(to, "wb"), function(output) {
      while (length(bytes <- reading_file(source, readBin(input, "raw", 2^22)))) {
        if (length(bytes) >= length(seal)) writing_aside(source, writeBin(last, output))
        last <<- if (length(bytes) >= length(seal)) bytes else c(last, bytes)
        progress(seek(output))
      }
      if (!identical(utils::tail(last, length(seal)), seal)) {
        bad_input(source$label, " is damaged or cut off.\nCopy or make it again.")
      }
      writing_aside(source, writeBin(`length<-`(last, length(last) - length(seal)), output))
    })
  })
  to
}

in_utf8 <- function(path, source, to) {
  if (source$encoding == "UTF-8") {
    return(path)
  }
  opened <- reading_file(source, file(path, "r", encoding = source$encoding))
  with_connection(opened, function(input) {
    with_connection(file(to, "wb"), function(output) {
      while (length(lines <- reading_file(source, readLines(input, source$rows, warn = FALSE)))) {
        writing_aside(source, writeLines(enc2utf8(lines), output, useBytes = TRUE))
      }
    })
  })
  to
}

with_connection <- function(connection, use) {
  force(connection)
  on.exit(close(connection))
  use(connection)
}

# Given an uneven start, fread() would pass over lines until they are even. It gets two that are.
leading_lines <- 2

# Copies about `size` bytes of whole records, from the place `at`, to a file of their own.
copy_block <- function(path, at, size, header, to, source) {
  lead <- paste0(paste(rep("0", header$width), collapse = header$sep), header$line_end)
  repeat {
    bytes <- with_connection(file(path, "rb", raw = TRUE), function(connection) {
      seek(connection, at[["byte"]])
      readBin(connection, "raw", size)
    })
    records <- core_whole_records(
      bytes, length(bytes) < size, strrep(lead, leading_lines), header$line_end,
      if (header$sep == "\t") " " else " \t"
    )
    if (records$bytes > 0 || length(bytes) < size) break
    size <- 2 * size
  }
  if (records$zero) refuse_zero_bytes(source)
  # Some file systems flush a file that is written over.
  unlink(to)
  writing_aside(source, writeBin(records$text, to))
  list(
    path = to, lines_before = at[["line"]], extent = c(byte = records$bytes, line = records$lines)
  )
}

refuse_zero_bytes <- function(source) {
  bad_input(
    source$label, " has zero bytes in it, which UTF-8 text does not.\n",
    "If it was saved as Unicode text, give encoding = \"UTF-16\". If not, it is damaged."
  )
}

# The `value` is a data frame. Whatever fread() would pass over or repair is a `problem`.
split_fields <- function(..., sep, dec = ".") {
  with_problem(data.table::fread(
    ...,
    sep = sep, dec = dec, quote = "\"", na.strings = "NA", blank.lines.skip = TRUE,
    integer64 = "double", encoding = "UTF-8", data.table = FALSE, logical01 = FALSE,
    keepLeadingZeros = FALSE, showProgress = FALSE, verbose = FALSE, nThread = core_threads()
  ))
}

# Every column of the block. Those at the places in `text` are left as they were written.
read_block <- function(block, header, text, dec, source) {
  found <- split_fields(
    file = block$path, header = TRUE, colClasses = list(character = text), sep = header$sep,
    dec = dec
  )
  if (is.null(found$problem) && identical(names(found$value), rep("0", header$width))) {
    cells <- lapply(unname(found$value), `[`, -1)
    # A file that ends inside a quoted field draws no complaint.
    last <- unlist(lapply(Filter(is.character, cells), function(column) column[length(column)]))
    if (!any(grepl("^\"[^\"]", last, useBytes = TRUE))) {
      return(cells)
    }
  }
  refuse_block(block, header, found$problem, source)
}

refuse_block <- function(block, header, problem, source) {
  lines <- readLines(block$path, warn = FALSE)
  counts <- suppressWarnings(utils::count.fields(
    block$path, trimws(header$sep, whitespace = " "), "\"",
    blank.lines.skip = FALSE, comment.char = ""
  ))[seq_along(lines)]
  quotes <- nchar(gsub("[^\"]+", "", lines, useBytes = TRUE), "bytes")
  open <- max(which(quotes %% 2 == 1), 0) * (sum(quotes) %% 2)
  uneven <- which(counts != header$width & grepl("[^ ]", lines, useBytes = TRUE))[1]
  line <- function(k) paste("line", format_count(block$lines_before + k - leading_lines))
  escaped <- grep("\\\"", lines, fixed = TRUE, useBytes = TRUE)[1]
  bad_input("in ", source$label, ", ", if (!is.na(escaped) && !isTRUE(uneven < escaped)) {
    paste0(
      line(escaped), " has a backslash before a quote mark.\n",
      "Save the file with such marks doubled, as write.csv() does."
    )
  } else if (open > 0 && !isTRUE(uneven < open)) {
    paste0(
      line(open), " has a quote mark that is not closed.\n",
      "Remove it, or put the field in quotes and double the mark."
    )
  } else if (!is.na(uneven)) {
    paste0(
      line(uneven), " has ", counted(counts[uneven], "field"), " where the table has ",
      header$width, ".\nRepair or remove the line, or check `sep`. The file may be cut off."
    )
  } else {
    paste0(
      "the fields from ", line(leading_lines + 1), " on cannot be told apart: ", problem,
      "\nCheck `sep`, and the quote marks."
    )
  })
}
