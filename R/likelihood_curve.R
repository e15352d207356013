#' The likelihood along one parameter
#'
#' The range is chosen so that the peak fills the picture at any sample size. `relative` is the
#' likelihood over its maximum, computed from differences, so it never underflows near the peak and
#' is still smooth at n = 1e15. Other parameters take their best values, which makes this the
#' profile likelihood.
#'
#' @param fit A fit from [fit_mle()].
#' @param parm String or number: the parameter, by name or position.
#' @param at Numeric vector of up to 1e7 of the parameter's values, or `NULL` to have them chosen.
#' @param level Number between 0 and 1: the level of the interval that `plot()` shades.
#' @param x The result of `likelihood_curve()`.
#' @param y Another curve or fit, or a list of them, to draw on top. Names label them.
#' @param scale String: draw the `"relative"` likelihood or its `"log"`. `lines()` follows the open
#'   plot by default.
#' @param ... Graphical arguments, such as `main`, `xlim` and `col`.
#' @return A data frame with the parameter, `loglik` and `relative`.
#' @references Pawitan, Y. (2001) *In All Likelihood*, chapters 2 and 3. Oxford University Press.
#' @examples
#' curve <- likelihood_curve(bernoulli_mle(830, 921))
#' plot(curve)
#' lines(likelihood_curve(bernoulli_mle(8300, 9210)))
#' plot(likelihood_curve(fit_mle(precip, "gamma"), "shape"), scale = "log")
#' @export
likelihood_curve <- function(fit, parm = 1, at = NULL, level = 0.95) {
  check_fit(fit)
  j <- check_parm(parm, names(fit$coefficients), several = FALSE)
  table <- estimate_table(fit, level, default_method(fit), j)[1, ]
  chosen <- is.null(at)
  at <- if (chosen) values_around_peak(fit, j, 401) else check_axis(at, "at")
  axes <- stats::setNames(list(at), names(fit$coefficients)[j])
  structure(
    likelihood_frame(fit, axes),
    class = c("fisherlik_curve", "data.frame"),
    peak = c(as.list(table), level = level, nobs = fit$nobs, title = fit_title(fit)),
    fit = if (chosen) fit
  )
}

check_axis <- function(values, name) {
  if (!is.numeric(values) || length(values) == 0 || anyNA(values)) {
    bad_input(
      "`", name, "` must be numbers with none missing, not ", described(values),
      ".\nUse seq(), or leave it out to have the range chosen."
    )
  }
  as.double(values)
}

# The likelihood at every combination of the named `axes`.
likelihood_frame <- function(fit, axes) {
  cells <- prod(lengths(axes))
  if (cells > 1e7) {
    bad_input(
      backticked(names(axes)), " give ", format_count(cells),
      " points, and the limit is 10,000,000.\nUse fewer values."
    )
  }
  frame <- expand.grid(axes, KEEP.OUT.ATTRS = FALSE)
  parameters <- match(names(axes), names(fit$coefficients))
  drop <- core_relative_loglik(fit, parameters, matrix(unlist(frame, use.names = FALSE), cells))
  for (row in if (is_written(fit)) which(drop == -Inf)) {
    values <- unlist(frame[row, , drop = FALSE])
    if (!any(on_open_bound(fit, values))) next
    at <- function(values) core_relative_loglik(fit, parameters, t(values))
    drop[row] <- min(with_limits_at_bounds(fit, values, at), 0)
  }
  frame$loglik <- fit$loglik + drop
  frame$relative <- exp(drop)
  frame
}

# Values out to where the relative likelihood is about 1/1000, spaced by ratio if very skewed.
values_around_peak <- function(fit, j, size) {
  estimate <- fit$coefficients[[j]]
  ends <- core_limits(fit, j, 0.9998, "profile")
  for (level in c(0.95, 0.5, 0.05)) {
    unset <- !is.finite(ends)
    if (any(unset)) ends[unset] <- core_limits(fit, j, level, "profile")[unset]
  }
  known <- c(ends, estimate)[is.finite(c(ends, estimate))]
  if (length(known) == 0) known <- 1
  if (!is.finite(ends[1])) ends[1] <- min(known) - 10 * max(abs(known))
  if (!is.finite(ends[2])) ends[2] <- max(known) + 1000 * max(abs(known))
  ends <- pmin(pmax(ends, -.Machine$double.xmax / 4), .Machine$double.xmax / 4)
  if (has_moving_support(fit)) ends <- ends + diff(c(ends)) * 0.1 * (ends == estimate) * c(-1, 1)
  skewed <- ends[1] > 0 && ends[2] - min(estimate, ends[2]) > 20 * (estimate - ends[1])
  values <- if (skewed || (ends[1] > 0 && estimate == Inf)) {
    exp(seq(log(ends[1]), log(ends[2]), length.out = size))
  } else {
    seq(ends[1], ends[2], length.out = size)
  }
  if (is.finite(estimate)) values[which.min(abs(values - estimate))] <- estimate
  unique(values)
}

