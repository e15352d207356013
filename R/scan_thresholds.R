#' Choose a threshold for the generalised Pareto distribution
#'
#' Fits `"gpd"` over each of several thresholds. Above one that is high enough, the mean excess is a
#' straight line in the threshold, and the shape and the modified scale are level. Choose the lowest
#' from which that holds within the bands, and give it to [fit_mle()] as `threshold`.
#'
#' The modified scale is `scale - shape * threshold`. It and the shape have profile intervals. The
#' mean excess has Student's, or none if the shape is 0.5 or more, where there is no variance.
#' Values are taken as independent, so give one peak for each storm or cluster.
#'
#' @inheritParams fit_mle
#' @param x Numeric vector: the data. In `plot()`, the result.
#' @param thresholds Numeric vector, or `NULL` for 25 that leave from half of the values down to 15.
#' @param level Number between 0 and 1: the confidence level.
#' @param weight_type String: `"frequency"` for `weights` that are not whole, or `NULL`.
#' @param which String: `"mean_excess"`, `"shape"`, `"modified_scale"`, or `"all"`.
#' @param ... Graphical arguments.
#' @return A data frame with a row for each `threshold`: the `exceedances`, their `rate`, and
#'   `mean_excess`, `shape` and `modified_scale`, each with columns that end in `_lower` and
#'   `_upper`. Then come `scale`, `status` (as in [fit_groups()]) and the `reason` for any `NA`.
#' @references Davison, A. C. and Smith, R. L. (1990) Models for exceedances over high thresholds.
#'   *Journal of the Royal Statistical Society B* 52, 393--442.
#' @examples
#' scan <- scan_thresholds(rivers, c(400, 500, 600, 800, 1000))
#' scan[c("threshold", "exceedances", "shape")]
#' plot(scan)
#' @export
scan_thresholds <- function(x, thresholds = NULL, level = 0.95, weights = NULL,
                            na.rm = FALSE, weight_type = NULL) { # nolint: object_name_linter.
  check_given(missing(x), "x", "the data")
  level <- check_level(level)
  data <- as_observations(x, family_table()$gpd, weights, na.rm)
  check_frequencies(data, check_weight_type(weight_type, !is.null(weights), "a scan"))
  if (inherits(data$x, "Surv")) {
    bad_input("`x` is censored, so it has no mean excess.\nCompare fits with `threshold` by hand.")
  }
  rows <- rows_about(data, -Inf)
  rows$weights <- or_else(rows$weights, rep(1, length(rows$x)))
  thresholds <- as.double(as_values(or_else(thresholds, usual_thresholds(rows)), "thresholds"))
  if (length(thresholds) == 0 || !all(is.finite(thresholds))) {
    bad_input("`thresholds` must be finite numbers.\nLeave it out for the usual ones.")
  }
  progress <- progress_meter("Fitting thresholds", length(thresholds))
  table <- do.call(rbind, Map(function(threshold, k) {
    progress(k - 1)
    threshold_row(threshold, rows, level)
  }, thresholds, seq_along(thresholds)))
  structure(table, class = c("fisherlik_thresholds", "data.frame"))
}

# Fewer excesses than this say little of a shape.
fewest_excesses <- 15

usual_thresholds <- function(rows) {
  size <- sum(rows$weights)
  if (size <= 2 * fewest_excesses) {
    bad_input("`x` has only ", counted(size, "value"), ".\nGive the `thresholds` to try.")
  }
  ranks <- order(rows$x, decreasing = TRUE)
  counts <- exp(seq(log(size / 2), log(fewest_excesses), length.out = 25))
  unique(rows$x[ranks][findInterval(round(counts), cumsum(rows$weights[ranks])) + 1])
}

threshold_row <- function(threshold, rows, level) {
  above <- rows$x > threshold
  excesses <- rows$x[above] - threshold
  weights <- rows$weights[above]
  count <- sum(weights)
  mean <- if (count > 0) sum(weights / count * excesses) else NA
  margin <- if (count > 1) {
    spread <- mean * sqrt(sum(weights * (excesses / mean - 1)^2) / (count - 1))
    stats::qt((1 + level) / 2, count - 1) * spread / sqrt(count)
  }
  found <- matrix(NA_real_, 2, 3)
  row <- list(scale = NA_real_, status = "bad_input", reason = "no value is above the threshold")
  if (count > 0) {
    row[c("status", "reason")] <- list(NA_character_)
    tryCatch(
      {
        fit <- fit_mle(excesses, "gpd", weights, weight_type = "frequency")
        row[c("scale", "status")] <- list(coef(fit)[["scale"]], fit$status)
        modified <- function(values) values[[1]] - values[[2]] * threshold
        found[, 1] <- c(coef(fit)[["shape"]], modified(coef(fit)))
        found[1, 2:3] <- confint(fit, "shape", level)
        limits <- core_function_limits(fit, modified, 1:2, 1, level, "profile")
        found[2, 2:3] <- check_found(limits, "modified_scale", "profile")
      },
      fisherlik_error = function(e) {
        if (is.na(row$status)) row$status <<- kind_of(e)
        row$reason <<- sub("\n.*", "", conditionMessage(e))
      }
    )
  }
  if (isTRUE(found[1, 1] >= 0.5)) {
    margin <- NULL
    if (is.na(row$reason)) row$reason <- "with a shape of 0.5 or more the excesses have no variance"
  }
  values <- c(mean + c(0, -1, 1) * c(0, margin, margin, NA, NA)[1:3], t(found))
  names(values) <- paste0(rep(names(scan_labels), each = 3), c("", "_lower", "_upper"))
  data.frame(
    threshold,
    exceedances = count, rate = count / sum(rows$weights), as.list(values), row
  )
}

scan_labels <- c(mean_excess = "mean excess", shape = "shape", modified_scale = "modified scale")

#' @rdname scan_thresholds
#' @export
plot.fisherlik_thresholds <- function(x, which = "all", ...) {
  which <- check_choice(which, "which", c("all", names(scan_labels)))
  if (which == "all") which <- names(scan_labels)
  columns <- lapply(which, paste0, c("", "_lower", "_upper"))
  check_columns(x, c("threshold", unlist(columns)), "scan_thresholds")
  if (length(which) > 1) split_page(length(which), 1)
  for (own in columns) {
    rows <- x[order(x$threshold), c("threshold", own)]
    rows <- as.data.frame(rows[is.finite(rows[[2]]), ])
    if (nrow(rows) == 0) bad_input("`x` has no `", own[1], "` to draw.\nSee its column `reason`.")
    pen <- open_panel(list(
      xlim = range(x$threshold), ylim = range(rows[-1], finite = TRUE), xlab = "threshold",
      ylab = scan_labels[[own[1]]], main = ""
    ), ...)
    draw_band(rows$threshold, as.matrix(rows[3:4]))
    draw_lines(rows$threshold, rows[[2]], utils::modifyList(list(type = "o", pch = 16), pen))
  }
  invisible(x)
}
