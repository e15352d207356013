# The tape of a function of one vector, with no check against R: its `terms` at each of these
# points, and the `shape` that it gave them. A reason if it declines, and NULL terms if a guard
# flips.
unchecked_tape <- function(f, points) {
  shape <- NULL
  tape <- tape_of(points[[1]], function(p) {
    value <- suppressWarnings(enclosed(f, tracing = TRUE)(p))
    shape <<- attributes(outline(value))
    if (length(value)) value else 0
  })
  if (is.character(tape)) {
    return(tape)
  }
  on.exit(core_tape_release(tape))
  list(terms = lapply(points, function(at) c(core_tape_terms(tape, at))), shape = shape)
}

same_numbers <- function(taped, plain, digits = 9) {
  close <- abs(taped - plain) <= 10^-digits * (abs(plain) + 1)
  ifelse(is.finite(taped) & is.finite(plain), close, (taped == plain) %in% TRUE) |
    (is.na(taped) & is.na(plain))
}

# Operands of many lengths and shapes, with NA, zeros, ends of supports and counts nearly whole.
awkward_leaves <- alist(
  p[1], p[2], p[3], p[1:2], p, c(a = p[1], b = p[3]), matrix(p[c(1, 2, 3, 3, 1, 2)], 2),
  p[1] * ts(1:6 / 4, start = 2), exp(p[2:3]), plogis(p), 0, 1, 2, -1.5, 0.3, 1:6 / 7, c(0, 1, 0.5),
  c(2, NA), c(0.2, Inf, 3, -1), c(3, 0, 7 / 49 * 49, 1 - 1e-12, 2.5, 1), c(TRUE, FALSE, NA),
  matrix(1:6 / 3, 2, dimnames = list(c("i", "j"), NULL)), matrix(c(1, 0, NA, 2, -1, 4), 3),
  ts(6:1 / 2), ts(c(1, 3, 2), start = 3), as.table(matrix(1:2)), c(x = 0.5, y = 4), numeric()
)

# Any operand, as a square matrix, a positive definite one, or a chance.
square_of <- quote(matrix(c(u, v, 0.7, -0.2, 1.1, 0.4, -0.9, 2, 0.3)[1:9], 3))
definite_of <- bquote(crossprod(.(square_of)) + diag(3))

matrix_forms <- lapply(
  alist(
    solve(m + diag(4, 3)), solve(s, w[1] + 1:3), solve(s, cbind(a = 1:3, b = w[1])), chol(s),
    chol2inv(chol(s)), det(m), det(s), determinant(s)$modulus, determinant(m + diag(3))$sign,
    determinant(s, FALSE)$modulus, backsolve(s, m), backsolve(s, 1:3, transpose = TRUE),
    forwardsolve(s, m[, 1]), backsolve(s, m, 2, FALSE), m %*% s, tcrossprod(m, s), diag(m),
    `diag<-`(m, w[1]), `[<-`(m, lower.tri(m), value = w[1]), `[<-`(m, 2, , value = w[1]),
    eigen(s + diag(1:3))$values, abs(eigen(s + diag(1:3))$vectors), Mod(eigen(m)$values),
    Re(eigen(m, only.values = TRUE)$values), Im(m), Mod(polyroot(m[, 1])),
    lm.fit(s[, 1:2], m[, 3])$residuals,
    qr.coef(qr(cbind(1, 1:3)), m), qr.fitted(qr(1:3), m[, 1]), qr.resid(qr(1:3), m),
    isSymmetric(m), isSymmetric(s), cov2cor(s), mahalanobis(m, 1:3, s),
    sweep(m, 2, w[1] + 1:3, "*"),
    scale(m, w[1] + 1:3, FALSE), proportions(s, 1), prop.table(s), marginSums(m, 2),
    aperm(array(m, c(3, 1, 3))), rowSums(array(m, c(3, 1, 3)), dims = 2),
    rowsum(m, c("b", "a", "b")), rowsum(m[, 1], c(3, 1, 3), FALSE, TRUE),
    tapply(m, rep(1:3, 3), sum), tapply(m, list(row(m) > 1, col(m) > row(m)), function(z) z[1]^2),
    tapply(m, factor(rep(c(1, 3, NA), 3), 1:3), max, default = 0), ave(c(m), rep(1:3, 3)),
    ave(c(m), col(m), FUN = cumsum), ave(m[1, ], c(1, NA, 1), FUN = prod),
    apply(m, 2, max), apply(m, 1, prod, na.rm = TRUE), apply(m, 1, cumsum), apply(m, 2, "min"),
    filter(c(m), w[1] * c(0.5, 0.2)), filter(c(m), 1:3, sides = 1),
    filter(c(m), 1:3, circular = TRUE),
    filter(c(m), c(w[1], 0.1), "recursive"), filter(1:4, 0.5, "r", init = u[1]), embed(c(m), 2),
    split(c(m), 1:3)[[2]], dmultinom(c(2, 0, 1), prob = diag(s)),
    diag(25)[, 25:1] %*% rep_len(m, 25), t(rep_len(m, 25)) %*% diag(1:25)
  ),
  function(form) do.call(substitute, list(form, list(m = square_of, s = definite_of)))
)

