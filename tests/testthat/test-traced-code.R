test_that("random assignments, with copies kept between them, give R's values", {
  withr::local_seed(1)
  steps <- alist(
    x[i] <- p[j] * i, x[[i]] <- x[j] + 1, x[length(x) + 1] <- p[j], x[c(i, j)] <- p[1:2], y <- x,
    x <- y, y[-i] <- x[j], x[x > 1.5] <- p[j], m[i, ] <- x[j], m[, j] <- m[i, 1] * p, k <- m,
    m[i, j] <- k[j, i] + y[i], m[i, ][j] <- p[1], box$v[i] <- p[j], box$v <- x, x[i] <- 7,
    y[i] <- box$v[j], x[3:1] <- x[1:3], diag(k) <- p[j], names(y) <- seq_along(y), y["2"] <- p[3],
    m[[j, i]] <- -exp(box$v[j] / 9) + (2L - p[i])^2, y[j] <- sqrt(abs(m[i + j])) * y[[i]],
    m[m < 1 | m > 2] <- p[j], x[x > 1] <- x[x > 1] + 1
  )
  for (round in 1:150) {
    code <- lapply(sample(steps, 25, TRUE), function(step) {
      do.call(substitute, list(step, list(i = sample(3, 1), j = sample(3, 1))))
    })
    f <- function(p) NULL
    body(f) <- bquote({
      x <- y <- numeric(3)
      m <- k <- diag(3)
      box <- list(v = 1:3)
      for (once in 1) .(as.call(c(quote(`{`), code)))
      c(x, y, m, k, box$v, p)
    })
    at <- c(0.7, 1.3, 2.2)
    expect_equal(unchecked_tape(f, list(at))$terms[[1]], unname(f(at)), label = deparse1(body(f)))
  }
})

test_that("a long loop takes memory in proportion to its length", {
  skip_if_not(capabilities("profmem"))
  bytes_for <- function(n) {
    f <- enclosed(tracing = TRUE, function(p) {
      filled <- plain <- numeric(n)
      grown <- NULL
      kept <- vector("list", n)
      for (t in 2:n) {
        plain[t] <- t
        kept[[t]] <- grown[t - 1] <- filled[t] <- p * filled[t - 1] + 1
      }
      c(filled, grown)
    })
    log <- withr::local_tempfile()
    utils::Rprofmem(log, threshold = 1000)
    core_tape_release(tape_of(0.5, f))
    utils::Rprofmem(NULL)
    sum(as.numeric(sub(" .*", "", grep("^[0-9]+ ", readLines(log), value = TRUE))))
  }
  expect_lt(bytes_for(8000), 6 * bytes_for(2000))
})

test_that("a comparison that only chooses a number needs no new record", {
  x <- as.numeric(precip)
  forms <- list(
    function(p) -ifelse(x < p & x > 0, 3 * (x - p)^2, (x - p)^2),
    function(p) -(x - p)^2 - (x < p) * (2 * (x - p)^2)
  )
  for (f in forms) expect_equal(unchecked_tape(f, list(10, 50))$terms[[2]], f(50))
  by_if <- function(p) sapply(x, function(one) if (one < p) -3 * (one - p)^2 else -(one - p)^2)
  expect_null(unchecked_tape(by_if, list(10, 50))$terms[[2]])
  expected <- uniroot(function(m) sum((x - m) * (1 + 2 * (x < m))), c(0, 99), tol = 1e-13)$root
  for (f in c(forms, by_if)) expect_digits(coef(fit_mle(f, 10)), expected, 10)
})

test_that("a loop over the parameters, and a function passed by name, are traced", {
  cube <- function(x) x^3
  expect_traced(function(a, b) {
    total <- do.call("cube", list(a))
    for (one in b) total <- total + one^2
    total
  })
})

test_that("the call that stopped a record is named, and the settings are as they were", {
  level <- compiler::enableJIT(-1)
  reason <- function(f) fit_mle(function(m) f(m) - (m - 1)^2, 1)$likelihood$untraced
  expect_match(reason(function(m) dnorm(besselJ(m, 0))), "`besselJ()`", fixed = TRUE)
  expect_match(reason(function(m) eigen(diag(2) * m)$values[1]), "`eigen()`", fixed = TRUE)
  expect_match(reason(function(m) 0 * Conj(m)), "`Conj()`", fixed = TRUE)
  expect_match(reason(function(m) 0 * stats::ptukey(m, 2, 3)), "ptukey()`", fixed = TRUE)
  expect_identical(compiler::enableJIT(-1), level)
  expect_match(tape_of(1, enclosed(function(m) .C("none", as.double(m)), TRUE)), "compiled code")
})

test_that("a function that is not traced takes at most twice the calls of optim()", {
  counter <- structure(new.env(), class = "counter")
  design <- model.matrix(~ age + parity + spontaneous + induced + education, infert)
  problems <- list(
    list(0, function(p) dpois(discoveries, exp(p), log = TRUE)),
    list(c(0, 0), function(p) dgamma(precip / 30, exp(p[1]), exp(p[2]), log = TRUE)),
    list(numeric(7), function(p) dbinom(infert$case, 1, plogis(design %*% p), log = TRUE))
  )
  for (problem in problems) {
    opaque <- function(p) {
      assign("calls", get("calls", counter) + 1, counter)
      sum(problem[[2]](Conj(p)))
    }
    counter$calls <- 0
    optim(problem[[1]], opaque, method = "BFGS", control = list(fnscale = -1), hessian = TRUE)
    by_optim <- counter$calls
    fit <- fit_mle(opaque, problem[[1]])
    expect_lte(counter$calls - by_optim, 2 * by_optim)
    exact <- fit_mle(problem[[2]], problem[[1]])
    expect_type(fit$likelihood$untraced, "character")
    expect_lt(max(abs(coef(fit) - coef(exact)) / std_errors(exact)), 1e-8)
    expect_digits(std_errors(fit), std_errors(exact), 7)
  }
})
