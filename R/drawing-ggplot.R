# Turns the panels and marks of drawing.R into a ggplot.

# What `code` would draw with plot().
as_ggplot <- function(code) {
  check_installed("ggplot2", "autoplot()")
  page <- collect_picture(code)
  panels <- with_shared_key(page$panels)
  titles <- panel_titles(panels)
  layers <- lapply(seq_along(panels), function(i) {
    lapply(panels[[i]]$marks, mark_layers, panels[[i]], if (length(panels) > 1) titles$strips[i])
  })
  frame <- if (length(panels) == 1) {
    lapply(c("x", "y"), position_scale, panel = panels[[1]])
  } else {
    panel_facets(panels, titles$strips, page$columns)
  }
  key <- unlist(lapply(panels, `[[`, "key"), recursive = FALSE)
  key <- key[!duplicated(names(key))]
  ggplot2::ggplot() + unlist(layers) + frame + key_layers(key) + titles$labels +
    panel_theme(panels[[1]], length(key))
}

check_ggplot_settings <- function(given) {
  known <- c("main", "sub", "xlab", "ylab", "xlim", "ylim", "log", pen_settings)
  unknown <- setdiff(or_else(names(given), character(length(given))), known)
  if (length(unknown)) {
    bad_input(
      if (nzchar(unknown[1])) paste0("`", unknown[1], "`") else "an argument with no name",
      " has no use in a ggplot.\nUse ", backticked(known), ", or add a theme() to the result."
    )
  }
}

# A ggplot has one legend. Where several panels have a key, each entry says which it is from.
with_shared_key <- function(panels) {
  keys <- unique(Filter(length, lapply(panels, `[[`, "key")))
  heights <- lapply(panels, function(panel) panel$settings$ylab)
  title <- if (anyDuplicated(heights)) "main" else "ylab"
  lapply(panels, function(panel) {
    if (length(keys) == 1) {
      panel$key <- keys[[1]]
    } else if (length(panel$key)) {
      names(panel$key) <- paste0(toString(panel$settings[[title]]), ": ", names(panel$key))
    }
    panel
  })
}

# What all the panels share labels the picture, and the rest goes in each one's strip.
panel_titles <- function(panels) {
  texts <- function(name) vapply(panels, function(panel) toString(panel$settings[[name]]), "")
  shared <- function(name) {
    if (length(unique(texts(name))) == 1 && nzchar(texts(name)[1])) panels[[1]]$settings[[name]]
  }
  own <- function(name, prefix) {
    ifelse(is.null(shared(name)) & nzchar(texts(name)), paste0(prefix, texts(name)), NA)
  }
  joined <- function(parts, by) {
    apply(parts, 1, function(row) paste(row[!is.na(row)], collapse = by))
  }
  lone_title <- sum(nzchar(texts("main"))) == 1 && nzchar(texts("main")[1])
  axes <- joined(cbind(own("ylab", "y: "), own("xlab", "x: ")), ", ")
  axes <- ifelse(nchar(axes) > 36, sub(", x: ", "\nx: ", axes, fixed = TRUE), axes)
  strips <- joined(
    cbind(if (!lone_title) own("main", ""), ifelse(nzchar(axes), axes, NA)), "\n"
  )
  strips <- make.unique(strips, " ")
  notes <- unique(unlist(lapply(panels, `[[`, "note")))
  list(strips = factor(strips, strips), labels = ggplot2::labs(
    title = if (lone_title) panels[[1]]$settings$main else shared("main"), subtitle = shared("sub"),
    x = shared("xlab"), y = shared("ylab"), colour = NULL, fill = NULL,
    caption = if (length(notes)) paste(notes, collapse = "\n")
  ))
}

panel_theme <- function(panel, entries) {
  upright <- identical(panel$ticks$x$las, 2)
  list(ggplot2::theme_bw(), ggplot2::theme(
    panel.grid.minor = ggplot2::element_blank(), legend.key.width = ggplot2::unit(2, "lines"),
    legend.position = if (entries > 6) "right" else "bottom", legend.box = "vertical",
    legend.margin = ggplot2::margin(), legend.spacing = ggplot2::unit(0, "lines"),
    axis.text.x = ggplot2::element_text(angle = if (upright) 90, vjust = if (upright) 0.5)
  ))
}

position_scale <- function(axis, panel) {
  logged <- is_logged(panel$settings, axis)
  limits <- panel$settings[[paste0(axis, "lim")]]
  if (logged && any(limits <= 0)) {
    bad_input("`log` asks for a log ", axis, " axis, which reaches 0.\nGive `", axis, "lim`.")
  }
  ticks <- panel$ticks[[axis]]
  scale <- paste0("scale_", axis, if (logged) "_log10" else "_continuous")
  getExportedValue("ggplot2", scale)(
    limits = limits, breaks = or_else(ticks$at, ggplot2::waiver()),
    labels = or_else(ticks$labels, precise_labels),
    expand = ggplot2::expansion(padding_of(panel$settings, axis)),
    # What lies past the limits is clipped, not removed.
    oob = function(x, ...) x
  )
}

