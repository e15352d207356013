# Tests of a regression's own terms: added in order, left out in turn, or chosen by step().

# The names of the predictors that have the main formula's terms because it has them.
with_main_formula <- function(fit) {
  same <- function(name) {
    identical(attr(fit$predictors[[name]]$terms, "term.labels"), attr(fit$terms, "term.labels"))
  }
  c(names(fit$predictors)[1], Filter(same, facts_of(fit$family)$like_main))
}

# The places of the terms that no model here can leave out. Without one that has a coefficient fixed
# away from 0, or nothing to estimate, a model is no smaller case of the fit.
held_terms <- function(fit) {
  held <- fit[["held"]]
  if (length(held) == 0) {
    return(integer())
  }
  sharing <- with_main_formula(fit)
  whole <- predictor_rows(replace(fit, "held", list(NULL)), fit$model, sharing)$formulas[sharing]
  terms <- unlist(lapply(whole, function(one) attr(one$x, "assign")))
  values <- held[unlist(lapply(whole, `[[`, "names"))]
  setdiff(terms[!is.na(values) & (values != 0 | !terms %in% terms[is.na(values)])], 0)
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
      found <- fit_rows(fit, rows)
    }
    c(found$loglik, parameter_count(fit, found))
  }, c(loglik = 0, size = 0))
}

terms_in_order <- function(fit, test) {
  if (!is_regression(fit)) {
    bad_input("`object` has no terms to test.\nGive a second fit to compare it with.")
  }
  check_not_sampled(fit, "a test of terms in order")
  labels <- attr(fit$terms, "term.labels")
  held <- held_terms(check_in_memory(fit))
  added <- setdiff(seq_along(labels), held)
  found <- fits_with_terms(fit, lapply(c(0, added), function(last) c(held, seq_len(last))))
  table <- ratio_table(found["loglik", ], found["size", ])
  `row.names<-`(with_exact_tests(table, list(fit), test), c("NULL", labels[added]))
}

#' @rdname anova.fisherlik_fit
#' @importFrom stats drop1
#' @export
drop1.fisherlik_regression <- function(object, scope, test = "none", k = 2, scale = 0,
                                       trace = FALSE, ...) {
  check_dots_empty(...)
  check_no_scale(scale)
  test <- check_test(test)
  if (!is.null(check_unpenalised(object, "object")$source)) {
    return(drop1_by_refitting(object, scope, test, k, trace))
  }
  if (!is_number(k)) {
    bad_input("`k` must be one number, not ", described(k), ".\nUse 2 for the AIC.")
  }
  object <- unrestricted_for_tests(list(object))[[1]]
  check_exact_test(list(object), test)
  labels <- attr(object$terms, "term.labels")
  if (missing(scope)) scope <- stats::drop.scope(object$terms)
  if (inherits(scope, "formula")) {
    scope <- attr(stats::terms(stats::update.formula(object$terms, scope)), "term.labels")
  }
  if (!is.character(scope) || !all(scope %in% labels)) {
    bad_input("`scope` must name terms of the main formula.\nChoose from ", backticked(labels), ".")
  }
  scope <- scope[!scope %in% labels[held_terms(object)]]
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
  table <- with_exact_tests(table, list(object), test)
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
  check_exact_test(list(fit), test)
  asked <- if (test == "none") "none" else "Chisq"
  table <- blaming(
    utils::getS3method("drop1", "default")(fit, scope, test = asked, k = k, trace = trace),
    "the smaller models cannot be fitted", "Fit each with update(), and compare them by anova()."
  )
  notes <- paste("Each term left out of", model_label(fit))
  if (test != "none") table <- with_exact_tests(table, list(fit), test)
  anova_table(fit, table, test, notes)
}

# step() puts the fixed terms alone in the call.
#' @importFrom stats getCall
#' @export
getCall.fisherlik_mixed <- function(x, ...) {
  call <- x$call
  if (inherits(call$formula, "terms")) call$formula <- stats::formula(x)
  call
}

# R's method would take the model's own random terms for new ones.
#' @importFrom stats add1
#' @export
add1.fisherlik_mixed <- function(object, scope, ...) {
  check_not_restricted(object)
  if (inherits(scope, "formula")) {
    scope <- stats::add.scope(object$terms, stats::update.formula(object$terms, scope))
  }
  # step() offers those too. In brackets they add nothing, and it passes over them.
  scope <- sub("^(.* [|]+ .*)$", "(\\1)", scope)
  table <- utils::getS3method("add1", "default")(object, scope, ...)
  # New effects can take a fit beyond quadrature.
  by_quadrature <- identical(object$integration, "quadrature")
  for (term in grep("[|]|^s[(]", scope[by_quadrature & table$Df[-1] != 0], value = TRUE)) {
    call <- stats::update(object, paste(". ~ . +", term), evaluate = FALSE)
    check_one_likelihood(list(object, eval(call, environment(stats::formula(object)))))
  }
  table
}

kept_terms_note <- function(fit) {
  labels <- unique(vapply(fit[["random"]], `[[`, "", "label"))
  held <- attr(fit$terms, "term.labels")[held_terms(fit)]
  c(
    if (length(labels)) paste0("Every model keeps ", toString(labels), "."),
    if (length(held)) paste0("A `fixed` coefficient keeps ", toString(held), " in every model.")
  )
}
