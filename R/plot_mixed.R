#' Plot random effects and smooths
#'
#' * `"effects"` draws each group's effect in order of size, with an interval from its conditional
#'   variance. An `ar1()` term is drawn against time.
#' * `"smooths"` draws what each smooth adds to its predictor, with a pointwise band that allows for
#'   the error in every estimate. A smooth of two variables gets contours.
#' * `"residuals"`, `"qq"` and `"spread"` are [as for a regression][plot.fisherlik_regression],
#'   given the fitted effects. Those follow the data, so with few rows in each group the residuals
#'   are narrower than standard Normal, and the Q-Q plot has no band. `"diagnostics"` draws all
#'   three.
#'
#' @param x A fit with [random effects or smooths][random-effects].
#' @param which String: one of those, or `"likelihood"` for the profile of `parm`. By default the
#'   smooths if there are any, and otherwise the effects.
#' @inheritParams plot.fisherlik_regression
#' @return For `"smooths"`, a list of data frames with the curves and their limits. Otherwise `x`.
#'   Either is invisible.
#' @references Wood, S. N. (2017) *Generalized Additive Models*, second edition. CRC Press.
#' @examples
#' plot(fit_mle(distance ~ age + (age | Subject), "norm", nlme::Orthodont))
#' if (requireNamespace("mgcv")) plot(fit_mle(Ozone ~ s(Temp) + s(Wind), "gamma", airquality))
#' @export
plot.fisherlik_mixed <- function(x, y = NULL, which = NULL, parm = 1, level = 0.95, ...) {
  own <- c(if (length(curves_in(x))) "smooths", if (length(random_places(x))) "effects")
  which <- or_else(
    which, if (missing(parm) && is.null(y)) c(own, "diagnostics")[1] else "likelihood"
  )
  which <- check_choice(
    which, "which", c(own, "likelihood", "diagnostics", "residuals", "qq", "spread")
  )
  if (!which %in% own) {
    given <- list(parm = parm, level = level)[!c(missing(parm), missing(level))]
    return(do.call(plot.fisherlik_regression, c(list(x, y, which, ...), given), quote = TRUE))
  }
  check_used_in(which, c(y = !is.null(y), parm = !missing(parm)))
  reach <- stats::qnorm((1 + check_level(level)) / 2)
  pictures <- if (which == "smooths") smooth_curves(x, reach) else effect_tables(x, reach)
  split_page_for(length(pictures))
  for (name in names(pictures)) attr(pictures[[name]], "draw")(pictures[[name]], name, ...)
  invisible(if (which == "smooths") lapply(pictures, `attr<-`, "draw", NULL) else x)
}

effect_tables <- function(fit, reach) {
  variances <- core_effect_variances(fit)
  tables <- lapply(random_places(fit), function(k) {
    term <- fit$random[[k]]
    values <- fit$effect_values[[k]]
    if (term$kind == "ar1") {
      series <- structure(
        matrix(values, length(term$times)), times = term$times, draw = draw_effects_in_time
      )
      return(stats::setNames(list(series), term$label))
    }
    stats::setNames(lapply(seq_len(ncol(values)), function(j) {
      margin <- reach * sqrt(variances[[k]][(j - 1) * ncol(values) + j, ])
      table <- data.frame(label = term$levels, value = values[, j], margin = margin)
      structure(table[order(table$value), ], draw = draw_effects)
    }), paste(term$columns, "|", term$group))
  })
  unlist(tables, recursive = FALSE)
}

draw_effects <- function(table, name, ...) {
  count <- nrow(table)
  shown <- spread_of(count, 600)
  table <- table[shown, ]
  labelled <- count <= 40
  pen <- open_panel(list(
    xlim = range(table$value - table$margin, table$value + table$margin),
    ylim = c(0.5, count + 0.5),
    xlab = "effect", ylab = if (labelled) "" else "rank of the group", main = name,
    yaxt = if (labelled) "n" else "s"
  ), ...)
  if (labelled) {
    draw_axis("y", shown, abbreviate(table$label, 8, strict = TRUE), las = 1, cex.axis = 0.7)
  }
  draw_segments(
    table$value - table$margin, shown, table$value + table$margin, shown,
    list(col = if (labelled) "grey50" else shade)
  )
  draw_reference(v = 0)
  symbol <- c(pen$pch, if (labelled) 16 else 20)[1]
  draw_points(table$value, shown, list(pch = symbol, col = pen$col))
  draw_note(thinning_note(length(shown), count, "group"))
}

