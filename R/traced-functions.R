# Traceable stand-ins for the functions of base R that do not dispatch on every argument. Only a
# copy of the user's function sees them, so nothing is masked.

# Calls `traced` if any argument is traced, and the original otherwise.
stand_in <- function(original, traced) {
  force(original)
  function(...) {
    values <- list(...)
    if (!any_traced(values)) {
      return(original(...))
    }
    # R cannot choose between a time series' arithmetic and ours.
    series <- vapply(values, inherits, NA, "ts")
    values[series] <- lapply(values[series], `attr<-`, "tsp", NULL)
    values[series] <- lapply(values[series], unclass)
    do.call(traced, values, quote = TRUE)
  }
}

moving_first <- function(original) {
  stand_in(original, function(x, ...) rearrange(function(slots) original(slots[[1]], ...), list(x)))
}

joining <- function(original) {
  stand_in(original, function(...) rearrange(function(slots) do.call(original, slots), list(...)))
}

traced_c <- function(...) joining(c)(...)

assigning <- function(original) {
  function(x, ..., value) {
    if (is.list(x) || (!is_traced(x) && !(is_traced(value) && (is.atomic(x) || is.null(x))))) {
      return(original(x, ..., value = value))
    }
    rearrange(function(slots) original(slots[[1]], ..., value = slots[[2]]), list(x, value))
  }
}

summarising <- function(original, traced) {
  stand_in(original, function(..., na.rm = FALSE) { # nolint: object_name_linter.
    x <- if (...length() == 1) ..1 else traced_c(...)
    if (na.rm) x <- x[x == x]
    if (is_traced(x)) traced(x) else original(x)
  })
}

parallel_extreme <- function(original, step) {
  stand_in(original, function(..., na.rm = FALSE) { # nolint: object_name_linter.
    if (na.rm) untraceable("it drops NA in pmin() or pmax()")
    Reduce(step, list(...))
  })
}

along_margin <- function(original, by_row, average) {
  stand_in(original, function(x) {
    if (!by_row) x <- rearrange(function(slots) t(slots[[1]]), list(x))
    total <- Reduce(`+`, lapply(seq_len(ncol(x)), function(j) x[, j]))
    if (average) total / ncol(x) else total
  })
}

simplified <- function(results) {
  sizes <- unique(vapply(results, length, 0))
  if (!any_traced(results)) {
    simplify2array(results, higher = FALSE)
  } else if (length(sizes) > 1) {
    results
  } else {
    do.call(joining(if (sizes == 1) c else cbind), results)
  }
}

# nolint start: object_name_linter.
traced_outer <- function(X, Y, FUN = "*", ...) {
  cells <- match.fun(FUN)(X[rep(seq_along(X), length(Y))], Y[rep(
    seq_along(Y),
    each = length(X)
  )], ...)
  moving_first(matrix)(cells, length(X))
}

base_stand_ins <- function() {
  transposed <- moving_first(t)
  stand_ins <- list(
    c = joining(c), cbind = joining(cbind), rbind = joining(rbind), t = transposed,
    `[<-` = assigning(`[<-`), `[[<-` = assigning(`[[<-`),
    sum = summarising(sum, traced_sum), prod = summarising(prod, traced_prod),
    max = summarising(max, function(x) fold(x, pmax_of)),
    min = summarising(min, function(x) fold(x, pmin_of)),
    mean = stand_in(mean, function(x, na.rm = FALSE) {
      if (na.rm) x <- x[x == x]
      traced_sum(x) / length(x)
    }),
    append = stand_in(append, function(x, values) traced_c(x, values)),
    replace = function(x, list, values) assigning(`[<-`)(x, list, value = values),
    setNames = moving_first(stats::setNames), outer = stand_in(outer, traced_outer),
    apply = stand_in(apply, function(X, MARGIN, FUN, ...) {
      slices <- lapply(seq_len(dim(X)[[MARGIN]]), function(i) if (MARGIN == 1) X[i, ] else X[, i])
      simplified(lapply(slices, FUN, ...))
    }),
    diff = stand_in(
      diff, function(x) if (is.null(dim(x))) x[-1] - x[-length(x)] else untraceable("diff()")
    ),
    pmin = parallel_extreme(pmin, pmin_of), pmax = parallel_extreme(pmax, pmax_of),
    ifelse = traced_ifelse, `%*%` = stand_in(`%*%`, traced_product),
    crossprod = stand_in(crossprod, function(x, y = x) traced_product(transposed(x), y)),
    rowSums = along_margin(rowSums, TRUE, FALSE), rowMeans = along_margin(rowMeans, TRUE, TRUE),
    colSums = along_margin(colSums, FALSE, FALSE), colMeans = along_margin(colMeans, FALSE, TRUE),
    lbeta = stand_in(lbeta, function(a, b) lgamma(a) + lgamma(b) - lgamma(a + b)),
    beta = stand_in(beta, function(a, b) exp(lgamma(a) + lgamma(b) - lgamma(a + b))),
    lchoose = stand_in(lchoose, function(n, k) lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)),
    lfactorial = stand_in(lfactorial, function(x) lgamma(x + 1)),
    is.finite = stand_in(is.finite, function(x) abs(x) < Inf),
    is.infinite = stand_in(is.infinite, function(x) abs(x) == Inf),
    is.na = stand_in(is.na, function(x) x != x), is.nan = stand_in(is.nan, function(x) x != x),
    anyNA = stand_in(anyNA, function(x) any(x != x)),
    is.numeric = stand_in(is.numeric, function(x) TRUE),
    is.matrix = stand_in(is.matrix, function(x) length(dim(x)) == 2),
    unlist = function(x, ...) {
      if (is.list(x) && any_traced(x)) do.call(traced_c, x) else unlist(x, ...)
    },
    sapply = function(X, FUN, ..., simplify = TRUE, USE.NAMES = TRUE) {
      results <- sapply(
        if (is_traced(X)) as.list(X) else X, match.fun(FUN), ...,
        simplify = FALSE,
        USE.NAMES = USE.NAMES
      )
      if (isTRUE(simplify) && length(results)) simplified(results) else results
    },
    vapply = function(X, FUN, FUN.VALUE, ..., USE.NAMES = TRUE) {
      simplified(lapply(X, match.fun(FUN), ...))
    },
    mapply = function(FUN, ..., SIMPLIFY = TRUE) {
      results <- mapply(match.fun(FUN), ..., SIMPLIFY = FALSE)
      if (SIMPLIFY) simplified(results) else results
    }
  )
  movers <- c(
    "rep", "rep_len", "rev", "matrix", "array", "drop", "unname", "as.vector", "as.numeric",
    "as.double", "as.matrix", "names<-", "dim<-", "colnames<-"
  )
  operators <- lapply(mget(c("+", "-", "*", "/"), baseenv()), function(f) stand_in(f, f))
  c(stand_ins, operators, lapply(mget(movers, baseenv()), moving_first))
}
# nolint end
