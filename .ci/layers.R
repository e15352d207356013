# Fails if a file of src/ includes one from a layer that its own does not rest on.
rests_on <- list(
  base = NULL, math = "base", optim = "math", tape = "math", family = "tape", data = "family",
  model = c("data", "optim"), marginal = "model", latent = "marginal", fit = "latent",
  infer = "fit", built = "data", r = c("infer", "built", "exports.h")
)
below <- function(layer) c(layer, unlist(lapply(rests_on[[layer]], below)))
layer_of <- function(path) sub("/.*", "", path)

files <- list.files("src", "[.](h|cpp)$", recursive = TRUE)
files <- files[!layer_of(files) %in% c("units", "exports.h", "RcppExports.cpp")]
faults <- unlist(lapply(files, function(file) {
  if (!layer_of(file) %in% names(rests_on)) {
    return(paste(file, "is in no layer"))
  }
  lines <- grep("^#include ", readLines(file.path("src", file)), value = TRUE)
  ours <- sub("^#include \"(.*)\".*", "\\1", grep("\"", lines, value = TRUE))
  upward <- ours[!layer_of(ours) %in% below(layer_of(file))]
  of_r <- if (layer_of(file) != "r") grep("Rcpp", lines, value = TRUE)
  paste(file, "includes", c(upward, of_r), recycle0 = TRUE)
}))
writeLines(faults)
quit(status = as.integer(length(faults) > 0))
