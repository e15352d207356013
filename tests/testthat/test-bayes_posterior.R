test_that("a flat prior on a proportion gives the Beta posterior, for any n", {
  for (counts in list(c(0, 1), c(7, 7), c(12, 40), c(2, 1e12), c(4e11, 1e12))) {
    a <- counts[1] + 1
    b <- counts[2] - counts[1] + 1
    post <- bayes_posterior(bernoulli_mle(counts[1], counts[2]))
    expect_digits(post$log_evidence, lbeta(a, b), 10)
    expect_digits(c(post$mean, post$sd), c(a, sqrt(a * b / (a + b + 1))) / (a + b), 8)
    expect_digits(pbeta(confint(post), a, b), c(0.025, 0.975), 7)
  }
})

test_that("far tail probabilities keep their digits", {
  post <- bayes_posterior(bernoulli_mle(30, 40))
  expect_digits(posterior_probability(post, upper = 0.1), pbeta(0.1, 31, 11), 7)
  expect_digits(posterior_probability(post, -5, 5), 1, 11)
})

test_that("conjugate priors give their posterior and evidence", {
  post <- bayes_posterior(
    fit_mle(c(0.5, 2, 1), "exp"), function(rate) dgamma(rate, 2, 3, log = TRUE)
  )
  expect_digits(quantile(post, c(0.1, 0.9)), qgamma(c(0.1, 0.9), 5, 6.5), 9)
  expect_digits(post$log_evidence, log(9) + lgamma(5) - 5 * log(6.5), 9)
  jeffreys <- bayes_posterior(bernoulli_mle(6, 6), "jeffreys")
  written <- bayes_posterior(bernoulli_mle(6, 6), function(p) dbeta(p, 0.5, 0.5, log = TRUE))
  for (post in list(jeffreys, written)) {
    expect_digits(post$log_evidence, lbeta(6.5, 0.5) - log(pi), 8)
  }
})

test_that("a prior may be narrow, far from the data, or cut off", {
  fit <- fit_mle(c(9, 11), "norm", fixed = list(sd = 1))
  post <- bayes_posterior(fit, function(mean) dnorm(mean, -50, 0.001, log = TRUE))
  expect_digits(c(post$mean, post$sd), c((20 - 5e7) / (2 + 1e6), 1 / sqrt(2 + 1e6)), 8)
  cut <- bayes_posterior(bernoulli_mle(9, 10), function(p) if (p > 0.2 && p < 0.4) 0 else -Inf)
  mass <- diff(pbeta(c(0.2, 0.3, 0.4), 10, 2))
  expect_digits(posterior_probability(cut, 0, 0.3), mass[1] / sum(mass), 8)
})

test_that("the uniform's posterior is Pareto, and an improper one is refused", {
  post <- bayes_posterior(fit_mle(c(1, 4, 2), "unif", fixed = list(min = 0)))
  expect_digits(posterior_probability(post, 8, Inf), 1 / 4, 9)
  expect_identical(c(post$sd, post$log_evidence), c(max = Inf, NA))
  expect_bad_input(bayes_posterior(fit_mle(4, "unif", fixed = list(min = 0))), "improper")
  expect_bad_input(bayes_posterior(fit_mle(0, "pois"), function(l) -log(l)), "improper")
})

test_that("a broken prior is reported", {
  expect_bad_input(bayes_posterior(bernoulli_mle(1, 2), function(p) stop("oops")), "oops")
  expect_bad_input(bayes_posterior(bernoulli_mle(1, 2), function(p) c(1, 2)), "one log density")
  expect_bad_input(bayes_posterior(bernoulli_mle(1, 2), function(p) -Inf), "zero")
})

test_that("the plot shows the posterior beside its Normal limit", {
  lines <- drawn_lines(plot(bayes_posterior(bernoulli_mle(30, 60))))
  expect_digits(lines[[1]]$y, dbeta(lines[[1]]$x, 31, 31), 8)
  expect_digits(lines[[2]]$y, dnorm(lines[[2]]$x, 0.5, sqrt(0.25 / 60)), 10)
})

