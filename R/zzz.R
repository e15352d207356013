# R reads this file last, when every method is defined.
guard_entries(environment(guard_entries), c(
  "bayes_posterior", "bootstrap_mle", "distribution_curve", "goodness_of_fit", "information",
  "likelihood_curve", "likelihood_grid", "mle_status", "observation_scores",
  "posterior_probability", "sampling_study", "test_parameter"
))
