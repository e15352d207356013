# Numbers for printouts, at the precision that their uncertainty supports.

format_count <- function(n) {
  format(n, big.mark = ",", scientific = n > 1e16, trim = TRUE, digits = 15)
}

format_percent <- function(share) paste0(format(100 * share, trim = TRUE, digits = 10), "%")

# Shows each value down to the second digit of `uncertainty`.
format_to <- function(values, uncertainty) {
  if (!is.finite(uncertainty) || uncertainty <= 0) {
    return(vapply(values, format, "", digits = 4))
  }
  last_place <- floor(log10(uncertainty)) - 1
  vapply(values, function(value) {
    if (!is.finite(value) || value == 0) {
      return(format(value))
    }
    first_place <- floor(log10(abs(value)))
    digits <- min(max(first_place - last_place, 0), 15)
    if (first_place < -4 || first_place > 14 || last_place > 3) {
      sprintf("%.*e", digits, value)
    } else {
      sprintf("%.*f", max(digits - first_place, 0), value)
    }
  }, "")
}

# `table` has the columns estimate, standard error, lower limit and upper limit. The dots are
# further columns of text.
print_estimates <- function(table, headings, ...) {
  rows <- vapply(seq_len(nrow(table)), function(i) {
    row <- table[i, 1:4]
    text <- format_to(row, if (is.finite(row[2])) row[2] else (row[4] - row[3]) / 4)
    c(text[1:2], if (all(is.na(row[3:4]))) "NA" else paste(text[3], "to", text[4]))
  }, character(3))
  print_table(cbind(matrix(t(rows), ncol = 3, dimnames = list(rownames(table), headings)), ...))
  for (reason in unique(attr(table, "reasons"))) writeLines(c("", strwrap(paste("NA:", reason))))
}

print_table <- function(text) {
  cells <- apply(rbind(colnames(text), text), 2, format, justify = "right")
  labels <- format(c("", if (is.null(rownames(text))) rep("", nrow(text)) else rownames(text)))
  writeLines(paste(labels, apply(cells, 1, paste, collapse = "  ")))
}

format_values <- function(values, digits = 4) {
  toString(
    paste(
      names(values), "=",
      vapply(values, function(value) toString(format(value, digits = digits), 40), "")
    )
  )
}

counted <- function(n, noun) paste0(format_count(n), " ", noun, if (format_count(n) != "1") "s")

# The names that the user gave to these items, and `labels` for the rest.
names_or <- function(items, labels) {
  if (is.null(names(items))) unname(labels) else ifelse(nzchar(names(items)), names(items), labels)
}
