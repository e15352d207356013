#' Build a family from others
#'
#' Each result can be given wherever a family's name can, and has that family's parameters and then
#' its own.
#'
#' | function | adds | the distribution |
#' |---|---|---|
#' | `zero_inflated()` | `zero_prob` | is 0 with that probability, and otherwise the family's |
#' | `zero_hurdle()` | `zero_prob` | is the same, but the family gives only the values above 0 |
#' | `with_cure()` | `cure_prob` | never ends with that probability, so it needs censoring |
#' | `shifted()` | `threshold` | is that of `threshold` plus the family's value |
#' | `mixture_of()` | `weight1`, ... | is the first component with chance `weight1`, and so on |
#'
#' A continuous family has no zeros of its own, so for it the first two are the same. A `zero_prob`
#' or `cure_prob` of 0 is a fit on the boundary. Under a cure the mean is infinite, and so is any
#' quantile past `1 - cure_prob`.
#'
#' @section Thresholds:
#' The likelihood is often unbounded as `threshold` nears the least value. That spike is never the
#' fit, and data with no other peak have no maximum. A density that rises from the threshold no more
#' slowly than a straight line, such as a Weibull's with a `shape` up to 2, makes the fit not
#' regular: it has no standard errors, and the level of its intervals is only nominal. For `"exp"`,
#' `"gpd"`, `"pareto"` and `"gompertz"` the threshold is the least value itself, and its deviance
#' has two degrees of freedom.
#'
#' @section Mixtures:
#' Each component's parameters get its number, as in `mean1` and `sd1`, or `shape1_1` if the name
#' ends in a digit. The last weight is what the others leave. Like components are in order of their
#' medians, at the mean row of a regression, so `sd1 = ~ x` is for the lowest. If something is
#' `fixed`, the data choose which is which, and an interval spans every choice that fits about as
#' well. `predict(fit, type = "membership")` gives the chance that each value came from each
#' component.
#'
#' The fit is the highest regular peak found from many starts. A component is not regular if it
#' rests on under 2.5 rows, or on under 10 and is far narrower than the widest: 0.3 times, or 0.02
#' if it lies apart from the rest. In a regression each slope adds 1.5 to those numbers of rows.
#' Choose the number of components by [rank_families()], because [anova()]'s test does not hold.
#'
#' In a regression every component has the main formula, each with coefficients of its own, unless
#' `parameters` gives it another, as in `list(mean2 = ~ 1)`. With over two components, a weight's
#' predictor is the log of its ratio to the last weight.
#'
#' @param family String or family: one of the [families], or from [new_family()] or these functions.
#' @param ... Strings or families: the components. All are for counts, for shares or for
#'   measurements. A mixture cannot be a component, and no combinator takes its own result.
#' @param k Whole number from 2 to 12: how many components, if one family is given.
#' @return A `fisherlik_family`: a plain list that survives [saveRDS()].
#' @references McLachlan, G. and Peel, D. (2000) *Finite Mixture Models*. Wiley.
#'
#'   Smith, R. L. (1985) Maximum likelihood estimation in a class of nonregular cases.
#'   *Biometrika* 72, 67--90.
#' @examples
#' fit_mle(faithful$waiting, mixture_of("norm", k = 2))
#' fit_mle(rivers, shifted("lnorm"))
#' fit_mle(count ~ spray, zero_hurdle("nbinom"), InsectSprays)
#' zero_inflated("nbinom")
#' @name combinators
NULL

#' @rdname combinators
#' @export
zero_inflated <- function(family) combined("zero_inflated", list(if (!missing(family)) family))

#' @rdname combinators
#' @export
zero_hurdle <- function(family) combined("zero_hurdle", list(if (!missing(family)) family))

#' @rdname combinators
#' @export
with_cure <- function(family) combined("with_cure", list(if (!missing(family)) family))

#' @rdname combinators
#' @export
shifted <- function(family) combined("shifted", list(if (!missing(family)) family))

most_components <- 12

#' @rdname combinators
#' @export
mixture_of <- function(..., k = NULL) {
  families <- list(...)
  if (length(families) == 2 && is.null(k) && is.numeric(families[[2]])) {
    k <- families[[2]]
    families <- families[1]
  }
  if (length(families) == 1 && is.character(families[[1]])) families <- as.list(families[[1]])
  count <- check_whole(or_else(k, length(families)), "k", 2, most_components)
  if (!length(families) %in% c(1, count)) {
    bad_input(
      "`k` is ", count, ", but ", length(families), " families are given.\nGive one, or `k`."
    )
  }
  combined("mixture_of", unname(families), count)
}

combined <- function(kind, families, count = 1, where = parent.frame(2)) {
  parts <- lapply(families, function(family) {
    facts <- check_family(family, where = where)
    if (facts$support == "levels" || !identical(
      or_else(facts[["link"]], facts$links[1]), facts$links[1]
    )) {
      bad_input(
        "`family` ", if (facts$support == "levels") "is for a factor's levels" else "has a link",
        ", which ", kind,
        "() cannot build on.\nName a family of numbers, and give `link` to fit_mle()."
      )
    }
    facts$spec
  })
  family <- new_description(kind, parts = rep_len(parts, count))
  facts_of(family)
  family
}

#' @export
print.fisherlik_family <- function(x, ...) {
  check_dots_empty(...)
  facts <- facts_of(x)
  writeLines(
    strwrap(paste0(facts$name, ", with the parameters ", toString(facts$parameters)), exdent = 2)
  )
  if (identical(x$kind, "user")) writeLines(strwrap(user_family_note(x)))
  invisible(x)
}
