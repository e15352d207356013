# The panels of plot.lm(), for a regression.

check_panels <- function(which) {
  if (is.numeric(which)) {
    which <- names(row_panels)[check_whole(which, "which", 1, length(row_panels), several = TRUE)]
  }
  panels <- c(names(regression_panels), names(row_panels))
  whole_pages <- if (length(which) == 1) c("likelihood", "diagnostics")
  check_choice(which, "which", c(whole_pages, panels), several = TRUE)
}

# What these panels need to know of each row, found before anything is drawn.
row_measures <- function(fit, panels) {
  if (length(panels) == 0) {
    return(NULL)
  }
  wanted <- function(...) any(c(...) %in% panels)
  type <- if (is.null(glm_form(fit))) "deviance" else "pearson"
  link <- as.matrix(predict(fit))[, 1]
  used <- which(is.finite(link) & or_else(stats::weights(fit), 1) > 0)
  measures <- list(
    row = seq_along(link), label = row.names(fit$model), link = link,
    distance = if (wanted("influence", "leverage")) cooks.distance(fit),
    hat = if (wanted("leverage")) hatvalues(fit),
    residual = if (wanted("fitted")) residuals(fit, type),
    standard = if (wanted("scale_location", "leverage")) rstandard(fit, type),
    normal = if (wanted("normal")) rstandard(fit)
  )
  c(lapply(measures, `[`, used), type_name = sub("pearson", "Pearson", type))
}

# Draws the rows that have a place, and labels the three of greatest `size`. Returns a thinned
# selection of those drawn.
draw_rows <- function(x, y, size, labels, defaults, ...) {
  kept <- which(is.finite(x) & is.finite(y))
  if (length(kept) == 0) {
    bad_input("every row of `x` has leverage 1, so there is nothing to check.\nUse fewer terms.")
  }
  defaults$ylim <- c(defaults$ylim, max(y[kept]) + 0.08 * diff(range(y[kept])))
  top <- kept[utils::head(order(-size[kept]), 3)]
  even <- kept[draw_cloud(x[kept], y[kept], defaults, ..., also = match(top, kept))]
  draw_labels(x[top], y[top], labels[top], "above")
  even
}

draw_fitted_panel <- function(scene, ...) {
  rows <- scene$rows
  even <- draw_rows(rows$link, rows$residual, abs(rows$residual), rows$label, list(
    xlab = scene$link_name, ylab = paste(rows$type_name, "residual"),
    main = "Residuals against fitted"
  ), ...)
  draw_trend(rows$link[even], rows$residual[even], 0)
}

draw_standard_normal_panel <- function(scene, ...) {
  values <- scene$rows$normal
  places <- stats::ppoints(sum(is.finite(values)))[rank(values, "keep", "first")]
  draw_rows(stats::qnorm(places), values, abs(values), scene$rows$label, list(
    xlab = "Normal quantile", ylab = "standardised deviance residual", main = "Normal Q-Q"
  ), ...)
  ends <- stats::qnorm(range(places, na.rm = TRUE))
  draw_lines(ends, ends, reference_pen)
}

draw_scale_location_panel <- function(scene, ...) {
  rows <- scene$rows
  size <- sqrt(abs(rows$standard))
  even <- draw_rows(rows$link, size, size, rows$label, list(
    ylim = 0, xlab = scene$link_name, main = "Scale-location",
    ylab = paste0("root of |standardised ", rows$type_name, "|")
  ), ...)
  # The mean of that root for a standard Normal value.
  draw_trend(rows$link[even], size[even], 2^0.25 * gamma(0.75) / sqrt(pi))
}

draw_influence_panel <- function(scene, ...) {
  rows <- scene$rows
  draw_rows(rows$row, rows$distance, rows$distance, rows$label, list(
    ylim = 0, xlab = "row", ylab = "Cook's distance", main = "Influence"
  ), ...)
}

draw_leverage_panel <- function(scene, ...) {
  rows <- scene$rows
  draw_rows(rows$hat, rows$standard, rows$distance, rows$label, list(
    xlab = "leverage", ylab = paste("standardised", rows$type_name, "residual"),
    main = "Residuals against leverage"
  ), ...)
  ends <- range(rows$hat[is.finite(rows$standard)])
  draw_lines(ends, c(0, 0), reference_pen)
  # In the general form the other predictors add to the distance, so it has no contours here.
  size <- ncol(glm_influence(scene$fit)$steps)
  hat <- seq(max(ends[1], 1e-3 * ends[2]), ends[2], length.out = 101)
  pens <- lapply(c("Cook's distance 0.5" = 1.5, "Cook's distance 1" = 3), function(width) {
    utils::modifyList(approximation_pen, list(lwd = width))
  })
  seen <- logical(2)
  for (k in seq_len(2 * length(size))) {
    height <- sqrt(k / 2 * size * (1 - hat) / hat)
    seen[k] <- min(height) < max(abs(rows$standard), na.rm = TRUE)
    if (seen[k]) for (side in c(-1, 1)) draw_lines(hat, side * height, pens[[k]])
  }
  if (any(seen)) draw_key("bottomleft", pens[seen])
}

# In plot.lm()'s order.
row_panels <- list(
  fitted = draw_fitted_panel, normal = draw_standard_normal_panel,
  scale_location = draw_scale_location_panel, influence = draw_influence_panel,
  leverage = draw_leverage_panel
)
