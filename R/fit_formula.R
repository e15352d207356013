# nolint start: object_name_linter.
#' Fit a regression on any parameter of a family
#'
#' The formula gives the main predictor. Every other parameter has a predictor too: `~ 1`, unless
#' `parameters` gives one. A positive parameter has a log link, and a probability a logit link.
#'
#' | family | main predictor | other predictors |
#' |---|---|---|
#' | bernoulli, binom, geom | logit `theta` or `prob` | |
#' | pois; zipois | log `lambda` | none; `zero_prob` |
#' | nbinom | log `mu` | `size` |
#' | norm; lnorm | `mean`; `meanlog` | `sd`; `sdlog` |
#' | exp; gamma, invgauss | log of the mean | none; `shape` |
#' | beta | logit of the mean | `precision`, which is `shape1 + shape2` |
#' | weibull, gpd | log `scale` | `shape` |
#' | logis, cauchy, laplace, gumbel | `location` | `scale` |
#' | t; gev | `location` | `scale` and `df`; `scale` and `shape` |
#' | nbinom1; betabinom | log `mu`; logit `prob` | `phi`; `precision` |
#' | llogis, pareto, invgamma, invweibull; burr | log `scale` | `shape`; `shape1` and `shape2` |
#' | gompertz | log `rate` | `shape` |
#' | gengamma | `mu` | `sigma` and `Q` |
#' | pearson3; lpearson3 | `mean`; `meanlog` | `sd` or `sdlog`, and `skew` |
#' | skewnorm | `xi` | `omega` and `alpha` |
#' | tweedie | log `mu` | `phi`, and `power` as `logit(power - 1)` |
#' | ordinal | `location`, with no intercept | the cut points |
#' | categorical | the second level's log odds against the first | the later levels' |
#'
#' The [combinators] keep their family's predictors, and add one for each new parameter.
#'
#' The main coefficients come first, named as [glm()] names them, and the others are named like
#' `sd:(Intercept)`. A column that the earlier ones reproduce, to about 13 digits, is aliased and
#' has the coefficient `NA`. A model can have up to 2,000 columns, beside one factor of many levels.
#' For that, and for terms such as `(1 | g)` and `s(x)`, see [random-effects].
#'
#' @section Other links:
#' In place of a logit, `link` can be `"probit"`, `"cloglog"`, `"cauchit"`, `"log"` or `"identity"`.
#' For `"ordinal"` it can be one of the first three. In place of a log or the identity, it can be
#' `"log"`, `"identity"`, `"sqrt"`, `"inverse"` or `"1/mu^2"`. Standard errors are from the observed
#' information, so with such a link they differ a little from [glm()]'s, which are `vcov(type =
#' "expected")`. If the best fit puts a row's probability at 0 or 1, or its rate at 0, the status is
#' `"boundary"`, and the coefficients have profile intervals but no standard errors.
#'
#' @section When there is no maximum:
#' If some coefficients separate the successes from the failures, or single out rows that are all
#' zero or all censored, the error `fisherlik_no_mle` names them. A linear programme decides this
#' from the pattern of the data, so a steep fit that is finite is returned. Rows that overlap by
#' less than about 1e-11 of a column's range count as tied. The same error is raised if the formula
#' fits the data exactly.
#'
#' With `limit = TRUE` you get the fit that the likelihood rises toward, under separation or where a
#' group's `size`, `df` or `zero_prob` is at its edge. Its status is `"boundary"`. The infinite
#' coefficients have one-sided profile intervals, and the rest are estimated as usual. One that can
#' have any value in the limit is `NA`. Predictions are those of the limit, such as a rate of 0.
#'
#' A `size`, `df` or `zero_prob` with no terms of its own can be on the boundary, where its
#' coefficient is infinite. For `"cauchy"` and `"t"` the fit is the highest peak found from several
#' robust starts. A limit in which the spread shrinks onto a few rows is never the fit. Nor is a
#' peak of `"t"` with `df` below 1 that rests on a handful of rows (`n * df / (df + 1)` below 1.75
#' for each coefficient and the scale), or a `zero_prob` that jumps from 0 to 1 between two rows.
#'
#' A spread with terms can have a peak at which it is narrow for a handful of rows, and the line
#' passes through those. That peak gives way to a broader one, unless it is still the higher with
#' the spreads of its narrowest rows left out, one for each coefficient of the line.
#'
#' Under `truncation` at both ends, a law may tend to a limit as its location leaves the window. A
#' line so steep as to be a step between two rows can then fit best, and there is no maximum; or
#' nearly as well, and the slope's interval is endless. Such steps are looked for with up to 2,000
#' rows and 10 coefficients in the main formula.
#'
#' `"laplace"` is median regression, and is not regular: its location's coefficients have profile
#' intervals but no standard errors.
#'
#' @section Firth's penalty:
#' `penalty = "firth"` adds half the log determinant of the information, which keeps every estimate
#' of a logistic regression finite. Profile intervals and likelihood-ratio tests of a coefficient
#' use the penalised likelihood. [logLik()] and [vcov()] are the plain ones at the penalised
#' estimates. It takes up to 200 columns.
#'
#' @param formula A formula, read as [glm()] reads it. Its response is as `x` is in [fit_mle()], or
#'   for `"binom"`, `cbind(successes, failures)` or proportions with the trials as `weights`.
#' @param family String or family, as for [fit_mle()], but not `"unif"`. Or one of [glm()]'s, such
#'   as `binomial("probit")`.
#' @param link String: the main predictor's link, or `NULL` for the usual one.
#' @param start Named list, or `NULL`: valid values for a family that is found by name. See
#'   [new_family()].
#' @param data Data frame, list or environment that holds the variables, or one of the [sources].
#' @param parameters Named list of one-sided formulas for the other parameters, or `NULL`.
#' @param weights Numeric vector, looked for in `data`. See [fit_mle()] for what they can mean.
#' @param subset Logical or numeric vector: the rows to use, looked for in `data`.
#' @param na.action Function that deals with rows that have `NA`. By default they are left out.
#' @param offset Numeric vector that is added to the main predictor, looked for in `data`.
#' @param fixed Named list or `NULL`. It holds other parameters on their own scale, like
#'   `list(shape = 2)`, or single coefficients, like `list(speed = 3)`. A name that could be either
#'   is the parameter.
#' @param limit Logical: where some coefficients are infinite, return the limiting fit?
#' @param penalty String: `"none"`, or `"firth"` for `"bernoulli"` and `"binom"`.
#' @param contrasts Named list for [model.matrix()], or `NULL`.
#' @param integration String: `"auto"` or `"laplace"`, for [random effects][random-effects].
#' @param reml Logical: maximise the restricted likelihood? `NULL` does so only for a family with a
#'   spread, beside a factor of so [many levels][random-effects] that they are absorbed.
#' @param cluster A cluster from [parallel::makeCluster()] to share independent groups, or `NULL`.
#' @inheritParams fit_mle
#' @return A `fisherlik_fit` that is also a `fisherlik_regression`. See [fit-methods],
#'   [predict()][predict.fisherlik_regression], [anova()][anova.fisherlik_fit],
#'   [residuals()][residuals.fisherlik_fit] and [ecosystem].
#' @references Albert, A. and Anderson, J. A. (1984) On the existence of maximum likelihood
#'   estimates in logistic regression models. *Biometrika* 71, 1--10.
#'
#'   Firth, D. (1993) Bias reduction of maximum likelihood estimates. *Biometrika* 80, 27--38.
#' @examples
#' fit_mle(breaks ~ wool + tension, "nbinom", warpbreaks)
#' fit_mle(dist ~ speed, "norm", cars, parameters = list(sd = ~speed))
#' try(fit_mle(am ~ gear, "bernoulli", mtcars))
#' fit_mle(am ~ gear, "bernoulli", mtcars, penalty = "firth")
#' fit_mle(count ~ spray, "nbinom", InsectSprays, parameters = list(size = ~spray), limit = TRUE)
#' @export
fit_mle.formula <- function(formula, family, data, parameters = NULL, weights, subset, na.action,
                            offset, fixed = NULL, truncation = NULL, penalty = "none",
                            contrasts = NULL, weight_type = NULL, limit = FALSE, link = NULL,
                            start = NULL, integration = "auto", reml = NULL, cluster = NULL, ...) {
  # nolint end
  check_dots_empty(...)
  call <- match.call()
  call[[1]] <- quote(fisherlik::fit_mle)
  if (missing(data)) data <- NULL
  given <- if (!missing(family)) family
  family <- check_family(given, where = parent.frame(), given = list(start = start, fixed = fixed))
  check_needs(
    !is.null(start) && !(is.character(given) && is.list(family$spec)), "start",
    "a d function of your own"
  )
  if (!inherits(formula, "formula") || length(formula) != 3) {
    bad_input("`formula` has no response.\nWrite it like y ~ x.")
  }
  # A terms object would carry its own terms into every formula that is made from it.
  formula <- stats::formula(formula)
  reading <- list(
    contrasts = contrasts, reml = reml,
    extras = as.list(call)[intersect(c("weights", "subset", "offset"), names(call))],
    on_missing = if (missing(na.action)) getOption("na.action", "na.omit") else na.action
  )
  family <- with_link(check_regression(family), link)
  if (family$support == "levels") {
    check_needs(!is.null(truncation), "truncation", "a family of numbers")
    family <- with_levels(family, with_plain_terms(formula), reading, data)
  }
  fit <- regression_design(family, fixed, truncation, penalty)
  fit$limit <- check_flag(limit, "limit")
  check_needs(limit && fit$firth, "limit", "penalty = \"none\"")
  refuser <- if (is_source(data)) "a source" else if (fit$firth) "a penalised fit"
  reading$weight_type <- check_weight_type(weight_type, !is.null(call$weights), refuser)
  reading$formulas <- reading$formulas_given <- formulas_for(fit, formula, parameters, data)
  reading <- with_random_terms(reading)
  fit <- with_integration(fit, reading, data, integration, reml, cluster)
  fit$call <- call
  if (is_source(data)) {
    fit_source_regression(fit, reading, data)
  } else {
    fit_in_memory(fit, reading, data, cluster)
  }
}

