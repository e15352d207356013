test_that("a written likelihood gives the built-in family's fit, for every method", {
  built_in <- fit_mle(precip, "gamma")
  fit <- fit_mle(
    function(shape, rate) dgamma(precip, shape, rate, log = TRUE), list(shape = 1, rate = 1),
    lower = 0
  )
  readers <- list(
    coef, vcov, BIC, information, confint, function(f) confint(transform(f, shape / rate)),
    function(f) likelihood_curve(f, at = 3:6)$loglik,
    function(f) likelihood_grid(f, shape = 4:5, rate = 1:2 / 10)$loglik
  )
  for (read in readers) expect_digits(read(fit), read(built_in), 8)
  expect_length(drawn_lines(plot(fit)), 4)
  expect_bad_input(simulate(fit), "no distribution")
})

test_that("the lecture's function gives the lecture's fit and posterior", {
  fit_to <- function(f, s) fit_mle(f, list(theta = 0.5), list(s = s, n = 20), lower = 0, upper = 1)
  fit <- fit_to(bernoulli.log.likelihood, 7)
  expect_digits(c(coef(fit), vcov(fit)), c(0.35, 0.35 * 0.65 / 20), 11)
  expect_digits(bayes_posterior(fit)$log_evidence, lbeta(8, 14), 9)
  by_hand <- function(theta, s, n) s * log(theta) + (n - s) * log(1 - theta)
  for (f in c(bernoulli.log.likelihood, by_hand)) {
    edge <- fit_to(f, 0)
    expect_identical(c(mle_status(edge), unname(coef(edge))), c("boundary", "0"))
    expect_digits(confint(edge), c(0, -expm1(-qchisq(0.95, 1) / 40)), 8)
  }
})

test_that("vectors, data, fixed values and scores agree with glm()", {
  reference <- glm(carb ~ wt + offset(hp / 200), poisson, mtcars, epsilon = 1e-14)
  loglik <- function(beta, k, wt) dpois(carb, exp(cbind(1, wt) %*% beta + k * hp), log = TRUE)
  fit <- fit_mle(loglik, list(beta = c(0, 0)), mtcars, fixed = list(k = 1 / 200))
  expect_digits(
    c(coef(fit), vcov(fit), BIC(fit)), c(coef(reference), vcov(reference), BIC(reference)), 7
  )
  expect_digits(
    observation_scores(fit), model.matrix(reference) * residuals(reference, "response"), 7
  )
  expect_digits(
    coef(transform(fit, sum(beta), beta2)), c(sum(coef(reference)), coef(reference)[2]), 8
  )
})

test_that("an optim-style function and start are accepted", {
  fit <- fit_mle(function(p) sum(dnorm(c(1, 3), p["m"], exp(p["s"]), log = TRUE)), c(m = 0, s = 1))
  expect_equal(coef(fit), c(m = 2, s = 0), tolerance = 1e-10)
  expect_identical(nobs(fit), NA_real_)
})

test_that("poor starts and sizes 1e12 apart do no harm", {
  reference <- nls(rate ~ SSmicmen(conc, top, half), Puromycin, control = list(tol = 1e-7))
  loglik <- function(top, half, s) {
    dnorm(rate * 1e6, top * conc / (half * 1e6 + conc), s, log = TRUE)
  }
  fit <- fit_mle(loglik, list(top = 1, half = 1e-6, s = 1), Puromycin, lower = c(half = 0, s = 0))
  expect_digits(coef(fit)[1:2], coef(reference) * c(1e6, 1e-6), 5)
})

test_that("a fit keeps the data that it was made from, also when saved", {
  x <- c(1, 2, 6)
  fit <- fit_mle(function(rate) dexp(x, rate, log = TRUE), list(rate = 1), lower = 0)
  x <- 100
  expect_digits(confint(unserialize(serialize(fit, NULL))), confint(fit_mle(c(1, 2, 6), "exp")), 9)
})

test_that("threads do not change a long record's result", {
  x <- samples_by_family(30000)$norm
  fit <- function() {
    coef(fit_mle(function(m, s) dlogis(x, m, s, log = TRUE), list(m = 0, s = 1), lower = c(s = 0)))
  }
  expect_identical(withr::with_options(list(fisherlik.threads = 1), fit()), fit())
  expect_digits(fit(), coef(fit_mle(x, "logis")), 9)
})

