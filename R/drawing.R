# What all the pictures share.

# Okabe and Ito's colours, which colour-blind readers can tell apart.
inks <- c(
  blue = "#0072B2", red = "#D55E00", green = "#009E73", purple = "#CC79A7", orange = "#E69F00",
  sky = "#56B4E9", black = "#000000"
)
shade <- "#D4E6F1"
approximation_pen <- list(col = inks[["red"]], lty = 2, lwd = 2)
reference_pen <- list(col = "grey30", lty = 2, lwd = 1.5)

nth_ink <- function(i) unname(inks[(i - 1) %% length(inks) + 1])

# Calls a graphics function, with the user's arguments in place of our defaults.
draw_with <- function(draw, defaults, ...) {
  given <- list(...)
  do.call(draw, c(defaults[!names(defaults) %in% names(given)], given))
}

# Opens a panel, and returns the pen for its main curve: the user's col, lwd and lty, or ours.
open_panel <- function(defaults, ...) {
  given <- list(...)
  settings <- c(given, defaults[!names(defaults) %in% names(given)])
  if (!all(is.finite(c(settings$xlim, settings$ylim)))) {
    bad_input("the picture's axes are beyond the range of a double.\nRescale the data.")
  }
  is_pen <- names(settings) %in% c("col", "lwd", "lty", "pch", "type")
  own_axis <- !any(c("xaxt", "axes") %in% names(settings))
  do.call(graphics::plot.default, c(
    list(x = settings$xlim, y = settings$ylim, type = "n"), if (own_axis) list(xaxt = "n"),
    settings[!is_pen]
  ))
  if (own_axis) precise_axis(1, settings[grep("axis$|^las$", names(settings))])
  utils::modifyList(list(col = nth_ink(1), lwd = 2.5, lty = 1), settings[is_pen])
}

# R's own labels stop at seven digits, and would all read alike in a very large sample.
precise_axis <- function(side, style = list(), at = graphics::axTicks(side)) {
  digits <- 7
  while (digits < 16 && anyDuplicated(signif(at, digits - 1))) digits <- digits + 1
  labels <- format(at, digits = digits, trim = TRUE, drop0trailing = TRUE)
  do.call(graphics::axis, c(list(side, at = at, labels = labels), style))
}

# Enough values for a smooth curve, evenly spaced along the axis as it is drawn.
across_axis <- function(ends, logged) {
  if (logged && all(ends > 0)) {
    exp(seq(log(ends[1]), log(ends[2]), length.out = 401))
  } else {
    seq(ends[1], ends[2], length.out = 401)
  }
}

draw_lines <- function(x, y, pen) do.call(graphics::lines, c(list(x, y), pen))

# A legend from a named list of pens.
draw_key <- function(position, pens) {
  each <- function(name, default) {
    unlist(lapply(pens, function(pen) c(pen[[name]], default)[1]), use.names = FALSE)
  }
  types <- lapply(pens, function(pen) c(pen$lty, 1)[1])
  line_names <- c("blank", "solid", "dashed", "dotted", "dotdash", "longdash", "twodash")
  name_of <- function(type) if (is.numeric(type)) line_names[min(type, 6) + 1] else type
  graphics::legend(
    position,
    legend = names(pens), lwd = each("lwd", 1), pch = each("pch", NA), bty = "n", cex = 0.8,
    col = vapply(pens, function(pen) grDevices::adjustcolor(pen$col[1]), ""),
    lty = vapply(types, name_of, "")
  )
}

# The top corner further from where the curves are highest.
roomier_corner <- function(peak) {
  if (isTRUE(peak > graphics::grconvertX(0.52, "npc", "user"))) "topleft" else "topright"
}

# Returns the settings to put back. Setting mfrow resets cex and mex, so those come after it.
split_page <- function(rows, columns) {
  before <- graphics::par(c("mfrow", "cex", "mex", "mar"))
  graphics::par(mfrow = c(rows, columns), mar = c(4.1, 4.3, 2.3, 1))
  before
}

check_columns <- function(x, columns, maker) {
  if (!all(columns %in% names(x)) || nrow(x) == 0) {
    bad_input("`x` has lost rows or columns that the plot needs.\nPlot what ", maker, "() returns.")
  }
}

draw_band <- function(x, limits, col = shade) {
  # An infinite limit runs to the edge of the panel.
  edges <- graphics::grconvertY(0:1, "npc")
  limits <- pmin(pmax(limits, edges[1]), edges[2])
  graphics::polygon(c(x, rev(x)), c(limits[, 1], rev(limits[, 2])), col = col, border = NA)
  graphics::box()
}

# Up to `most` of the positions, closer together towards the ends, where a fit fails first.
spread_of <- function(size, most) {
  if (size <= most) {
    return(seq_len(size))
  }
  half <- unique(round(c(seq(1, size / 2, length.out = most / 4), (size / 2)^(0:200 / 200))))
  sort(unique(c(half, size + 1 - half)))
}
