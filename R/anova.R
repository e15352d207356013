#' Likelihood-ratio tests of nested fits
#'
#' With several fits, each is tested against the one before. With one regression, the terms of its
#' main formula are added in order, and `drop1()` leaves each out in turn. Both keep the same rows
#' and the other predictors. A term with a `fixed` coefficient stays in every model and has no row,
#' unless that is 0 and the term has others to test.
#'
#' Fits that are not of the same observations, or of which the smaller is no special case of the
#' larger, are refused. That cannot be checked for a log-likelihood function. For data that stay in
#' a file or a database, or two sets of sufficient statistics, see to it that the observations are
#' the same: only their number is compared.
#'
#' The p-values are from the chi-squared approximation, so they agree with [confint()]'s profile
#' intervals. With few rows for each coefficient they are too small. For a Normal linear model,
#' `test = "F"` gives the exact tests of [lm()]. With over 50 coefficients, and under 20 rows for
#' each, such a model gets exact p-values by default. In other families, fit with `reml = TRUE` and
#' use [test_parameter()].
#'
#' With sampling weights the statistic is divided by the mean design effect of the coefficients that
#' are tested, and its p-value has Rao and Scott's second-order correction.
#'
#' A family can be tested within another: exp in gamma, weibull or gpd; gumbel in gev; cauchy or
#' norm in t; geom or pois in nbinom; pois in zipois. When the smaller model is on the edge of the
#' larger, as the Poisson and the Normal are, the statistic is an even mixture of chi-squared
#' variables with `Df` and `Df - 1` degrees of freedom, and the p-value allows for that. So it is
#' when the larger model has one more [random effect][random-effects]. With several more, that
#' mixture gives an upper bound on the p-value.
#'
#' @param object A fit from [fit_mle()].
#' @param ... In `anova()`, further fits to the same data.
#' @param test String: `"Chisq"` or `"LRT"`, which mean the same, `"F"` or `"none"`.
#' @param scope Formula or character vector: the terms to leave out. By default, all that can be.
#' @param k Number: the penalty for each parameter in the AIC.
#' @param scale Number: 0, as [step()] passes it.
#' @param trace Number: above 1, name the terms that are tried.
#' @return An `anova` table, with the p-value in `Pr(>Chi)`, or in `Pr(>F)` for `test = "F"`.
#' @references Self, S. G. and Liang, K.-Y. (1987) Asymptotic properties of maximum likelihood
#'   estimators and likelihood ratio tests under nonstandard conditions. *Journal of the American
#'   Statistical Association* 82, 605--610.
#' @examples
#' poisson <- fit_mle(breaks ~ wool + tension, "pois", warpbreaks)
#' anova(poisson, update(poisson, family = "nbinom"))
#' drop1(poisson, test = "Chisq")
#' @importFrom stats anova
#' @export
anova.fisherlik_fit <- function(object, ..., test = "Chisq") {
  check_named_are_models(list(...), c("object", "test"))
  lapply(list(...), check_saved, "...")
  fits <- unrestricted_for_tests(lapply(list(object, ...), check_unpenalised, name = "..."))
  object <- fits[[1]]
  test <- check_exact_test(fits, check_test(test))
  if (length(fits) == 1) {
    table <- terms_in_order(object, test)
    return(anova_table(object, table, test, c("Terms added in order", kept_terms_note(object))))
  }
  fits <- on_one_likelihood(fits)
  steps <- Map(compare_fits, fits[-length(fits)], fits[-1], seq_along(fits)[-1])
  steps <- rbind(c(edge = 0, ends = 0, effect = 1, unevenness = 1), do.call(rbind, steps))
  table <- ratio_table(
    vapply(fits, function(fit) fit$loglik, 0), vapply(fits, parameter_count, 0L),
    steps[, "edge"] > 0, steps[, "effect"], steps[, "unevenness"], steps[, "ends"]
  )
  anova_table(object, with_exact_tests(table, fits, test), test, c(
    paste0("Model ", seq_along(fits), ": ", vapply(fits, model_label, "")),
    if (any(steps[, "edge"] == 1)) "The p-value allows for a null on the boundary.",
    if (any(steps[, "edge"] > 1)) "With several variances at 0, the p-value is an upper bound.",
    if (any(vapply(fits, is_approximate, NA))) "The likelihoods are Laplace's approximations.",
    if (any(steps[, "ends"] > 0)) "The p-value counts two degrees for an end of the support."
  ))
}

