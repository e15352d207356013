#' Simulate from a fit
#'
#' Draws new samples from the fitted distribution, within the fit's `truncation`. Nothing is
#' censored, and nothing enters late. A regression gives one draw for each row that was fitted,
#' whatever its weight.
#'
#' @param object A fit from [fit_mle()].
#' @param nsim Whole number up to 1e7: how many samples.
#' @param seed Whole number or `NULL`. A seed is used for this call alone, and the random stream is
#'   put back afterwards.
#' @param n Whole number: the size of each sample, by default that of the data. `n * nsim` can be up
#'   to 1e9.
#' @param re.form Formula, `NA` or `NULL`, for [random effects][random-effects]: `NA` to draw new
#'   effects for each sample, `NULL` to keep the fitted ones, or a formula of the terms to keep.
#'   Smooths are always kept.
#' @param ... Must be empty.
#' @return A data frame with a column for each sample, and the attribute `seed` that [simulate()]
#'   describes.
#' @references Devroye, L. (1986) *Non-Uniform Random Variate Generation*. Springer.
#' @examples
#' simulate(fit_mle(precip, "weibull"), nsim = 2, seed = 1, n = 5)
#' @importFrom stats simulate
#' @export
simulate.fisherlik_fit <- function(object, nsim = 1, seed = NULL, n = NULL,
                                   re.form = NA, ...) { # nolint: object_name_linter.
  check_dots_empty(...)
  family_of(object, "object")
  nsim <- check_whole(nsim, "nsim", 1, 1e7)
  if (is_regression(object)) check_in_memory(object)
  if (has_effects(object) || !missing(re.form)) object <- conditioned(object, re.form, FALSE)
  if (is_regression(object) && !is.null(n)) {
    bad_input("`n` cannot be set for a regression, which draws once for each row.\nUse `nsim`.")
  }
  n <- or_else(n, or_else(nrow(object$model), max(1, round(object$nobs))))
  n <- check_whole(n, "n", 1, floor(1e9 / nsim))
  members <- member_drawer(object)
  draw <- function() {
    as_response(core_draw(members(), n, window_of(object)) + threshold_of(object), object)
  }
  with_seed(seed, function() {
    structure(
      replicate(nsim, draw(), FALSE),
      names = paste0("sim_", seq_len(nsim)), class = "data.frame",
      row.names = or_else(attr(object$model, "row.names"), .set_row_names(n))
    )
  })
}

# Draws take the form of a regression's response, as those of a glm() do.
as_response <- function(draws, fit) {
  y <- fit$model[[1]]
  if (has_levels(fit)) {
    y[match(fit$family$levels, as.character(y))][draws + 1]
  } else if (is.factor(y)) {
    factor(levels(y)[draws + 1], levels(y))
  } else if (NCOL(y) == 2 && !inherits(y, "Surv")) {
    `colnames<-`(cbind(draws, rowSums(y) - draws), colnames(y))
  } else {
    draws
  }
}
