# Checks of arguments that several functions share. Each returns the value in its plain form.

is_number <- function(value) is.numeric(value) && length(value) == 1 && !is.na(value)

or_else <- function(x, blank) if (is.null(x)) blank else x

check_given <- function(absent, name, example) {
  if (absent) bad_input("`", name, "` is missing.\nGive ", example, ".")
}

# For an argument that would be ignored without another.
check_needs <- function(idle, name, other) {
  if (idle) bad_input("`", name, "` has no use without ", other, ".\nAdd that, or leave it out.")
}

check_flag <- function(value, name) {
  if (!is.logical(value) || length(value) != 1 || is.na(value)) {
    bad_input("`", name, "` must be TRUE or FALSE, not ", described(value), ".")
  }
  value
}

check_string <- function(value, name) {
  if (!is.character(value) || length(value) != 1 || is.na(value)) {
    bad_input("`", name, "` must be one string, not ", described(value), ".")
  }
  value
}

check_name <- function(value, name) {
  if (!nzchar(check_string(value, name))) bad_input("`", name, "` is empty.\nGive a column's name.")
  value
}

check_installed <- function(package, what) {
  if (!requireNamespace(package, quietly = TRUE)) {
    bad_input(what, " needs the ", package, " package.\nInstall it.")
  }
}

check_whole <- function(value, name, lowest, highest, several = FALSE) {
  usable <- is.numeric(value) && (length(value) == 1 || (several && length(value) > 0))
  if (usable) {
    value <- as.double(value)
    bad <- is.na(value) | value < lowest | value > highest | value != floor(value)
    if (!any(bad)) {
      return(value)
    }
    value <- value[bad][1]
  }
  bad_input(
    "`", name, "` must be ", if (several) "whole numbers" else "one whole number", " from ",
    format_count(lowest), " to ", format_count(highest), ", not ", described(value), "."
  )
}

check_level <- function(level) {
  if (!is_number(level) || level <= 0 || level >= 1) {
    bad_input(
      "`level` must be one number between 0 and 1, not ", described(level),
      ".\nFor a 95% interval, use 0.95."
    )
  }
  as.double(level)
}

check_probs <- function(probs) {
  bad <- if (is.numeric(probs)) which(is.na(probs) | probs <= 0 | probs >= 1)
  if (!is.numeric(probs) || length(probs) == 0 || length(bad)) {
    bad_input(
      "`probs` must be numbers between 0 and 1, not ",
      described(if (length(bad)) probs[bad[1]] else probs), "."
    )
  }
  as.double(probs)
}

check_choice <- function(value, name, choices, several = FALSE, or = NULL) {
  if (is.character(value) && (length(value) == 1 || (several && length(value) > 0))) {
    found <- ifelse(value %in% choices, match(value, choices), match(tolower(value), choices))
    if (!anyNA(found)) {
      return(choices[unique(found)])
    }
    value <- value[is.na(found)][1]
  }
  bad_input(
    "`", name, if (is.null(value)) "` is missing" else paste("` cannot be", described(value)),
    ".\nUse one of: ", toString(c(paste0("\"", choices, "\""), if (!is.null(or)) paste("or", or))),
    "."
  )
}

check_dots_empty <- function(...) {
  if (...length() > 0) refuse_argument(...names()[1], names(formals(sys.function(sys.parent()))))
}

refuse_argument <- function(name, known) {
  if (identical(name, "threshold") && "family" %in% known) {
    bad_input(
      "`threshold` is for one sample in memory.\nFor a regression, a source or groups, give the ",
      "excesses pmax(y - threshold, 0) the family zero_hurdle(\"gpd\")."
    )
  }
  named <- isTRUE(nzchar(name, keepNA = TRUE))
  bad_input(
    if (named) paste0("there is no argument `", name, "`") else "there is one argument too many",
    ".\nThe arguments are ", backticked(setdiff(known, "...")), "."
  )
}

# The positions among `names` of parameters that were given by name or by number.
check_parm <- function(parm, names, several = TRUE) {
  found <- if (is.character(parm)) {
    match(parm, names)
  } else if (is.numeric(parm)) {
    match(parm, seq_along(names))
  }
  if (length(found) == 0 || anyNA(found) || (!several && length(found) > 1)) {
    bad_input(
      "`parm` must name ", if (several) "estimated parameters" else "one estimated parameter",
      ", not ", described(if (anyNA(found)) parm[is.na(found)][1] else parm), ".\n",
      if (length(names)) paste0("Choose from ", backticked(names), ".") else "Leave one free."
    )
  }
  found
}

check_fit <- function(fit, name = "fit") {
  if (!missing(fit) && inherits(fit, "fisherlik_transform")) {
    bad_input(
      "`", name,
      "` holds functions of a fit's parameters, and this needs the parameters themselves.\n",
      "Use confint() on it, with any `method`, or write the model in those functions."
    )
  }
  if (missing(fit) || !inherits(fit, "fisherlik_fit")) {
    bad_input(
      "`", name, "` must be a fit", if (!missing(fit)) paste(", not", described(fit)),
      ".\nMake one with fit_mle() or bernoulli_mle()."
    )
  }
  check_format(fit, name)
}

# Parameter values, given as a named list or vector, as a named double vector.
check_values <- function(values, name, allowed) {
  if (length(values) == 0) {
    return(numeric())
  }
  labels <- names(values)
  if (!(is.list(values) || is.numeric(values)) || is.null(labels) || !all(nzchar(labels))) {
    bad_input(
      "`", name, "` must be a list of named values, not ", described(values),
      ".\nWrite it like list(", allowed[length(allowed)], " = 1)."
    )
  }
  check_value_names(labels, name, allowed)
  for (label in labels) {
    if (!is_number(values[[label]])) {
      bad_input(
        "`", name, "$", label, "` must be one number, not ", described(values[[label]]), "."
      )
    }
  }
  vapply(as.list(values)[allowed[allowed %in% labels]], as.double, 0)
}

check_value_names <- function(labels, name, allowed) {
  unknown <- labels[!labels %in% allowed]
  if (length(unknown)) {
    bad_input(
      "`", name, "` names `", unknown[1], "`, which is not a parameter here.\nChoose from ",
      backticked(allowed), "."
    )
  }
  if (anyDuplicated(labels)) {
    bad_input("`", name, "` names `", labels[duplicated(labels)][1], "` twice.\nGive it once.")
  }
}
