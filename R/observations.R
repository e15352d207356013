# Takes data as users hold them. The values themselves are checked by the core, as it reads them.
as_observations <- function(x, family, weights, drop_missing, truncation = NULL) {
  if (!is.double(x) || !is.null(attributes(x))) x <- as_values(x, "x", family, data_as_typed())
  if (!is.null(weights)) {
    weights <- as_values(weights, "weights")
    if (length(weights) != NROW(x)) {
      bad_input(
        "`weights` has ", length(weights), " values, but `x` has ", NROW(x),
        ".\nGive one weight for each value."
      )
    }
  }
  list(
    x = x, weights = weights, na.rm = check_flag(drop_missing, "na.rm"),
    truncation = if (!is.null(truncation)) check_truncation(truncation)
  )
}

check_truncation <- function(truncation) {
  if (!is.numeric(truncation) || length(truncation) != 2 || !isTRUE(diff(c(truncation)) > 0)) {
    bad_input(
      "`truncation` must be two increasing numbers, c(lower, upper), not ",
      if (is.numeric(truncation)) deparse1(utils::head(truncation)) else described(truncation),
      ".\nUse -Inf or Inf for a side with no limit."
    )
  }
  if (any(is.finite(truncation))) as.double(truncation)
}

check_surv <- function(x, name) {
  columns <- c(right = 2L, left = 2L, interval = 3L, counting = 3L)[as.character(attr(x, "type"))]
  if (!typeof(x) %in% c("double", "integer") || !identical(unname(columns), ncol(x))) {
    bad_input(
      "`", name, "` is a Surv of type ", described(attr(x, "type")),
      ", which has no single distribution.\n",
      "Give the event as a logical, like Surv(time, status == \"dead\")."
    )
  }
  x
}

# `code` is how the user would write the values.
as_values <- function(x, name, family = NULL, code = as.name(name)) {
  if (!is.null(family) && is.list(family$spec) && family$support == "levels") {
    return(level_codes(x, name, family))
  }
  if (inherits(x, "Surv") && !is.null(family)) {
    return(check_surv(x, name))
  }
  as_numbers(x, name, family, code)
}

as_numbers <- function(x, name, family, code) {
  if (is_source(x)) {
    bad_input(
      "`", name,
      "` is a source, and this needs the values in memory.\n",
      "Give it to fit_mle() or sufficient_stats()."
    )
  }
  if (is.table(x) && !is.null(family)) {
    bad_input(
      "`x` is a table of frequencies.\n",
      "Give the values as `x` and the table as `weights`: as.numeric(names(x)), weights = x."
    )
  }
  if (length(dim(x)) > 1) {
    columns <- prod(dim(x)[-1])
    if (columns != 1) {
      bad_input("`", name, "` has ", columns, " columns.\nGive the one column to use.")
    }
    if (is.data.frame(x)) {
      return(as_values(x[[1]], name, family, call("[[", code, 1)))
    }
  }
  if (may_be_censored(x, family)) check_no_bounds(x, code, family)
  if (is.factor(x)) {
    return(as_outcomes(x, name, family, code))
  }
  if (inherits(x, c("integer64", "difftime"))) x <- as.double(without_integer64(x))
  if (!is.numeric(x) && !is.logical(x)) {
    bad_input(
      "`", name, "` must hold numbers, but it is ", if (is.character(x)) "text" else described(x),
      ".\n", remedy_for_values(x, code, family)
    )
  }
  x
}

# Weights come with no family, and two outcomes may have any labels.
may_be_censored <- function(x, family) {
  !is.null(family) && !(nlevels(x) == 2 && counts_successes(family))
}

remedy_for_values <- function(x, code, family) {
  if (is.character(x) && length(x) == 1) {
    "If it names a file, use from_file()."
  } else if (is.atomic(x)) {
    or_else(
      advice_on_text(x, code, !is.null(family)),
      "Convert it with as.numeric(), or with factor() if it holds two outcomes."
    )
  } else {
    "Give the values themselves, as one vector."
  }
}

# As in glm(), the second level is a success.
as_outcomes <- function(x, name, family, code) {
  if (is.null(family) || !counts_successes(family)) {
    bad_input(
      "`", name,
      "` is a factor, which suits only the bernoulli, ordinal and categorical families.\n",
      or_else(
        advice_on_text(x, code, !is.null(family)),
        paste0("If its labels are numbers, use as.numeric(as.character(", name, ")).")
      )
    )
  }
  if (nlevels(x) != 2) {
    bad_input(
      "`", name, "` must be a factor with two levels, but it has ", nlevels(x),
      ".\nSay which level is a success, like ", name, " == ", described(rev(levels(x))[1]), "."
    )
  }
  as.integer(x) - 1L
}
