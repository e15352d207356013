# The user's code as it runs while it is recorded. Four of its forms are rewritten:
# * `x[i] <- value` first makes a plain `x` traced if the value is. R's own assignment then does the
#   rest, in place.
# * A loop's assignment is first offered to the core, which does one on single numbers by itself.
# * A `for` over a traced value takes its elements.
# * A comparison that only chooses between numbers, in ifelse(), as a factor or in `x[x < 0] <- 0`,
#   goes on the tape. So it needs no new record when its answer changes.

head_of <- function(code) if (is.call(code) && is.name(code[[1]])) as.character(code[[1]]) else ""

calls_one_of <- function(code, names) any(head_of(code) == names)

rewritten <- function(code, in_loop = FALSE) {
  head <- head_of(code)
  if (head %in% c("quote", "bquote", "substitute", "expression", "alist", "~")) {
    return(code)
  }
  if (in_loop && is_on_singles(code)) {
    return(call("if", offered_to_core(code), NULL, rewritten(code)))
  }
  statements <- loop_statements(code, in_loop)
  for (k in seq_along(code)) {
    if (is.call(code[[k]])) code[[k]] <- rewritten(code[[k]], k %in% statements)
  }
  switch(head,
    "<-" = ,
    "=" = ,
    "<<-" = promoting(code, 1),
    "for" = `[[<-`(code, 3, call(".elements", code[[3]])),
    "*" = gating(code),
    "[" = ,
    "[[" = with_own_index_arithmetic(code),
    ifelse = if (length(code) > 1 && is_test(code[[2]])) {
      `[[<-`(code, 2, softened(code[[2]]))
    } else {
      code
    },
    code
  )
}

# The call holds its functions themselves, since looking them up would take as long as its work.
offered_to_core <- function(statement) {
  call_of <- function(...) as.call(list(...))
  call_of(
    .Call, `_fisherlik_core_trace_statement`$address, call_of(`$`, recording, quote(tape)),
    call_of(quote, statement), call_of(environment)
  )
}

# The places in a call of what a loop runs for its effect.
loop_statements <- function(code, in_loop) {
  switch(
    head_of(code), "for" = 4, "while" = 3, "{" = if (in_loop) seq_along(code),
    "if" = if (in_loop) 3:4
  )
}

# Whether it is an assignment that has only arithmetic on names, numbers, and their elements.
is_on_singles <- function(code) {
  if (!calls_one_of(code, c("<-", "="))) {
    return(FALSE)
  }
  target <- code[[2]]
  by_index <- calls_one_of(target, c("[", "[[")) && is.name(target[[2]]) && is_single(target)
  (is.name(target) || by_index) && is_single(code[[3]])
}

is_entry <- function(x) is.name(x) || head_of(x) == "$" && is_entry(x[[2]]) && is.name(x[[3]])

is_single <- function(x) {
  if (!is.call(x)) {
    return(is.numeric(x) || is.name(x) && nzchar(x))
  }
  parts <- as.list(x)[-1]
  if (!is.null(names(parts))) {
    return(FALSE)
  }
  if (calls_one_of(x, c("[", "[["))) {
    indices <- vapply(parts[-1], is.character, NA) | vapply(parts[-1], is_single, NA)
    return(length(indices) > 0 && is_entry(parts[[1]]) && all(indices))
  }
  of_one <- c("(", "+", "-", "exp", "log", "sqrt", "abs", "tanh", "log1p", "lgamma")
  known <- switch(as.character(length(parts)), "1" = of_one, "2" = c("+", "-", "*", "/", "^"))
  is_entry(x) || calls_one_of(x, known) && all(vapply(parts, is_single, NA))
}

# An index is never traced, so it can do without the stand-ins.
with_own_index_arithmetic <- function(code) {
  for (k in seq_along(code)[-(1:2)]) {
    if (is.call(code[[k]]) && calls_one_of(code[[k]], c("+", "-"))) {
      code[[k]][[1]] <- get(head_of(code[[k]]), baseenv())
    }
  }
  code
}

promoting <- function(assignment, depth) {
  target <- assignment[[2]]
  if (!calls_one_of(target, c("[", "[["))) {
    return(assignment)
  }
  value <- as.name(paste0(".value", depth))
  holder <- target[[2]]
  by_one_index <- head_of(target) == "[" && length(target) == 3
  if (by_one_index && is.call(target[[3]]) && is_test(target[[3]])) {
    target[[3]] <- call(".mask", softened(target[[3]]), holder, value)
  }
  copy <- as.name(paste0(".holder", depth))
  plain <- call("||", call("is.atomic", holder), call("is.null", holder))
  needed <- call(
    "&&", call("&&", call("is.object", value), plain),
    call(".promotes", value, holder, head_of(target) == "[")
  )
  promoted <- call(
    "{", call("<-", copy, call(".promoted", holder)), call("<-", `[[<-`(target, 2, copy), value),
    promoting(as.call(list(assignment[[1]], holder, copy)), depth + 1), value
  )
  usual <- as.call(list(assignment[[1]], target, value))
  call("{", call("<-", value, assignment[[3]]), call("if", needed, promoted, usual))
}

comparisons <- c("<", ">", "<=", ">=", "==", "!=")

is_test <- function(code) {
  if (calls_one_of(code, "(")) is_test(code[[2]]) else calls_one_of(code, c(comparisons, "&", "|"))
}

softened <- function(code) {
  if (calls_one_of(code, "(")) {
    return(softened(code[[2]]))
  }
  sides <- as.list(code)[-1]
  if (!calls_one_of(code, comparisons)) {
    sides <- lapply(sides, function(x) if (is_test(x)) softened(x) else x)
  }
  as.call(c(quote(.softly), as.character(code[[1]]), sides))
}

gating <- function(code) {
  tests <- if (length(code) == 3) c(is_test(code[[2]]), is_test(code[[3]]))
  if (sum(tests) != 1) {
    return(code)
  }
  call(".gated", softened(code[[1 + which(tests)]]), code[[1 + which(!tests)]], tests[1])
}

# What the rewritten code calls.
rewriting_helpers <- list(
  # `[[<-` makes a list of NULL, and `[<-` a vector.
  .promotes = function(value, holder, of_null) {
    if (is.null(holder)) of_null && is_traced(value) else is.atomic(holder) && is_traced(value)
  },
  .promoted = function(holder) as_traced(holder),
  .mask = function(test, holder, value) {
    soft <- is_traced(test) && is_traced(holder) && length(value) == 1 &&
      length(test) == length(holder)
    if (soft) with_attributes(test, list(class = "fisherlik_mask")) else decided(test)
  },
  .elements = function(x) as_elements(x),
  .softly = function(name, a, b) softly(name, a, b),
  .gated = function(test, other, test_first) {
    if (!is_traced(other)) test <- decided(test)
    if (test_first) operator("*", test, other) else operator("*", other, test)
  }
)

# The name of the user's call in which an error arose. It runs in a calling handler.
culprit_of <- function(error) {
  calls <- sys.calls()
  callers <- c(globalenv(), sys.frames())[sys.parents() + 1]
  own <- vapply(callers, function(frame) isTRUE(get0(".is_users", frame)), NA)
  calls <- c(rev(calls[own]), conditionCall(error))
  # A primitive has no frame of its own.
  last <- conditionCall(error)
  if (nzchar(head_of(last)) && is.primitive(get0(head_of(last), baseenv()))) calls <- c(last, calls)
  names <- vapply(
    calls, function(call) if (is.function(call[[1]])) "." else deparse1(call[[1]]), ""
  )
  sub("[.]fisherlik_traced$", "", names[!startsWith(names, ".")][1])
}
