# Tests beside the packages that Debian lacks, and the newer versions of others that those need.
source("scripts/install.R")
library <- file.path(project_library(), "newest")
dir.create(library, showWarnings = FALSE)
.libPaths(c(library, .libPaths()))
Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
# On R 4.2 marginaleffects needs a newer backports than it asks for.
wanted <- c(backports = "1.5.0", ggeffects = "2.0", marginaleffects = "0.25", modelsummary = "2.0")
install_missing(wanted, library, INSTALL_opts = c("--no-docs", "--no-byte-compile"))
quit(status = system2(file.path(R.home("bin"), "Rscript"), c("scripts/test.R", "ecosystem-")))
