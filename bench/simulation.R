# Fits seeded random problems, and compares each with a multi-start search in plain R.
# Arguments: problems for each family (1,000 by default), and then any families.
library(fisherlik)
source("tests/testthat/helper-random-problems.R")

arguments <- commandArgs(trailingOnly = TRUE)
seeds <- seq_len(as.integer(c(arguments, 1000)[1]))
faults <- 0
for (family in if (length(arguments) > 1) arguments[-1] else names(reference_laws)) {
  verdicts <- unlist(parallel::mclapply(seeds, function(seed) {
    verdict_on(random_problem(seed, family))
  }))
  faulty <- !verdicts %in% c("fit", "no maximum")
  cat(sprintf(
    "%s: %d fits, %d with no maximum, %d faults\n",
    family, sum(verdicts == "fit"), sum(verdicts == "no maximum"), sum(faulty)
  ))
  writeLines(sprintf("  seed %d: %s", seeds[faulty], sub("\n.*", "", verdicts[faulty])))
  faults <- faults + sum(faulty)
}
quit(status = as.integer(faults > 0))
