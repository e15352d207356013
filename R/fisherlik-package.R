#' @section Outcomes:
#' A fit has one of three statuses, which [mle_status()] reports. Otherwise the call stops with an
#' error whose class says why:
#'
#' * `fisherlik_no_mle`: the likelihood has no maximum. The message gives the cause and a remedy.
#' * `fisherlik_bad_input`: an argument is not valid. The message gives the first bad value.
#'
#' If a search runs out of steps the class is `fisherlik_no_convergence`, which makes no claim
#' about whether a maximum exists. All three also have the class `fisherlik_error`.
#'
#' @section Options:
#' * `fisherlik.threads`: the number of threads, from 1 to 256 and 2 by default. It never changes a
#'   result. A forked process, as in [parallel::mclapply()], uses one.
#' * `fisherlik.avx2`: `FALSE` uses the two-lane kernels instead. Results agree to rounding error.
#'
#' @references Fisher, R. A. (1922) On the mathematical foundations of theoretical statistics.
#'   *Philosophical Transactions of the Royal Society A* 222, 309--368.
#' @keywords internal
#' @useDynLib fisherlik, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom stats coef confint logLik nobs vcov
"_PACKAGE"
