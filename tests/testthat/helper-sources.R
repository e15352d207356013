# More rows than a pilot holds, sorted so that each part sees one level.
source_rows <- withr::with_seed(1, local({
  n <- 24000
  rows <- data.frame(x = sort(stats::rnorm(n)), g = rep(c("north", "east", "south"), each = n / 3))
  rows$y <- stats::rweibull(n, 1.7, exp(1 + 0.3 * rows$x + (rows$g == "east")))
  rows$stamp <- 1e9 + stats::rnorm(n)
  rows$share <- stats::rbeta(n, 2, 5)
  rows$count <- stats::rnbinom(n, 2, mu = exp(1 + rows$x / 2))
  rows
}))

# A reader that carries its parts with it, and nothing else.
reader_of <- function(rows, count = 6) {
  parts <- unname(split(rows, ceiling(seq_len(nrow(rows)) * count / nrow(rows))))
  local(
    function(i) if (i <= length(parts)) parts[[i]],
    list2env(list(parts = parts), parent = baseenv())
  )
}

expect_same_fit <- function(far, near, limits = FALSE) {
  expect_identical(names(coef(far)), names(coef(near)))
  expect_digits(far$coefficients, near$coefficients, 10, floor = near$std_error)
  expect_digits(c(logLik(far), nobs(far)), c(logLik(near), nobs(near)), 11)
  expect_digits(far$std_error, near$std_error, 8)
  if (limits) expect_digits(confint(far, 2), confint(near, 2), 9)
}

# `source` takes `column`, and gives a source of `source_rows`.
expect_fits_as_in_memory <- function(source) {
  cases <- list(
    norm = "stamp", gamma = "stamp", lnorm = "stamp", gamma = "y", lnorm = "y", exp = "y",
    beta = "share",
    pois = "count", nbinom = "count", weibull = "y"
  )
  for (k in seq_along(cases)) {
    family <- names(cases)[k]
    expect_same_fit(
      fit_mle(source(cases[[k]]), family), fit_mle(source_rows[[cases[[k]]]], family), k == 4
    )
  }
  expect_equal(
    coef(fit_mle(source("stamp"), "unif")), c(min = 1, max = 1) * range(source_rows$stamp),
    tolerance = 1e-15
  )
  expect_same_fit(
    fit_mle(y ~ x + g, "weibull", source(NULL)), fit_mle(y ~ x + g, "weibull", source_rows)
  )
}

local_cluster <- function(frame = parent.frame()) {
  cluster <- parallel::makeCluster(2, master = "127.0.0.1")
  withr::defer(for (i in 1:2) try(parallel::stopCluster(cluster[i]), silent = TRUE), frame)
  parallel::clusterEvalQ(cluster, options(fisherlik.threads = 1))
  cluster
}
