# Arithmetic on traced values.

# R cannot choose between our arithmetic and that of a time series.
operator_stand_ins <- function() {
  names <- c("+", "-", "*", "/", "^", "%%", "%/%", comparisons)
  lapply(stats::setNames(nm = names), function(name) {
    original <- get(name, baseenv())
    is_arithmetic <- !name %in% comparisons
    function(e1, e2) {
      if (missing(e2)) {
        return(original(e1))
      }
      if (!is.object(e1) && !is.object(e2)) {
        return(original(e1, e2))
      }
      result <- if (is_arithmetic) {
        .Call(`_fisherlik_core_arithmetic`, recording$tape, name, e1, e2, FALSE)
      }
      if (is.null(result)) operator(name, e1, e2) else result
    }
  })
}

#' @export
Ops.fisherlik_traced <- function(e1, e2) {
  name <- .Generic # nolint: object_usage_linter.
  if (!missing(e2)) {
    return(operator(name, e1, e2))
  }
  switch(name,
    "+" = e1,
    "-" = operator("*", -1, e1),
    with_attributes(operator("==", bare(e1), 0), attributes(!outline(e1)))
  )
}

# A comparison gives plain logicals, and leaves a guard.
operator <- function(name, e1, e2) {
  result <- recorded_operator(name, e1, e2)
  if (any(name == c(comparisons, "&", "|"))) decided(result, name, list(e1, e2)) else result
}

# A comparison whose answer stays on the tape, as 0 or 1. A family's function takes each way in
# turn.
softly <- function(name, a, b) {
  if (is.null(recording$path)) recorded_operator(name, a, b) else operator(name, a, b)
}

decided <- function(truth, ...) if (is_traced(truth)) guarded(truth, ...) != 0 else truth

# R's own operator decides the result's attributes, and which times of two series meet.
recorded_operator <- function(name, e1, e2) {
  result <- core_arithmetic(recording$tape, name, e1, e2, FALSE)
  if (!is.null(result)) {
    return(result)
  }
  if (!is_traced(e1) && !is_traced(e2)) {
    return(get(name, baseenv())(e1, e2))
  }
  left <- outline(e1)
  right <- outline(e2)
  operands <- list(bare(e1), bare(e2))
  shape <- (if (name %in% c("+", "-", "*", "^")) `/` else get(name, baseenv()))(left, right)
  if (stats::is.ts(left) && stats::is.ts(right)) {
    at <- lapply(list(e1, e2), positions_in)
    operands <- list(
      operands[[1]][c(at[[1]] + 0 * at[[2]])], operands[[2]][c(0 * at[[1]] + at[[2]])]
    )
  }
  operands <- lapply(operands, conformed, length(shape))
  result <- operate(name, operands[[1]], operands[[2]])
  audited(with_attributes(result, attributes(shape)), name, list(e1, e2))
}

#' @export
Math.fisherlik_traced <- function(x, ...) {
  name <- .Generic # nolint: object_usage_linter.
  if (...length() > 0) {
    if (name != "log") untraceable("it rounds a parameter")
    size <- common_size(list(x, ...))
    ratio <- log(conformed(x, size)) / log(conformed(..1, size))
    return(audited(with_attributes(ratio, first_attributes(list(x, ...))), name, list(x, ...)))
  }
  result <- .Call(`_fisherlik_core_arithmetic`, recording$tape, name, x, NULL, TRUE)
  if (!is.null(result)) {
    return(result)
  }
  shape <- attributes(if (startsWith(name, "cum")) cummax(outline(x)) else outline(x))
  audited(with_attributes(unary(name, bare(x)), shape), name, list(x))
}

# R's functions of several numbers give the result the attributes of the first that is as long.
first_attributes <- function(values) {
  attributes(outline(values[[match(common_size(values), lengths(values))]]))
}

unary <- function(name, x) {
  scan <- function(step) core_trace_scan(recording$tape, step, x)
  switch(name,
    log2 = log(x) / log(2),
    log10 = log(x) / log(10),
    tan = sin(x) / cos(x),
    tanpi = nan_unless_positive(sinpi(x) / cospi(x), abs(cospi(x))),
    ceiling = -floor(-x),
    trunc = sign(x) * floor(abs(x)),
    gamma = exp(lgamma(x)) * sign(sinpi(pmin_of(x, 0.5))),
    digamma = by_r("polygamma", x, datum = 0),
    trigamma = by_r("polygamma", x, datum = 1),
    cumsum = scan("+"),
    cumprod = scan("long_times"),
    cummax = scan("pmax"),
    cummin = scan("pmin"),
    operate(name, x)
  )
}

# An operation that calls R's own mathematics, which a family's threads must not.
by_r <- function(name, ...) {
  if (!is.null(recording$path)) untraceable("it cannot run in a thread")
  operate(name, ...)
}

# NaN is how a tape says that it does not know R's value. The search then asks R.
nan_unless_positive <- function(value, ...) {
  for (x in list(...)) {
    doubt <- if (is_traced(x)) operate("nan_unless_positive", x) else 0 * log(x)
    if (is_traced(doubt) || anyNA(doubt) || length(doubt) > 1) value <- value + doubt
  }
  value
}

pmin_of <- function(a, b) operate("pmin", a, b)
pmax_of <- function(a, b) operate("pmax", a, b)

# A traced test stays on the tape if it can. That takes both sides, where R may have needed one.
traced_ifelse <- function(test, yes, no) {
  sides <- if (is_traced(test) && is.null(recording$path)) {
    tryCatch(list(yes, no), error = function(e) NULL)
  }
  if (!any_traced(sides) || any(lengths(sides) == 0)) {
    if (is_traced(test)) test <- test != 0
    chosen <- as.logical(test)
    sides <- list(
      if (any(chosen, na.rm = TRUE)) yes else 0, if (!all(chosen, na.rm = TRUE)) no else 0
    )
    if (!any_traced(sides)) {
      return(ifelse(test, sides[[1]], sides[[2]]))
    }
  } else {
    chosen <- test
  }
  size <- length(test)
  result <- operate(
    "choose", conformed(sides[[1]], size), conformed(sides[[2]], size), datum = chosen
  )
  with_attributes(result, attributes(outline(test)))
}
