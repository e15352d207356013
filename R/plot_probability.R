# Probability paper. A probability's height is its fitted quantile, on the scale of the data's axis,
# so the fit is straight. In a family of locations and scales on that axis, all members give the
# same paper but for its origin and unit: the family's own.

draw_probability_panel <- function(scene, ...) {
  facts <- facts_of(scene$fit$family)
  if (scene$discrete) {
    bad_input(
      "`x` is a fit of the ", facts$name, " family, whose counts have no probability paper.\n",
      "Use which = \"qq\" or \"cdf\"."
    )
  }
  if (is_logged(list(...), "y")) {
    bad_input("`log` cannot change the paper's axis of probabilities.\nUse \"x\" or \"\".")
  }
  logged <- if ("log" %in% ...names()) scene$logged else has_log_paper(scene, facts)
  paper <- paper_of(scene$members[[1]], logged)
  points <- points_on_paper(scene, paper)
  given <- list(...)
  marked <- marked_heights(scene[["probs"]], paper)
  heights <- heights_to_show(c(points$height, marked), scene, paper, given[["ylim"]])
  pens <- do.call(open_scene, c(list(scene, list(
    xlim = range(points$x, paper$value(heights)), ylim = heights, log = if (logged) "x" else "",
    xlab = values_label(scene$fit), ylab = "cumulative probability (%)", yaxt = "n"
  ), NULL), given[names(given) != "ylim"]))
  band <- if (!is.null(scene$level)) quantile_band(scene, paper, heights)
  band_pen <- if (!is.null(band)) {
    stats::setNames(list(draw_band(band$heights, band$limits, sideways = TRUE)), band$label)
  }
  draw_percent_axis(paper, across_panel(0:1, "y"))
  mark_pen <- if (length(marked)) {
    label <- toString(vapply(scene$probs, format_percent, ""))
    stats::setNames(list(draw_reference(h = marked, v = paper$value(marked))), label)
  }
  shown <- spread_of(nrow(points), 800)
  data_pen <- list(col = "grey25", pch = c(pens[[1]]$pch, 1)[1], type = "p")
  draw_lines(points$x[shown], points$height[shown], data_pen)
  at <- across_axis(across_panel(0:1, "x"), logged)
  pens[[1]]$pch <- NULL
  for (i in rev(seq_along(pens))) {
    draw_lines(at, paper$height(core_cdf(scene$members[[i]], at, everywhere)), pens[[i]])
  }
  draw_note(c(attr(points, "note"), thinning_note(length(shown), nrow(points), "value")))
  data_key <- stats::setNames(list(data_pen), positions_label(scene))
  draw_key("topleft", c(data_key, pens, band_pen, mark_pen))
}

marked_heights <- function(probs, paper) {
  heights <- if (is.numeric(probs)) paper$height(probs)
  if (length(heights) != length(probs) || !all(is.finite(heights))) {
    bad_input(
      "`probs` must be probabilities between 0 and 1 that are on the paper.\n",
      "Write 10% as probs = 0.1."
    )
  }
  heights
}

# A tail as light as the exponential's, which reaches 4 times its 90% point at 99.99%, stays linear.
has_log_paper <- function(scene, facts) {
  reach <- core_quantile(scene$members[[1]], c(1e-4, 0.9, 1 - 1e-4), everywhere)
  facts$support == "positive" || (has_long_tail(scene) && reach[1] > 0 && reach[3] > 6 * reach[2])
}

# Nearer than this to 1, a double no longer tells one probability from the next.
least_tail <- 1e-12

# Functions between probabilities, heights and the data's values.
paper_of <- function(member, logged) {
  value <- if (logged) function(height) 10^height else identity
  list(
    logged = logged, value = value,
    probability = function(heights) core_cdf(member, value(heights), everywhere),
    height = function(probabilities) {
      heights <- rep(NA_real_, length(probabilities))
      inside <- which(probabilities > 0 & probabilities < 1 - least_tail)
      heights[inside] <- core_quantile(member, probabilities[inside], everywhere)
      if (logged) log10(pmax(heights, 0)) else heights
    }
  )
}