traced_forms <- local({
  call_of <- function(names, ...) lapply(names, function(name) as.call(list(as.name(name), ...)))
  one <- c(
    "-", "+", "!", "abs", "sqrt", "exp", "expm1", "log", "log2", "log10", "log1p", "sin", "cos",
    "tan",
    "sinpi", "cospi", "tanpi", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh",
    "atanh", "lgamma", "gamma", "cumsum", "cumprod", "cummax", "cummin", "floor", "ceiling",
    "round",
    "trunc", "sign", "lfactorial", "sum", "prod", "max", "min", "mean", "diff", "t", "rev", "drop",
    "unname", "as.vector", "as.numeric", "as.double", "as.matrix", "rowSums", "rowMeans", "colSums",
    "colMeans", "crossprod", "is.finite", "is.infinite", "is.na", "anyNA", "is.numeric",
    "is.matrix",
    "is.array", "is.ts", "is.atomic", "is.vector", "frequency", "time", "qlogis", "logit",
    "anti.logit", "standard.logistic.pdf", "length", "try", "ts", "digamma", "trigamma",
    "factorial",
    "tcrossprod", "diag", "toeplitz", "range", "sd", "var", "sort", "order", "which.max",
    "which.min",
    "head", "tail", "as.array", "as.ts", "unclass", "qnorm", "as.integer"
  )
  two <- c(
    "+", "-", "*", "/", "^", "%%", "%/%", "<", ">", "<=", ">=", "==", "!=", "&", "|", "%*%", "log",
    "lbeta", "beta", "lchoose", "c", "cbind", "rbind", "append", "sum", "prod", "max", "min",
    "pmin",
    "pmax", "outer", "crossprod", "identical", "tcrossprod", "kronecker", "%x%", "%o%", "atan2",
    "choose",
    "weighted.mean", "qexp", "qt", "dchisq", "pchisq", "qchisq",
    paste0(c("d", "p"), rep(c("exp", "t", "pois", "geom"), each = 2))
  )
  three <- paste0(c("d", "p"), rep(
    c("norm", "logis", "cauchy", "lnorm", "weibull", "unif", "gamma", "beta", "binom", "nbinom"),
    each = 2
  ))
  quantiles <- paste0(
    "q", c("norm", "logis", "cauchy", "lnorm", "weibull", "unif", "gamma", "beta")
  )
  c(
    matrix_forms, call_of(quantiles, quote(u), quote(v), quote(w)),
    call_of(quantiles, quote(plogis(u)), 0.4, quote(exp(v)), lower.tail = FALSE),
    call_of(quantiles, quote(-exp(u)), 0.4, 2, log.p = TRUE),
    call_of(one, quote(u)), call_of(two, quote(u), quote(v)),
    call_of(three, quote(u), quote(v), quote(w)),
    call_of(c("sum", "prod", "max", "mean", "rowSums", "colMeans", "pmin"), quote(u), na.rm = TRUE),
    alist(
      u * v * w, log(exp(u) * exp(v) * w), log(exp(u) + v), log(exp(u) / exp(v))^2, 1 - pnorm(u),
      log(dnorm(u, v) + .Machine$double.xmin), dnorm(u, v, 2, TRUE), dnorm(sd = 2, u, mean = v),
      pnorm(u, v, 2, FALSE, TRUE), dgamma(u, 2, scale = exp(v)), dnbinom(u, mu = exp(v), size = 2),
      dbinom(u, 7, plogis(v), log = TRUE), dpois(u, exp(v), TRUE), qlogis(u, 1),
      bernoulli.likelihood(plogis(u), 1, 3), bernoulli.log.likelihood(plogis(u), 0:1, 1),
      mean(u, 0.2), mean(u, 0, TRUE), diff(u, 2), diff(u, 1, 2), append(u, v, 1), rowSums(u, TRUE),
      c(u, v, use.names = FALSE), c(u, recursive = TRUE), cbind(u, v, deparse.level = 0),
      as.vector(u, "integer"), rep(u, 2), rep(u, each = 2, length.out = 3), rep_len(u, 5),
      matrix(u, 2), matrix(u, ncol = 2, byrow = TRUE), array(u, c(1, 2, 3)), lag(u, -1),
      window(ts(u), 2), u[2], u[-1], u[c(TRUE, FALSE)], u[NA], u[9], u[[1]], u[, 1], u[2, ],
      u[v > 0.4], ifelse(u > 0.4, v, w), ifelse(u, v, w), ifelse(c(NA, TRUE, FALSE), u, v),
      is.nan(log(u[!is.na(u)])), replace(u, 2, v[1]), `[<-`(u, 8, value = v[1]),
      `[[<-`(u, 1, value = v[1]), setNames(u[1:2], c("m", "n")), `names<-`(u, NULL),
      `dim<-`(u, c(1, length(u))), `colnames<-`(cbind(u), "k"), `rownames<-`(rbind(u), "k"),
      `dimnames<-`(u, NULL), unlist(list(a = u, v)), unlist(list(a = u, v), use.names = FALSE),
      sapply(1:2, function(k) k * u), sapply(u, function(one) one * v),
      sapply(1:2, function(k) u, simplify = "array"),
      vapply(1:2, function(k) k * u[1:2], numeric(2)), mapply(function(a, b) a * b, u, v[1]),
      apply(u, 1, sum), apply(u, 2, function(column) column * v[1]), apply(u, 1:2, exp),
      outer(u, v, function(a, b) dnorm(a, b)), outer(u, v, "-"),
      tryCatch(besselJ(u, 0), error = function(e) 0), tryCatch(u * v, error = function(e) 0),
      length(attributes(u)), length(attr(u, "dim")), length(tsp(u)), nchar(class(u + 0)),
      inherits(u, "ts"), is.double(u + 0), nchar(mode(u + 0)), nchar(typeof(u + 0)),
      isTRUE(all.equal(u, v)),
      nchar(paste(u)), nchar(paste0(u)), nchar(format(u)), nchar(as.character(u)),
      nchar(sprintf("%f", u + 0)), besselI(u, 1), besselK(u, 1.5, TRUE), length(oldClass(u)),
      rep.int(u, 2), diag(u, 2),
      `length<-`(u, 4), `attr<-`(u, "dim", length(u)), `attributes<-`(u, NULL), `class<-`(u, NULL),
      `storage.mode<-`(u, "double"), structure(u, names = NULL), seq(u[1], v[1], length.out = 3),
      do.call("rbind", list(u, v)), (u > 0.4) * v, v * (u < w | u > 2), c(list(u), v)[[2]],
      unlist(list(list(u, 1), v)), Reduce(`+`, list(u, v)), Reduce(`*`, u, accumulate = TRUE),
      Vectorize(function(a) a^2)(u), integrate(function(x) dnorm(x, atan(u[1])), 0, Inf)$value * 0
    )
  )
})

