# Pictures of fitted distributions beside the data.

plot_data <- function(fit, others, which, level, ..., breaks = NULL) {
  family_of(fit, "x")
  if (is.null(fit$data) && which != "density") {
    bad_input(
      "`x` was made from sums, so it holds no data to compare.\n",
      "Use which = \"density\" or \"likelihood\"."
    )
  }
  members <- c(list(member_of(fit)), candidates_for(fit, others))
  names(members)[1] <- if (which == "density") paste("fit:", format_values(coef(fit), 3)) else "fit"
  scene <- c(if (!is.null(fit$data)) empirical_of(fit) else list(window = everywhere), list(
    fit = fit, level = check_level(level), members = members,
    discrete = is_discrete(facts_of(fit$family)), breaks = breaks,
    logged = isTRUE(grepl("x", list(...)[["log"]])),
    title = if (which != "diagnostics") fit_title(fit)
  ))
  if (which == "diagnostics") {
    which <- names(panels)
    before <- split_page(2, 2)
    on.exit(graphics::par(before))
  }
  for (panel in panels[which]) panel(scene, ...)
}

# Opens the panel, and returns a pen for each member.
open_scene <- function(scene, defaults, title, ...) {
  pen <- open_panel(c(defaults, main = c(scene$title, title)[1]), ...)
  pens <- lapply(seq_along(scene$members), function(i) {
    if (i == 1) pen else list(col = nth_ink(i), lwd = 2, lty = (i - 2) %% 5 + 2)
  })
  stats::setNames(pens, names(scene$members))
}

# The values at which curves are drawn: the data's range, less any far outliers.
values_across <- function(scene, xlim) {
  if (is.null(xlim)) {
    xlim <- range(
      core_quantile(scene$members[[1]], c(0.002, 1:9 / 10, 0.998), scene$window), finite = TRUE
    )
    if (length(scene$x) > 1) {
      middle <- empirical_quantile(scene, c(0.1, 0.9))
      reach <- if (diff(middle) > 0 && !scene$logged) 8 * diff(middle) else Inf
      fence <- c(max(middle[1] - reach, if (scene$logged) .Machine$double.xmin), middle[2] + reach)
      xlim <- range(scene$x[scene$x >= fence[1] & scene$x <= fence[2]], scene$followed_to)
    }
    if (scene$discrete && diff(xlim) == 0) xlim <- xlim + c(-1, 1)
  }
  at <- across_axis(xlim, scene$logged)
  if (scene$discrete) unique(round(pmax(at, 0))) else at
}

draw_density_panel <- function(scene, ...) {
  at <- values_across(scene, list(...)$xlim)
  # Zeros that have a probability of their own are no part of the density.
  zeros <- if (facts_of(scene$fit$family)$has_atom) sum(scene$mass[scene$x == 0]) else 0
  if (zeros > 0) scene$mass[scene$x == 0] <- 0
  bars <- if (length(scene$x)) histogram_of(scene, range(at))
  # A log axis has no room for a bar's edge at 0.
  if (scene$logged && !is.null(bars)) bars$edges[bars$edges <= 0] <- min(at)
  if (!scene$discrete) at <- values_across(scene, c(list(...)$xlim, range(at, bars$edges))[1:2])
  densities <- lapply(scene$members, core_density, x = at, window = scene$window)
  # A density that is infinite at an end must not flatten the rest.
  tallest <- vapply(densities, stats::quantile, 0, probs = if (scene$discrete) 1 else 0.99)
  pens <- open_scene(scene, list(
    xlim = range(at, bars$edges),
    xlab = if (zeros > 0) paste0(
      "x (", format_percent(signif(zeros, 2)), " are 0, and not shown)"
    ) else "x",
    ylab = if (scene$discrete) "probability" else "density",
    ylim = c(0, max(tallest, bars$density) * (1.05 + 0.06 * length(densities)))
  ), "Density", ...)
  if (!is.null(bars)) {
    lefts <- utils::head(bars$edges, -1)
    graphics::rect(lefts, 0, bars$edges[-1], bars$density, col = "grey88", border = "white")
  }
  if (scene$discrete && length(at) < 60) {
    pens <- lapply(pens, utils::modifyList, x = list(type = "b", pch = 16))
  }
  for (i in rev(seq_along(pens))) draw_lines(at, densities[[i]], pens[[i]])
  if (!is.null(scene$title)) draw_key(roomier_corner(at[which.max(densities[[1]])]), pens)
}

