# nolint start: object_name_linter.
#' @rdname fit_mle
#' @export
fit_mle.fisherlik_source <- function(x, family, weights = NULL, fixed = NULL, truncation = NULL,
                                     start = NULL, na.rm = FALSE, weight_type = NULL, ...) {
  # nolint end
  check_dots_empty(...)
  family <- check_family(
    if (!missing(family)) family, where = parent.frame(), given = list(start = start, fixed = fixed)
  )
  if (family$support == "levels") {
    return(fit_levels(x, family, weights, fixed, truncation, start, na.rm, weight_type))
  }
  specification <- specification_of(family, fixed, start)
  reading <- column_reading(x, specification, weights, weight_type, na.rm, truncation)
  if (family$reduction != "none" && is.null(reading$truncation)) {
    summary <- tryCatch(summary_of_source(x, reading), fisherlik_censored = function(e) NULL)
    if (!is.null(summary)) {
      return(core_fit_summary(specification, summary))
    }
  }
  table <- if (is_discrete(family)) on_server(x, reading, table_on_server)
  if (sum(table$weights) <= pilot_rows) {
    return(fit_by_passes(x, reading))
  }
  core_fit(specification, c(table, tabulated = x$label))
}

# How to take observations from each part.
column_reading <- function(source, specification, weights, weight_type, drop_missing,
                           truncation = NULL) {
  if (is.null(source$column)) {
    bad_input(
      "`x` is a source with no `column`.\nName the column to fit, or use it as a formula's `data`."
    )
  }
  if (!is.null(weights) && !is.character(weights)) {
    bad_input(
      "with a source, `weights` must be the name of a column, not ", described(weights), "."
    )
  }
  core_check_values(specification)
  list(
    specification = specification, family = facts_of(specification$family),
    column = source$column,
    weights = if (!is.null(weights)) check_name(weights, "weights"),
    weight_type = check_weight_type(weight_type, !is.null(weights), "a source"),
    na.rm = check_flag(drop_missing, "na.rm"),
    truncation = if (!is.null(truncation)) check_truncation(truncation)
  )
}

read_column <- function(source, reading, job, more = NULL) {
  run_job(source, list(needed = unique(c(reading$column, reading$weights))), job, c(reading, more))
}

part_observations <- function(part, reading) {
  weights <- if (!is.null(reading$weights)) part$data[[reading$weights]]
  x <- as_values(part$data[[reading$column]], reading$column, reading$family)
  # A worker needs its methods to take rows of it.
  if (inherits(x, "Surv")) check_installed("survival", "a Surv in a source")
  c(
    as_observations(x, reading$family, weights, reading$na.rm, reading$truncation),
    list(name = reading$column, rows_before = part$before)
  )
}

summary_of_source <- function(source, reading) {
  summary <- or_else(
    on_server(source, reading, summary_on_server), read_column(source, reading, "summary")$summary
  )
  check_some_rows(if (summary[1] > 0) summary, source)
}

summary_job <- list(
  map = function(part, reading, so_far) {
    data <- check_frequencies(part_observations(part, reading), reading$weight_type)
    if (inherits(data$x, "Surv")) {
      refuse(
        "censored", "censored values have no sufficient statistics.\nGive the source to fit_mle()."
      )
    }
    list(
      summary = core_summarise(reading$specification, data),
      levels = levels(part$data[[reading$column]])
    )
  },
  merge = function(a, b, reading) {
    if (!identical(a$levels, b$levels)) {
      bad_input("the outcome's levels differ from those before.\nUse the same in every part.")
    }
    parts <- Filter(function(summary) summary[1] > 0, list(a$summary, b$summary))
    if (length(parts)) a$summary <- core_merge(reading$specification, parts)
    a
  }
)

survey_column_job <- list(
  map = function(part, reading, so_far) {
    data <- check_frequencies(part_observations(part, reading), reading$weight_type)
    sizes <- core_part_sizes(reading$specification, data)
    rows <- list2DF(list(w = data$weights)[!is.null(data$weights)], nrow(part$data))
    rows$x <- data$x
    if (reading$na.rm || !is.null(data$weights)) {
      rows <- rows[
        which(stats::complete.cases(unclass(data$x)) & or_else(data$weights, 1) > 0), ,
        drop = FALSE
      ]
    }
    list(sizes = sizes, rows = nrow(part$data), pilot = pilot_of_part(rows, TRUE, so_far$pilot))
  },
  merge = function(a, b, reading) {
    list(sizes = a$sizes + b$sizes, rows = a$rows + b$rows, pilot = merge_pilots(a$pilot, b$pilot))
  }
)

fit_by_passes <- function(source, reading) {
  source$seen <- new.env(parent = emptyenv())
  survey <- read_column(source, reading, "survey_column")
  check_some_rows(if (survey$sizes[1] > 0) survey, source)
  observations <- function(rows, weights) {
    as_observations(rows$x, reading$family, weights, FALSE, reading$truncation)
  }
  if (survey$pilot$share == 1) {
    return(
      core_fit(reading$specification, observations(survey$pilot$sample, survey$pilot$sample[["w"]]))
    )
  }
  pilot <- weighted_pilot(survey$pilot)
  far <- list(
    source = source, reading = reading, sizes = survey$sizes, source_rows = survey$rows,
    truncation = reading$truncation,
    pilot = observations(pilot$data, pilot$weights * or_else(pilot$data[["w"]], 1))
  )
  as_fit(c(core_fit_source(c(reading$specification, far)), far), "fisherlik_sample")
}

likelihood_job <- list(
  map = function(part, reading, so_far) {
    specification <- c(reading$specification, reading["frame"])
    c(
      nrow(part$data),
      core_part_likelihood(specification, part_observations(part, reading), reading$law)
    )
  },
  merge = function(a, b, reading) a + b
)

# The core calls the result for each value of the likelihood. It often asks for the last again.
family_asker <- function(fit) {
  last <- list()
  function(law, frame) {
    if (!identical(last$question, c(law, frame))) {
      sums <- read_column(fit$source, fit$reading, "likelihood", list(law = law, frame = frame))
      check_same_rows(sums[1], fit)
      last <<- list(question = c(law, frame), answer = sums[-1])
    }
    last$answer
  }
}

check_same_rows <- function(rows, fit) {
  if (rows != fit$source_rows) {
    bad_input(
      fit$source$label, " gave ", counted(rows, "row"), " on this pass, and ",
      format_count(fit$source_rows),
      " on the first.\nThe data must be the same each time that they are read."
    )
  }
}
