# Traceable stand-ins for the functions of base R that do not dispatch on every argument. Only a
# copy of the user's function sees them, so nothing is masked. Each takes R's arguments in R's
# order, or fails on one that it lacks, and where it can it has R's own function arrange the result.

# Calls `traced` if any argument is traced, and the original otherwise. A result is compared with
# the original's if there is reason to `doubt` it.
stand_in <- function(name, original, traced, doubt = function(result) FALSE) {
  force(original)
  function(...) {
    values <- list(...)
    if (!any_traced(values)) {
      return(original(...))
    }
    result <- traced(...)
    audited(result, name, values, original, doubt(result))
  }
}

# For a function that works element by element on all its numbers, as dnorm() does.
elementwise <- function(traced) {
  function(...) {
    values <- as.list(match.call(traced, as.call(list(traced, ...))))[-1]
    numbers <- !names(values) %in% c("log", "lower.tail", "log.p")
    size <- common_size(values[numbers])
    if (size == 0) {
      return(numeric())
    }
    shape <- first_attributes(values[numbers])
    values[numbers] <- lapply(values[numbers], conformed, size)
    with_attributes(recycled(suppressWarnings(do.call(traced, values)), size), shape)
  }
}

# R cannot choose between our arithmetic and that of a time series.
operator_stand_ins <- function() {
  names <- c("+", "-", "*", "/", "^", "%%", "%/%", "<", ">", "<=", ">=", "==", "!=")
  lapply(stats::setNames(nm = names), function(name) {
    original <- get(name, baseenv())
    function(e1, e2) {
      if (missing(e2)) {
        original(e1)
      } else if (is_traced(e1) || is_traced(e2)) {
        traced_operator(name, e1, e2)
      } else {
        original(e1, e2)
      }
    }
  })
}

count_series <- function(values) sum(vapply(lapply(values, outline), stats::is.ts, NA))

# nolint start: object_name_linter.
binding <- function(original) {
  function(..., deparse.level = 1) {
    values <- list(...)
    written <- as.list(substitute(list(...)))[-1]
    series <- identical(original, cbind) && count_series(values) > 0
    labelled <- series | (deparse.level > 0 & vapply(written, is.name, NA))
    labels <- replace(character(length(values)), labelled, vapply(written[labelled], deparse1, ""))
    if (any(labelled)) names(values) <- names_or(values, labels)
    rearrange(function(slots) do.call(original, c(slots, deparse.level = 0)), values)
  }
}

is_missing <- function(x) guarded(operate("missing", x)) > 0

without_missing <- function(x, na.rm) if (na.rm) bare(x)[!is_missing(x)] else x

summarising <- function(original, traced) {
  function(..., na.rm = FALSE) {
    x <- without_missing(if (...length() == 1) ..1 else joined(list(...)), na.rm)
    if (is_traced(x)) traced(x) else original(x)
  }
}

traced_mean <- function(x, trim = 0, na.rm = FALSE) {
  if (trim > 0) untraceable("it trims a mean")
  x <- without_missing(x, na.rm)
  if (length(x)) traced_sum(x) / length(x) else NaN
}

parallel_extreme <- function(original, step) {
  function(..., na.rm = FALSE) {
    if (na.rm) untraceable("it drops NA in pmin() or pmax()")
    values <- list(...)
    if (count_series(values) > 1) untraceable("it takes pmin() or pmax() of two time series")
    shape <- do.call(original, lapply(values, outline))
    with_attributes(Reduce(step, lapply(values, conformed, length(shape))), attributes(shape))
  }
}

along_margin <- function(by_row, average) {
  function(x, na.rm = FALSE) {
    if (length(dim(x)) != 2) untraceable("it sums the margins of other than a matrix")
    at <- matrix(seq_len(length(x)), nrow(x))
    if (!by_row) at <- t(at)
    shape <- list(names = dimnames(x)[[2 - by_row]])
    x <- bare(x)
    counted <- if (na.rm) !is_missing(x) else rep(TRUE, length(x))
    if (!all(counted)) x <- traced_ifelse(counted, x, 0)
    total <- Reduce(`+`, lapply(seq_len(ncol(at)), function(j) x[at[, j]]))
    if (average) total <- total / rowSums(matrix(counted[c(at)], nrow(at)))
    with_attributes(total, shape)
  }
}

