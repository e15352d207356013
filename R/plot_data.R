# Pictures of fitted distributions beside the data.

plot_data <- function(fit, others, which, level, ..., breaks = NULL, probs = NULL) {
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
    fit = fit, level = if (which != "probability" || !is.null(level)) check_level(level),
    members = members,
    discrete = is_discrete(facts_of(fit$family)), breaks = breaks, probs = probs,
    logged = is_logged(list(...), "x"),
    title = if (which != "diagnostics") fit_title(fit)
  ))
  axes_given <- any(c("log", "xlim", "ylim") %in% ...names()) || length(breaks) > 1
  scene$long_tailed <- !axes_given && has_long_tail(scene)
  scene$logged <- scene$logged || scene$long_tailed
  if (which == "diagnostics") {
    which <- c("density", "cdf", "qq", "pp")
    split_page(2, 2)
  }
  for (panel in data_panels()[which]) panel(scene, ...)
}

# The data's quantiles at two `probs`, each moved out by `reach` times the distance between them.
fence_of <- function(scene, probs, reach) {
  middle <- empirical_quantile(scene, probs)
  middle + c(-1, 1) * if (diff(middle) > 0) reach * diff(middle) else Inf
}

# Whether a log axis can show the data, and a linear one would crush their middle half into a
# sixteenth of its width. A million exponential values do not reach so far.
has_long_tail <- function(scene) {
  !scene$discrete && length(scene$x) > 1 && scene$x[1] > 0 && max(scene$x) > 10 * scene$x[1] &&
    max(scene$x, scene$followed_to) > fence_of(scene, c(0.25, 0.75), 15)[2]
}

# Says how much of the data lies outside these `ends`.
beyond_note <- function(scene, ends) {
  outside <- scene$mass > 0 & (scene$x < min(ends) | scene$x > max(ends))
  if (any(outside)) {
    furthest <- range(scene$x[outside])
    furthest <- furthest[c(furthest[1] < min(ends), furthest[2] > max(ends))]
    paste(
      format_percent(signif(sum(scene$mass[outside]), 2)), "of the data not shown, out to",
      paste(vapply(furthest, format, "", digits = 3), collapse = " and ")
    )
  }
}

# Opens the panel, and returns a pen for each member.
open_scene <- function(scene, defaults, title, ...) {
  pen <- open_panel(c(defaults, main = c(scene$title, title)[1]), ...)
  pens <- lapply(seq_along(scene$members), function(i) {
    if (i == 1) pen else list(col = nth_ink(i), lwd = 2, lty = (i - 2) %% 5 + 2)
  })
  stats::setNames(pens, names(scene$members))
}

# The values at which curves are drawn: the data's range, less far outliers on a linear axis.
values_across <- function(scene, xlim) {
  if (is.null(xlim)) {
    xlim <- range(
      core_quantile(scene$members[[1]], c(0.002, 1:9 / 10, 0.998), scene$window), finite = TRUE
    )
    if (length(scene$x) > 1) {
      fence <- fence_of(scene, c(0.1, 0.9), 8)
      if (scene$logged) fence <- c(.Machine$double.xmin, Inf)
      seen <- range(scene$x[scene$x >= fence[1] & scene$x <= fence[2]], scene$followed_to)
      whole <- !scene$discrete && !scene$logged && is.null(beyond_note(scene, seen))
      xlim <- if (whole) with_fitted_tails(seen, scene) else seen
    }
    if (scene$discrete && diff(xlim) == 0) xlim <- xlim + c(-1, 1)
  }
  at <- across_axis(check_limits(xlim), scene$logged)
  if (scene$discrete) unique(round(pmax(at, 0))) else at
}

