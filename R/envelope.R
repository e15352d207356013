# The band on a Q-Q plot.

# Pointwise limits for the Normal scores at these probabilities of a sample, in two columns.
score_envelope <- function(fit, probabilities, level) {
  tails <- (1 + c(-1, 1) * level) / 2
  weights <- or_else(weights_in(fit), 1)
  n <- if (is_sampled(fit) && length(weights) > 1) sum(usable_weights(fit)) else fit$nobs
  simulable <- n >= 3 && n <= 2000 && !inherits(response_in(fit), "Surv") && !is_sampled(fit) &&
    all(weights == round(weights), na.rm = TRUE)
  scores <- if (simulable) with_own_seed(refitted_scores(fit, 199))
  if (NCOL(scores) < 50) {
    rank <- probabilities * n + 0.5
    return(
      stats::qnorm(outer(rank, tails, function(rank, tail) stats::qbeta(tail, rank, n + 1 - rank)))
    )
  }
  ranks <- pmin(pmax(round(probabilities * n + 0.5), 1), nrow(scores))
  t(apply(scores[ranks, , drop = FALSE], 1, stats::quantile, tails, names = FALSE))
}

# Each column holds the sorted quantile residuals of a new sample, under its own fit.
refitted_scores <- function(fit, count) {
  if (!is_regression(fit)) fit$data[c("x", "weights")] <- list(numeric(fit$nobs), NULL)
  sampler <- value_sampler(if (is_regression(fit)) unweighted(fit) else fit)
  samples <- sampler$draw(count)
  found <- refit_samples(sampler$fit, samples, by_row = TRUE)
  scores <- core_residuals(
    found$members, stacked_data(sampler$fit, samples), stats::runif(length(samples$x))
  )
  scores <- matrix(scores, ncol = count)[, found$status %in% fit_statuses, drop = FALSE]
  matrix(scores[order(col(scores), scores)], nrow(scores))
}
