# Where a file's table begins. The header is the line that names the columns wanted, and the
# separator is the one under which it does.

separators <- c("\t", ";", ",", "|", " ")
header_limits <- c(lines = 200, bytes = 2^22)

# Gives the `names` and `width` of the table, the `places` of the columns wanted, its `sep` and
# `line_end`, and the byte and the line at which the header has its `end`.
find_header <- function(path, source, columns) {
  top <- top_records(path, source)
  wanted <- unique(name_key(c(columns$needed, columns$optional)))
  seps <- if (is.null(source$sep)) separators else if (source$sep == "") " " else source$sep
  keys <- name_key(top$text)
  mentions <- lapply(sub("^x", "", wanted), grepl, keys, fixed = TRUE)
  trials <- expand.grid(
    sep = seps, record = union(which(Reduce(`|`, mentions, FALSE)), 1), stringsAsFactors = FALSE
  )
  best <- list(merit = -1)
  for (k in seq_len(nrow(trials))) {
    header <- trial_header(top$text, trials$record[k], trials$sep[k], wanted)
    if (header$merit > best$merit) best <- header
    if (best$merit == full_merit(wanted)) break
  }
  c(best[c("names", "width", "sep")], list(
    places = match_columns(columns, best$names, source$label), unnamed = best$unnamed,
    line_end = top$line_end, end = c(byte = top$ends[best$record], line = top$lines[best$record])
  ))
}

# A record goes on past a line break if its last quote opens a field.
open_field <- "^(?:[^\"]*+\"[^\"]*+\")*+(?:[^\"]*[\t;,| ]|\\xef\\xbb\\xbf)?\"[^\"]*+$"

# The `text` of the first records that are not blank, and the byte and the line at which each ends.
top_records <- function(path, source) {
  bytes <- readBin(path, "raw", min(file.size(path), header_limits[["bytes"]]))
  line_end <- if (length(grepRaw("\n", bytes, fixed = TRUE))) "\n" else "\r"
  ends <- lines <- line <- end <- 0
  text <- character()
  while (end < length(bytes) && length(text) < header_limits[["lines"]]) {
    end <- c(grepRaw(line_end, bytes, end + 1, fixed = TRUE), length(bytes))[1]
    line <- line + 1
    record <- bytes[(max(ends) + 1):end]
    if (any(record == 0)) refuse_zero_bytes(source)
    record <- rawToChar(record)
    open <- grepl(open_field, record, perl = TRUE, useBytes = TRUE)
    if (open && end < length(bytes) && line - max(lines) < header_limits[["lines"]]) next
    text <- c(text, record)
    ends <- c(ends, end)
    lines <- c(lines, line)
  }
  text <- sub("[\r\n]+$", "", sub("^\ufeff", "", as_labels(text)))
  used <- grepl("[^[:space:]]", text)
  check_some_rows(if (length(bytes) && any(used)) TRUE, source)
  list(text = text[used], ends = ends[-1][used], lines = lines[-1][used], line_end = line_end)
}

fields_of <- function(record, sep) {
  if (is.na(record)) {
    return(character())
  }
  # Two lines that agree leave fread() nothing to guess.
  found <- split_fields(
    text = paste0(record, "\n", record), header = FALSE, colClasses = "character", sep = sep
  )
  split <- is.null(found$problem) && NROW(found$value) == 2
  fields <- if (split) unlist(found$value[1, ]) else record
  as_labels(replace(unname(fields), is.na(fields), "NA"))
}

# Each name found outweighs rows that line up, which outweigh there being several columns.
full_merit <- function(wanted) 4 * length(wanted) + 3

trial_header <- function(records, record, sep, wanted) {
  names <- fields_of(records[record], sep)
  row <- fields_of(records[record + 1], sep)
  # Under one name, a comma or a space is within a number, unless it follows a row's quoted name.
  within <- length(names) == 1 && sep %in% c(",", " ") && !startsWith(records[record + 1], "\"")
  if (isTRUE(within) && length(row) > 1) {
    return(list(merit = 0, names = names, width = 1, sep = "\t", record = record))
  }
  headings <- lined_up(names, row)
  names <- headings$names
  found <- sum(wanted %in% name_key(names[nzchar(names)]))
  merit <- 4 * found + 2 * (length(row) == length(names)) + (length(names) > 1)
  if (found > 0 && is_data_row(records, record, sep, names)) merit <- -1
  list(
    merit = merit, names = names, width = length(names), sep = sep, record = record,
    unnamed = headings$unnamed
  )
}

# write.table() gives its row names no heading, and some programs end the rows or the header with a
# separator. Gives the `names` that suit this first row, and which column was `unnamed`.
lined_up <- function(names, row) {
  while (length(names) > max(length(row), 1) && !nzchar(names[length(names)])) {
    names <- names[-length(names)]
  }
  if (length(row) != length(names) + 1) {
    list(names = names)
  } else if (grepl("^[-+]?[0-9]*[.,][0-9]+$", row[1]) && !nzchar(row[length(row)])) {
    list(names = c(names, ""), unnamed = "last")
  } else {
    list(names = c("", names), unnamed = "first")
  }
}

# Years may be headings, but not below a line that is as full: that is the header, and no title.
is_data_row <- function(records, record, sep, names) {
  # A header may lack the heading of its row names.
  least <- if (length(names) > 2) sum(nzchar(names)) - 1 else sum(nzchar(names))
  is_full <- function(above) sum(nzchar(fields_of(above, sep))) >= least
  any(looks_numeric(names)) && !is.null(Find(is_full, records[seq_len(record - 1)]))
}

# A first column with no heading must be row names, and not a sign that the headings have slipped.
check_row_names <- function(cells, header, source) {
  guessed <- identical(header$unnamed, "first")
  if (guessed && (anyDuplicated(cells[[1]]) || all(is_blank(cells[[header$width]])))) {
    bad_input(
      "the rows of ", source$label, " have one field more than its header, and it is not clear ",
      "whether the first is a row name.\nGive every column a heading, or save it with write.csv()."
    )
  }
}
