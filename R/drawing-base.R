# Paints the panels and marks of drawing.R with base graphics.

paint_frame <- function(settings) {
  own_axis <- !any(c("xaxt", "axes") %in% names(settings))
  do.call(graphics::plot.default, c(
    list(x = settings$xlim, y = settings$ylim, type = "n"), if (own_axis) list(xaxt = "n"), settings
  ))
  if (own_axis) {
    at <- graphics::axTicks(1)
    do.call(graphics::axis, c(
      list(1, at = at, labels = precise_labels(at)), settings[grep("axis$|^las$", names(settings))]
    ))
  }
}

converter <- function(axis) if (axis == "x") graphics::grconvertX else graphics::grconvertY

# A device cannot draw to infinity, nor to 0 on a log axis, so those go `reach` panels beyond.
within_reach <- function(values, axis, reach = 20) {
  edges <- sort(converter(axis)(c(-reach, 1 + reach), "npc", "user"))
  lowest <- if (graphics::par(paste0(axis, "log"))) .Machine$double.xmin else -.Machine$double.xmax
  pmin(pmax(values, edges[1], lowest), edges[2], .Machine$double.xmax)
}

# The four coordinates of segments or bars.
corners_of <- function(mark, reach) {
  unname(Map(within_reach, mark[c("x", "y", "xend", "yend")], c("x", "y", "x", "y"), reach))
}

# A fill would hide half the width of the frame.
repaint_box <- function() {
  settings <- canvas$panel$settings
  if (!isFALSE(settings$axes) && !isFALSE(settings$frame.plot)) {
    do.call(graphics::box, settings[names(settings) == "bty"])
  }
}

base_painters <- list(
  lines = function(mark) do.call(graphics::lines, c(list(mark$x, mark$y), mark$pen)),
  segments = function(mark) do.call(graphics::segments, c(corners_of(mark, 20), mark$pen)),
  horizontal = function(mark) do.call(graphics::abline, c(list(h = mark$y), mark$pen)),
  vertical = function(mark) do.call(graphics::abline, c(list(v = mark$x), mark$pen)),
  diagonal = function(mark) {
    bent <- graphics::par("xlog") != graphics::par("ylog")
    do.call(graphics::abline, c(list(a = 0, b = 1, untf = bent), mark$pen))
  },
  area = function(mark) {
    graphics::polygon(
      within_reach(mark$x, "x"), within_reach(mark$y, "y"), col = mark$pen$fill, border = NA
    )
    repaint_box()
  },
  bars = function(mark) {
    do.call(graphics::rect, c(
      corners_of(mark, 0), list(col = mark$pen$fill, border = mark$pen$border)
    ))
    repaint_box()
  },
  labels = function(mark) {
    side <- c(above = 3, right = 4)[[mark$side]]
    graphics::text(mark$x, mark$y, mark$labels, pos = side, cex = 0.75, xpd = NA)
  },
  rug = function(mark) graphics::rug(mark$x, col = mark$pen$col, quiet = TRUE),
  image = function(mark) {
    graphics::image(mark$x, mark$y, mark$z, zlim = 0:1, col = mark$colours, add = TRUE)
  },
  contours = function(mark) {
    graphics::contour(
      mark$x, mark$y, mark$z,
      levels = mark$levels, labels = mark$labels, col = mark$pen$col, add = TRUE, labcex = 0.75
    )
  }
)

fits_margin <- function(labels) {
  max(graphics::strwidth(labels, "inches", cex = 0.75)) < 0.88 * graphics::par("mai")[2]
}

paint_note <- function(note) {
  size <- min(0.75, 0.75 / diff(range(0, graphics::strwidth(note, "figure", cex = 0.75))) * 0.8)
  graphics::mtext(note, 3, 0.05, adj = 1, cex = size * graphics::par("cex"), col = "grey30")
}

key_places <- c(
  "topright", "topleft", "bottomright", "bottomleft", "right", "left", "top", "bottom"
)

paint_key <- function(position, pens, marks) {
  each <- function(name) unlist(lapply(pens, `[[`, name), use.names = FALSE)
  symbols <- lapply(pens, function(pen) if (is.character(pen$pch)) utf8ToInt(pen$pch) else pen$pch)
  key <- function(place, size, plot) {
    graphics::legend(
      place,
      legend = names(pens), col = each("col"), lty = each("lty"), lwd = each("lwd"),
      pch = unlist(lapply(symbols, `[`, 1)), pt.cex = ifelse(each("filled"), 2.4 * size, 1),
      inset = 0.01, seg.len = 3, bty = "n", cex = size, plot = plot
    )$rect
  }
  ink <- do.call(rbind, lapply(marks, ink_of))
  usr <- graphics::par("usr")
  covered <- function(place, size) {
    box <- key(place, size, FALSE)
    x <- (box$left + c(0, box$w) - usr[1]) / (usr[2] - usr[1])
    y <- (box$top - c(box$h, 0) - usr[3]) / (usr[4] - usr[3])
    inside <- ink[, 1] >= min(x) & ink[, 1] <= max(x) & ink[, 2] >= min(y) & ink[, 2] <= max(y)
    sum(ink[which(inside), 3])
  }
  # Smaller type, or the middle of a side, must be worth it.
  trials <- expand.grid(
    place = union(position, key_places), size = c(0.8, 0.65), stringsAsFactors = FALSE
  )
  cost <- mapply(covered, trials$place, trials$size) + (trials$size < 0.8) +
    2 * !trials$place %in% c(position, key_places[1:4])
  best <- trials[which.min(cost), ]
  key(best$place, best$size, TRUE)
}