random_traced_call <- function(depth) {
  if (depth == 0) {
    return(sample(awkward_leaves, 1, prob = rep(2:1, c(10, length(awkward_leaves) - 10)))[[1]])
  }
  operands <- lapply(c(u = depth, v = sample(depth, 1), w = 1) - 1, random_traced_call)
  do.call(substitute, list(sample(traced_forms, 1)[[1]], operands))
}

# Each function is added to a concave one, so that the sum has a maximum near the start. The fit
# must be traced, and must agree with R's own arithmetic, differenced here.
expect_traced <- function(f) {
  loglik <- function(a, b) c(f(a, b), -2000 * ((a - 0.6)^2 + sum((b - c(1.3, 2.1))^2)))
  fit <- fit_mle(loglik, list(a = 0.6, b = c(1.3, 2.1)))
  expect_null(fit$likelihood$untraced, label = deparse1(body(f)))
  total <- function(p) sum(loglik(p[1], p[2:3]))
  at <- unname(coef(fit))
  slope <- sapply(
    1:3, function(j) (total(at + 1e-6 * (1:3 == j)) - total(at - 1e-6 * (1:3 == j))) / 2e-6
  )
  expect_digits(logLik(fit), total(at), 11, floor = 1)
  expect_lt(max(abs(slope)), 1e-6)
  expect_lt(
    max(abs(information(fit) + optimHess(at, total, control = list(ndeps = rep(1e-4, 3))))), 1e-4
  )
}
