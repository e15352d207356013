plot_density <- function(fit, others, ..., breaks = NULL) {
  discrete <- is_discrete(family_table()[[fit$family]])
  rows <- rows_of(fit)
  origin <- summary_fields(fit)$origin
  members <- c(list(member_of(fit)), candidates_for(fit, others))
  names(members)[1] <- paste("fit:", format_values(fit$coefficients, 3))
  ends <- if (length(unique(rows$x)) < 2) core_bulk(members[[1]], origin) else range(rows$x)
  bars <- if (!is.null(rows)) histogram_of(rows, breaks, discrete)
  xlim <- c(list(...)$xlim, range(ends, bars$breaks))[1:2]

  at <- seq(xlim[1], xlim[2], length.out = 401)
  if (discrete) at <- unique(round(at[at > -0.5]))
  densities <- lapply(members, densities_of, origin = origin, at = at)
  # A density that is infinite at an end must not flatten the rest.
  tallest <- vapply(densities, stats::quantile, 0, probs = if (discrete) 1 else 0.99)
  pen <- open_panel(list(
    xlim = xlim, ylim = c(0, max(tallest, bars$density) * (1.05 + 0.06 * length(members))),
    xlab = "x", ylab = if (discrete) "probability" else "density", main = fit_title(fit)
  ), ...)
  if (!is.null(bars)) {
    edges <- bars$breaks
    graphics::rect(
      edges[-length(edges)], 0, edges[-1], bars$density, col = "grey88", border = "white"
    )
  }
  pens <- c(list(pen), lapply(seq_along(members)[-1], function(i) {
    list(col = nth_ink(i), lwd = 2, lty = (i - 2) %% 5 + 2)
  }))
  if (discrete && length(at) < 60) {
    pens <- lapply(pens, utils::modifyList, x = list(type = "b", pch = 16))
  }
  for (i in rev(seq_along(members))) draw_lines(at, densities[[i]], pens[[i]])
  draw_key(roomier_corner(at[which.max(densities[[1]])]), stats::setNames(pens, names(members)))
}

densities_of <- function(member, origin, at) {
  support <- family_table()[[member$family]]$support
  if (support == "positive" && origin <= 0) origin <- 1
  if (support == "unit_interval" && (origin <= 0 || origin >= 1)) origin <- 0.5
  core_density(member, origin, at)
}

candidates_for <- function(fit, others) {
  if (is.data.frame(others)) others <- unname(split(others, seq_len(nrow(others))))
  single <- is.object(others) || !is.list(others) || any(names(others) %in% names(coef(fit)))
  if (single && length(others)) others <- list(others)
  members <- lapply(others, candidate_for, fit = fit)
  labels <- vapply(members, `[[`, "", "label")
  stats::setNames(members, names_or(others, labels))
}

candidate_for <- function(other, fit) {
  if (inherits(other, "fisherlik_fit")) {
    family <- family_table()[[other$family]]
    if (is_discrete(family) != is_discrete(family_table()[[fit$family]])) {
      bad_input("`y` mixes a density with a probability mass.\nCompare families of one kind.")
    }
    return(c(member_of(other), label = paste(family$title, "fit")))
  }
  values <- check_values(other, "y", names(coef(fit)))
  core_check_values(member_of(fit, values))
  c(member_of(fit, replace(coef(fit), names(values), values)), label = format_values(values, 3))
}

# hist() takes no weights.
histogram_of <- function(rows, breaks, discrete) {
  ends <- range(rows$x)
  if (is.null(breaks)) {
    breaks <- max(5, min(2 * length(rows$x)^(1 / 3), length(unique(rows$x)) / 4, 60))
  }
  if (!is.numeric(breaks) || !all(is.finite(breaks)) || length(breaks) == 0) {
    bad_input("`breaks` must be a number of bars, or their edges, not ", described(breaks), ".")
  }
  edges <- if (length(breaks) > 1) {
    sort(unique(breaks))
  } else if (!discrete) {
    pretty(ends, max(min(breaks, 1e4), 1), min.n = 1)
  } else {
    width <- if (diff(ends) < 60) 1 else ceiling(diff(ends) / max(breaks, 1))
    ends[1] - 0.5 + width * 0:ceiling((diff(ends) + 1) / width)
  }
  bins <- factor(findInterval(rows$x, edges, rightmost.closed = TRUE), seq_along(edges[-1]))
  mass <- c(tapply(rows$weights, bins, sum, default = 0)) / sum(rows$weights)
  list(breaks = edges, density = mass / diff(edges))
}