test_that("vague, distant and singular priors give the right answer or a refusal", {
  vague <- bayes_posterior(
    fit_mle(c(0, 0), "pois"), function(l) dgamma(l, 0.001, 0.001, log = TRUE)
  )
  expect_digits(vague$sd, sqrt(0.001) / 2.001, 7)
  distant <- function(mean) dunif(mean, 50, 51, log = TRUE)
  post <- bayes_posterior(fit_mle(3, "norm", fixed = list(sd = 1)), distant)
  expect_digits(post$log_evidence, pnorm(-47, log.p = TRUE), 10)
  pole <- function(theta) -log(abs(theta - 0.35))
  expect_bad_input(bayes_posterior(bernoulli_mle(30, 100), pole), "improper")
  expect_digits(bayes_posterior(fit_mle(3e-300, "exp"))$mean, 2 / 3e-300, 8)
})

sample_of_nine <- c(4.1, 7.9, 2.6, 11.4, 5.2, 3.3, 6.8, 9.5, 0.7)

test_that("two parameters give the t and chi-squared laws, in any units", {
  for (y in list(sample_of_nine, 1e9 + sample_of_nine, 1e-80 * sample_of_nine, c(1, 4))) {
    n <- length(y)
    post <- bayes_posterior(fit_mle(y, "norm"), function(sd) -log(sd))
    expect_digits(confint(post, "mean") - mean(y), qt(c(0.025, 0.975), n - 1) * sd(y) / sqrt(n), 5)
    expect_digits(confint(post, "sd"), sd(y) * sqrt((n - 1) / qchisq(c(0.975, 0.025), n - 1)), 5)
    expect_identical(post$log_evidence, NA_real_)
  }
  expect_identical(unname(post$sd), c(Inf, Inf))
  post <- bayes_posterior(fit_mle(sample_of_nine, "norm"), "jeffreys")
  expect_digits(post$sd[1], sd(sample_of_nine) * sqrt(8 / 9 / 7), 5)
  expect_length(drawn(plot(post))$C_plot_new, 2)
})

# The evidence of a Normal linear model whose coefficients are N(0, 100 sd^2), with 1 / sd^2 ~
# Exp(1).
conjugate_evidence <- function(x, y) {
  spread <- diag(length(y)) + 100 * tcrossprod(x)
  shape <- 1 + length(y) / 2
  lgamma(shape) - shape * log(1 + sum(y * solve(spread, y)) / 2) -
    c(determinant(2 * pi * spread)$modulus) / 2
}

test_that("the evidence is the conjugate one, by quadrature and by sampling", {
  prior <- function(b) {
    log_sd <- b[[length(b)]]
    sum(dnorm(b[-length(b)], 0, 10 * exp(log_sd), log = TRUE)) - exp(-2 * log_sd) - 2 * log_sd + 7
  }
  for (case in list(list(mpg ~ 1, 5), list(mpg ~ wt, 3.5), list(mpg ~ wt + am, 1))) {
    fit <- fit_mle(case[[1]], "norm", mtcars)
    found <- bayes_posterior(fit, prior)$log_evidence
    expect_lt(abs(found - conjugate_evidence(model.matrix(fit), mtcars$mpg)), 10^-case[[2]])
  }
})

test_that("a regression's flat posterior gives lm()'s intervals", {
  for (case in list(list(mpg ~ wt, 3.5), list(mpg ~ wt + hp + qsec, 1))) {
    reference <- lm(case[[1]], mtcars)
    post <- bayes_posterior(fit_mle(case[[1]], "norm", mtcars))
    expect_digits(
      confint(post, names(coef(reference))), confint(reference), case[[2]], std_errors(reference)
    )
  }
  expect_lt(post$pareto_k, 0.5)
  expect_lt(abs(posterior_probability(post, coef(reference)[[2]], Inf, "wt") - 0.5), 0.01)
})

test_that("a prior may be zero outside a region of any shape", {
  fit <- fit_mle(cbind(c(3, 5), c(7, 5)) ~ 0 + gl(2, 1), "binom")
  ordered <- function(b) if (b[1] < b[2]) sum(dlogis(b, log = TRUE)) else -Inf
  below <- function(p) {
    integrate(function(a) dbeta(a, 4, 8) * pbeta(a, 6, 6, lower.tail = FALSE), 0, p)$value
  }
  post <- bayes_posterior(fit, ordered)
  expect_digits(posterior_probability(post, -Inf, logit(0.3), 1), below(0.3) / below(1), 5)
  expect_digits(post$log_evidence, log(2 * below(1) / 121), 5)
})

