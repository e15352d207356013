# Robust covariances by sandwich.

most_counted_rows <- 1e7

# sandwich takes each row of scores for one unit. Gives how many units each of a fit's rows counts,
# or NULL if each is one.
counts_of_rows <- function(fit) {
  if (is.null(c(fit$data$weights, fit$likelihood$weights)) || is_sampled(fit)) {
    return(NULL)
  }
  counts <- or_else(fit$likelihood$weights, usable_weights(check_not_tabulated(fit)))
  if (any(counts != round(counts)) || all(counts == 1)) {
    return(NULL)
  }
  if (sum(counts) > most_counted_rows) {
    bad_input(
      "sandwich needs a row for each of the ", format_count(sum(counts)), " observations, and the ",
      "limit is ", format_count(most_counted_rows), ".\nUse vcov(type = \"sandwich\")."
    )
  }
  counts
}

# nolint start: object_name_linter.

#' @rdname ecosystem
#' @exportS3Method sandwich::estfun
estfun.fisherlik_fit <- function(x, ...) {
  check_dots_empty(...)
  covered <- !is.na(x$std_error)
  if (!any(covered)) bad_input("`x` has no standard errors to make robust.\nUse confint().")
  scores <- observation_scores(x)[, covered, drop = FALSE]
  # Infinite coefficients may differ by finite amounts, which are estimated and not held.
  if (is_limit(x) && any(covered)) {
    each <- core_scores(x, TRUE)
    information <- invert_information(covariance_of(unadjusted(x)))[covered, covered]
    scores[] <- (each$values[, covered, drop = FALSE] * each$weights) %*% information
  }
  counts <- counts_of_rows(x)
  if (!is.null(counts)) scores <- (scores / counts)[rep(seq_along(counts), counts), , drop = FALSE]
  stats::naresid(x$na.action, scores)
}

#' @rdname ecosystem
#' @exportS3Method sandwich::bread
bread.fisherlik_fit <- function(x, ...) {
  check_dots_empty(...)
  covered <- !is.na(x$std_error)
  units <- if (!is.null(counts_of_rows(x))) {
    x$nobs
  } else if (is_written(x)) {
    if (is.null(x$likelihood$weights)) x$nobs else length(x$likelihood$weights)
  } else {
    NROW(observations_in(x)$x)
  }
  covariance_of(unadjusted(x))[covered, covered, drop = FALSE] * units
}

#' @exportS3Method sandwich::vcovHAC
vcovHAC.fisherlik_fit <- function(x, ...) {
  if (!is.null(counts_of_rows(x))) {
    bad_input("`x` was fitted to counts, which have no order in time.\nFit the series itself.")
  }
  NextMethod()
}

# sandwich draws row numbers for `subset`, so they must be those of the data.
#' @exportS3Method sandwich::vcovBS
vcovBS.fisherlik_regression <- function(x, ...) {
  if (length(check_in_memory(x)$na.action) || !is.null(x$call$subset)) {
    bad_input(
      "`x` leaves out rows of its data, and vcovBS() would resample the wrong ones.\n",
      "Fit just the rows to be used, or use vcov(bootstrap_mle(x, type = \"cases\"))."
    )
  }
  # The refits name an object of sandwich's, which they would find only if it were attached.
  scope <- list2env(list(.vcovBSenv = sandwich::.vcovBSenv), parent = environment(x$terms))
  environment(x$terms) <- scope
  x$call$formula <- stats::formula(x)
  utils::getS3method("vcovBS", "default", envir = asNamespace("sandwich"))(x, ...)
}

# sandwich's own method divides the scores by the model matrix, so it can serve only one predictor.
#' @exportS3Method sandwich::vcovHC
vcovHC.fisherlik_regression <- function(x, type = "HC3", ...) {
  if (identical(names(x$aliased), x$predictors[[1]]$names) && !is_limit(x)) {
    return(NextMethod())
  }
  check_dots_empty(...)
  x$na.action <- NULL
  scores <- estfun.fisherlik_fit(x)
  # A row that a coefficient has to itself has no score to inflate.
  room <- 1 - hatvalues(x)
  room[room < 1e-6] <- 1
  inflation <- switch(check_choice(type, "type", c("hc", "hc0", "hc1", "hc2", "hc3")),
    hc1 = 1 / (1 - mean(hatvalues(x))),
    hc2 = 1 / room,
    hc3 = 1 / room^2,
    1
  )
  crossprod(sqrt(inflation) * scores %*% bread.fisherlik_fit(x) / nrow(scores))
}

# nolint end
