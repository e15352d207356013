# A traced value stands for a numeric vector while the user's function is recorded. It holds no
# numbers, only the slots on the tape where they will be, with the vector's own attributes. Indexing
# and joining therefore use R's own functions on the slots.
#
# It is an environment, so that code which cannot be traced fails and does not misread it. Fields:
# * `node`: the first slot of the tape's node, if the slots are exactly that node's.
# * `factor` and `exponent`: the same value as factor * exp(exponent), if that is known. Its log is
#   then taken without underflow. Each has one element or all of them. No `factor` means 1.
# * `complement`: a function that gives 1 less the value accurately, if there is one.
# * `density`: TRUE for a density, or a mixture or product of them, whose log has not been taken.

# The `tape` that is being written, whether it is under `audit`, an error that the user's own
# handler has `caught`, and for a family's function of one row, the `path` that is being taken.
recording <- list2env(list(audit = FALSE), parent = emptyenv())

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

# Plain numbers of the same length and attributes, on which R's own function gives a result's shape.
outline <- function(x) if (is_traced(x)) part(x, "slots") else x

positions_in <- function(x) `attributes<-`(seq_len(length(x)), attributes(outline(x)))

# Other classes may have arithmetic of their own.
traceable_classes <- c("ts", "mts", "matrix", "array", "table", "xtabs", "AsIs")

check_traceable <- function(x) {
  if (!is.numeric(x) && !is.logical(x) || !all(oldClass(x) %in% traceable_classes)) {
    untraceable("it mixes the parameters with ", described(x))
  }
  x
}

with_attributes <- function(x, attributes) {
  if (!is_traced(x)) {
    return(`attributes<-`(x, attributes))
  }
  if (is.null(attributes) && is.null(attributes(part(x, "slots")))) {
    return(x)
  }
  copy <- list2env(as.list.environment(x), parent = emptyenv())
  copy$slots <- `attributes<-`(copy$slots, attributes)
  class(copy) <- "fisherlik_traced"
  copy
}

bare <- function(x) with_attributes(if (is_traced(x)) x else check_traceable(x), NULL)

recycled <- function(x, size) {
  if (length(x) == size) {
    x
  } else if (is_traced(x)) {
    moved(x, rep_len, size)
  } else {
    rep_len(x, size)
  }
}

# An operand with no attributes, and one element or `size`. R recycles each operand against the
# longest, which is not the same as recycling them pair by pair inside a formula.
conformed <- function(x, size) if (length(x) == 1) bare(x) else recycled(bare(x), size)

common_size <- function(values) {
  sizes <- vapply(values, length, 0)
  if (all(sizes > 0)) max(sizes) else 0
}

add_node <- function(name, size, arguments = numeric(), data = NULL, family = NULL) {
  if (size == 0) {
    return(numeric())
  }
  first <- core_tape_add(recording$tape, name, size, arguments, data, family)
  if (!is.null(recording$path)) {
    note_on_path(recording$path, first, mget(c("name", "size", "arguments", "data", "family")))
  }
  new_traced(first:(first + size - 1), first)
}

as_traced <- function(x) {
  if (!is_traced(x)) {
    return(add_node("constant", length(x), data = as.double(check_traceable(x))))
  }
  if (!identical(part(x, "tape"), recording$tape)) untraceable("it keeps values between calls")
  x
}

slots_of <- function(x) {
  if (length(x)) `attributes<-`(part(as_traced(x), "slots"), attributes(outline(x))) else x
}

# The node that holds exactly these values.
node_of <- function(x) {
  x <- as_traced(x)
  if (is.null(part(x, "node"))) {
    slots <- part(x, "slots")
    assign("node", part(add_node("gather", length(slots), slots), "node"), envir = x)
  }
  part(x, "node")
}

# Records an element-by-element operation on conformed operands. `data` is a plain vector that it
# also reads. The result has no attributes.
operate <- function(name, ..., data = NULL, family = NULL) {
  operands <- list(...)
  sizes <- c(vapply(operands, length, 0), if (!is.null(data)) length(data))
  size <- max(sizes)
  if (any(sizes == 0)) {
    return(numeric())
  }
  if (any(sizes != 1 & sizes != size)) untraceable("its operands differ in length")
  add_node(name, size, vapply(operands, node_of, 0), data, family)
}

# The values of a stepwise operation. The tape is recorded again whenever they would change.
guarded <- function(x) {
  if (length(x) == 0) {
    x
  } else if (is.null(recording$path)) {
    core_tape_values(recording$tape, node_of(x), TRUE)
  } else {
    outcomes_on_path(recording$path, node_of(x))
  }
}

# Applies a function that only moves values about, such as `[` or c(), to plain and traced `values`.
rearrange <- function(move, values) {
  arranged <- function(values) {
    slots <- move(lapply(values, slots_of))
    if (!is.numeric(slots)) untraceable("it turns the parameters into ", described(slots))
    if (anyNA(slots)) slots[is.na(slots)] <- slots_of(NA)
    if (length(slots)) new_traced(slots) else slots
  }
  result <- arranged(values)
  if (is_traced(result) && any(vapply(values, has_exponent, NA))) {
    forms <- lapply(values, exponential_form)
    field <- function(name, blank) {
      spread <- function(form, value) spread_over(or_else(form[[name]], blank), value)
      bare(arranged(Map(spread, forms, values)))
    }
    has_factor <- !all(vapply(forms, function(form) is.null(form$factor), NA))
    with_form(result, if (has_factor) field("factor", 1), field("exponent", 0))
    as_density(result, all(vapply(values, is_density, NA)))
  }
  result
}

moved <- function(.value, .move, ...) {
  rearrange(function(slots) .move(slots[[1]], ...), list(.value))
}

# `x`, recycled to the length and attributes of `like`.
spread_over <- function(x, like) {
  if (length(like) == 0) {
    return(like)
  }
  new_traced(`attributes<-`(rep_len(slots_of(x), length(like)), attributes(outline(like))))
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
