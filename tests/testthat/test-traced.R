y <- c(0.4, 1.7, 2.5, 0.9)
k <- c(0, 3, 1, 2)

test_that("arithmetic and the Math group have the right derivatives", {
  inside_one <- c(
    "abs", "sqrt", "exp", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tan", "sinpi",
    "cospi", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "atanh", "lgamma", "gamma",
    "cumsum", "cumprod", "cummax", "cummin", "floor", "ceiling", "round", "trunc", "sign"
  )
  for (name in inside_one) expect_traced(eval(bquote(function(a, b) .(as.name(name))(a * b / 3))))
  expect_traced(function(a, b) acosh(b) + gamma(-a) + lgamma(-b) / 9 + log(b, a))
  expect_traced(function(a, b) -a^b + (y - b)^2 / b + 2^a + c(0, 1)^b + b %% 1 + b %/% 1)
  expect_traced(function(a, b) lbeta(a, b) + lchoose(b + 3, k) + beta(b, 2))
})

test_that("summaries, selections and rearrangements are traced", {
  expect_traced(function(a, b) sum(1, a * y, b)^2 / 9 + mean(b * y) * prod(b, a) + prod(a - y))
  expect_traced(function(a, b) pmin(y, b)^2 + pmax(a * b, y, 1) + max(b) * min(a, y))
  expect_traced(
    function(a, b) ifelse(y > 1, suppressWarnings(log(y - a)), a * b) + ifelse(y > b, a, b)^2
  )
  expect_traced(function(a, b) rep(b, each = 2)[-1] * c(1, a, rev(b))[k + 1][1:3] + diff(b)^2)
  expect_traced(function(a, b) {
    m <- matrix(0, 2, 2)
    m[1, ] <- b
    m[[4]] <- a
    names(b) <- c("first", "second")
    c(rowSums(m %*% t(m)), cbind(1, y) %*% b * b["first"], crossprod(b), colMeans(m)^2)
  })
  expect_traced(
    function(a, b) sapply(b, function(one) one^2 * a) + vapply(1:2, function(i) b[[i]]^3, 0)
  )
})

test_that("every density and tail is traced", {
  calls <- alist(
    norm(y * a, b[1], b[2]), lnorm(y, a, b), exp(y, b), gamma(y * a, b[1], b[2]),
    gamma(y, b[1], scale = a), beta(y / 3, a, b), weibull(y, b, a * 3), logis(y, a, b),
    cauchy(y, a, b), t(y - a, b), unif(y, -a, b + 2), binom(k, 5, a), pois(k, a * b), geom(k, a),
    nbinom(k, b[1], a), nbinom(k, size = b, mu = a)
  )
  for (call in calls) {
    named <- function(prefix, ...) {
      as.call(c(as.name(paste0(prefix, call[[1]])), as.list(call)[-1], ...))
    }
    terms <- bquote(
      c(
        .(named("d")), .(named("d", log = TRUE)), .(named("p")),
        .(named("p", lower.tail = FALSE, log.p = TRUE))
      )
    )
    expect_traced(eval(bquote(function(a, b) .(terms))))
  }
  expect_traced(function(a, b) {
    c(bernoulli.likelihood(a, 1, 3), logit(a) * anti.logit(b), standard.logistic.pdf(b))
  })
  expect_traced(function(a, b) {
    stats::dnorm(b) * base::sum(1, a)
  })
})

test_that("logs of products and mixtures do not underflow", {
  x <- as.numeric(precip) * 1e3
  normal <- c(mean(x), sqrt(mean((x - mean(x))^2)))
  forms <- list(
    function(m, s) log(dnorm(x, m, s)), function(m, s) log(prod(dnorm(x, m, s))),
    function(m, s) log(0.3 * dnorm(x, m, s) + 0.7 * dnorm(x, m, s)),
    function(m, s) log(rowSums(cbind(dnorm(x, m, s), dnorm(x, m, s)) / 2)),
    function(m, s) {
      likelihood <- 1
      for (one in x) likelihood <- likelihood * dnorm(one, m, s)
      log(likelihood)
    }
  )
  for (form in forms) {
    expect_digits(coef(fit_mle(form, list(m = 0, s = 1), lower = c(s = 0))), normal, 9)
  }
})

