#' Simulate from a fit
#'
#' Draws new samples from the fitted distribution, within the fit's `truncation`. Nothing is
#' censored, and nothing enters late.
#'
#' @param object A fit from [fit_mle()].
#' @param nsim Whole number: how many samples.
#' @param seed Whole number or `NULL`. A seed is used for this call alone, and the random stream is
#'   put back afterwards.
#' @param n Whole number: the size of each sample, by default that of the data. `n * nsim` can be up
#'   to 1e9.
#' @param ... Not used.
#' @return A data frame with a column for each sample, and the attribute `seed` that [simulate()]
#'   describes.
#' @examples
#' simulate(fit_mle(precip, "weibull"), nsim = 2, seed = 1, n = 5)
#' @importFrom stats simulate
#' @export
simulate.fisherlik_fit <- function(object, nsim = 1, seed = NULL, n = NULL, ...) {
  check_dots_empty(...)
  family_of(object, "object")
  nsim <- check_whole(nsim, "nsim", 1, 1e7)
  n <- check_whole(if (is.null(n)) max(1, round(object$nobs)) else n, "n", 1, floor(1e9 / nsim))
  with_seed(seed, function() {
    samples <- replicate(nsim, core_draw(member_of(object), n, window_of(object)), FALSE)
    list2DF(stats::setNames(samples, paste0("sim_", seq_len(nsim))))
  })
}

# Seeds the stream, and records the seed, as the methods of simulate() in stats do.
with_seed <- function(seed, draw) {
  if (!exists(".Random.seed", globalenv(), inherits = FALSE)) stats::runif(1)
  before <- globalenv()$.Random.seed
  if (is.null(seed)) {
    return(structure(draw(), seed = before))
  }
  set.seed(check_whole(seed, "seed", -.Machine$integer.max, .Machine$integer.max))
  on.exit(assign(".Random.seed", before, globalenv()))
  structure(draw(), seed = structure(seed, kind = as.list(RNGkind())))
}
