# Values that were written as bounds, such as "<0.5", and the code that reads them as censored.

bound_pattern <- "^\\s*([<>]=?|\u2264|\u2265)\\s*[-+]?[.,]?[0-9]"

distinct_text <- function(x) {
  if (is.character(x) || is.factor(x)) as_labels(enc2utf8(unique(as.character(x[!is.na(x)]))))
}

without_marks <- function(text) trimws(gsub("[<>=\u2264\u2265]", "", text))

check_no_bounds <- function(x, code, family = NULL) {
  bound <- grep(bound_pattern, distinct_text(x), value = TRUE)[1]
  if (!is.na(bound)) {
    bad_input(
      "`", deparse1(code), "` is ", if (is.factor(x)) "a factor" else "text", ", with bounds such ",
      "as ", described(bound), " in place of numbers.\n",
      advice_on_bounds(distinct_text(x), code, family)
    )
  }
}

# Measurements with some bounds among them would otherwise be ranked as categories. A factor of
# small counts, such as "0", "1" and ">1", may well be meant so.
check_not_measurements <- function(y, code, families) {
  text <- distinct_text(y)
  numbers <- if (length(text)) stats::na.omit(as_number(chartr(",", ".", text), "."))
  measured <- !all(numbers %in% 0:10) || is.character(y)
  as_levels <- is.ordered(y) || length(text) < 3 || any(families %in% level_families)
  if (length(numbers) && measured && !as_levels) check_no_bounds(y, code)
}

check_no_bounds_in_file <- function(column, cell, present, absent, kind) {
  if (kind != "logical" && grepl(bound_pattern, as_labels(cell))) {
    refuse_cell(
      column, "numbers, but row ", format_count(column$before + match(cell, column$cells)),
      " has the bound ", described(cell), ".\nGive from_file() text = ", described(column$name),
      ", and write a formula with the response below.\n",
      advice_on_bounds(as_labels(c(present, absent[!is.na(absent)])), as.name(column$name),
        dec = if (kind %in% c(".", ",")) kind, in_part = TRUE
      )
    )
  }
}

# The data, as the user wrote them in the call. A value that do.call() put there has no name, and
# R would cut short a message that repeated a long expression.
data_as_typed <- function() {
  frame <- user_frame()
  if (!identical(names(formals(sys.function(frame)))[1], "x")) {
    return(quote(x))
  }
  code <- eval(quote(substitute(x)), sys.frame(frame))
  if (is.language(code) && nchar(deparse1(code)) <= 100) code else quote(x)
}

# The end of a message, with a Surv() of `code`. If `text` is only `in_part` of the values, the rest
# may have bounds on either side.
advice_on_bounds <- function(text, code, family = NULL, dec = NULL, in_part = FALSE) {
  text <- unique(text)
  marks <- function(...) Filter(function(mark) any(grepl(mark, text, fixed = TRUE)), c(...))
  below <- union(if (in_part) "<", marks("<", "\u2264"))
  above <- union(if (in_part) ">", marks(">", "\u2265"))
  pattern <- function(marks) {
    if (length(marks) == 1) marks else paste0("[", paste(marks, collapse = ""), "]")
  }
  has <- function(marks) call("grepl", pattern(marks), code)
  reading <- reading_of_numbers(without_marks(text), dec)
  digits_of <- function(code) {
    digits <- call("gsub", pattern(c(below, above, marks("="), reading$grouping)), "", code)
    if (reading$comma) call("sub", ",", ".", digits) else digits
  }
  # Words such as "ND" may be bounds too, and as.numeric() would lose those rows.
  read <- eval(digits_of(text), baseenv())
  words <- text[is.na(suppressWarnings(as.numeric(read))) & !trimws(text) %in% c("", "NA")]
  value <- call("as.numeric", digits_of(code))
  # A count below 5 is at most 4, and one of at least 5 is above 4.
  if (isTRUE(family$support %in% c("counts", "successes"))) {
    value <- call("-", value, has(paste(c("<[^=]|>=", marks("\u2265")), collapse = "|")))
  }
  arguments <- if (length(above) == 0) {
    list(value, call("!", has(below)), type = "left")
  } else if (length(below) == 0) {
    list(value, call("!", has(above)))
  } else {
    list(
      call("ifelse", has(below), NA, value), call("ifelse", has(above), NA, value),
      type = "interval2"
    )
  }
  paste0(
    if (length(words)) {
      paste0("First write ", described(words[1]), " as a number, a bound or NA. ")
    },
    reading$doubt, "To take the bounds as censored values, fit ",
    deparse1(as.call(c(quote(survival::Surv), arguments))), "."
  )
}

# Whether these numbers have a decimal `comma`, what marks their thousands, and any `doubt` of that.
reading_of_numbers <- function(text, dec = NULL) {
  shown <- marks_shown(text)
  commas <- any(grepl(",", text, fixed = TRUE))
  comma <- commas && if (is.null(dec)) shown[[","]] > 0 else dec == ","
  # Beside decimal commas, a point that cannot mark thousands is a decimal point too.
  points <- comma && shown[["."]] == 0 && any(grepl(".", text, fixed = TRUE))
  list(
    comma = comma, grouping = c(if (commas && !comma) ",", if (points) "."),
    doubt = if (commas && is.null(dec) && all(shown == 0)) {
      "Check that the commas mark thousands, as this assumes. "
    } else if (points && any(grepl("[.][0-9]{3}$", text))) {
      "Check that the points mark thousands, as this assumes. "
    }
  )
}
