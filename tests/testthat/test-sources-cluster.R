test_that("shards give the fit in memory, and are read once", {
  cluster <- local_cluster()
  expect_fits_as_in_memory(
    function(column) from_cluster(cluster, 1:6, reader_of(source_rows), column)
  )

  paths <- replicate(3, tempfile())
  for (i in 1:3) saveRDS(reader_of(source_rows, 3)(i), paths[i])
  source <- from_cluster(cluster, paths, readRDS)
  unlink(paths)
  halve <- function(x) x / 2
  formula <- count ~ poly(halve(x), 2) + g
  expect_same_fit(fit_mle(formula, "nbinom", source), fit_mle(formula, "nbinom", source_rows), TRUE)
})

test_that("resampling gives the same numbers with a cluster", {
  cluster <- local_cluster()
  fit <- fit_mle(dist ~ speed, "gamma", cars)
  both <- function(run) {
    lapply(list(NULL, cluster), function(cluster) withr::with_seed(1, run(cluster)))
  }
  boots <- both(
    function(cluster) list(bootstrap_mle(fit, 700, cluster = cluster)$estimates, runif(1))
  )
  expect_identical(boots[[1]], boots[[2]])
  withr::local_seed(1, .rng_kind = "L'Ecuyer-CMRG")
  studies <- both(
    function(cluster) {
      sampling_study("exp", c(rate = 1), 5, 300, cluster = cluster)[c("estimates", "coverage")]
    }
  )
  expect_identical(studies[[1]], studies[[2]])
})

test_that("a bad row, a failed read, a stale reply and a dead worker are errors that say where", {
  cluster <- local_cluster()
  spoiled <- reader_of(transform(source_rows, y = replace(y, 16017, -1)))
  expect_bad_input(fit_mle(from_cluster(cluster, 1:6, spoiled, "y"), "gamma"), "shard 5.*y\\[17\\]")
  expect_bad_input(from_cluster(cluster, "absent.rds", readRDS), "shard absent.rds")

  source <- from_cluster(cluster, 1:6, reader_of(source_rows), "y")
  fit <- fit_mle(source, "weibull")
  expect_lt(length(serialize(fit, NULL)), 5e5)
  tools::pskill(parallel::clusterCall(cluster[1], Sys.getpid)[[1]], tools::SIGKILL)
  expect_bad_input(confint(fit), "worker 1.*shard 1, shard 3, shard 5")
  expect_bad_input(from_cluster(cluster[2], 1, spoiled), "interrupted")
})

test_that("a helper brings what it names to the workers, whatever they hold", {
  cluster <- local_cluster()
  parallel::clusterEvalQ(cluster, knot <- 5)
  local({
    knot <- 0.3
    hinge <- function(x) pmax(x - knot, 0)
    bent <- function(x) hinge(x)^2
  }, globalenv())
  withr::defer(rm("knot", "hinge", "bent", envir = globalenv()))
  table <- sqrt(1:2000)
  formula <- y ~ bent(x) + I(table[count + 1])
  source <- from_cluster(cluster, 1:6, reader_of(source_rows))
  expect_same_fit(fit_mle(formula, "gamma", source), fit_mle(formula, "gamma", source_rows))

  waits <- function(i) {
    data.frame(wait = as.difftime(c(1, 3), units = c("hours", "mins", "days")[i]))
  }
  fit <- fit_mle(from_cluster(cluster, 1:3, `environment<-`(waits, baseenv()), "wait"), "exp")
  expect_digits(coef(fit), 3 / (2 + 2 / 60 + 48), 12)
})
