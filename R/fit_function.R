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
                             lower = NULL, upper = NULL, fixed = NULL, starts = 1, ...) {
  check_dots_empty(...)
  check_given(missing(start), "start", "a value for each parameter, like start = list(mu = 0)")
  starts <- check_whole(starts, "starts", 1, 1e4)
  likelihood <- new_likelihood(x, start, data, check_named(fixed, "fixed"))
  likelihood$bounds <- check_bounds(lower, upper, likelihood)
  tape <- record_tape(likelihood, likelihood$start)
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
  as_fit(c(found, list(fixed = as.list(fixed), likelihood = likelihood)), "fisherlik_written")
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

new_likelihood <- function(f, start, data, fixed) {
  if (is_source(data)) {
    bad_input("`data` is a source, and a log-likelihood function needs its data in memory.")
  }
  arguments <- names(formals(args(f)))
  whole <- if ("data" %in% arguments) list(data = data)
  data <- check_named(data, "data")
  data <- c(data, whole[!names(whole) %in% names(data)])
  unfilled <- setdiff(arguments, c(names(data), "..."))
  as_one_vector <- is.numeric(start) && length(arguments) &&
    (!any(names(start) %in% arguments) || (length(unfilled) == 1 && length(start) > 1))
  own_names <- if (as_one_vector && all(nzchar(names(start)))) names(start)
  if (as_one_vector) start <- stats::setNames(list(start), arguments[1])
  start <- check_named(start, "start")
  if (!"..." %in% arguments) check_value_names(names(start), "start", arguments)
  start <- start[!names(start) %in% names(fixed)]
  values <- check_start(start)
  names(values) <- make.unique(or_else(own_names, names(values)))
  elements <- setdiff(names(values), arguments)
  if (!"..." %in% arguments) check_value_names(names(fixed), "fixed", c(arguments, elements))
  held <- check_values(fixed[names(fixed) %in% elements], "fixed", elements)
  fixed <- fixed[!names(fixed) %in% elements]
  free <- check_start(as.list(values[!names(values) %in% names(held)]))

  # Held elements come after the estimated ones.
  places <- match(names(values), c(names(free), names(held)))
  positions <- Map(function(value, end) {
    structure(
      places[end - length(value) + seq_along(value)], names = names(value), dim = dim(value)
    )
  }, start, cumsum(lengths(start)))
  data <- data[!names(data) %in% c(names(start), names(fixed))]
  passed <- names(data) %in% arguments | "..." %in% arguments
  free_variables <- lapply(data[!names(data) %in% arguments], without_integer64)
  if (is_users_own(f)) f <- enclosed_function(f, FALSE, new.env(), free_variables)
  list(
    f = f, start = free, held = held, positions = positions,
    given = lapply(c(fixed, data[passed]), enclosed, tracing = FALSE)
  )
}

check_start <- function(start) {
  for (name in names(start)) {
    if (!is.numeric(start[[name]]) || length(start[[name]]) == 0 || !all(
      is.finite(start[[name]])
    )) {
      bad_input("`start$", name, "` must be finite numbers, not ", described(start[[name]]), ".")
    }
  }
  if (!sum(lengths(start)) %in% 1:1000) {
    bad_input("`start` has ", sum(lengths(start)), " values to estimate.\nGive from 1 to 1,000.")
  }
  vapply(unlist(lapply(start, c)), as.double, 0)
}

check_bounds <- function(lower, upper, likelihood) {
  start <- likelihood$start
  all <- names(c(start, likelihood$held))
  places <- c(likelihood$positions, as.list(stats::setNames(seq_along(all), all)))
  side <- function(given, name, bound) {
    bound <- rep(bound, length(all))
    if (is.numeric(given) && is.null(names(given)) && length(given) %in% c(1, length(all))) {
      given <- stats::setNames(rep_len(given, length(all)), all[unlist(likelihood$positions)])
    }
    given <- check_named(given, name)
    check_value_names(names(given), name, unique(c(names(places), names(likelihood$given))))
    for (label in intersect(names(given), names(places))) {
      value <- given[[label]]
      if (!is.numeric(value) || anyNA(value) || !length(value) %in% c(1, length(places[[label]]))) {
        bad_input("`", name, "` must give `", label, "` a number, not ", described(value), ".")
      }
      bound[places[[label]]] <- value
    }
    bound[seq_along(start)]
  }
  bounds <- cbind(side(lower, "lower", -Inf), side(upper, "upper", Inf))
  bad <- which(start < bounds[, 1] | start > bounds[, 2] | bounds[, 1] >= bounds[, 2])[1]
  if (!is.na(bad)) {
    bad_input(
      "`start` puts `", names(start)[bad], "` at ", start[bad], ", but `lower` and `upper` are ",
      bounds[bad, 1], " and ", bounds[bad, 2], ".\nStart between them, or use `fixed`."
    )
  }
  bounds
}

# Finds out whether the function can be traced, is finite at the start, and is finite at its bounds.
examined <- function(likelihood, tape) {
  start <- likelihood$start
  plain <- tryCatch(plain_terms(likelihood, start), error = function(e) {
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
    likelihood$untraced <- core_tape_fault(tape, likelihood, as.double(plain))
  }
  traced <- is.null(likelihood$untraced)
  if (!traced && !identical(terms_or_nan(likelihood, start), as.double(plain))) {
    bad_input("`x` gave two different values at `start`.\nDraw any random numbers outside it.")
  }
  check_finite_start(if (traced) taped else plain)

  finite_at <- function(bound, j) {
    values <- replace(start, j, bound)
    is.finite(bound) && (bound == start[j] || all(is.finite(terms_or_nan(likelihood, values))))
  }
  likelihood$reachable <- matrix(mapply(finite_at, likelihood$bounds, seq_along(start)), ncol = 2)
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