# A small sample stops short of the 200-year flood. Each fitted tail gets up to a quarter as much
# room as the data.
with_fitted_tails <- function(seen, scene) {
  tails <- core_quantile(scene$members[[1]], c(0.005, 0.995), scene$window)
  room <- seen + c(-1, 1) * diff(seen) / 4 * c(1, is.null(scene$followed_to))
  range(seen, pmin(pmax(tails, room[1]), room[2]), finite = TRUE)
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
  densities <- lapply(scene$members, function(one) exp(core_log_density(one, at, scene$window)))
  pens <- open_scene(scene, list(
    xlim = range(at, bars$edges),
    xlab = values_label(scene$fit), log = if (scene$long_tailed) "xy" else "",
    ylab = if (scene$discrete) "probability" else "density",
    ylim = density_range(densities, bars, scene, scene$long_tailed || is_logged(list(...), "y"))
  ), "Density", ...)
  data_pen <- if (!is.null(bars)) {
    draw_note(c(
      if (zeros > 0) paste(format_percent(signif(zeros, 2)), "are 0, and not shown"),
      beyond_note(scene, bars$edges), censored_note(scene)
    ))
    stats::setNames(list(draw_histogram(bars$edges, bars$density, "grey85")), scene$estimator)
  }
  if (scene$discrete && length(at) < 60) {
    pens <- lapply(pens, utils::modifyList, x = list(type = "b", pch = 16))
  }
  for (i in rev(seq_along(pens))) draw_lines(at, densities[[i]], pens[[i]])
  if (!is.null(scene$title)) draw_key("topright", c(data_pen, pens))
}

density_range <- function(densities, bars, scene, logged) {
  # A density that is infinite at an end must not flatten the rest.
  tallest <- vapply(densities, function(density) {
    held <- which(density > 0)
    at_end <- which.max(density) %in% c(utils::head(held, 1), utils::tail(held, 1))
    stats::quantile(density, if (at_end && !scene$discrete) 0.99 else 1)
  }, 0)
  top <- max(tallest, bars$density)
  if (logged) {
    c(min(bars$density[bars$density > 0], top / 100) / 10, 2 * top)
  } else {
    c(0, top * (1.11 + 0.07 * length(densities)))
  }
}

censored_note <- function(scene) {
  if (!is.null(scene$followed_to)) {
    paste(
      format_percent(signif(1 - sum(scene$mass), 2)), "lie beyond",
      format(scene$followed_to, digits = 3)
    )
  }
}

# Long tails need more bars, or the bulk would fall in one or two.
bar_count <- function(scene, ends) {
  bulk <- diff(empirical_quantile(scene, c(0.25, 0.75)))
  stretch <- if (bulk > 0 && !scene$logged) diff(ends) / bulk / 2 else 0
  max(5, min(max(2, stretch) * scene$rows^(1 / 3), length(scene$x) / 4, 60))
}

# hist() takes no weights.
histogram_of <- function(scene, ends) {
  breaks <- or_else(scene$breaks, bar_count(scene, ends))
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
    xlim = range(at), ylim = 0:1, xlab = values_label(scene$fit), ylab = "cumulative probability",
    log = if (scene$long_tailed) "x" else ""
  ), "Distribution function", ...)
  draw_note(beyond_note(scene, at))
  shown <- spread_of(length(scene$x), 2000)
  data_pen <- list(col = "grey45", lwd = 1.5, type = "s")
  steps <- c(scene$x[1], scene$x[shown], scene$followed_to)
  draw_lines(steps, c(0, cumsum(scene$mass)[shown], sum(scene$mass))[seq_along(steps)], data_pen)
  pens <- lapply(pens, utils::modifyList, x = list(type = if (scene$discrete) "s" else "l"))
  for (i in rev(seq_along(pens))) {
    draw_lines(at, core_cdf(scene$members[[i]], at, scene$window), pens[[i]])
  }
  draw_key("bottomright", c(stats::setNames(list(data_pen), scene$estimator), pens))
}

draw_against_diagonal <- function(scene, fitted, observed, what, title, band, ...) {
  ends <- range(fitted[[1]], observed, finite = TRUE)
  pens <- open_scene(scene, list(
    xlim = ends, ylim = ends, xlab = paste("fitted", what), ylab = paste("observed", what),
    log = if (scene$long_tailed && what == "quantile" && ends[1] > 0) "xy" else ""
  ), title, ...)
  if (!is.null(band)) draw_band(fitted[[1]], band)
  draw_diagonal()
  draw_note(thinning_note(length(observed), length(scene$x), "value"))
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

data_panels <- function() {
  list(
    density = draw_density_panel, cdf = draw_cdf_panel, qq = draw_qq_panel, pp = draw_pp_panel,
    probability = draw_probability_panel
  )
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
    family <- family_of(other, "y")
    if (is_regression(other)) {
      bad_input("`y` is a regression, which has no one curve.\nPlot it alone.")
    }
    if (threshold_of(other) != threshold_of(fit)) {
      bad_input("`y` has another `threshold`, and so other excesses.\nPlot distribution_curve()s.")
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
