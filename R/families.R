#' The built-in families
#'
#' Names and parameters are those of R's `d*` functions, where R has one.
#'
#' | family | parameters | values | exact interval |
#' |---|---|---|---|
#' | `"bernoulli"` | `theta` | 0 or 1 | Clopper-Pearson |
#' | `"binom"` | `prob`, with `size` in `fixed` | 0 to `size` | Clopper-Pearson |
#' | `"pois"` | `lambda` | 0, 1, 2, ... | Garwood |
#' | `"geom"` | `prob` | 0, 1, 2, ... | negative binomial tails |
#' | `"nbinom"` | `size`, `mu` | 0, 1, 2, ... | |
#' | `"zipois"` | `lambda`, `zero_prob` | 0, 1, 2, ... | |
#' | `"norm"` | `mean`, `sd` | any | t and chi-squared |
#' | `"lnorm"` | `meanlog`, `sdlog` | above 0 | t and chi-squared |
#' | `"exp"` | `rate` | 0 or more | chi-squared |
#' | `"gamma"` | `shape`, `rate` | above 0 | for `rate`, with `shape` fixed |
#' | `"beta"` | `shape1`, `shape2` | between 0 and 1 | |
#' | `"weibull"` | `shape`, `scale` | above 0 | |
#' | `"logis"`, `"cauchy"` | `location`, `scale` | any | |
#' | `"laplace"`, `"gumbel"` | `location`, `scale` | any | |
#' | `"t"` | `location`, `scale`, `df` | any | |
#' | `"gev"` | `location`, `scale`, `shape` | any | |
#' | `"gpd"` | `scale`, `shape` | 0 or more | |
#' | `"unif"` | `min`, `max` | any | from the extremes |
#'
#' The estimate of `sd` divides by n, not by n - 1. Counts can be as large as 2^53. Exact
#' intervals need data that are neither censored nor truncated.
#'
#' `"zipois"` is 0 with probability `zero_prob`, and otherwise Poisson. With
#' \eqn{z = (x - location) / scale}, the density of `"laplace"` is proportional to \eqn{e^{-|z|}},
#' and `"gumbel"` has \eqn{F = \exp(-e^{-z})}. `"gev"` has
#' \eqn{F = \exp(-(1 + shape \, z)^{-1/shape})}, and `"gpd"`, for excesses over a threshold, has
#' \eqn{1 - F = (1 + shape \, x / scale)^{-1/shape}}. A positive `shape` means a heavy tail.
#'
#' @section Limits on the boundary:
#' `"nbinom"` is the Poisson at `size = Inf`, `"t"` is the Normal at `df = Inf`, and `"zipois"` is
#' the Poisson at `zero_prob = 0`. A fit returns the limit itself when that is best.
#'
#' @section Several maxima:
#' The likelihoods of `"cauchy"`, `"t"`, `"gev"` and `"gpd"` can have several peaks, and the fit is
#' the highest regular one. The last three are also unbounded in a degenerate corner: as the mass
#' piles up on one observation, or for a `shape` below -1. So is `"cauchy"` with late entry. That
#' corner is never the fit, and data with no other peak have no maximum. A profile interval is the
#' stretch around the fitted peak.
#'
#' @section Fits that are not regular:
#' `"unif"` has no standard errors, nor have `"gev"` and `"gpd"` when `shape` is -1/2 or less, and
#' there the level of their profile intervals is only nominal. `"laplace"` has none for its
#' location, which is the median, or for either parameter if the data are censored or truncated.
#'
#' @references Coles, S. (2001) *An Introduction to Statistical Modeling of Extreme Values*.
#'   Springer.
#'
#'   Smith, R. L. (1985) Maximum likelihood estimation in a class of nonregular cases.
#'   *Biometrika* 72, 67--90.
#'
#' @name families
#' @seealso [fit_mle()]
NULL

family_table <- local({
  table <- NULL
  function() {
    if (is.null(table)) table <<- core_families()
    table
  }
})

check_family <- function(family, name = "family") {
  table <- family_table()
  found <- if (is.character(family) && length(family) == 1) table[[family]]
  if (!is.null(found)) {
    return(found)
  }
  if (is.character(family) && length(family) == 1) {
    titles <- vapply(table, function(one) tolower(one$title), "")
    titled <- match(tolower(family), c(titles, sub("-", "", titles)))
    if (!is.na(titled)) family <- rep(names(table), 2)[titled]
  }
  table[[check_choice(family, name, names(table))]]
}

# Parameter values, given as a named list or vector, as a named double vector.
check_values <- function(values, name, allowed) {
  if (length(values) == 0) {
    return(numeric())
  }
  labels <- names(values)
  if (!(is.list(values) || is.numeric(values)) || is.null(labels) || !all(nzchar(labels))) {
    bad_input(
      "`", name, "` must be a list of named values, not ", described(values),
      ".\nWrite it like list(", allowed[length(allowed)], " = 1)."
    )
  }
  check_value_names(labels, name, allowed)
  for (label in labels) {
    if (!is_number(values[[label]])) {
      bad_input(
        "`", name, "$", label, "` must be one number, not ", described(values[[label]]), "."
      )
    }
  }
  vapply(as.list(values)[allowed[allowed %in% labels]], as.double, 0)
}

check_value_names <- function(labels, name, allowed) {
  unknown <- labels[!labels %in% allowed]
  if (length(unknown)) {
    bad_input(
      "`", name, "` names `", unknown[1], "`, which is not a parameter here.\nChoose from ",
      backticked(allowed), "."
    )
  }
  if (anyDuplicated(labels)) {
    bad_input("`", name, "` names `", labels[duplicated(labels)][1], "` twice.\nGive it once.")
  }
}

check_fixed <- function(fixed, family) {
  if (family$support != "successes") {
    return(check_values(fixed, "fixed", family$parameters))
  }
  fixed <- check_values(fixed, "fixed", c(family$parameters, "size"))
  if (is.na(fixed["size"])) {
    bad_input(
      "the binom family needs the number of trials in `fixed`.\n",
      "Give it like fixed = list(size = 20)."
    )
  }
  check_whole(fixed[["size"]], "fixed$size", 1, 2^53)
  fixed
}

# A fit's entry in the table, for work that needs a distribution.
family_of <- function(fit, name = "fit") {
  if (is.null(check_fit(fit, name)$family)) {
    bad_input(
      "`", name, "` is the fit of a log-likelihood function, which gives no distribution for the ",
      "data.\nUse its likelihood instead, through confint(), transform() or likelihood_curve()."
    )
  }
  family_table()[[fit$family]]
}

is_regression <- function(fit) inherits(fit, "fisherlik_regression")

is_discrete <- function(family) family$support %in% c("counts", "binary", "successes")

# What the core needs to know of one member of a fit's family.
member_of <- function(fit, values = coef(fit)) {
  list(family = fit$family, fixed = c(values, fit$fixed), origin = fit$frame[1])
}

everywhere <- c(-Inf, Inf)

# The range within which a fit's data could be seen.
window_of <- function(fit) c(fit$data$truncation, fit$truncation, everywhere)[1:2]
