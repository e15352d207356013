# Arithmetic on traced values.

has_exponent <- function(x) is_traced(x) && !is.null(part(x, "exponent"))

exponential_form <- function(x) {
  if (has_exponent(x)) {
    list(factor = part(x, "factor"), exponent = part(x, "exponent"))
  } else {
    list(factor = x)
  }
}

with_form <- function(x, factor, exponent) {
  if (is_traced(x)) list2env(list(factor = factor, exponent = exponent), x)
  x
}

# Combines two parts of exponential forms, of which NULL is the `neutral` value.
combine <- function(name, a, b, neutral) {
  if (is.null(b)) {
    a
  } else if (is.null(a) && name %in% c("+", "*")) {
    b
  } else {
    operate(name, if (is.null(a)) neutral else a, b)
  }
}

# The size of the largest term comes out of a sum, so that what is left cannot underflow.
rough_log <- function(form) operate("rough_log", or_else(form$factor, 1), or_else(form$exponent, 0))

rescaled <- function(form, shift) {
  operate("times_exp", or_else(form$factor, 1), operate("-", or_else(form$exponent, 0), shift))
}

keeps_density <- function(name, e1, e2) {
  is_weight <- function(x) !is_traced(x) || length(x) == 1
  switch(name,
    "+" = is_density(e1) && is_density(e2),
    "*" = if (is_density(e1)) is_density(e2) || is_weight(e2) else is_density(e2) && is_weight(e1),
    "/" = is_density(e1) && !is_density(e2) && is_weight(e2),
    FALSE
  )
}

arithmetic <- function(name, e1, e2) {
  result <- operate(if (name == "^" && !is_traced(e2)) "power_of_constant" else name, e1, e2)
  if (!has_exponent(e1) && !has_exponent(e2)) {
    return(result)
  }
  as_density(result, keeps_density(name, e1, e2))
  a <- exponential_form(e1)
  b <- exponential_form(e2)
  if (name %in% c("*", "/")) {
    exponent <- combine(if (name == "*") "+" else "-", a$exponent, b$exponent, 0)
    return(with_form(result, combine(name, a$factor, b$factor, 1), exponent))
  }
  if (name == "^") {
    if (is.null(a$exponent)) {
      return(result)
    }
    return(with_form(result, if (!is.null(a$factor)) a$factor^e2, operate("weigh", e2, a$exponent)))
  }
  shift <- operate("pmax", rough_log(a), rough_log(b))
  with_form(result, operate(name, rescaled(a, shift), rescaled(b, shift)), shift)
}

# A comparison gives plain logicals, and the tape is recorded again whenever they would change.
compare <- function(name, e1, e2) {
  flipped <- name %in% c(">", ">=")
  test <- c(">" = "<", ">=" = "<=", "<" = "<", "<=" = "<=", "==" = "==", "!=" = "==")[[name]]
  outcome <- if (flipped) operate(test, e2, e1) else operate(test, e1, e2)
  if (!is_traced(outcome)) {
    return(logical())
  }
  answer <- core_tape_guard(recording$tape, node_of(outcome)) == (name != "!=")
  for (side in list(e1, e2)) {
    if (!is_traced(side) && anyNA(side)) answer[rep_len(is.na(side), length(answer))] <- NA
  }
  shape <- shape_of(outcome)
  attributes(answer) <- shape[lengths(shape) > 0]
  answer
}

#' @export
Ops.fisherlik_traced <- function(e1, e2) {
  name <- .Generic # nolint: object_usage_linter.
  if (missing(e2)) {
    return(switch(name,
      "+" = e1,
      "-" = arithmetic("*", -1, e1),
      e1 == 0
    ))
  }
  from_one <- name == "-" && (identical(e1, 1) || identical(e1, 1L))
  if (from_one && !is.null(part(e2, "complement"))) {
    return(part(e2, "complement")())
  }
  switch(name,
    "+" = ,
    "-" = ,
    "*" = ,
    "/" = ,
    "^" = arithmetic(name, e1, e2),
    "%/%" = floor(e1 / e2),
    "%%" = e1 - e2 * floor(e1 / e2),
    "&" = ,
    "|" = get(name)(e1 != 0, e2 != 0),
    compare(name, e1, e2)
  )
}

traced_log <- function(x) {
  if (!has_exponent(x)) {
    return(operate("log", x))
  }
  factor <- part(x, "factor")
  logged <- if (is.null(factor)) {
    part(x, "exponent")
  } else {
    operate("+", part(x, "exponent"), log(factor))
  }
  same_shape <- length(logged) == length(x) && identical(dim(logged), dim(x))
  if (same_shape) logged else spread_over(logged, x)
}

