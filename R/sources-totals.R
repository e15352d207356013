# A row of totals or means would pass for an observation. Its label or its sums give it away.

total_words <- "(grand |sub-?)?totals?|sums?|summe|(ins)?gesamt(summe)?|totaal|totale|somme|suma"
mean_words <- "mean|average|avg|median|mittelwert|moyenne|promedio"

# The rows in which some cell of text matches.
rows_labelled <- function(cells, pattern) {
  rows <- lapply(Filter(is.character, cells), function(column) {
    labels <- unique(column)
    labels <- labels[grepl(pattern, labels, ignore.case = TRUE, perl = TRUE, useBytes = TRUE)]
    if (length(labels)) which(column %in% labels)
  })
  sort(unique(c(integer(), unlist(rows))))
}

count_blanks <- function(cells) if (is.character(cells) || anyNA(cells)) sum(is_blank(cells)) else 0

# Adds a block to the tally. `others` are the cells in which a label may stand.
tally_totals <- function(tally, data, others) {
  rows <- nrow(data)
  if (rows == 0) {
    return(tally)
  }
  before <- or_else(tally$sums$rows, 0)
  marked <- rows_labelled(others, paste0("\\b(", total_words, "|", mean_words, ")\\b"))
  labelled <- function(pattern) marked[rows_labelled(lapply(others, `[`, marked), pattern)]
  totals <- labelled(paste0("^(", total_words, ")\\b|\\b(", total_words, ")\\W*$"))
  each <- function(f) vapply(data, function(x) if (is.double(x)) f(x) else 0, 0)
  sums <- list(
    rows = rows, all = each(function(x) sum(x, na.rm = TRUE)),
    nonzero = each(function(x) sum(x != 0, na.rm = TRUE)),
    total_rows = length(totals),
    totals = each(function(x) sum(x[totals], na.rm = TRUE)),
    blanks = vapply(others, count_blanks, 0)
  )
  peaks <- list(
    all = each(function(x) max(x, -min(x, 0, na.rm = TRUE), na.rm = TRUE)),
    totals = each(function(x) max(abs(x[totals]), 0, na.rm = TRUE))
  )
  end <- function(row) {
    list(
      row = before + row, values = each(function(x) x[row]),
      blank = vapply(others, function(column) is_blank(column[row]), NA)
    )
  }
  words <- function(pattern) before + labelled(paste0("^(", pattern, ")\\W*$"))
  list(
    sums = if (is.null(tally)) sums else Map(`+`, tally$sums, sums),
    peaks = if (is.null(tally)) peaks else Map(pmax, tally$peaks, peaks),
    ends = list(or_else(tally$ends[[1]], end(1)), end(rows)),
    first_total = c(tally$first_total, before + totals)[1],
    total_words = utils::head(c(tally$total_words, words(total_words)), 2),
    mean_words = utils::head(c(tally$mean_words, words(mean_words)), 3)
  )
}

# A total may have been rounded after it was taken.
adds_up <- function(total, parts) (abs(total / parts - 1) < 1e-4) %in% TRUE

check_no_totals <- function(tally, source) {
  if (is.null(tally)) {
    return()
  }
  sums <- tally$sums
  # A category may be called "Total" or "Average" too, but not just once, at the foot of a table.
  words <- c(
    if (length(tally$total_words) == 1) tally$total_words,
    if (length(tally$mean_words) < 3 && sums$rows > 5) tally$mean_words
  )
  # Subtotals and a grand total each add up to all the rest.
  levels <- round(sums$totals / (sums$all - sums$totals))
  subtotals <- sums$total_rows <= sums$rows / 3 && any(
    levels %in% 1:3 & adds_up(sums$totals, levels * (sums$all - sums$totals)) &
      tally$peaks$totals == tally$peaks$all & tally$peaks$all > 1
  )
  labelled <- c(words[words == 1 | words > sums$rows - 5], if (subtotals) tally$first_total)
  if (length(labelled)) {
    refuse_totals(source, labelled[1], "name the column of its label in `text`.")
  }
  for (end in tally$ends) {
    # Among a few small counts one may be the sum of the rest by chance, so more is asked.
    unlike <- any(end$blank & sums$blanks == 1) & sums$nonzero > 2
    unlikely <- sums$nonzero > 5 & abs(end$values) == tally$peaks$all
    if (any(adds_up(end$values, sums$all - end$values) & (unlike | unlikely))) {
      refuse_totals(source, end$row, "move it in among the others.")
    }
  }
}

refuse_totals <- function(source, row, otherwise) {
  bad_input(
    "in ", source$label, ", row ", format_count(row), " looks like a row of totals or means.\n",
    "Remove it. If it is an observation, ", otherwise
  )
}
