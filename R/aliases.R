# Aliased columns: what the data cannot tell apart, and which rows depend on that.

# Puts NA in the places of aliased coefficients: in a vector, or in a matrix's rows or both sides.
with_aliased <- function(values, fit, square = FALSE) {
  if (!any(fit$aliased)) {
    return(values)
  }
  places <- ifelse(fit$aliased, NA, cumsum(!fit$aliased))
  if (!is.matrix(values)) {
    return(stats::setNames(values[places], names(places)))
  }
  values <- values[places, if (square) places else TRUE, drop = FALSE]
  dimnames(values)[seq_len(1 + square)] <- list(names(places))
  values
}

# Each column is a change of the coefficients that changes no row of `x`.
null_directions <- function(x, aliased) {
  directions <- diag(length(aliased))[, aliased, drop = FALSE]
  kept <- qr(x[, !aliased, drop = FALSE], tol = 1e-15)
  directions[!aliased, ] <- -qr.coef(kept, x[, aliased, drop = FALSE])
  structure(directions, sizes = apply(abs(x), 2, max))
}

# Those of each predictor that is `needed`, or NULL where there are none.
null_directions_of_fit <- function(fit, needed) {
  frame <- or_else(fit$pilot, fit$model)
  lapply(stats::setNames(nm = names(fit$predictors)), function(name) {
    aliased <- fit$aliased[fit$predictors[[name]]$names]
    if (name %in% needed && any(aliased)) {
      x <- predictor_rows(fit, frame, name)$formulas[[name]]$x
      null_directions(x[or_else(frame[["(weights)"]], 1) > 0, , drop = FALSE], aliased)
    }
  })
}

# The rows that such a change would move, among those that count.
rows_off_span <- function(rows, aliases, counts = TRUE) {
  off <- FALSE
  for (name in names(Filter(Negate(is.null), aliases))) {
    x <- rows$formulas[[name]]$x
    directions <- aliases[[name]]
    sizes <- (abs(x) + rep(attr(directions, "sizes"), each = nrow(x))) %*% abs(directions)
    off <- off | rowSums(abs(x %*% directions) > 1e-9 * sizes) > 0
  }
  which(off & counts)
}

aliased_in <- function(basis) rowSums(basis$matrix != 0) == 0

null_directions_of_rows <- function(rows, bases) {
  Map(function(formula, basis) {
    aliased <- aliased_in(basis)
    if (any(aliased)) null_directions(formula$x[rows$data$weights > 0, , drop = FALSE], aliased)
  }, rows$formulas, bases)
}
