# Stand-ins for functions that search. R finds the answer again at each replay, and the tape takes
# it for a constant. Steps of a fixed-point iteration from there then give it its derivatives.

hosted <- function(x, size, f) {
  if (!is.null(recording$path)) untraceable("it cannot run in a thread")
  core_trace_hosted(recording$tape, x, function(at) tryCatch(f(at), error = function(e) NaN), size)
}

# Values that have no derivatives on the tape will do for a test, but not for the result.
slopeless <- function(values, of, name, why) {
  recording$slopeless <- paste0("`", name, "()` stopped it (", why, ")")
  values + operate("slope_unknown", of_runs("sum", of))
}

new_complex <- function(parts) {
  half <- seq_len(length(parts) / 2)
  structure(list(re = parts[half], im = parts[-half]), class = "fisherlik_complex")
}

traced_polyroot <- function(z) {
  z <- z[seq_len(max(which(z != 0), 1))]
  if (length(z) < 2 || !is_traced(z)) {
    return(polyroot(numbers_of(z)))
  }
  parts <- hosted(z, 2 * length(z) - 2, function(at) c(Re(polyroot(at)), Im(polyroot(at))))
  new_complex(slopeless(parts, z, "polyroot", "its roots have no derivatives here"))
}

# In the basis of R's eigenvectors the matrix is diagonal but for its derivatives, and each round of
# Rayleigh and Schroedinger's iteration gives one more order of those.
perturbed_eigen <- function(x, values, vectors, inverse) {
  size <- nrow(x)
  turned <- traced_product(inverse, traced_product(x, vectors))
  mixing <- diag(size)
  for (order in 1:3) {
    images <- traced_product(turned, mixing)
    exact <- moved(images, diag)
    mixing <- (images - values * mixing) / (moved(exact, rep, each = size) - values + diag(size))
    mixing <- mixing * (1 - diag(size)) + diag(size)
  }
  vectors <- traced_product(vectors, mixing)
  lengths <- sqrt(along_margin("sum", FALSE)(vectors^2))
  list(values = exact, vectors = vectors / moved(lengths, rep, each = size))
}

traced_eigen <- function(x, symmetric, only.values = FALSE) { # nolint: object_name_linter.
  x <- with_attributes(x, list(dim = dim(identity_like(x))))
  if (missing(symmetric)) symmetric <- matrix_stand_ins()$isSymmetric(x)
  if (symmetric) x[upper.tri(x)] <- transposed(x)[upper.tri(x)]
  size <- nrow(x)
  found <- hosted(x, 2 * size * (size + 1), function(at) {
    own <- eigen(matrix(at, size), symmetric)
    inverse <- tryCatch(solve(own$vectors), error = function(e) own$vectors * NaN)
    c(Re(own$values), Im(own$values), Re(own$vectors), Re(inverse))
  })
  if (has_nan(found[1])) untraceable("the matrix is not finite")
  values <- found[seq_len(size)]
  square <- function(k) {
    with_attributes(found[2 * size + (k - 1) * size^2 + seq_len(size^2)], list(dim = dim(x)))
  }
  gaps <- abs(traced_outer(values, values, `-`))[upper.tri(x)]
  result <- if (any(found[size + seq_len(size)] != 0)) {
    list(
      values = new_complex(
        slopeless(found[seq_len(2 * size)], x, "eigen", "its values are complex")
      )
    )
  } else if (any(gaps <= 1e-6 * of_runs("max", abs(values)))) {
    lapply(
      list(values = values, vectors = square(1)), slopeless, x, "eigen",
      "two of its values are equal"
    )
  } else {
    perturbed_eigen(x, values, square(1), square(2))
  }
  if (only.values) {
    return(list(values = result$values, vectors = NULL))
  }
  structure(result, class = "eigen")
}

# For the parts of complex numbers, and of traced real ones.
complex_stand_ins <- function() {
  part <- function(original, of_parts) {
    function(z) {
      if (inherits(z, "fisherlik_complex")) {
        of_parts(z$re, z$im)
      } else if (is_traced(z) && !identical(original, abs)) {
        of_parts(z, NULL)
      } else {
        original(z)
      }
    }
  }
  size <- function(re, im) if (is.null(im)) abs(re) else sqrt(re^2 + im^2)
  list(
    Re = part(Re, function(re, im) re),
    Im = part(Im, function(re, im) or_else(im, Im(outline(re)))),
    Mod = part(Mod, size), abs = part(abs, size)
  )
}
