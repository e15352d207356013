skip_if_not_installed("Rmpfr")

both_paths <- function(code) {
  code <- substitute(code)
  frame <- parent.frame()
  for (avx2 in c(TRUE, FALSE)) withr::with_options(list(fisherlik.avx2 = avx2), eval(code, frame))
}

# Even in the log, with a dense stretch where methods change over.
spanning <- function(lowest, highest) {
  withr::with_seed(1, {
    x <- c(10^runif(150, lowest, highest), runif(100, 0, 12), 0.35 + -1:1 * 1e-15, 0.04, 6, 10)
    x[x <= 10^highest]
  })
}

signed <- function(lowest, highest) c(spanning(lowest, highest), -spanning(lowest, highest))

# In the order of the core's table: the range, the function, and its slope.
specials <- list(
  exp = list(signed(-300, 2.849), exp, exp),
  expm1 = list(signed(-300, 2.849), expm1, exp),
  log = list(c(spanning(-307, 308), 1 + signed(-15, -1)), log, function(x) 1 / x),
  log1p = list(
    c(spanning(-300, 307), -spanning(-300, -1e-9), -1 + 2^-(1:52)), log1p, function(x) 1 / (1 + x)
  ),
  softplus = list(signed(-300, 2.84), function(x) log1p(exp(x)), function(x) 1 / (1 + exp(-x))),
  exp_remainder = list(signed(-150, 2.849), function(x) expm1(x) - x, expm1),
  stirling_error = list(
    spanning(-290, 100),
    function(a) lgamma(a) - (a - 0.5) * log(a) + a - log(2 * Rmpfr::Const("pi", 1200)) / 2,
    function(a) digamma(a) - log(a) + 0.5 / a
  ),
  log_some_event = list(
    c(spanning(-300, 0.8), -spanning(-300, 4)), function(x) log(-expm1(-exp(x))),
    function(x) exp(x) / expm1(exp(x))
  ),
  normal_tail = list(
    c(spanning(-300, 4), -spanning(-300, 1.5)), function(z) log(Rmpfr::pnorm(-z)),
    function(z) -Rmpfr::dnorm(z) / Rmpfr::pnorm(-z)
  ),
  scaled_log = list(
    c(spanning(-150, 100), -spanning(-150, -1e-9)), function(a) log1p(a) / a,
    function(a) (a / (1 + a) - log1p(a)) / a^2
  ),
  logit_step = list(
    c(spanning(-300, -1e-9), 0.25 + signed(-16, -1), 1 - 2^-(1:53)),
    function(x) log(3 * x / (1 - x)), NULL
  )
)

test_that("special functions and their slopes are accurate over their whole range, on both paths", {
  # Stirling's error is only ever added to terms near 1, and a far Normal tail is as exact as its
  # square.
  digits <- c(stirling_error = 12, normal_tail = 12.5, log_some_event = 12.5)
  for (k in seq_along(specials)) {
    x <- specials[[k]][[1]]
    exact <- lapply(
      specials[[k]][2:3], function(f) if (!is.null(f)) as.numeric(f(Rmpfr::mpfr(x, 1200)))
    )
    wanted <- c(stats::na.omit(digits[names(specials)[k]]), 14.5)[[1]]
    both_paths({
      found <- core_special(k - 1, x)
      expect_digits(found[, 1], exact[[1]], wanted, floor = 1e-300)
      if (!is.null(exact[[2]])) expect_digits(found[, 2], exact[[2]], wanted - 1.5, floor = 1e-300)
    })
  }
})

test_that("the sums of both paths are those of higher precision, from tiny spreads to huge", {
  pi <- Rmpfr::Const("pi", 400)
  laws <- list(
    gamma = list(
      function(s) rgamma(37, 1 / s^2),
      function(x, p) p[1] * log(p[2]) + (p[1] - 1) * log(x) - p[2] * x - lgamma(p[1])
    ),
    beta = list(
      function(s) rbeta(37, 1 / s^2, 1 + 3 / s^2),
      function(x, p) (p[1] - 1) * log(x) + (p[2] - 1) * log1p(-x) + lgamma(sum(p)) - sum(lgamma(p))
    ),
    lnorm = list(
      function(s) rlnorm(37, 0, s),
      function(x, p) -((log(x) - p[1]) / p[2])^2 / 2 - log(p[2] * x * sqrt(2 * pi))
    ),
    weibull = list(
      function(s) rweibull(37, 1 / s),
      function(x, p) log(p[1] / x) + p[1] * log(x / p[2]) - (x / p[2])^p[1]
    ),
    invgauss = list(
      function(s) rlnorm(37, 0, s),
      function(x, p) log(p[2] / (2 * pi * x^3)) / 2 - p[2] * (x - p[1])^2 / (2 * p[1]^2 * x)
    ),
    logis = list(
      function(s) rlogis(37, 1, s),
      function(x, p) -log(4 * p[2]) - 2 * log(cosh((x - p[1]) / p[2] / 2))
    ),
    nbinom = list(
      function(s) rnbinom(37, 0.7, mu = 10 / s),
      function(x, p) {
        lgamma(x + p[1]) - lgamma(p[1]) - lgamma(x + 1) + p[1] * log(p[1] / sum(p)) +
          x * log(p[2] / sum(p))
      }
    )
  )
  set.seed(1)
  for (family in names(laws)) {
    for (spread in c(1e-4, 4)) {
      x <- laws[[family]][[1]](spread)
      both_paths({
        fit <- fit_mle(x, family)
        expect_digits(
          fit$loglik, sum(laws[[family]][[2]](precise(x), precise(unname(coef(fit))))), 12
        )
        regression <- fit_mle(x ~ 1, family)
        expect_digits(regression$loglik, fit$loglik, 11)
      })
    }
  }
})