# Spots that a mark covers, as shares of the panel, and how much it matters to hide each. A datum
# matters most, then a curve or bar, and a guide or band least.
ink_of <- function(mark) {
  share <- function(values, axis) {
    converter(axis)(within_reach(as.double(values), axis, 0.1), "user", "npc")
  }
  x <- share(mark$x, "x")
  y <- share(mark$y, "y")
  spots <- function(places, weight) cbind(places, rep(weight, nrow(places)))
  ends <- function() cbind(x, y, share(mark$xend, "x"), share(mark$yend, "y"))
  switch(mark$kind,
    lines = rbind(
      if (!is.na(full_pen(mark$pen)$pch)) spots(cbind(x, y), 5),
      if (full_pen(mark$pen)$lty != "blank") spots(spots_on_path(x, y, mark$pen$type), 1)
    ),
    labels = spots(cbind(x, y), 5),
    segments = spots(spots_along(ends()), 1),
    horizontal = spots(spots_along(cbind(0, y, 1, y)), 0.05),
    vertical = spots(spots_along(cbind(x, 0, x, 1)), 0.2),
    diagonal = spots(spots_on_path(x, y), 0.2),
    area = spots(spots_on_path(x, y), 0.3),
    bars = spots(spots_within(ends()), if (all(is.infinite(mark$yend))) 0.05 else 1)
  )
}

spots_on_path <- function(x, y, type = NULL) {
  if (identical(type, "s")) {
    x <- rep(x, each = 2)[-1]
    y <- rep(y, each = 2)[seq_along(x)]
  }
  kept <- evenly_spaced(length(x), 1000)
  from <- utils::head(kept, -1)
  spots_along(cbind(x[from], y[from], x[kept[-1]], y[kept[-1]]))
}

# About a hundred spots to a panel's width. Each row of `ends` is a segment.
spots_along <- function(ends) {
  ends <- ends[!is.na(rowSums(ends)), , drop = FALSE]
  sizes <- pmax(abs(ends[, 3] - ends[, 1]), abs(ends[, 4] - ends[, 2]))
  counts <- diff(c(0, ceiling(100 * cumsum(sizes))))
  ends <- ends[rep(seq_along(counts), counts), , drop = FALSE]
  shares <- (sequence(counts) - 0.5) / rep(counts, counts)
  ends[, 1:2, drop = FALSE] * (1 - shares) + ends[, 3:4, drop = FALSE] * shares
}

# Each row of `ends` is a rectangle, which is hatched with three upright lines.
spots_within <- function(ends) {
  do.call(rbind, lapply(c(0.05, 0.5, 0.95), function(share) {
    x <- ends[, 1] + share * (ends[, 3] - ends[, 1])
    spots_along(cbind(x, ends[, 2], x, ends[, 4]))
  }))
}

# Whether panels go in the cells of the user's layout, as those of plot.lm() do. abline() reaches
# only across the user's last cell, so a page of our own must have its last panel inside that.
has_own_cells <- function(rows, columns) {
  cells <- graphics::par("mfrow")
  any(cells > c(rows, columns)) || prod(cells) > 1 && all(cells == c(rows, columns))
}

# Returns the settings to put back. Setting mfrow resets cex and mex, so those come after it.
divide_device <- function(rows, columns) {
  before <- graphics::par(c("mfrow", "cex", "mex", "mar", "oma"))
  margins <- graphics::par("mai") + graphics::par("omi")
  graphics::par(mfrow = c(rows, columns), mar = c(4.1, 4.3, 2.8, 1))
  # abline() will stop at the user's own margins, so the last panel must not reach past them.
  short <- pmin(margins - graphics::par("mai"), 0.3) * c(1, 0, 0, 1)
  graphics::par(omi = pmax(graphics::par("omi"), short))
  canvas$panel <- NULL
  before
}

# Putting the layout back moves the plotting region. Its coordinates are then set so that each value
# is still where the last panel has it, and what the user adds lands there.
restore_device <- function(before) {
  region <- function() {
    c(graphics::grconvertX(0:1, "npc", "ndc"), graphics::grconvertY(0:1, "npc", "ndc"))
  }
  panel <- region()
  usr <- graphics::par("usr")
  edges <- c(graphics::grconvertX(0:1, "npc"), graphics::grconvertY(0:1, "npc"))
  graphics::par(before)
  whole <- region()
  stretch <- function(i) usr[i[1]] + diff(usr[i]) * (whole[i] - panel[i[1]]) / diff(panel[i])
  stretched <- c(stretch(1:2), stretch(3:4))
  if (!is.null(canvas$panel) && all(is.finite(c(stretched, edges)))) {
    graphics::par(usr = stretched)
    # There is nothing to clip to if the panel failed to open, or the user's margins leave no room.
    try(do.call(graphics::clip, as.list(edges)), silent = TRUE)
  }
}
