# Raises a classed error in the name of the function that the user called. The core calls it too.
refuse <- function(kind, ...) {
  stop(errorCondition(
    paste0(...),
    class = c(paste0("fisherlik_", kind), "fisherlik_error"), call = user_call()
  ))
}

bad_input <- function(...) refuse("bad_input", ...)

caution <- function(...) {
  warning(warningCondition(paste0(...), class = "fisherlik_warning", call = user_call()))
}

kind_of <- function(refusal) sub("fisherlik_", "", class(refusal)[1])

# Only the name: the arguments of a do.call() can be megabytes long.
user_call <- function() {
  name <- sys.call(user_frame())[[1]]
  if (!is.function(name)) call(gsub("^fisherlik::|[.]fisherlik_.*$", "", deparse1(name)))
}

# The number of the outermost frame that runs one of the package's functions.
user_frame <- function() {
  package <- topenv(environment(user_frame))
  Position(function(n) identical(environment(sys.function(n)), package), seq_len(sys.nframe()))
}

# Errors from R's own functions become ours, with what was being done and what to do about it.
# With `strict`, so do their warnings.
blaming <- function(code, what, remedy, strict = FALSE) {
  blame <- function(problem) {
    bad_input(
      what, ": ", sub("[.]?\\s*$", ".", substr(as_labels(enc2utf8(problem)), 1, 400)), "\n", remedy
    )
  }
  if (!strict) {
    return(withCallingHandlers(code, error = function(e) {
      if (!inherits(e, "fisherlik_error")) blame(conditionMessage(e))
    }))
  }
  found <- with_problem(code)
  if (is.null(found$problem)) found$value else blame(found$problem)
}

# The `value`, and the first warning or error from another package as its `problem`. The code goes
# on after a warning, because a reader or a driver that is left halfway may not clean up.
with_problem <- function(code) {
  problem <- NULL
  note <- function(signal) problem <<- or_else(problem, conditionMessage(signal))
  value <- tryCatch(
    withCallingHandlers(code, warning = function(w) {
      note(w)
      tryInvokeRestart("muffleWarning")
    }),
    error = function(e) if (inherits(e, "fisherlik_error")) stop(e) else note(e)
  )
  list(value = value, problem = problem)
}

# A short description of a value, for a message.
described <- function(value) {
  if (is.null(value)) {
    "NULL"
  } else if (!is.atomic(value) || is.object(value)) {
    paste0("an object of class \"", class(value)[1], "\"")
  } else if (length(value) != 1) {
    paste("a", mode(value), "vector of length", length(value))
  } else if (is.character(value)) {
    encodeString(value, quote = "\"")
  } else {
    format(value, digits = 15)
  }
}

backticked <- function(names) toString(paste0("`", names, "`"))
