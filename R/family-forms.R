# The user's log density or cdf as the core needs it. A form has the function `f`, the parameters'
# `names`, what `takes` it at once, and either the `paths` of its record or why it is `untraced`.

most_paths <- 64
most_path_slots <- 20000

# The core calls this. Tracing takes milliseconds, and every question about a fit needs it.
forms_of <- local({
  known <- list()
  function(family) {
    for (entry in known) {
      if (identical(entry$family, family)) {
        return(entry$forms)
      }
    }
    forms <- list(log_density = form_of(family, "log_density"))
    cdf <- if (!is.null(family$cdf)) form_of(family, "cdf")
    # Integrating a record is quicker than differencing a call.
    if (is.null(cdf$untraced) || !is.null(forms$log_density$untraced)) forms$cdf <- cdf
    known <<- c(list(list(family = family, forms = forms)), utils::head(known, 15))
    forms
  }
})

form_of <- function(family, name) {
  rows <- trial_rows(family)
  form <- list(f = family[[name]], names = names(family$parameters), takes = "one value")
  single <- values_by_row(form, rows)
  if (!any(is.finite(single))) {
    blaming(
      call_by_row(form, rows[1, 1], as.list(rows[1, -1])),
      paste0("the `", name, "` of the ", family$name, " family fails"), "Check it, or give `start`."
    )
  }
  for (takes in c("many laws", "many values", "one value")) {
    form$takes <- takes
    if (isTRUE(all.equal(values_by_row(form, rows), single, tolerance = 1e-12))) break
  }
  first <- c(which(is.finite(single)), 1)[1]
  paths <- paths_of(form, rows[first, ], single[first], input_ranges(family))
  form[[if (is.character(paths)) "untraced" else "paths"]] <- paths
  form
}

# The least and the greatest that the value and then each parameter can be, in two rows.
input_ranges <- function(family) {
  largest <- .Machine$double.xmax
  tiny <- .Machine$double.xmin
  ends <- pmin(pmax(family$support, -largest), largest)
  if (!family$discrete && ends[1] == 0) ends <- c(tiny, if (ends[2] == 1) 1 - 2^-53 else ends[2])
  cbind(ends, vapply(family$parameters, function(role) {
    switch(
      role, probability = c(tiny, 1 - 2^-53), real = , location = c(-1, 1) * largest,
      c(tiny, largest)
    )
  }, c(0, 0)))
}

# A few values under each of two laws.
trial_rows <- function(family) {
  typical <- c(positive = 1.3, scale = 1.2, probability = 0.35, real = 0.2, location = 0.1)
  values <- typical[family$parameters] * (1 + seq_along(family$parameters) / 30)
  values <- ifelse(is.na(family$start[seq_along(values)]), values, family$start[seq_along(values)])
  ends <- family$support
  shares <- c(0.55, 0.2, 0.9, 0.03)
  x <- if (all(is.finite(ends))) {
    ends[1] + shares * diff(ends)
  } else {
    c(ends[is.finite(ends)], 0)[1] + stats::qexp(shares) * if (is.finite(ends[2])) -2 else 2
  }
  if (family$discrete) x <- round(x)
  unname(cbind(c(x, rev(x)), outer(rep(c(1, 0.93), each = 4), values)))
}

call_by_row <- function(form, x, values, f = form$f) {
  values <- stats::setNames(values, form$names)
  call <- as.call(c(quote(.f), quote(.x), lapply(stats::setNames(nm = form$names), as.name)))
  suppressWarnings(eval(call, c(values, .f = f, list(.x = x)), baseenv()))
}

# The core calls this, with a column for the value and one for each parameter. An error means only
# that those values are impossible.
values_by_row <- function(form, rows) {
  at <- function(some, laws) {
    values <- lapply(seq_along(form$names), function(j) rows[laws, j + 1])
    found <- tryCatch(as.double(call_by_row(form, rows[some, 1], values)), error = function(e) NULL)
    if (length(found) == length(some)) found
  }
  all <- seq_len(nrow(rows))
  changes <- rowSums(rows[-1, -1, drop = FALSE] != rows[-nrow(rows), -1, drop = FALSE]) > 0
  runs <- switch(
    form$takes, "many laws" = list(all),
    "many values" = split(all, cumsum(c(0, changes %in% TRUE))), all
  )
  unlist(lapply(runs, function(some) {
    found <- at(some, if (form$takes == "many laws") some else some[1])
    or_else(found, vapply(some, function(i) or_else(at(i, i), NaN), 0))
  }), use.names = FALSE)
}

