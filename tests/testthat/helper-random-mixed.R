# Small awkward designs with random effects, and their marginal likelihoods in plain R.

mixed_structures <- list(
  intercept = y ~ x + (1 | g), slopes = y ~ x + (x | g), apart = y ~ x + (x || g),
  nested = y ~ x + (1 | g) + (1 | h), crossed = y ~ x + (1 | g) + (1 | h)
)

# `data` is well scaled. `awkward` has the same likelihood, less `shift`, in other units.
random_design <- function(seed, family, structure) {
  withr::local_seed(seed)
  groups <- sample(c(3:8, 12), 1)
  g <- rep(seq_len(groups), 1 + stats::rgeom(groups, 1 / sample(c(4, 8, 14), 1)))
  n <- length(g)
  h <- if (structure == "nested") 3 * g + sample(3, n, TRUE) else sample(sample(3:6, 1), n, TRUE)
  data <- data.frame(g = factor(g), h = factor(h), x = stats::rnorm(n) + stats::rnorm(groups)[g])
  spreads <- sample(c(0, 0.05, 0.5, 1, if (family == "norm") 30 else 2), 2, TRUE)
  first <- stats::rnorm(groups)
  second <- switch(structure,
    intercept = 0,
    slopes = (first + sample(c(0, 0.1, 2), 1) * stats::rnorm(groups))[g] * data$x / 3,
    apart = stats::rnorm(groups)[g] * data$x / 2,
    stats::rnorm(nlevels(data$h))[data$h]
  )
  eta <- 0.4 + 0.4 * data$x + spreads[1] * first[g] + spreads[2] * second
  data$y <- switch(family,
    norm = stats::rnorm(n, eta),
    pois = stats::rpois(n, exp(pmin(eta, 3))),
    bernoulli = stats::rbinom(n, 1, stats::plogis(eta))
  )
  unit <- if (family == "norm") 10^sample(-8:8, 1) else 1
  origin <- if (structure == "apart") 0 else sample(c(0, 1e2, 1e5), 1)
  awkward <- data[sample(n), ]
  awkward$x <- (awkward$x + origin) * 10^sample(-8:8, 1)
  awkward$y <- awkward$y * unit
  list(
    family = family, structure = structure, formula = mixed_structures[[structure]], data = data,
    awkward = awkward, shift = n * log(unit)
  )
}

# For each of two standard Normal effects, what it adds to each row, and whose it is.
design_loadings <- function(design, spreads) {
  x <- design$data$x
  correlation <- c(stats::na.omit(spreads[3]), 0)[1]
  switch(design$structure,
    intercept = list(list(spreads[1] + 0 * x, design$data$g)),
    slopes = ,
    apart = list(
      list(spreads[1] + correlation * spreads[2] * x, design$data$g),
      list(sqrt(1 - correlation^2) * spreads[2] * x, design$data$g)
    ),
    list(list(spreads[1] + 0 * x, design$data$g), list(spreads[2] + 0 * x, design$data$h))
  )
}

# `spreads` are those of g, then of the slope or h, and then any correlation. A Normal model has a
# `residual` spread. The others take the trapezoid rule on a fixed grid, and cannot be crossed.
plain_marginal <- function(design, coefficients, spreads, residual = NULL, step = 0.04) {
  y <- design$data$y
  eta <- coefficients[1] + coefficients[2] * design$data$x
  loadings <- design_loadings(design, spreads)
  if (design$family == "norm") {
    parts <- lapply(loadings, function(one) tcrossprod(one[[1]]) * outer(one[[2]], one[[2]], "=="))
    root <- chol(Reduce(`+`, parts) + diag(residual^2, length(y)))
    scores <- backsolve(root, y - eta, transpose = TRUE)
    return(sum(stats::dnorm(scores, log = TRUE)) - sum(log(diag(root))))
  }
  nodes <- seq(-8, 8, step)
  integrated <- function(logs) {
    logs <- sweep(logs, 2, stats::dnorm(nodes, log = TRUE) + log(step), `+`)
    top <- logs[cbind(seq_len(nrow(logs)), max.col(logs, "first"))]
    top + log(rowSums(exp(logs - top)))
  }
  along <- function(eta, one) {
    eta <- eta + outer(one[[1]], nodes)
    logs <- if (design$family == "pois") {
      y * eta - exp(pmin(eta, 500)) - lgamma(y + 1)
    } else {
      stats::plogis((2 * y - 1) * eta, log.p = TRUE)
    }
    integrated(rowsum(logs, one[[2]]))
  }
  if (length(loadings) == 1) {
    return(sum(along(eta, loadings[[1]])))
  }
  inner <- loadings[[2]][[2]]
  given <- vapply(nodes, function(z) {
    along(eta + loadings[[1]][[1]] * z, loadings[[2]])
  }, numeric(nlevels(inner)))
  sum(integrated(rowsum(given, design$data$g[match(levels(inner), inner)])))
}

# The same at a fit's estimates.
plain_marginal_at <- function(design, fit, ...) {
  values <- coef(fit)
  wanted <- c("sd_(Intercept)|g", "sd_x|g", "sd_(Intercept)|h", "cor_x.(Intercept)|g")
  residual <- if (design$family == "norm") exp(values[["sd:(Intercept)"]])
  plain_marginal(
    design, values[1:2], unname(values[intersect(wanted, names(values))]), residual, ...
  )
}
