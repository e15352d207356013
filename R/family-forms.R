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
      list(choices = pending[[1]], ranges = ranges, made = 0, seen = list())
    )
    forced <- length(path$choices)
    tape <- tape_of(inputs, function(values) {
      traced <- as.list(values)
      result <- as_traced(call_by_row(form, traced[[1]], traced[-1], f))
      if (length(result) != 1) untraceable("it gives ", length(result), " numbers for one value")
      if (outline(result) > most_path_slots) untraceable("it takes over 20,000 steps for one value")
      result
    })
    if (is.character(tape)) {
      return(tape)
    }
    if (length(paths) == 0 && is.finite(plain) && !agrees_with(tape, inputs, plain)) {
      return("its record disagreed with a plain call")
    }
    paths <- c(paths, tape)
    others <- lapply(setdiff(seq_along(path$choices), seq_len(forced)), function(k) {
      c(path$choices[seq_len(k - 1)], 1 - path$choices[k])
    })
    pending <- c(pending[-1], others)
    if (length(paths) + length(pending) > most_paths) {
      return(paste("it has over", most_paths, "ways through its comparisons"))
    }
  }
  paths
}

agrees_with <- function(tape, inputs, plain) {
  isTRUE(abs(core_tape_terms(tape, inputs) - plain) < 1e-8 * (1 + abs(plain)))
}

# The outcomes of a stepwise operation on this path. Only a comparison can have two.
outcomes_on_path <- function(path, x, test, sides) {
  slots <- outline(x)
  known <- if (is.null(test)) 0 else settled_outcome(test, lapply(sides, range_on_path, path))
  key <- toString(slots)
  if (is.null(known) && is.null(path$seen[[key]])) {
    places <- path$made + seq_along(slots)
    natural <- !numbers_of(x) %in% 0
    path$choices[places] <- ifelse(places <= length(path$choices), path$choices[places], natural)
    path$made <- max(places)
    path$seen[[key]] <- core_trace_values(recording$tape, x, as.double(path$choices[places]))
  }
  replace(slots, TRUE, or_else(known, path$seen[[key]]))
}

range_on_path <- function(x, path) {
  if (!is_traced(x)) {
    range(x)
  } else if (length(x) == 1 && outline(x) %in% seq_len(ncol(path$ranges))) {
    path$ranges[, outline(x)]
  }
}

# NULL unless the ranges of the two sides decide the comparison.
settled_outcome <- function(test, ranges) {
  if (any(lengths(ranges) == 0) || anyNA(unlist(ranges)) || !test %in% comparisons) {
    return(NULL)
  }
  apart <- ranges[[1]][2] < ranges[[2]][1] || ranges[[2]][2] < ranges[[1]][1]
  corners <- if (apart || !test %in% c("==", "!=")) unique(c(outer(ranges[[1]], ranges[[2]], test)))
  if (length(corners) == 1) as.double(corners)
}