fit_in_memory <- function(fit, reading, data, cluster = NULL) {
  read <- read_model(fit, reading, data)
  absorbed <- fit_by_absorbing(read$fit, reading, read$all_terms, read$frame)
  if (!is.null(absorbed)) {
    return(absorbed)
  }
  fit <- with_smooth_bases(with_predictors(read$fit, read$all_terms, read$frame, reading$contrasts))
  sampling <- identical(reading$weight_type, "sampling")
  if (sampling) {
    check_needs(
      is.null(weights_in(fit)), "weight_type", "`weights` that are not a binomial's trials"
    )
    given <- response_rows(fit, fit$model)$data
    scale <- sampling_scale(given)
    fit$model[["(weights)"]] <- given$weights * scale
  }
  rows <- regression_rows(fit)
  check_held(fit, rows)
  rows$data$row_numbers <- row_numbers(fit$model, data)
  check_frequencies(rows$data, reading$weight_type)
  fit <- fitted_regression(fit, rows, fit_rows(fit, rows, cluster))
  if (sampling) with_sandwich_errors(fit, scale) else fit
}

# Refuses a name in `fixed` that is neither a parameter nor a coefficient, and a level with no rows.
check_held <- function(fit, rows) {
  unknown <- setdiff(names(fit$held), unlist(lapply(rows$formulas, `[[`, "held")))
  if (any(unknown %in% fit$spread_names)) {
    bad_input(
      "`fixed` cannot hold `", intersect(unknown, fit$spread_names)[1], "`, which is of a random ",
      "effect.\nUse test_parameter() for one value, || for no correlation, or leave the term out."
    )
  }
  if (isTRUE(unknown[1] %in% names(fit$predictors))) {
    bad_input(
      "`fixed` cannot hold the ", if (unknown[1] == names(fit$predictors)[1]) "main ",
      "predictor `",
      unknown[1], "`.\nHold its coefficients, or use offset()."
    )
  }
  if (has_levels(fit)) check_levels_seen(fit, rows$data)
  if (is_one_of(fit$family, "ordinal")) check_cuts_apart(fit)
  estimated <- unlist(lapply(rows$formulas, `[[`, "names"), use.names = FALSE)
  check_value_names(unknown, "fixed", c(names(fit$predictors)[-1], utils::head(estimated, 30)))
}

