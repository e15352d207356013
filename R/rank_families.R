#' Fit and rank every family that suits the data
#'
#' A family whose support leaves out some of the data, or whose likelihood has no maximum, is listed
#' last with the reason.
#'
#' Whole numbers from 0 up may be counts or rounded measurements, so both kinds of family are
#' ranked. A density and a probability are in different units. Beside a family of counts, a
#' continuous one is therefore fitted to the ranges within a half of each value. For other data the
#' two kinds cannot be mixed, nor can families that give zeros a probability be mixed with those
#' that give them a density.
#'
#' @inheritParams fit_mle
#' @param x The data, as for [fit_mle()], or a formula. In `print()` and `plot()`, the ranking.
#' @param families Character vector or list of [families], [combinators] and your own. The strings
#'   `"counts"` and `"continuous"` stand for all the built-in ones of that kind, but for `"tweedie"`
#'   and those that need trials or levels. `NULL` chooses from the data. A list's names label the
#'   rows.
#' @param data Data frame that holds the formula's variables.
#' @param weight_type String: `"frequency"` for `weights` that are not whole, or `NULL`.
#' @param ... With a formula, arguments for [fit_mle.formula()]. In `plot()`, graphical arguments.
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
#' rank_families(faithful$eruptions, list("norm", mixture_of("norm", k = 2)))
#' rank_families(breaks ~ tension, c("pois", "nbinom", "nbinom1", "lnorm"), warpbreaks)
#' @export
rank_families <- function(x, ...) {
  check_given(missing(x), "x", "the data to fit")
  UseMethod("rank_families")
}

# nolint start: object_name_linter.
#' @rdname rank_families
#' @export
rank_families.default <- function(x, families = NULL, weights = NULL, truncation = NULL,
                                  na.rm = FALSE, weight_type = NULL, ...) {
  # nolint end
  check_dots_empty(...)
  data <- as_observations(x, family_table()$bernoulli, weights, na.rm, truncation)
  check_frequencies(data, check_weight_type(weight_type, !is.null(weights), "a ranking by AIC"))
  ranking_of(families, if (is.factor(x)) x else data$x, parent.frame(), function(family, rounded) {
    if (rounded) {
      data$x <- structure(
        cbind(c(data$x) - 0.5, c(data$x) + 0.5, 3), type = "interval", class = "Surv"
      )
      data$truncation <- rounded_window(data$truncation)
    }
    core_fit(specification_of(family, NULL), data)
  })
}

#' @rdname rank_families
#' @export
rank_families.formula <- function(x, families = NULL, data = NULL, ...) {
  if (is.data.frame(families) || is_source(data) || length(x) != 3) {
    bad_input(
      "a ranking needs a formula with a response, and `data` in memory.\n",
      "Write it like rank_families(y ~ x, data = d)."
    )
  }
  where <- parent.frame()
  call <- match.call()
  call[[1]] <- quote(fisherlik::fit_mle)
  call[c("x", "families")] <- NULL
  check_weight_type(eval(call$weight_type, where), !is.null(call$weights), "a ranking by AIC")
  if (isTRUE(eval(call$reml, where))) {
    bad_input("`reml` likelihoods of different families cannot be ranked.\nLeave it out.")
  }
  call$reml <- FALSE
  y <- blaming(eval(x[[2]], data, environment(x)), "the response cannot be read", "Check `data`.")
  check_not_measurements(y, x[[2]], families)
  ranking_of(families, y, where, function(family, rounded) {
    if (rounded) {
      check_installed("survival", "a continuous family beside one of counts")
      x[[2]] <- bquote(survival::Surv(.(x[[2]]) - 0.5, .(x[[2]]) + 0.5, type = "interval2"))
      call$truncation <- rounded_window(eval(call$truncation, where))
    }
    call[c("formula", "family")] <- list(x, family$spec)
    eval(call, where)
  })
}

rounded_window <- function(window) if (!is.null(window)) floor(window) + 0.5

# `fit_one` takes a family's facts, and whether it is to take the values as rounded.
ranking_of <- function(families, y, where, fit_one) {
  numbers <- is.null(dim(y)) || (NCOL(y) == 1 && !inherits(y, "Surv"))
  whole <- numbers && !is.factor(y) && !is.character(y) && all(y >= 0 & y == floor(y), na.rm = TRUE)
  candidates <- families_to_rank(or_else(families, usual_families(y, whole)), where)
  discrete <- vapply(candidates, is_discrete, NA)
  rounded <- any(discrete) && !all(discrete)
  check_comparable(candidates, y, rounded, whole)
  # Over so narrow a range a density is constant to eight digits, and is the probability.
  fine <- rounded && isTRUE(min(y, stats::IQR(y, na.rm = TRUE), na.rm = TRUE) > 1e4)
  progress <- progress_meter("Fitting families", length(candidates))
  fits <- Map(function(family, i) {
    progress(i - 1)
    tryCatch(fit_one(family, rounded && !fine && !is_discrete(family)), fisherlik_error = identity)
  }, candidates, seq_along(candidates))
  # Data that no family accepts are at fault themselves.
  if (all(vapply(fits, inherits, NA, "fisherlik_bad_input"))) {
    stop(fits[[c(intersect(c("pois", "norm"), names(fits)), names(fits))[1]]])
  }
  table <- do.call(rbind, Map(ranking_row, fits, names(fits), candidates))
  table <- table[order(table$AIC), ]
  rownames(table) <- NULL
  structure(
    table,
    class = c("fisherlik_ranking", "data.frame"), fits = fits[table$family[!is.na(table$AIC)]],
    rounded = rounded
  )
}

