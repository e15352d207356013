#' Plot a fit
#'
#' * `"likelihood"` stacks the likelihood over the log-likelihood, with the estimate, the interval
#'   and the Normal approximation.
#' * `"density"` draws the fitted density or probabilities over a histogram of the data.
#' * `"cdf"` draws the fitted distribution function over that of the data.
#' * `"qq"` and `"pp"` plot the data's quantiles and probabilities against the fitted ones. A good
#'   fit lies along the diagonal.
#' * `"diagnostics"` draws those four on one page.
#' * `"probability"` draws the data on probability paper, where the fit is a straight line.
#'
#' The Q-Q plot's band holds each point with probability `level` if the family is right. It comes
#' from refits to new samples, with a seed of its own. Above 2,000 values it takes the estimates as
#' known, which makes it somewhat wide. Censored data have none.
#'
#' Censored data are represented by their Kaplan-Meier estimate, or Turnbull's for left and interval
#' censoring. For truncated data the fitted law is truncated too, except on probability paper.
#'
#' Positive data with a long tail get log axes, unless you give `log`, `xlim`, `ylim` or the edges
#' in `breaks`. Anything that a panel leaves out is noted above it. What you add with [abline()] or
#' [lines()] goes in the last panel. If `par(mfrow = )` has as many cells as there are panels, or
#' more rows or columns than they need, the panels take its next cells.
#'
#' @section Probability paper:
#' The data's axis is logarithmic for a family of positive values, and otherwise linear unless the
#' fit's tail is long. The height of a probability is its fitted quantile, or on a log axis the
#' `log10()` of that. This gives the usual paper of each family that has one, such as the Weibull,
#' lognormal, log-logistic, Normal, logistic, Gumbel and exponential. For the rest it gives the
#' paper of the fitted shape. Counts have none.
#'
#' A value is plotted halfway up its step in the data's distribution function, which is at
#' `(i - 0.5) / n` with no ties, weights or censoring. Turnbull's estimate is plotted at the upper
#' ends of its intervals, where it is known. With truncation or late entry the percentages are of
#' the whole distribution, and the points take the share that could not be seen from the fit `x`.
#'
#' The band joins the intervals of 15 [quantiles][quantile.fisherlik_fit]. It is for the line, and
#' need not hold the points. Where an interval cannot be found it has a gap, and a warning says
#' why. `ylim` is in percent.
#'
#' `probs`, a numeric vector of probabilities, marks each with a line across the paper and another
#' at its fitted quantile. So `probs = 0.1` shows the B10 life. For what you add yourself, `x` is in
#' the data's units and `y` is the height, not the percentage that labels it. The line for 10% is
#' `abline(h = log10(q))` on a log axis and `abline(h = q)` on a linear one, where
#' `q <- coef(quantile(x, 0.1))`.
#'
#' @param x A fit from [fit_mle()].
#' @param y What to compare it with: another fit, or a list of fits, whose names label them. Except
#'   for `"likelihood"`, also parameter values: a named vector, a list of those, or a data frame
#'   with a candidate in each row.
#' @param which String: the picture. By default `"likelihood"` for a function's fit, for one
#'   estimated parameter or if `parm` is given, `"density"` if there is a `y` or the fit holds no
#'   data, and otherwise `"diagnostics"`.
#' @param parm String or number: the parameter whose likelihood is drawn.
#' @param level Number between 0 and 1: the level of the shaded interval or band. On probability
#'   paper, `NULL` leaves the band out.
#' @param ... Graphical arguments, such as `main`, `xlim` and `col`, `breaks` for the histogram,
#'   and `probs` for probability paper.
#' @return `x`, invisibly.
#' @references Turnbull, B. W. (1976) The empirical distribution function with arbitrarily grouped,
#'   censored and truncated data. *Journal of the Royal Statistical Society B* 38, 290--295.
#' @examples
#' plot(bernoulli_mle(830, 921))
#' plot(bernoulli_mle(830, 921), bernoulli_mle(8300, 9210))
#' fit <- fit_mle(precip, "gamma")
#' plot(fit)
#' plot(fit, list(fit_mle(precip, "norm"), c(shape = 2, rate = 0.1)))
#' plot(fit_mle(precip, "weibull"), fit, which = "probability", probs = 0.1)
#' @export
plot.fisherlik_fit <- function(x, y = NULL, which = NULL, parm = 1, level = 0.95, ...) {
  check_fit(x, "x")
  if (is.null(which)) {
    which <- if (is.null(y) && !is.null(x$data)) "diagnostics" else "density"
    if (length(x$coefficients) == 1 || is_written(x) || !missing(parm)) which <- "likelihood"
  }
  which <- check_choice(which, "which", c("likelihood", "diagnostics", names(data_panels())))
  check_used_in(which, c(parm = !missing(parm), level = !missing(level)), ...names())
  if (which == "likelihood") {
    plot_likelihood(x, y, parm, level, ...)
  } else {
    plot_data(x, y, which, level, ...)
  }
  invisible(x)
}

# Refuses an argument that was `given`, or is among the dots, and that this picture has no use for.
check_used_in <- function(which, given, dots = NULL) {
  users <- list(
    y = "likelihood", parm = "likelihood", breaks = c("density", "diagnostics"),
    level = c("likelihood", "qq", "probability", "diagnostics"), probs = "probability"
  )
  for (name in c(names(which(given)), intersect(dots, c("breaks", "probs")))) {
    check_needs(!which %in% users[[name]], name, paste("which =", described(users[[name]][1])))
  }
}

plot_likelihood <- function(fit, others, parm, level, ...) {
  curves <- curves_to_compare(likelihood_curve(fit, parm, level = level), others)
  split_page(2, 1)
  title <- if (length(curves) > 1) list(main = "Likelihoods, each over its maximum") else list()
  draw_curves(curves, "relative", title, ...)
  below <- list(...)
  below <- below[!names(below) %in% c("main", "ylim", "ylab")]
  do.call(draw_curves, c(list(curves, "log", list(main = ""), key = FALSE), below))
}
