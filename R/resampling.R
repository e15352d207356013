# New samples for a fit, and its refits to them. A sampler has
# * `fit`: the fit, with rows of the right number and form to take a sample's values;
# * `draw(count)`: a list of `x` or of `weights`, with a column for each sample.

most_rows_drawn <- 1e8

# The kind of resampling that needs least from a fit, if the user has not chosen.
resampling_type <- function(type, fit) {
  if (is.null(type)) {
    censored <- inherits(response_in(fit), "Surv") && !has_effects(fit)
    by_cases <- is_written(fit) || is_sampled(fit) || censored
    type <- if (by_cases) "cases" else "parametric"
  }
  check_choice(type, "type", c("parametric", "cases"))
}

# With `rounded`, lives that entered late are rounded as the data were.
sampler_of <- function(fit, type, n = NULL, rounded = FALSE) {
  check_in_memory(fit)
  if (type == "cases") {
    return(case_sampler(check_no_effects(fit, "`type` \"cases\"")))
  }
  family <- family_of(check_not_sampled(fit, "drawing new samples"))
  if (inherits(response_in(fit), "Surv")) {
    return(censored_sampler(unweighted(fit, n), rounded))
  }
  if (is_regression(fit)) {
    return(value_sampler(unweighted(fit, n)))
  }
  n <- or_else(n, max(1, round(fit$nobs)))
  fit$nobs <- n
  fit$data <- list(x = 0, weights = NULL, na.rm = FALSE, truncation = fit$data$truncation)
  ends <- if (is_discrete(family) && n > 200) {
    core_quantile(member_of(fit), c(1e-6 / n / 1e3, 1 - 2^-53), window_of(fit))
  }
  if (length(ends) && diff(ends) < min(n / 4, 1e6)) {
    return(count_sampler(fit, ends[1]:ends[2]))
  }
  fit$data$x <- numeric(check_rows_drawn(n))
  value_sampler(fit)
}

check_rows_drawn <- function(n) {
  if (n > most_rows_drawn) {
    bad_input(
      "each sample would have ", format_count(n), " rows, and the limit is ",
      format_count(most_rows_drawn), ".\nAt this size, profile intervals need no correction."
    )
  }
  n
}

check_whole_weights <- function(weights) {
  if (any(weights != round(weights))) {
    bad_input(
      "a new sample needs a whole number of each row, and `weights` has fractions.\n",
      "Use whole weights. For an interval, use bootstrap_mle(type = \"cases\")."
    )
  }
  weights
}

# The fit with each row repeated as often as its weight says, and those recycled to `n` rows.
unweighted <- function(fit, n = NULL) {
  weights <- check_whole_weights(usable_weights(fit))
  check_rows_drawn(sum(weights))
  rows <- rep(seq_along(weights), weights)
  rows <- rep_len(rows, check_rows_drawn(or_else(n, length(rows))))
  fit <- with_rows(fit, rows)
  fit$nobs <- as.double(length(rows))
  fit
}

value_sampler <- function(fit) {
  members <- member_drawer(if (has_effects(fit)) conditioned(fit, NA, FALSE) else fit)
  list(fit = fit, draw = function(count) {
    values <- if (has_effects(fit)) {
      c(replicate(count, core_draw(members(), fit$nobs, window_of(fit))))
    } else {
      core_draw(members(), fit$nobs * count, window_of(fit))
    }
    dim(values) <- c(fit$nobs, count)
    list(x = values)
  })
}

# Many counts are drawn as a table.
count_sampler <- function(fit, values) {
  fit$data$x <- as.double(values)
  chances <- exp(core_log_density(member_of(fit), fit$data$x, window_of(fit)))
  list(fit = fit, draw = function(count) list(weights = core_multinomial(chances, fit$nobs, count)))
}

