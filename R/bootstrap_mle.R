#' Bootstrap a fit
#'
#' Fits the model again to many new samples, in compiled code and in threads. `"parametric"` draws
#' them from the fitted distribution. `"cases"` draws the observations themselves, with replacement,
#' and so does not rely on the family. [set.seed()] decides the result, whatever the threads or
#' cluster.
#'
#' A sample may have no fit. Such samples are counted in `status` and in the printout, and the other
#' results leave them out. If they are more than 1 in 100, `vcov()` and `confint()` warn.
#'
#' Right censoring is imitated from its Kaplan-Meier estimate, and late entries are kept.
#' Other censoring, and a log-likelihood
#' function, allow only `"cases"`. A function's terms must be independent, and are refitted without
#' threads. The bootstrap is not valid for an estimate on the boundary, whose limits are `NA`, nor
#' for the ends of `"unif"`.
#'
#' @param fit A fit from [fit_mle()].
#' @param replicates Whole number from 10 to 1e7: how many samples, each of up to 1e8 rows.
#' @param type String: `"parametric"` or `"cases"`. The default is the first, except for censored
#'   data, sampling weights and functions.
#' @param cluster A cluster from [parallel::makeCluster()] to share the work, or `NULL`.
#' @param object,x The result of `bootstrap_mle()`.
#' @param method String: `"bca"`, which corrects for bias and skewness, or `"percentile"`.
#' @param ... In `plot()`, graphical arguments.
#' @inheritParams confint.fisherlik_fit
#' @return A `fisherlik_bootstrap`: a list with the matrix of `estimates`, each sample's `status`,
#'   the number with `no_fit`, and the estimated `bias`.
#' @references Efron, B. (1987) Better bootstrap confidence intervals. *Journal of the American
#'   Statistical Association* 82, 171--185.
#'
#'   Davison, A. C. and Hinkley, D. V. (1997) *Bootstrap Methods and their Application*. Cambridge
#'   University Press.
#' @examples
#' set.seed(1)
#' boot <- bootstrap_mle(fit_mle(precip, "gamma"))
#' boot
#' confint(boot, method = "percentile")
#' plot(boot)
#' @export
bootstrap_mle <- function(fit, replicates = 2000, type = NULL, cluster = NULL) {
  type <- resampling_type(type, check_fit(fit))
  replicates <- check_whole(replicates, "replicates", 10, 1e7)
  sampler <- sampler_of(fit, type)
  batches <- in_batches(
    replicates, batch_size(sampler$fit), refitter(sampler), "Refitting", cluster
  )
  estimates <- do.call(rbind, lapply(batches, `[[`, "estimates"))
  colnames(estimates) <- names(fit$coefficients)
  status <- unlist(lapply(batches, `[[`, "status"))
  fitted <- status %in% fit_statuses
  check_some_fitted(fitted)
  structure(
    list(
      fit = fit, type = type, estimates = estimates, status = status, no_fit = sum(!fitted),
      bias = colMeans(estimates[fitted, , drop = FALSE], na.rm = TRUE) - fit$coefficients
    ),
    class = "fisherlik_bootstrap"
  )
}

fit_statuses <- c("interior", "boundary", "nonregular")

refitter <- function(sampler) {
  force(sampler)
  function(count) refit_samples(sampler$fit, sampler$draw(count))
}

check_some_fitted <- function(fitted) {
  if (sum(fitted) < 5) {
    refuse(
      "no_mle", "only ", sum(fitted), " of ", counted(length(fitted), "new sample"),
      " had a maximum.\nThe data are too few for resampling. For an interval, use confint()."
    )
  }
}

fitted_estimates <- function(boot, warn = TRUE) {
  if (warn && boot$no_fit > length(boot$status) / 100) {
    warning(warningCondition(no_fit_note(boot$status), class = "fisherlik_warning"))
  }
  boot$estimates[boot$status %in% fit_statuses, , drop = FALSE]
}

no_fit_note <- function(status) {
  causes <- c(
    no_mle = "had no maximum", no_convergence = "did not settle", bad_input = "rounded out of range"
  )
  counts <- table(factor(status, names(causes)))
  paste0(
    "Of ", counted(length(status), "sample"), ", ",
    toString(paste(vapply(counts, format_count, ""), causes)[counts > 0]),
    ". The results use only the others."
  )
}

#' @rdname bootstrap_mle
#' @export
coef.fisherlik_bootstrap <- function(object, ...) {
  check_dots_empty(...)
  coef(object$fit)
}

#' @rdname bootstrap_mle
#' @export
vcov.fisherlik_bootstrap <- function(object, ...) {
  check_dots_empty(...)
  covariance <- stats::cov(fitted_estimates(object))
  diag(covariance)[is.nan(diag(covariance))] <- Inf
  with_aliased(covariance, object$fit, square = TRUE)
}

