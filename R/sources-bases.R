# Terms whose meaning depends on all the rows: poly(), scale() and splines.

basis_kinds <- c("poly", "scale", "ns", "bs")

# For such a term, which kind it is and the expression that it is a function of.
basis_in <- function(variable) {
  kind <- if (is.call(variable)) sub("^(stats|base|splines)::", "", deparse1(variable[[1]])) else ""
  if (!kind %in% basis_kinds) {
    return(NULL)
  }
  call <- match.call(
    get(kind, asNamespace(if (kind %in% c("ns", "bs")) "splines" else "stats")), variable
  )
  list(kind = kind, x = call$x, call = call)
}

# The joint terms, with the constants that all the rows give in place of the pilot's.
with_exact_bases <- function(terms, source, columns, pilot, anchors) {
  predvars <- as.list(attr(terms, "predvars"))
  bases <- lapply(variables_of(terms), basis_in)
  scope <- environment(terms)
  for (j in which(lengths(bases) > 0)) {
    basis <- bases[[j]]
    call <- predvars[[j + 1]]
    values <- eval(basis$x, pilot, scope)
    beside <- companions_for(list(basis$x), pilot, anchors, scope)$rows
    read <- function(job, ...) {
      run_job(source, columns, job, list(x = basis$x, scope = scope, beside = beside, ...))
    }
    if (NCOL(values) > 1 || (basis$kind == "poly" && is.list(call$coefs[[1]]))) {
      not_rowwise(basis$call)
    }
    predvars[[j + 1]] <- switch(basis$kind,
      poly = if (is.null(call$coefs) || !is.null(basis$call$coefs)) {
        call
      } else {
        exact_poly(call, read)
      },
      scale = exact_scale(call, basis$call, read),
      exact_spline(call, basis$call, read, sort(unique(as.double(values))), scope)
    )
  }
  structure(terms, predvars = as.call(predvars))
}

# Lanczos's recurrence for the polynomials that are orthogonal over these weighted values.
recurrence_of <- function(x, weights, size) {
  vectors <- list(sqrt(weights / sum(weights)))
  alpha <- beta <- numeric()
  centre <- sum(vectors[[1]]^2 * x)
  x <- x - centre
  for (k in seq_len(size)) {
    following <- x * vectors[[k]]
    alpha[k] <- sum(following * vectors[[k]])
    for (vector in c(vectors, vectors)) following <- following - sum(following * vector) * vector
    length <- sqrt(sum(following^2))
    if (k == size || length <= 1e-13 * max(abs(x))) break
    beta[k] <- length
    vectors[[k + 1]] <- following / length
  }
  list(centre = centre, alpha = alpha, beta = beta, n = sum(weights))
}

# The few weighted values that have the same first moments: Gauss's quadrature rule.
gauss_rule <- function(recurrence) {
  size <- length(recurrence$alpha)
  jacobi <- diag(recurrence$alpha, size)
  jacobi[row(jacobi) == col(jacobi) + 1] <- recurrence$beta
  found <- eigen(jacobi, symmetric = TRUE)
  list(x = found$values, weights = recurrence$n * found$vectors[1, ]^2)
}

values_in <- function(part, details) {
  data <- if (is.null(details$beside)) part$data else bind_rows(part$data, details$beside)
  values <- as.double(eval(details$x, data, details$scope))[seq_len(nrow(part$data))]
  values[is.finite(values)]
}

moments_job <- list(
  map = function(part, details, so_far) {
    values <- values_in(part, details)
    if (length(values)) recurrence_of(values, rep(1, length(values)), details$size)
  },
  merge = function(a, b, details) {
    rules <- lapply(list(a, b), gauss_rule)
    both <- recurrence_of(
      c(rules[[1]]$x, rules[[2]]$x + (b$centre - a$centre)),
      c(rules[[1]]$weights, rules[[2]]$weights), details$size
    )
    # What rounding takes from the centre stays in the recurrence.
    centre <- a$centre + both$centre
    both$alpha <- both$alpha + (both$centre - (centre - a$centre))
    both$centre <- centre
    both
  }
)

exact_poly <- function(call, read) {
  degree <- length(call$coefs$alpha)
  found <- read("moments", size = degree + 1)
  call$coefs <- list(
    alpha = found$centre + found$alpha[seq_len(degree)],
    norm2 = c(1, found$n * cumprod(c(1, found$beta^2)))
  )
  call
}

exact_scale <- function(call, written, read) {
  found <- read("moments", size = 2)
  mean <- found$centre + found$alpha[1]
  by_data <- function(argument) {
    is.null(argument) || identical(argument, TRUE) || identical(argument, quote(T)) # nolint
  }
  if (by_data(written$center)) call$center <- mean
  if (by_data(written$scale)) {
    centre <- if (is.numeric(call$center)) call$center else 0
    call$scale <- sqrt((sum(found$beta^2) + (mean - centre)^2) * found$n / (found$n - 1))
  }
  call
}

# A value's cell is 2i if it is the i-th of the grid, and 2i + 1 if it lies just above that.
cells_of <- function(values, grid) {
  1 + findInterval(values, grid) + findInterval(values, grid, left.open = TRUE)
}

cell_counts_job <- list(
  map = function(part, details, so_far) {
    values <- values_in(part, details)
    inside <- values[values >= details$ends[1] & values <= details$ends[2]]
    list(
      counts = as.double(tabulate(cells_of(inside, details$grid), 2 * length(details$grid) + 1)),
      range = range(values, details$grid)
    )
  },
  merge = function(a, b, details) {
    list(counts = a$counts + b$counts, range = range(a$range, b$range))
  }
)

cell_values_job <- list(
  map = function(part, details, so_far) {
    values <- values_in(part, details)
    values[
      values >= details$ends[1] & values <= details$ends[2] &
        cells_of(values, details$grid) %in% details$cells
    ]
  },
  merge = function(a, b, details) c(a, b)
)

# One pass counts the values between the pilot's, and a second fetches the few that are near a knot.
exact_spline <- function(call, written, read, grid, scope) {
  ends <- if (is.null(written$Boundary.knots)) everywhere else call$Boundary.knots
  found <- read("cell_counts", grid = grid, ends = ends)
  if (is.null(written$Boundary.knots)) call$Boundary.knots <- found$range
  if (!is.null(written$knots) || length(call$knots) == 0) {
    return(call)
  }
  below <- cumsum(found$counts)
  places <- 1 + (max(below) - 1) * seq_along(call$knots) / (length(call$knots) + 1)
  ranks <- c(floor(places), ceiling(places))
  cells <- findInterval(ranks - 1, below) + 1
  near <- sort(read("cell_values", grid = grid, ends = ends, cells = cells[cells %% 2 == 1]))
  values <- mapply(function(rank, cell) {
    if (cell %% 2 == 0) {
      grid[cell / 2]
    } else {
      near[cells_of(near, grid) == cell][rank - c(0, below)[cell]]
    }
  }, ranks, cells)
  low <- values[seq_along(places)]
  quantiles <- low + (places - floor(places)) * (values[-seq_along(places)] - low)
  # Newer versions of R move a knot that ties with an end. So the spline's own function chooses
  # them, from a few values that have the same ends and quantiles.
  written$x <- rep(
    c(call$Boundary.knots[1], quantiles, call$Boundary.knots[2]), c(2, rep(3, length(quantiles)), 2)
  )
  call$knots <- attr(suppressWarnings(eval(written, scope)), "knots")
  call
}
