# What all the pictures are drawn with. A picture is a list of panels, and a panel a list of marks.
# Each is painted as it comes (drawing-base.R), or kept for autoplot() (drawing-ggplot.R).
# In a band, bar or segment, a coordinate of -Inf or Inf is the panel's edge.

# Okabe and Ito's colours, which colour-blind readers can tell apart.
inks <- c(
  blue = "#0072B2", red = "#D55E00", green = "#009E73", purple = "#CC79A7", orange = "#E69F00",
  sky = "#56B4E9", black = "#000000"
)
shade <- "#D4E6F1"
approximation_pen <- list(col = inks[["red"]], lty = 2, lwd = 2)
reference_pen <- list(col = "grey30", lty = 2, lwd = 1.5)
grid_pen <- list(col = "grey88")

nth_ink <- function(i) unname(inks[(i - 1) %% length(inks) + 1])

# Holds the open `panel`, and while a picture is being collected, the `page` with the earlier ones.
canvas <- new.env(parent = emptyenv())

is_collecting <- function() !is.null(canvas$page)

# The panels that `code` draws and the number of their columns, with no device touched.
collect_picture <- function(code) {
  before <- mget(c("page", "panel"), canvas, ifnotfound = list(NULL))
  on.exit(list2env(before, canvas))
  canvas$page <- list(panels = list(), columns = 1)
  canvas$panel <- NULL
  force(code)
  close_panel()
  canvas$page
}

close_panel <- function() {
  if (!is.null(canvas$panel)) canvas$page$panels <- c(canvas$page$panels, list(canvas$panel))
}

# Calls a graphics function, with the user's arguments in place of our defaults.
draw_with <- function(draw, defaults, ...) {
  given <- list(...)
  do.call(draw, c(defaults[!names(defaults) %in% names(given)], given))
}

pen_settings <- c("col", "lwd", "lty", "pch", "type")

# Opens a panel, and returns the pen for its main curve: the user's col, lwd and lty, or ours.
open_panel <- function(defaults, ...) {
  given <- list(...)
  if (is_collecting()) check_ggplot_settings(given)
  given <- given[!(names(given) %in% c("xlim", "ylim") & lengths(given) == 0)]
  settings <- c(given, defaults[!names(defaults) %in% names(given)])
  for (name in c("xlim", "ylim")) settings[[name]] <- with_width(check_limits(settings[[name]]))
  is_pen <- names(settings) %in% pen_settings
  if (is_collecting()) close_panel()
  canvas$panel <- list(settings = settings[!is_pen], marks = list())
  if (is_collecting()) eval(settings$panel.first) else paint_frame(settings[!is_pen])
  utils::modifyList(list(col = nth_ink(1), lwd = 2.5, lty = 1), settings[is_pen])
}

check_limits <- function(ends) {
  if (!is.numeric(ends) || length(ends) != 2 || anyNA(ends)) {
    bad_input(
      "`xlim` and `ylim` must each be two numbers, with none missing.\nWrite them like c(0, 10)."
    )
  }
  if (!all(is.finite(ends))) {
    bad_input("the picture's axes are beyond the range of a double.\nRescale the data.")
  }
  ends
}

with_width <- function(ends) {
  if (ends[1] == ends[2]) ends + c(-1, 1) * if (ends[1] == 0) 1 else 0.4 * abs(ends[1]) else ends
}

is_logged <- function(settings, axis) isTRUE(grepl(axis, settings[["log"]]))

# The share of an axis's range that is added at each end.
padding_of <- function(settings, axis) {
  if (identical(settings[[paste0(axis, "axs")]], "i")) 0 else 0.04
}

# The values that lie these shares of the way across a panel.
across_panel <- function(shares, axis, settings = canvas$panel$settings) {
  ends <- settings[[paste0(axis, "lim")]]
  logged <- is_logged(settings, axis)
  if (logged) ends <- log(ends)
  padding <- padding_of(settings, axis)
  places <- ends[1] + diff(ends) * (shares * (1 + 2 * padding) - padding)
  if (logged) exp(places) else places
}

