destination: site
template:
  bootstrap: 5
reference:
  - title: Fit
    contents: [fit_mle, fit_mle.formula, fit_mle.function, bernoulli_mle, fisherlik-package]
  - title: Families
    contents: [families, combinators, new_family]
  - title: Read a fit
    contents: [fit-methods, mle_status, information, observation_scores, transform.fisherlik_fit,
               quantile.fisherlik_fit, simulate.fisherlik_fit, tables]
  - title: Curves and tails
    contents: [distribution_curve, scan_thresholds, quantile.fisherlik_ranking]
  - title: Intervals and tests
    contents: [confint.fisherlik_fit, test_parameter, anova.fisherlik_fit, bootstrap_mle, bayes_posterior]
  - title: Check and compare
    contents: [goodness_of_fit, residuals.fisherlik_fit, rank_families]
  - title: Regression
    contents: [predict.fisherlik_regression, regression-methods, regression-influence, ecosystem]
  - title: Random effects
    contents: [random-effects, latent-variables, mixed-methods, plot.fisherlik_mixed]
  - title: Pictures
    contents: [plot.fisherlik_fit, plot.fisherlik_regression, likelihood_curve, likelihood_grid,
               plot-tables, autoplot-methods]
  - title: Large data
    contents: [sources, sufficient_stats, fit_groups]
  - title: For the classroom
    contents: [bernoulli.likelihood, logit, enumerate_samples, sampling_study, abalone]
articles:
  - title: Learn the method
    navbar: Learn the method
    contents: [quiz-2, stress-tests, invariance-sufficiency-bayes, coins-to-abalone]
  - title: Analyse data
    navbar: Analyse data
    contents: [analysis, tables-and-figures, choosing-a-family, regression, random-effects,
               which-interval, your-own-likelihood, large-data]
