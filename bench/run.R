# Measures fisherlik beside its peers. With no arguments it runs every part and rewrites
# docs/benchmarks.md; with the names of parts it rewrites just their sections.
source("scripts/install.R")
install_checkout()
library(fisherlik)
source("bench/measure.R")

titles <- c(
  sufficient = "Families with sufficient statistics", families = "Families that need every row",
  functions = "Log-likelihoods written in R",
  loops = "Loops, matrices and latent variables", regression = "Regressions",
  distributions = "Flexible and built families", mixed = "Random effects and smooths",
  bootstrap = "The bootstrap", sources = "Data in parts, and many groups",
  files = "Files", paths = "The slowest paths"
)
chosen <- commandArgs(trailingOnly = TRUE)
sections <- lapply(if (length(chosen)) chosen else names(titles), function(part) {
  source(file.path("bench", paste0(part, ".R")), local = new.env())
  section(titles[[part]])
})

if (length(chosen) == 0) {
  peers <- c(
    "Rfast", "fitdistrplus", "bbmle", "maxLik", "survival", "TMB", "fastglm", "MASS", "biglm",
    "data.table", "flexsurv", "pscl", "ordinal", "mclust", "lme4", "glmmTMB", "mgcv", "fixest",
    "RTMB"
  )
  versions <- vapply(peers, function(peer) paste(peer, packageVersion(peer)), "")
  processor <- sub(".*: ", "", grep("model name", readLines("/proc/cpuinfo"), value = TRUE))
  machine <- paste0(
    "Measured on ", length(processor), " cores of an ", processor[1], ", with R ", getRversion(),
    ", ", toString(versions), "."
  )
  page <- c(
    readLines("bench/method.md"), "", strwrap(machine, 100), "",
    "![How many times faster fisherlik is than each peer, beside the target](benchmarks.png)", "",
    unlist(sections)
  )
  writeLines(head(page, -1), "docs/benchmarks.md")
} else {
  page <- c(readLines("docs/benchmarks.md"), "")
  parts <- split(page, cumsum(startsWith(page, "## ")))
  names(parts) <- vapply(parts, `[`, "", 1)
  parts[paste("##", titles[chosen])] <- sections
  writeLines(head(unlist(parts[c(names(parts)[1], paste("##", titles))]), -1), "docs/benchmarks.md")
}
draw_ratios(readLines("docs/benchmarks.md"), "docs/benchmarks.png")