# Facets that each have their own limits, ticks and log axes, until the user adds a scale.
panel_facets <- function(panels, strips, columns) {
  wrap <- ggplot2::facet_wrap("panel", ncol = columns, scales = "free", drop = FALSE)
  marked <- function(scale) ggplot2::ggproto(NULL, scale, is_panels_own = TRUE)
  facets <- ggplot2::ggproto(
    NULL, wrap,
    init_scales = function(layout, x_scale = NULL, y_scale = NULL, params) {
      scales <- wrap$init_scales(layout, x_scale, y_scale, params)
      for (axis in names(scales)) {
        if (!isTRUE(scales[[axis]][[1]]$is_panels_own)) next
        scales[[axis]] <- lapply(panels[match(layout$panel, strips)], function(panel) {
          marked(position_scale(axis, panel))
        })
      }
      scales
    },
    finish_data = function(data, layout, x_scales, y_scales, params) {
      for (i in seq_len(nrow(layout))) {
        rows <- data$PANEL == layout$PANEL[i]
        for (scale in list(x_scales[[layout$SCALE_X[i]]], y_scales[[layout$SCALE_Y[i]]])) {
          for (name in if (isTRUE(scale$is_panels_own)) intersect(scale$aesthetics, names(data))) {
            finite <- rows & is.finite(data[[name]])
            data[[name]][finite] <- suppressWarnings(scale$transform(data[[name]][finite]))
          }
        }
      }
      data
    }
  )
  list(
    ggplot2::geom_blank(data = data.frame(panel = strips), inherit.aes = FALSE), facets,
    marked(ggplot2::scale_x_continuous()), marked(ggplot2::scale_y_continuous())
  )
}

# The widths of lines and the sizes of symbols that match base graphics.
line_width <- function(lwd) 0.33 * lwd
point_size <- 1.8

columns_as_aes <- function(names) do.call(ggplot2::aes, sapply(names, as.name, simplify = FALSE))

# Layers with nothing to draw, which give each entry of the legend its own pen.
key_layers <- function(key) {
  each <- function(pens, name) unlist(lapply(pens, `[[`, name), use.names = FALSE)
  blank <- function(geom, pens, aesthetic, ...) {
    data <- data.frame(sapply(c(...), function(name) rep(NA_real_, length(pens)), simplify = FALSE))
    data[[aesthetic]] <- names(pens)
    geom(columns_as_aes(names(data)), data, na.rm = TRUE, inherit.aes = FALSE)
  }
  legend <- function(scale, pens, order, ...) {
    scale(
      name = NULL, values = stats::setNames(each(pens, "col"), names(pens)), breaks = names(pens),
      guide = ggplot2::guide_legend(
        order = order, ncol = if (length(key) > 6) 1 else if (sum(nchar(names(pens))) > 50) 2, ...
      )
    )
  }
  fills <- Filter(function(pen) pen$filled, key)
  strokes <- Filter(function(pen) !pen$filled, key)
  c(
    if (length(strokes)) list(
      blank(ggplot2::geom_segment, strokes, "colour", "x", "y", "xend", "yend"),
      blank(ggplot2::geom_point, strokes, "colour", "x", "y"),
      legend(ggplot2::scale_colour_manual, strokes, 1, override.aes = list(
        linetype = each(strokes, "lty"), linewidth = line_width(each(strokes, "lwd")),
        shape = each(strokes, "pch"), size = point_size
      ))
    ),
    if (length(fills)) list(
      blank(ggplot2::geom_rect, fills, "fill", "xmin", "xmax", "ymin", "ymax"),
      legend(ggplot2::scale_fill_manual, fills, 2)
    )
  )
}

# The layers of one mark. If the key has its pen then its colour is mapped, so that a scale which
# the user adds changes both.
mark_layers <- function(mark, panel, strip) {
  pen <- full_pen(mark$pen)
  colours <- c(mark$pen$fill, mark$pen$col)
  if (length(colours)) colours <- grDevices::adjustcolor(colours)
  entry <- if (length(colours) == 1) Position(function(one) identical(one, pen), panel$key) else NA
  aesthetic <- if (pen$filled) "fill" else "colour"
  layer <- function(geom, columns, ...) {
    data <- drawable(data.frame(lapply(columns, unname)), panel$settings)
    settings <- list(...)
    if (!is.na(entry)) {
      data[[aesthetic]] <- rep(names(panel$key)[entry], nrow(data))
    } else if (length(colours)) {
      settings[[aesthetic]] <- if (length(colours) > 1) rep_len(colours, nrow(data)) else colours
    }
    mapping <- columns_as_aes(names(data))
    data$panel <- rep(strip, nrow(data))
    if ("inherit.aes" %in% names(formals(geom))) settings$inherit.aes <- FALSE
    do.call(geom, c(list(mapping, data, na.rm = TRUE, show.legend = FALSE), settings))
  }
  stroke <- function(geom, columns) {
    layer(geom, columns, linetype = pen$lty, linewidth = line_width(pen$lwd))
  }
  if (length(c(mark$x, mark$y))) ggplot_painters[[mark$kind]](mark, layer, stroke)
}

