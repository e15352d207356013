#' Every sequence of coin flips, with its probability
#'
#' With `theta` held still and the data varying, the likelihood's formula is a probability
#' distribution: the column `probability` adds up to 1.
#'
#' @param n Whole number from 1 to 20: the number of flips. There are `2^n` sequences.
#' @param theta Number from 0 to 1: the probability of a 1.
#' @param x The result of `enumerate_samples()`, with at most 4,096 rows.
#' @param ... Graphical arguments for [barplot()].
#' @return A data frame with a column for each flip, then `successes` and `probability`.
#' @references Fisher, R. A. (1922) On the mathematical foundations of theoretical statistics.
#'   *Philosophical Transactions of the Royal Society A* 222, 309--368.
#' @examples
#' samples <- enumerate_samples(n = 4, theta = 0.3)
#' sum(samples$probability)
#' plot(samples)
#' @export
enumerate_samples <- function(n = 4, theta = 0.3) {
  n <- check_whole(n, "n", 1, 20)
  if (!is_number(theta) || theta < 0 || theta > 1) {
    bad_input("`theta` must be one probability, from 0 to 1, not ", described(theta), ".")
  }
  flips <- lapply(seq_len(n), function(i) rep(0:1, each = 2^(n - i), times = 2^(i - 1)))
  samples <- list2DF(stats::setNames(flips, paste0("y", seq_len(n))))
  samples$successes <- Reduce(`+`, flips)
  samples$probability <- bernoulli.likelihood(c(theta), 0:n, n)[samples$successes + 1]
  structure(samples, theta = c(theta), class = c("fisherlik_samples", "data.frame"))
}

#' @rdname enumerate_samples
#' @export
plot.fisherlik_samples <- function(x, ...) {
  check_columns(x, c("y1", "successes", "probability"), "enumerate_samples")
  if (nrow(x) > 4096) {
    bad_input("`x` has ", format_count(nrow(x)), " rows, too many bars.\nUse n = 12 or less.")
  }
  draw_barplot(list(
    height = x$probability, names.arg = do.call(paste0, x[grep("^y[0-9]+$", names(x))]),
    col = grDevices::hcl.colors(max(x$successes) + 2, "viridis")[x$successes + 1], border = NA,
    las = 2, ylab = "probability",
    main = paste(c("Every data set", attr(x, "theta")), collapse = ", at theta = ")
  ), ...)
  invisible(x)
}
