# A user's log-likelihood as the core needs it: a function of one vector of estimated values, which
# can be called or recorded.

# The function's arguments at these values, which may be traced. Any latent variables come last.
arguments_at <- function(likelihood, values) {
  parameters <- parameters_at(likelihood, values)
  if (is.null(likelihood$list_name)) {
    return(c(parameters, likelihood$given))
  }
  inside <- names(likelihood$given) %in% likelihood$in_list
  whole <- c(parameters, likelihood$given[inside])[likelihood$in_list]
  c(stats::setNames(list(whole), likelihood$list_name), likelihood$given[!inside])
}

parameters_at <- function(likelihood, values) {
  held <- unname(likelihood$held)
  estimated <- length(values) - length(likelihood$latent$start)
  all <- append(outline(values), if (is_traced(values)) slots_of(held) else held, estimated)
  lapply(c(likelihood$positions, likelihood$latent$positions), function(positions) {
    positions[] <- all[positions]
    if (is_traced(values)) new_traced(positions) else positions
  })
}

# Names and not values go in the call, so that a message or a traceback stays short.
call_with <- function(f, arguments) {
  call <- as.call(c(quote(.loglik), lapply(stats::setNames(nm = names(arguments)), as.name)))
  suppressWarnings(eval(call, c(arguments, .loglik = f), baseenv()))
}

plain_terms <- function(likelihood, values, often = FALSE) {
  terms <- function() call_with(likelihood$f, arguments_at(likelihood, values))
  weighted(if (often) terms() else uncompiled(terms()), likelihood$weights)
}

# Compiling a function takes as long as dozens of calls.
uncompiled <- function(code) {
  level <- compiler::enableJIT(0)
  on.exit(compiler::enableJIT(level))
  code
}

# A term of weight 0 may be anything.
weighted <- function(terms, weights) {
  if (is.null(weights)) {
    return(terms)
  }
  if (length(terms) != length(weights)) {
    bad_input(
      "`weights` has ", counted(length(weights), "value"), ", and `x` returns ",
      counted(length(terms), "term"), ".\nReturn one term for each weight, and not their sum."
    )
  }
  bare(terms)[weights > 0] * weights[weights > 0]
}

record_tape <- function(likelihood, values) {
  tape_of(values, latent = length(likelihood$latent$start), function(traced) {
    likelihood$given <- lapply(likelihood$given, enclosed, tracing = TRUE)
    terms <- call_with(enclosed(likelihood$f, tracing = TRUE), arguments_at(likelihood, traced))
    weighted(terms, likelihood$weights)
  })
}

# A finished tape of a function of these values, or the reason why there is none.
tape_of <- function(values, f, latent = 0) {
  outer <- mget(c("tape", "caught", "slack", "slopeless"), recording, ifnotfound = list(NULL))
  tape <- core_tape(values, latent, recording$audit)
  list2env(list(tape = tape, caught = NULL, slack = 0, slopeless = NULL), recording)
  on.exit(list2env(outer, recording))
  reason <- NULL
  tryCatch(
    withCallingHandlers(
      {
        result <- uncompiled(f(new_traced(seq_along(values))))
        if (!is.null(recording$caught)) untraceable(recording$caught)
        attr(tape, "gives_density") <- core_tape_finish(tape, result, recording$slack)
        attr(tape, "slopeless") <- recording$slopeless
        tape
      },
      error = function(e) reason <<- reason_for(e)
    ),
    error = function(e) {
      core_tape_release(tape)
      pass_on_time_limit(e)
      c(recording$caught, reason, conditionMessage(e))[1]
    }
  )
}

reason_for <- function(error) {
  culprit <- culprit_of(error)
  message <- sub("[.]?\n.*", "", conditionMessage(error))
  if (grepl("externalptr", message, fixed = TRUE)) message <- "it needs plain numbers"
  if (is.na(culprit)) message else paste0("`", culprit, "()` stopped it (", message, ")")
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
terms_or_nan <- function(likelihood, values, often = FALSE) {
  tryCatch(as.double(plain_terms(likelihood, values, often)), error = function(e) {
    pass_on_time_limit(e)
    NaN
  })
}

# R gives that error no class.
pass_on_time_limit <- function(error) {
  limits <- c("reached elapsed time limit", "reached CPU time limit")
  if (conditionMessage(error) %in% gettext(limits, domain = "R")) stop(error)
}

# The core asks for these: a row for each maximum, with its parameters and then its height.
maxima_of <- function(fit) as.matrix(fit$maxima)

# For each of a function's parameters, the places of its elements among the coefficients.
estimated_positions <- function(fit) {
  lapply(fit$likelihood$positions, function(at) at[at <= length(fit$coefficients)])
}