# Where the dots are further models, a misspelt argument would be taken for one.
check_named_are_models <- function(dots, known) {
  for (name in setdiff(names(Filter(Negate(is.object), dots)), "")) refuse_argument(name, known)
}

check_unpenalised <- function(fit, name) {
  if (isTRUE(check_fit(fit, name)$firth)) {
    bad_input(
      "fits with Firth's `penalty` cannot be compared, because it changes with the terms.\n",
      "Use confint() or test_parameter(), which keep the full model's."
    )
  }
  fit
}

model_label <- function(fit) {
  parts <- or_else(formula_lines(fit), toString(names(fit$coefficients)))
  paste(
    c(
      if (!is_written(fit)) family_name(fit), parts[nzchar(parts)],
      if (length(all_fixed(fit))) format_values(all_fixed(fit))
    ),
    collapse = "; "
  )
}

ratio_p_value <- function(statistic, df, on_edge, unevenness) {
  beyond <- function(df) stats::pchisq(statistic / unevenness, df / unevenness, lower.tail = FALSE)
  # On an edge the statistic is often exactly 0, which rounding must not hide.
  halved <- on_edge & statistic > 1e-10
  ifelse(df == 0, NA, ifelse(halved, (beyond(df) + beyond(pmax(df - 1, 0))) / 2, beyond(df)))
}

# A parameter that the extreme value limits has a deviance with two degrees of freedom, not one.
count_ends <- function(fit, names) {
  if (is_written(fit)) 0L else sum(sub(":.*", "", names) %in% facts_of(fit$family)$limited_by_data)
}

# Each row is tested against the one before.
ratio_table <- function(logliks, sizes, on_edge = FALSE, effect = 1, unevenness = 1, ends = 0) {
  df <- c(NA, diff(sizes))
  statistic <- pmax(2 * c(NA, diff(logliks)) * sign(df), 0)
  statistic[which(statistic < 1e-12 * abs(logliks))] <- 0
  # Fits of one size and of different heights have no test.
  statistic[which(df == 0 & abs(c(NA, diff(logliks))) > 1e-6)] <- NA
  statistic <- statistic / effect
  data.frame(
    Parameters = sizes, logLik = logliks, Df = df, LRT = statistic,
    "Pr(>Chi)" = ratio_p_value(statistic, abs(df) + ends, on_edge, unevenness), check.names = FALSE
  )
}

# Whether lm() would give the same fit.
is_linear_model <- function(fit) {
  is_regression(fit) && is.character(fit$family) && fit$family %in% c("norm", "lnorm") && all(
    identical(fit$predictors[[2]]$names, paste0(names(fit$predictors)[2], ":(Intercept)")),
    is.null(attr(fit$predictors[[2]]$terms, "offset")), is.null(fit[["spread_names"]]),
    is.null(fit$truncation), !inherits(fit$model[[1]], "Surv"), !is_sampled(fit),
    !is_restricted(fit)
  )
}

check_test <- function(test) check_choice(test, "test", c("chisq", "lrt", "F", "none"))

check_exact_test <- function(fits, test) {
  if (test == "F" && !all(vapply(fits, is_linear_model, NA))) {
    bad_input(
      "`test` \"F\" is for formulas that lm() could fit: \"norm\" or \"lnorm\", with one ",
      "unknown spread and no `reml`.\nUse test = \"Chisq\"."
    )
  }
  test
}