# Records the function of one row once for each way through its comparisons, or says why it cannot.
paths_of <- function(form, inputs, plain, ranges) {
  f <- enclosed(form$f, tracing = TRUE)
  on.exit(recording$path <- NULL)
  paths <- list()
  pending <- list(numeric())
  while (length(pending)) {
    path <- recording$path <- list2env(
      list(choices = pending[[1]], ranges = ranges, made = 0, nodes = list(), seen = list())
    )
    forced <- length(path$choices)
    tape <- tape_of(inputs, function(...) {
      traced <- lapply(seq_along(inputs) - 1L, function(slot) new_traced(slot, slot))
      result <- as_traced(call_by_row(form, traced[[1]], traced[-1], f))
      if (length(result) != 1) untraceable("it gives ", length(result), " numbers for one value")
      path$result <- node_of(result)
      agrees <- length(paths) || !is.finite(plain) || isTRUE(
        abs(numbers_of(result) - plain) < 1e-8 * (1 + abs(plain))
      )
      if (!agrees) untraceable("its record disagreed with a plain call")
      result
    })
    if (is.character(tape)) {
      return(tape)
    }
    core_tape_release(tape)
    paths <- c(
      paths, list(mget(c("nodes", "guards", "outcomes", "result"), path, ifnotfound = list(NULL)))
    )
    others <- lapply(setdiff(seq_along(path$choices), seq_len(forced)), function(k) {
      c(path$choices[seq_len(k - 1)], 3 - path$choices[k])
    })
    pending <- c(pending[-1], others)
    if (length(paths) + length(pending) > most_paths) {
      return(paste("it has over", most_paths, "ways through its comparisons"))
    }
  }
  paths
}

note_on_path <- function(path, first, node) {
  if (first + node$size > most_path_slots) untraceable("it takes over 20,000 steps for one value")
  path$firsts <- c(path$firsts, first)
  path$nodes[[length(path$firsts)]] <- node
}

# The outcomes of a comparison on this path, as a tape codes them: 1 if false and 2 if true.
outcomes_on_path <- function(path, slot) {
  node <- path$nodes[[match(slot, path$firsts)]]
  operands <- lapply(node$arguments, function(first) {
    operand <- if (first >= ncol(path$ranges)) path$nodes[[match(first, path$firsts)]]
    if (is.null(operand)) path$ranges[, first + 1] else if (operand$name == "constant") range(
      operand$data
    )
  })
  known <- if (node$name == "missing") 0 else settled_outcome(
    node$name, operands[[1]], operands[[2]]
  )
  if (!is.null(known)) {
    return(rep(known, node$size))
  }
  key <- paste(
    node$name,
    toString(
      ifelse(
        lengths(operands) > 0 & node$size == 1 & node$arguments >= ncol(path$ranges),
        format(operands, digits = 17), node$arguments
      )
    )
  )
  if (is.null(path$seen[[key]])) {
    natural <- pmin(core_tape_values(recording$tape, slot, FALSE), 2)
    places <- path$made + seq_len(node$size)
    path$choices[places] <- ifelse(places <= length(path$choices), path$choices[places], natural)
    path$made <- max(places)
    path$seen[[key]] <- path$choices[places]
    path$guards <- c(path$guards, slot + seq_len(node$size) - 1)
    path$outcomes <- c(path$outcomes, path$choices[places])
  }
  path$seen[[key]]
}

# NULL unless the ranges of the two sides decide the comparison.
settled_outcome <- function(test, left, right) {
  if (is.null(left) || is.null(right) || anyNA(c(left, right))) {
    NULL
  } else if (test == "==") {
    if (left[2] < right[1] || right[2] < left[1]) 1
  } else if (get(test)(left[2], right[1])) {
    2
  } else if (!get(test)(left[1], right[2])) {
    1
  }
}