check_regression <- function(family) {
  if (length(family$predictors) == 0 && family$support != "levels") {
    bad_input(
      "the ", family$name, " `family` has no regression, because its support moves with its ",
      "parameters.\nUse another family, or fit each group by itself."
    )
  }
  family
}

regression_design <- function(family, fixed, truncation, penalty) {
  firth <- check_choice(penalty, "penalty", c("none", "firth")) == "firth"
  if (firth && !(is.character(family$spec) && family$name %in% c("bernoulli", "binom"))) {
    bad_input(
      "`penalty` \"firth\" is for the bernoulli and binom families with the logit link, and this ",
      "is ", family$name, ".\nLeave it out."
    )
  }
  # The predictors of the others are not functions of one parameter alone.
  alone <- family$predictors[family$links != "log(x / last)"]
  fixable <- c(setdiff(alone[-1], family$like_main), if (family$support == "successes") "size")
  given <- check_values(fixed, "fixed", union(c(fixable, "x"), names(fixed)))
  fixed <- given[names(given) %in% fixable]
  held <- given[!names(given) %in% fixable]
  if (!all(is.finite(held))) {
    bad_input(
      "`fixed` must hold `", names(held)[!is.finite(held)][1], "` at a finite value.\nGive one."
    )
  }
  if ("size" %in% names(fixed) && family$support == "successes") {
    check_whole(fixed[["size"]], "fixed$size", 1, 2^53)
  }
  list(
    family = family$spec, fixed = if (length(fixed)) fixed else numeric(), firth = firth,
    held = if (length(held)) held,
    truncation = if (!is.null(truncation)) check_truncation(truncation)
  )
}

