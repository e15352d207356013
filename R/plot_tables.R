#' Plot estimates and tests
#'
#' * A transform, quantiles and a summary are drawn as estimates with their intervals. An interval
#'   with no end runs off the panel.
#' * [fit_groups()] gets a panel for each parameter, with bars of one standard error each way.
#' * [ranef()][mixed-methods] gets a panel for each term, with intervals from the conditional
#'   variances, and `VarCorr()` one for its spreads and one for its correlations.
#' * [test_parameter()], `anova()`, `drop1()` and [goodness_of_fit()] are drawn as p-values on a
#'   log axis.
#'
#' @param x One of those results.
#' @param parm Character or numeric vector: the estimates to draw, by name or position. By default
#'   all, or for `fit_groups()` the first nine.
#' @param level Number between 0 and 1: the level of the intervals. For tests, a line is drawn at
#'   `1 - level`.
#' @param method String: a method of [confint()][confint.fisherlik_fit], or `NULL` for the one that
#'   is printed.
#' @param ... Graphical arguments, such as `main`, `xlim` and `col`.
#' @return `x`, invisibly.
#' @examples
#' plot(quantile(fit_mle(Nile, "gev"), c(0.5, 0.9, 0.99)))
#' plot(fit_groups(chickwts, "weight", "feed", "norm"))
#' plot(anova(fit_mle(breaks ~ wool * tension, "nbinom", warpbreaks)))
#' @name plot-tables
#' @export
plot.fisherlik_transform <- function(x, parm = NULL, level = 0.95, method = NULL, ...) {
  parm <- check_parm(or_else(parm, seq_along(coef(x))), names(coef(x)))
  table <- estimates_frame(x, level, or_else(method, tabled_method(x)), parm = parm)
  title <- or_else(x[["title"]], fit_title(x$fit))
  draw_estimates(table, interval_label(level, table), list(main = title), ...)
  invisible(x)
}

#' @rdname plot-tables
#' @export
plot.fisherlik_averaged <- function(x, level = 0.95, ...) {
  table <- as.data.frame(x, level = level)
  draw_estimates(table, interval_label(level, table), list(main = source_title(x$average)), ...)
  invisible(x)
}

#' @rdname plot-tables
#' @export
plot.fisherlik_summary <- function(x, parm = NULL, ...) {
  table <- as.data.frame(x)
  table <- table[check_parm(or_else(parm, seq_len(nrow(table))), table$term), ]
  draw_estimates(table, interval_label(x$level, table), list(main = x$title), ...)
  invisible(x)
}

#' @rdname plot-tables
#' @export
plot.fisherlik_groups <- function(x, parm = NULL, ...) {
  table <- groups_by_parameter(x)
  names <- unique(table$term)
  parm <- names[check_parm(or_else(parm, utils::head(seq_along(names), 9)), names)]
  keys <- lapply(unname(table[seq_len(ncol(table) - 5)]), as.character)
  groups <- do.call(paste, c(keys, sep = ", "))
  rows <- with_margins(groups, table$estimate, table$std.error)
  panels <- split(rows, factor(table$term, unique(parm)))
  draw_estimate_panels(panels, "one standard error each way", "estimate", ...)
  invisible(x)
}

#' @rdname plot-tables
#' @export
plot.fisherlik_effects <- function(x, level = 0.95, ...) {
  if (length(x) == 0) bad_input("`x` holds no random effects.\nPlot the fit for its smooths.")
  effects <- as.data.frame(x)
  check_needs(!missing(level) && is.null(effects$condsd), "level", "ranef(condVar = TRUE)")
  margin <- stats::qnorm((1 + check_level(level)) / 2) * or_else(effects$condsd, NA)
  terms <- paste(effects$term, "|", effects$grpvar)
  panels <- split(
    with_margins(as.character(effects$grp), effects$condval, margin), factor(terms, unique(terms))
  )
  panels <- lapply(panels, function(table) table[order(-table$estimate), ])
  draw_estimate_panels(panels, paste(format_percent(level), "conditional interval"), "effect", ...)
  invisible(x)
}

#' @rdname plot-tables
#' @export
plot.fisherlik_covariances <- function(x, ...) {
  table <- as.data.frame(x)
  if (length(x) == 0) bad_input("`x` holds no random effects.\nPlot the fit for its smooths.")
  paired <- !is.na(table$var2)
  effects <- ifelse(paired, paste(table$var1, "with", table$var2), table$var1)
  labels <- ifelse(is.na(table$var1), table$grp, paste(effects, "|", table$grp))
  kinds <- factor(paired, c(FALSE, TRUE), c("Spreads", "Correlations"))
  panels <- split(with_margins(labels, table$sdcor, NA), kinds, drop = TRUE)
  if (length(panels) > 1) split_page(2, 1)
  ends <- list(Spreads = range(0, table$sdcor[!paired], finite = TRUE), Correlations = c(-1, 1))
  for (kind in names(panels)) {
    draw_estimates(panels[[kind]], NULL, list(main = kind, xlim = ends[[kind]]), ...)
  }
  invisible(x)
}