test_that("a branch is recorded again when it flips", {
  huber <- function(m) {
    -sapply(precip - m, function(r) if (abs(r) < 5) r^2 / 2 else 5 * abs(r) - 12.5)
  }
  fit <- fit_mle(huber, list(m = 0))
  expect_null(fit$likelihood$untraced)
  expect_digits(
    coef(fit), uniroot(function(m) sum(pmin(pmax(precip - m, -5), 5)), c(0, 99), tol = 1e-13)$root,
    10
  )
})

test_that("the user's variables and functions are left alone, and theirs take priority", {
  calls <- 0
  dnorm <- function(x, m) -abs(x - m)^4
  loglik <- function(m) {
    calls <<- calls + 1
    dnorm(c(0, 1, 5), m)
  }
  fit <- fit_mle(loglik, list(m = 0))
  expect_identical(calls, 0)
  expect_identical(environment(loglik), environment())
  expect_digits(sum((c(0, 1, 5) - coef(fit))^3), 0, 9, floor = 1)
})

test_that("code that cannot be traced, or is traced wrongly, is differenced", {
  opaque <- function(m) -(besselJ(m, 0) - 0.5)^2
  sly <- function(m) if (is.object(m)) -m^2 else -(m - 2)^2
  fit <- fit_mle(opaque, list(m = 1))
  expect_digits(besselJ(coef(fit), 0), 0.5, 9)
  expect_digits(information(fit), 2 * besselJ(coef(fit), 1)^2, 6)
  expect_output(print(summary(fit)), "finite differences")
  expect_digits(coef(fit_mle(sly, list(m = 1))), 2, 9)
})

test_that("a record past its limit is declined before its memory is taken", {
  long <- numeric(1e6)
  loglik <- function(m) {
    total <- long
    for (i in 1:1000) total <- total + m
    total
  }
  expect_match(
    tape_of(0, enclosed(loglik, tracing = TRUE)), "limit of 5,000,000 operations or 4 GB"
  )
})

test_that("infinite ends, zeros under a root, and time series are traced", {
  expect_traced(function(a, b) log(diff(pnorm(c(-Inf, 0, 1, Inf), a, b[1]))))
  expect_traced(function(a, b) c(sqrt(a * k), (k / b[1])^a))
  expect_traced(function(a, b) c(dnorm(ts(y), a, b[1], log = TRUE), (ts(y) - a)^2))
  expect_traced(
    function(a, b) apply(outer(y, b), 1, prod) * mean(append(replace(y, 2, a), b), na.rm = TRUE)
  )
})

test_that("helpers in lists, environments and new globals stay as they were", {
  store <- list2env(list(x = c(1, 3), seen = NULL))
  parts <- list(term = function(m) dnorm(store$x, m, log = TRUE))
  fit <- fit_mle(function(m) {
    store$seen <- c(store$seen, m)
    never_defined <<- m
    parts$term(m)
  }, list(m = 0))
  expect_null(c(store$seen, fit$likelihood$untraced, get0("never_defined")))
  store$x <- 100
  expect_digits(confint(fit), qnorm(c(0.025, 0.975), 2, sqrt(0.5)), 9)
})

test_that("a function that has changed since the fit is refused", {
  withr::local_options(centre = 1)
  fit <- fit_mle(function(m) dnorm(getOption("centre") + 0:1, m, log = TRUE), list(m = 0))
  for (changed in list(5, NULL)) {
    withr::local_options(centre = changed)
    expect_bad_input(confint(fit), "no longer")
    expect_bad_input(observation_scores(fit), "no longer")
  }
})