#' @rdname likelihood_curve
#' @export
plot.fisherlik_curve <- function(x, y = NULL, scale = "relative", ...) {
  scale <- check_choice(scale, "scale", c("relative", "log"))
  draw_curves(curves_to_compare(x, y), scale, list(), ...)
  invisible(x)
}

#' @rdname likelihood_curve
#' @export
lines.fisherlik_curve <- function(x, scale = NULL, ...) {
  if (is.null(scale)) scale <- if (graphics::par("usr")[3] < -0.5) "log" else "relative"
  scale <- check_choice(scale, "scale", c("relative", "log"))
  draw_with(
    graphics::lines, list(x = x[[1]], y = heights(x, scale), col = nth_ink(2), lwd = 2.5), ...
  )
  invisible(x)
}

heights <- function(curve, scale) {
  if (scale == "log") pmax(log(curve$relative), -1000) else curve$relative
}

curves_to_compare <- function(curve, others) {
  check_columns(curve, "relative", "likelihood_curve")
  if (is.object(others)) others <- list(others)
  others <- lapply(others, function(other) {
    if (inherits(other, "fisherlik_curve")) {
      return(other)
    }
    likelihood_curve(check_fit(other, "y"), names(curve)[1])
  })
  curves <- c(list(curve), others)
  sizes <- vapply(curves, function(one) attr(one, "peak")$nobs, 0)
  labels <- if (anyNA(sizes)) paste("fit", seq_along(sizes)) else paste(
    "n =", vapply(sizes, format_count, "")
  )
  stats::setNames(curves, names_or(curves, labels))
}

# A curve whose range was chosen for it goes on to fill the axis that the user asks for.
filling <- function(curve, xlim, log) {
  fit <- attr(curve, "fit")
  if (is.null(fit) || !is.numeric(xlim) || length(xlim) != 2 || !all(is.finite(xlim))) {
    return(curve)
  }
  at <- across_axis(xlim, isTRUE(grepl("x", log)))
  at <- at[at < min(curve[[1]]) | at > max(curve[[1]])]
  if (length(at) == 0) {
    return(curve)
  }
  whole <- rbind(
    as.data.frame(curve), likelihood_frame(fit, stats::setNames(list(at), names(curve)[1]))
  )
  structure(whole[order(whole[[1]]), ], peak = attr(curve, "peak"))
}

draw_curves <- function(curves, scale, defaults, ..., key = TRUE) {
  curves[] <- lapply(curves, filling, list(...)[["xlim"]], list(...)[["log"]])
  curve <- curves[[1]]
  at <- curve[[1]]
  peak <- attr(curve, "peak")
  logged <- scale == "log"
  by_ratio <- !isTRUE(
    list(...)[["xlim"]][1] <= 0
  ) && length(at) > 2 && at[1] > 0 && diff(utils::tail(at, 2)) > 10 * diff(at[1:2])
  pen <- open_panel(utils::modifyList(list(
    xlim = range(unlist(lapply(curves, `[[`, 1)), finite = TRUE), log = if (by_ratio) "x" else "",
    ylim = if (logged) c(-7, 0) else c(0, 1), xlab = names(curve)[1], main = peak$title, las = 1,
    ylab = if (logged) "log relative likelihood" else "relative likelihood"
  ), defaults), ...)
  pens <- c(list(pen), lapply(seq_along(curves)[-1], function(i) {
    list(col = nth_ink(i), lwd = 2.5, lty = if (i > 2) i else 1)
  }))
  names(pens) <- if (length(curves) > 1) names(curves) else "likelihood"
  guides <- draw_guides(peak, shaded = length(curves) == 1)
  for (i in seq_along(curves)) draw_lines(curves[[i]][[1]], heights(curves[[i]], scale), pens[[i]])
  if (length(curves) == 1 && !is.na(peak$std_error)) {
    guides[["Normal approximation"]] <- approximation_pen
    parabola <- -((at - peak$estimate) / peak$std_error)^2 / 2
    draw_lines(at, if (logged) parabola else exp(parabola), approximation_pen)
  }
  if (key) draw_key("topright", c(pens, guides))
}

# The interval and the estimate. Returns their pens.
draw_guides <- function(peak, shaded) {
  pens <- list()
  if (shaded && !anyNA(c(peak$lower, peak$upper))) {
    pens[[paste(format_percent(peak$level), "interval")]] <- draw_bars(
      peak$lower, -Inf, peak$upper, Inf
    )
  }
  if (is.finite(peak$estimate)) {
    pens$estimate <- list(col = inks[["black"]], lty = 3, lwd = 1.5)
    draw_reference(v = peak$estimate, pen = pens$estimate)
  }
  pens
}