running <- function(x, step) {
  do.call(traced_c, Reduce(step, as.list(x), accumulate = TRUE))
}

#' @export
Math.fisherlik_traced <- function(x, ...) {
  name <- .Generic # nolint: object_usage_linter.
  if (...length() > 0 && name != "log") untraceable("it rounds a parameter")
  switch(name,
    log = if (...length()) traced_log(x) / log(..1) else traced_log(x),
    exp = with_form(operate("exp", x), NULL, x),
    log2 = log(x) / log(2),
    log10 = log(x) / log(10),
    tan = sin(x) / cos(x),
    sinpi = sin(pi * x),
    cospi = cos(pi * x),
    tanpi = tan(pi * x),
    ceiling = -floor(-x),
    trunc = sign(x) * floor(abs(x)),
    gamma = if (all(x > 0)) exp(lgamma(x)) else exp(lgamma(x)) * sign(sinpi(pmin_of(x, 0.5))),
    cumsum = add_node("cumsum", length(x), node_of(x), shape = list(names = names(x))),
    cumprod = running(x, `*`),
    cummax = running(x, pmax_of),
    cummin = running(x, pmin_of),
    operate(name, x)
  )
}

pmin_of <- function(a, b) operate("pmin", a, b)
pmax_of <- function(a, b) operate("pmax", a, b)

# Combines all the elements in about log2(n) steps.
fold <- function(x, step) {
  while (length(x) > 1) {
    half <- length(x) %/% 2
    paired <- step(x[seq_len(half)], x[half + seq_len(half)])
    x <- if (length(x) %% 2 == 1) traced_c(paired, x[length(x)]) else paired
  }
  x[[1]]
}

traced_sum <- function(x) {
  total <- function(x) add_node("sum", 1, node_of(x))
  if (!has_exponent(x)) {
    return(total(x))
  }
  form <- exponential_form(x)
  shift <- fold(spread_over(rough_log(form), x), pmax_of)
  result <- with_form(total(x), total(spread_over(rescaled(form, shift), x)), shift)
  as_density(result, is_density(x))
}

# A long product leaves the range of a double, so a positive one is the exponential of a sum.
traced_prod <- function(x) {
  form <- exponential_form(x)
  positive <- is.null(form$factor) || all(form$factor > 0)
  as_density(if (positive) exp(traced_sum(log(x))) else fold(x, `*`), is_density(x))
}

traced_product <- function(a, b) {
  dim_a <- or_else(dim(a), if (length(a) == NROW(b)) c(1, length(a)) else c(length(a), 1))
  dim_b <- or_else(dim(b), if (length(b) == dim_a[2]) c(length(b), 1) else c(1, length(b)))
  if (dim_a[2] != dim_b[1]) untraceable("non-conformable arguments")
  if (!is_traced(a) && is.numeric(a) && dim_b[2] == 1) {
    return(add_node("product", dim_a[1], node_of(b), a, shape = list(dim = c(dim_a[1], 1))))
  }
  total <- 0
  for (k in seq_len(dim_a[2])) {
    left <- a[rep(seq_len(dim_a[1]) + (k - 1) * dim_a[1], dim_b[2])]
    total <- total + left * b[rep(k + (seq_len(dim_b[2]) - 1) * dim_b[1], each = dim_a[1])]
  }
  rearrange(function(slots) matrix(slots[[1]], dim_a[1]), list(total))
}

traced_ifelse <- function(test, yes, no) {
  if (is_traced(test)) test <- test != 0
  if (anyNA(test)) untraceable("the test of an ifelse() is NA")
  sides <- list(if (any(test != 0)) yes else 0, if (!all(test != 0)) no else 0)
  if (!any_traced(sides)) {
    return(ifelse(test, sides[[1]], sides[[2]]))
  }
  choose <- function(sides) {
    sides <- lapply(
      sides, function(side) if (length(side) > length(test)) side[seq_along(test)] else side
    )
    operate("choose", sides[[1]], sides[[2]], data = as.double(test))
  }
  result <- choose(sides)
  if (!is.null(dim(test))) result <- spread_over(result, test)
  if (!has_exponent(sides[[1]]) && !has_exponent(sides[[2]])) {
    return(result)
  }
  forms <- lapply(sides, exponential_form)
  field <- function(name, blank) choose(lapply(forms, function(form) or_else(form[[name]], blank)))
  with_form(result, field("factor", 1), field("exponent", 0))
}
