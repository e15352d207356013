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

compare <- function(name, e1, e2) {
  test <- c(">" = "<", ">=" = "<=", "<" = "<", "<=" = "<=", "==" = "==", "!=" = "==")[[name]]
  outcome <- if (name %in% c(">", ">=")) operate(test, e2, e1) else operate(test, e1, e2)
  c(name == "!=", name != "!=", NA)[guarded(outcome)]
}

# For conformed operands.
binary <- function(name, e1, e2) {
  if (name == "-" && is.numeric(e1) && identical(as.double(e1), 1) && has_complement(e2)) {
    return(part(e2, "complement")())
  }
  switch(name,
    "+" = ,
    "-" = ,
    "*" = ,
    "/" = ,
    "^" = arithmetic(name, e1, e2),
    "%/%" = ,
    "%%" = operate(name, e1, e2),
    "&" = ,
    "|" = get(name)(e1 != 0, e2 != 0),
    compare(name, e1, e2)
  )
}

has_complement <- function(x) is_traced(x) && !is.null(part(x, "complement"))

# R's own operator decides the result's attributes, and which times of two series meet.
traced_operator <- function(name, e1, e2) {
  if (missing(e2)) {
    result <- switch(name, "+" = e1, "-" = arithmetic("*", -1, bare(e1)), bare(e1) == 0)
    return(audited(with_attributes(result, attributes(get(name)(outline(e1)))), name, list(e1)))
  }
  left <- outline(e1)
  right <- outline(e2)
  if (is.null(attributes(left)) && is.null(attributes(right))) {
    size <- if (length(left) && length(right)) max(length(left), length(right)) else 0
    return(audited(binary(name, conformed(e1, size), conformed(e2, size)), name, list(e1, e2)))
  }
  operands <- list(bare(e1), bare(e2))
  shape <- (if (name %in% c("+", "-", "*", "^")) `/` else get(name))(left, right)
  if (stats::is.ts(left) && stats::is.ts(right)) {
    at <- lapply(list(e1, e2), positions_in)
    operands <- list(
      operands[[1]][c(at[[1]] + 0 * at[[2]])], operands[[2]][c(0 * at[[1]] + at[[2]])]
    )
  }
  operands <- lapply(operands, conformed, length(shape))
  result <- binary(name, operands[[1]], operands[[2]])
  audited(with_attributes(result, attributes(shape)), name, list(e1, e2))
}

#' @export
Ops.fisherlik_traced <- function(e1, e2) {
  traced_operator(.Generic, e1, e2) # nolint: object_usage_linter.
}

traced_log <- function(x) {
  if (!has_exponent(x)) {
    return(operate("log", x))
  }
  logged <- part(x, "exponent")
  if (!is.null(part(x, "factor"))) logged <- operate("+", logged, operate("log", part(x, "factor")))
  recycled(logged, length(x))
}

running <- function(x, step) joined(Reduce(step, as.list(x), accumulate = TRUE))

joined <- function(values) rearrange(unlist, if (is_traced(values)) list(values) else values)

#' @export
Math.fisherlik_traced <- function(x, ...) {
  name <- .Generic # nolint: object_usage_linter.
  if (...length() > 0) {
    if (name != "log") untraceable("it rounds a parameter")
    size <- common_size(list(x, ...))
    ratio <- log(conformed(x, size)) / log(conformed(..1, size))
    return(audited(with_attributes(ratio, first_attributes(list(x, ...))), name, list(x, ...)))
  }
  shape <- attributes(if (startsWith(name, "cum")) cummax(outline(x)) else outline(x))
  audited(with_attributes(unary(name, bare(x)), shape), name, list(x))
}

# R's functions of several numbers give the result the attributes of the first that is as long.
first_attributes <- function(values) {
  longest <- match(common_size(values), vapply(values, length, 0))
  attributes(outline(values[[longest]]))
}

unary <- function(name, x) {
  switch(name,
    log = traced_log(x),
    exp = with_form(operate("exp", x), NULL, x),
    log2 = log(x) / log(2),
    log10 = log(x) / log(10),
    tan = sin(x) / cos(x),
    tanpi = nan_unless_positive(sinpi(x) / cospi(x), abs(cospi(x))),
    ceiling = -floor(-x),
    trunc = sign(x) * floor(abs(x)),
    gamma = exp(lgamma(x)) * sign(sinpi(pmin_of(x, 0.5))),
    cumsum = add_node("cumsum", length(x), node_of(x)),
    cumprod = running(x, `*`),
    cummax = running(x, pmax_of),
    cummin = running(x, pmin_of),
    operate(name, x)
  )
}

