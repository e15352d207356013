#' Check a regression by eye
#'
#' The panels show the [quantile residuals][residuals.fisherlik_fit], which are standard Normal
#' under the model in every family.
#'
#' * `"residuals"`: against the main predictor. A bend in the smooth line means a missing term.
#' * `"qq"`: against Normal quantiles. Many points outside the band mean the wrong family.
#' * `"spread"`: their size against the main predictor. A slope calls for `parameters`.
#' * `"influence"`: how far each row moves the estimates, as Cook's distance.
#'
#' Above 5,000 rows, evenly spaced ones and the most extreme are drawn. Rows whose predictor
#' is infinite are left out. With `weights`, the first three panels repeat each row in proportion.
#'
#' @param x A fit from [fit_mle.formula()].
#' @param y For `"likelihood"`, fits to compare it with.
#' @param which String: a panel, `"diagnostics"` for all four, or `"likelihood"` for the profile of
#'   the coefficient `parm`.
#' @inheritParams plot.fisherlik_fit
#' @return `x`, invisibly.
#' @references Dunn, P. K. and Smyth, G. K. (1996) Randomized quantile residuals. *Journal of
#'   Computational and Graphical Statistics* 5, 236--244.
#' @examples
#' plot(fit_mle(breaks ~ wool * tension, "nbinom", warpbreaks))
#' @export
plot.fisherlik_regression <- function(x, y = NULL, which = NULL, parm = 1, level = 0.95, ...) {
  which <- or_else(which, if (missing(parm) && is.null(y)) "diagnostics" else "likelihood")
  which <- check_choice(which, "which", c("likelihood", "diagnostics", names(regression_panels)))
  if (which == "likelihood") {
    return(plot.fisherlik_fit(x, y, which, parm, level, ...))
  }
  check_used_in(which, c(y = !is.null(y), parm = !missing(parm), level = !missing(level)))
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
  if (which == "diagnostics") {
    which <- setdiff(names(regression_panels), if (has_effects(fit)) "influence")
    split_page(2, 2)
  }
  for (panel in regression_panels[which]) panel(scene, ...)
  invisible(x)
}

with_model_rows <- function(fit, rows) {
  fit$model <- fit$model[rows, , drop = FALSE]
  fit$model[["(weights)"]] <- NULL
  fit$nobs <- length(rows)
  fit
}

# A table's rows look nothing like the model until each is repeated as often as it was counted.
by_units <- function(fit, most = 20000) {
  if (is.null(weights_in(fit))) {
    return(fit)
  }
  totals <- cumsum(weights_in(fit))
  rows <- sum(weights_in(fit) > 0)
  count <- min(max(round(max(totals)), if (is_sampled(fit)) 1 else rows), max(rows, most))
  with_model_rows(fit, findInterval((seq_len(count) - 0.5) / count, totals / max(totals)) + 1)
}

# Draws the points, or a selection that keeps the extremes, and returns which.
draw_cloud <- function(x, y, defaults, ...) {
  pen <- open_panel(
    c(list(xlim = range(x), ylim = range(y, defaults$ylim)), defaults[names(defaults) != "ylim"]),
    ...
  )
  even <- evenly_spaced(length(x), 5000)
  shown <- union(even, utils::head(order(-abs(y)), 50))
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

draw_influence_panel <- function(scene, ...) {
  covered <- !is.na(scene$fit$std_error)
  terms <- core_scores(scene$fit, FALSE)$values * core_scores(scene$fit, TRUE)$values
  link <- as.matrix(predict(scene$fit))[, 1]
  used <- which(is.finite(link) & or_else(stats::weights(scene$fit), 1) > 0)
  distance <- rowSums(terms[used, covered, drop = FALSE]) / max(sum(covered), 1)
  draw_cloud(used, distance, list(
    ylim = c(0, 1.1 * max(distance)), xlab = "row", ylab = "Cook's distance", main = "Influence"
  ), ...)
  top <- utils::head(order(-distance), 3)
  labels <- row.names(scene$fit$model)[used[top]]
  draw_labels(used[top], distance[top], labels, "above")
}

regression_panels <- list(
  residuals = draw_residual_panel, qq = draw_normal_panel, spread = draw_spread_panel,
  influence = draw_influence_panel
)