points_on_paper <- function(scene, paper) {
  points <- plotting_positions(scene, rows_of(scene$fit))
  # The estimate is of the values that could be seen, and the fit says what share those are.
  unseen <- c(0, 1)
  edges <- is.finite(scene$window)
  unseen[edges] <- core_cdf(scene$members[[1]], scene$window[edges], everywhere)
  if (facts_of(scene$fit$family)$has_atom && scene$window[1] == 0) unseen[1] <- 0
  points$height <- paper$height(unseen[1] + points$probability * diff(unseen))
  on_paper <- is.finite(points$height) & (points$x > 0 | !paper$logged)
  if (!any(on_paper)) {
    bad_input("`x` has no value with a place on probability paper.\nUse which = \"cdf\".")
  }
  off <- vapply(range(points$x[!on_paper], if (all(on_paper)) 0), format, "", digits = 3)
  structure(points[on_paper, ], note = if (!all(on_paper)) {
    paste0("no place on the paper for x = ", paste(unique(off), collapse = " to "))
  })
}

positions_label <- function(scene) {
  hidden <- core_cdf(scene$members[[1]], pmin(pmax(scene$window, -1e300), 1e300), everywhere)
  truncated <- any(is.finite(scene$window) & hidden != 0:1)
  paste0(scene$estimator, if (truncated) ", adjusted for truncation by the fit")
}

# The ends of the paper: the user's percentages, or the points and at least its 10% and 50%.
heights_to_show <- function(heights, scene, paper, percentages) {
  if (is.null(percentages)) {
    middle <- core_quantile(scene$members[[1]], c(0.1, 0.5), scene$window)
    return(range(heights, if (paper$logged) log10(pmax(middle, 0)) else middle, finite = TRUE))
  }
  ends <- if (is.numeric(percentages) && length(percentages) == 2) paper$height(percentages / 100)
  if (is.null(ends) || !all(is.finite(ends)) || ends[1] >= ends[2]) {
    bad_input(
      "`ylim` must be two rising percentages that are on the paper.\nWrite it like c(0.1, 99)."
    )
  }
  ends
}

# Each limit takes a profile, so there are few of them, evenly spaced up the paper.
quantile_band <- function(scene, paper, ends) {
  edges <- across_panel(0:1, "y")
  heights <- c(edges[1], seq(ends[1], ends[2], length.out = 13), edges[2])
  probabilities <- paper$probability(heights)
  kept <- probabilities > 0 & probabilities < 1 & !duplicated(probabilities)
  # The picture of a fit over a threshold is of the excesses alone.
  fit <- scene$fit
  fit$threshold <- NULL
  quantiles <- stats::quantile(fit, probabilities[kept])
  table <- estimates_frame(quantiles, scene$level, "profile", "Some or all of the band")
  if (!all(is.na(table$lower))) {
    list(
      heights = heights[kept], limits = cbind(table$lower, table$upper),
      label = paste(format_percent(scene$level), table$method[1], "band")
    )
  }
}

# The roundest percentages come first, and each is kept if there is room for its label.
draw_percent_axis <- function(paper, ends) {
  both_tails <- function(tails) c(rbind(tails, 100 - tails))
  percentages <- c(50, both_tails(c(10^(1:-9), 5, 30, 20, 2, 40, 5 * 10^(-1:-6), 2 * 10^(-1:-6))))
  heights <- paper$height(percentages / 100)
  # At an atom, many probabilities have one height.
  usable <- which(
    heights >= ends[1] & heights <= ends[2] & !heights %in% heights[duplicated(heights)]
  )
  kept <- integer()
  for (i in usable) if (all(abs(heights[i] - heights[kept]) > diff(ends) / 18)) kept <- c(kept, i)
  kept <- kept[order(heights[kept])]
  labels <- vapply(percentages[kept], format, "", digits = 12, scientific = FALSE)
  draw_reference(h = heights[kept], pen = grid_pen)
  draw_axis("y", heights[kept], labels, las = 1, cex.axis = 0.85)
}