traced_diff <- function(x, lag = 1, differences = 1) {
  shape <- diff(outline(x), lag, differences)
  if (length(shape) == 0) {
    return(shape)
  }
  rows <- if (length(dim(x)) == 2) nrow(x) else length(x)
  x <- bare(x)
  for (round in seq_len(differences)) {
    at <- matrix(seq_len(length(x)), rows)
    rows <- rows - lag
    x <- x[c(at[lag + seq_len(rows), ])] - x[c(at[seq_len(rows), ])]
  }
  with_attributes(x, attributes(shape))
}

traced_outer <- function(X, Y, FUN = "*", ...) {
  shape <- attributes(outer(outline(X), outline(Y), function(x, y) numeric(length(x))))
  cells <- traceable(match.fun(FUN), "")(
    bare(X)[rep(seq_along(X), length(Y))], bare(Y)[rep(seq_along(Y), each = length(X))], ...
  )
  with_attributes(cells, shape)
}

testing <- function(test) {
  function(x) `attributes<-`(test(bare(x)), attributes(is.na(outline(x))))
}

setters <- c("names<-", "dim<-", "dimnames<-", "colnames<-", "rownames<-")

# For calls in which some argument is itself traced.
vector_stand_ins <- function() {
  each_of <- function(names, make) lapply(mget(names, asNamespace("stats"), inherits = TRUE), make)
  movers <- c(
    "t", "rep", "rep_len", "rev", "drop", "unname", "as.numeric", "as.double", "as.matrix", "lag",
    "window", setters
  )
  # A traced value is an environment, which these would answer for without complaint.
  questions <- c(
    "is.numeric", "is.double", "is.vector", "is.atomic", "is.matrix", "is.array", "is.ts", "class",
    "inherits", "mode", "typeof", "attributes", "attr", "tsp", "frequency", "time"
  )
  opaque <- c("identical", "all.equal", "as.character", "format", "paste", "paste0", "sprintf")
  c(
    each_of(movers, function(original) function(x, ...) moved(x, original, ...)),
    each_of(c("matrix", "array", "ts"), function(f) function(data, ...) moved(data, f, ...)),
    each_of(questions, function(original) function(x, ...) original(outline(x) + 0, ...)),
    each_of(opaque, function(original) function(...) untraceable("it reads a parameter's digits")),
    each_of(c("cbind", "rbind"), binding),
    c = function(..., recursive = FALSE, use.names = TRUE) {
      rearrange(function(slots) do.call(c, c(slots, list(use.names = use.names))), list(...))
    },
    append = function(x, values, after = length(x)) {
      rearrange(function(slots) append(slots[[1]], slots[[2]], after), list(x, values))
    },
    as.vector = function(x, mode = "any") {
      if (!mode %in% c("any", "numeric", "double")) untraceable("it converts a parameter to ", mode)
      bare_or_named <- attributes(as.vector(outline(x), mode))
      with_attributes(x, bare_or_named)
    },
    setNames = function(object, nm) moved(object, stats::setNames, nm),
    sum = summarising(sum, traced_sum), prod = summarising(prod, traced_prod),
    max = summarising(max, function(x) fold(x, pmax_of)),
    min = summarising(min, function(x) fold(x, pmin_of)),
    pmin = parallel_extreme(pmin, pmin_of), pmax = parallel_extreme(pmax, pmax_of),
    mean = traced_mean, diff = traced_diff, outer = traced_outer, `%*%` = traced_product,
    crossprod = function(x, y = NULL) traced_product(transposed(x), or_else(y, x)),
    rowSums = along_margin(TRUE, FALSE), rowMeans = along_margin(TRUE, TRUE),
    colSums = along_margin(FALSE, FALSE), colMeans = along_margin(FALSE, TRUE),
    is.finite = testing(function(x) (abs(x) < Inf) %in% TRUE),
    is.infinite = testing(function(x) (abs(x) == Inf) %in% TRUE),
    is.nan = testing(function(x) guarded(operate("missing", x)) == 1), is.na = testing(is_missing),
    anyNA = function(x) any(is_missing(x))
  )
}
# nolint end

transposed <- function(x) if (is_traced(x)) moved(x, t) else t(x)
