# A regression on a source. The pilot's rows settle the columns, the basis and the start, and the
# core puts its questions about the rest to every part. A pass that meets rows unlike any in the
# pilot adds them to it, and the fit begins again.

fit_source_regression <- function(fit, reading, source) {
  source$seen <- new.env(parent = emptyenv())
  scope <- environment(reading$formulas[[1]])
  columns <- columns_for(reading, scope)
  pilot <- survey_of(source, reading)
  if (pilot$share == 1) {
    return(fit_in_memory(fit, reading, pilot$sample))
  }
  more <- NULL
  for (attempt in 1:50) {
    rows <- weighted_pilot(pilot, more)
    anchors <- with_codes(seq_len(nrow(pilot$anchors)), rows$data)
    if (attempt == 1) {
      first <- with_model_frame(fit, c(reading, is_pilot = TRUE), rows$data)
      reading$terms <- attr(first$model, "terms")
      code <- c(reading$formulas, reading$extras)
      environment(reading$terms) <- portable_scope(code, scope, names(rows$data))
      reading$terms <- with_exact_bases(reading$terms, source, columns, rows$data, anchors)
    }
    far <- with_pilot(fit, reading, rows, anchors)
    far <- c(far, list(source = source, columns = columns, source_rows = pilot$rows))
    found <- tryCatch(fitted_source_regression(far), fisherlik_lacking = identity)
    if (inherits(found, "fisherlik_fit")) {
      return(found)
    }
    more <- bind_rows(more, found$rows)
  }
  bad_input(
    "each pass over ", source$label,
    " brings new levels.\nUse terms that do not depend on other rows."
  )
}

survey_of <- function(source, reading) {
  scope <- environment(reading$formulas[[1]])
  subset <- reading$extras$subset
  filter <- list(subset = subset, scope = portable_scope(list(subset), scope))
  run_job(source, columns_for(reading, scope), "survey_rows", filter)
}

variables_in <- function(reading) {
  unique(unlist(lapply(c(reading$formulas, reading$extras), all.vars)))
}

# A name that the formula's environment can supply need not be a column.
columns_for <- function(reading, scope) {
  names <- variables_in(reading)
  supplied <- vapply(names, exists, NA, scope)
  constant <- vapply(names, function(name) !is.function(get0(name, scope, ifnotfound = c)), NA)
  list(
    needed = setdiff(names[!supplied], "."), optional = names[supplied], exact = names[constant],
    all = "." %in% names
  )
}

# The constants and functions that the code names, and those that the user's own functions name in
# turn, in an environment that can go to a worker.
portable_scope <- function(code, scope, columns = NULL) {
  names <- setdiff(as.character(unlist(lapply(code, all.names))), ".")
  found <- function(names, mode) mget(names, scope, mode, list(NULL), inherits = TRUE)
  values <- c(found(setdiff(names, columns), "any"), found(names[names %in% columns], "function"))
  values <- Filter(function(value) !is.null(value) && !is.primitive(value), values)
  done <- list2env(list(for_worker = TRUE))
  list2env(lapply(values, enclosed, tracing = FALSE, done = done), parent = globalenv())
}

survey_rows_job <- list(
  map = function(part, filter, so_far) {
    eligible <- if (anyNA(part$data, TRUE)) stats::complete.cases(part$data) else TRUE
    if (!is.null(filter$subset)) {
      chosen <- blaming(
        eval(filter$subset, part$data, filter$scope), "`subset` cannot be read",
        "Write it in the columns."
      )
      if (!is.logical(chosen) || length(chosen) != nrow(part$data)) {
        bad_input(
          "with a source, `subset` must be TRUE or FALSE for each row.\nWrite it in the columns."
        )
      }
      eligible <- eligible & chosen %in% TRUE
    }
    pilot_of_part(part$data, eligible, so_far)
  },
  merge = function(a, b, filter) merge_pilots(a, b)
)

# The fit's `model` has no rows, so that nothing can take the `pilot` for the data.
with_pilot <- function(fit, reading, rows, anchors) {
  fit <- with_model_frame(fit, reading, rows$data)
  expressions <- c(as.list(attr(reading$terms, "predvars"))[-1], reading$extras)
  scope <- environment(reading$terms)
  check_rowwise_in_pilot(expressions, rows$data, anchors, scope)
  companions <- companions_for(expressions, rows$data, anchors, scope)
  reading$anchors <- companions$rows
  reading$companions <- companions[c("expressions", "values")]
  fit$pilot <- fit$model
  fit$pilot[["(weights)"]] <- or_else(fit$model[["(weights)"]], 1) * rows$weights[
    attr(fit$model, "row.names")
  ]
  fit$model <- fit$model[0, , drop = FALSE]
  fit$na.action <- NULL
  c(fit, list(reading = reading[names(reading) != "formulas"]))
}

fitted_source_regression <- function(fit) {
  rows <- regression_rows(fit)
  check_held(fit, rows)
  fit$tally <- new.env()
  # The pilot's own rows come from anywhere, so a bad one is looked for where it lies.
  found <- withCallingHandlers(core_fit_regression(fit, rows), fisherlik_bad_input = function(e) {
    if (is.null(fit$tally$asked)) {
      run_job(fit$source, fit$columns, "answer", list(model = part_model(fit, rows)))
    }
  })
  found[c("nobs", "dropped")] <- fit$tally$totals[c("n", "dropped")]
  fit$tally <- NULL
  fitted_regression(fit, rows, found)
}

