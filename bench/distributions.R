# Flexible families, combinators and a user's own density, from the data to the standard errors.
# Mclust looks its helpers up by name.
suppressPackageStartupMessages(library(mclust))

dmine <- function(x, shape, scale, log = FALSE) {
  value <- log(shape / scale) + (shape - 1) * log(x / scale) - (x / scale)^shape
  if (log) value else exp(value)
}
pmine <- function(q, shape, scale) 1 - exp(-(q / scale)^shape)
mine <- new_family(
  "mine", function(x, shape, scale) dmine(x, shape, scale, log = TRUE),
  c(shape = "positive", scale = "scale"), c(0, Inf)
)
# fitdist() looks for them in the global environment.
invisible(list2env(list(dmine = dmine, pmine = pmine), globalenv()))

with_predictors <- function(n, response) {
  set.seed(13)
  data <- as.data.frame(matrix(rnorm(n * 5), n))
  data$y <- response(drop(as.matrix(data) %*% c(0.3, -0.2, 0.1, 0, 0.25)) + 0.5, data)
  data
}

tasks <- list(
  list(
    name = "gengamma regression, 30% censored", peer = "`flexsurvreg`", target = 20,
    data = function(n) {
      with_predictors(n, function(eta, data) {
        life <- exp(eta + 0.8 * log(0.25 * rgamma(n, 4)) / 0.5)
        limit <- rexp(n, 0.22)
        survival::Surv(pmin(life, limit), life <= limit)
      })
    },
    ours = function(data) fit_mle(y ~ V1 + V2 + V3 + V4 + V5, "gengamma", data),
    theirs = function(data) {
      flexsurv::flexsurvreg(y ~ V1 + V2 + V3 + V4 + V5, data = data, dist = "gengamma")
    }
  ),
  list(
    name = "zero-inflated nbinom regression", peer = "`zeroinfl`", target = 30,
    data = function(n) {
      with_predictors(n, function(eta, data) {
        rnbinom(n, 2, mu = exp(eta + 0.5)) * (runif(n) > plogis(0.5 * data$V1 - 1))
      })
    },
    ours = function(data) {
      fit_mle(y ~ ., zero_inflated("nbinom"), data, parameters = list(zero_prob = ~V1))
    },
    theirs = function(data) pscl::zeroinfl(y ~ . | V1, data, dist = "negbin")
  ),
  list(
    name = "ordinal regression, 5 levels", peer = "`clm`", target = 8,
    data = function(n) {
      with_predictors(n, function(eta, data) {
        cut(eta + rlogis(n), c(-Inf, -1, 0, 1, 2, Inf), ordered_result = TRUE)
      })
    },
    ours = function(data) fit_mle(y ~ ., "ordinal", data),
    theirs = function(data) ordinal::clm(y ~ V1 + V2 + V3 + V4 + V5, data = data)
  ),
  list(
    name = "three Normal components", peer = "`Mclust`", target = 5,
    data = function(n) {
      set.seed(13)
      group <- sample(3, n, TRUE, c(0.5, 0.3, 0.2))
      rnorm(n, c(0, 4, 9)[group], c(1, 1.5, 0.8)[group])
    },
    ours = function(data) fit_mle(data, mixture_of("norm", k = 3)),
    theirs = function(data) Mclust(data, 3, "V", verbose = FALSE)
  ),
  list(
    name = "the user's Weibull density", peer = "`fitdist`", target = 20,
    data = function(n) {
      set.seed(13)
      rweibull(n, 1.7, 3)
    },
    ours = function(data) fit_mle(data, mine),
    theirs = function(data) fitdistrplus::fitdist(data, "mine", start = list(shape = 1, scale = 1))
  )
)

extra_megabytes <- function(task, n) {
  in_new_process(function(task, n, functions) {
    library(fisherlik)
    list2env(functions, globalenv())
    data <- task$data(n)
    invisible(task$ours(task$data(2000)))
    gc()
    writeLines("5", "/proc/self/clear_refs")
    before <- peak_megabytes()
    task$ours(data)
    peak_megabytes() - before
  }, task, n, list(mine = mine))
}

for (task in tasks) {
  data <- task$data(1e5)
  took <- seconds(function() vcov(fit <<- task$ours(data)))
  slow <- seconds(function() other <<- task$theirs(data))
  ahead <- as.numeric(logLik(fit)) - as.numeric(logLik(other))
  record(paste0(task$name, ", n = 1e5"), task$peer, took, slow, task$target, ahead)
  data <- task$data(1e6)
  remark(sprintf(
    "Ten times the rows, %s: %.1f times the time, and %.0f MB beside the data against %.0f.",
    task$name, seconds(function() vcov(task$ours(data))) / took,
    extra_megabytes(task, 1e6), extra_megabytes(task, 1e5)
  ))
}

data <- task$data(1e5)
record(
  "the same, found by its name", "`fitdist`", function() vcov(fit_mle(data, "mine")), slow
)
