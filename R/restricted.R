# The restricted likelihood: where it is the default, and what can be compared with it. It is of
# what the main predictor's columns leave of the data, so it changes with them.

is_restricted <- function(fit) isTRUE(fit[["reml"]])

# With fewer rows than this for each coefficient, a variance is over 5% too small, and a logistic
# coefficient about as much too large.
least_rows_each <- 20

# Whether the usual theory fails, because a model of this size has too few rows.
is_crowded <- function(size, rows) size > 50 & size * least_rows_each > rows

has_free_spread <- function(fit) {
  !has_levels(fit) && !all(names(fit$predictors)[-1] %in% names(fit$fixed))
}

is_of_chances <- function(fit) {
  facts_of(fit$family)$support %in% c("binary", "successes", "levels")
}

observation_count <- function(fit) {
  sum(rep_len(or_else(prior_weights(fit), 1), nrow(fit$model)))
}

# For a fit that is being made, with an absorbed factor and no `reml` from the user. Its bias does
# not shrink as levels are added, while the standard errors do (Neyman and Scott, 1948).
with_default_restriction <- function(fit) {
  term <- fit$random[[1]]
  # A bad response is refused here, before it is counted.
  response_rows(fit, fit$model)
  each <- observation_count(fit) / length(term$levels)
  if (is_of_chances(fit) && isTRUE(each < least_rows_each)) {
    bad_input(
      "`", term$group, "` has ", format_count(length(term$levels)), " levels with about ",
      format(each, digits = 2), " observations each, so maximum likelihood would overstate the ",
      "other coefficients.\nWrite it as (1 | ", term$group, "), or give reml = FALSE for that ",
      "maximum all the same."
    )
  }
  if (has_free_spread(fit)) fit[c("reml", "reml_by_default")] <- TRUE
  fit
}

# Linear models have exact tests of their terms, which come from the full likelihoods. Other fits
# are returned as they are.
unrestricted_for_tests <- function(fits) {
  by_default <- vapply(fits, function(fit) isTRUE(fit[["reml_by_default"]]), NA)
  full <- lapply(fits[by_default], replace, "reml", FALSE)
  if (all(vapply(c(full, fits[!by_default]), is_linear_model, NA))) {
    fits[by_default] <- lapply(full, refitted)
  }
  fits
}

check_not_restricted <- function(fit) {
  if (is_restricted(fit)) {
    bad_input(
      "a `reml` likelihood changes with the fixed terms, so it cannot test them.\n",
      "Use test_parameter(), or update(fit, reml = FALSE)."
    )
  }
  fit
}

check_same_restriction <- function(first, second, complain) {
  restricted <- c(is_restricted(first), is_restricted(second))
  if (any(restricted) && !(all(restricted) && same_fixed_terms(first, second))) {
    complain(
      " cannot be compared, since `reml` likelihoods need the same fixed terms and rows in both",
      "Fit both with reml = FALSE."
    )
  }
}

# The columns may be in any order, but their scale is part of the likelihood.
same_fixed_terms <- function(first, second) {
  order <- matching_rows(first, second)
  absorbed <- function(fit) if (is_absorbed(fit)) fit$random[[1]]$label
  # Uneven weights tell apart two factors whose levels are equally common.
  sums <- function(x) sort(c(crossprod(abs(x), sqrt(seq_len(nrow(x))))))
  !is.null(order) && identical(absorbed(first), absorbed(second)) && isTRUE(all.equal(
    sums(stats::model.matrix(first)[order, , drop = FALSE]), sums(stats::model.matrix(second))
  ))
}

#' @rdname fit-methods
#' @importFrom stats AIC
#' @export
AIC.fisherlik_fit <- function(object, ..., k = 2) {
  check_named_are_models(list(...), c("object", "k"))
  check_criteria_comparable(list(object, ...))
  NextMethod()
}

#' @rdname fit-methods
#' @importFrom stats BIC
#' @export
BIC.fisherlik_fit <- function(object, ...) {
  check_named_are_models(list(...), "object")
  check_criteria_comparable(list(object, ...))
  NextMethod()
}

check_criteria_comparable <- function(models) {
  ours <- which(vapply(models, inherits, NA, "fisherlik_fit"))
  for (k in ours[-1]) {
    complain <- function(cause, remedy) bad_input("fits 1 and ", k, cause, ".\n", remedy)
    check_same_restriction(models[[1]], models[[k]], complain)
    if (is_restricted(models[[1]]) && family_name(models[[1]]) != family_name(models[[k]])) {
      complain(" have `reml` likelihoods of different families", "Fit both with reml = FALSE.")
    }
  }
  if (length(ours) > 1) check_one_likelihood(models[ours])
}

# For the printout of an ordinary regression, which is maximum likelihood's however many its terms.
crowding_note <- function(fit) {
  if (!is_regression(fit) || has_effects(fit) || !is.null(fit[["source"]]) || isTRUE(fit$firth)) {
    return(NULL)
  }
  size <- sum(!fit$aliased[fit$predictors[[1]]$names])
  if (!is_crowded(size, observation_count(fit))) {
    return(NULL)
  }
  start <- paste("With", format(observation_count(fit) / size, digits = 2), "observations for each")
  if (is_of_chances(fit)) {
    paste(start, "coefficient, the estimates are too large. See help(\"random-effects\").")
  } else if (has_free_spread(fit)) {
    paste(start, "coefficient, the errors are too small. reml = TRUE corrects them.")
  }
}