# A formula for each predictor, the main one first.
formulas_for <- function(fit, formula, parameters, data) {
  family <- facts_of(fit$family)
  names <- family$predictors
  free <- setdiff(names[-1], names(fit$fixed))
  if (length(parameters)) {
    check_parameter_formulas(parameters, free, family$name)
  } else {
    parameters <- NULL
  }
  others <- lapply(stats::setNames(nm = names[-1]), function(name) {
    usual <- if (name %in% family$like_main) formula[[3]] else as.double(name %in% free)
    or_else(parameters[[name]], eval(call("~", usual), baseenv()))
  })
  environment(formula) <- joint_scope(c(list(formula), parameters), names(data))
  c(stats::setNames(list(formula), names[1]), others)
}

# All the formulas are read together, in the main one's environment. This adds to it what the others
# find in theirs.
joint_scope <- function(formulas, columns) {
  # update() hands back the environment that was made here.
  main <- scope <- or_else(attr(environment(formulas[[1]]), "main"), environment(formulas[[1]]))
  used <- all.names(formulas[[1]])
  for (formula in formulas[-1]) {
    names <- setdiff(all.names(formula), c(columns, "."))
    own <- mget(names, environment(formula), inherits = TRUE, ifnotfound = list(NULL))
    differs <- function(name) !is.null(own[[name]]) && !identical(own[[name]], get0(name, scope))
    added <- Filter(differs, names)
    if (any(added %in% used)) {
      bad_input(
        "`", intersect(added, used)[1], "` means different things in two of the formulas.\n",
        "Give each its own name."
      )
    }
    if (length(added)) scope <- structure(list2env(own[added], parent = scope), main = main)
    used <- c(used, names)
  }
  scope
}

check_parameter_formulas <- function(parameters, free, family) {
  if (length(free) == 0) {
    bad_input(
      "`parameters` is given, but this ", family, " model has no other free parameter.\n",
      "Leave it out, and put every term in the main formula."
    )
  }
  one_sided <- function(entry) inherits(entry, "formula") && length(entry) == 2
  if (!is.list(parameters) || is.null(names(parameters)) ||
        !all(vapply(parameters, one_sided, NA))) {
    bad_input(
      "`parameters` must be a named list of one-sided formulas.\nWrite it like list(", free[1],
      " = ~ group)."
    )
  }
  check_value_names(names(parameters), "parameters", free)
}

# Completes the fit from the core's answer for these rows.
fitted_regression <- function(fit, rows, found) {
  names <- c(unlist(lapply(rows$formulas, `[[`, "names"), use.names = FALSE), fit$spread_names)
  aliased <- c(unlist(lapply(found$bases, aliased_in)), logical(length(fit$spread_names)))
  names(found$coefficients) <- names[!aliased]
  aliased <- stats::setNames(aliased, names)
  as_fit(
    c(found, with_columns(fit, rows), list(aliased = aliased)),
    c(if (has_effects(fit)) "fisherlik_mixed", "fisherlik_regression")
  )
}

# Records how each predictor's columns were made, so that other rows get the same ones.
with_columns <- function(fit, rows) {
  fit$predictors <- Map(function(predictor, formula) {
    list(
      terms = predictor$terms, names = formula$names, assign = attr(formula$x, "assign"),
      contrasts = attr(formula$x, "contrasts")
    )
  }, fit$predictors, rows$formulas)
  fit$contrasts <- fit$predictors[[1]]$contrasts
  fit
}
