# Installs this checkout, and any package that it lacks, into a library inside the checkout.

project_library <- function() {
  version <- paste(R.version$platform, getRversion()[, 1:2], sep = "-")
  path <- file.path(getwd(), ".r-library", version)
  dir.create(path, recursive = TRUE, showWarnings = FALSE)
  .libPaths(c(path, .libPaths()))
  Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  path
}

# `wanted` gives each package's least version, by name.
install_missing <- function(wanted, library, ...) {
  lacks <- function(name) {
    !nzchar(system.file(package = name)) || utils::packageVersion(name) < wanted[[name]]
  }
  missing <- Filter(lacks, names(wanted))
  if (length(missing) == 0) {
    return(invisible())
  }
  if (identical(getOption("repos")[["CRAN"]], "@CRAN@")) {
    utils::chooseCRANmirror(ind = 1, local.only = TRUE)
  }
  # Otherwise fs, which testthat needs, wants a system library that only root can install.
  Sys.setenv(USE_BUNDLED_LIBUV = "1")
  utils::install.packages(missing, lib = library, Ncpus = 2, ...)
  if (length(Filter(lacks, missing))) {
    stop("Could not install: ", toString(Filter(lacks, missing)), call. = FALSE)
  }
}

declared_packages <- function() {
  fields <- read.dcf("DESCRIPTION", c("Imports", "LinkingTo"))
  entries <- trimws(unlist(strsplit(fields, ",")))
  versions <- ifelse(grepl(">=", entries), sub(".*>= *([^)]*)[)]", "\\1", entries), "0.0")
  stats::setNames(versions, sub(" .*", "", entries))[!duplicated(sub(" .*", "", entries))]
}

install_checkout <- function(also = character()) {
  if (!file.exists("DESCRIPTION")) stop("Run this from the project's root.", call. = FALSE)
  library <- project_library()
  if (Sys.getenv("MAKEFLAGS") == "") Sys.setenv(MAKEFLAGS = "-j2")
  install_missing(c(declared_packages(), also), library)

  sources <- list.files(c("R", "src", "data"), recursive = TRUE, full.names = TRUE)
  built <- grepl("[.](o|so|dll)$|Makevars$", sources)
  sources <- c("DESCRIPTION", "NAMESPACE", "configure", sources[!built])
  checksums <- unname(tools::md5sum(sources))
  stamp <- file.path(library, "fisherlik", "checksums")
  if (file.exists(stamp) && identical(readLines(stamp), checksums)) {
    return(invisible())
  }
  arguments <- c("CMD INSTALL --preclean --clean -l", shQuote(library), ".")
  if (system2(file.path(R.home("bin"), "R"), arguments) != 0) {
    stop("Could not install fisherlik.", call. = FALSE)
  }
  writeLines(checksums, stamp)
}
