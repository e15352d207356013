#' Likelihood-ratio tests of nested fits
#'
#' With several fits, each is tested against the one before. With one regression, the terms of its
#' main formula are added in order, and `drop1()` leaves each out in turn. Both keep the same rows
#' and the other predictors.
#'
#' Fits that are not of the same observations, or of which the smaller is no special case of the
#' larger, are refused. That cannot be checked for a log-likelihood function. For data that stay in
#' a file or a database, or two sets of sufficient statistics, see to it that the observations are
#' the same: only their number is compared.
#'
#' A Normal linear model with over 50 coefficients, and under 20 rows for each, gets the p-values of
#' the exact F test. In other families so few rows for each can make a p-value far too small.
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
#' @param test String: `"Chisq"` or `"LRT"`, which mean the same, or `"none"`.
#' @param scope Formula or character vector: the terms to leave out. By default, all that can be.
#' @param k Number: the penalty for each parameter in the AIC.
#' @param scale Number: 0, as [step()] passes it.
#' @param trace Number: above 1, name the terms that are tried.
#' @return An `anova` table, with the p-value in `Pr(>Chi)`.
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
  for (name in ...names()[nzchar(...names())]) {
    if (!inherits(list(...)[[name]], "fisherlik_fit")) refuse_argument(name, c("object", "test"))
  }
  lapply(list(...), check_saved, "...")
  fits <- lapply(list(object, ...), check_unpenalised, name = "...")
  if (length(fits) == 1) {
    notes <- c("Terms added in order", kept_terms_note(object))
    return(anova_table(object, terms_in_order(object), test, notes))
  }
  fits <- on_one_likelihood(fits)
  steps <- Map(compare_fits, fits[-length(fits)], fits[-1], seq_along(fits)[-1])
  steps <- rbind(c(edge = 0, ends = 0, effect = 1, unevenness = 1), do.call(rbind, steps))
  table <- ratio_table(
    vapply(fits, function(fit) fit$loglik, 0), vapply(fits, parameter_count, 0L),
    steps[, "edge"] > 0, steps[, "effect"], steps[, "unevenness"], steps[, "ends"]
  )
  if (all(vapply(fits, is_linear_model, NA))) {
    table <- with_exact_tests(table, object, pmax(table$Parameters, table$Parameters - table$Df))
  }
  anova_table(object, table, test, c(
    paste0("Model ", seq_along(fits), ": ", vapply(fits, model_label, "")),
    if (any(steps[, "edge"] == 1)) "The p-value allows for a null on the boundary.",
    if (any(steps[, "edge"] > 1)) "With several variances at 0, the p-value is an upper bound.",
    if (any(vapply(fits, is_approximate, NA))) "The likelihoods are Laplace's approximations.",
    if (any(steps[, "ends"] > 0)) "The p-value counts two degrees for an end of the support."
  ))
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

ratio_p_value <- function(statistic, df, on_edge = FALSE, unevenness = 1) {
  beyond <- function(df) stats::pchisq(statistic / unevenness, df / unevenness, lower.tail = FALSE)
  ifelse(
    df == 0, NA,
    ifelse(on_edge & statistic > 0, (beyond(df) + beyond(pmax(df - 1, 0))) / 2, beyond(df))
  )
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
    !isTRUE(fit[["reml"]])
  )
}

# With many coefficients and few rows for each, the statistic is far from chi-squared. In a linear
# model it is a function of F. `sizes` are of each test's larger model.
with_exact_tests <- function(table, fit, sizes) {
  many <- which(sizes > 50 & sizes > fit$nobs / 20 & table$Df != 0)
  if (length(many) == 0 || !is_linear_model(fit)) {
    return(table)
  }
  left <- fit$nobs - sizes + 1
  ratio <- expm1(table$LRT / fit$nobs) * left / abs(table$Df)
  table[["Pr(>Chi)"]][many] <- stats::pf(ratio, abs(table$Df), left, lower.tail = FALSE)[many]
  structure(table, note = "With so many coefficients, the p-values are those of the exact F test.")
}

