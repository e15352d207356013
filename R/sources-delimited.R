# Delimited text, split into fields by scan().

# nolint start: object_name_linter.
#' @export
each_part.fisherlik_delimited <- function(source, columns, visit) {
  # nolint end
  check_same_file(source)
  layout <- layout_of(source, columns)
  connection <- open_text(source)
  on.exit(close(connection))
  reading_file(source, readLines(connection, layout$skip, warn = FALSE))
  # One more column tells an empty row from a missing value.
  read <- union(layout$places, utils::head(setdiff(seq_len(layout$fields), layout$places), 1))
  what <- replace(vector("list", layout$fields), read, list(""))
  kinds <- stats::setNames(
    ifelse(names(layout$places) %in% source$text, "text", NA), names(layout$places)
  )
  before <- sums <- 0
  seen <- list()
  line <- layout$skip
  repeat {
    lines <- next_records(connection, source, layout$sep, line)
    if (length(lines) == 0) break
    fields <- fields_in(lines, what, source, layout$sep, line)
    line <- line + length(lines)
    used <- which(Reduce(`|`, lapply(fields[read], nzchar)))
    data <- lapply(fields[layout$places], `[`, used)
    names(data) <- names(kinds)
    for (name in names(data)) {
      if (is.na(kinds[[name]])) {
        kinds[[name]] <- kind_of_text(data[[name]], name, source, layout$sep)
      }
      data[[name]] <- from_text(data[[name]], kinds[[name]], name, source, before)
    }
    seen <- check_labels(data[kinds %in% "text" & !names(kinds) %in% source$text], seen, source)
    sums <- sums + vapply(
      data, function(column) if (is.double(column)) sum(column, na.rm = TRUE) else 0, 0
    )
    check_no_total(vapply(fields[read], `[`, "", max(used, 1)), data, sums, source)
    visit(list(data = list2DF(data), label = source$label, before = before))
    before <- before + length(used)
  }
}

# Some lines that end with a whole record. A quote may hold a line break only if it opens a field:
# scan() would take an inch mark for one too, and swallow every row up to the next.
next_records <- function(connection, source, sep, before) {
  more <- function(count) reading_file(source, readLines(connection, count, warn = FALSE))
  flips <- function(lines) {
    quoted <- which(grepl("\"", lines, fixed = TRUE, useBytes = TRUE))
    quoted[nchar(gsub("[^\"]+", "", lines[quoted], useBytes = TRUE), "bytes") %% 2 == 1]
  }
  lines <- more(source$rows)
  odd <- flips(lines)
  while (length(odd) %% 2 == 1 && length(lines) < odd[length(odd)] + 1000 &&
    length(line <- more(1))) {
    odd <- c(odd, length(lines) + flips(line))
    lines <- c(lines, line)
  }
  opening <- odd[seq_along(odd) %% 2 == 1]
  start <- paste0(
    "(^|", if (sep == "") "\\s" else paste0("\\Q", sep, "\\E"), ") *\"([^\"]|\"\")*+$"
  )
  stray <- c(
    opening[!grepl(start, lines[opening], perl = TRUE, useBytes = TRUE)],
    if (length(odd) %% 2 == 1) max(odd)
  )
  if (length(stray)) {
    bad_input(
      "in ", source$label, ", line ", format_count(before + stray[1]),
      " has a quote mark that is not closed.\n",
      "Remove it, or put the field in quotes and double the mark."
    )
  }
  structure(lines, continued = unlist(Map(seq, opening + 1, odd[seq_along(odd) %% 2 == 0])))
}

fields_in <- function(lines, what, source, sep, before) {
  records <- setdiff(
    which(grepl("[^ \t]", lines, useBytes = TRUE) | (sep == "\t" & nzchar(lines))),
    attr(lines, "continued")
  )
  by_lines <- function(f, ...) {
    connection <- textConnection(lines, encoding = "bytes")
    on.exit(close(connection))
    f(file = connection, sep = sep, ...)
  }
  fields <- tryCatch(
    by_lines(split_fields, what = what, multi.line = FALSE),
    error = function(e) NULL
  )
  if (is.null(fields) || max(lengths(fields)) > length(records)) {
    counts <- by_lines(
      utils::count.fields,
      quote = "\"", comment.char = "", blank.lines.skip = FALSE
    )
    bad <- c(intersect(which(counts != length(what)), c(records, attr(lines, "continued"))), 1)[1]
    bad_input(
      "in ", source$label, ", line ", format_count(before + bad), " has ",
      counted(counts[bad], "field"),
      " where the header has ", length(what),
      ".\nRepair the line, or check `sep`. The file may be cut off."
    )
  }
  fields
}

open_text <- function(source) {
  reading_file(
    source,
    file(
      source$path, "r",
      encoding = if (source$encoding == "UTF-8") "native.enc" else source$encoding
    )
  )
}

split_fields <- function(sep, what = "", ...) {
  scan(
    what = what, sep = sep, quote = "\"", na.strings = character(), strip.white = TRUE,
    quiet = TRUE, ...
  )
}

