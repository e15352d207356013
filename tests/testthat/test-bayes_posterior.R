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
  for (post in list(jeffreys, written)) expect_digits(
    post$log_evidence, lbeta(6.5, 0.5) - log(pi), 8
  )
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
  expect_identical(c(post$sd, post$log_evidence), c(Inf, NA))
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
