#' Fit a log-likelihood that you wrote
#'
#' Maximises a plain R function, and returns the same kind of fit as a built-in family does. The
#' function is recorded once and replayed in C++ with exact derivatives. No compiler is needed.
#'
#' @section What is traced:
#' * Arithmetic and comparisons; the Math group except `digamma()`, `trigamma()`, `round()` and
#'   `signif()`; `lbeta()`, `lchoose()`, `sum()`, `mean()`, `prod()`, `min()`, `max()`, `pmin()`,
#'   `pmax()`, `ifelse()`, `rowSums()`, `outer()` and `%*%`.
#' * Indexing and assignment, `c()`, `rep()`, `cbind()` and `matrix()`.
#' * R's `d*` and `p*` functions for the [families], and the five functions around [logit()] and
#'   [bernoulli.likelihood()].
#' * Your own helpers, loops, `sapply()`, `apply()` and branches. When a comparison changes its
#'   answer the function is recorded again.
#'
#' The log of a density, of a product of densities or of a mixture does not underflow.
#'
#' The record is compared with a plain call of the function at the start, at the answer and at each
#' limit, and `logLik()` is what the function returns. The exception is a term that underflows in R,
#' for which each step of the record is compared with R's instead.
#'
#' Where the two differ, the function itself is used, with extrapolated finite differences, which
#' are slower. So it is for code that cannot be traced, for numbers of a class other than `ts` or
#' `table`, and for a record of over 300,000 operations or 8 GB. `summary()` says which was used,
#' and why.
#'
#' @section The search:
#' The fit is the maximum reached from `start`. If that leads nowhere, a few points around it are
#' tried before the cause is reported. With `starts`, the fit is the highest maximum found, and its
#' element `maxima` lists them all. No random numbers are used. If a profile later meets a higher
#' value, [confint()][confint.fisherlik_fit] stops and says where.
#'
#' A peak on a kink in one parameter, as a median or a change point is, gives the status
#' `"nonregular"` and no standard errors. So does a maximum at the edge of where the function is
#' finite. The level of a profile interval is then only nominal.
#'
#' If the function is unbounded at a spike, as a mixture's or a threshold's is, the fit is a regular
#' peak on more than five rows, if the search finds one. Otherwise the refusal says where the spike
#' is.
#'
#' The fit keeps its own copy of the variables that the function names, so it does not change when
#' they do, and `<<-` in the function does not reach them.
#'
#' @param x A function that returns the log-likelihood, not its negative: one term for each
#'   observation, or their sum. Its arguments are the parameters, which may be vectors, and any
#'   entries of `data`.
#' @param start Named list of numeric start values, up to 1,000 in all. Or a numeric vector, for a
#'   function whose first argument is all the parameters, as with [optim()].
#' @param data Named list or data frame, or `NULL`. The function sees its entries by name, and
#'   all of it if it has an argument `data`. Give extra arguments here, not in `...`.
#' @param lower,upper Named vectors or lists of bounds, or `NULL`. A name is a parameter, or one
#'   element such as `beta2`.
#' @param fixed Named list of arguments, or of single elements such as `beta2`, to hold at given
#'   values, or `NULL`.
#' @param starts Whole number up to 10,000: how many starts to try.
#' @param ... Must be empty.
#' @return A `fisherlik_fit`, as from [fit_mle()]. Its `nobs()` is the number of terms, or `NA` if
#'   the function returns their sum. What needs a distribution, such as `simulate()`, is refused.
#' @references Griewank, A. and Walther, A. (2008) *Evaluating Derivatives*, second edition. SIAM.
#' @examples
#' fit_mle(function(mu, sigma) dnorm(precip, mu, sigma, log = TRUE),
#'   start = list(mu = 20, sigma = 5), lower = c(sigma = 0)
#' )
#' logistic <- function(beta, am, wt) dbinom(am, 1, plogis(beta[1] + beta[2] * wt), log = TRUE)
#' fit <- fit_mle(logistic, start = list(beta = c(0, 0)), data = mtcars)
#' transform(fit, even_odds = -beta[1] / beta[2])
#' @export
fit_mle.function <- function(x, start, data = NULL, # nolint: object_name_linter.
                             lower = NULL, upper = NULL, fixed = NULL, starts = 1, weights = NULL,
                             weight_type = NULL, random = NULL, integration = "auto", ...) {
  check_dots_empty(...)
  check_given(missing(start), "start", "a value for each parameter, like start = list(mu = 0)")
  starts <- check_whole(starts, "starts", 1, 1e4)
  if (is.list(data) && any(all.vars(substitute(weights)) %in% names(data))) {
    weights <- eval(substitute(weights), data, parent.frame())
  }
  likelihood <- new_likelihood(x, start, data, check_named(fixed, "fixed"), random)
  likelihood$latent <- with_latent_options(likelihood$latent, integration, !missing(integration), weights)
  weighting <- term_weights(weights, weight_type)
  likelihood$weights <- weighting$weights
  likelihood$bounds <- check_bounds(lower, upper, likelihood)
  tape <- record_tape(likelihood, inputs_at(likelihood))
  on.exit(if (!is.character(tape)) core_tape_release(tape))
  check_logged(tape, "x")
  likelihood <- examined(likelihood, tape)

  first_tape <- if (is.null(likelihood$untraced)) tape
  found <- core_fit_user(list(likelihood = likelihood, tape = first_tape), starts)
  likelihood$untraced <- or_else(likelihood$untraced, found$untraced)
  found$untraced <- NULL

  if (found$status == "boundary" && all(is.na(found$std_error))) warn_if_negated(likelihood)
  names(found$coefficients) <- names(likelihood$start)
  found$maxima <- stats::setNames(as.data.frame(found$maxima), c(names(likelihood$start), "loglik"))
  if (!is.null(weights)) found$nobs <- sum(likelihood$weights)
  call <- `[[<-`(match.call(), 1, quote(fisherlik::fit_mle))
  fit <- as_fit(
    c(found, list(fixed = as.list(fixed), likelihood = likelihood, call = call)),
    c(if (!is.null(random)) "fisherlik_latent", "fisherlik_written")
  )
  if (is.null(weighting$scale)) fit else with_sandwich_errors(fit, weighting$scale)
}

