# Writes docs/simulation.md: seeded small and awkward problems, each beside searches in plain R.
# With arguments, a share of the problems and then any kinds or models, it only lists the faults.
library(fisherlik)
options(fisherlik.threads = 1)
helpers <- new.env(parent = asNamespace("fisherlik"))
for (name in c("problems", "regressions", "limits")) {
  sys.source(sprintf("tests/testthat/helper-random-%s.R", name), helpers)
}
arguments <- commandArgs(trailingOnly = TRUE)
share <- as.numeric(c(arguments, 1)[1])

kinds <- list(
  sample = list(count = 14000, models = names(helpers$reference_laws)),
  regression = list(count = 3000, models = helpers$regression_families),
  written = list(count = 3000, models = names(helpers$written_models))
)
jobs <- do.call(rbind, Map(function(kind, plan) {
  k <- seq_len(share * plan$count) - 1
  data.frame(kind, model = plan$models[k %% length(plan$models) + 1], seed = k %/% length(plan$models) + 1)
}, names(kinds), kinds))
if (length(arguments) > 1) jobs <- jobs[jobs$kind %in% arguments | jobs$model %in% arguments, ]

outcomes <- parallel::mclapply(seq_len(nrow(jobs)), function(k) {
  case <- helpers[[paste0(jobs$kind[k], "_case")]](jobs$seed[k], jobs$model[k])
  t0 <- Sys.time()
  found <- tryCatch(helpers$outcomes_of(case), error = function(e) c(verdict = conditionMessage(e)))
  data.frame(
    jobs[k, ], coefficient = c(attr(found, "coefficient"), NA)[1], number = names(found),
    outcome = c(found), secs = as.numeric(Sys.time() - t0, units = "secs"), row.names = NULL
  )
}, mc.cores = 2)
outcomes <- do.call(rbind, outcomes)
faults <- outcomes[!outcomes$outcome %in% c("right", "no maximum"), ]
print(table(paste(outcomes$kind, outcomes$number), substr(outcomes$outcome, 1, 20)))
print(faults, row.names = FALSE, max = 1e5)
v <- outcomes[outcomes$number == "verdict", ]; print(head(v[order(-v$secs), ], 8)); print(sort(round(tapply(v$secs, paste(v$kind, v$model), sum)), TRUE)[1:12]); print(sum(v$secs))
