# Stand-ins for linear algebra. R's own function gives each result's shape, from an identity matrix.

# The dimensions that %*% gives its operands. A vector is a row or a column, whichever conforms.
product_dims <- function(x, y) {
  left <- dim(x)
  right <- dim(y)
  if (length(left) != 2 && length(right) != 2) {
    outer <- dim(outline(x) %*% outline(y))
    return(c(outer[1], length(x) / outer[1], outer[2]))
  }
  if (length(left) != 2) left <- if (length(x) == right[1]) c(1, length(x)) else c(length(x), 1)
  if (length(right) != 2) right <- if (length(y) == left[2]) c(length(y), 1) else c(1, length(y))
  if (left[2] != right[1]) untraceable("non-conformable arguments")
  c(left, right[2])
}

# A wide matrix of data with few entries, such as one of indicators, is worth taking entry by entry.
is_sparse <- function(x, other) {
  isS4(x) || is.matrix(x) && ncol(x) >= 20 && isTRUE(mean(x != 0) < 0.1) &&
    all(is.finite(numbers_of(other)))
}

sparse_product <- function(x, y, dims) {
  at <- if (isS4(x)) Matrix::which(x != 0, arr.ind = TRUE) else which(x != 0, arr.ind = TRUE)
  columns <- rep(seq_len(dims[3]) - 1, each = nrow(at))
  terms <- rep(as.double(x[at]), dims[3]) * bare(y)[at[, 2] + columns * dims[2]]
  sums <- of_groups("sum", terms, at[, 1] + columns * dims[1], dims[1] * dims[3])
  with_attributes(sums, list(dim = dims[-2]))
}

transposed <- function(x) if (isS4(x)) Matrix::t(x) else moved(x, t)

traced_product <- function(x, y) {
  if (!is_traced(x) && !is_traced(y)) {
    return(x %*% y)
  }
  dims <- product_dims(x, y)
  result <- if (is_sparse(x, y)) {
    sparse_product(x, y, dims)
  } else if (is_sparse(y, x)) {
    across <- transposed(with_attributes(x, list(dim = dims[1:2])))
    transposed(sparse_product(transposed(y), across, rev(dims)))
  } else {
    if (is.object(x) && !is_traced(x)) check_traceable(x)
    if (is.object(y) && !is_traced(y)) check_traceable(y)
    core_trace_product(recording$tape, x, y, dims[1])
  }
  if (is.null(dimnames(x)) && is.null(dimnames(y))) {
    return(result)
  }
  labels <- c(labels_along(x, 1), labels_along(y, 2))
  if (sum(lengths(labels))) moved(result, `dimnames<-`, labels) else result
}

labels_along <- function(x, k) if (length(dimnames(x)) == 2) dimnames(x)[k] else list(NULL)

# A vector beside a matrix is a row or a column, whichever conforms.
traced_tcrossprod <- function(x, y = NULL) {
  y <- or_else(y, x)
  shape <- attributes(tcrossprod(outline(x), outline(y)))
  rows <- function(z, count) with_attributes(z, list(dim = c(count, length(z) / count)))
  with_attributes(traced_product(rows(x, shape$dim[1]), transposed(rows(y, shape$dim[2]))), shape)
}

identity_like <- function(x) {
  shape <- as.matrix(outline(x))
  `attributes<-`(diag(1, nrow(shape), ncol(shape)), attributes(shape))
}

lower_solve <- function(lower, x, unit = FALSE) {
  core_trace_lower_solve(recording$tape, lower, x, NROW(lower), unit)
}

# Reversing the rows and the columns turns an upper triangle into a lower one.
upper_solve <- function(upper, x) {
  back <- rev(seq_len(nrow(upper)))
  lower_solve(upper[back, back, drop = FALSE], x[back, , drop = FALSE])[back, , drop = FALSE]
}

as_columns <- function(x) moved(if (is_traced(x)) x else check_traceable(x), as.matrix)

# nolint start: object_name_linter.
traced_backsolve <- function(r, x, k = ncol(r), upper.tri = TRUE, transpose = FALSE) {
  r <- as_columns(r)
  shape <- attributes(backsolve(identity_like(r), outline(x), k))
  r <- r[seq_len(k), seq_len(k), drop = FALSE]
  x <- as_columns(x)[seq_len(k), , drop = FALSE]
  if (transpose) r <- transposed(r)
  with_attributes(if (upper.tri != transpose) upper_solve(r, x) else lower_solve(r, x), shape)
}
# nolint end

eliminated <- function(x) core_trace_elimination(recording$tape, as_columns(x), NROW(x))

traced_solve <- function(a, b, tol = NULL) {
  shape <- attributes(
    if (missing(b)) solve(identity_like(a)) else solve(identity_like(a), outline(b))
  )
  b <- if (missing(b)) diag(NROW(a)) else as_columns(b)
  parts <- eliminated(a)
  halfway <- lower_solve(parts$factors, b[parts$order, , drop = FALSE], unit = TRUE)
  with_attributes(upper_solve(parts$factors, halfway), shape)
}

