# New samples from a model with random effects, and its refits to them.

# A function that gives the rows' laws, each time with new effects for the terms that are left out.
member_drawer <- function(fit) {
  fresh <- fit[["left_out"]]
  if (length(fresh) == 0) {
    members <- members_of(fit)
    return(function() members)
  }
  rows <- rows_given(fit, NULL, names(fit$predictors))
  rows$effects <- fitted_effect_rows(fit, fit$model)
  function() {
    values <- fit$effect_values
    values[fresh] <- lapply(fresh, new_effects, fit = fit)
    members_for(fit, with_effect_offsets(rows, values, fresh))
  }
}

new_effects <- function(k, fit) {
  term <- fit$random[[k]]
  draws <- fit$effect_values[[k]]
  draws[] <- stats::rnorm(length(draws))
  if (term$kind == "ar1") {
    correlation <- c(stats::na.omit(fit$coefficients[[term$names[2]]]), 0)[1]
    steps <- matrix(draws, length(term$times))
    steps[-1, ] <- steps[-1, ] * sqrt(1 - correlation^2)
    draws[] <- stats::filter(steps, correlation, "recursive")
  }
  tcrossprod(draws, fit$effect_loadings[[k]])
}

#' @export
refit_samples.fisherlik_mixed <- function(fit, samples, # nolint: object_name_linter.
                                          by_row = FALSE) {
  found <- lapply(seq_len(ncol(samples$x)), function(k) {
    tryCatch(
      refitted(holding(fit, samples, k))[c("coefficients", "status")],
      fisherlik_error = function(e) list(coefficients = fit$coefficients * NA, status = kind_of(e))
    )
  })
  list(
    estimates = do.call(rbind, lapply(found, `[[`, "coefficients")),
    status = vapply(found, `[[`, "", "status")
  )
}

# The rows are not independent, so each whole new sample counts as one observation.
influence_of_samples <- function(fit) {
  count <- 1000
  sampler <- sampler_of(fit, "parametric")
  scores <- with_own_seed(vapply(seq_len(count), function(k) {
    core_marginal_score(holding(sampler$fit, sampler$draw(1)))
  }, fit$point))
  scores <- matrix(scores, ncol = count)
  scores <- scores[, !is.na(colSums(scores)), drop = FALSE]
  list(values = crossprod(scores, core_marginal_influence(fit)), weights = 1 / ncol(scores))
}
