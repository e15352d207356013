#' Check a regression by eye
#'
#' The panels show the [quantile residuals][residuals.fisherlik_fit], which are standard Normal
#' under the model in every family.
#'
#' * `"residuals"`: against the main predictor. A bend in the smooth line means a missing term.
#' * `"qq"`: against Normal quantiles. Many points outside the band mean the wrong family.
#' * `"spread"`: their size against the main predictor. A slope calls for `parameters`.
#'
#' The panels of [plot.lm()] have its numbers as well as names, and label the three most extreme
#' rows. They show Pearson [residuals][residuals.fisherlik_fit] where `glm()` has the model, and
#' otherwise deviance residuals. They need [independent rows][regression-influence].
#'
#' 1. `"fitted"`: residuals against the main predictor.
#' 2. `"normal"`: standardised deviance residuals against Normal quantiles.
#' 3. `"scale_location"`: the root of the standardised residuals' size, against the main predictor.
#' 4. `"influence"`: how far each row moves the estimates, as Cook's distance.
#' 5. `"leverage"`: standardised residuals against leverage. Where `glm()` has the model, dashed
#'    curves mark Cook's distances of 0.5 and 1.
#'
#' Above 5,000 rows, evenly spaced ones and the most extreme are drawn. Rows whose predictor
#' is infinite are left out. With `weights`, quantile residuals repeat each row in proportion.
#'
#' @param x A fit from [fit_mle.formula()].
#' @param y A fit or a list of fits, or `NULL`: for `"likelihood"`, what to compare it with.
#' @param which Character or numeric vector: panels, which share one page. Or `"diagnostics"` for
#'   the three of quantile residuals and `"influence"`, or `"likelihood"` for the profile of the
#'   coefficient `parm`.
#' @inheritParams plot.fisherlik_fit
#' @return `x`, invisibly.
#' @references Dunn, P. K. and Smyth, G. K. (1996) Randomized quantile residuals. *Journal of
#'   Computational and Graphical Statistics* 5, 236--244.
#' @examples
#' plot(fit_mle(breaks ~ wool * tension, "nbinom", warpbreaks))
#' plot(fit_mle(dist ~ speed, "gamma", cars), which = c(1, 2, 3, 5))
#' @export
plot.fisherlik_regression <- function(x, y = NULL, which = NULL, parm = 1, level = 0.95, ...) {
  which <- or_else(which, if (missing(parm) && is.null(y)) "diagnostics" else "likelihood")
  which <- check_panels(which)
  if (identical(which, "likelihood")) {
    return(plot.fisherlik_fit(x, y, which, parm, level, ...))
  }
  check_used_in(which[1], c(y = !is.null(y), parm = !missing(parm), level = !missing(level)))
  fit <- x
  fit$na.action <- NULL
  units <- by_units(fit)
  residuals <- quantile_residuals(units)
  link <- as.matrix(predict(units))[, 1]
  used <- which(is.finite(residuals + link) & or_else(stats::weights(units), 1) > 0)
  if (length(used) == 0) {
    bad_input(
      "every row of `x` is fitted at a limit, so there is nothing to check.\n",
      "Use which = \"likelihood\"."
    )
  }
  scene <- list(
    fit = fit, units = units, level = check_level(level), used = used, residuals = residuals[used],
    link = link[used],
    link_name = paste("fitted", sub(" ~ .*", "", grep("~", formula_lines(fit), value = TRUE)[1]))
  )
  if (identical(which, "diagnostics")) {
    which <- c(names(regression_panels), if (has_influence(fit)) "influence")
  }
  scene$rows <- row_measures(fit, intersect(which, names(row_panels)))
  if (length(which) > 1) {
    split_page_for(length(which))
  }
  for (panel in c(regression_panels, row_panels)[which]) panel(scene, ...)
  invisible(x)
}

with_model_rows <- function(fit, rows) {
  fit$model <- fit$model[rows, , drop = FALSE]
  fit$model[["(weights)"]] <- NULL
  fit$nobs <- length(rows)
  fit
}

most_units_drawn <- 20000

# A table's rows look nothing like the model until each is repeated as often as it was counted.
by_units <- function(fit) {
  if (is.null(weights_in(fit))) {
    return(fit)
  }
  totals <- cumsum(weights_in(fit))
  rows <- sum(weights_in(fit) > 0)
  most <- max(rows, most_units_drawn)
  count <- min(max(round(max(totals)), if (is_sampled(fit)) 1 else rows), most)
  with_model_rows(fit, findInterval((seq_len(count) - 0.5) / count, totals / max(totals)) + 1)
}

# Draws the points, or a selection that keeps the extremes, and returns which.
draw_cloud <- function(x, y, defaults, ..., also = NULL) {
  pen <- open_panel(
    c(list(xlim = range(x), ylim = range(y, defaults$ylim)), defaults[names(defaults) != "ylim"]),
    ...
  )
  even <- evenly_spaced(length(x), 5000)
  shown <- union(even, c(utils::head(order(-abs(y)), 50), also))
  draw_points(x[shown], y[shown], list(
    pch = c(pen$pch, if (length(x) > 1000) 20 else 1)[1],
    col = grDevices::adjustcolor(pen$col, if (length(x) > 1000) 0.3 else 1)
  ))
  draw_note(thinning_note(length(shown), length(x), "row"))
  even
}

draw_trend <- function(x, y, level) {
  draw_reference(h = level)
  smooth <- stats::lowess(x, y, iter = 0)
  draw_lines(smooth$x, smooth$y, list(col = inks[["red"]], lwd = 2))
}

draw_residual_panel <- function(scene, ...) {
  even <- draw_cloud(scene$link, scene$residuals, list(
    xlab = scene$link_name, ylab = "quantile residual", main = "Residuals"
  ), ...)
  draw_trend(scene$link[even], scene$residuals[even], 0)
}

draw_normal_panel <- function(scene, ...) {
  count <- length(scene$used)
  places <- (seq_len(count) - 0.5) / count
  shown <- spread_of(count, 800)
  band <- if (!has_effects(scene$fit)) {
    limits <- score_envelope(with_model_rows(scene$units, scene$used), places[shown], scene$level)
    list(panel.first = bquote(.(draw_band)(.(stats::qnorm(places[shown])), .(limits))))
  }
  draw_cloud(stats::qnorm(places), sort(scene$residuals), c(
    list(xlab = "Normal quantile", ylab = "quantile residual", main = "Q-Q"), band
  ), ...)
  draw_diagonal()
}

draw_spread_panel <- function(scene, ...) {
  even <- draw_cloud(scene$link, abs(scene$residuals), list(
    ylim = 0, xlab = scene$link_name, ylab = "size of residual", main = "Spread"
  ), ...)
  draw_trend(scene$link[even], abs(scene$residuals)[even], sqrt(2 / pi))
}

regression_panels <- list(
  residuals = draw_residual_panel, qq = draw_normal_panel, spread = draw_spread_panel
)
