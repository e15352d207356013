# The model's variables in rows that were not fitted. R would work a term out from those rows alone,
# so that cut(x, 3) got other cuts. Such a term is worked out beside some of the fitted rows.

# It also has the variables in `also`.
new_frame <- function(fit, newdata, needed, also = NULL) {
  check_newdata(newdata)
  joint <- attr(fit$model, "terms")
  places <- unlist(lapply(fit$predictors[needed], function(one) places_in(joint, one$terms)))
  places <- setdiff(c(places, places_among(joint, also)), 1)
  formula <- Reduce(function(a, b) call("+", a, b), variables_of(joint)[places], 1)
  terms <- stats::terms(stats::as.formula(call("~", formula), environment(joint)))
  attr(terms, "predvars") <- attr(joint, "predvars")[c(1, 1 + places)]
  newdata <- with_plain_columns(newdata, fit$units)
  levels <- fit$xlevels[names(fit$xlevels) %in% names(fit$model)[places]]
  shifted <- any(c(names(fit$predictors)[1], facts_of(fit$family)$like_main) %in% needed)
  offset <- if (shifted && "(offset)" %in% names(fit$model)) fit$call$offset
  blaming(
    {
      written <- c(variables_of(terms), if (is.language(offset)) offset)
      lapply(written, check_in_newdata, names(newdata))
      frame <- eval(as.call(c(
        quote(stats::model.frame), quote(for_new_rows(terms, fit, newdata)), quote(newdata),
        na.action = stats::na.pass, offset = list(code_for_new_rows(offset, fit, newdata))
      )))
      frame <- with_plain_columns(frame, time_units(fit$model))
      for (name in names(levels)) frame[[name]] <- in_levels(frame[[name]], levels[[name]], name)
      numbers <- setdiff(names(fit$model)[places], names(levels))
      given <- numbers[!vapply(frame[numbers], function(x) all(is.na(x)), NA)]
      stats::.checkMFClasses(attr(joint, "dataClasses")[given], frame)
      for (name in setdiff(numbers, given)) mode(frame[[name]]) <- mode(fit$model[[name]])
      if (is.data.frame(newdata) && nrow(frame) != nrow(newdata)) stop("it lacks the variables")
      frame
    },
    "`newdata` does not suit the model", "Give each of its variables, as in the data."
  )
}

check_newdata <- function(newdata) {
  if (!is.list(newdata)) {
    bad_input("`newdata` must be a data frame, not ", described(newdata), ".\nUse data.frame().")
  }
}

# model.frame() would take a misspelt column from the workspace.
check_in_newdata <- function(variable, columns) {
  if (!any(all.vars(variable) %in% columns)) stop("it lacks `", deparse1(variable), "`")
}

in_levels <- function(values, levels, name) {
  result <- factor(values, levels, exclude = NULL)
  new <- which(is.na(result) & !is.na(values))
  if (length(new)) stop("`", name, "` has the new level \"", values[new[1]], "\"")
  result
}

# The terms, with values in place of the code that `newdata` alone would get wrong.
for_new_rows <- function(terms, fit, newdata) {
  code <- as.list(or_else(attr(terms, "predvars"), attr(terms, "variables")))[-1]
  code <- Map(code_for_new_rows, variables_of(terms), list(fit), list(newdata), code)
  structure(terms, predvars = as.call(c(quote(list), code)))
}

# One of the variables of the fit's model frame.
variable_in <- function(variable, fit, newdata) {
  check_in_newdata(variable, names(newdata))
  joint <- attr(fit$model, "terms")
  newdata <- with_plain_columns(newdata, fit$units)
  code <- attr(joint, "predvars")[[1 + places_among(joint, list(variable))]]
  eval(code_for_new_rows(variable, fit, newdata, code), newdata, environment(joint))
}

# `code`, or else the variable's values.
code_for_new_rows <- function(variable, fit, newdata, code = variable) {
  known <- if (is.call(variable)) fit[["companions"]][[deparse1(variable)]]
  if (is.null(known)) {
    return(code)
  }
  scope <- environment(fit$terms)
  lapply(lapply(names(known$rows), as.name), check_in_newdata, names(newdata))
  rows <- as_table(Map(typed_like, .subset(newdata, names(known$rows)), known$rows))
  if (is_fitted_data(rows, known, scope)) {
    return(eval(known$code, rows, scope))
  }
  if (!length(rows) || !is_steady_beside(known$code, rows, known$rows, known$values, scope)) {
    refuse_other_rows(variable)
  }
  values <- eval(known$code, bind_rows(rows, known$rows), scope)
  own <- seq_len(nrow(rows))
  if (length(dim(values)) == 2) values[own, , drop = FALSE] else values[own]
}

