# A user's log-likelihood as the core needs it: a function of one vector of estimated values, which
# can be called or recorded.

# The function's arguments at these values, which may be traced.
arguments_at <- function(likelihood, values) {
  parameters <- lapply(likelihood$positions, function(positions) {
    if (is_traced(values)) {
      return(new_traced(positions - 1L))
    }
    positions[] <- values[positions]
    positions
  })
  c(parameters, likelihood$given)
}

# Names and not values go in the call, so that a message or a traceback stays short.
call_with <- function(f, arguments) {
  call <- as.call(c(quote(.loglik), lapply(stats::setNames(nm = names(arguments)), as.name)))
  suppressWarnings(eval(call, c(arguments, .loglik = f), baseenv()))
}

plain_terms <- function(likelihood, values) {
  resampled(call_with(likelihood$f, arguments_at(likelihood, values)), likelihood$counts)
}

# In a bootstrap, each term counts as often as its observation was drawn.
resampled <- function(terms, counts) {
  if (is.null(counts)) terms else terms[counts > 0] * counts[counts > 0]
}

record_tape <- function(likelihood, values) {
  tape_of(values, function(traced) {
    likelihood$given <- lapply(likelihood$given, enclosed, tracing = TRUE)
    terms <- call_with(enclosed(likelihood$f, tracing = TRUE), arguments_at(likelihood, traced))
    resampled(terms, likelihood$counts)
  })
}

# A finished tape of a function of these values, or the reason why there is none.
tape_of <- function(values, f) {
  outer <- recording$tape
  tape <- recording$tape <- core_tape(values)
  on.exit(recording$tape <- outer)
  tryCatch(
    {
      result <- f(new_traced(seq_along(values) - 1L))
      core_tape_finish(tape, node_of(result))
      attr(tape, "gives_density") <- is_density(result)
      tape
    },
    error = function(e) {
      core_tape_release(tape)
      conditionMessage(e)
    }
  )
}

check_logged <- function(tape, name) {
  if (isTRUE(attr(tape, "gives_density"))) {
    bad_input(
      "`", name, "` returns a density or a likelihood, not its log.\n",
      "Add log = TRUE to each density, or take the log of the result."
    )
  }
}

# Away from the start, an error in the function only means that the values are impossible.
terms_or_nan <- function(likelihood, values) {
  tryCatch(as.double(plain_terms(likelihood, values)), error = function(e) NaN)
}

# The core takes over each tape that it is given. `first_tape` was recorded at the start.
user_callbacks <- function(likelihood, first_tape = NULL) {
  record <- function(values) {
    on.exit(first_tape <<- NULL)
    or_else(first_tape, record_tape(likelihood, values))
  }
  list(
    terms = function(values) terms_or_nan(likelihood, values),
    record = if (is.null(likelihood$untraced)) record
  )
}

# The tape may be finite where the plain call has underflowed, and more accurate just short of that.
terms_agree <- function(taped, plain) {
  if (length(taped) != length(plain) || !is.numeric(plain)) {
    return(FALSE)
  }
  plain <- c(plain)
  close <- abs(taped - plain) <= 1e-7 * (abs(plain) + 1)
  underflowed <- taped < -700 & (plain < -700 | is.na(plain)) | (taped < -30 & plain == -Inf)
  all(close | underflowed | taped == plain | (!is.finite(taped) & !is.finite(plain))) %in% TRUE
}
