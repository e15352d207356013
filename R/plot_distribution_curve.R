# A fitted distribution's curves, with their bands, over the data's own estimates.

#' @rdname distribution_curve
#' @export
plot.fisherlik_distribution_curve <- function(x, empirical = TRUE, ...) {
  question <- attr(x, "question")
  needed <- c("at", "estimate", "lower", "upper", if (is.null(question)) NA)
  check_columns(x, needed, "distribution_curve")
  fit <- leading_fit(attr(x, "fit"))
  curves <- curves_by_group(
    as.data.frame(x), if (is_regression(fit)) predictor_variables(fit, NA)
  )
  if (!any(is.finite(x$estimate))) {
    bad_input("`x` has no finite estimate to draw.\nPrint it instead.")
  }
  observed <- if (check_flag(empirical, "empirical") && holds_rows(fit)) {
    empirical_curves(attr(x, "fit"), curves, question, range(x$at))
  }
  axis <- curve_axis(x, fit, question)
  heights <- c(x$estimate, unlist(lapply(observed, `[[`, "y")))
  logged <- grepl("y", or_else(list(...)[["log"]], axis$log))
  pen <- open_panel(list(
    xlim = range(axis$place(x$at))[if (axis$reversed) 2:1 else 1:2], log = axis$log,
    ylim = curve_heights(heights, c(x$lower, x$upper), question, logged),
    xlab = axis$label, ylab = curve_kinds[[question$what]][["title"]],
    main = attr(curves, "shared")
  ), ...)
  colours <- rep_len(or_else(list(...)[["col"]], unname(inks)), length(curves))
  pens <- lapply(seq_along(curves), function(k) {
    curve_pen(curves[[k]], utils::modifyList(pen, list(col = colours[k])), k, fit, question)
  })
  places <- lapply(curves, function(curve) axis$place(curve$at))
  band <- Map(draw_curve_limits, places, curves, pens)[[1]]
  seen <- lapply(observed, draw_empirical_curve, axis$place, colours, logged)
  Map(draw_lines, places, lapply(curves, `[[`, "estimate"), pens)
  key <- stats::setNames(pens, if (length(curves) > 1) names(curves) else "fit")
  if (length(seen)) key[[observed[[1]]$estimator]] <- in_grey(seen[[1]])
  if (!is.null(band)) {
    key[[interval_heading(question, fit)]] <- if (length(curves) == 1) band else in_grey(band)
  }
  if (length(key) > 1) draw_key(if (question$what == "survival") "topright" else "topleft", key)
  invisible(x)
}

# For a key's entry that stands for every group's.
in_grey <- function(pen) {
  utils::modifyList(pen, if (is.null(pen$fill)) list(col = "grey25") else list(fill = "grey85"))
}

draw_empirical_curve <- function(points, place, colours, logged) {
  pen <- c(list(col = colours[points$curves[1]], lwd = 1), points$pen)
  # A last step down to 0 runs off a log axis.
  heights <- if (logged) pmax(points$y, across_panel(-1, "y")) else points$y
  is_own <- length(points$curves) == 1 && length(colours) > 1
  draw_lines(place(points$x), heights, if (is_own) pen else in_grey(pen))
}

most_curves_drawn <- 28

# The rows of each curve in order, named for the columns in which the curves differ. The values
# of the `wanted` columns in which they do not are `shared`.
curves_by_group <- function(table, wanted) {
  columns <- table[setdiff(names(table), c("at", "estimate", "lower", "upper"))]
  codes <- lapply(columns, function(values) {
    keys <- if (is.null(dim(values))) values else apply(unclass(values), 1, toString)
    match(keys, unique(keys))
  })
  keys <- do.call(paste, c(unname(codes), list(character(nrow(table)))))
  curves <- split(table, factor(keys, unique(keys)))
  if (length(curves) > most_curves_drawn) {
    bad_input("`x` has ", length(curves), " curves, too many to tell apart.\nPlot fewer rows.")
  }
  varied <- names(codes)[vapply(codes, max, 0) > 1]
  names(curves) <- vapply(curves, function(curve) format_values(curve[1, varied, drop = FALSE]), "")
  shared <- columns[1, intersect(setdiff(names(codes), varied), wanted), drop = FALSE]
  structure(
    lapply(curves, function(curve) curve[order(curve$at), ]),
    shared = if (length(shared)) toString(paste("At", format_values(shared)), 60) else ""
  )
}