#' @rdname plot-tables
#' @export
plot.fisherlik_test <- function(x, level = 0.95, ...) {
  draw_p_values(format_values(x$null.value), x$p.value, level, x$method, ...)
  invisible(x)
}

#' @rdname plot-tables
#' @export
plot.fisherlik_anova <- function(x, level = 0.95, ...) {
  exact <- "Pr(>F)" %in% names(x)
  p_values <- x[[if (exact) "Pr(>F)" else "Pr(>Chi)"]]
  tested <- !is.na(p_values)
  if (!any(tested)) bad_input("`x` holds no p-value to draw.\nMake it with test = \"Chisq\".")
  terms <- row.names(x)
  terms <- ifelse(anova_terms(x) == terms, terms, paste("Model", terms))
  title <- if (exact) "Exact F tests" else "Likelihood-ratio tests"
  draw_p_values(terms[tested], p_values[tested], level, title, ...)
  invisible(x)
}

#' @rdname plot-tables
#' @export
plot.fisherlik_goodness <- function(x, level = 0.95, ...) {
  check_columns(x, c("test", "p_value"), "goodness_of_fit")
  draw_p_values(x$test, x$p_value, level, "Goodness of fit", ...)
  invisible(x)
}

#' @export
plot.fisherlik_stats <- function(x, ...) {
  bad_input("`x` holds sufficient statistics, which have no picture.\nUse plot(fit_mle(x)).")
}

interval_label <- function(level, table) paste(format_percent(level), table$method[1], "interval")

with_margins <- function(term, estimate, margin) {
  data.frame(term, estimate, lower = estimate - margin, upper = estimate + margin)
}

draw_estimate_panels <- function(tables, interval, what, ...) {
  split_page_for(length(tables))
  for (i in seq_along(tables)) {
    titles <- list(main = names(tables)[i], xlab = what)
    draw_estimates(tables[[i]], if (i == 1) interval, titles, ...)
  }
}

# The most rows whose names fit beside a panel.
most_named_rows <- 40

# A row for each of the `labels`, from the top down. Returns the pen.
open_rows <- function(labels, defaults, ...) {
  count <- length(labels)
  named <- count <= most_named_rows
  # There is room for a key over the first row.
  pen <- open_panel(utils::modifyList(list(
    ylim = c(count + 0.5, 0.5 - 0.12 * count), xlab = "estimate", ylab = if (named) "" else "row",
    yaxt = "n"
  ), defaults), ...)
  if (named) {
    draw_row_names(labels)
  } else {
    draw_axis("y", pmin(pmax(pretty(c(1, count)), 1), count), las = 1)
  }
  pen
}

# `table` has a term, an estimate and limits in each row. `interval` names those in a key.
draw_estimates <- function(table, interval, defaults, ...) {
  values <- c(table$estimate, table$lower, table$upper)
  if (!any(is.finite(c(values, defaults$xlim)))) {
    bad_input("`x` has no finite estimate or limit to draw.\nPrint it, or choose another `parm`.")
  }
  ends <- range(values, defaults$xlim, finite = TRUE)
  # An interval with no end must be seen to run past the rest.
  endless <- c(-Inf, Inf) %in% values & !is_logged(list(...), "x")
  ends <- ends + diff(ends) * c(-0.2, 0.2) * endless
  pen <- open_rows(table$term, utils::modifyList(list(xlim = ends), defaults), ...)
  rows <- seq_len(nrow(table))
  bounded <- !is.na(table$lower) & !is.na(table$upper)
  pens <- list(estimate = list(col = pen$col, pch = c(pen$pch, 16)[1], type = "p"))
  if (any(bounded)) {
    line <- list(col = "grey45", lwd = pen$lwd, lty = pen$lty)
    draw_segments(table$lower[bounded], rows[bounded], table$upper[bounded], rows[bounded], line)
    if (!is.null(interval)) pens[[interval]] <- line
  }
  draw_lines(table$estimate, rows, pens$estimate)
  lacking <- c(
    "no finite estimate" = sum(!is.finite(table$estimate)),
    "no interval" = if (any(bounded)) sum(!bounded & is.finite(table$estimate)) else 0
  )
  draw_note(paste(lacking, "with", names(lacking))[lacking > 0])
  if (length(pens) > 1) draw_key("topright", pens)
}

draw_p_values <- function(labels, p_values, level, title, ...) {
  size <- 1 - check_level(level)
  pen <- open_rows(labels, list(
    xlim = c(max(min(p_values[p_values > 0], size / 10, na.rm = TRUE), 1e-300), 1), log = "x",
    xlab = "p-value", main = title
  ), ...)
  draw_reference(v = size)
  draw_points(p_values, seq_along(labels), list(col = pen$col, pch = c(pen$pch, 16)[1]))
  tiny <- which(p_values < 1e-300)
  if (length(tiny)) draw_note(paste("below 1e-300, and not shown:", toString(labels[tiny], 60)))
  draw_key("topleft", stats::setNames(list(reference_pen), paste("p =", format(size))))
}