inputs_at <- function(likelihood, values = likelihood$start, latent = likelihood$latent$start) {
  c(unname(values), latent)
}

# Finite bounds give a negative log-likelihood a maximum, in one of their corners.
warn_if_negated <- function(likelihood) {
  if (core_has_minimum(list(likelihood = likelihood))) {
    warning(warningCondition(
      paste0(
        "every estimate is on a bound, and `x` has a minimum between the bounds.\n",
        "If it is a negative log-likelihood, drop the minus sign."
      ),
      class = "fisherlik_warning", call = user_call()
    ))
  }
}

check_named <- function(values, name) {
  labels <- names(values)
  listable <- is.list(values) || is.numeric(values)
  named <- !is.null(labels) && all(nzchar(labels)) && !anyDuplicated(labels)
  if (length(values) && !(listable && named)) {
    bad_input(
      "`", name, "` must be a list whose entries have different names, not ", described(values),
      ".\nWrite it like list(a = 1, b = 2)."
    )
  }
  as.list(values)
}

# Finds out whether the function can be traced, is finite at the start, and is finite at its bounds.
examined <- function(likelihood, tape) {
  start <- inputs_at(likelihood)
  plain <- tryCatch(plain_terms(likelihood, start), error = function(e) {
    if (inherits(e, "fisherlik_error")) stop(e)
    bad_input(
      "`x` failed at `start`: ", conditionMessage(e),
      "\nCheck its arguments against `start` and `data`."
    )
  })
  if (!is.numeric(plain) || length(plain) == 0) {
    bad_input(
      "`x` returned ", described(plain), ".\nIt must return the log-likelihood, as numbers."
    )
  }
  if (is.character(tape)) {
    likelihood$untraced <- tape
  } else {
    taped <- core_tape_terms(tape, start)
    likelihood$untraced <- core_tape_fault(tape, likelihood, start, as.double(plain))
  }
  traced <- is.null(likelihood$untraced)
  if (!traced && !identical(terms_or_nan(likelihood, start), as.double(plain))) {
    bad_input("`x` gave two different values at `start`.\nDraw any random numbers outside it.")
  }
  check_finite_start(if (traced) taped else plain)
  if (!traced && !is.null(likelihood$latent)) {
    bad_input(untraced_latent_message(likelihood$untraced))
  }

  finite_at <- function(bound, j) {
    values <- replace(start, j, bound)
    is.finite(bound) && (bound == start[j] || all(is.finite(terms_or_nan(likelihood, values))))
  }
  bounds <- likelihood$bounds
  likelihood$reachable <- matrix(mapply(finite_at, bounds, row(bounds)), ncol = 2)
  likelihood
}

check_finite_start <- function(terms) {
  bad <- which(!is.finite(terms))
  if (length(bad)) {
    bad_input(
      "the log-likelihood is not finite at `start`: ",
      if (length(terms) > 1) paste("term", bad[1]) else "it", " is ", terms[bad[1]],
      if (length(bad) > 1) paste0(" (", length(bad), " such terms)"),
      ".\nChoose a `start` at which all the data are possible, and check them for NA."
    )
  }
}