test_that("a function's posterior is its family's, and heavy tails do no harm", {
  y <- sample_of_nine
  prior <- function(shape, rate) dexp(shape, 0.2, log = TRUE) + dexp(rate, log = TRUE)
  written <- fit_mle(
    function(shape, rate) dgamma(y, shape, rate, log = TRUE), list(shape = 1, rate = 1),
    lower = 0
  )
  joint <- function(a) {
    exp(
      -0.2 * a + (a - 1) * sum(log(y)) - 9 * lgamma(a) + lgamma(9 * a + 1) -
        (9 * a + 1) * log(1 + sum(y))
    )
  }
  evidence <- log(0.2 * integrate(joint, 0, 60, rel.tol = 1e-10, abs.tol = 0)$value)
  for (fit in list(written, fit_mle(y, "gamma"))) {
    expect_digits(bayes_posterior(fit, prior)$log_evidence, evidence, 7)
  }

  mirrored <- fit_mle(c(-y, y[-1], 4.1), "t")
  post <- bayes_posterior(mirrored, function(df, scale) dgamma(df, 2, 0.1, log = TRUE) - log(scale))
  expect_lt(abs(posterior_probability(post, 0, parm = 1) - 0.5), 1e-3)
})

test_that("an improper posterior is refused, however far down its plateau is", {
  expect_bad_input(bayes_posterior(fit_mle(c(1, 2), "norm")), "improper")
  expect_bad_input(
    bayes_posterior(fit_mle(rivers, "nbinom"), function(mu) dexp(mu, 1e-3, log = TRUE)), "`size`"
  )
  expect_bad_input(bayes_posterior(fit_mle(rivers, "nbinom", fixed = list(mu = 600))), "`size`")
  expect_bad_input(
    bayes_posterior(fit_mle(sample_of_nine[-9], "norm", truncation = c(2, Inf))), "improper"
  )
  expect_bad_input(bayes_posterior(fit_mle(qt(ppoints(100), 1), "t")), "improper")
  expect_bad_input(bayes_posterior(fit_mle(c(rep(0, 20), rep(3:7, 8)) ~ 1, "zipois")), "improper")
  expect_bad_input(bayes_posterior(fit_mle(breaks ~ wool, "nbinom", warpbreaks)), "improper")
  expect_bad_input(bayes_posterior(fit_mle(breaks ~ wool + tension, "nbinom", warpbreaks)), "size:")
})

test_that("draws have the posterior's margins and dependence", {
  post <- bayes_posterior(fit_mle(sample_of_nine, "norm"), function(sd) -log(sd))
  draws <- simulate(post, seed = 1)
  expect_gt(ks.test((draws$mean - mean(sample_of_nine)) / draws$sd * 3, pnorm)$p.value, 0.005)
  expect_gt(ks.test(8 * var(sample_of_nine) / draws$sd^2, pchisq, 8)$p.value, 0.005)
  skip_if_not_installed("posterior")
  expect_identical(posterior::summarise_draws(post)$variable, c("mean", "sd"))
})

test_that("moments that do not exist are infinite, and heavy tails are not sampled", {
  expect_identical(bayes_posterior(fit_mle(sample_of_nine[1:3], "norm"))$mean[["sd"]], Inf)
  expect_identical(bayes_posterior(fit_mle(sample_of_nine[1:4], "norm"))$sd[["sd"]], Inf)
  expect_error(
    bayes_posterior(fit_mle(mpg ~ wt + hp, "norm", mtcars[3:6, ])),
    class = "fisherlik_no_convergence"
  )
})

test_that("a prior need not be defined where the likelihood is zero", {
  post <- bayes_posterior(
    fit_mle(sample_of_nine, "unif", fixed = list(min = 0)), function(max) -log(max)
  )
  expect_digits(confint(post), 11.4 / c(0.975, 0.025)^(1 / 9), 8)
})

test_that("a prior under the wrong name, or without its log, is refused", {
  fit <- fit_mle(precip, "norm")
  expect_bad_input(bayes_posterior(fit, function(sigma) dexp(sigma, log = TRUE)), "`mean`, `sd`")
  expect_bad_input(bayes_posterior(fit, function(sd) dexp(sd)), "not its log")
  expect_bad_input(bayes_posterior(fit, function(p) prod(dexp(p))), "not its log")
  expect_bad_input(bayes_posterior(bernoulli_mle(9, 10), function(p) dbeta(p, 9, 9)), "not its log")
  logged <- bayes_posterior(bernoulli_mle(9, 10), function(p) log(dbeta(p, 10, 10)))
  expect_digits(coef(logged), 19 / 30, 8)
})

test_that("a probability needs its parameter named when there are several", {
  post <- bayes_posterior(fit_mle(precip, "norm"))
  expect_bad_input(posterior_probability(post, 10, 20), "`parm` is missing")
})