#' @rdname bootstrap_mle
#' @export
confint.fisherlik_bootstrap <- function(object, parm, level = 0.95, method = "bca", ...) {
  check_dots_empty(...)
  method <- check_choice(method, "method", c("bca", "percentile"))
  labelled_limits(object$fit, if (!missing(parm)) parm, level, function(places, level) {
    bootstrap_limits(object, places, level, method)
  })
}

bootstrap_limits <- function(boot, places, level, method, warn = TRUE) {
  fit <- check_method(boot$fit, "bootstrap")
  estimates <- fitted_estimates(boot, warn)
  influence <- if (method == "bca") influence_of(boot)
  limits <- vapply(places, function(j) {
    skew <- if (method == "bca") acceleration(influence, as.double(seq_along(fit$point) == j))
    # A correlation has no value in a sample where its spread is 0.
    values <- estimates[!is.na(estimates[, j]), j]
    percentile_limits(values, fit$coefficients[[j]], level, skew)
  }, numeric(2))
  limits[, on_boundary(fit)[places]] <- NA
  t(limits)
}

# Each observation's effect on the estimates, with weights that add up to the size of one sample.
influence_of <- function(boot) {
  fit <- boot$fit
  if (has_effects(fit)) {
    return(influence_of_samples(fit))
  }
  if (boot$type == "cases") {
    each <- core_scores(fit, TRUE)
    return(if (is_sampled(fit)) list(values = each$values * each$weights, weights = 1) else each)
  }
  sampler <- sampler_of(fit, "parametric")
  copies <- ceiling(min(2e4 / fit$nobs, 2e4 / NROW(response_in(sampler$fit))))
  many <- holding(sampler$fit, with_own_seed(sampler$draw(copies)))
  each <- core_scores(many, FALSE)
  covered <- !is.na(fit$std_error)
  values <- each$values * NA
  scaled <- sweep(each$values[, covered, drop = FALSE], 2, fit$std_error[covered], `*`)
  values[, covered] <- sweep(
    scaled %*% fit$correlation[covered, covered], 2, fit$std_error[covered], `*`
  )
  list(values = values, weights = each$weights / copies)
}

# A sixth of the skewness of the estimate's linear part, or 0 if it has none.
acceleration <- function(influence, gradient) {
  effects <- influence$values[, gradient != 0, drop = FALSE] %*% gradient[gradient != 0]
  effects <- effects / max(abs(effects))
  skew <- sum(influence$weights * effects^3) / sum(influence$weights * effects^2)^1.5 / 6
  if (is.finite(skew)) skew else 0
}

# With an acceleration, the BCa limits.
percentile_limits <- function(values, estimate, level, acceleration = NULL) {
  if ((length(values) + 1) * (1 - level) < 2 - 1e-9) {
    bad_input(
      counted(length(values), "sample"), " cannot reach the tails of a ", format_percent(level),
      " interval.\nUse more `replicates`, or a lower `level`."
    )
  }
  z <- stats::qnorm((1 + c(-1, 1) * level) / 2)
  if (!is.null(acceleration)) {
    # Rounding must not decide a tie.
    tied <- values == estimate | abs(values - estimate) < 1e-9 * stats::mad(
      values[is.finite(values)]
    )
    below <- (sum(values < estimate & !tied) + sum(tied) / 2 + 0.5) / (length(values) + 1)
    shifted <- stats::qnorm(below) + z
    z <- stats::qnorm(below) + shifted / pmax(1 - acceleration * shifted, 0)
  }
  stats::quantile(values, stats::pnorm(z), names = FALSE, type = 6)
}

# Limits for functions of the parameters, from the functions' values in each sample.
bootstrap_quantity_limits <- function(transform, parm, level, ...) {
  boot <- bootstrap_mle(check_method(transform$fit, "bootstrap"), ...)
  fit <- boot$fit
  estimates <- fitted_estimates(boot)
  influence <- influence_of(boot)
  t(vapply(parm, function(k) {
    quantity <- transform$quantities[[transform$owner[k]]]
    uses <- quantity$uses
    values_at <- nan_on_error(quantity_function(quantity, fit))
    value_at <- function(values) values_at(values)[transform$element[k]]
    values <- suppressWarnings(
      vapply(seq_len(nrow(estimates)), function(i) value_at(estimates[i, uses]), 0)
    )
    if (anyNA(values) || any(on_boundary(fit)[uses])) {
      return(c(NA_real_, NA_real_))
    }
    gradient <- numeric(length(fit$point))
    for (j in uses[!is.na(fit$std_error[uses])]) {
      step <- 1e-4 * fit$std_error[j] * (uses == j)
      gradient[j] <- (
        value_at(fit$coefficients[uses] + step) - value_at(fit$coefficients[uses] - step)
      ) / sum(step)
    }
    percentile_limits(values, transform$coefficients[[k]], level, acceleration(influence, gradient))
  }, numeric(2)))
}