# A row of a survey is drawn with its weight, and any other as often as its weight says.
case_sampler <- function(fit) {
  weights <- if (is_written(fit)) core_scores(fit, FALSE)$weights else usable_weights(fit)
  chances <- if (is_sampled(fit)) as.double(weights > 0) else weights
  list(fit = fit, draw = function(count) {
    counts <- core_multinomial(chances, max(1, round(fit$nobs)), count)
    list(weights = if (is_sampled(fit)) counts * weights else counts)
  })
}

# A censored row keeps its limit. Any other draws one from the Kaplan-Meier estimate of the limits,
# beyond its own time (Davison and Hinkley's conditional bootstrap). A row that entered late keeps
# its entry, and its limit is counted from there.
censored_sampler <- function(fit, rounded) {
  y <- unclass(response_in(fit))
  if (!attr(y, "type") %in% c("right", "counting")) {
    bad_input(
      "new samples depend on how the censoring came about, which the data do not say.\n",
      "Only right censoring and late entry can be imitated. For an interval, use ",
      "bootstrap_mle(type = \"cases\")."
    )
  }
  late <- attr(y, "type") == "counting"
  entry <- if (late) y[, 1]
  exit <- y[, 1 + late]
  origin <- if (late) pmax(entry, min(entry[is.finite(entry)], exit)) else 0
  time <- exit - origin
  censored <- y[, 2 + late] == 0
  limits <- sort(time[censored])
  at_risk <- length(time) - findInterval(limits, sort(time[!censored])) - seq_along(limits) + 1
  hazard <- cumsum(-log1p(-1 / at_risk))
  reached <- c(0, hazard)[findInterval(time, limits, left.open = TRUE) + 1]
  values <- if (late) lives_past(entry, exit, fit, rounded) else value_sampler(fit)$draw
  list(fit = fit, draw = function(count) {
    life <- values(count)$x
    limit <- c(limits, Inf)[findInterval(reached + stats::rexp(length(life)), hazard) + 1]
    limit <- origin + limit
    limit[rep(censored, count)] <- exit[censored]
    # A life that never ends is followed to the end of the study.
    limit[life == Inf & limit == Inf] <- max(exit)
    list(x = rbind(if (late) matrix(entry, nrow(y), count), pmin(life, limit), life <= limit))
  })
}

# Nearer to 1 than this, a probability has too few digits left to draw beyond it.
least_share_entering <- 1e-4

# As a sampler's `draw`, for lives that outlast their entries. If `rounded`, they lie on any grid
# that the exits do, from its `first` point past the entry.
lives_past <- function(entry, exit, fit, rounded) {
  check_no_effects(fit, "drawing lives that entered late")
  members <- members_of(fit)
  window <- window_of(fit)
  tied <- !is_discrete(facts_of(fit$family)) && anyDuplicated(exit) && any(exit != exit[1])
  step <- if (rounded && tied) grid_step(sort(unique(exit))) else 0
  first <- if (step > 0) exit - step * (ceiling((exit - entry) / step - 0.01) - 1)
  from <- pmax(entry, if (step > 0) pmin(first, exit) - step / 2 else entry, window[1])
  before <- core_cdf(members, from, window)
  function(count) {
    shares <- before + (1 - before) * stats::runif(length(entry) * count)
    life <- matrix(core_quantile(members, pmin(shares, 1 - 2^-53), window), ncol = count)
    for (row in which(before > 1 - least_share_entering)) {
      one <- members
      if (is_regression(fit)) one$rows <- members$rows[row, , drop = FALSE]
      life[row, ] <- core_draw(one, count, c(from[row], window[2]))
    }
    if (step > 0) life <- pmax(exit + step * round((life - exit) / step), pmin(first, exit))
    list(x = life)
  }
}

