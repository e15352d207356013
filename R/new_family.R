#' A family of your own
#'
#' Makes a family from a log density. It then does all that a built-in one does: censoring,
#' truncation, regression, quantiles, plots and the rest. Tails, quantiles and draws come from the
#' density. A fit is refused if the density does not integrate to 1.
#'
#' The function is traced, as in [fit_mle.function()], with every way through its `if` and
#' `ifelse()`, so its derivatives are exact. One that cannot be traced, such as another package's
#' compiled density, is called and differenced. That is slower, and gives about seven digits.
#' Printing the family says which. The support must not move with the parameters: for a threshold,
#' use [shifted()].
#'
#' @section A family by name:
#' If `family` is a name that is not built in, such as `"rayleigh"`, [fit_mle()] looks for
#' `drayleigh()` and `prayleigh()`. The parameters are those named in `start` and `fixed`, or else
#' the function's arguments. Their ranges and the support are found by trial. If that fails, give
#' `start` values at which the density is valid, or use `new_family()`.
#'
#' @param name String: what printouts call it.
#' @param log_density Function of a value and then the parameters.
#' @param parameters Named character vector of up to 20. Each is `"positive"`, `"real"`,
#'   `"probability"`, `"location"` (any number, in the data's units) or `"scale"` (positive, in the
#'   data's units). The first is a regression's main predictor. Positive ones have a log link.
#' @param support Two numbers: the least and the greatest value. By default all numbers, or for a
#'   `discrete` family 0 and up. A continuous value cannot be at an end of `c(0, Inf)` or `c(0, 1)`.
#' @param cdf Function like `log_density` that gives the probability of a value or less, or `NULL`.
#'   It makes censored fits quicker.
#' @param discrete Logical: are the values whole numbers?
#' @param start Named list of values at which the density is valid, or `NULL`. It is seldom needed.
#' @return A `fisherlik_family`: a plain list that survives [saveRDS()].
#' @examples
#' kumaraswamy <- new_family(
#'   "kumaraswamy", function(x, a, b) log(a * b) + (a - 1) * log(x) + (b - 1) * log1p(-x^a),
#'   parameters = c(a = "positive", b = "positive"), support = c(0, 1)
#' )
#' fit <- fit_mle(swiss$Examination / 100, kumaraswamy)
#' quantile(fit, 0.9)
#'
#' drayleigh <- function(x, sigma) x / sigma^2 * exp(-x^2 / (2 * sigma^2))
#' fit_mle(precip, "rayleigh")
#' @seealso [combinators], [families]
#' @export
new_family <- function(name, log_density, parameters, support = NULL, cdf = NULL, discrete = FALSE,
                       start = NULL) {
  check_given(missing(name), "name", "a name for the family")
  check_given(missing(log_density), "log_density", "a function of a value and the parameters")
  check_given(missing(parameters), "parameters", "each one's range, like c(a = \"positive\")")
  parameters <- check_roles(parameters)
  check_flag(discrete, "discrete")
  family <- new_description(
    "user", name = check_string(name, "name"), parameters = parameters, discrete = discrete,
    support = check_support(or_else(support, c(if (discrete) 0 else -Inf, Inf)), discrete),
    start = unname(check_values(start, "start", names(parameters))[names(parameters)]),
    log_density = own_copy(log_density, "log_density", names(parameters)),
    cdf = if (!is.null(cdf)) own_copy(cdf, "cdf", names(parameters))
  )
  core_check_values(list(family = family, fixed = check_values(start, "start", names(parameters))))
  family
}

most_parameters <- 20

check_roles <- function(parameters) {
  if (is.list(parameters)) parameters <- unlist(parameters)
  labels <- names(parameters)
  usable <- is.character(parameters) && length(labels) %in% seq_len(most_parameters)
  if (!usable || !all(nzchar(labels)) || anyNA(labels) || anyDuplicated(labels)) {
    bad_input(
      "`parameters` must give the range of each of 1 to ", most_parameters, " names.\n",
      "Write it like c(mu = \"location\", sigma = \"scale\")."
    )
  }
  vapply(
    parameters, check_choice, "", "parameters",
    c("positive", "real", "probability", "location", "scale")
  )
}

check_support <- function(support, discrete) {
  usable <- is.numeric(support) && length(support) == 2 && isTRUE(support[1] < support[2])
  if (!usable || (discrete && (support[1] < 0 || any(support != floor(support))))) {
    bad_input(
      "`support` must be two increasing ", if (discrete) "whole numbers, from 0 up" else "numbers",
      ".\nWrite it like c(0, Inf)."
    )
  }
  as.double(support)
}

# The function with its own copies of what it reads, so that a fit does not change when those do.
own_copy <- function(f, name, parameters) {
  arguments <- if (is.function(f)) names(formals(args(f)))
  if (length(arguments) == 0 || !("..." %in% arguments || all(parameters %in% arguments[-1]))) {
    bad_input(
      "`", name, "` must be a function of a value and then ", backticked(parameters),
      ".\nName its arguments as in `parameters`."
    )
  }
  enclosed(f, tracing = FALSE, done = list2env(list(for_worker = TRUE)))
}

user_family_note <- function(family) {
  reason <- forms_of(family)$log_density$untraced
  if (is.null(reason)) {
    "Derivatives are exact, from a record of the density."
  } else {
    paste0("Derivatives are finite differences. The density was not traced: ", reason, ".")
  }
}
