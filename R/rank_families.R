#' Fit and rank every family that suits the data
#'
#' A density and a probability mass are in different units, so they are never ranked together. Data
#' that are all whole numbers from 0 up are taken as counts, unless they are a `Surv` or you say
#' otherwise. A family whose support leaves out some of the data, or whose likelihood has no
#' maximum, is listed last with the reason.
#'
#' @inheritParams fit_mle
#' @param x The data, as for [fit_mle()]. In `print()` and `plot()`, the ranking.
#' @param families Character vector of [families] of one kind, or the string `"counts"` or
#'   `"continuous"` for all of that kind. `NULL` chooses from the data. `"binom"` needs its `size`,
#'   and is left out.
#' @param weight_type String: `"frequency"` for `weights` that are not whole, or `NULL`.
#' @param ... In `plot()`, graphical arguments.
#' @return A data frame, from the lowest AIC up, with columns `family`, `parameters`, `loglik`,
#'   `AIC`, `BIC`, `status` (as in [fit_groups()]) and `reason`. Its attribute `fits` is a list of
#'   the fits, by family.
#' @references Burnham, K. P. and Anderson, D. R. (2002) *Model Selection and Multimodel Inference*.
#'   Springer.
#' @examples
#' ranking <- rank_families(precip)
#' ranking
#' plot(ranking)
#' attr(ranking, "fits")$weibull
#' rank_families(rivers, "continuous")
#' @export
rank_families <- function(x, families = NULL, weights = NULL, truncation = NULL,
                          na.rm = FALSE, weight_type = NULL) { # nolint: object_name_linter.
  check_given(missing(x), "x", "the data to fit")
  data <- as_observations(x, family_table()$bernoulli, weights, na.rm, truncation)
  check_frequencies(data, check_weight_type(weight_type, !is.null(weights), "a ranking by AIC"))
  candidates <- families_to_rank(families, data, is.factor(x))
  fits <- list()
  progress <- progress_meter("Fitting families", length(candidates))
  for (i in seq_along(candidates)) {
    progress(i - 1)
    specification <- list(family = candidates[i], fixed = numeric())
    fits[[candidates[i]]] <- tryCatch(core_fit(specification, data), fisherlik_error = identity)
  }
  # Data that no family accepts are at fault themselves.
  if (all(vapply(fits, inherits, NA, "fisherlik_bad_input"))) {
    stop(fits[[c(intersect(c("norm", "pois"), candidates), candidates)[1]]])
  }
  table <- do.call(rbind, Map(ranking_row, fits, candidates))
  table <- table[order(table$AIC), ]
  rownames(table) <- NULL
  structure(
    table,
    class = c("fisherlik_ranking", "data.frame"), fits = fits[table$family[!is.na(table$AIC)]],
    guessed_counts = is.null(families) && is_discrete(family_table()[[candidates[1]]])
  )
}

families_to_rank <- function(families, data, outcomes) {
  discrete <- vapply(family_table(), is_discrete, NA)
  if (is.null(families)) {
    x <- data$x
    counts <- outcomes || (!inherits(x, "Surv") && all(x >= 0 & x == floor(x), na.rm = TRUE))
    families <- if (counts) "counts" else "continuous"
  }
  allowed <- setdiff(names(discrete), "binom")
  families <- check_choice(families, "families", c(allowed, "counts", "continuous"), TRUE)
  if ("counts" %in% families) families <- c(families, allowed[discrete[allowed]])
  if ("continuous" %in% families) families <- c(families, allowed[!discrete[allowed]])
  families <- intersect(families, allowed)
  if (length(unique(discrete[families])) > 1) {
    bad_input(
      "`families` mixes densities with probability masses, whose AICs cannot be compared.\n",
      "Rank the count families and the continuous ones separately."
    )
  }
  families
}

ranking_row <- function(fit, family) {
  failed <- inherits(fit, "error")
  data.frame(
    family = family, parameters = length(family_table()[[family]]$parameters),
    loglik = if (failed) NA_real_ else fit$loglik,
    AIC = if (failed) NA_real_ else stats::AIC(fit),
    BIC = if (failed) NA_real_ else stats::BIC(fit),
    status = if (failed) kind_of(fit) else fit$status,
    reason = if (failed) sub("\n.*", "", conditionMessage(fit)) else NA_character_
  )
}

#' @rdname rank_families
#' @export
print.fisherlik_ranking <- function(x, ...) {
  check_dots_empty(...)
  if (!all(c("family", "parameters", "loglik", "AIC", "BIC", "status", "reason") %in% names(x))) {
    return(NextMethod())
  }
  fitted <- x[!is.na(x$AIC), ]
  if (nrow(fitted)) {
    figures <- function(values) sprintf("%.2f", values)
    print_table(`rownames<-`(cbind(
      parameters = fitted$parameters, "log-likelihood" = figures(fitted$loglik),
      AIC = figures(fitted$AIC), "above best" = figures(fitted$AIC - min(fitted$AIC)),
      BIC = figures(fitted$BIC), "above best" = figures(fitted$BIC - min(fitted$BIC)),
      status = fitted$status
    ), fitted$family))
  }
  unfitted <- x[is.na(x$AIC), ]
  if (nrow(unfitted)) {
    cat("\nNo fit:\n")
    writeLines(strwrap(paste0(unfitted$family, ": ", unfitted$reason), indent = 2, exdent = 4))
  }
  if (isTRUE(attr(x, "guessed_counts"))) {
    cat("\nThe data were taken as counts. For measurements, use families = \"continuous\".\n")
  }
  invisible(x)
}

#' @rdname rank_families
#' @export
plot.fisherlik_ranking <- function(x, ...) {
  check_columns(x, c("family", "AIC", "BIC"), "rank_families")
  fitted <- x[!is.na(x$AIC), ]
  if (nrow(fitted) == 0) bad_input("no family in `x` has a fit to draw.\nPrint it for the reasons.")
  gaps <- cbind(AIC = fitted$AIC - min(fitted$AIC), BIC = fitted$BIC - min(fitted$BIC))
  rows <- rev(seq_len(nrow(gaps)))
  # A gap of 2 matters, and a poor family's can be thousands.
  pen <- open_panel(list(
    xlim = c(0, log1p(max(gaps, 10))), ylim = c(0.5, nrow(gaps) + 0.5), xaxt = "n", yaxt = "n",
    xlab = "distance above the best", ylab = "", main = "Families by AIC and BIC"
  ), ...)
  ticks <- c(0, 2, 5, 10^(1:15), 3 * 10^(1:2))
  graphics::axis(1, log1p(ticks), vapply(ticks, format, ""))
  graphics::axis(2, rows, fitted$family, las = 1, tick = FALSE, line = -0.6, cex.axis = 0.9)
  graphics::abline(h = rows, col = "grey88")
  pens <- list(
    AIC = list(col = pen$col, pch = 16, type = "p", lty = 0),
    BIC = list(col = inks[["red"]], pch = 2, type = "p", lty = 0, lwd = 1.5)
  )
  for (name in names(pens)) draw_lines(log1p(gaps[, name]), rows, pens[[name]])
  draw_key("topright", pens)
  invisible(x)
}
