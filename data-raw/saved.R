# Writes objects of the current format for the tests. Run it once, when a format is introduced.
library(fisherlik)
saved <- list(
  stats = sufficient_stats(datasets::precip, "gamma"),
  gamma = fit_mle(datasets::precip, "gamma"),
  censored = fit_mle(survival::Surv(c(2, 3, 7), c(1, 0, 1)), "exp"),
  gev = fit_mle(datasets::precip, "gev"),
  written = fit_mle(
    function(rate, x) stats::dexp(x, rate, log = TRUE), list(rate = 1), list(x = c(5, 7)),
    lower = 0
  ),
  regression = fit_mle(dist ~ poly(speed, 2), "norm", datasets::cars),
  edge = bernoulli_mle(0, 20)
)
dir.create("tests/testthat/saved", showWarnings = FALSE)
saveRDS(saved, sprintf("tests/testthat/saved/format-%d.rds", saved$gamma$format))