draw_effects_in_time <- function(series, name, ...) {
  times <- attr(series, "times")
  at <- if (is.numeric(times)) times else seq_along(times)
  pen <- open_panel(list(
    xlim = range(at), ylim = range(series), ylab = "effect", main = name,
    xlab = if (is.numeric(times)) "time" else "time, in steps"
  ), ...)
  shown <- series[, evenly_spaced(ncol(series), 200), drop = FALSE]
  faint <- grDevices::adjustcolor(pen$col, if (ncol(shown) > 10) 0.4 else 1)
  for (j in seq_len(ncol(shown))) draw_lines(at, shown[, j], list(col = faint, lty = pen$lty))
  if (ncol(shown) < ncol(series)) {
    draw_note(paste(ncol(shown), "of", counted(ncol(series), "group"), "drawn"))
  }
  draw_reference(h = 0)
}

# The places of the smooths that are curves or surfaces.
curves_in <- function(fit) {
  which(vapply(fit$random, function(term) {
    term$kind == "smooth" && term$smooth$dim <= 2 && !inherits(term$smooth, "random.effect") &&
      all(vapply(smooth_inputs(term, fit$model)[term$smooth$term], is.double, NA))
  }, NA))
}

smooth_curves <- function(fit, reach) {
  places <- curves_in(fit)
  bases <- vapply(fit$random[places], `[[`, "", "basis")
  curves <- lapply(split(places, factor(bases, unique(bases))), smooth_curve, fit, reach)
  stats::setNames(curves, substring(names(curves), 2, nchar(names(curves)) - 1))
}

# `places` are those of one smooth's terms.
smooth_curve <- function(places, fit, reach) {
  term <- fit$random[[places[1]]]
  smooth <- term$smooth
  columns <- stats::setNames(lapply(term$variables, column_of, frame = fit$model), term$inputs)
  by <- columns[[smooth$by]]
  seen <- lapply(columns[smooth$term], function(x) {
    as.double(x)[if (is.factor(by)) by == smooth$by.level else TRUE]
  })
  grid <- expand.grid(lapply(seen, function(x) {
    seq(min(x), max(x), length.out = c(201, 41)[smooth$dim])
  }), KEEP.OUT.ATTRS = FALSE)
  inputs <- grid
  if (!is.null(by)) {
    inputs[[smooth$by]] <- if (is.factor(by)) factor(smooth$by.level, levels(by)) else 1
  }
  basis <- smooth_columns(term, in_basis_units(term, inputs))

  rows <- predictor_rows(fit, grid, character())
  free <- paste0(term$prefix, term$group, "Fx", term$free, recycle0 = TRUE)
  x <- rows$formulas[[term$predictor]]$x
  x[, match(free, fit$predictors[[term$predictor]]$names, 0)] <- basis[, term$free]
  rows$formulas[[term$predictor]]$x <- x
  rows$effects <- lapply(seq_along(fit$random), function(k) {
    width <- ncol(fit$effect_values[[k]])
    z <- if (k %in% places) basis[, fit$random[[k]]$kept, drop = FALSE] else matrix(0, 0, width)
    effect_rows(fit$random[[k]], fit, z, NULL)
  })
  coefficients <- coef(fit)[fit$predictors[[term$predictor]]$names]
  value <- c(x %*% replace(coefficients, !is.finite(coefficients), 0)) +
    with_effect_offsets(rows, fit$effect_values, places)$formulas[[term$predictor]]$offset
  margin <- reach * core_predictor_errors(fit, rows, match(term$predictor, names(fit$predictors)))
  structure(
    cbind(grid, estimate = value, lower = value - margin, upper = value + margin),
    draw = function(curve, name, ...) {
      draw_smooth(curve, name, seen, left_sides(fit)[[term$predictor]], ...)
    }
  )
}

draw_smooth <- function(curve, name, seen, scale, ...) {
  shown <- evenly_spaced(length(seen[[1]]), 1000)
  settings <- list(xlim = range(curve[[1]]), xlab = names(curve)[1], main = name)
  if (length(seen) == 2) {
    pen <- open_panel(c(settings, list(ylim = range(curve[[2]]), ylab = names(curve)[2])), ...)
    draw_points(seen[[1]][shown], seen[[2]][shown], list(pch = 20, col = "grey70"))
    axes <- lapply(curve[1:2], unique)
    heights <- matrix(curve$estimate, length(axes[[1]]))
    return(draw_contours(axes[[1]], axes[[2]], heights, pen["col"]))
  }
  limits <- cbind(curve$lower, curve$upper)
  pen <- open_panel(c(settings, list(
    ylim = range(limits, curve$estimate, finite = TRUE), ylab = paste("added to", scale)
  )), ...)
  draw_band(curve[[1]], limits)
  draw_reference(h = 0)
  draw_lines(curve[[1]], curve$estimate, pen)
  draw_rug(seen[[1]][shown])
}
