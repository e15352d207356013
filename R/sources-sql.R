# Reducing a column on a database server.

# This gives NULL if the server cannot, or if a value is
# not valid, and then reading the rows finds the answer or the bad row.
on_server <- function(source, reading, reduce) {
  if (inherits(source, "fisherlik_database") && is.null(reading$weights)) {
    name <- quoted_columns(source, list(needed = source$column))
    tryCatch(reduce(source, name, reading), fisherlik_error = function(e) NULL)
  }
}

table_on_server <- function(source, name, reading) {
  table <- query(source, c(name, "COUNT(*)"), "GROUP BY", name)
  data <- as_observations(table[[1]], reading$family, table[[2]], reading$na.rm, reading$truncation)
  core_part_sizes(reading$specification, data)
  data
}

summary_on_server <- function(source, name, reading) {
  family <- reading$family
  if (is_discrete(family)) {
    return(core_summarise(reading$specification, table_on_server(source, name, reading)))
  }
  facts <- query(
    source, paste0(c("COUNT(*", "COUNT(", "MIN(", "MAX("), c("", name, name, name), ")")
  )
  n <- as.double(facts[[2]])
  ends <- unlist(lapply(facts[3:4], as_values, "x"), use.names = FALSE)
  if (n < as.double(facts[[1]]) && !reading$na.rm) {
    return(NULL)
  }
  summary <- core_summarise(
    reading$specification, as_observations(ends, family, c(n, n) / 2, FALSE)
  )
  if (family$reduction == "centred" && ends[1] < ends[2]) {
    summary[2:4] <- centred_sums(
      source, name, family, summary[2], 2^floor(log2(ends[2] / 2 - ends[1] / 2))
    )
  }
  if (all(is.finite(summary))) summary
}

# The origin, offset and spread of a summary. The origin moves until it is at the centre, so that
# the server's sums have nothing to cancel.
centred_sums <- function(source, name, family, origin, unit) {
  value <- paste0("CAST(", name, " AS ", DBI::dbDataType(held(source), 0.5), ")")
  for (round in 1:6) {
    # Any server reads this many digits exactly.
    origin <- as.double(sprintf("%.15g", origin))
    axis <- sql_axis(family$name, value, origin, unit)
    means <- as.double(query(source, paste0("AVG(", c(axis$step, axis$gap), ")")))
    offset <- axis$offset(means[1])
    excess <- axis$bend * offset^2
    moved <- axis$restore(offset)
    if (!isTRUE(excess > 1e-12 * means[2]) || abs(moved - origin) < 2e-14 * abs(origin)) {
      return(c(origin, axis$finish(offset, max(means[2] - excess, 0))))
    }
    origin <- moved
  }
  NA
}

# SQL for a value's step from the origin along the family's axis, and for the gap whose mean is the
# spread. Near the origin the gap is `bend` times the step squared.
sql_axis <- function(family, value, origin, unit) {
  literal <- function(x) sprintf("(%.17e)", x)
  change <- paste0("((", value, " - ", literal(origin), ") / ", literal(origin), ")")
  log_ratio <- sql_log1p(change, paste0(value, " / ", literal(origin)))
  axis <- list(offset = identity, restore = function(step) origin * exp(step), finish = c)
  squared <- function(step) list(step = step, gap = paste(step, "*", step), bend = 1)
  utils::modifyList(axis, switch(family,
    lnorm = c(squared(log_ratio$log), finish = function(offset, gap) c(offset, sqrt(gap))),
    gamma = list(step = change, gap = log_ratio$gap, bend = 1 / 2, offset = log1p),
    beta = {
      rest <- literal(1 - origin)
      other <- sql_log1p(
        paste0("((", literal(origin), " - ", value, ") / ", rest, ")"),
        paste0("(1 - ", value, ") / ", rest)
      )
      list(
        step = paste(log_ratio$log, "-", other$log), bend = origin * (1 - origin) / 2,
        gap = paste(literal(origin), "*", log_ratio$gap, "+", rest, "*", other$gap),
        restore = function(step) anti.logit(logit(origin) + step)
      )
    },
    c(
      squared(paste0("((", value, " - ", literal(origin), ") / ", literal(unit), ")")),
      restore = function(step) origin + step * unit,
      finish = function(offset, gap) c(offset, sqrt(gap)) * unit
    )
  ))
}

# log(1 + change), and change less that, by a series where they would cancel. `ratio` is 1 + change.
sql_log1p <- function(change, ratio) {
  series <- Reduce(function(inner, k) sprintf("(%.17e - %s * %s)", 1 / k, change, inner), 6:2, "0")
  series <- paste(change, "*", change, "*", series)
  either <- function(near, far) {
    paste0("(CASE WHEN ABS(", change, ") < 0.002 THEN ", near, " ELSE ", far, " END)")
  }
  logged <- paste0("LN(", ratio, ")")
  list(
    log = either(paste(change, "-", series), logged),
    gap = either(series, paste(change, "-", logged))
  )
}