# R's own labels stop at seven digits, and would all read alike in a very large sample.
precise_labels <- function(at) {
  digits <- 7
  while (digits < 16 && anyDuplicated(signif(at[!is.na(at)], digits - 1))) digits <- digits + 1
  format(
    at, digits = digits, trim = TRUE, drop0trailing = TRUE, scientific = getOption("scipen") + 3
  )
}

# Enough values for a smooth curve, evenly spaced along the axis as it is drawn.
across_axis <- function(ends, logged) {
  if (logged && all(ends > 0)) {
    c(ends[1], exp(seq(log(ends[1]), log(ends[2]), length.out = 401))[2:400], ends[2])
  } else {
    seq(ends[1], ends[2], length.out = 401)
  }
}

# Returns the pen, for the key.
add_mark <- function(kind, pen, ...) {
  mark <- list(kind = kind, pen = pen, ...)
  canvas$panel$marks <- c(canvas$panel$marks, list(mark))
  if (!is_collecting()) base_painters[[kind]](mark)
  invisible(pen)
}

# The pen's `type` is "l" for a line, "s" for steps, "p" for points, or "b" or "o" for both.
draw_lines <- function(x, y, pen) add_mark("lines", pen, x = x, y = y)

draw_points <- function(x, y, pen) draw_lines(x, y, utils::modifyList(pen, list(type = "p")))

draw_segments <- function(x, y, xend, yend, pen) {
  add_mark("segments", pen, x = x, y = y, xend = xend, yend = yend)
}

# Lines across the whole panel, at heights `h` or at values `v`.
draw_reference <- function(h = NULL, v = NULL, pen = reference_pen) {
  if (length(h)) add_mark("horizontal", pen, y = h)
  if (length(v)) add_mark("vertical", pen, x = v)
  invisible(pen)
}

# The line y = x, which is straight only if both axes are logged or neither is.
draw_diagonal <- function() {
  at <- across_panel(0:100 / 100, "x")
  add_mark("diagonal", reference_pen, x = at, y = at)
}

draw_area <- function(x, y, col = shade) add_mark("area", list(fill = col), x = x, y = y)

# `limits` has two columns, of heights, or with `sideways` of values at the heights `x`. There is a
# gap where one is missing.
draw_band <- function(x, limits, col = shade, sideways = FALSE) {
  known <- !is.na(x) & !is.na(limits[, 1]) & !is.na(limits[, 2])
  for (run in split(which(known), cumsum(!known)[known])) {
    along <- c(x[run], rev(x[run]))
    around <- c(limits[run, 1], rev(limits[run, 2]))
    if (sideways) draw_area(around, along, col) else draw_area(along, around, col)
  }
  invisible(list(fill = col))
}

draw_bars <- function(x, y, xend, yend, col = shade, border = NA) {
  add_mark("bars", list(fill = col, border = border), x = x, y = y, xend = xend, yend = yend)
}

draw_histogram <- function(edges, heights, col = shade) {
  logged <- is_logged(canvas$panel$settings, "y")
  shown <- heights > 0 | !logged
  draw_bars(
    edges[-length(edges)][shown], if (logged) -Inf else 0, edges[-1][shown], heights[shown], col,
    "white"
  )
}

# `side` is "above" or "right" of the points.
draw_labels <- function(x, y, labels, side) {
  add_mark("labels", list(), x = x, y = y, labels = labels, side = side)
}

draw_rug <- function(x) add_mark("rug", list(col = "grey40"), x = x)

# `z` has a row for each `x` and a column for each `y`, and runs from 0 to 1 along the `colours`.
draw_image <- function(x, y, z, colours) {
  add_mark("image", list(), x = x, y = y, z = z, colours = colours)
}

draw_contours <- function(x, y, z, pen, levels = pretty(range(z, finite = TRUE), 10),
                          labels = precise_labels(levels)) {
  add_mark("contours", pen, x = x, y = y, z = z, levels = levels, labels = labels)
}

# Ticks of one's own, for a panel that was opened with xaxt or yaxt = "n". The dots are for axis().
draw_axis <- function(axis, at, labels = precise_labels(at), ...) {
  canvas$panel$ticks[[axis]] <- list(at = at, labels = labels, las = list(...)$las)
  if (!is_collecting()) graphics::axis(match(axis, c("x", "y")), at, labels, ...)
}

