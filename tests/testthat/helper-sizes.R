# A call just past each limit of size, or far past it where that would exhaust memory or time.
# test-sizes.R checks the refusals, and .ci/sizes.R their cost and the help.

# The refusal and the help `page` both give the `limit`, which the page may put in `words`.
past <- function(limit, page, code, words = limit) {
  list(limit = limit, page = page, code = substitute(code), words = words)
}

sized_rows <- function(n, ...) data.frame(y = 2 + sin(seq_len(n)), x = cos(seq_len(n) * 3), ...)

sum_of <- function(pattern, count) paste(sprintf(pattern, seq_len(count)), collapse = " + ")

wide_fit <- function(right, count, n = 60) {
  rows <- sized_rows(n, v = matrix(sin(seq_len(n * count)^2), n), g = gl(2, 1, n))
  fisherlik::fit_mle(stats::as.formula(paste("y ~", right)), "norm", rows)
}

small_fit <- function() fisherlik::fit_mle(datasets::precip, "gamma")

size_limits <- list(
  components = past("12", "combinators", mixture_of("norm", k = 1e9)),
  nested_mixtures = past("mixture itself", "combinators", words = "cannot be a component", {
    mixture_of(mixture_of("norm", k = 12), k = 12)
  }),
  own_parameters = past("20", "new_family", {
    new_family("a", function(x, ...) 0, stats::setNames(rep("real", 21), letters[1:21]))
  }),
  levels = past("100", "families", fit_mle(gl(1e5, 2), "categorical")),
  columns = past("2,000", "fit_mle.formula", {
    fit_mle(y ~ x * g, "norm", sized_rows(1e5, g = gl(5e4, 2)))
  }),
  columns_named = past("2,000", "fit_mle.formula", wide_fit(sum_of("v.%d", 2500), 2500)),
  interactions = past("2,000", "fit_mle.formula", wide_fit(".^6", 60)),
  products = past(
    "2,000", "fit_mle.formula", wide_fit(gsub("+", "*", sum_of("v.%d", 40), fixed = TRUE), 40)
  ),
  firth = past("200", "fit_mle.formula", {
    fit_mle(y > 2 ~ g, "bernoulli", sized_rows(402, g = gl(201, 2)), penalty = "firth")
  }),
  absorbed = past("1,000,000", "random-effects", words = "a million", {
    fit_mle(y ~ g, "norm", sized_rows(1e6 + 1, g = gl(1e6 + 1, 1)))
  }),
  term_columns = past("20", "random-effects", {
    fit_mle(y ~ (f | g), "norm", sized_rows(420, f = gl(21, 20), g = gl(2, 1, 420)))
  }),
  effect_columns = past("100", "random-effects", {
    fit_mle(y ~ (f || g), "norm", sized_rows(9e4, f = gl(900, 100), g = gl(2, 1, 9e4)))
  }),
  random_terms = past("100", "random-effects", wide_fit(sum_of("(0 + v.%d | g)", 101), 101)),
  crossed = past("8,?000", "random-effects", words = "8,000", {
    groups <- withr::with_seed(1, replicate(2, sample.int(1.5e4, 2e5, TRUE)))
    fit_mle(y ~ (1 | g.1) + (1 | g.2), "norm", sized_rows(2e5, g = groups))
  }),
  times = past("1,000,000", "random-effects", words = "a million", {
    fit_mle(y ~ ar1(t + 0 | g), "norm", sized_rows(6, t = c(1, 2, 1e12), g = gl(2, 3)))
  }),
  smooth_size = past("2,000", "random-effects", fit_mle(y ~ s(x, k = 1e9), "norm", sized_rows(9))),
  smooth_inputs = past("2,000", "random-effects", {
    wide_fit(paste0("s(", toString(paste0("v.", 1:20)), ")"), 20)
  }),
  smooth_by = past("8,000", "random-effects", {
    fit_mle(y ~ s(x, by = g), "norm", sized_rows(1e5, g = gl(1e3, 100)))
  }),
  smooth_levels = past("8,000", "random-effects", {
    fit_mle(y ~ s(g, bs = "re"), "norm", sized_rows(1e5, g = gl(5e4, 2)))
  }),
  parameters = past("1,000", "fit_mle.function", fit_mle(function(a) -a^2, list(a = numeric(1e6)))),
  starts = past("10,000", "fit_mle.function", fit_mle(function(a) -a^2, list(a = 1), starts = 1e9)),
  latent = past("5,000,000", "latent-variables", {
    fit_mle(function(a, u) -(u - a)^2, list(a = 1, u = numeric(5e6 + 1)), random = "u")
  }),
  linked_latent = past("8,?000", "latent-variables", words = "8,000", {
    joint <- function(a, u) c(-u^2, -(sum(u) - a)^2)
    fit_mle(joint, list(a = 1, u = numeric(3e4)), random = "u")
  }),
  weights = past("1e\\+?30", "fit_mle", fit_mle(1:2, "norm", weights = c(1e30, 1e30))),
  trials = past("9,007,199,254,740,992", "bernoulli_mle", bernoulli_mle(1, 2^54), "2\\^53"),
  flips = past("20", "enumerate_samples", enumerate_samples(60, 0.5)),
  replicates = past("10,000,000", "bootstrap_mle", bootstrap_mle(small_fit(), 1e12), "1e7"),
  rows_drawn = past("100,000,000", "bootstrap_mle", words = "1e8", {
    bootstrap_mle(fit_mle(1:3, "gamma", weights = rep(1e12, 3)))
  }),
  tests_of_fit = past("10,000,000", "goodness_of_fit", goodness_of_fit(small_fit(), 1e12), "1e7"),
  study_size = past("10,000,000", "sampling_study", sampling_study("exp", 1, 1e12), "1e7"),
  study_samples = past("10,000,000", "sampling_study", sampling_study("exp", 1, 5, 1e12), "1e7"),
  simulations = past("10,000,000", "simulate.fisherlik_fit", simulate(small_fit(), 1e12), "1e7"),
  draws = past("1,000,000,000", "simulate.fisherlik_fit", simulate(small_fit(), n = 1e12), "1e9"),
  posterior_draws = past("100,000", "bayes_posterior", words = "1e5|100,000", {
    simulate(bayes_posterior(bernoulli_mle(1, 3)), 1e12)
  }),
  posterior_size = past("100", "bayes_posterior", {
    bayes_posterior(fit_mle(y ~ g, "norm", sized_rows(300, g = gl(100, 3))))
  }),
  grid = past("10,000,000", "likelihood_grid", words = "1e7|10,000,000", {
    likelihood_grid(small_fit(), shape = 1:1e5, rate = 1:1e5)
  }),
  curve = past(
    "10,000,000", "likelihood_curve", likelihood_curve(small_fit(), 1, 1:1e10), "1e7|10,000,000"
  ),
  curves = past("1,000,000", "distribution_curve", words = "1e6|1,000,000|million", {
    rows <- sized_rows(1e5)
    distribution_curve(fit_mle(y ~ x, "norm", rows), "cdf", 1:1e5, rows)
  }),
  quantities = past(
    "100,000", "transform.fisherlik_fit", transform(small_fit(), a = shape * 1:1e6)
  ),
  covariances = past(
    "5,000", "transform.fisherlik_fit", vcov(transform(small_fit(), a = shape * 1:5001))
  ),
  block_rows = past(
    "100,000,000", "sources", from_file(system.file("DESCRIPTION"), rows = 1e12), "1e8"
  ),
  threads = past("256", "fisherlik-package", {
    withr::with_options(list(fisherlik.threads = 1e6), fit_mle(sin(1:1e5), "norm"))
  })
)
