# Stand-ins for the functions of base R that move values about or do not dispatch on every argument.
# Each takes R's arguments in R's order, or fails on one that it lacks, and where it can it has R's
# own function arrange the result.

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

parallel_extreme <- function(original, step) {
  function(..., na.rm = FALSE) {
    if (na.rm) untraceable("it drops NA in pmin() or pmax()")
    values <- list(...)
    if (count_series(values) > 1) untraceable("it takes pmin() or pmax() of two time series")
    shape <- do.call(original, lapply(values, outline))
    with_attributes(Reduce(step, lapply(values, conformed, length(shape))), attributes(shape))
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

traced_filter <- function(x, filter, method = c("convolution", "recursive"), sides = 2,
                          circular = FALSE, init = NULL) {
  method <- match.arg(method)
  shape <- attributes(stats::filter(outline(x) * 0, outline(filter) * 0, method, sides, circular))
  if (NCOL(x) != 1) untraceable("it filters several series")
  size <- length(x)
  result <- if (method == "recursive") {
    core_trace_recursion(recording$tape, x, filter, or_else(init, numeric(length(filter))))
  } else {
    at <- outer(seq_len(size), seq_along(filter) - 1 - (sides == 2) * (length(filter) %/% 2), "-")
    at <- if (circular) (at - 1) %% size + 1 else replace(at, at < 1 | at > size, NA)
    core_trace_product(recording$tape, bare(x)[c(at)], filter, size)
  }
  with_attributes(result, shape)
}

traced_seq <- function(from, to, by, length.out) {
  if (missing(length.out) || missing(from) || missing(to) == missing(by)) {
    untraceable("the length of a sequence depends on a parameter")
  }
  if (missing(by)) by <- (to - from) / max(length.out - 1, 1)
  bare(from) + bare(by) * (seq_len(length.out) - 1)
}

testing <- function(test) {
  function(x) `attributes<-`(test(bare(x)), attributes(is.na(outline(x))))
}

# For calls in which some argument is itself traced.
vector_stand_ins <- function() {
  each_of <- function(names, make) {
    lapply(mget(names, asNamespace("stats"), inherits = TRUE), function(f) make(force(f)))
  }
  mover <- function(original) function(x, ...) moved(x, original, ...)
  movers <- c(
    "t", "rep", "rep_len", "rep.int", "rev", "drop", "unname", "as.numeric", "as.double",
    "as.matrix", "as.array", "as.ts", "lag", "window", "aperm", "embed", "toeplitz", "split",
    "unclass", "names<-", "dim<-", "dimnames<-", "colnames<-", "rownames<-", "length<-", "attr<-",
    "attributes<-", "class<-"
  )
  # These are plain R, and rest on the others.
  through <- c(
    sweep = "sweep", mahalanobis = "mahalanobis", cov2cor = "cov2cor", dmultinom = "dmultinom",
    proportions = "proportions", prop.table = "prop.table", marginSums = "marginSums",
    scale = "scale.default", weighted.mean = "weighted.mean.default"
  )
  # A traced value is a pointer, which these would answer for without complaint.
  questions <- c(
    "is.numeric", "is.double", "is.vector", "is.atomic", "is.matrix", "is.array", "is.ts", "class",
    "oldClass", "inherits", "mode", "typeof", "attributes", "attr", "tsp", "frequency", "time"
  )
  opaque <- c(
    "identical", "all.equal", "as.character", "as.integer", "format", "paste", "paste0", "sprintf"
  )
  c(
    each_of(movers, mover), head = mover(utils::head), tail = mover(utils::tail),
    stats::setNames(each_of(through, function(f) function(...) entered(f)(...)), names(through)),
    structure = function(.Data, ...) moved(.Data, structure, ...),
    `storage.mode<-` = function(x, value) {
      if (value == "double") x else untraceable("it rounds a parameter")
    },
    each_of(c("array", "ts"), function(f) function(data, ...) moved(data, f, ...)),
    each_of(questions, function(original) function(x, ...) original(outline(x) + 0, ...)),
    each_of(opaque, function(original) function(...) untraceable("it reads a parameter's digits")),
    each_of(c("cbind", "rbind"), binding),
    c = function(..., recursive = FALSE, use.names = TRUE) {
      values <- list(...)
      if (!recursive && any(vapply(values, is.list, NA))) {
        return(do.call(c, c(lapply(values, as_elements), list(use.names = use.names))))
      }
      rearrange(function(slots) unlist(slots, use.names = use.names), values)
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
    pmin = parallel_extreme(pmin, pmin_of), pmax = parallel_extreme(pmax, pmax_of),
    diff = traced_diff, filter = traced_filter, seq = traced_seq,
    is.finite = testing(function(x) (abs(x) < Inf) %in% TRUE),
    is.infinite = testing(function(x) (abs(x) == Inf) %in% TRUE),
    is.nan = testing(function(x) guarded(operate("missing", x)) == 1), is.na = testing(is_missing),
    anyNA = function(x) any(is_missing(x))
  )
}
# nolint end