test_that("several starts find several maxima, and a profile reports a higher one", {
  two_humps <- function(m) log(0.3 * dnorm(m, 1, 0.4) + 0.7 * dnorm(m, 2.5, 0.4))
  fit <- fit_mle(two_humps, list(m = 1), starts = 20)
  expect_digits(fit$maxima$m, c(2.5, 1), 2)
  expect_output(print(fit), "2 distinct maxima")
  expect_error(
    confint(fit_mle(two_humps, list(m = 1))), "higher maximum",
    class = "fisherlik_no_convergence"
  )
})

test_that("a saddle or an inflection at the start is left behind", {
  expect_digits(
    abs(coef(fit_mle(function(a, b) a^2 - a^4 - b^2, list(a = 0, b = 0)))), c(sqrt(0.5), 0), 9, 1
  )
  expect_digits(coef(fit_mle(function(a) a^3 - a^4, list(a = 0))), 0.75, 9)
})

test_that("each way of having no maximum is named", {
  y <- c(1, 2, 4)
  expect_no_mle(
    fit_mle(function(a, b, c) dnorm(y, a * b, c, log = TRUE), list(a = 1, b = 2, c = 1)),
    "`a` and `b` cannot be identified"
  )
  expect_no_mle(
    fit_mle(function(a, unused) dnorm(y, a, log = TRUE), list(a = 0, unused = 1)), "`unused` cannot"
  )
  expect_no_mle(fit_mle(function(a) -dnorm(y, a, log = TRUE), list(a = 0)), "drop the minus sign")
  expect_no_mle(
    fit_mle(function(m, s) dnorm(2, m, s, log = TRUE), list(m = 1, s = 1), lower = c(s = 0)),
    "unbounded"
  )
  expect_no_mle(
    fit_mle(function(b) dbinom(0:1, 1, plogis(b * c(-1, 1)), log = TRUE), list(b = 0)),
    "`b` goes to Inf"
  )
})

test_that("bad input is refused with its cause", {
  loglik <- function(rate) dexp(c(1, -2), rate, log = TRUE)
  expect_bad_input(fit_mle(loglik, list(rate = 1)), "term 2 is -Inf")
  expect_bad_input(fit_mle(loglik), "`start` is missing")
  expect_bad_input(fit_mle(loglik, list(lambda = 1)), "`lambda`")
  expect_bad_input(fit_mle(loglik, list(rate = -1), lower = c(rate = 0)), "between")
  expect_bad_input(fit_mle(function(a) stop("oops"), list(a = 1)), "oops")
  expect_bad_input(fit_mle(function(a) "no", list(a = 1)), "numbers")
  expect_bad_input(fit_mle(function(a) -(a - runif(1))^2, list(a = 1)), "two different values")
})

test_that("a kink is a peak that is not regular", {
  laplace <- function(m, s) -abs(rivers - m) / s - log(2 * s)
  fit <- fit_mle(laplace, list(m = 400, s = 100), lower = c(s = 0))
  expect_identical(mle_status(fit), "nonregular")
  expect_digits(coef(fit), c(median(rivers), mean(abs(rivers - median(rivers)))), 10)
  profile <- function(m) -length(rivers) * log(mean(abs(rivers - m)))
  expect_digits(confint(fit, "m"), profile_limits(profile, 425, c(100, 900)), 7)
})

test_that("data reach a function whole or through its dots", {
  expect_digits(coef(fit_mle(function(m, data) -(data$speed - m)^2, list(m = 0), cars)), 15.4, 12)
  fit <- fit_mle(function(b, ...) -(list(...)$x - b)^2, list(b = c(0, 0)), list(x = 2:3))
  expect_digits(rowMeans(confint(fit, "b")), 2:3, 9)
})

test_that("a likelihood whose log was never taken is refused", {
  x <- c(2, 3, 1, 4, 2, 5, 3)
  slips <- list(
    function(a) dpois(x, a), function(a) sum(dpois(x, a)), function(a) prod(dnorm(x, a)),
    function(a) -mean(dnorm(x, a)), function(a) sapply(x, dpois, a),
    function(a) a * dnorm(x, -a) + (1 - a) * dnorm(x, a), function(a) bernoulli.likelihood(a, 7, 10)
  )
  for (slip in slips) expect_bad_input(fit_mle(slip, list(a = 0.5)), "not its log")
})

test_that("a density may be the shape of a curve", {
  at <- -3:3
  y <- c(1, 4, 22, 41, 25, 6, 0)
  fit <- fit_mle(function(a) -a * dnorm(at) + y * log(a * dnorm(at)), list(a = 50), lower = 0)
  expect_digits(coef(fit), sum(y) / sum(dnorm(at)), 8)
})

