#' @rdname sampling_study
#' @export
print.fisherlik_study <- function(x, ...) {
  check_dots_empty(...)
  design <- x$design
  cat(
    facts_of(design$family)$title, " sampling study at ",
    format_values(c(design$truth, design$fixed)), "\n",
    if (design$exact) {
      "Exact, by enumeration"
    } else {
      paste(format_count(design$replicates), "samples of each size; Monte Carlo errors in brackets")
    },
    "\n",
    sep = ""
  )
  for (name in names(design$truth)) print_study_of(x, name)
  invisible(x)
}

print_study_of <- function(study, name) {
  rows <- study$estimates[study$estimates$parameter == name, ]
  coverage <- study$coverage[study$coverage$parameter == name, ]
  with_error <- function(values, errors) {
    if (study$design$exact) {
      return(sprintf("%.4g", values))
    }
    paste0(mapply(format_to, values, errors), " (", mapply(format_to, errors, errors), ")")
  }
  sizes <- cbind(n = vapply(rows$n, format_count, ""))
  cat("\nThe estimate of ", name, sep = "")
  if (is.finite(study$rate[[name]])) {
    cat(sprintf(", whose error shrinks as n^%.2f", study$rate[[name]]))
  }
  cat("\n")
  # An unbiased estimate's exact bias is rounding error.
  bias <- ifelse(abs(rows$bias) < 1e-10 * rows$rmse, 0, rows$bias)
  print_table(cbind(
    sizes,
    bias = with_error(bias, rows$bias_se), variance = with_error(rows$variance, rows$variance_se),
    "Cramer-Rao" = ifelse(is.na(rows$cramer_rao), "none", sprintf("%.4g", rows$cramer_rao)),
    "non-normality" = with_error(rows$non_normality, rows$non_normality_se),
    "no fit" = if (any(rows$no_fit > 0)) rows$no_fit
  ))
  cat(
    "\nCoverage of its ", format_percent(study$design$level), " intervals, in percent\n",
    sep = ""
  )
  cells <- with_error(100 * coverage$coverage, 100 * coverage$coverage_se)
  methods <- unique(coverage$method)
  by_method <- function(cells) {
    print_table(
      cbind(sizes, matrix(cells, nrow(rows), byrow = TRUE, dimnames = list(NULL, methods)))
    )
  }
  by_method(cells)
  cat("\nIntervals below / above the truth, in percent\n")
  by_method(sprintf("%.1f / %.1f", 100 * coverage$below, 100 * coverage$above))
  if (any(coverage$no_interval >= 5e-4)) {
    cat("\nSamples with no interval, in percent\n")
    by_method(sprintf("%.1f", 100 * coverage$no_interval))
  }
}

#' @rdname sampling_study
#' @export
plot.fisherlik_study <- function(x, parm = 1, ...) {
  j <- check_parm(parm, names(x$design$truth), several = FALSE)
  name <- names(x$design$truth)[j]
  rows <- x$estimates[x$estimates$parameter == name, ]
  if (!all(is.finite(rows$variance) & rows$variance > 0)) {
    bad_input("the estimates of `", name, "` have no finite spread to draw.\nUse a larger `n`.")
  }
  split_page(2, 2)
  plot_bias(rows, ...)
  plot_variance(rows, x$rate[[name]], ...)
  plot_normality(x$runs, j, ...)
  plot_coverage(x$coverage[x$coverage$parameter == name, ], x$design$level, ...)
  invisible(x)
}

# Points joined by lines, with bars of two Monte Carlo errors.
draw_series <- function(n, values, errors, pen) {
  pen <- utils::modifyList(list(type = "o", pch = 16), pen)
  draw_segments(n, values - 2 * errors, n, values + 2 * errors, pen["col"])
  draw_lines(n, values, pen)
  pen
}

plot_bias <- function(rows, ...) {
  reach <- c(
    rows$bias + 2 * rows$bias_se, rows$bias - 2 * rows$bias_se, c(-1, 1) * min(rows$rmse) / 2
  )
  pen <- open_panel(list(
    xlim = range(rows$n), ylim = range(reach), log = "x", xlab = "n", ylab = "bias",
    main = paste("Bias of", rows$parameter[1])
  ), ...)
  draw_reference(h = 0)
  draw_series(rows$n, rows$bias, rows$bias_se, pen)
}

plot_variance <- function(rows, rate, ...) {
  regular <- !anyNA(rows$cramer_rao)
  guide <- if (regular) rows$cramer_rao else rows$variance[1] * rows$n[1] / rows$n
  pen <- open_panel(list(
    xlim = range(rows$n), ylim = range(rows$variance, guide), log = "xy", xlab = "n",
    ylab = "variance",
    main = if (is.finite(rate)) sprintf("Error shrinks as n^%.2f", rate) else "Variance"
  ), ...)
  pens <- list(variance = draw_series(rows$n, rows$variance, rows$variance_se, pen))
  pens[[if (regular) "Cramer-Rao bound" else "a regular model's slope"]] <- approximation_pen
  draw_lines(rows$n, guide, approximation_pen)
  draw_key("bottomleft", pens)
}

plot_normality <- function(runs, j, ...) {
  open_panel(list(
    xlim = c(-3.5, 3.5), ylim = 0:1, xlab = "standardised estimate", ylab = "cumulative share",
    main = "Against the Normal"
  ), ...)
  pens <- list()
  for (i in seq_along(runs)) {
    steps <- standardised_steps(runs[[i]]$estimates[, j], runs[[i]]$weights)
    pen <- list(col = nth_ink(i), lwd = 1.5, type = "s")
    draw_lines(c(steps$z[1], steps$z, 10), c(0, steps$share, 1), pen)
    pens[[paste("n =", format_count(runs[[i]]$n))]] <- pen
  }
  z <- seq(-4, 4, by = 0.05)
  draw_lines(z, stats::pnorm(z), reference_pen)
  draw_key("topleft", c(pens, Normal = list(reference_pen)))
}

plot_coverage <- function(coverage, level, ...) {
  lowest <- min(coverage$coverage - 2 * coverage$coverage_se, level - 0.05)
  open_panel(list(
    xlim = range(coverage$n), ylim = c(lowest - 0.3 * (1 - lowest), 1), log = "x", xlab = "n",
    ylab = "coverage", main = paste(format_percent(level), "intervals")
  ), ...)
  draw_reference(h = level)
  methods <- unique(coverage$method)
  pens <- lapply(seq_along(methods), function(i) {
    rows <- coverage[coverage$method == methods[i], ]
    draw_series(
      rows$n, rows$coverage, rows$coverage_se, list(col = nth_ink(i), lwd = 2, pch = 14 + i)
    )
  })
  draw_key("bottomright", stats::setNames(pens, methods))
}