# The sampler's fit, holding all these samples one after another in place of its data.
holding <- function(fit, samples, which = TRUE) {
  old <- response_in(fit)
  if (is.null(samples$x)) {
    fit$data$weights <- c(samples$weights[, which])
    fit$data$x <- rep_len(old, length(fit$data$weights))
    return(fit)
  }
  values <- samples$x[, which, drop = FALSE]
  rows <- seq_len(NROW(old))
  if (is_regression(fit) && ncol(values) > 1) {
    fit$model <- fit$model[rep(rows, ncol(values)), , drop = FALSE]
  }
  values <- if (inherits(old, "Surv")) {
    column <- function(j) c(values[rows + (j - 1) * length(rows), ])
    structure(
      do.call(cbind, lapply(stats::setNames(seq_len(ncol(old)), colnames(old)), column)),
      type = attr(old, "type"), class = "Surv"
    )
  } else {
    as_response(c(values), fit)
  }
  with_response(fit, values)
}

# The whole fit to the data that this one holds.
refitted <- function(fit) UseMethod("refitted", kind(fit))

#' @export
refitted.fisherlik_sample <- function(fit) core_fit(fit, fit$data)

#' @export
refitted.fisherlik_regression <- function(fit) {
  found <- fit_rows(fit, regression_rows(fit))
  if (length(found$point) != length(fit$point)) {
    refuse("no_mle", "the rows are too few to estimate every coefficient.\nUse a larger `n`.")
  }
  names(found$coefficients) <- names(fit$coefficients)
  fit[names(found)] <- found
  fit
}

# Each sample's `estimates` and `status`. With `by_row`, also the `members` of its rows.
refit_samples <- function(fit, samples, by_row = FALSE) UseMethod("refit_samples", kind(fit))

#' @export
refit_samples.fisherlik_sample <- function(fit, samples, by_row = FALSE) {
  found <- core_refit_family(fit, samples)
  if (by_row) {
    found$members <- list(
      family = fit$family, frame = fit$frame, rows = all_parameters(fit, found$estimates),
      each = NROW(fit$data$x)
    )
  }
  found
}

#' @export
refit_samples.fisherlik_regression <- function(fit, samples, by_row = FALSE) {
  found <- core_refit_regression(fit, regression_rows(fit), samples, by_row)
  if (by_row) {
    rows <- cbind(found$parameters, trials_of(fit, NULL))
    found$members <- list(family = fit$family, frame = fit$frame, rows = rows)
  }
  found
}

# Every parameter and then the trials, for each row of estimates.
all_parameters <- function(fit, estimates) {
  known <- c(fit$fixed, "(trials)" = if (has_trials(fit)) fit$fixed[["size"]] else 1)
  values <- cbind(estimates, matrix(known, nrow(estimates), length(known), byrow = TRUE))
  wanted <- c(facts_of(fit$family)$parameters, "(trials)")
  values[, match(wanted, c(names(fit$coefficients), names(known))), drop = FALSE]
}

# The function is R's to call, so these run one at a time.
#' @export
refit_samples.fisherlik_written <- function(fit, samples, by_row = FALSE) {
  weights <- samples$weights
  likelihood <- fit$likelihood
  likelihood$start[] <- fit$coefficients
  estimates <- matrix(NA_real_, ncol(weights), length(fit$point))
  status <- character(ncol(weights))
  for (k in seq_along(status)) {
    likelihood$weights <- as.double(weights[, k])
    found <- tryCatch(core_fit_user(list(likelihood = likelihood), 1),
      fisherlik_error = function(e) {
        list(status = kind_of(e), coefficients = NA)
      }
    )
    estimates[k, ] <- found$coefficients
    status[k] <- found$status
  }
  list(estimates = estimates, status = status)
}

# About a million values at a time, and fewer samples if each refit calls R.
batch_size <- function(fit) {
  min(if (is_written(fit) || has_effects(fit)) 20, 1e6 / max(1, NROW(response_in(fit))))
}

# The values of all these samples, one after another.
stacked_data <- function(fit, samples) {
  holding(list(data = observations_in(fit)), samples)$data
}
