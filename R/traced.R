# A traced value stands for a numeric vector while the user's function is recorded. It holds no
# numbers, only the slots on the tape where they will be, with the vector's own attributes. Indexing
# and joining therefore use R's own functions on the slots. Slot 0 holds the number 0.
#
# It is an external pointer, so that code which cannot be traced fails and does not misread it. The
# core does the usual steps by itself, and gives NULL for one that needs R's rules. The
# commonest call it with no wrapper, because a loop's time is that of its R calls.

# The `tape` that is being written, whether it is under `audit`, an error that the user's own
# handler has `caught`, whether that `heeds_warnings`, the `slack` in R's own value, a call that
# was `slopeless`, and for a family's function of one row, the `path` that is being taken.
recording <- list2env(list(audit = FALSE, heeds_warnings = FALSE), parent = emptyenv())

new_traced <- function(slots) core_traced(recording$tape, slots)

is_traced <- function(x) inherits(x, "fisherlik_traced")

any_traced <- function(values) core_trace_mix(values) != 0

is_plain_list <- function(x) is.list(x) && !is.object(x)

holds_traced <- function(x) {
  is_traced(x) || is_plain_list(x) && (any_traced(x) || any(vapply(x, holds_traced, NA)))
}

untraceable <- function(...) stop(errorCondition(paste0(...), class = "fisherlik_untraceable"))

# See core_trace_is() for the `quality`.
traced_is <- function(x, quality) is_traced(x) && core_trace_is(recording$tape, x, quality)

# Plain numbers of the same length and attributes, on which R's own function gives a result's shape.
outline <- function(x) if (is_traced(x)) core_outline(recording$tape, x) else x

positions_in <- function(x) `attributes<-`(seq_len(length(x)), attributes(outline(x)))

has_own_arithmetic <- function(x) {
  has_method <- function(f, class) !is.null(utils::getS3method(f, class, optional = TRUE))
  classes <- setdiff(oldClass(x), c("ts", "mts", "matrix", "array", "table"))
  isS4(x) || any(
    vapply(classes, function(class) has_method("Ops", class) || has_method("+", class), NA)
  )
}

check_traceable <- function(x) {
  if (!is.numeric(x) && !is.logical(x) || is.object(x) && has_own_arithmetic(x)) {
    untraceable("it mixes the parameters with ", described(x))
  }
  x
}

with_attributes <- function(x, attributes) {
  if (!is_traced(x)) {
    return(`attributes<-`(x, attributes))
  }
  slots <- outline(x)
  unchanged <- is.null(c(attributes, attributes(slots)))
  if (unchanged) x else new_traced(`attributes<-`(slots, attributes))
}

bare <- function(x) with_attributes(if (is_traced(x)) x else check_traceable(x), NULL)

recycled <- function(x, size) {
  if (length(x) == size) x else moved(x, rep_len, size)
}

# An operand with no attributes, and one element or `size`. R recycles each operand against the
# longest, which is not the same as recycling them pair by pair inside a formula.
conformed <- function(x, size) if (length(x) == 1) bare(x) else recycled(bare(x), size)

common_size <- function(values) {
  sizes <- lengths(values)
  if (all(sizes > 0)) max(sizes) else 0
}

as_traced <- function(x) {
  if (is_traced(x)) x else core_constants(recording$tape, check_traceable(or_else(x, numeric())))
}

slots_of <- function(x) {
  if (is_traced(x)) {
    core_outline(recording$tape, x)
  } else if (is_plain_list(x)) {
    lapply(x, slots_of)
  } else if (length(x)) {
    core_outline(recording$tape, as_traced(x))
  } else {
    x
  }
}

from_slots <- function(slots) {
  if (is.list(slots)) {
    return(replace(slots, seq_along(slots), lapply(slots, from_slots)))
  }
  if (!is.numeric(slots) && !is.null(slots)) {
    untraceable("it turns the parameters into ", described(slots))
  }
  if (length(slots)) new_traced(slots) else slots
}

# Records an element-by-element operation on conformed operands. `datum` is one more, in which it
# has no derivative. The result has no attributes.
operate <- function(name, ..., datum = NULL, family = NULL) {
  .Call(`_fisherlik_core_operate`, recording$tape, name, list(...), datum, family)
}

numbers_of <- function(x) {
  if (is_traced(x)) {
    core_trace_values(recording$tape, x, NULL)
  } else if (is_plain_list(x)) {
    lapply(x, numbers_of)
  } else {
    x
  }
}

# The values of a stepwise operation. The tape is recorded again whenever they would change. A
# comparison gives its `test` and `sides`.
guarded <- function(x, test = NULL, sides = NULL) {
  if (!is_traced(x)) {
    x
  } else if (is.null(recording$path)) {
    core_trace_values(recording$tape, x, TRUE)
  } else {
    outcomes_on_path(recording$path, x, test, sides)
  }
}

# Applies a function that only moves values about, such as `[` or c(), to plain and traced `values`.
rearrange <- function(move, values) from_slots(move(lapply(values, slots_of)))

moved <- function(.value, .move, ...) {
  if (is_traced(.value)) from_slots(.move(outline(.value), ...)) else .move(.value, ...)
}

joined <- function(values) rearrange(unlist, values)

#' @export
length.fisherlik_traced <- function(x) .Call(`_fisherlik_core_length`, x)

#' @export
dim.fisherlik_traced <- function(x) core_attribute(x, "dim")

#' @export
names.fisherlik_traced <- function(x) core_attribute(x, "names")

#' @export
dimnames.fisherlik_traced <- function(x) core_attribute(x, "dimnames")

#' @export
`[.fisherlik_traced` <- function(x, i, ...) {
  one <- if (nargs() == 2L && !missing(i)) .Call(`_fisherlik_core_pick`, recording$tape, x, i)
  if (is.null(one)) from_slots(core_peek(recording$tape, x)[i, ...]) else one
}

#' @export
`[[.fisherlik_traced` <- function(x, ...) new_traced(core_peek(recording$tape, x)[[...]])

#' @export
`[<-.fisherlik_traced` <- function(x, i, ..., value) {
  result <- if (nargs() == 3L && !missing(i)) {
    .Call(`_fisherlik_core_put`, recording$tape, x, i, value, TRUE)
  }
  if (is.null(result) && !missing(i) && is_traced(i)) result <- masked(x, i, value)
  if (is.null(result)) result <- core_put(recording$tape, x, core_places(x)[i, ...], value, FALSE)
  if (is.null(result)) from_slots(`[<-`(outline(x), i, ..., value = slots_of(value))) else result
}

# For a soft comparison, in which NA assigns nothing.
masked <- function(x, mask, value) {
  if (!inherits(outline(mask), "fisherlik_mask")) untraceable("it indexes by a parameter")
  chosen <- operate("&", operate("==", operate("missing", mask), 0), mask)
  with_attributes(operate("choose", bare(value), x, datum = chosen), attributes(outline(x)))
}

#' @export
`[[<-.fisherlik_traced` <- function(x, ..., value) {
  if (length(value) != 1) untraceable("more elements supplied than there are to replace")
  `[<-.fisherlik_traced`(x, ..., value = value)
}

#' @export
as.list.fisherlik_traced <- function(x, ...) lapply(c(unclass(outline(x))), new_traced)
