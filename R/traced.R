# A traced value stands for a numeric vector while the user's function is recorded. It holds no
# numbers, only the slots on the tape where they will be, with the vector's own attributes. Indexing
# and joining therefore use R's own functions on the slots.
#
# It is an environment, so that code which cannot be traced fails and does not misread it. Fields:
# * `node`: the first slot of the tape's node, if the slots are exactly that node's.
# * `factor` and `exponent`: the same value as factor * exp(exponent), if that is known. Its log is
#   then taken without underflow. No `factor` means 1.
# * `complement`: a function that gives 1 less the value accurately, if there is one.
# * `density`: TRUE for a density, or a mixture or product of them, whose log has not been taken.

recording <- new.env(parent = emptyenv())

new_traced <- function(slots, node = NULL) {
  value <- new.env(hash = FALSE, parent = emptyenv())
  value$slots <- slots
  value$node <- node
  value$tape <- recording$tape
  class(value) <- "fisherlik_traced"
  value
}

is_traced <- function(x) inherits(x, "fisherlik_traced")

any_traced <- function(values) {
  for (value in values) {
    if (is_traced(value)) {
      return(TRUE)
    }
  }
  FALSE
}

untraceable <- function(...) stop(..., call. = FALSE)

part <- function(x, name) .subset2(x, name)

is_density <- function(x) is_traced(x) && isTRUE(part(x, "density"))

as_density <- function(x, is_one = TRUE) {
  if (is_one && is_traced(x)) assign("density", TRUE, envir = x)
  x
}

shape_of <- function(x) {
  attributes(if (is_traced(x)) part(x, "slots") else x)[c("names", "dim", "dimnames")]
}

add_node <- function(name, size, arguments = numeric(), data = NULL, family = NULL, shape = NULL) {
  if (size == 0) {
    return(numeric())
  }
  first <- core_tape_add(recording$tape, name, size, arguments, data, family)
  slots <- first:(first + size - 1)
  if (sum(lengths(shape))) attributes(slots) <- shape[lengths(shape) > 0]
  new_traced(slots, first)
}

as_traced <- function(x) {
  if (is_traced(x)) {
    if (!identical(part(x, "tape"), recording$tape)) untraceable("it keeps values between calls")
    return(x)
  }
  if (!is.numeric(x) && !is.logical(x) || isS4(x) || inherits(x, "integer64")) {
    untraceable("it mixes the parameters with ", described(x))
  }
  add_node("constant", length(x), data = as.double(x), shape = shape_of(x))
}

slots_of <- function(x) if (length(x)) part(as_traced(x), "slots") else x

# The node that holds exactly these values, recycled to `size` unless there is just one.
node_of <- function(x, size = length(x)) {
  x <- as_traced(x)
  slots <- part(x, "slots")
  if (length(slots) != 1 && length(slots) != size) {
    return(part(add_node("gather", size, rep_len(slots, size)), "node"))
  }
  if (is.null(part(x, "node"))) {
    assign("node", part(add_node("gather", length(slots), slots), "node"), envir = x)
  }
  part(x, "node")
}

# Records an element-by-element operation. `data` is a plain vector that it also reads.
operate <- function(name, ..., data = NULL, family = NULL) {
  operands <- list(...)
  sizes <- vapply(operands, length, 0)
  size <- if (all(sizes > 0)) max(sizes, length(data)) else 0
  if (size == 0) {
    return(numeric())
  }
  shape <- NULL
  for (operand in rev(operands[sizes == size])) {
    own <- shape_of(operand)
    if (sum(lengths(own))) shape <- own
  }
  if (length(data) > 1 && length(data) != size) data <- rep_len(data, size)
  add_node(name, size, vapply(operands, node_of, 0, size = size), data, family, shape)
}

# Applies a function that only moves values about, such as `[` or c(), to plain and traced `values`.
rearrange <- function(move, values) {
  moved <- function(values) {
    slots <- move(lapply(values, slots_of))
    if (anyNA(slots) || !is.numeric(slots)) untraceable("it indexes outside a vector")
    if (length(slots)) new_traced(slots) else slots
  }
  result <- moved(values)
  if (is_traced(result) && any(vapply(values, has_exponent, NA))) {
    forms <- lapply(values, exponential_form)
    filled <- function(field, blank) {
      Map(
        function(form, value) {
          spread_over(or_else(form[[field]], blank), value)
        },
        forms, values
      )
    }
    has_factor <- !all(vapply(forms, function(form) is.null(form$factor), NA))
    with_form(result, if (has_factor) moved(filled("factor", 1)), moved(filled("exponent", 0)))
    as_density(result, all(vapply(values, is_density, NA)))
  }
  result
}

# `x`, recycled to the length and shape of `like`.
spread_over <- function(x, like) {
  if (length(like) == 0) {
    return(like)
  }
  slots <- rep_len(slots_of(x), length(like))
  shape <- shape_of(like)
  attributes(slots) <- shape[lengths(shape) > 0]
  new_traced(slots)
}

#' @export
length.fisherlik_traced <- function(x) length(part(x, "slots"))

#' @export
dim.fisherlik_traced <- function(x) dim(part(x, "slots"))

#' @export
names.fisherlik_traced <- function(x) names(part(x, "slots"))

#' @export
dimnames.fisherlik_traced <- function(x) dimnames(part(x, "slots"))

#' @export
`[.fisherlik_traced` <- function(x, ...) rearrange(function(slots) slots[[1]][...], list(x))

#' @export
`[[.fisherlik_traced` <- function(x, ...) rearrange(function(slots) slots[[1]][[...]], list(x))

#' @export
as.list.fisherlik_traced <- function(x, ...) {
  stats::setNames(lapply(seq_len(length(x)), function(i) x[[i]]), names(x))
}
