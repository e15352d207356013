# Data that are read in parts, and many groups.
set.seed(6)
once <- function(run) seconds(run, budget = 0)

# The generator's own time is added up inside it, in a process that does nothing else.
billion <- function() {
  drawing <- 0
  read <- function(i) {
    start <- proc.time()[["elapsed"]]
    on.exit(drawing <<- drawing + proc.time()[["elapsed"]] - start)
    if (i <= 1000) data.frame(y = rgamma(1e6, 2.5, 3))
  }
  total <- system.time(
    fit <- fisherlik::fit_mle(fisherlik::from_chunks(read, "y"), "gamma")
  )[["elapsed"]]
  c(nobs(fit), total - drawing, drawing, peak_megabytes())
}
found <- in_new_process(billion)
stopifnot(found[1] == 1e9)
record("gamma, 1e9 rows in chunks", "the generator", found[2], found[3], 1)
remark(sprintf("1e9 rows: the process peaks at %.0f MB resident (target: under 300).", found[4]))

# Ten chunks of 1e5 rows and 10 columns are dealt out again and again, so reading costs nothing.
logistic_reader <- function(chunks) {
  set.seed(7)
  parts <- replicate(10, simplify = FALSE, {
    x <- matrix(rnorm(9e5), 1e5)
    data.frame(x, y = rbinom(1e5, 1, plogis(x %*% seq(-0.4, 0.4, 0.1))))
  })
  function(i) if (i <= chunks) parts[[(i - 1) %% 10 + 1]]
}
read <- logistic_reader(100)
model <- reformulate(paste0("X", 1:9), "y")
place <- 0
for_bigglm <- function(reset = FALSE) if (reset) place <<- 0 else read(place <<- place + 1)
took <- once(function() fit <<- fit_mle(model, "bernoulli", from_chunks(read)))
slow <- once(function() other <<- biglm::bigglm(model, for_bigglm, binomial()))
rows <- do.call(rbind, lapply(1:10, read))
at <- function(beta) dbinom(rows$y, 1, plogis(model.matrix(model, rows) %*% beta), log = TRUE)
record(
  "logistic, 1e7 rows in chunks", "`bigglm`", took, slow, 3,
  10 * sum(at(coef(fit)) - at(coef(other)))
)
peaks <- vapply(c(10, 100), function(chunks) {
  in_new_process(function(reader, chunks) {
    fisherlik::fit_mle(y ~ ., "bernoulli", fisherlik::from_chunks(reader(chunks)))
    peak_megabytes()
  }, `environment<-`(logistic_reader, globalenv()), chunks)
}, 0)
remark(
  sprintf(
    "logistic: the process peaks at %.0f MB for 1e6 rows, and %.0f MB for 1e7.", peaks[1], peaks[2]
  )
)

shard <- `environment<-`(function(i) {
  set.seed(i)
  data.frame(y = rweibull(2.5e7, 1.7, 3))
}, globalenv())
by_workers <- vapply(2:1, function(workers) {
  cluster <- parallel::makeCluster(workers, master = "127.0.0.1")
  on.exit(parallel::stopCluster(cluster))
  parallel::clusterEvalQ(cluster, options(fisherlik.threads = 1))
  source <- from_cluster(cluster, 1:2, shard, "y")
  seconds(function() fit_mle(source, "weibull"), budget = 8)
}, 0)
record("weibull, 5e7 rows on two workers", "one worker", by_workers[1], by_workers[2], 1.6)

data <- data.frame(g = rep(seq_len(1e5), 50), y = rgamma(5e6, 2.5, 3))
slice <- split(data$y[data$g <= 500], data$g[data$g <= 500])
slow <- 200 * seconds(function() lapply(slice, fitdistrplus::fitdist, "gamma"))
record(
  "gamma, 1e5 groups of 50", "`fitdist`, timed on 500",
  function() fit_groups(data, "y", "g", "gamma"), slow, 300
)