# Names the heights 1, 2, ... of a panel that was opened with yaxt = "n".
draw_row_names <- function(labels) {
  rows <- seq_along(labels)
  draw_reference(h = rows, pen = grid_pen)
  if (is_collecting() || fits_margin(labels)) {
    draw_axis("y", rows, labels, las = 1, cex.axis = 0.75, tick = FALSE, mgp = c(3, 0.4, 0))
  } else {
    draw_labels(across_panel(0, "x"), rows - min(0.02 * length(rows) + 0.1, 0.45), labels, "right")
  }
}

# Says what a panel leaves out.
draw_note <- function(notes) {
  if (length(notes) == 0) {
    return(invisible())
  }
  canvas$panel$note <- paste(notes, collapse = "; ")
  if (!is_collecting()) paint_note(canvas$panel$note)
}

# A legend from a named list of pens. It goes where it covers least of what has been drawn, and at
# `position` if that is as good as any.
draw_key <- function(position, pens) {
  canvas$panel$key <- lapply(pens, full_pen)
  if (!is_collecting()) paint_key(position, canvas$panel$key, canvas$panel$marks)
}

# All that a pen draws: no line if it draws only points, and no symbol if only a line.
full_pen <- function(pen) {
  first <- function(name, default) c(pen[[name]], default)[1]
  type <- first("type", if (!is.null(pen$pch) && isTRUE(pen$lty == 0)) "p" else "l")
  filled <- !is.null(pen$fill)
  line <- if (type == "p" || filled) 0 else first("lty", 1)
  line_names <- c("blank", "solid", "dashed", "dotted", "dotdash", "longdash", "twodash")
  list(
    col = grDevices::adjustcolor(c(pen$fill, pen$col, "black")[1]), lwd = first("lwd", 1),
    lty = if (is.numeric(line)) line_names[if (line == 0) 1 else (line - 1) %% 6 + 2] else line,
    pch = if (filled) 15 else if (type %in% c("p", "b", "o")) c(pen$pch, 1L)[1] else NA,
    filled = filled
  )
}

# Splits the page until the calling function returns.
split_page <- function(rows, columns, frame = parent.frame()) {
  if (is_collecting()) {
    canvas$page$columns <- columns
    return(invisible(list()))
  }
  if (has_own_cells(rows, columns)) {
    return(invisible(list()))
  }
  before <- divide_device(rows, columns)
  do.call(on.exit, list(as.call(list(restore_device, before)), add = TRUE), envir = frame)
  invisible(before)
}

# As many panels as this, or nine to a page.
split_page_for <- function(count) {
  shape <- grDevices::n2mfrow(min(count, 9))
  if (count > 1) split_page(shape[2], shape[1], parent.frame())
}

# barplot() opens its own panel, and has arguments of its own.
draw_barplot <- function(defaults, ...) {
  if (!is_collecting()) {
    return(draw_with(graphics::barplot, defaults, ...))
  }
  at <- seq_along(defaults$height)
  pen <- open_panel(c(defaults[c("main", "ylab", "col")], list(
    xlim = range(at) + c(-0.5, 0.5), ylim = c(0, max(defaults$height)), xlab = ""
  )), ...)
  draw_bars(at - 0.42, 0, at + 0.42, defaults$height, rep_len(pen$col, length(at)))
  named <- evenly_spaced(length(at), 32)
  draw_axis("x", named, defaults$names.arg[named], las = defaults$las)
}

check_columns <- function(x, columns, maker) {
  if (!all(columns %in% names(x)) || nrow(x) == 0) {
    bad_input("`x` has lost rows or columns that are needed.\nGive what ", maker, "() returns.")
  }
}

# Up to `most` of the positions, closer together towards the ends, where a fit fails first.
spread_of <- function(size, most) {
  if (size <= most) {
    return(seq_len(size))
  }
  half <- unique(round(c(seq(1, size / 2, length.out = most / 4), (size / 2)^(0:200 / 200))))
  sort(unique(c(half, size + 1 - half)))
}

thinning_note <- function(shown, size, noun) {
  if (shown < size) {
    paste(format_count(shown), "of", counted(size, noun), "drawn, with the extremes")
  }
}
