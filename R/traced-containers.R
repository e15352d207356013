# Stand-ins that must act even when no argument is traced, because a traced value may lie in a list,
# come back from a function, or be assigned into a plain vector.

assigning <- function(original, of_null) {
  function(x, ..., value) {
    original(
      if (rewriting_helpers$.promotes(value, x, of_null)) as_traced(x) else x, ..., value = value
    )
  }
}

# `arrange` is what R does with a list of results, which it may leave as a list.
simplified <- function(results, arrange) {
  if (!any_traced(results)) {
    return(arrange(results))
  }
  slots <- arrange(lapply(results, slots_of))
  if (is.list(slots)) results else from_slots(slots)
}

as_simple_as <- function(results, simplify) {
  if (isFALSE(simplify) || length(results) == 0) {
    return(results)
  }
  simplified(results, function(values) simplify2array(values, higher = simplify == "array"))
}

as_elements <- function(x) if (is_traced(x)) as.list(x) else x

# A call that cannot be traced fails, and the user's handler must not pass that off as the
# function's value. Warnings count too, if it handles them.
noting_signals <- function(code, warnings = FALSE) {
  note <- function(signal) recording$caught <- or_else(recording$caught, reason_for(signal))
  outer <- recording$heeds_warnings
  on.exit(recording$heeds_warnings <- outer)
  recording$heeds_warnings <- outer || warnings
  withCallingHandlers(code, error = note, warning = function(w) if (warnings) note(w))
}

# Compiled code would read a traced value as numbers.
refusing_traced <- function(original) {
  function(...) {
    if (holds_traced(list(...))) untraceable("it passes a parameter to compiled code")
    original(...)
  }
}

# nolint start: object_name_linter.
container_stand_ins <- function() {
  c(
    lapply(mget(compiled_calls[1:4], baseenv()), refusing_traced),
    `[<-` = assigning(`[<-`, TRUE), `[[<-` = assigning(`[[<-`, FALSE),
    replace = function(x, list, values) assigning(`[<-`, TRUE)(x, list, value = values),
    ifelse = function(test, yes, no) traced_ifelse(test, yes, no),
    matrix = function(data = NA, ...) moved(data, matrix, ...),
    unlist = function(x, recursive = TRUE, use.names = TRUE) {
      flat <- unlist(x, recursive, use.names)
      if (!is.list(flat) || !any_traced(flat) || (!recursive && any(vapply(x, is.list, NA)))) {
        return(flat)
      }
      rearrange(function(slots) unlist(slots, use.names = use.names), x)
    },
    do.call = function(what, args, quote = FALSE, envir = parent.frame()) {
      do.call(if (is.character(what)) function_for(what, envir) else what, args, quote, envir)
    },
    sapply = function(X, FUN, ..., simplify = TRUE, USE.NAMES = TRUE) {
      f <- function_for(FUN, parent.frame())
      as_simple_as(
        sapply(as_elements(X), f, ..., simplify = FALSE, USE.NAMES = USE.NAMES), simplify
      )
    },
    vapply = function(X, FUN, FUN.VALUE, ..., USE.NAMES = TRUE) {
      f <- function_for(FUN, parent.frame())
      simplified(sapply(as_elements(X), f, ..., simplify = FALSE), function(values) {
        vapply(values, identity, outline(FUN.VALUE), USE.NAMES = USE.NAMES)
      })
    },
    mapply = function(FUN, ..., SIMPLIFY = TRUE) {
      as_simple_as(mapply(function_for(FUN, parent.frame()), ..., SIMPLIFY = FALSE), SIMPLIFY)
    },
    outer = function(X, Y, FUN = "*", ...) {
      traced_outer(X, Y, function_for(FUN, parent.frame()), ...)
    },
    apply = traced_apply, tapply = traced_tapply, ave = traced_ave,
    try = function(expr, ...) try(noting_signals(expr), silent = TRUE),
    tryCatch = function(expr, ...) {
      tryCatch(noting_signals(expr, any(...names() %in% c("warning", "condition"))), ...)
    }
  )
}

traced_outer <- function(X, Y, .f, ...) {
  shape <- attributes(outer(outline(X), outline(Y), function(x, y) numeric(length(x))))
  spread <- function(x, ...) if (is_traced(x)) moved(bare(x), rep, ...) else rep(unname(c(x)), ...)
  with_attributes(.f(spread(X, length(Y)), spread(Y, each = length(X)), ...), shape)
}
# nolint end
