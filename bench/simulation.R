# Fits seeded random problems, and compares each with a multi-start search in plain R.
# Arguments: problems for each family (1,000 by default), and then any families.
library(fisherlik)
source("tests/testthat/helper-simulation.R")

arguments <- commandArgs(trailingOnly = TRUE)
families <- if (length(arguments) > 1) arguments[-1] else names(reference_laws)
cases <- expand.grid(
  seed = seq_len(as.integer(c(arguments, 1000)[1])), family = families, stringsAsFactors = FALSE
)
verdicts <- unlist(parallel::mclapply(seq_len(nrow(cases)), function(i) {
  verdict_on(random_problem(cases$seed[i], cases$family[i]))
}))

faults <- !verdicts %in% c("fit", "no maximum")
print(table(cases$family, ifelse(faults, "fault", verdicts)))
writeLines(paste(cases$family, cases$seed, sub("\n.*", "", verdicts))[faults])
quit(status = as.integer(any(faults)))