test_that("bounds do not hide a negative log-likelihood", {
  within <- function(f) fit_mle(f, list(p = 0.5), lower = 0.01, upper = 0.99)
  expect_warning(
    within(function(p) -dbinom(7, 10, p, log = TRUE)), "minus sign",
    class = "fisherlik_warning"
  )
  expect_silent(fit <- within(function(p) dbinom(0, 10, p, log = TRUE)))
  expect_identical(coef(fit), c(p = 0.01))
})

test_that("a written negative binomial is fitted up to its Poisson limit, and on it", {
  loglik <- function(mu, alpha, y) dnbinom(y, size = 1 / alpha, mu = mu, log = TRUE)
  withr::local_seed(1)
  for (k in 1:20) {
    y <- rnbinom(100, 20, mu = 3)
    fit <- fit_mle(loglik, list(mu = 1, alpha = 1), list(y = y), lower = 0)
    by_alpha <- function(alpha) sum(loglik(mean(y), alpha, y))
    expect_digits(logLik(fit), max(best_of(by_alpha, c(1e-4, 1)), by_alpha(0)), 8)
    expect_identical(mle_status(fit) == "boundary", mean((y - mean(y))^2) <= mean(y))
  }
})

test_that("weights are repeated terms, traced or not", {
  x <- c(0.4, 1.7, 2.5, 0.9, -1)
  times <- c(3, 1, 2, 4, 0)
  repeated <- fit_mle(rep(x, times), "gamma")
  for (seen in list(identity, Conj)) {
    f <- function(shape, rate) dgamma(x, seen(shape), rate, log = TRUE)
    fit <- fit_mle(f, list(shape = 1, rate = 1), data.frame(x, n = times), lower = 0, weights = n)
    expect_digits(
      c(coef(fit), logLik(fit), BIC(fit)), c(coef(repeated), logLik(repeated), BIC(repeated)), 8
    )
    expect_digits(vcov(fit, type = "sandwich"), vcov(repeated, type = "sandwich"), 6)
  }
  surveyed <- update(fit, weights = times / 7, weight_type = "sampling")
  reference <- fit_mle(abs(x), "gamma", weights = times / 7, weight_type = "sampling")
  expect_digits(c(vcov(surveyed), confint(surveyed)), c(vcov(reference), confint(reference)), 5)
  expect_bad_input(update(fit, weights = times / 7), "weight_type")
  expect_bad_input(update(fit, weights = 1:2), "5 terms")
  expect_bad_input(update(fit, weights = c(1, NA, 1, 1, 0)), "is NA")
})

test_that("the parameters may come as one list", {
  f <- function(p, dist, speed) with(p, dnorm(dist, b[1] + b[2] * speed, s, log = TRUE))
  fit <- fit_mle(f, list(b = c(0, 1), s = 9), cars, lower = c(s = 0))
  expect_null(fit$likelihood$untraced)
  expect_digits(coef(fit)[1:2], coef(lm(dist ~ speed, cars)), 9)
  expect_digits(
    std_errors(update(fit, fixed = list(s = 2))),
    2 * sqrt(diag(solve(crossprod(cbind(1, cars$speed))))), 9
  )
  expect_digits(coef(update(fit, fixed = list(b1 = 0)))[1], coef(lm(dist ~ 0 + speed, cars)), 9)
})

test_that("a curved ridge is not taken for a peak, wherever the climb meets it", {
  x <- as.numeric(scale(precip))
  f <- function(s, r) dnorm(x, 0, sqrt(s^2 + r^2), log = TRUE) + 0 * log(s * r)
  for (start in list(c(1, 2), c(0.5, 0.5), c(3, 3), c(0.1, 0.2))) {
    expect_error(
      fit_mle(f, list(s = start[1], r = start[2]), lower = 0), class = "fisherlik_no_mle"
    )
  }
})

test_that("sandwich counts a weighted function's terms as it does a sample's rows", {
  skip_if_not_installed("sandwich")
  data <- data.frame(x = as.numeric(precip), w = 0:4)
  f <- function(shape, rate) dgamma(x, shape, rate, log = TRUE)
  for (type in c("frequency", "sampling")) {
    fit <- fit_mle(f, list(shape = 1, rate = 1), data, lower = 0, weights = "w", weight_type = type)
    reference <- fit_mle(data$x, "gamma", weights = data$w, weight_type = type)
    expect_digits(sandwich::sandwich(fit), vcov(reference, type = "sandwich"), 7)
  }
})

test_that("differences find a line whose origin is far away", {
  f <- function(a, b) dnorm(cars$dist, Conj(a) + b * (cars$speed + 1e6), 15, log = TRUE)
  expect_digits(coef(fit_mle(f, list(a = 0, b = 1)))[2], coef(lm(dist ~ speed, cars))[2], 6)
})
