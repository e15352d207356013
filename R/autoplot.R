# nolint start: object_name_linter.

#' Any picture as a ggplot
#'
#' `autoplot(x, ...)` takes the arguments of `plot(x, ...)`, and returns that picture as a ggplot to
#' which you can add layers, scales and themes. It opens no device.
#'
#' Several panels become facets of the variable `panel`, each with its own axes, and the legend is
#' shared. Of the graphical arguments it takes `main`, `sub`, `xlab`, `ylab`, `xlim`, `ylim`, `log`,
#' `col`, `lwd`, `lty`, `pch` and `type`. For the rest, add a theme.
#'
#' @param object A result of one of this package's functions. Sufficient statistics have no picture.
#' @param ... Arguments for its `plot()` method.
#' @return A ggplot.
#' @examples
#' if (requireNamespace("ggplot2")) {
#'   fit <- fit_mle(precip, "weibull")
#'   ggplot2::autoplot(fit, which = "probability") + ggplot2::labs(x = "rainfall (inches)")
#' }
#' @name autoplot-methods
#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_fit <- function(object, ...) as_ggplot(plot(object, ...))

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_summary <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_transform <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_bootstrap <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_posterior <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_curve <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_grid <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_ranking <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_study <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_samples <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_groups <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_test <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_anova <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_goodness <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_effects <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_covariances <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_stats <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_distribution_curve <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_thresholds <- autoplot.fisherlik_fit

#' @exportS3Method ggplot2::autoplot
autoplot.fisherlik_averaged <- autoplot.fisherlik_fit

# nolint end