# In a linear model the statistic is a function of F. With many coefficients and few rows for each
# it is far from chi-squared. A table with no sizes tests each row against the one fit.
with_exact_tests <- function(table, fits, test) {
  if (test == "none" || !all(vapply(fits, is_linear_model, NA))) {
    return(table)
  }
  rows <- fits[[1]]$nobs
  df <- replace(abs(table$Df), which(table$Df == 0), NA)
  in_order <- !is.null(table$Parameters)
  larger <- seq_along(df) - (table$Df < 0)
  sizes <- if (in_order) table$Parameters[larger] else parameter_count(fits[[1]])
  gains <- expm1(table$LRT / rows) / df
  if (test == "F") {
    # As in lm()'s tables, the largest model gives the variance.
    if (in_order) {
      largest <- which.max(table$Parameters)
      gains <- gains * exp(2 * (table$logLik[largest] - table$logLik[larger]) / rows)
      sizes <- table$Parameters[largest]
    }
    left <- rows - sizes + 1
    p_values <- stats::pf(gains * left, df, left, lower.tail = FALSE)
    table[c("LRT", "Pr(>Chi)")] <- NULL
    table[c("F", "Pr(>F)")] <- list(gains * left, p_values)
    return(table)
  }
  many <- which(is_crowded(sizes, rows) & !is.na(df))
  left <- rows - sizes + 1
  table[["Pr(>Chi)"]][many] <- stats::pf(gains * left, df, left, lower.tail = FALSE)[many]
  structure(table, note = if (length(many)) {
    "With over 50 coefficients and few rows for each, the p-values are the exact F test's."
  } else {
    "The p-values are the chi-squared approximation's. test = \"F\" gives exact ones."
  })
}

anova_table <- function(fit, table, test, notes) {
  notes <- c(notes, attr(table, "note"))
  attr(table, "note") <- NULL
  if (is_sampled(fit)) {
    table[c("logLik", "AIC")] <- NULL
    notes <- c(notes, "The tests are adjusted for sampling weights.")
  }
  if (test == "none") table[c("LRT", "Pr(>Chi)")] <- NULL
  structure(
    table, class = c("fisherlik_anova", "anova", "data.frame"),
    heading = c(if (test == "F") "Exact F tests\n" else "Likelihood-ratio tests\n", notes, "")
  )
}

# Checks that one fit lies within the other, and says whether it lies on its edge, and how
# sampling weights correct their test.
compare_fits <- function(first, second, place) {
  complain <- function(cause, remedy) {
    bad_input("fits ", place - 1, " and ", place, cause, ".\n", remedy)
  }
  pair <- list(first, second)[order(c(parameter_count(first), parameter_count(second)))]
  small <- pair[[1]]
  large <- pair[[2]]
  if (!same_observations(small, large)) {
    complain(
      " are not of the same data", "Fit both to the same rows: NA can leave out different ones."
    )
  }
  check_same_restriction(small, large, complain)
  held <- held_values(small, large)
  better <- small$loglik > large$loglik + 1e-7 + 1e-11 * abs(large$loglik)
  smaller <- parameter_count(small) < parameter_count(large)
  variances <- if (smaller) variances_added(small, large) else 0
  nested <- !is.null(held) && (!smaller || !better && is_nested(small, large, held))
  if (!nested || is.na(variances)) {
    complain(
      " are not nested, as far as can be shown",
      "Compare them by AIC(), or give the larger every term of the smaller."
    )
  }
  held <- c(numeric(), unlist(held))
  held <- held[!names(held) %in% names(large$fixed)]
  edge <- names(held)[(if (is_written(large)) is_edge else is_family_edge)(large, held)]
  if (length(edge) > 1 || length(large$predictors[[c(edge, "")[1]]]$names) > 1) {
    complain(
      paste(" differ in several parameters at the edge of", backticked(edge)),
      "No chi-squared law holds there, so test one at a time, or compare them by AIC()."
    )
  }
  tested <- which(!names(large$coefficients) %in% names(small$coefficients))
  if (is_sampled(large) && length(tested) != length(large$point) - length(small$point)) {
    complain(
      " name their coefficients differently, so sampling `weights` cannot be allowed for",
      "Give the larger every term of the smaller, or use test_parameter()."
    )
  }
  c(
    edge = length(edge) + variances, ends = count_ends(large, names(held)),
    design_correction(large, tested)
  )
}
