#' @rdname bootstrap_mle
#' @export
print.fisherlik_bootstrap <- function(x, level = 0.95, ...) {
  check_dots_empty(...)
  kind <- if (x$type == "cases") "Bootstrap by cases" else "Parametric bootstrap"
  cat(
    kind, " of the ", fit_title(x$fit), "\n", counted(length(x$status), "sample"), "\n\n",
    sep = ""
  )
  limits <- tryCatch(
    bootstrap_limits(x, seq_along(x$bias), check_level(level), "bca", warn = FALSE),
    fisherlik_error = function(e) structure(cbind(x$bias * NA, NA), reasons = conditionMessage(e))
  )
  spread <- apply(fitted_estimates(x, warn = FALSE), 2, stats::sd)
  spread[is.nan(spread)] <- Inf
  spread[on_boundary(x$fit)] <- NA
  print_estimates(
    structure(cbind(x$fit$coefficients, spread, limits), reasons = attr(limits, "reasons")),
    estimate_headings(level, "BCa"),
    bias = mapply(format_to, x$bias, spread)
  )
  if (x$no_fit > 0) writeLines(c("", strwrap(no_fit_note(x$status))))
  invisible(x)
}

#' @rdname bootstrap_mle
#' @export
plot.fisherlik_bootstrap <- function(x, parm = utils::head(seq_along(x$bias), 9), level = 0.95,
                                     ...) {
  parm <- check_parm(parm, names(x$fit$coefficients))
  limits <- bootstrap_limits(x, parm, check_level(level), "bca")
  split_page_for(length(parm))
  for (k in seq_along(parm)) plot_replicates(x, parm[k], limits[k, ], level, k == 1, ...)
  invisible(x)
}

plot_replicates <- function(boot, j, limits, level, key, ...) {
  values <- fitted_estimates(boot, warn = FALSE)[, j]
  finite <- values[is.finite(values)]
  if (length(finite) == 0) {
    bad_input("every estimate of `", names(boot$bias)[j], "` is infinite.\nLeave it out of `parm`.")
  }
  estimate <- boot$fit$coefficients[[j]]
  ends <- range(stats::quantile(finite, c(0.002, 0.998)), estimate, limits, finite = TRUE)
  # Only far outliers are left off.
  ends <- range(ends, finite[abs(finite - mean(ends)) <= diff(ends)])
  bars <- graphics::hist(finite[finite >= ends[1] & finite <= ends[2]], 30, plot = FALSE)
  pens <- list(estimate = open_panel(list(
    xlim = range(bars$breaks, ends), ylim = c(0, 1.25 * max(bars$counts)),
    xlab = names(boot$bias)[j], ylab = "samples"
  ), ...))
  pens[[paste(format_percent(level), "BCa interval")]] <- approximation_pen
  pens$samples <- draw_histogram(bars$breaks, bars$counts)
  beyond <- length(values) - sum(bars$counts)
  if (beyond > 0) draw_note(paste(counted(beyond, "sample"), "beyond the axis"))
  upright <- function(at, pen) draw_lines(c(at, at), c(0, max(bars$counts)), pen)
  upright(estimate, pens$estimate)
  for (limit in limits) upright(limit, approximation_pen)
  if (key) draw_key("topright", pens)
}