# The header is the first line that names the columns, with the separator that gives it most fields.
layout_of <- function(source, columns) {
  connection <- open_text(source)
  on.exit(close(connection))
  lines <- reading_file(source, readLines(connection, 200, warn = FALSE))
  lines <- sub("^\ufeff", "", `Encoding<-`(iconv(lines, "UTF-8", "UTF-8", sub = "?"), "UTF-8"))
  fields_of <- function(line, sep) suppressWarnings(split_fields(sep, text = line))
  wanted <- tolower(make.names(c(columns$needed, columns$optional)))
  best <- list(score = -1)
  for (sep in or_else(source$sep, c(";", "\t", ",", "|", ""))) {
    split <- lapply(lines, fields_of, sep)
    counts <- lengths(split)
    named <- vapply(split, function(fields) sum(wanted %in% tolower(make.names(fields))), 0)
    # A title is not followed by lines of its own length.
    typical <- as.numeric(names(which.max(table(utils::tail(counts[counts > 0], 20)))))
    scores <- ifelse(
      counts > 0, 4 * named + 2 * (counts == c(typical, 0)[1]) + (counts > 1 & sep != ""), -1
    )
    if (length(lines) && max(scores) > best$score) {
      skip <- which.max(scores)
      best <- list(
        score = max(scores), sep = sep, skip = skip, names = split[[skip]],
        rows = split[-seq_len(skip)]
      )
    }
  }
  if (best$score < 0) check_some_rows(NULL, source)
  best <- with_unnamed_field(best)
  c(
    best[c("sep", "skip")],
    list(fields = length(best$names), places = match_columns(columns, best$names, source$label))
  )
}

# write.table() gives its row names no heading, and some programs end each row with a separator.
with_unnamed_field <- function(layout) {
  rows <- layout$rows[lengths(layout$rows) > 0]
  size <- length(layout$names)
  if (length(rows) && all(lengths(rows) == size + 1) && (layout$sep != "," || size > 1)) {
    trailing <- !any(nzchar(vapply(rows, `[`, "", size + 1)))
    layout$names <- if (trailing) c(layout$names, "") else c("", layout$names)
  }
  layout
}

# Two spellings of one label would be two levels. Returns each column's labels so far.
check_labels <- function(columns, seen, source) {
  for (name in names(columns)) {
    labels <- seen[[name]] <- utils::head(unique(c(seen[[name]], columns[[name]])), 5000)
    keys <- tolower(sub("[.]$", "", iconv(labels, "UTF-8", "UTF-8", sub = "byte")))
    if (anyDuplicated(keys)) {
      twins <- encodeString(labels[keys %in% keys[anyDuplicated(keys)]], quote = "\"")
      bad_input(
        "in ", source$label, ", `", name, "` holds both ", twins[1], " and ", twins[2],
        ".\nSpell them alike, or name the column in `text` to take it as it is."
      )
    }
  }
  seen
}

check_no_total <- function(last_fields, data, sums, source) {
  last <- vapply(data, function(column) if (is.double(column)) c(rev(column), NA)[1] else NA, 0)
  labelled <- any(
    grepl("^(grand )?(total|sum)s?:?$", last_fields, ignore.case = TRUE, useBytes = TRUE)
  )
  if (labelled && any(abs(sums / last - 2) < 1e-3, na.rm = TRUE)) {
    bad_input(source$label, " has a row of totals among its data.\nRemove that row.")
  }
}

missing_text <- c("", "NA", "N/A", "n/a", "#N/A", "NULL", "NaN")

as_number <- function(text, dec) {
  suppressWarnings(as.double(if (dec == ",") chartr(",.", ".,", text) else text))
}

# "text", "logical", or the decimal mark of numbers. NA if no value shows which.
kind_of_text <- function(text, name, source, sep) {
  text <- iconv(utils::head(text[!text %in% missing_text], 2000), "UTF-8", "UTF-8", sub = "?")
  if (length(text) == 0 || all(tolower(text) %in% c("true", "false"))) {
    return(if (length(text)) "logical" else NA)
  }
  marks <- or_else(source$dec, c(".", ","))
  shares <- vapply(marks, function(dec) mean(!is.na(as_number(text, dec))), 0)
  dec <- marks[which.max(shares)]
  if (is.null(source$dec) && dec == "," && all(grepl("^[-+]?[0-9]{1,3}(,[0-9]{3})?$", text))) {
    bad_input(
      "in ", source$label, ", `", name, "` holds ", described(grep(",", text, value = TRUE)[1]),
      ", whose comma may mark decimals or thousands.\n",
      "Give dec = \",\", or save it without thousands marks."
    )
  }
  # Numbers with units or thousands marks must not turn quietly into a factor.
  marked <- grepl("^[^[:alpha:]]*[0-9][^[:alpha:]]*$", text) & !grepl("[0-9][-/:][0-9]", text)
  if (max(shares, mean(marked)) >= 0.5) dec else "text"
}

from_text <- function(text, kind, name, source, before) {
  if (kind %in% "text") {
    Encoding(text) <- "UTF-8"
    return(replace(text, text %in% c("", "NA"), NA))
  }
  text[!validUTF8(text)] <- "?"
  values <- if (kind %in% c(".", ",")) as_number(text, kind) else as.logical(toupper(text))
  bad <- which(is.na(values))
  bad <- bad[!text[bad] %in% missing_text]
  if (length(bad)) {
    bad_input(
      "in ", source$label, ", `", name, "` holds ",
      if (kind == "logical") "TRUE and FALSE" else "numbers",
      ", but row ", format_count(before + bad[1]), " has ", described(text[bad[1]]),
      ".\nCorrect it, give `dec`, or name the column in `text`."
    )
  }
  values
}