usual_families <- function(y, whole) {
  if (NCOL(y) == 2 && !inherits(y, "Surv")) {
    c("binom", "betabinom")
  } else if (nlevels(y) > 2 || is.character(y)) {
    c(if (is.ordered(y)) "ordinal", "categorical")
  } else if (is.factor(y) || (whole && all(y <= 1, na.rm = TRUE))) {
    "counts"
  } else {
    c(if (whole) "counts", "continuous")
  }
}

# Their facts, by label.
families_to_rank <- function(families, where) {
  if (is.object(families) || is.function(families)) families <- list(families)
  if (length(families) == 0 || !(is.character(families) || is.list(families))) {
    bad_input(
      "`families` must name families, not ", described(families), ".\nUse a vector or a list."
    )
  }
  plain <- Filter(function(one) one$support != "successes" && !one$has_atom, family_table())
  groups <- split(plain, ifelse(vapply(plain, is_discrete, NA), "counts", "continuous"))
  candidates <- do.call(c, unname(Map(function(family, label) {
    if (is.character(family) && isTRUE(tolower(family) %in% names(groups))) {
      return(groups[[tolower(family)]])
    }
    facts <- check_family(family, "families", where)
    if (!nzchar(label)) label <- paste(c(facts$name, facts[["link"]]), collapse = ", ")
    if (!is.null(facts[["link"]])) facts <- with_link(facts, NULL)
    stats::setNames(list(facts), label)
  }, families, names_or(families, character(length(families))))))
  candidates <- candidates[!duplicated(lapply(candidates, `[[`, "spec"))]
  stats::setNames(candidates, make.unique(names(candidates)))
}

check_comparable <- function(candidates, y, rounded, whole) {
  if (rounded && !whole) {
    bad_input(
      "`families` mixes densities with probability masses, whose AICs can be compared only for ",
      "whole numbers that are not censored.\nRank the two kinds separately."
    )
  }
  atoms <- vapply(candidates, function(family) isTRUE(family$has_atom), NA)
  at_zero <- vapply(candidates, function(family) family$support %in% c("real", "nonnegative"), NA)
  exact <- if (inherits(y, "Surv")) unclass(y)[unclass(y)[, ncol(y)] == 1, 1] else y
  if (!rounded && any(atoms) && any(at_zero & !atoms) && any(exact == 0, na.rm = TRUE)) {
    bad_input(
      "`families` mixes those that give the zeros a probability with `",
      names(candidates)[at_zero & !atoms][1], "`, which gives them a density.\n",
      "Leave that out, or wrap it in zero_hurdle()."
    )
  }
}

ranking_row <- function(fit, label, family) {
  failed <- inherits(fit, "error")
  data.frame(
    family = label, parameters = if (failed) length(family$parameters) else parameter_count(fit),
    loglik = if (failed) NA_real_ else fit$loglik,
    AIC = if (failed) NA_real_ else stats::AIC(fit),
    BIC = if (failed) NA_real_ else stats::BIC(fit),
    status = if (failed) kind_of(fit) else fit$status,
    reason = if (failed) sub("\n.*", "", conditionMessage(fit)) else NA_character_
  )
}

# subset() names every column, and that would drop the fits.
#' @export
`[.fisherlik_ranking` <- function(x, ...) {
  part <- NextMethod()
  whole_rows <- is.data.frame(part) && identical(names(part), names(x))
  for (name in if (whole_rows) c("fits", "rounded")) attr(part, name) <- attr(x, name)
  part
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
  if (isTRUE(attr(x, "rounded"))) {
    cat("\nContinuous families took each whole number as rounded, from within a half of it.\n")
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
  draw_axis("x", log1p(ticks), vapply(ticks, format, ""))
  draw_axis("y", rows, fitted$family, las = 1, tick = FALSE, line = -0.6, cex.axis = 0.75)
  draw_reference(h = rows, pen = grid_pen)
  pens <- list(
    AIC = list(col = pen$col, pch = 16, type = "p", lty = 0),
    BIC = list(col = inks[["red"]], pch = 2, type = "p", lty = 0, lwd = 1.5)
  )
  for (name in names(pens)) draw_lines(log1p(gaps[, name]), rows, pens[[name]])
  draw_key("topright", pens)
  invisible(x)
}
