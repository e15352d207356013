#' Fit a log-likelihood that you wrote
#'
#' Maximises a plain R function, and returns the same kind of fit as a built-in family does. The
#' function is recorded once and replayed in C++ with exact derivatives. No compiler is needed.
#'
#' @section What is traced:
#' * **Arithmetic:** operators, comparisons and the Math group, but not rounding to digits;
#'   `lbeta()`, `lchoose()`, `factorial()`, `atan2()`, `besselI()`, `besselK()`, `pmin()`, `pmax()`,
#'   `ifelse()`.
#' * **Vectors and arrays:** indexing, and assignment into elements, rows and triangles; `c()`,
#'   `rep()`, `cbind()`, `matrix()`, `array()`, `diag()`, `t()`, `head()`, `diff()`, `sweep()`,
#'   `sort()`, `filter()` and their like.
#' * **Summaries:** `sum()`, `mean()`, `prod()`, `min()`, `max()`, `sd()`, `rowSums()`,
#'   `colMeans()`, `rowsum()`, `tapply()`, `ave()` and `apply()`, also with `na.rm`.
#' * **Matrices:** `%*%`, also with the Matrix package's; `crossprod()`, `outer()`, `kronecker()`,
#'   `solve()`, `chol()`, `chol2inv()`, `backsolve()`, `det()`, `determinant()`, `mahalanobis()`,
#'   `lm.fit()`, and `expm()` of Matrix or expm. `eigen()` is traced if its values are real and
#'   distinct. Otherwise it and `polyroot()` may only decide a branch. Not `svd()` or `qr()`.
#' * **Distributions:** `d*` and `p*` for binom, geom, nbinom and pois; `q*` too for beta, cauchy,
#'   chisq, exp, gamma, lnorm, logis, norm, t, unif and weibull; `dmultinom()`; `mvtnorm::pmvnorm()`
#'   in two dimensions; and the five functions around [logit()]. Counts must be data, and `pbinom()`
#'   takes one `size`.
#' * **`integrate()`**, whose limits may be parameters too.
#' * **Code:** your own helpers, loops, branches, `sapply()`, `Reduce()` and `do.call()`; and
#'   another package's function if it is plain R, as `mvtnorm::dmvnorm()` and `dmvt()` are. Keep
#'   what depends on the parameters out of data frames.
#'
#' A loop is recorded in time and memory proportional to its length. When an `if` changes its answer
#' the function is recorded again. A comparison in `ifelse()`, as a factor, or in `x[x < 0] <- 0`
#' needs no new record. The log of a density, of a product of densities or of a mixture does not
#' underflow.
#'
#' The record is compared with a plain call of the function at the start, at the answer and at each
#' limit, and `logLik()` is what the function returns. The exception is a term that underflows in R,
#' for which each step of the record is compared with R's instead. A recorded integral has about ten
#' digits, and R's must agree to four: give it `abs.tol = 0` if its value is small.
#'
#' Where the two differ, the function itself is used, with finite differences, which take about as
#' many calls as [optim()] does. So it is for code that cannot be traced, for numbers of a class
#' with arithmetic of its own (`ts` is traced), and for a record of over 5,000,000 operations or 4
#' GB. `summary()` says which was used, and which call stopped the record.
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
#' @param start Named list of numeric start values, up to 1,000 in all beside those in `random`. If
#'   no name is an argument, the function gets the list as its first, as with RTMB. Or a numeric
#'   vector, for a function whose first argument is all the parameters, as with [optim()].
#' @param data Named list or data frame, or `NULL`. The function sees its entries by name, and
#'   all of it if it has an argument `data`. Give extra arguments here, not in `...`.
#' @param lower,upper Named vectors or lists of bounds, or `NULL`. A name is a parameter, or one
#'   element such as `beta2`.
#' @param fixed Named list of arguments, or of single elements such as `beta2`, to hold at given
#'   values, or `NULL`.
#' @param starts Whole number up to 10,000: how many starts to try.
#' @param weights Numeric vector with one for each term, or `NULL`. It may name a column of `data`.
#'   A term of weight 0 is ignored.
#' @param weight_type String, or `NULL`: what `weights` mean, as in [fit_mle()].
#' @param random Character vector, or `NULL`: the names in `start` that are
#'   [latent variables][latent-variables], to be integrated out.
#' @param integration String: `"auto"`, or `"laplace"` to force that approximation on `random`.
#' @param ... Must be empty.
#' @return A `fisherlik_fit`, as from [fit_mle()], which [update()] can fit again with other
#'   arguments. Its `nobs()` is the number of terms or their weight, or `NA` if the function returns
#'   their sum. What needs a distribution, such as `simulate()`, is refused.
#' @references Griewank, A. and Walther, A. (2008) *Evaluating Derivatives*, second edition. SIAM.
#' @examples
#' fit_mle(function(mu, sigma) dnorm(precip, mu, sigma, log = TRUE),
#'   start = list(mu = 20, sigma = 5), lower = c(sigma = 0)
#' )
#' logistic <- function(beta, am, wt) dbinom(am, 1, plogis(beta[1] + beta[2] * wt), log = TRUE)
#' fit <- fit_mle(logistic, start = list(beta = c(0, 0)), data = mtcars)
#' transform(fit, even_odds = -beta[1] / beta[2])
#' kicks <- function(p) dpois(0:4, p$rate, log = TRUE)
#' fit_mle(kicks, list(rate = 1), weights = c(109, 65, 22, 3, 1))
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
  if (is.character(weights) && isTRUE(weights %in% names(data))) weights <- data[[weights]]
  likelihood <- new_likelihood(x, start, data, check_named(fixed, "fixed"), random)
  likelihood$latent <- with_latent_options(
    likelihood$latent, integration, !missing(integration), weights
  )
  weighting <- term_weights(weights, weight_type)
  likelihood$weights <- weighting$weights
  likelihood$bounds <- check_bounds(lower, upper, likelihood)
  tape <- record_tape(likelihood, inputs_at(likelihood))
  on.exit(if (!is.character(tape)) core_tape_release(tape))
  check_logged(tape, "x")
  likelihood <- examined(likelihood, tape)

  first_tape <- if (is.null(likelihood$untraced)) tape
  found <- core_fit_user(list(likelihood = likelihood, tape = first_tape), starts)
  if (!is.null(found$untraced)) {
    likelihood$untraced <- or_else(attr(tape, "slopeless"), found$untraced)
  }
  found$untraced <- NULL

  if (found$status == "boundary" && all(is.na(found$std_error))) warn_if_negated(likelihood)
  names(found$coefficients) <- names(likelihood$start)
  found$maxima <- list2DF(stats::setNames(
    lapply(seq_len(ncol(found$maxima)), function(j) found$maxima[, j]),
    c(names(likelihood$start), "loglik")
  ))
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
    caution(
      "every estimate is on a bound, and `x` has a minimum between the bounds.\n",
      "If it is a negative log-likelihood, drop the minus sign."
    )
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
      if (!is.null(likelihood$list_name)) {
        paste0(
          "\nIt has no argument `", likelihood$in_list[1], "`, so `", likelihood$list_name,
          "` was given all of `start` as a list."
        )
      },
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

  bounds <- likelihood$bounds
  likelihood$reachable <- is.finite(bounds)
  for (k in which(likelihood$reachable & bounds != unname(likelihood$start))) {
    values <- replace(start, row(bounds)[k], bounds[k])
    likelihood$reachable[k] <- all(is.finite(terms_or_nan(likelihood, values)))
  }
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
