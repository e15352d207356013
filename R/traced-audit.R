# When a tape's terms differ from R's, the function is recorded again under audit: each traced call
# is compared with R's own function on the same numbers. That names the call at fault. It also
# checks, term by term, a sum that R can only give as -Inf because one of its terms underflows.

# Why the tape cannot be trusted at these values, or NULL if it differs from R only in keeping
# digits that R loses.
audit_fault <- function(likelihood, values, at_result = TRUE) {
  outer <- mget(c("audit", "rescued", "at_result"), recording, ifnotfound = FALSE)
  on.exit(list2env(outer, recording))
  list2env(list(audit = TRUE, rescued = FALSE, at_result = at_result), recording)
  tape <- record_tape(likelihood, values)
  if (is.character(tape)) {
    return(tape)
  }
  rescaled <- isTRUE(attr(core_tape_terms(tape, values), "rescaled"))
  core_tape_release(tape)
  if (!recording$rescued && !rescaled) "its record disagreed with a plain call"
}

has_nan <- function(x) if (is_traced(x)) core_trace_is(recording$tape, x, "nan") else anyNA(x)

# Returns `result`, which stands for `original` of these `arguments`.
audited <- function(result, name, arguments, original = get(name, baseenv()), doubtful = FALSE) {
  if ((!recording$audit && !doubtful) || !is.null(recording$path)) {
    return(result)
  }
  # A list is made of steps that were audited by themselves.
  if (is.list(result)) {
    return(result)
  }
  found <- numbers_of(result)
  expected <- suppressWarnings(do.call(original, lapply(arguments, numbers_of), quote = TRUE))
  same <- length(found) == length(expected) && identical(dim(found), dim(expected))
  if (same && is.numeric(found) && is.numeric(expected)) {
    same <- agree_but_for_underflow(result, as.double(expected), name, arguments)
  }
  if (!same) untraceable("its record of `", name, "` disagreed with a plain call")
  result
}

agree_but_for_underflow <- function(result, expected, name, arguments) {
  found <- as.double(numbers_of(result))
  scale <- if (name %in% names(matrix_stand_ins())) {
    # An element of a factor or a solution is as exact as the largest, less its condition.
    1e3 * max(abs(expected[is.finite(expected)]), 1)
  } else {
    # What may have its log taken must be right however small it is.
    abs(expected) + if (traced_is(result, "exponential")) least_exact else 1
  }
  error <- abs(found - expected) / scale
  alike <- (found == expected) %in% TRUE | (is.na(expected) & !is.finite(found))
  error[is.na(error)] <- !alike[is.na(error)]
  underflowed <- (expected == -Inf & found < log(least_exact)) %in% TRUE |
    (!is.na(found) & Reduce(`|`, lapply(arguments, has_lost_digits, length(found))))
  if (any(error[underflowed] > 1e-11)) recording$rescued <- TRUE
  all(error[!underflowed] < 1e-8)
}

# A little above the smallest double that has all its digits.
least_exact <- 1e-300

# Which rows of a result rest on a value that R holds with few digits or none, and the tape whole.
has_lost_digits <- function(x, size) {
  if (!traced_is(x, "exponential")) {
    return(FALSE)
  }
  values <- abs(as.double(numbers_of(x)))
  highest <- if (traced_is(x, "tail")) 1 - 1e-5 else 1 / least_exact
  lost <- is.na(values) | values < least_exact | values > highest
  if (length(lost) > size) any(lost) else rep_len(lost, size)
}
