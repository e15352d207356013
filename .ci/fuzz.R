# Fuzzes formulas, families and saved objects with the cases of tests/testthat/helper-fuzz.R.
# Usage: Rscript .ci/fuzz.R [cases of each kind] [first seed] [formula | family | saved ...]
# Cases run in a child process, so that a crash or a hang is reported with its seed. A hang is a
# case that takes over FISHERLIK_SECONDS.
library(fisherlik)
given <- commandArgs(TRUE)
count <- as.integer(c(given, 1000)[1])
first <- as.integer(c(given[-1], 1)[1])
kinds <- if (length(given) > 2) given[-(1:2)] else c("formula", "family", "saved")
patience <- as.double(Sys.getenv("FISHERLIK_SECONDS", "120"))
options(fisherlik.threads = 1, cli.progress_show_after = Inf)
source("tests/testthat/helper-fuzz.R", chdir = TRUE)

# The child leaves a file for each case that it has finished. Gives the seed that it did not.
run_child <- function(kind, seeds, folder) {
  job <- parallel::mcparallel({
    for (seed in seeds) saveRDS(fuzz_outcome(kind, seed), file.path(folder, seed))
    "done"
  })
  finished <- -1
  repeat {
    ended <- suppressWarnings(parallel::mccollect(job, wait = FALSE, timeout = patience))
    left <- setdiff(seeds, list.files(folder))
    if (!is.null(ended)) {
      return(list(left = left, fault = paste("it crashed", ended[[1]])))
    }
    if (length(left) == finished) {
      tools::pskill(job$pid, tools::SIGKILL)
      suppressWarnings(parallel::mccollect(job))
      return(list(left = left, fault = paste("it ran for over", patience, "seconds")))
    }
    finished <- length(left)
  }
}

fuzz <- function(kind, scratch) {
  dir.create(folder <- tempfile(tmpdir = scratch))
  seeds <- first + seq_len(count) - 1L
  faults <- NULL
  # Loads what the cases need, once for all the children.
  fuzz_case(kind, first)
  while (length(seeds)) {
    child <- run_child(kind, seeds, folder)
    if (length(child$left)) {
      seed <- child$left[1]
      label <- fuzz_case(kind, seed)$label
      faults <- c(faults, paste0(kind, " ", seed, ": ", label, ": ", child$fault))
    }
    seeds <- child$left[-1]
  }
  outcomes <- lapply(list.files(folder, full.names = TRUE), readRDS)
  faults <- c(faults, unlist(lapply(outcomes, `[[`, "faults")))
  counts <- Reduce(`+`, lapply(outcomes, `[[`, "counts"))
  writeLines(c(faults, paste0(
    kind, ": ", count, " cases, ", length(faults), " faults; steps: ",
    toString(paste(counts, names(counts)))
  )))
  length(faults)
}

# A child that crashes removes R's own temporary folder.
dir.create(scratch <- tempfile("fuzz", dirname(tempdir())))
faults <- tryCatch(sum(vapply(kinds, fuzz, 0, scratch)), finally = unlink(scratch, TRUE))
quit(status = as.integer(faults > 0))