# High probabilities crowd together, so they are drawn by the chance of more.
curve_axis <- function(table, fit, question) {
  kind <- kind_of_at(question)
  reversed <- kind == "probability" && min(table$at) >= 0.5 && max(table$at) > 0.9
  logged <- switch(kind,
    value = min(table$at) > 0 && is_heavy_tailed(fit), probability = reversed, period = TRUE
  )
  response <- if (is_regression(fit)) fit$terms[[2]] else quote(x)
  # The values within Surv() or cbind(). Late entry comes before them.
  late <- identical(attr(response_in(fit), "type"), "counting")
  if (is.call(response) && NCOL(response_in(fit)) > 1) response <- response[[2 + late]]
  list(
    reversed = reversed, place = if (reversed) function(at) 1 - at else identity,
    log = paste0(
      if (logged) "x" else "",
      if (logged && question$what %in% c("survival", "density") && all(table$estimate > 0)) "y"
    ),
    label = switch(kind,
      value = deparse1(response),
      probability = if (reversed) "chance of a higher value" else "probability",
      period = "return period"
    )
  )
}

# A band may stretch the axis to this many times what the estimates and the data need.
widest_band <- 2.5

curve_heights <- function(heights, limits, question, logged) {
  is_chance <- question$what %in% c("survival", "cdf")
  if (!logged && is_chance && diff(range(heights, finite = TRUE)) > 0.3) {
    return(0:1)
  }
  scale <- if (logged) function(y) log(y[y > 0]) else identity
  needed <- range(scale(heights), finite = TRUE)
  room <- if (diff(needed) > 0) (widest_band - 1) * diff(needed) else Inf
  ends <- range(needed, scale(limits), finite = TRUE)
  ends <- c(max(ends[1], needed[1] - room), min(ends[2], needed[2] + room))
  if (logged) exp(ends) else if (question$what %in% c("density", "hazard")) range(0, ends) else ends
}

# Fewer points than this are no curve, and are drawn each with its own interval.
fewest_for_a_band <- 5

curve_pen <- function(curve, pen, k, fit, question) {
  counts <- is_discrete(facts_of(fit$family))
  if (nrow(curve) < fewest_for_a_band || (counts && question$what %in% c("density", "hazard"))) {
    return(c(pen[c("col", "lwd")], list(type = "p", pch = c(pen$pch, 16)[1], lty = 0)))
  }
  if (k > length(inks)) pen$lty <- (k - 1) %/% length(inks) + 1
  steps <- counts && !question$what %in% c("rmst", "tail_mean")
  utils::modifyList(list(type = if (steps) "s" else "l"), pen)
}

# Returns the pen, if there are any.
draw_curve_limits <- function(places, curve, pen) {
  limits <- cbind(curve$lower, curve$upper)
  known <- stats::complete.cases(limits)
  if (!any(known)) {
    return(NULL)
  }
  if (pen$type == "p") {
    return(draw_segments(
      places[known], limits[known, 1], places[known], limits[known, 2],
      list(col = pen$col, lwd = 1.5)
    ))
  }
  if (pen$type == "s") {
    places <- rep(places, each = 2)[-1]
    limits <- limits[utils::head(rep(seq_len(nrow(limits)), each = 2), -1), , drop = FALSE]
  }
  draw_band(places, limits, col = grDevices::adjustcolor(pen$col, 0.18))
}