# hist() takes no weights.
histogram_of <- function(scene, ends) {
  breaks <- scene$breaks
  if (is.null(breaks)) breaks <- max(5, min(2 * scene$rows^(1 / 3), length(scene$x) / 4, 60))
  if (!is.numeric(breaks) || !all(is.finite(breaks)) || length(breaks) == 0) {
    bad_input("`breaks` must be a number of bars, or their edges, not ", described(breaks), ".")
  }
  breaks <- as.double(breaks)
  edges <- if (length(breaks) > 1) {
    sort(unique(breaks))
  } else if (!scene$discrete) {
    # No bar may reach past where data could be seen, or it would be too low.
    seen <- c(scene$window[1], min(scene$window[2], scene$followed_to))
    even <- function(ends) pretty(ends, max(min(breaks, 1e4), 1), min.n = 1)
    edges <- if (scene$logged && ends[1] > 0) 10^even(log10(ends)) else even(ends)
    unique(pmin(pmax(edges, seen[1]), seen[2]))
  } else {
    width <- if (diff(ends) < 60) 1 else ceiling(diff(ends) / max(breaks, 1))
    ends[1] - 0.5 + width * 0:ceiling((diff(ends) + 1) / width)
  }
  bins <- factor(findInterval(scene$x, edges, rightmost.closed = TRUE), seq_along(edges[-1]))
  list(edges = edges, density = c(tapply(scene$mass, bins, sum, default = 0)) / diff(edges))
}

draw_cdf_panel <- function(scene, ...) {
  at <- values_across(scene, list(...)$xlim)
  pens <- open_scene(scene, list(
    xlim = range(at), ylim = 0:1, xlab = "x", ylab = "cumulative probability"
  ), "Distribution function", ...)
  shown <- spread_of(length(scene$x), 2000)
  data_pen <- list(col = "grey45", lwd = 1.5, type = "s")
  steps <- c(scene$x[1], scene$x[shown], scene$followed_to)
  draw_lines(steps, c(0, cumsum(scene$mass)[shown], sum(scene$mass))[seq_along(steps)], data_pen)
  for (i in rev(seq_along(pens))) {
    pen <- utils::modifyList(list(type = if (scene$discrete) "s" else "l"), pens[[i]])
    draw_lines(at, core_cdf(scene$members[[i]], at, scene$window), pen)
  }
  draw_key("bottomright", c(stats::setNames(list(data_pen), scene$estimator), pens))
}

draw_against_diagonal <- function(scene, fitted, observed, what, title, band, ...) {
  ends <- range(fitted[[1]], observed, finite = TRUE)
  pens <- open_scene(scene, list(
    xlim = ends, ylim = ends, xlab = paste("fitted", what), ylab = paste("observed", what)
  ), title, ...)
  if (!is.null(band)) draw_band(fitted[[1]], band)
  do.call(graphics::abline, c(a = 0, b = 1, reference_pen))
  pens <- lapply(seq_along(pens), function(i) {
    list(col = pens[[i]]$col, pch = c(pens[[i]]$pch, i)[1], type = "p", lwd = 1, lty = 0)
  })
  for (i in rev(seq_along(pens))) draw_lines(fitted[[i]], observed, pens[[i]])
  if (length(pens) > 1) draw_key("topleft", stats::setNames(pens, names(scene$members)))
}

draw_qq_panel <- function(scene, ...) {
  shown <- spread_of(length(scene$x), 800)
  middles <- pmin(cumsum(scene$mass) - scene$mass / 2, 1 - 1e-15)[shown]
  fitted <- lapply(scene$members, core_quantile, probabilities = middles, window = scene$window)
  band <- if (scene$estimator == "data") {
    places <- stats::pnorm(score_envelope(scene$fit, middles, scene$level))
    matrix(
      core_quantile(scene$members[[1]], pmin(pmax(places, 1e-300), 1 - 1e-15), scene$window),
      ncol = 2
    )
  }
  draw_against_diagonal(scene, fitted, scene$x[shown], "quantile", "Q-Q", band, ...)
}

draw_pp_panel <- function(scene, ...) {
  shown <- spread_of(length(scene$x), 800)
  jumps <- scene$discrete | (facts_of(scene$fit$family)$has_atom & scene$x == 0)
  observed <- (cumsum(scene$mass) - ifelse(jumps, 0, scene$mass / 2))[shown]
  fitted <- lapply(scene$members, core_cdf, x = scene$x[shown], window = scene$window)
  draw_against_diagonal(scene, fitted, observed, "probability", "P-P", NULL, ...)
}

panels <- list(
  density = draw_density_panel, cdf = draw_cdf_panel, qq = draw_qq_panel, pp = draw_pp_panel
)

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
    family <- family_of(other, "y")
    if (is_regression(other)) {
      bad_input("`y` is a regression, which has no one curve.\nPlot it alone.")
    }
    if (is_discrete(family) != is_discrete(facts_of(fit$family))) {
      bad_input("`y` mixes a density with a probability mass.\nCompare families of one kind.")
    }
    return(c(member_of(other), label = paste(family$title, "fit")))
  }
  values <- check_values(other, "y", names(coef(fit)))
  core_check_values(member_of(fit, values))
  c(member_of(fit, replace(coef(fit), names(values), values)), label = format_values(values, 3))
}
