# What the cells of a file mean. A column's kind is NA until it has a value. It is then "text",
# "logical", "whole", or the decimal mark of its numbers.

missing_marks <- c("", ".", "NA", "N/A", "n/a", "#N/A", "NULL", "NaN")

is_blank <- function(cells) if (is.character(cells)) is.na(cells) | !nzchar(cells) else is.na(cells)

# A function of `fields` that gives the next block's `data`, and the cells of all columns that are
# not taken as they are, as `others`. fields(text, dec) reads them.
cell_reader <- function(header, source) {
  places <- header$places
  as_text <- match_columns(list(needed = source$text), header$names, source$label)
  literal <- places %in% as_text
  kinds <- ifelse(literal, "text", NA)
  labels <- vector("list", length(places))
  before <- 0
  function(fields) {
    cells <- typed_cells(fields, if (before > 0) kinds, header, source)
    if (before == 0) check_row_names(cells, header, source)
    cells <- without_empty_rows(cells)
    data <- cells[places]
    for (j in which(vapply(data, is.character, NA))) {
      column <- list(
        name = header$names[places[j]], cells = data[[j]], distinct = unique(data[[j]]),
        before = before, source = source, sep = header$sep, literal = literal[j]
      )
      if (kinds[j] %in% c(NA, "whole")) kinds[j] <<- kind_of_column(column, kinds[j], cells)
      values <- values_of_column(column, kinds[j])
      codes <- data.table::chmatch(data[[j]], column$distinct)
      data[[j]] <- if (is.character(values)) as_packed(codes, values) else values[codes]
      if (kinds[j] %in% "text" && !literal[j] && length(labels[[j]]) < most_labels_checked) {
        labels[[j]] <<- check_labels(unique(c(labels[[j]], values)), column)
      }
    }
    whole <- vapply(data, function(column) is.integer(column) && !is.object(column), NA)
    data[whole] <- lapply(data[whole], as.double)
    before <<- before + length(cells[[1]])
    list(
      data = list2DF(stats::setNames(data, header$names[places]), length(cells[[1]])),
      others = cells[setdiff(seq_along(cells), as_text)]
    )
  }
}

# fread() parses the columns whose `kinds` are known, if it can. With no `kinds`, all is text.
typed_cells <- function(fields, kinds, header, source) {
  if (!is.null(kinds)) {
    dec <- if ("," %in% kinds && header$sep != ",") "," else "."
    cells <- fields(header$places[!kinds %in% c(dec, "whole") | length(source$na) > 0], dec)
    # The first fraction in a column settles its decimal mark, and that takes the text.
    if (!any(vapply(cells[header$places[kinds %in% "whole"]], has_fraction, NA))) {
      return(cells)
    }
  }
  fields(seq_len(header$width), ".")
}

has_fraction <- function(values) is.double(values) && any(values != floor(values), na.rm = TRUE)

without_empty_rows <- function(cells) {
  empty <- if (length(cells) > 1) which(is_blank(cells[[1]]))
  for (column in cells[-1]) empty <- empty[is_blank(column[empty])]
  if (length(empty)) lapply(cells, `[`, -empty) else cells
}

refuse_cell <- function(column, ...) {
  bad_input("in ", column$source$label, ", `", column$name, "` holds ", ...)
}

# Valid UTF-8, with one spelling for each accented letter. fread() leaves doubled quotes doubled.
as_labels <- function(text) {
  valid <- `Encoding<-`(iconv(text, "UTF-8", "UTF-8", sub = "byte"), "UTF-8")
  utf8::utf8_normalize(valid)
}

unquoted <- function(text) gsub("\"\"", "\"", as_labels(text), fixed = TRUE)

# NA for what is no number with this decimal mark. Thousands may be marked, in threes.
as_number <- function(text, dec) {
  text[!validUTF8(text)] <- "?"
  if (dec == ",") text <- chartr(",.", ".,", text)
  values <- suppressWarnings(as.double(text))
  other <- which(is.na(values))
  in_threes <- "^[-+]?[1-9][0-9]{0,2}([, '\u00a0\u202f][0-9]{3})+([.][0-9]*)?$"
  grouped <- other[grepl(in_threes, text[other])]
  values[grouped] <- as.double(gsub("[^-+0-9.]", "", text[grouped]))
  typeset <- other[startsWith(text[other], "\u2212") %in% TRUE]
  if (length(typeset)) values[typeset] <- -as_number(substring(text[typeset], 2), ".")
  values
}

# Numbers with a currency, a percent sign or brackets must not turn quietly into a factor. With a
# `unit` they may be labels, such as "10mg" or "2nd", if they are few.
looks_numeric <- function(text, unit = FALSE) {
  pattern <- paste0("^[^[:alpha:]]*[0-9][^[:alpha:]]*", if (unit) "[[:alpha:]/]{0,4}", "$")
  dated <- grepl("[0-9][-/:][0-9]|^[0-9]{1,2}[.][0-9]{1,2}[.][0-9]", text)
  !is.na(as_number(text, ".")) | !is.na(as_number(text, ",")) | (grepl(pattern, text) & !dated)
}

# By distinct values, so that a mark for a missing value counts once, however common it is.
is_mostly_numbers <- function(distinct, rows = Inf) {
  distinct <- grep("[[:alnum:]]", distinct, value = TRUE)
  many <- length(distinct) > min(rows / 2, 20) && length(distinct) > 4
  length(distinct) > 0 && mean(looks_numeric(distinct, many)) >= 0.5
}

