#' Fit a proportion from its counts
#'
#' The same fit as `fit_mle(y, "bernoulli")` for any sequence `y` with `s` ones among `n` values.
#' Its log-likelihood therefore has no binomial coefficient, and `nobs()` is `n`.
#'
#' @param s Whole number: the successes.
#' @param n Whole number up to 2^53 (about 9e15): the trials.
#' @return A `fisherlik_fit`, as from [fit_mle()], with the parameter `theta`.
#' @references Fisher, R. A. (1922) On the mathematical foundations of theoretical statistics.
#'   *Philosophical Transactions of the Royal Society A* 222, 309--368.
#' @examples
#' bernoulli_mle(830, 921)
#' bernoulli_mle(0, 20)
#' @export
bernoulli_mle <- function(s, n) {
  check_given(missing(s), "s", "the number of successes")
  check_given(missing(n), "n", "the number of trials, or use fit_mle(x, \"bernoulli\") on outcomes")
  n <- check_whole(n, "n", 1, 2^53)
  s <- check_whole(s, "s", 0, n)
  fit_mle.default(c(0, 1), "bernoulli", weights = c(n - s, s))
}
