# Values that were written as bounds, such as "<0.5", and the code that reads them as censored.

bound_pattern <- "^\\s*([<>]=?|\u2264|\u2265)\\s*[-+]?[.,]?[0-9]"

distinct_text <- function(x) {
  if (is.character(x) || is.factor(x)) as_labels(enc2utf8(unique(as.character(x[!is.na(x)]))))
}

without_marks <- function(text) trimws(gsub("[<>=\u2264\u2265]", "", text))

check_no_bounds <- function(x, code, family = NULL) {
  if (is.numeric(x)) {
    return()
  }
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
  if (length(numbers) && measured && !as_levels) {
    check_no_bounds(y, code)
    if (!all(numbers %in% 0:10) && length(numbers) > length(text) / 2) check_no_words(y, code)
  }
}

check_no_words <- function(y, code) {
  advice <- advice_on_text(y, code)
  if (!is.null(advice)) {
    bad_input(
      "`", deparse1(code), "` is mostly numbers, held as text.\n", advice,
      " If they are labels, use families = \"categorical\"."
    )
  }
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
# may have bounds on either side. `through` names an increasing function to apply to the numbers.
advice_on_bounds <- function(text, code, family = NULL, dec = NULL, in_part = FALSE,
                             through = NULL) {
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
    excluded <- has(paste(c("<[^=]|>=", marks("\u2265")), collapse = "|"))
    bounds <- suppressWarnings(as.numeric(read[grepl(bound_pattern, text)]))
    value <- if (all(bounds %% 1 == 0, na.rm = TRUE)) {
      call("-", value, excluded)
    } else {
      # Only bounds are rounded, so that a fraction among the counts is still refused.
      included <- call("ifelse", has(c(below, above)), call("floor", value), value)
      call("ifelse", excluded, call("-", call("ceiling", value), 1), included)
    }
  }
  if (!is.null(through)) value <- call(through, value)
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

# What to do with text that is numbers in part, if as.numeric() would lose some of it. Else NULL.
advice_on_text <- function(x, code, censorable = TRUE) {
  text <- setdiff(trimws(distinct_text(x)), c("", "NA"))
  is_number <- function(text) !is.na(suppressWarnings(as.numeric(text)))
  if (all(is_number(text)) || !any(grepl("^[-+]?[.,]?[0-9]|^[<>]", text))) {
    return(NULL)
  }
  reading <- reading_of_numbers(text)
  digits_of <- function(code) {
    if (length(reading$grouping)) code <- call("gsub", reading$grouping, "", code, fixed = TRUE)
    if (reading$comma) call("sub", ",", ".", code) else code
  }
  words <- text[!is_number(eval(digits_of(text), baseenv()))]
  if (length(words) == 0) {
    return(paste0(
      reading$doubt, "Convert it with ", deparse1(call("as.numeric", digits_of(code))), "."
    ))
  }
  loss <- paste0("as.numeric() would turn ", described(words[1]), " into NA, and lose those rows. ")
  if (!censorable) {
    return(paste0(loss, "Write it as a number first."))
  }
  at_least <- grepl("^[0-9.,]+ *[+]$", words[1])
  paste0(
    loss, if (at_least) {
      paste0("Write it as the bound \">=", sub(" *[+]$", "", words[1]), "\"")
    } else {
      "If it means beyond a limit, write that limit as a bound, like \"<0.5\" or \">100\""
    },
    ", and fit again for the code that takes bounds as censored values.",
    if (!at_least) " Write NA only if nothing is known of the value."
  )
}

# For a response such as log(conc) that cannot be worked out because a variable is text. Else NULL.
advice_on_response <- function(formula, data) {
  read <- function(code) {
    tryCatch(suppressWarnings(eval(code, data, environment(formula))), error = function(e) NULL)
  }
  response <- formula[[2]]
  if (length(formula) < 3 || !is.null(read(response))) {
    return(NULL)
  }
  for (code in lapply(all.vars(response), as.name)) {
    text <- distinct_text(read(code))
    rising <- is_call_to(response, c("log", "log2", "log10", "log1p", "sqrt")) &&
      identical(unname(as.list(response)[-1]), list(code))
    advice <- if (any(grepl(bound_pattern, text))) {
      paste0(
        "It has bounds", if (!rising) ", and the code below does not transform them", ". ",
        advice_on_bounds(text, code, through = if (rising) deparse1(response[[1]]))
      )
    } else {
      advice_on_text(text, code)
    }
    if (!is.null(advice)) {
      return(paste0("`", as.character(code), "` is text. ", advice))
    }
  }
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