test_that("differences cope with collinear columns, and still see a true ridge", {
  opaque <- function(value) Conj(value)
  reference <- lm(Employed ~ Year + GNP, longley)
  line <- function(b) dnorm(Employed, opaque(b[1] + b[2] * Year + b[3] * GNP), log = TRUE)
  fit <- fit_mle(line, list(b = c(0, 0, 0)), longley)
  expect_type(fit$likelihood$untraced, "character")
  expect_digits(c(coef(fit), vcov(fit)), c(coef(reference), summary(reference)$cov.unscaled), 6)
  for (join in c(`+`, `*`)) {
    ridge <- function(a, b) dnorm(y, opaque(join(a, b)), log = TRUE)
    expect_no_mle(fit_mle(ridge, list(a = 1, b = 2)), "identified")
  }
})

expression_forms <- alist(
  u + v, u - v, u * v, u / (1 + v^2), (1 + u^2)^tanh(v), exp(-u^2), log1p(u^2), sqrt(1 + u^2),
  sin(u), atan(u), lgamma(1 + u^2),
  abs(u - 0.123), pmax(u, v + 0.321), ifelse(x > 0.5, u, v), cumsum(u + 0 * x), mean(u) * v,
  rev(u + x), plogis(u),
  dnorm(u, v, 2, log = TRUE), pnorm(u, v), dgamma(x, 1 + u^2, 1 + v^2, log = TRUE),
  pgamma(x, 1 + u^2, 2), log(exp(u) + exp(v)),
  c(u + x, v)[2:7], drop(diag(6) %*% (u + x)), if (sum(u) > 0.77) v else u,
  sapply(1:6, function(i) (u + x)[i] * i)
)

random_expression <- function(depth) {
  if (depth == 0) {
    return(
      sample(
        list(
          quote(a), quote(b[1]), quote(b[2]), quote(x), quote(x * a), round(runif(1, 0.2, 2), 1)
        ),
        1
      )[[1]]
    )
  }
  do.call(
    substitute,
    list(
      sample(expression_forms, 1)[[1]],
      list(u = random_expression(depth - 1), v = random_expression(sample(depth, 1) - 1))
    )
  )
}

test_that("random expressions are traced, with the derivatives of plain R", {
  set.seed(1)
  x <- ppoints(6)
  for (k in seq_len(as.numeric(Sys.getenv("FISHERLIK_EXPRESSIONS", 60)))) {
    expression <- random_expression(3)
    f <- function(a, b) NULL
    body(f) <- bquote(
      0.02 * atan(.(expression) + 0 * x) - (a - 0.7)^2 - (b[1] + 0.4)^2 - (b[2] - 1.1)^2
    )
    fit <- tryCatch(
      fit_mle(f, list(a = 0.7, b = c(-0.4, 1.1))),
      fisherlik_no_convergence = function(e) NULL
    )
    # Only a peak on a kink or a jump may have no derivatives.
    if (is.null(fit) || mle_status(fit) != "interior") {
      expect_match(deparse1(expression), "abs|pmax|if ")
      next
    }
    expect_null(fit$likelihood$untraced)
    total <- function(p) sum(f(p[1], p[2:3]))
    slopes <- sapply(
      1:3,
      function(j) {
        (total(coef(fit) + 1e-6 * (1:3 == j)) - total(coef(fit) - 1e-6 * (1:3 == j))) / 2e-6
      }
    )
    expect_lt(max(abs(slopes)), 1e-6, label = deparse1(expression))
    curvature <- optimHess(coef(fit), total, control = list(ndeps = rep(3e-5, 3)))
    expect_equal(information(fit), -curvature, tolerance = 1e-5, label = deparse1(expression))
  }
})

test_that("a beta density of a parameter is traced", {
  fit <- fit_mle(
    function(p) dbinom(7, 10, p, log = TRUE) + dbeta(p, 3, 5, log = TRUE), list(p = 0.4),
    lower = 0, upper = 1
  )
  expect_null(fit$likelihood$untraced)
  expect_digits(c(coef(fit), vcov(fit)), c(9 / 16, 9 * 7 / 16^3), 9)
})