refuse_other_rows <- function(variable) {
  bad_input(
    "`", deparse1(variable), "` depends on other rows, so new rows would not get values that ",
    "match the fitted ones.\nWrite it with numbers, as in cut(x, c(0, 5, 10)), or store it as a ",
    "column of the data and fit that."
  )
}

is_fitted_data <- function(rows, known, scope) {
  same <- function(new, old) same_values(as_rows(new)[known$places, ], as_rows(old))
  nrow(rows) == known$count && all(unlist(Map(same, rows, known$rows))) &&
    same(value_in(known$code, rows, scope), known$values)
}

# Labels take the fitted levels, so that as.integer() gives the same codes.
typed_like <- function(new, fitted) {
  if (is.factor(fitted)) {
    factor(new, union(levels(fitted), as.character(new)), ordered = is.ordered(fitted))
  } else if (is.character(fitted)) {
    as.character(new)
  } else if (is.factor(new)) {
    utils::type.convert(as.character(new), as.is = TRUE)
  } else {
    new
  }
}

# Unlike list2DF(), it takes a matrix for one column.
as_table <- function(columns) {
  count <- if (length(columns)) NROW(columns[[1]]) else 0L
  structure(columns, class = "data.frame", row.names = .set_row_names(count))
}

# With this many, a cut that new rows move is seen to move, unless it passes under 0.1% of the rows.
companion_count <- 1000

# For each variable that may read other rows: its `code`, and some `rows` of what it reads, with
# their `places` among the data's `count` and their `values`. NULL if there is no such variable.
companions_of <- function(frame, data, offset) {
  terms <- attr(frame, "terms")
  if (!"(offset)" %in% names(frame)) offset <- NULL
  written <- c(variables_of(terms), list(offset))
  code <- c(as.list(attr(terms, "predvars"))[-1], list(offset))
  doubtful <- Filter(function(j) {
    may_read_other_rows(written[[j]], code[[j]], data, if (j < length(code)) .subset2(frame, j))
  }, which(vapply(written, is.call, NA) & seq_along(written) > 1))
  if (length(doubtful)) {
    found <- leaving_stream(lapply(code[doubtful], companions_in, data, environment(terms)))
    stats::setNames(found, vapply(written[doubtful], deparse1, ""))
  }
}

may_read_other_rows <- function(written, code, data, value) {
  if (is_call_to(code, c("factor", "as.factor")) && length(code) == 2) {
    # New rows are matched by their labels.
    return(may_read_other_rows(written[[2]], code[[2]], data, NULL))
  }
  lacks_constants <- identical(written, code) && is_call_to(code, basis_kinds)
  # Labels are compared as text unless they have the fitted order.
  has_order <- is.call(code) && any(vapply(all.vars(code), function(x) is.ordered(data[[x]]), NA))
  # A difference of times says what its units are, and is converted to the fitted ones.
  lacks_constants || has_order ||
    !is_plainly_rowwise(code, if (!inherits(value, "difftime")) data)
}

companions_in <- function(code, data, scope) {
  code <- with_scales_known(with_summaries_known(code, data, scope), data, scope)
  value <- value_in(code, data, scope)
  names <- all.vars(code)
  if (any(names %in% names(data))) names <- intersect(names, names(data))
  inputs <- lapply(stats::setNames(nm = names), function(name) {
    value_in(as.name(name), data, scope)
  })
  is_column <- function(x) !is.function(x) && !is.data.frame(x) && NROW(x) == NROW(value)
  inputs <- as_table(Filter(is_column, inputs))
  has_ends <- function(x) is.atomic(x) && !is.complex(x)
  places <- anchor_places(Filter(has_ends, c(inputs, list(value))))
  if (any(c("factor", "as.factor", "ordered") %in% all.names(code))) {
    places <- with_codes(places, inputs)
  }
  places <- sort(union(places, evenly_spaced(NROW(value), companion_count)))
  values <- if (length(dim(value)) == 2) value[places, , drop = FALSE] else value[places]
  list(
    code = code, rows = as_table(inputs[places, , drop = FALSE]), places = places,
    count = NROW(value), values = unname(as_rows(values))
  )
}

# R keeps the centre and scale only where scale() is the whole term.
with_scales_known <- function(code, data, scope) {
  if (!is.call(code) || !"scale" %in% all.names(code) || defines(code)) {
    return(code)
  }
  for (k in which(vapply(code, is.call, NA))) {
    code[k] <- list(with_scales_known(code[[k]], data, scope))
  }
  found <- if (is_call_to(code, "scale")) attributes(value_in(code, data, scope))
  constants <- list(center = found[["scaled:center"]], scale = found[["scaled:scale"]])
  if (length(unlist(constants)) == 0) {
    return(code)
  }
  as.call(c(quote(base::scale), basis_in(code)$x, lapply(constants, or_else, FALSE)))
}