# NaN is how a tape says that it does not know R's value. The search then asks R.
nan_unless_positive <- function(value, ...) {
  for (x in list(...)) if (!identical(x, 1)) value <- value + 0 * log(x)
  value
}

pmin_of <- function(a, b) operate("pmin", a, b)
pmax_of <- function(a, b) operate("pmax", a, b)

# Combines all the elements in about log2(n) steps.
fold <- function(x, step) {
  x <- bare(x)
  while (length(x) > 1) {
    half <- length(x) %/% 2
    paired <- step(x[seq_len(half)], x[half + seq_len(half)])
    x <- if (length(x) %% 2 == 1) joined(list(paired, x[length(x)])) else paired
  }
  x
}

traced_sum <- function(x) {
  total <- function(x) add_node("sum", 1, node_of(x))
  if (!has_exponent(x)) {
    return(total(x))
  }
  form <- exponential_form(x)
  shift <- fold(rough_log(form), pmax_of)
  result <- with_form(total(x), total(recycled(rescaled(form, shift), length(x))), shift)
  as_density(result, is_density(x))
}

# A long product leaves the range of a double, so a positive one is the exponential of a sum.
traced_prod <- function(x) {
  form <- exponential_form(x)
  positive <- is.null(form$factor) || isTRUE(all(form$factor > 0))
  as_density(if (positive) exp(traced_sum(log(x))) else fold(x, `*`), is_density(x))
}

# The dimensions that %*% gives its operands. A vector is a row or a column, whichever conforms.
product_dims <- function(x, y) {
  is_matrix <- function(z) length(dim(z)) == 2
  if (!is_matrix(x) && !is_matrix(y)) {
    outer <- dim(outline(x) %*% outline(y))
    return(list(c(outer[1], length(x) / outer[1]), c(length(y) / outer[2], outer[2])))
  }
  dims <- list(
    if (is_matrix(x)) dim(x) else if (length(x) == nrow(y)) c(1, length(x)) else c(length(x), 1),
    if (is_matrix(y)) dim(y) else if (length(y) == ncol(x)) c(length(y), 1) else c(1, length(y))
  )
  if (dims[[1]][2] != dims[[2]][1]) untraceable("non-conformable arguments")
  dims
}

traced_product <- function(x, y) {
  dims <- product_dims(x, y)
  dim_x <- dims[[1]]
  dim_y <- dims[[2]]
  labels <- list(if (is.matrix(outline(x))) rownames(x), if (is.matrix(outline(y))) colnames(y))
  shape <- list(dim = c(dim_x[1], dim_y[2]), dimnames = if (sum(lengths(labels))) labels)
  # The one-step product passes over zeros, which would hide an NA or an infinity beside them.
  if (!is_traced(x) && dim_y[2] == 1 && is.finite(sum(check_traceable(x), 0))) {
    return(with_attributes(add_node("product", dim_x[1], node_of(y), x), shape))
  }
  x <- bare(x)
  y <- bare(y)
  total <- 0
  for (k in seq_len(dim_x[2])) {
    left <- x[rep(seq_len(dim_x[1]) + (k - 1) * dim_x[1], dim_y[2])]
    total <- total + left * y[rep(k + (seq_len(dim_y[2]) - 1) * dim_y[1], each = dim_x[1])]
  }
  with_attributes(total, shape)
}

traced_ifelse <- function(test, yes, no) {
  if (is_traced(test)) test <- test != 0
  chosen <- as.logical(test)
  sides <- list(
    if (any(chosen, na.rm = TRUE)) yes else 0, if (!all(chosen, na.rm = TRUE)) no else 0
  )
  if (!any_traced(sides)) {
    return(ifelse(test, sides[[1]], sides[[2]]))
  }
  sides <- lapply(sides, conformed, length(test))
  choose <- function(sides) operate("choose", sides[[1]], sides[[2]], data = as.double(chosen))
  result <- choose(sides)
  if (has_exponent(sides[[1]]) || has_exponent(sides[[2]])) {
    forms <- lapply(sides, exponential_form)
    field <- function(name, blank) {
      choose(lapply(forms, function(form) or_else(form[[name]], blank)))
    }
    with_form(result, field("factor", 1), field("exponent", 0))
  }
  with_attributes(result, attributes(test))
}
