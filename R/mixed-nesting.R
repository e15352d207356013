# Whether fits with random effects can be tested against each other.

is_approximate <- function(fit) identical(fit[["integration"]], "laplace")

# An error of this size in a log-likelihood moves an AIC by 0.1.
negligible_loglik <- 0.05

# A difference between an exact likelihood and an approximate one is partly the approximation's.
on_one_likelihood <- function(fits) {
  if (!any(vapply(fits, is_approximate, NA))) {
    return(fits)
  }
  lapply(fits, function(fit) {
    if (identical(fit[["integration"]], "quadrature")) refitted_by_laplace(fit) else fit
  })
}

refitted_by_laplace <- function(fit) {
  if (is_latent(fit)) latent_by_laplace(fit) else refitted(replace(fit, "force_laplace", TRUE))
}

# For tables that show each fit's own likelihood, and have no room to say that it was replaced.
check_one_likelihood <- function(fits) {
  logliks <- function(fits) vapply(fits, `[[`, 0, "loglik")
  gap <- max(abs(logliks(on_one_likelihood(fits)) - logliks(fits)))
  if (isTRUE(gap > negligible_loglik)) {
    bad_input(
      "a fit by Laplace's approximation cannot be compared with one by quadrature, whose ",
      "log-likelihood the approximation moves by ", format(gap, digits = 2), ".\n",
      "Give integration = \"laplace\" to each fit that has effects."
    )
  }
}

# How many variances are free in the large fit and 0 in the small. NA unless every term of the small
# one lies within a term of the large.
variances_added <- function(small, large) {
  count <- function(fit) sum(spread_kinds(fit, names(fit$coefficients)) == 1)
  if (length(small[["random"]]) == 0) {
    return(count(large))
  }
  order <- if (length(large[["random"]])) matching_rows(small, large)
  if (is.null(order)) {
    return(NA)
  }
  inner <- fitted_effect_rows(small, small$model[order, , drop = FALSE])
  outer <- fitted_effect_rows(large, large$model)
  homes <- vapply(inner, function(term) Position(function(x) lies_within(term, x), outer), 0L)
  if (anyNA(homes)) NA else max(count(large) - count(small), 0)
}

lies_within <- function(small, large) {
  first_rows <- function(term) match(term$level, term$level)
  same <- identical(small[c("kind", "predictor")], large[c("kind", "predictor")]) &&
    identical(first_rows(small), first_rows(large))
  if (!same || small$kind != "smooth") {
    return(same && spans(list(x = large$z, offset = 0), list(x = small$z, offset = 0)))
  }
  isTRUE(all.equal(abs(small$z), abs(large$z), check.attributes = FALSE))
}
