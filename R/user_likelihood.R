# A user's log-likelihood as the core needs it: a function of one vector of estimated values, which
# can be called or recorded.

# The function's arguments at these values, which may be traced.
arguments_at <- function(likelihood, values) {
  held <- unname(likelihood$held)
  all <- if (is_traced(values)) c(seq_len(length(values)) - 1L, slots_of(held)) else c(values, held)
  parameters <- lapply(likelihood$positions, function(positions) {
    positions[] <- all[positions]
    if (is_traced(values)) new_traced(`storage.mode<-`(positions, "integer")) else positions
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
  outer <- mget(c("tape", "caught"), recording, ifnotfound = list(NULL))
  tape <- core_tape(values)
  list2env(list(tape = tape, caught = NULL), recording)
  on.exit(list2env(outer, recording))
  tryCatch(
    {
      result <- f(new_traced(seq_along(values) - 1L))
      if (!is.null(recording$caught)) untraceable(recording$caught)
      core_tape_finish(tape, node_of(result))
      attr(tape, "gives_density") <- is_density(result)
      tape
    },
    error = function(e) {
      core_tape_release(tape)
      or_else(recording$caught, conditionMessage(e))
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

# The core asks for these: a row for each maximum, with its parameters and then its height.
maxima_of <- function(fit) as.matrix(fit$maxima)

# For each of a function's parameters, the places of its elements among the coefficients.
estimated_positions <- function(fit) {
  lapply(fit$likelihood$positions, function(at) at[at <= length(fit$coefficients)])
}