# What a part needs to make its rows.
part_model <- function(fit, rows) {
  model <- with_columns(fit, rows)[
    c("family", "fixed", "truncation", "reading", "model", "predictors")
  ]
  model$held <- fit[["held"]]
  for (k in seq_along(model$predictors)) environment(model$predictors[[k]]$terms) <- baseenv()
  attr(model$model, "terms") <- NULL
  c(model, id = basename(tempfile()))
}

# The core calls the result with each question.
regression_asker <- function(fit) {
  rows <- regression_rows(fit)
  model <- part_model(fit, rows)
  last <- list()
  function(request) {
    if (!identical(request, last$request)) {
      tally <- or_else(fit$tally, list2env(list(asked = TRUE)))
      first <- is.null(tally$asked)
      tally$asked <- TRUE
      details <- list(
        model = model, request = request, first = first,
        aliases = if (first) null_directions_of_rows(rows, request$bases)
      )
      totals <- run_job(fit$source, fit$columns, "answer", details)
      if (NROW(totals$lacking)) {
        stop(
          errorCondition("the pilot lacks rows", rows = totals$lacking, class = "fisherlik_lacking")
        )
      }
      check_same_rows(totals$rows, fit)
      tally$totals <- totals
      last <<- list(request = request, answer = totals$answer)
    }
    last$answer
  }
}

answer_job <- list(
  map = function(part, details, so_far) {
    model <- details$model
    ready <- if (identical(part$cache$id, model$id)) part$cache$ready else part_rows(part, model)
    if (!is.null(part$cache)) list2env(list(id = model$id, ready = ready), part$cache)
    result <- list(rows = nrow(part$data), dropped = ready$dropped, n = 0)
    unlike <- ready$unlike
    if (!isFALSE(details$first)) {
      reading <- model$reading
      if (!is.null(reading$companions)) {
        companions <- c(reading$companions, list(rows = reading$anchors))
        check_rowwise_in_part(part$data, companions, environment(reading$terms))
      }
      if (!is.null(ready$rows)) core_part_check(model, ready$rows)
      check_frequencies(ready$rows$data, reading$weight_type)
    }
    if (!is.null(ready$rows) && !is.null(details$request)) {
      result[c("answer", "n")] <- core_part_answer(
        c(model[c("family", "fixed")], details$request), ready$rows
      )
      unlike <- ready$places[
        rows_off_span(ready$rows, details$aliases, or_else(ready$rows$data$weights, 1) > 0)
      ]
    }
    c(result, list(lacking = if (length(unlike)) part$data[some_of(unlike), , drop = FALSE]))
  },
  merge = function(a, b, details) {
    join <- if (isTRUE(details$request$beside)) cbind else `+`
    lacking <- bind_rows(a$lacking, b$lacking)
    list(
      rows = a$rows + b$rows, dropped = a$dropped + b$dropped, n = a$n + b$n,
      answer = if (is.null(a$answer) || is.null(b$answer)) {
        or_else(a$answer, b$answer)
      } else {
        join(a$answer, b$answer)
      },
      lacking = if (NROW(lacking)) lacking[some_of(seq_len(nrow(lacking))), , drop = FALSE]
    )
  }
)

some_of <- function(places) places[evenly_spaced(length(places), 500)]

# A part's `rows` for the core and their `places` in it, or else the rows that have a new level.
part_rows <- function(part, model) {
  data <- `row.names<-`(part$data, NULL)
  anchors <- model$reading$anchors
  frame <- read_frame(
    model$reading$terms, model$reading, if (is.null(anchors)) data else bind_rows(data, anchors)
  )
  dropped <- sum(as.integer(names(attr(frame, "na.action"))) <= nrow(data))
  if (!is.null(anchors)) frame <- frame[attr(frame, "row.names") <= nrow(data), , drop = FALSE]
  ready <- list(dropped = dropped, places = attr(frame, "row.names"))
  if (NCOL(model$model[[1]]) > NCOL(frame[[1]])) frame <- with_counts(frame, always = TRUE)
  for (name in names(frame)) {
    known <- levels(model$model[[name]])
    if (is.null(known) || identical(levels(frame[[name]]), known)) next
    values <- as_levels(frame[[name]], known)
    if (anyNA(values)) {
      ready$unlike <- c(ready$unlike, ready$places[is.na(values) & !is.na(frame[[name]])])
    }
    frame[[name]] <- values
  }
  if (nrow(frame) == 0 || length(ready$unlike)) {
    return(ready)
  }
  rows <- regression_rows(model, frame)
  if (!identical(lapply(rows$formulas, `[[`, "names"), lapply(model$predictors, `[[`, "names"))) {
    bad_input(
      "the variables give other columns than elsewhere.\nGive each the same type in every part."
    )
  }
  rows$data[c("rows_before", "row_numbers")] <- list(
    part$before, if (nrow(frame) < nrow(data)) ready$places
  )
  c(ready, list(rows = rows))
}

# As factor() does, but it would first look for the distinct values.
as_levels <- function(values, levels) {
  if (!is.character(values)) {
    return(factor(values, levels))
  }
  structure(data.table::chmatch(values, levels), levels = levels, class = "factor")
}