traced_determinant <- function(x, logarithm = TRUE) {
  result <- determinant(`attributes<-`(identity_like(x), list(dim = dim(x))), logarithm)
  parts <- eliminated(x)
  pivots <- moved(parts$factors, diag)
  if (has_nan(pivots)) untraceable("the matrix is singular, or has NA")
  swaps <- sum(outer(parts$order, parts$order, ">") & upper.tri(diag(length(pivots))))
  modulus <- of_runs("sum", log(abs(pivots)))
  result$modulus <- with_attributes(
    if (logarithm) modulus else exp(modulus), attributes(result$modulus)
  )
  result$sign <- (-1)^swaps * of_runs("prod", sign(pivots))
  result
}

traced_chol <- function(x, pivot = FALSE) {
  if (pivot) untraceable("it pivots a Cholesky factor")
  shape <- attributes(chol(identity_like(x)))
  with_attributes(transposed(core_trace_cholesky(recording$tape, transposed(x), NROW(x))), shape)
}

# R's factor at the present values makes the columns nearly orthonormal, so that the normal
# equations lose no digits.
traced_least_squares <- function(x, y) {
  factor <- qr(numbers_of(x))
  if (factor$rank < ncol(x)) untraceable("its columns are collinear")
  like <- function(values, original) {
    with_attributes(values, attributes(original(factor, outline(y) + 0)))
  }
  turn <- backsolve(qr.R(factor), diag(ncol(x)))
  columns <- traced_product(x, turn)
  across <- transposed(columns)
  turned <- traced_solve(traced_product(across, columns), traced_product(across, as_columns(y)))
  fitted <- like(traced_product(columns, turned), qr.fitted)
  list(
    coefficients = like(traced_product(turn, turned), qr.coef), fitted.values = fitted,
    residuals = like(bare(y) - bare(fitted), qr.resid), rank = ncol(x),
    df.residual = nrow(x) - ncol(x)
  )
}

# By scaling and squaring. Taylor's series keeps 14 digits up to a norm of 1.
traced_expm <- function(x, ...) {
  norm <- of_runs("max", along_margin("sum", FALSE)(abs(x)))
  halvings <- max(0, ceiling(log2(numbers_of(norm))) + 2)
  if (!isTRUE(halvings < 64 && norm <= 2^halvings)) untraceable("the matrix is too large")
  result <- one <- diag(nrow(x))
  for (k in 16:1) result <- one + traced_product(x / (2^halvings * k), result)
  for (k in seq_len(halvings)) result <- traced_product(result, result)
  with_attributes(result, attributes(outline(x)))
}

matrix_stand_ins <- function() {
  list(
    `%*%` = traced_product, tcrossprod = traced_tcrossprod,
    crossprod = function(x, y = NULL) traced_product(transposed(x), or_else(y, x)),
    solve = traced_solve, chol = traced_chol, backsolve = traced_backsolve,
    forwardsolve = function(l, x, k = ncol(l), upper.tri = FALSE, transpose = FALSE) { # nolint
      traced_backsolve(l, x, k, upper.tri, transpose)
    },
    chol2inv = function(x) traced_tcrossprod(traced_backsolve(as_columns(x), diag(NCOL(x)))),
    determinant = traced_determinant, eigen = traced_eigen, polyroot = traced_polyroot,
    lm.fit = traced_least_squares,
    qr.coef = function(qr, y) traced_least_squares(qr.X(qr), y)$coefficients,
    qr.fitted = function(qr, y) traced_least_squares(qr.X(qr), y)$fitted.values,
    qr.resid = function(qr, y) traced_least_squares(qr.X(qr), y)$residuals,
    det = function(x) {
      parts <- traced_determinant(x)
      bare(parts$sign * exp(parts$modulus))
    },
    diag = function(x, ...) {
      if (length(x) == 1 && is.null(dim(x)) && ...length() == 0) {
        untraceable("it takes a parameter for the size of a matrix")
      }
      moved(x, diag, ...)
    },
    `diag<-` = function(x, value) {
      rearrange(function(slots) `diag<-`(slots[[1]], slots[[2]]), list(x, value))
    },
    kronecker = traced_kronecker, `%x%` = traced_kronecker,
    `%o%` = function(X, Y) traced_outer(X, Y, `*`), # nolint: object_name_linter.
    isSymmetric = function(object, tol = 100 * .Machine$double.eps, ...) {
      if (!all(is.finite(numbers_of(object)))) untraceable("the matrix is not finite")
      isSymmetric(outline(object) * 0, ...) && isTRUE(
        of_runs("sum", abs(object - transposed(object))) <= tol * of_runs("sum", abs(object))
      )
    }
  )
}

traced_kronecker <- function(X, Y) { # nolint: object_name_linter.
  left <- kronecker(positions_in(X), positions_in(Y), function(x, y) x)
  right <- kronecker(positions_in(X), positions_in(Y), function(x, y) y)
  with_attributes(bare(X)[c(left)] * bare(Y)[c(right)], attributes(left))
}
