y <- c(0.4, 1.7, 2.5, 0.9)

test_that("factors, inverses and determinants have the right derivatives", {
  for (size in c(2, 7, 20)) {
    gaps <- outer(seq_len(size), seq_len(size), "-")
    z <- sin(seq_len(size))
    definite <- function(a, b) b[1] * a^abs(gaps) + diag(b[2], size)
    lopsided <- function(a, b) (definite(a, b) + a * (gaps == 1))[rev(seq_len(size)), ]
    expect_traced(function(a, b) {
      root <- chol(definite(a, b))
      c(sum(log(diag(root))), sum(backsolve(root, z * a, transpose = TRUE)^2), chol2inv(root)[2])
    })
    expect_traced(function(a, b) {
      m <- lopsided(a, b)
      c(sum(solve(m, z)^2), log(abs(det(m))), solve(m)[1, 2], sum((m %*% t(m))^2) / 1e4)
    })
  }
})

test_that("a pivot that stops suiting is chosen again", {
  f <- function(p) -sum((solve(matrix(c(p[1], 1, 1, p[2]), 2), c(1, 2)) - c(3, 1))^2)
  expect_digits(coef(fit_mle(f, c(2, -3))), c(0, -1), 9, floor = 1)
})

test_that("groups, filters and quantiles have the right derivatives", {
  g <- c(2, 1, 2, 2)
  expect_traced(function(a, b) {
    x <- a * y + b
    c(rowsum(x^2, g), tapply(x, g, prod) / 9, ave(x, g)^2, apply(cbind(x, y), 1, max)^2, sd(x))
  })
  expect_traced(function(a, b) {
    c(filter(y * b[1], c(a, -a / 3), "recursive", init = b), filter(y * a, b, sides = 1)[-1]^2)
  })
  expect_traced(function(a, b) {
    p <- a * y / 2
    c(
      qnorm(p, b), qlogis(p, 1, b), qcauchy(p), qexp(p, b), qweibull(p, b, a), qlnorm(p, a, b / 2),
      qgamma(p, b, a), qbeta(p, b[1], b[2], lower.tail = FALSE), qt(p, 2 * b), pbeta(p, b[1], b[2])
    ) / 4
  })
  expect_traced(function(a, b) {
    c(besselI(b, 0), besselK(a * b, 1.5), besselI(b, 2, TRUE), digamma(b), trigamma(b), atan2(a, b))
  })
})

test_that("other packages' densities and matrices are traced", {
  skip_if_not_installed("mvtnorm")
  rows <- matrix(y, 2)
  expect_traced(function(a, b) {
    s <- matrix(c(b[1], a, a, b[2]), 2)
    c(mvtnorm::dmvnorm(rows, b, s, log = TRUE), mvtnorm::dmvt(rows, b, s, df = 3 + a))
  })
  band <- Matrix::bandSparse(4, k = 0:1, diagonals = list(y, y[-1]), symmetric = TRUE)
  expect_traced(function(a, b) as.vector(band %*% c(a, b, a))^2 / 9)
  expect_traced(function(a, b) as.matrix(Matrix::expm(matrix(c(-a, b[1], a, -b[2]), 2) * 3)))
})

test_that("a multivariate Normal has its closed form", {
  x <- as.matrix(iris[1:50, 1:3])
  fit <- fit_mle(function(mu, spread, lower) {
    s <- diag(spread)
    s[lower.tri(s)] <- lower
    s[upper.tri(s)] <- t(s)[upper.tri(s)]
    -(mahalanobis(x, mu, s) + log(det(s))) / 2
  }, list(mu = c(5, 3, 1), spread = rep(0.2, 3), lower = numeric(3)))
  s <- cov(x) * 49 / 50
  expect_null(fit$likelihood$untraced)
  expect_digits(coef(fit), c(colMeans(x), diag(s), s[lower.tri(s)]), 9)
  expect_digits(vcov(fit)[1:3, 1:3], s / 50, 8)
})

