#' Fit a distribution by maximum likelihood
#'
#' Returns a checked maximum, or stops with the reason that there is none: see
#' [fisherlik-package] for the outcomes. No start values are needed, and the data's units, origin
#' and order change the fit only as the mathematics says.
#'
#' @section Censoring and truncation:
#' A `Surv` may be censored on the right, on the left or in intervals. An interval is open on the
#' left, so a count that is right-censored at 4 is 5 or more. `Surv(entry, exit, event)` gives late
#' entry: each row was seen only because it lasted past its entry. The parameters are always those
#' of the whole distribution, before truncation.
#'
#' A life test with no failures has a fit if just the parameter that lengthens the lives is free, as
#' the Weibull's `scale` is with `shape` in `fixed`. The estimate is the end of its range, and the
#' interval is one-sided.
#'
#' @section Peaks over a threshold:
#' With a `threshold`, the family is fitted to the amounts by which values exceed it, and
#' [scan_thresholds()] helps to choose one. [quantile()][quantile.fisherlik_fit] and
#' [distribution_curve()] are then of all the data, and allow for the error in the share that
#' exceeds. [simulate()][simulate.fisherlik_fit] draws values above the threshold. All else, such as
#' `nobs()`, the AIC and `plot()`, is of the excesses. Values are taken as independent, so give one
#' peak for each storm or cluster.
#'
#' @section Weights:
#' Whole weights are taken as frequencies: a row of weight 3 is three rows. Any others need a
#' `weight_type`, because the errors depend on what they mean.
#'
#' `"sampling"` weights say how many units of a population each row stands for, and only their
#' ratios matter. The standard errors are then the sandwich's, profile intervals and tests are
#' adjusted to match, `nobs()` counts the rows, and there is no AIC. Rows are taken as independent:
#' for clusters, use `sandwich::vcovCL()`. Give this type for a survey's whole weights too.
#'
#' The precision weights `w` of [lm()] are a model of the spread: in a `"norm"` regression, give
#' `parameters = list(sd = ~ offset(-log(w) / 2))` and no `weights`.
#'
#' @param x The data: a numeric, integer or logical vector, a `ts`, a one-column matrix or data
#'   frame, a factor with two levels (the second is a success), a [survival::Surv()] object, one
#'   of the [sources], or the result of [sufficient_stats()]. See also [fit_mle.formula()] for a
#'   regression, and [fit_mle.function()] for a log-likelihood of your own.
#' @param family String or family: one of the [families], one built by the [combinators], or your
#'   own from [new_family()].
#' @param weights Numeric vector, one for each value, or `NULL`. They may add up to 1e30, and a row
#'   of weight 0 is ignored. For a source, a column's name.
#' @param weight_type String: `"frequency"`, or `"sampling"` for data in memory. `NULL` takes whole
#'   `weights` as frequencies, and refuses others.
#' @param fixed Named list of parameters to hold at given values, or `NULL`.
#' @param truncation Two numbers, `c(lower, upper)`, or `NULL`: only values between them could
#'   have been seen. Either may be infinite. A value may equal either, except that a count must be
#'   above `lower`.
#' @param start Named list of values, or `NULL`. It is never needed, and is tried as well as the
#'   package's own starts.
#' @param na.rm Logical: leave out rows whose value or weight is missing?
#' @param threshold Number, or `NULL`: fit only the excesses over it, as a rule with `"gpd"`.
#' @param ... Must be empty.
#' @return A `fisherlik_fit`: a plain list that survives [saveRDS()]. Read it with the functions in
#'   [fit-methods], and with [confint()][confint.fisherlik_fit], [information()],
#'   [transform()][transform.fisherlik_fit] and [plot()][plot.fisherlik_fit].
#' @references Nocedal, J. and Wright, S. J. (2006) *Numerical Optimization*, chapter 4. Springer.
#' @examples
#' fit_mle(precip, "gamma")
#' fit_mle(0:4, "pois", weights = c(109, 65, 22, 3, 1))
#' fit_mle(c(0.8, 3.1, 2.2, 4.6, 1.9), "unif", fixed = list(min = 0))
#' fit_mle(c(1, 1, 2, 1, 4, 3), "pois", truncation = c(0, Inf))
#' if (requireNamespace("survival")) {
#'   with(survival::lung, fit_mle(survival::Surv(time, status), "weibull"))
#' }
#' try(fit_mle(c(2, 2, 2), "norm"))
#' @export
fit_mle <- function(x, ...) {
  # As update() writes the call, and as a pipe of the data does.
  if (any(...names() == "formula")) UseMethod("fit_mle", ~1)
  check_given(missing(x), "x", "the data to fit")
  UseMethod("fit_mle")
}

#' @rdname fit_mle
#' @export
fit_mle.default <- function(x, family, weights = NULL, fixed = NULL, truncation = NULL,
                            start = NULL, na.rm = FALSE, # nolint: object_name_linter.
                            weight_type = NULL, threshold = NULL, ...) {
  if (!missing(family) && is.function(family)) {
    bad_input(
      "`family` is a function.\nName a family in quotes. For a log-likelihood of your own, ",
      "`x` is the function itself, so give its data as data = list(x = ...)."
    )
  }
  check_dots_empty(...)
  family <- check_family(
    if (!missing(family)) family, where = parent.frame(), given = list(start = start, fixed = fixed)
  )
  if (!is.null(threshold)) {
    data <- as_observations(x, family, weights, na.rm, truncation)
    check_frequencies(data, check_weight_type(weight_type, !is.null(weights)))
    return(fit_over_threshold(data, threshold, family, function(x, family, weights) {
      fit_mle.default(x, family, weights, fixed, start = start, weight_type = weight_type)
    }))
  }
  if (family$support == "levels") {
    return(fit_levels(x, family, weights, fixed, truncation, start, na.rm, weight_type))
  }
  specification <- specification_of(family, fixed, start)
  data <- as_observations(x, family, weights, na.rm, truncation)
  weight_type <- check_weight_type(weight_type, !is.null(weights))
  if (!identical(weight_type, "sampling")) {
    return(known_sound(core_fit(specification, check_frequencies(data, weight_type))))
  }
  scale <- sampling_scale(data)
  data$weights <- data$weights * scale
  with_sandwich_errors(core_fit(specification, data), scale)
}

specification_of <- function(family, fixed, start = NULL) {
  specification <- list(family = family$spec, fixed = check_fixed(fixed, family))
  if (!is.null(start)) {
    specification$start <- check_values(start, "start", family$parameters)
    core_check_values(list(family = family$spec, fixed = specification$start))
  }
  specification
}

#' @export
fit_mle.character <- function(x, ...) {
  if (length(x) == 1 && grepl("~", x, fixed = TRUE)) {
    bad_input("`x` is a formula written as a string.\nPass it through as.formula().")
  }
  NextMethod()
}

#' @rdname fit_mle
#' @export
fit_mle.fisherlik_stats <- function(x, family = x$family, fixed = NULL, ...) {
  check_dots_empty(...)
  check_saved(x, "x")
  family <- check_family(family)
  if (family$name != x$family) {
    bad_input(
      "`family` is \"", family$name, "\", but `x` summarises the data for \"", x$family,
      "\".\nCall sufficient_stats() for the family that you want to fit."
    )
  }
  fixed <- c(as.list(fixed), x$fixed)
  fixed <- fixed[!duplicated(paste(names(fixed), fixed))]
  core_fit_summary(list(family = x$family, fixed = check_fixed(fixed, family)), x$summary)
}
