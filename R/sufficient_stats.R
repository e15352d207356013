#' Reduce data to sufficient statistics
#'
#' The likelihood of some families depends on the data only through a few numbers. They give the
#' same fit and the same intervals as the data do, and `c()` merges those of separate batches. They
#' are stored centred, so data like `1e9 + noise` keep their digits.
#'
#' @inheritParams fit_mle
#' @param x The data, as for [fit_mle()]. In `print()`, the result of `sufficient_stats()`.
#' @param family String: `"bernoulli"`, `"binom"`, `"pois"`, `"geom"`, `"norm"`, `"lnorm"`, `"exp"`,
#'   `"gamma"`, `"beta"` or `"unif"`.
#' @param weight_type String: `"frequency"` for `weights` that are not whole, or `NULL`.
#' @param fixed Named list or `NULL`: `size` for `"binom"`, and any parameters for the fit to hold.
#' @param ... In `c()`, sufficient statistics of one family.
#' @return A `fisherlik_stats`: a small plain list that survives [saveRDS()]. Give it to
#'   [fit_mle()].
#' @references Chan, T. F., Golub, G. H. and LeVeque, R. J. (1983) Algorithms for computing the
#'   sample variance. *The American Statistician* 37, 242--247.
#' @examples
#' first <- sufficient_stats(precip[1:30], "gamma")
#' second <- sufficient_stats(precip[31:70], "gamma")
#' c(first, second)
#' fit_mle(c(first, second))
#' @export
sufficient_stats <- function(x, family, weights = NULL, fixed = NULL,
                             na.rm = FALSE, weight_type = NULL) { # nolint: object_name_linter.
  check_given(missing(x), "x", "the data to summarise")
  family <- check_family(if (!missing(family)) family)
  if (or_else(family$reduction, "none") == "none" || inherits(x, "Surv")) {
    bad_input(
      "fisherlik keeps no sufficient statistics for ",
      if (inherits(x, "Surv")) "censored `x`" else paste("the", family$name, "`family`"),
      ".\nGive the data to fit_mle()."
    )
  }
  stats <- list(format = saved_format, family = family$name, fixed = check_fixed(fixed, family))
  weight_type <- check_weight_type(weight_type, !is.null(weights), "sufficient statistics")
  stats$summary <- if (is_source(x)) {
    reading <- column_reading(x, stats, weights, weight_type, na.rm)
    tryCatch(
      summary_of_source(x, reading), fisherlik_censored = function(e) bad_input(conditionMessage(e))
    )
  } else {
    core_summarise(
      stats, check_frequencies(as_observations(x, family, weights, na.rm), weight_type)
    )
  }
  structure(stats, class = "fisherlik_stats")
}

#' @rdname sufficient_stats
#' @export
c.fisherlik_stats <- function(...) {
  parts <- Filter(Negate(is.null), list(...))
  merged <- parts[[1]]
  for (i in seq_along(parts)) {
    if (!inherits(parts[[i]], "fisherlik_stats")) {
      bad_input(
        "argument ", i, " is ", described(parts[[i]]), ", not sufficient statistics.\n",
        "Pass it through sufficient_stats() first."
      )
    }
    check_saved(parts[[i]], paste0("..", i))
    if (parts[[i]]$family != merged$family || !identical(parts[[i]]$fixed, merged$fixed)) {
      bad_input(
        "argument ", i, " has another `family` or `fixed` than the first.\n",
        "Summarise every batch for the same model."
      )
    }
  }
  merged$summary <- core_merge(merged, lapply(parts, `[[`, "summary"))
  merged
}

#' @rdname sufficient_stats
#' @export
print.fisherlik_stats <- function(x, ...) {
  check_dots_empty(...)
  family <- facts_of(x$family)
  summary <- summary_fields(x)
  cat(
    family$title, " sufficient statistics of ", counted(summary$n, "observation"), "\n\n", sep = ""
  )
  print(familiar_statistics(family, summary))
  invisible(x)
}

summary_fields <- function(stats) {
  fields <- c("n", "origin", "offset", "spread", "total", "min", "max")
  stats::setNames(as.list(stats$summary), fields)
}

# The textbook's statistics, from the centred ones that are stored.
familiar_statistics <- function(family, summary) {
  centre <- summary$origin + summary$offset
  switch(family$name,
    norm = c(mean = centre, variance = summary$spread^2),
    exp = c(mean = centre),
    unif = c(min = summary$min, max = summary$max),
    lnorm = c(mean_log = log(summary$origin) + summary$offset, variance_log = summary$spread^2),
    gamma = c(
      mean = summary$origin * exp(summary$offset),
      mean_log = log(summary$origin) + summary$offset - summary$spread
    ),
    beta = {
      log_odds <- c(mean_log = 1, mean_log1m = -1) * (logit(summary$origin) + summary$offset)
      stats::plogis(log_odds, log.p = TRUE) - summary$spread
    },
    c(sum = summary$total)
  )
}