test_that("a forward algorithm with no scaling does not underflow", {
  counts <- rep(as.numeric(discoveries), 5)
  forward <- function(scaled) {
    function(p) {
      leave <- plogis(p[3:4])
      moves <- rbind(c(1 - leave[1], leave[1]), c(leave[2], 1 - leave[2]))
      state <- c(0.5, 0.5)
      total <- 0
      for (count in counts) {
        state <- state %*% moves * dpois(count, exp(p[1:2]))
        if (scaled) total <- total + log(sum(state))
        if (scaled) state <- state / sum(state)
      }
      total + log(sum(state))
    }
  }
  start <- c(0.8, 1.7, -2, -2)
  expect_identical(forward(FALSE)(start), -Inf)
  fit <- fit_mle(forward(FALSE), start)
  expect_digits(logLik(fit), forward(TRUE)(unname(coef(fit))), 11)
  best <- optim(coef(fit), forward(TRUE), method = "BFGS", control = list(fnscale = -1))
  expect_lt(best$value, logLik(fit) + 1e-8)
})

test_that("integrals have their closed forms, at any kind of end", {
  closed <- function(p) dweibull(y, exp(p[1]), exp(p[2]), log = TRUE)
  by_hazard <- function(p) {
    hazard <- function(t) exp(p[1] - p[2]) * (t / exp(p[2]))^(exp(p[1]) - 1)
    log(hazard(y)) - sapply(y, function(end) integrate(hazard, 0, end, rel.tol = 1e-9)$value)
  }
  fit <- fit_mle(by_hazard, c(-0.5, 0))
  expect_null(fit$likelihood$untraced)
  expect_digits(
    c(coef(fit), vcov(fit)), with(list(f = fit_mle(closed, c(0, 0))), c(coef(f), vcov(f))), 7
  )

  blurred <- function(p) {
    log(vapply(3 * y, function(one) {
      integrate(function(u) dnorm(one, u) * dnorm(u, p[1], exp(p[2])), -Inf, Inf)$value
    }, 0))
  }
  fit <- fit_mle(blurred, c(0, 0))
  expect_null(fit$likelihood$untraced)
  expect_digits(coef(fit), c(mean(3 * y), log(mean((3 * y - mean(3 * y))^2) - 1) / 2), 8)
  expect_traced(function(a, b) {
    c(integrate(dnorm, a, Inf, sd = b[1], rel.tol = 1e-12)$value, integrate(exp, a, b[2])$value)
  })
})

test_that("eigenvectors, least squares and bivariate Normal chances have the right derivatives", {
  expect_traced(function(a, b) {
    rates <- eigen(matrix(c(-a - b[1], b[1], 0.1, b[2], -b[2], 0, 0, 0.2, -0.3), 3))
    c(rates$vectors %*% (exp(rates$values) * solve(rates$vectors, 1:3)))
  })
  expect_traced(function(a, b) log(eigen(diag(c(b, 3)) + a, symmetric = TRUE)$values))
  expect_traced(
    function(a, b) unlist(lm.fit(cbind(1, exp(-a * y)), y^b[1] / 9)[c("coefficients", "residuals")])
  )
  skip_if_not_installed("mvtnorm")
  expect_traced(function(a, b) {
    log(mvtnorm::pmvnorm(c(-Inf, -a), b, c(a, 0), sigma = matrix(c(b[1], -a, -a, 1), 2)))
  })
})

test_that("roots may decide a branch, which is never frozen", {
  stationary <- list(
    function(p) all(Mod(polyroot(c(1, -p))) > 1),
    function(p) max(abs(eigen(rbind(p, 1:0))$values)) < 1
  )
  for (test in stationary) {
    f <- function(p) if (test(p)) -sum((p - c(0.5, -0.6))^2) else -Inf
    expect_null(unchecked_tape(f, list(c(0.1, -0.2), c(0.1, -2)))$terms[[2]])
    fit <- fit_mle(f, c(0, 0))
    expect_null(fit$likelihood$untraced)
    expect_digits(coef(fit), c(0.5, -0.6), 9)
  }
  by_root <- fit_mle(function(p) -(Mod(polyroot(c(p, 0, 1)))[1] - 2)^2, 1)
  expect_match(by_root$likelihood$untraced, "polyroot")
  expect_digits(coef(by_root), 4, 7)
})

test_that("data stay data in a traced matrix, whatever their class", {
  basis <- splines::ns(y, 2)
  expect_traced(function(a, b) {
    table <- cbind(time = 1:4, value = c(basis %*% b)^2 * a)
    table[match(c(3, 1), table[, "time"]), "value"]
  })
})
