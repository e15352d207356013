# Lints all R code.
source("scripts/install.R")
install_checkout()

files <- list.files(
  c("R", "tests", "bench", "scripts", "data-raw", "vignettes", ".ci"), "[.]R(md)?$",
  recursive = TRUE, full.names = TRUE
)
# lintr looks names up from here, and these files define them for others.
library(testthat)
family_table <- fisherlik:::family_table
for (shared in c("bench/measure.R", list.files("tests/testthat", "^helper", full.names = TRUE))) {
  source(shared)
}
lints <- unlist(lapply(setdiff(files, "R/RcppExports.R"), lintr::lint), recursive = FALSE)
for (lint in lints) print(lint)
quit(status = as.integer(length(lints) > 0))
