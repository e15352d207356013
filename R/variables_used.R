# The variables of a regression as the user gave them, in the rows that were fitted.

# `also` names further columns of the data, or is TRUE for all.
variables_used <- function(fit, also = NULL) {
  frame <- check_in_memory(fit)$model
  sources <- c(variables_of(attr(frame, "terms")), fit$call$weights, fit$call$offset)
  names <- unique(unlist(lapply(sources, all.vars)))
  found <- variables_in_data(fit, names, also)
  if (!is.null(found)) {
    return(found)
  }
  needed <- setdiff(names, setdiff(all.vars(fit$call$weights), names(frame)))
  lost <- setdiff(needed, names(frame))
  if (length(lost)) {
    bad_input(
      "the fit does not hold `", lost[1], "` itself, and its `data` have changed or cannot be ",
      "found.\nFit it again, and keep the data as they are."
    )
  }
  structure(frame[needed], terms = NULL, na.action = NULL)
}

# NULL unless the data still give the fit's model frame.
variables_in_data <- function(fit, names, also = NULL) {
  tryCatch(read_again(fit, names, also), error = function(e) NULL)
}

read_again <- function(fit, names, also) {
  scope <- environment(fit$terms)
  data <- with_plain_columns(eval(fit$call$data, scope))
  read <- function(expression) eval(expression, data, scope)
  count <- NROW(read(fit$terms[[2]]))
  rows <- stats::setNames(seq_len(count), if (is.data.frame(data)) row.names(data))
  if (!is.null(fit$call$subset)) rows <- rows[read(fit$call$subset)]
  omitted <- attr(fit$model, "na.action")
  if (length(omitted)) rows <- rows[-omitted]
  used <- function(x) if (length(dim(x)) == 2) x[rows, , drop = FALSE] else x[rows]
  sources <- as.list(attr(attr(fit$model, "terms"), "predvars"))[-1]
  # Proportions were turned into counts, so they cannot be compared.
  compared <- setdiff(seq_along(sources), if (has_trials(fit)) 1)
  same <- function(j) is_same_column(used(read(sources[[j]])), fit$model[[j]])
  if (length(rows) != nrow(fit$model) || !all(vapply(compared, same, NA))) {
    return(NULL)
  }
  names <- union(names, if (isTRUE(also)) names(data) else intersect(also, names(data)))
  values <- lapply(stats::setNames(nm = names), function(name) {
    if (name %in% names(data)) data[[name]] else get0(name, scope)
  })
  values <- lapply(Filter(function(x) !is.function(x) && NROW(x) == count, values), used)
  structure(values, class = "data.frame", row.names = attr(fit$model, "row.names"))
}

is_same_column <- function(given, fitted) {
  plain <- function(x) if (is.factor(x)) as.character(x) else as.vector(unclass(x))
  isTRUE(all.equal(plain(given), plain(fitted)))
}

# A variable's values in the rows that were fitted, or a constant of the formula. NULL if unknown.
fitted_variable <- function(name, fit) {
  if (!is.null(fit[["source"]])) {
    return(NULL)
  }
  values <- fit$model[[name]]
  if (is.null(values)) {
    found <- variables_in_data(fit, name)
    values <- if (!is.null(found)) or_else(found[[name]], get0(name, environment(fit$terms)))
  }
  if (is.null(dim(values)) && !(is.atomic(values) && anyNA(values))) values
}
