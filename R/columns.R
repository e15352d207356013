# Columns whose class changes what their numbers mean. They are converted where data enter.

# A 64-bit integer is stored in a double's bits, which most functions would take for a tiny number.
without_integer64 <- function(x) {
  if (inherits(x, "integer64")) {
    check_installed("bit64", "a 64-bit integer")
    # As when a longer number is typed, digits past the 16th are rounded.
    suppressWarnings(structure(as.double(x), dim = dim(x), dimnames = dimnames(x), names = names(x)))
  } else if (is.data.frame(x) && any(wide <- vapply(x, inherits, NA, "integer64"))) {
    x <- as.data.frame(x)
    x[wide] <- lapply(x[wide], without_integer64)
    x
  } else {
    x
  }
}
