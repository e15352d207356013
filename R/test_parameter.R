#' Test the value of a parameter
#'
#' The other parameters take their best values under the hypothesis. Several parameters can be
#' tested at once. Each test rejects exactly the values that the matching
#' [interval][confint.fisherlik_fit] leaves out, except at the end of a parameter's range: there the
#' likelihood-ratio and score tests are one-sided, and their p-values allow for that.
#'
#' The score test uses the expected information. Censored data and log-likelihood functions have
#' none, so they use the sum of squares of the observations' scores under the hypothesis.
#'
#' @param fit A fit from [fit_mle()].
#' @param ... Numbers, each named for its parameter: the hypothesis.
#' @param method String: `"lr"` for the likelihood ratio, `"score"`, `"wald"`, or for one parameter
#'   `"rstar"`.
#' @param alternative String: `"two.sided"`, or for one parameter `"less"` or `"greater"`.
#' @return An `htest`.
#' @references Buse, A. (1982) The likelihood ratio, Wald, and Lagrange multiplier tests: an
#'   expository note. *The American Statistician* 36, 153--157.
#'
#'   Brazzale, A. R., Davison, A. C. and Reid, N. (2007) *Applied Asymptotics*. Cambridge University
#'   Press.
#' @examples
#' test_parameter(bernoulli_mle(830, 921), theta = 0.88)
#' test_parameter(fit_mle(precip, "weibull"), shape = 2, method = "rstar", alternative = "greater")
#' @export
test_parameter <- function(fit, ..., method = "lr", alternative = "two.sided") {
  name <- substr(deparse1(substitute(fit), nlines = 1), 1, 80)
  method <- check_choice(method, "method", c("lr", "score", "wald", "rstar"))
  alternative <- check_choice(alternative, "alternative", c("two.sided", "less", "greater"))
  check_test_call(fit, ...names(), ...length(), method)
  null <- check_hypothesis(list(...), fit)
  places <- match(names(null), names(fit$coefficients))
  if (length(null) > 1 && (method == "rstar" || alternative != "two.sided")) {
    bad_input("r* and a one-sided `alternative` are for one parameter.\nTest one at a time.")
  }
  edge <- null_on_edge(fit, null, method)
  expected <- !is_written(fit) && !inherits(or_else(response_in(fit), fit$pilot$x), "Surv")
  root <- if (method == "wald") {
    wald_root(fit, null, places)
  } else if (method == "lr") {
    at <- function(values) core_test(fit, places, values, method, expected)
    with_limits_at_bounds(fit, null, at, function(root) root^2 / 2)
  } else {
    core_test(fit, places, null, method, expected)
  }
  # The core has allowed for sampling weights in the test of one parameter.
  correction <- design_correction(
    fit, if (method == "lr" && length(null) > 1) places else integer()
  )
  root <- root / sqrt(correction[["effect"]])
  if (is.na(root)) {
    refuse(
      "no_convergence", "the ", method, " statistic cannot be found at ", format_values(null),
      ", which is far from the estimate.\nUse confint() to see which values the data allow."
    )
  }
  titles <- c(
    lr = if (isTRUE(fit$firth)) "Penalised likelihood-ratio test" else "Likelihood-ratio test",
    score = paste0("Score test", if (!expected) ", with empirical information"),
    wald = "Wald test", rstar = "Modified likelihood root test"
  )
  df <- degrees_of_test(fit, null, method)
  signed <- method == "rstar" || alternative != "two.sided"
  structure(
    list(
      statistic = if (signed) c(z = root) else c("X-squared" = root^2),
      parameter = if (!signed) c(df = df),
      p.value = switch(alternative,
        two.sided = ratio_p_value(root^2, df, edge, correction[["unevenness"]]),
        stats::pnorm(root, lower.tail = alternative == "less")
      ),
      estimate = fit$coefficients[places], null.value = null, alternative = alternative,
      method = paste0(
        titles[[method]], if (edge) ", on the boundary",
        if (is_sampled(fit)) ", adjusted for sampling weights"
      ),
      data.name = name
    ),
    class = c("fisherlik_test", "htest")
  )
}

# The values are not evaluated yet, because `theta == 0.5` would fail.
check_test_call <- function(fit, labels, count, method) {
  unnamed <- sum(nzchar(labels) & !is.na(labels)) < count
  if (!missing(fit) && is.numeric(fit) && unnamed) {
    bad_input("`fit` is a number.\nIf a parameter is called `f`, name the fit too, with fit = .")
  }
  check_method(check_fit(fit), method)
  if (unnamed) {
    bad_input(
      "each value in `...` needs its parameter's name.\nWrite it like ",
      names(fit$coefficients)[1], " = 0.5, with one equals sign."
    )
  }
}

check_hypothesis <- function(values, fit) {
  names <- names(fit$coefficients)
  vectors <- estimated_positions(fit)
  for (name in setdiff(intersect(names(values), names(vectors)), names)) {
    if (length(values[[name]]) %in% c(1, length(vectors[[name]]))) {
      values[names[vectors[[name]]]] <- as.list(values[[name]])
      values[[name]] <- NULL
    }
  }
  if (length(values) == 0) {
    bad_input("there is no hypothesis.\nGive a value for one of ", backticked(names), ".")
  }
  null <- check_values(values, "...", names)
  ranges <- ranges_of(fit)[match(names(null), names), , drop = FALSE]
  bad <- which(null < ranges[, 1] | null > ranges[, 2])[1]
  if (!is.na(bad)) {
    bad_input(
      "`", names(null)[bad], "` cannot be ", null[bad], ".\nGive a value from ", ranges[bad, 1],
      " to ",
      ranges[bad, 2], "."
    )
  }
  null
}

wald_root <- function(fit, null, places) {
  z <- (fit$coefficients[places] - null) / fit$std_error[places]
  if (anyNA(z)) {
    bad_input(
      "a Wald test needs a standard error, and `", names(null)[is.na(z)][1], "` has none.\n",
      "Use `method` \"lr\"."
    )
  }
  if (length(z) == 1) z[[1]] else sqrt(sum(z * solve(fit$correlation[places, places], z, tol = 0)))
}

# The core turns the root for a single end of the support into a Normal score.
degrees_of_test <- function(fit, null, method) {
  length(null) + if (method == "lr" && length(null) > 1) count_ends(fit, names(null)) else 0L
}
