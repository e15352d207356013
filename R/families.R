#' The built-in families
#'
#' Names and parameters are those of R's `d*` functions, where R has one. Full names, such as
#' `"normal"` and `"Poisson"`, work too.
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
#' | `"invgauss"` | `mean`, `shape` | above 0 | |
#' | `"logis"`, `"cauchy"` | `location`, `scale` | any | |
#' | `"laplace"`, `"gumbel"` | `location`, `scale` | any | |
#' | `"t"` | `location`, `scale`, `df` | any | |
#' | `"gev"` | `location`, `scale`, `shape` | any | |
#' | `"gpd"` | `scale`, `shape` | 0 or more | |
#' | `"unif"` | `min`, `max` | any | from the extremes |
#' | `"nbinom1"` | `mu`, `phi` | 0, 1, 2, ... | |
#' | `"betabinom"` | `prob`, `precision`, with `size` in `fixed` | 0 to `size` | |
#' | `"llogis"`, `"invgamma"`, `"invweibull"` | `shape`, `scale` | above 0 | |
#' | `"pareto"` | `shape`, `scale` | 0 or more | |
#' | `"burr"` | `shape1`, `shape2`, `scale` | above 0 | |
#' | `"gompertz"` | `shape`, `rate` | 0 or more | |
#' | `"gengamma"` | `mu`, `sigma`, `Q` | above 0 | |
#' | `"pearson3"` | `mean`, `sd`, `skew` | any | |
#' | `"lpearson3"` | `meanlog`, `sdlog`, `skew` | above 0 | |
#' | `"skewnorm"` | `xi`, `omega`, `alpha` | any | |
#' | `"tweedie"` | `mu`, `phi`, `power` | 0 or more | |
#' | `"ordinal"`, `"categorical"` | from the levels | a factor | |
#'
#' The [combinators] build more from these, and [new_family()] takes your own.
#'
#' The estimate of `sd` divides by n, not by n - 1. Counts can be as large as 2^53. Exact
#' intervals need data that are neither censored nor truncated.
#'
#' `"invgauss"` has the variance \eqn{mean^3 / shape}.
#' `"zipois"` is 0 with probability `zero_prob`, and otherwise Poisson. With
#' \eqn{z = (x - location) / scale}, the density of `"laplace"` is proportional to \eqn{e^{-|z|}},
#' and `"gumbel"` has \eqn{F = \exp(-e^{-z})}. `"gev"` has
#' \eqn{F = \exp(-(1 + shape \, z)^{-1/shape})}, and `"gpd"`, for excesses over a threshold, has
#' \eqn{1 - F = (1 + shape \, x / scale)^{-1/shape}}. A positive `shape` means a heavy tail.
#'
#' `"llogis"`, `"gompertz"` and `"gengamma"` are as in flexsurv, so `"gengamma"` is `"lnorm"` at
#' `Q = 0`. The Gompertz hazard is \eqn{rate \, e^{shape \, x}}: with a negative `shape`, some lives
#' never end. `"pareto"`, `"invgamma"`, `"invweibull"` and `"burr"` are as in actuar, so `"pareto"`
#' has \eqn{1 - F = (1 + x / scale)^{-shape}}. `"skewnorm"` is as in sn. `"pearson3"` is a gamma
#' with the given moments, and `"lpearson3"` is that for natural logs. The variance of `"nbinom1"`
#' is \eqn{mu (1 + phi)}, and that of `"tweedie"` is \eqn{phi \, mu^{power}}, for a `power` between
#' 1 and 2. The `precision` of `"betabinom"` is the sum of its beta's shapes.
#'
#' @section Levels of a factor:
#' `"ordinal"` is the cumulative link model of `MASS::polr()`. It has no intercept, and cut points
#' named like `Low|Medium`, each of which can have a formula in `parameters`. `"categorical"` is the
#' model of `nnet::multinom()`, with the main formula for each level but the first. Both take up to
#' 100 levels, each of which must occur. A fit with no formula is the regression on `~ 1`.
#'
#' @section Limits on the boundary:
#' `"nbinom"` is the Poisson at `size = Inf`, `"nbinom1"` at `phi = 0` and `"zipois"` at
#' `zero_prob = 0`. `"t"` is the Normal at `df = Inf`, and `"betabinom"` the binomial at
#' `precision = Inf`. A fit returns the limit itself when that is best.
#'
#' `"gengamma"`, `"burr"`, `"pareto"`, `"skewnorm"` and `"tweedie"` have limits that their
#' parameters cannot express, such as the Weibull for `"burr"`. If one is higher than every peak,
#' there is no maximum, and the error names the limit.
#'
#' @section Several maxima:
#' The likelihoods of `"cauchy"`, `"t"`, `"gev"` and `"gpd"` can have several peaks, and the fit is
#' the highest regular one. The last three also grow without limit as the mass piles up on one
#' observation, or for a `shape` below -1. So does `"cauchy"` with late entry. Such a limit is never
#' the fit, nor is a peak of `"t"` with `df` below 1 that rests on about three values, and data with
#' no other peak have no maximum. The same holds for a Pearson `skew` past 2, so an interval that
#' reaches that has no end.
#'
#' As its `power` nears 1, `"tweedie"` becomes a comb of spikes, and has a peak at each spacing that
#' suits the values. The fit is the highest, so in a small sample `power` can be near 1 by chance,
#' most of all if `phi` has terms. The printout then says so. Below a `power` of about 1.2 that
#' search makes fits with random effects slow. It can miss a peak if `phi` has a numeric term, and a
#' mixture has only the starts of [mixture_of()].
#'
#' A truncated `"laplace"` has a peak at many of its values, and the fit is the highest. In a
#' regression they are lines through its rows. With up to 30 coefficients the fit tries those, the
#' likeliest first, and so do its limits on up to 2,000 rows. In a small sample that can be every
#' line, and otherwise it is some hundreds or thousands. An interval spans each line that is within
#' the cut-off, so on few rows it is often endless.
#'
#' @section Fits that are not regular:
#' `"unif"` has no standard errors, nor have `"gev"` and `"gpd"` when `shape` is -1/2 or less, or
#' the Pearson families when `skew` is 1.41 or more in size. There the level of their profile
#' intervals is only nominal. `"laplace"` has none for its location, which is the median, or for
#' either parameter if the data are censored or truncated.
#'
#' @references Clopper, C. J. and Pearson, E. S. (1934) The use of confidence or fiducial limits
#'   illustrated in the case of the binomial. *Biometrika* 26, 404--413.
#'
#'   Garwood, F. (1936) Fiducial limits for the Poisson distribution. *Biometrika* 28, 437--442.
#'
#'   Coles, S. (2001) *An Introduction to Statistical Modeling of Extreme Values*.
#'   Springer.
#'
#'   Smith, R. L. (1985) Maximum likelihood estimation in a class of nonregular cases.
#'   *Biometrika* 72, 67--90.
#'
#' @examples
#' fit_mle(rivers, "invgauss")
#' mle_status(fit_mle(c(3, 4, 4, 5), "nbinom"))
#' @name families
#' @seealso [fit_mle()]
NULL
