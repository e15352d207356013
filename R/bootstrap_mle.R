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
#' Right censoring is imitated from its Kaplan-Meier estimate, and late entries are kept. Other
#' censoring, and a log-likelihood function, allow only `"cases"`. A function's terms must be
#' independent, and are refitted without threads.
#'
#' The bootstrap does not hold for an estimate on the boundary, so its standard error and limits are
#' `NA`. Limits for the ends of `"unif"` are refused.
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
  if (warn && boot$no_fit > length(boot$status) / 100) caution(no_fit_note(boot$status))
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
  edge <- on_boundary(object$fit)
  covariance[edge, ] <- covariance[, edge] <- NA
  with_aliased(covariance, object$fit, square = TRUE)
}
