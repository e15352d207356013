# Stand-ins that must act even when no argument is traced, because a traced value may lie in a list,
# come back from a function, or be assigned into a plain vector.

assigning <- function(original) {
  # `[[<-` makes a list of NULL, and `[<-` a vector.
  is_vector <- function(x) if (is.null(x)) identical(original, `[<-`) else is.atomic(x)
  function(x, ..., value) {
    if (!is_traced(x) && !(is_traced(value) && is_vector(x))) {
      return(original(x, ..., value = value))
    }
    rearrange(function(slots) original(slots[[1]], ..., value = slots[[2]]), list(x, value))
  }
}

# `arrange` is what R does with a list of results, which it may leave as a list.
simplified <- function(results, arrange) {
  if (!any_traced(results)) {
    arrange(results)
  } else if (is.list(arrange(lapply(results, outline)))) {
    results
  } else {
    rearrange(arrange, results)
  }
}

as_simple_as <- function(results, simplify) {
  if (isFALSE(simplify) || length(results) == 0) {
    return(results)
  }
  simplified(results, function(values) simplify2array(values, higher = simplify == "array"))
}

as_elements <- function(x) if (is_traced(x)) as.list(x) else x

# R's apply() runs twice on the positions: to find the slices, and to arrange their results.
traced_apply <- function(X, MARGIN, FUN, ..., simplify = TRUE) { # nolint: object_name_linter.
  f <- match.fun(FUN)
  if (is.data.frame(X) || !simplify) {
    return(apply(X, MARGIN, f, ..., simplify = simplify))
  }
  cells <- with_attributes(X, NULL)
  results <- lapply(apply(positions_in(X), MARGIN, identity, simplify = FALSE), function(at) {
    f(with_attributes(cells[as.vector(at)], attributes(at)), ...)
  })
  simplified(results, function(values) {
    i <- 0
    apply(positions_in(X), MARGIN, function(slice) values[[i <<- i + 1]])
  })
}

# A call that cannot be traced fails, and the user's handler must not pass that off as the
# function's value. Warnings count too, if it handles them.
noting_signals <- function(code, warnings = FALSE) {
  note <- function(signal) recording$caught <- or_else(recording$caught, conditionMessage(signal))
  withCallingHandlers(code, error = note, warning = function(w) if (warnings) note(w))
}

# nolint start: object_name_linter.
container_stand_ins <- list(
  `[<-` = assigning(`[<-`), `[[<-` = assigning(`[[<-`),
  replace = function(x, list, values) assigning(`[<-`)(x, list, value = values),
  ifelse = function(test, yes, no) traced_ifelse(test, yes, no),
  unlist = function(x, ...) {
    flattened <- function(values) unlist(values, ...)
    if (is.list(x) && any_traced(x)) rearrange(flattened, x) else flattened(x)
  },
  sapply = function(X, FUN, ..., simplify = TRUE, USE.NAMES = TRUE) {
    f <- match.fun(FUN)
    as_simple_as(sapply(as_elements(X), f, ..., simplify = FALSE, USE.NAMES = USE.NAMES), simplify)
  },
  vapply = function(X, FUN, FUN.VALUE, ..., USE.NAMES = TRUE) {
    f <- match.fun(FUN)
    simplified(sapply(as_elements(X), f, ..., simplify = FALSE), function(values) {
      vapply(values, identity, outline(FUN.VALUE), USE.NAMES = USE.NAMES)
    })
  },
  mapply = function(FUN, ..., SIMPLIFY = TRUE) {
    f <- match.fun(FUN)
    as_simple_as(mapply(f, ..., SIMPLIFY = FALSE), SIMPLIFY)
  },
  apply = traced_apply,
  try = function(expr, ...) try(noting_signals(expr), silent = TRUE),
  tryCatch = function(expr, ...) {
    tryCatch(noting_signals(expr, any(...names() %in% c("warning", "condition"))), ...)
  }
)
# nolint end
