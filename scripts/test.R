# Installs the checkout and runs its tests. An argument keeps only the files that match it.
source("scripts/install.R")
install_checkout(also = c(testthat = "3.1.0", withr = "2.5.0", MASS = "7.3", survival = "3.0"))

filter <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(filter)) filter, package = "fisherlik", load_package = "installed",
  reporter = "summary", stop_on_failure = FALSE
))
failed <- results$failed > 0 | results$error | results$warning > 0
cat(sprintf("%d passed, %d failed\n", sum(!failed & !results$skipped), sum(failed)))
quit(status = as.integer(any(failed)))
