# Writes docs/coverage.md: seeded studies of the intervals' errors and of goodness-of-fit p-values.
source("scripts/install.R")
install_checkout()
library(fisherlik)
cluster <- parallel::makeCluster(2, master = "127.0.0.1")
invisible(parallel::clusterEvalQ(cluster, options(fisherlik.threads = 1)))
line <- function(...) paste("|", paste(..., sep = " | "), "|")

set.seed(1)
truths <- list(
  gamma = c(shape = 2, rate = 1), weibull = c(shape = 2, scale = 1), norm = c(mean = 0, sd = 1)
)
methods <- c("wald", "profile", "rstar")
misses <- unlist(lapply(names(truths), function(family) {
  study <- sampling_study(family, truths[[family]], 10, 20000, methods = methods, cluster = cluster)
  vapply(split(study$coverage, study$coverage$parameter), function(rows) {
    cells <- sprintf("%.2f / %.2f", 100 * rows$below, 100 * rows$above)
    line(family, rows$parameter[1], paste(cells, collapse = " | "))
  }, "")
}))

models <- list(
  "gamma, n = 30" = function() fit_mle(rgamma(30, 2), "gamma"),
  "weibull, n = 100" = function() fit_mle(rweibull(100, 0.8), "weibull"),
  "nbinom, n = 100" = function() fit_mle(rnbinom(100, 2, mu = 6), "nbinom"),
  "lnorm regression, n = 40" = function() fit_mle(rlnorm(40, 1:40 / 20) ~ I(1:40), "lnorm")
)
p_values <- unlist(lapply(names(models), function(name) {
  tests <- do.call(rbind, replicate(1000, goodness_of_fit(models[[name]](), 99), FALSE))
  vapply(split(tests, tests$test), function(rows) {
    shares <- sprintf("%.1f", 100 * ecdf(rows$p_value)(c(0.05, 0.25, 0.5) + 1e-9))
    uniform <- chisq.test(tabulate(ceiling(10 * rows$p_value - 1e-9), 10))$p.value
    line(name, rows$test[1], paste(shares, collapse = " | "), sprintf("%.2f", uniform))
  }, "")
}))
parallel::stopCluster(cluster)

writeLines(c(
  "# Coverage", "", "`Rscript bench/coverage.R` writes this page, from a fixed seed.", "",
  "## Intervals at n = 10", "",
  "The percentage of 20,000 intervals at the 95% level that lie below / above the truth.",
  "Each should be 2.5, with a Monte Carlo error of 0.11. The shapes are 2.", "",
  line("family", "parameter", "Wald", "profile", "r*"), strrep("| --- ", 5) |> paste0("|"), misses,
  "",
  "## Goodness of fit under a true model", "",
  "The percentage of 1,000 p-values, each from 99 refits, that are at most each level.",
  "The last column is a chi-squared test of their uniformity, in ten bins.", "",
  line("model", "test", "5%", "25%", "50%", "uniformity p"), strrep("| --- ", 6) |> paste0("|"),
  p_values
), "docs/coverage.md")
