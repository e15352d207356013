# Runs each call of tests/testthat/helper-sizes.R in a process with little memory and time. Each
# must be refused with its limit, which the help must also give.
# Usage: Rscript .ci/sizes.R [names]
kilobytes <- 1.5e6
seconds <- 20
source("tests/testthat/helper-sizes.R")
given <- commandArgs(TRUE)

if (identical(given[1], "--capped")) {
  library(fisherlik)
  refusal <- tryCatch(eval(size_limits[[given[2]]]$code), fisherlik_bad_input = conditionMessage)
  cat(sprintf("%.1f s:", proc.time()[[1]]), if (is.character(refusal)) refusal else "no refusal")
  quit()
}

is_kept <- function(name) {
  case <- size_limits[[name]]
  said <- suppressWarnings(system(intern = TRUE, sprintf(
    "ulimit -v %.0f; OPENBLAS_NUM_THREADS=1 timeout -s KILL %d %s .ci/sizes.R --capped %s 2>&1",
    kilobytes, seconds, shQuote(file.path(R.home("bin"), "Rscript")), name
  )))
  help <- paste(readLines(file.path("man", paste0(case$page, ".Rd"))), collapse = " ")
  gives <- function(text, limit) {
    any(grepl(paste0("\\b(", limit, ")\\b(?!,\\d)"), text, perl = TRUE))
  }
  faults <- c(
    if (!is.null(attr(said, "status")) || !gives(said, case$limit)) "NOT REFUSED",
    if (!gives(help, case$words)) "NOT IN THE HELP"
  )
  cat(name, faults, substr(paste(said, collapse = " "), 1, 150), "\n")
  is.null(faults)
}

kept <- vapply(if (length(given)) given else names(size_limits), is_kept, NA)
quit(status = as.integer(!all(kept)))
