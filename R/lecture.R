#' The Bernoulli likelihood
#'
#' The probability of one particular sequence of `n` trials that holds `s` successes,
#' \eqn{\theta^s (1 - \theta)^{n - s}}, and its logarithm. Both are exact at `theta = 0` and
#' `theta = 1`. The likelihood itself underflows for large `n`; [likelihood_curve()] does not.
#'
#' Arguments are recycled, and attributes kept, as by [dnorm()]. Also as there, a `theta` outside
#' its range gives `NaN` with a warning, so that an optimiser may step past the ends.
#'
#' @param theta Numeric vector: the probability of a success.
#' @param s Numeric vector: the number of successes.
#' @param n Numeric vector: the number of trials.
#' @return A numeric vector.
#' @seealso [bernoulli_mle()]
#' @references Fisher, R. A. (1922) On the mathematical foundations of theoretical statistics.
#'   *Philosophical Transactions of the Royal Society A* 222, 309--368.
#' @examples
#' bernoulli.likelihood(c(0.2, 0.75), s = 3, n = 4)
#' bernoulli.log.likelihood(0.9, s = 830, n = 921)
#' @export
bernoulli.likelihood <- function(theta, s, n) { # nolint: object_name_linter.
  bernoulli_values(theta, s, n, logged = FALSE)
}

#' @rdname bernoulli.likelihood
#' @export
bernoulli.log.likelihood <- function(theta, s, n) { # nolint: object_name_linter.
  bernoulli_values(theta, s, n, logged = TRUE)
}

#' The logit, its inverse, and the logistic density
#'
#' `logit()` gives the log odds \eqn{\log(\theta / (1 - \theta))}, and `anti.logit()` undoes it.
#' `anti.logit()` is also the distribution function of the standard logistic distribution, and
#' `standard.logistic.pdf()` is its density. All keep their digits near 1/2 and far into the tails,
#' and keep the attributes of their argument.
#'
#' @param theta Numeric vector of probabilities. Others give `NaN` with a warning.
#' @param eta Numeric vector of log odds.
#' @return A numeric vector.
#' @references McCullagh, P. and Nelder, J. A. (1989) *Generalized Linear Models*, second edition.
#'   Chapman and Hall.
#' @examples
#' logit(830 / 921)
#' anti.logit(c(-700, 0, 2))
#' standard.logistic.pdf(c(-800, 0))
#' @export
logit <- function(theta) core_logit(check_probabilities(theta))

#' @rdname logit
#' @export
anti.logit <- function(eta) { # nolint: object_name_linter.
  core_anti_logit(check_numbers(eta, "eta"))
}

#' @rdname logit
#' @export
standard.logistic.pdf <- function(eta) { # nolint: object_name_linter.
  core_logistic_density(check_numbers(eta, "eta"))
}

bernoulli_values <- function(theta, s, n, logged) {
  s <- check_numbers(s, "s")
  n <- check_numbers(n, "n")
  size <- if (length(s) && length(n)) max(length(s), length(n)) else 0
  successes <- rep_len(s, size)
  trials <- rep_len(n, size)
  bad <- which(successes < 0 | successes > trials | trials == Inf)[1]
  if (!is.na(bad)) {
    bad_input(
      "`s` must be from 0 to a finite `n`, but at position ", bad, " `s` is ", successes[bad],
      " and `n` is ", trials[bad], ".\nThe arguments are theta, then successes, then trials."
    )
  }
  core_bernoulli_likelihood(check_probabilities(theta), s, n, logged)
}

check_numbers <- function(value, name) {
  check_given(missing(value), name, "a numeric vector")
  if (!is.numeric(value) && !is.logical(value)) {
    bad_input("`", name, "` must be numeric, not ", described(value), ".\nUse as.numeric().")
  }
  without_integer64(value)
}

check_probabilities <- function(theta) {
  theta <- check_numbers(theta, "theta")
  if (any(theta < 0 | theta > 1, na.rm = TRUE)) {
    warning(warningCondition(
      "NaNs produced: `theta` must be from 0 to 1.",
      class = "fisherlik_out_of_range", call = user_call()
    ))
  }
  theta
}
