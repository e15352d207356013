test_that("merged summaries give the fit to all the data", {
  samples <- samples_by_family(90)
  samples <- c(samples, list(
    norm = 1e12 + samples$norm, gamma = 1e5 + samples$gamma, beta = 0.9 + samples$beta / 1e6,
    lnorm = samples$lnorm^60, pois = 1e12 + samples$pois
  ))
  for (i in seq_along(samples)) {
    batches <- unname(split(sort(samples[[i]]), rep(1:4, c(1, 2, 37, 50))))
    parts <- lapply(batches, sufficient_stats, family = names(samples)[i])
    whole <- fit_mle(samples[[i]], names(samples)[i])
    for (merged in list(do.call(c, parts), Reduce(c, rev(parts)))) {
      fit <- fit_mle(merged)
      expect_digits(c(coef(fit), logLik(fit), nobs(fit)), c(coef(whole), logLik(whole), 90), 10)
    }
  }
})

test_that("a summary is small, prints the familiar statistics, and takes fixed values", {
  stats <- sufficient_stats(rep(c(1, 4), 1e4), "gamma")
  expect_lt(object.size(stats), 2000)
  expect_output(print(stats), "2.50* +0.6931472")
  expect_digits(coef(fit_mle(stats, fixed = list(shape = 5))), 2, 12)
  expect_digits(coef(fit_mle(sufficient_stats(c(1, 4), "binom", fixed = c(size = 10)))), 0.25, 15)
})

test_that("summaries of different models do not mix", {
  expect_bad_input(c(sufficient_stats(1:3, "norm"), sufficient_stats(1:3, "exp")), "family")
  expect_bad_input(c(sufficient_stats(1:3, "norm"), 4), "argument 2")
  expect_bad_input(fit_mle(sufficient_stats(1:3, "norm"), "gamma"), "summarises")
})
