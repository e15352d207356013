#' The likelihood over two parameters
#'
#' Evaluates the log-likelihood at every pair of values, up to ten million of them. With sufficient
#' statistics the cost does not depend on the sample size. Any other parameter takes its best value
#' at each pair.
#'
#' @param fit A fit from [fit_mle()] with at least two estimated parameters.
#' @param ... In `likelihood_grid()`, numeric vectors named for two parameters. One that is left
#'   out or `NULL` gets a range around the maximum. In `plot()`, graphical arguments; `col` is the
#'   palette, from low to high. A grid can have up to 1e7 points.
#' @param x The result of `likelihood_grid()`.
#' @param levels Numeric vector: the confidence levels of the joint regions to outline.
#' @return A data frame with both parameters, `loglik`, and `relative`, the likelihood over its
#'   maximum. Outside the parameters' range `loglik` is `-Inf`.
#' @references Pawitan, Y. (2001) *In All Likelihood*, chapter 3. Oxford University Press.
#' @examples
#' fit <- fit_mle(precip, "gamma")
#' plot(likelihood_grid(fit))
#' grid <- likelihood_grid(fit, shape = 1:10, rate = 1:10 / 40)
#' grid[which.max(grid$loglik), ]
#' @export
likelihood_grid <- function(fit, ...) {
  names <- names(check_fit(fit)$coefficients)
  axes <- list(...)
  check_not_sampled(fit, "a joint region")
  if (length(names) < 2) {
    bad_input("`fit` has fewer than two estimated parameters.\nUse likelihood_curve().")
  }
  if (length(axes) > 2 || sum(nzchar(names(axes))) < length(axes)) {
    bad_input("the grid takes two named vectors.\nChoose their names from ", backticked(names), ".")
  }
  check_value_names(names(axes), "...", names)
  chosen <- union(names(axes), names)[1:2]
  axes <- lapply(stats::setNames(nm = chosen), function(name) {
    if (is.null(axes[[name]])) {
      values_around_peak(fit, match(name, names), grid_size(fit))
    } else {
      check_axis(axes[[name]], name)
    }
  })
  structure(
    likelihood_frame(fit, axes),
    class = c("fisherlik_grid", "data.frame"),
    peak = list(
      estimate = fit$coefficients[chosen], loglik = fit$loglik, title = fit_title(fit),
      regular = !has_moving_support(fit)
    )
  )
}

# The more correlated the estimates, the thinner the ridge that the grid must resolve.
grid_size <- function(fit) {
  if (is.null(fit$summary) || anyNA(fit$correlation)) {
    return(61)
  }
  round(min(max(12 / sqrt(max(1 - fit$correlation[1, 2]^2, 0)), 101), 601))
}

#' @rdname likelihood_grid
#' @export
plot.fisherlik_grid <- function(x, levels = c(0.5, 0.95, 0.99), ...) {
  check_columns(x, c("loglik", "relative"), "likelihood_grid")
  levels <- vapply(levels, check_level, 0)
  peak <- attr(x, "peak")
  across <- sort(unique(x[[1]][is.finite(x[[1]])]))
  up <- sort(unique(x[[2]][is.finite(x[[2]])]))
  drop <- matrix(NA_real_, length(across), length(up))
  cells <- cbind(match(x[[1]], across), match(x[[2]], up))
  shown <- is.finite(x$loglik + rowSums(cells))
  drop[cells[shown, , drop = FALSE]] <- ifelse(
    x$relative > 1e-300, -log(x$relative), peak$loglik - x$loglik
  )[shown]
  if (min(dim(drop)) < 2 || !any(shown)) {
    bad_input("`x` needs two or more possible values of each parameter.\nUse a wider grid.")
  }

  colours <- c(list(...)$col, if (is.null(list(...)$col)) grDevices::hcl.colors(64, "viridis"))
  deepest <- min(max(drop, 1, na.rm = TRUE), 1e300)
  # Colours follow the log of the drop, so that both the peak and the far slopes show their shape.
  shade_of <- function(fall) 1 - log1p(pmax(fall, 0)) / log1p(deepest)
  open_panel(list(
    xlim = range(across) + c(0, 0.22) * diff(range(across)), ylim = range(up), axes = FALSE,
    xlab = names(x)[1], ylab = names(x)[2], main = peak$title, xaxs = "i", yaxs = "i"
  ), ...)
  draw_image(across, up, shade_of(drop), colours)
  # The colour bar's part of the axis has no ticks.
  ticks <- lapply(c(x = "x", y = "y"), function(axis) {
    ends <- sort(across_panel(0:1, axis))
    logged <- is_logged(list(...), axis)
    grDevices::axisTicks(if (logged) log10(ends) else ends, logged, nint = 6)
  })
  draw_axis("x", ticks$x[ticks$x <= max(across)])
  draw_axis("y", ticks$y)
  if (peak$regular && length(levels)) {
    draw_contours(
      across, up, drop, list(col = "black"), stats::qchisq(levels, 2) / 2,
      vapply(levels, format_percent, "")
    )
  }
  draw_points(peak$estimate[1], peak$estimate[2], list(pch = 4, lwd = 2, col = inks[["red"]]))
  draw_colour_bar(colours, deepest, shade_of)
  invisible(x)
}

# Inside the panel, so that the margins stay as the user set them.
draw_colour_bar <- function(colours, deepest, shade_of) {
  x <- across_panel(c(0.83, 0.85, 0.88), "x")
  height_of <- function(share) across_panel(0.05 + 0.8 * share, "y")
  steps <- height_of(seq(0, 1, length.out = length(colours) + 1))
  draw_bars(x[2], steps[-length(steps)], x[3], steps[-1], colours, colours)
  falls <- unique(c(0, signif(expm1(log1p(deepest) * 1:4 / 4.4), 1)))
  labels <- vapply(-falls, format, "")
  draw_labels(x[3], height_of(shade_of(falls)), labels, "right")
  draw_labels(x[1], height_of(1.09), "log relative\nlikelihood", "right")
}
