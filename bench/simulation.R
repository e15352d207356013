# Writes docs/simulation.md: seeded small and awkward problems, each beside searches in plain R.
# With arguments, a share of the problems and then any kinds or models, it only lists the faults.
library(fisherlik)
options(fisherlik.threads = 1)
helpers <- new.env(parent = asNamespace("fisherlik"))
for (name in c("problems", "regressions", "limits")) {
  sys.source(sprintf("tests/testthat/helper-random-%s.R", name), helpers)
}
sys.source("tests/testthat/helper-reference-families.R", helpers)
arguments <- commandArgs(trailingOnly = TRUE)
share <- as.numeric(c(arguments, 1)[1])

kinds <- list(
  sample = list(count = 15000, models = names(helpers$reference_laws)),
  regression = list(count = 2000, models = helpers$regression_families),
  written = list(count = 3000, models = names(helpers$written_models)),
  further = list(count = 1150, models = names(helpers$further_families()))
)
jobs <- do.call(rbind, Map(function(kind, plan) {
  k <- seq_len(share * plan$count) - 1
  data.frame(
    kind, model = plan$models[k %% length(plan$models) + 1], seed = k %/% length(plan$models) + 1
  )
}, names(kinds), kinds))
if (length(arguments) > 1) jobs <- jobs[jobs$kind %in% arguments | jobs$model %in% arguments, ]

found <- parallel::mclapply(seq_len(nrow(jobs)), function(k) {
  case <- helpers[[paste0(jobs$kind[k], "_case")]](jobs$seed[k], jobs$model[k])
  tryCatch(helpers$outcomes_of(case), error = function(e) c(verdict = conditionMessage(e)))
}, mc.cores = 2)
outcomes <- data.frame(
  jobs[rep(seq_along(found), lengths(found)), ],
  number = names(unlist(found)), outcome = unname(unlist(found))
)
faults <- unique(outcomes[!outcomes$outcome %in% c("right", "no maximum"), ])
print(faults, row.names = FALSE, max = 1e5)
if (length(arguments)) quit(status = as.integer(any(faults$outcome == "wrong")))

line <- function(...) paste("|", paste(..., sep = " | "), "|")
labels <- c("right", "no maximum", "wrong", "below a spike", "unconfirmed", "unsettled")
stopifnot(all(outcomes$outcome %in% labels))
counts <- function(rows) paste(table(factor(rows$outcome, labels)), collapse = " | ")
rows <- unlist(lapply(names(kinds), function(kind) {
  vapply(c("verdict", "limit", "test"), function(number) {
    line(kind, number, counts(outcomes[outcomes$kind == kind & outcomes$number == number, ]))
  }, "")
}))
where <- function(label) {
  tally <- sort(table(paste(outcomes$model, outcomes$kind)[outcomes$outcome == label]), TRUE)
  strwrap(
    paste0(
      "- ", label, ": ", if (length(tally)) toString(paste(tally, names(tally))) else "none", "."
    ), 100, exdent = 2
  )
}
writeLines(c(
  "# Simulation", "",
  strwrap(paste(
    "`Rscript bench/simulation.R` writes this page, from fixed seeds. Its",
    format(nrow(jobs), big.mark = ","), "problems have up",
    "to 60 rows, in extreme units, with ties, censoring, truncation on either side and fixed",
    "parameters. Each verdict is compared with searches in plain R. So are one coefficient's two",
    "95% profile limits, and its likelihood-ratio test at the truth."
  ), 100), "",
  line("model", "number", paste(labels, collapse = " | ")),
  line(paste(rep("---", 2 + length(labels)), collapse = " | ")),
  rows, line("all", "", counts(outcomes)), "",
  "- **No maximum:** the fit was refused, and plain R found no regular peak either.",
  "- **Wrong:** plain R found a higher regular peak, or a deviance that is lower by over 0.2%.",
  "- **Below a spike:** plain R found a higher peak, where a spread with terms has narrowed onto a",
  "  handful of rows. The fit is the broader peak, by the rule in `?fit_mle.formula`.",
  "- **Unconfirmed:** plain R could not reach the deviance, or one below the cut-off far toward an",
  "  infinite limit. Either search may be at fault. If ours is, the interval is too wide.",
  "- **Unsettled:** an error said that a search or a profile did not settle.",
  "",
  "## Where they are", "", unlist(lapply(labels[-(1:2)], where))
), "docs/simulation.md")
