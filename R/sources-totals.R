# A row of totals or means would pass for an observation. Its label or its sums give it away.

total_words <- "(grand |sub-?)?totals?|sums?|summe|(ins)?gesamt(summe)?|totaal|totale|somme|suma"
mean_words <- "mean|average|avg|median|count|std?[. ]*dev|mittelwert|moyenne|promedio"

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
    first_total = utils::head(c(tally$first_total, before + totals), 1),
    running = or_else(tally$running, first_running_total(data, tally, before)),
    total_words = utils::head(c(tally$total_words, words(total_words)), 2),
    mean_words = utils::head(c(tally$mean_words, words(mean_words)), 6)
  )
}

# A row in the midst of the others is taken for a total if it is exactly the sum of so many before
# it, and so many times the largest of them. Heavy-tailed counts do that once in some thousands of
# files.
running_total <- c(parts = 10, times = 4, digits = 7)

# The first such row in a block, or NULL. It finds the first of several subtotals too.
first_running_total <- function(data, tally, before) {
  for (j in which(vapply(data, is.double, NA))) {
    largest <- c(tally$peaks$all[j], 0)[1]
    x <- data[[j]]
    if (max(x, -min(x, 0, na.rm = TRUE), na.rm = TRUE) <= running_total[["times"]] * largest) next
    x[is.na(x)] <- 0
    earlier <- function(running, start) c(start, running[-length(running)])
    sums <- c(tally$sums$all[j], 0)[1] + earlier(cumsum(x), 0)
    found <- which(
      abs(x / sums - 1) < 10^-running_total[["digits"]] &
        abs(x) > running_total[["times"]] * pmax(earlier(cummax(abs(x)), 0), largest) &
        c(tally$sums$nonzero[j], 0)[1] + cumsum(x != 0) > running_total[["parts"]]
    )
    if (length(found)) {
      return(before + found[1])
    }
  }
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
    if (length(tally$mean_words) < min(sums$rows / 5, 6)) utils::head(tally$mean_words, 1)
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
  if (!is.null(tally$running)) refuse_totals(source, tally$running, "move it to the top.")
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