# A device cannot draw to 1e300, nor a log axis to 0, so such values go well past the edge.
drawable <- function(data, settings) {
  for (axis in c("x", "y")) {
    logged <- is_logged(settings, axis)
    reach <- sort(across_panel(c(-1e4, 1e4), axis, settings))
    if (logged) reach[1] <- max(reach[1], .Machine$double.xmin)
    for (name in grep(paste0("^", axis), names(data))) {
      moved <- which(is.finite(data[[name]]) | (logged & data[[name]] < 0))
      data[[name]][moved] <- pmin(pmax(data[[name]][moved], reach[1]), reach[2])
    }
  }
  data
}

lines_layers <- function(mark, layer, stroke) {
  pen <- full_pen(mark$pen)
  # As lines() does, leave a gap at a point that is not finite.
  places <- lapply(mark[c("x", "y")], function(values) replace(values, is.infinite(values), NA))
  type <- c(mark$pen$type, "l")[1]
  list(
    if (type == "h") {
      stroke(ggplot2::geom_segment, c(places, list(xend = places$x, yend = 0)))
    } else if (pen$lty != "blank" && length(mark$x) > 1) {
      stroke(if (type == "s") ggplot2::geom_step else ggplot2::geom_path, places)
    },
    if (!is.na(pen$pch)) layer(ggplot2::geom_point, places, shape = pen$pch, size = point_size)
  )
}

image_layers <- function(mark, layer, stroke) {
  shown <- which(!is.na(mark$z))
  count <- length(mark$colours)
  fill <- mark$colours[pmin(pmax(ceiling(mark$z[shown] * count), 1), count)]
  i <- row(mark$z)[shown]
  j <- col(mark$z)[shown]
  is_even <- function(at) diff(range(diff(at))) < 1e-9 * diff(range(at))
  if (is_even(mark$x) && is_even(mark$y)) {
    return(layer(ggplot2::geom_raster, list(x = mark$x[i], y = mark$y[j]), fill = fill))
  }
  edges <- lapply(mark[c("x", "y")], function(at) c(at[1], at[-1] - diff(at) / 2, at[length(at)]))
  layer(ggplot2::geom_rect, list(
    xmin = edges$x[i], xmax = edges$x[i + 1], ymin = edges$y[j], ymax = edges$y[j + 1]
  ), fill = fill, colour = fill, linewidth = 0.2)
}

contour_layers <- function(mark, layer, stroke) {
  paths <- grDevices::contourLines(mark$x, mark$y, mark$z, levels = mark$levels)
  if (length(paths) == 0) {
    return(NULL)
  }
  x <- lapply(paths, `[[`, "x")
  y <- lapply(paths, `[[`, "y")
  middle <- function(values) values[ceiling(length(values) / 2)]
  list(
    stroke(
      ggplot2::geom_path, list(x = unlist(x), y = unlist(y), group = rep(seq_along(x), lengths(x)))
    ),
    layer(ggplot2::geom_text, list(
      x = vapply(x, middle, 0), y = vapply(y, middle, 0),
      label = mark$labels[match(vapply(paths, `[[`, 0, "level"), mark$levels)]
    ), size = 2.8, vjust = -0.2, check_overlap = TRUE)
  )
}

ggplot_painters <- list(
  lines = lines_layers, diagonal = lines_layers, image = image_layers, contours = contour_layers,
  segments = function(mark, layer, stroke) {
    stroke(ggplot2::geom_segment, mark[c("x", "y", "xend", "yend")])
  },
  horizontal = function(mark, layer, stroke) stroke(ggplot2::geom_hline, list(yintercept = mark$y)),
  vertical = function(mark, layer, stroke) stroke(ggplot2::geom_vline, list(xintercept = mark$x)),
  area = function(mark, layer, stroke) layer(ggplot2::geom_polygon, mark[c("x", "y")]),
  bars = function(mark, layer, stroke) {
    layer(
      ggplot2::geom_rect, list(xmin = mark$x, ymin = mark$y, xmax = mark$xend, ymax = mark$yend),
      colour = mark$pen$border, linewidth = 0.3
    )
  },
  labels = function(mark, layer, stroke) {
    above <- mark$side == "above"
    layer(
      ggplot2::geom_text, list(x = mark$x, y = mark$y, label = mark$labels),
      size = 2.8, hjust = if (above) 0.5 else -0.15, vjust = if (above) -0.7 else 0.5
    )
  },
  rug = function(mark, layer, stroke) layer(ggplot2::geom_rug, mark["x"], linewidth = 0.2)
)