anova_table <- function(fit, table, test, notes) {
  notes <- c(notes, attr(table, "note"))
  attr(table, "note") <- NULL
  if (is_sampled(fit)) {
    table[c("logLik", "AIC")] <- NULL
    notes <- c(notes, "The tests are adjusted for sampling weights.")
  }
  if (check_choice(test, "test", c("chisq", "lrt", "none")) == "none") {
    table[c("LRT", "Pr(>Chi)")] <- NULL
  }
  structure(
    table, class = c("fisherlik_anova", "anova", "data.frame"),
    heading = c("Likelihood-ratio tests\n", notes, "")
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

# The names of the predictors that have the main formula's terms because it has them.
with_main_formula <- function(fit) {
  same <- function(name) {
    identical(attr(fit$predictors[[name]]$terms, "term.labels"), attr(fit$terms, "term.labels"))
  }
  c(names(fit$predictors)[1], Filter(same, facts_of(fit$family)$like_main))
}

# The log-likelihood and size of each model that keeps only some of the main formula's terms.
fits_with_terms <- function(fit, kept_terms) {
  whole <- regression_rows(check_not_restricted(check_in_memory(fit)))
  sharing <- with_main_formula(fit)
  progress <- progress_meter("Fitting", length(kept_terms))
  vapply(seq_along(kept_terms), function(i) {
    progress(i - 1)
    found <- fit
    rows <- whole
    if (!all(attr(rows$formulas[[1]]$x, "assign") %in% c(0, kept_terms[[i]]))) {
      rows$formulas[sharing] <- lapply(rows$formulas[sharing], function(one) {
        columns <- attr(one$x, "assign") %in% c(0, kept_terms[[i]])
        replace(one, c("x", "names"), list(one$x[, columns, drop = FALSE], one$names[columns]))
      })
      found <- core_fit_rows(fit, rows)
    }
    c(found$loglik, parameter_count(fit, found))
  }, c(loglik = 0, size = 0))
}

terms_in_order <- function(fit) {
  if (!is_regression(fit)) {
    bad_input("`object` has no terms to test.\nGive a second fit to compare it with.")
  }
  check_not_sampled(fit, "a test of terms in order")
  labels <- attr(fit$terms, "term.labels")
  found <- fits_with_terms(fit, lapply(c(0, seq_along(labels)), seq_len))
  table <- with_exact_tests(ratio_table(found["loglik", ], found["size", ]), fit, found["size", ])
  `row.names<-`(table, c("NULL", labels))
}

#' @rdname anova.fisherlik_fit
#' @importFrom stats drop1
#' @export
drop1.fisherlik_regression <- function(object, scope, test = "none", k = 2, scale = 0,
                                       trace = FALSE, ...) {
  check_dots_empty(...)
  check_no_scale(scale)
  if (!is.null(check_unpenalised(object, "object")$source)) {
    return(drop1_by_refitting(object, scope, test, k, trace))
  }
  if (!is_number(k)) {
    bad_input("`k` must be one number, not ", described(k), ".\nUse 2 for the AIC.")
  }
  labels <- attr(object$terms, "term.labels")
  if (missing(scope)) scope <- stats::drop.scope(object$terms)
  if (inherits(scope, "formula")) {
    scope <- attr(stats::terms(stats::update.formula(object$terms, scope)), "term.labels")
  }
  if (!is.character(scope) || !all(scope %in% labels)) {
    bad_input("`scope` must name terms of the main formula.\nChoose from ", backticked(labels), ".")
  }
  if (trace > 1) writeLines(paste("trying -", scope))
  found <- fits_with_terms(object, lapply(c("", scope), function(term) which(labels != term)))
  df <- c(NA, found["size", 1] - found["size", -1])
  sharing <- object$predictors[with_main_formula(object)]
  corrections <- vapply(match(c("", scope), labels), function(term) {
    tested <- unlist(lapply(sharing, function(one) one$names[one$assign %in% term]))
    design_correction(object, which(names(object$coefficients) %in% tested))
  }, c(effect = 1, unevenness = 1))
  statistic <- c(
    NA, pmax(2 * (found["loglik", 1] - found["loglik", -1]), 0)
  ) / corrections["effect", ]
  table <- data.frame(
    Df = df, AIC = k * found["size", ] - 2 * found["loglik", ], LRT = statistic,
    "Pr(>Chi)" = as.double(ratio_p_value(statistic, df, FALSE, corrections["unevenness", ])),
    row.names = c("<none>", scope),
    check.names = FALSE
  )
  table <- with_exact_tests(table, object, found["size", 1])
  notes <- c(paste("Each term left out of", model_label(object)), kept_terms_note(object))
  anova_table(object, table, test, notes)
}

# A source is fitted again without each term, to the rows that have all the variables.
drop1_by_refitting <- function(fit, scope, test, k, trace) {
  if (length(fit[["held"]])) {
    bad_input("drop1() cannot keep a `fixed` coefficient on a source.\nWrite it as an offset().")
  }
  fit$call[c("data", "family")] <- list(fit$source, fit$family)
  fit$call[c("link", "start")] <- NULL
  if (fit$dropped > 0) {
    variables <- as.list(attr(fit$reading$terms, "predvars"))[-(1:2)]
    complete <- as.call(c(quote(stats::complete.cases), variables))
    subset <- fit$call$subset
    fit$call$subset <- if (is.null(subset)) complete else call("&", subset, complete)
  }
  test <- if (check_choice(test, "test", c("chisq", "lrt", "none")) == "none") "none" else "Chisq"
  blaming(
    utils::getS3method("drop1", "default")(fit, scope, test = test, k = k, trace = trace),
    "the smaller models cannot be fitted", "Fit each with update(), and compare them by anova()."
  )
}