present_values <- function(cells, source) {
  as_labels(setdiff(cells[!is.na(cells)], c(missing_marks, source$na)))
}

# A column of F alone may be of sexes.
is_logical_text <- function(text) {
  all(tolower(text) %in% c("true", "false")) || setequal(text, c("T", "F"))
}

kind_of_column <- function(column, so_far, cells) {
  text <- present_values(column$distinct, column$source)
  if (length(text) == 0) {
    so_far
  } else if (is.na(so_far) && is_logical_text(text)) {
    "logical"
  } else if (is.na(so_far) && !is_mostly_numbers(text, length(column$cells))) {
    "text"
  } else {
    or_else(column$source$dec, decimal_mark(text, column, cells))
  }
}

# The marks that some of these values can be read with, when they cannot with the other.
marks_shown <- function(text) {
  read <- lapply(c("." = ".", "," = ","), function(dec) !is.na(as_number(text, dec)))
  c("." = sum(read$. & !read$`,`), "," = sum(read$`,` & !read$.))
}

# "1.200" is ambiguous by itself, so the rest of its column decides, and then the rest of the file.
decimal_mark <- function(text, column, cells) {
  own <- marks_shown(text)
  if (any(own > 0)) {
    return(names(which.max(own)))
  }
  marked <- grep("^[-+]?[0-9]+[.,][0-9]{3}$", text, value = TRUE)
  if (length(marked) == 0) {
    return("whole")
  }
  mark <- gsub("[^.,]", "", marked[1])
  others <- unlist(lapply(Filter(is.character, cells), utils::head, 2000))
  shown <- marks_shown(present_values(others, column$source)) > 0
  # A program that writes 1.200 for a fraction writes 950.000, not 950.
  padded <- any(endsWith(marked, "0")) && any(grepl("^[-+]?[1-9][0-9]{1,2}$", text))
  # Semicolons are mostly written where the comma is the decimal mark.
  doubtful <- mark == "," || padded || column$sep == ";"
  if (shown[names(shown) != mark] || (!shown[[mark]] && doubtful)) {
    refuse_cell(
      column, described(marked[1]), ", whose ", if (mark == ",") "comma" else "point",
      " may mark decimals or thousands.\nGive the file's decimal mark: dec = \".\" or dec = \",\"."
    )
  }
  mark
}

# The value of each of the column's distinct cells.
values_of_column <- function(column, kind) {
  source <- column$source
  text <- column$distinct
  if (kind %in% "text") {
    return(labels_of_column(column))
  }
  values <- if (kind %in% c(NA, "logical")) {
    as.logical(toupper(as_labels(text)))
  } else {
    as_number(text, if (kind == ",") "," else ".")
  }
  absent <- is.na(text) | text %in% c(missing_marks, source$na)
  bad <- text[is.na(values) & !absent]
  if (length(bad)) {
    check_no_bounds_in_file(column, bad[1], text[!absent], text[absent], kind)
    refuse_cell(
      column, if (kind == "logical") "TRUE and FALSE" else "numbers", ", but row ",
      format_count(column$before + match(bad[1], column$cells)), " has ", described(bad[1]),
      ".\nCorrect it, give it in `na` if it marks a missing value, or name the column in `text`."
    )
  }
  # The mark -999 may be written -999.00.
  marks <- if (is.double(values)) as_number(c(source$na, ""), if (kind == ",") "," else ".")
  replace(values, absent | values %in% marks, NA)
}

labels_of_column <- function(column) {
  text <- column$distinct
  if (!all(validUTF8(text))) {
    refuse_cell(
      column, described(as_labels(text[!validUTF8(text)][1])), ", which is not UTF-8.\n",
      "Give the file's `encoding`, such as \"latin1\" or \"windows-1252\"."
    )
  }
  replace(unquoted(text), text %in% c("", if (!column$literal) "NA", column$source$na), NA)
}

# More labels than any model has columns.
most_labels_checked <- 5000

# Two spellings of one label would be two levels, and so would numbers, or a mark for a missing one.
check_labels <- function(labels, column) {
  remedy <- "name the column in `text` to take it as it is."
  known <- utils::head(labels[!is.na(labels)], most_labels_checked)
  if (is_mostly_numbers(known)) {
    refuse_cell(
      column, "numbers, and also ", described(known[!looks_numeric(known)][1]),
      ".\nGive that in `na` if it marks a missing value, or ", remedy
    )
  }
  if (setequal(known, c("T", "F"))) {
    refuse_cell(column, "T and F, but only one at first.\nWrite TRUE and FALSE, or ", remedy)
  }
  if ("." %in% known) {
    refuse_cell(column, "\".\", which may mark a missing value.\nGive na = \".\", or ", remedy)
  }
  keys <- utf8::utf8_normalize(known, map_case = TRUE, map_compat = TRUE, map_quote = TRUE)
  keys <- sub("[.]$", "", trimws(gsub("[[:space:]]+", " ", gsub("[\u2010-\u2015]", "-", keys))))
  if (anyDuplicated(keys)) {
    twins <- encodeString(known[keys == keys[anyDuplicated(keys)]], quote = "\"")
    refuse_cell(column, "both ", twins[1], " and ", twins[2], ".\nSpell them alike, or ", remedy)
  }
  labels
}
