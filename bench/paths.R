# Every family's fit, beside one plain read of its data. Only the slowest are listed.
set.seed(8)
n <- 2e5
truths <- list(
  pois = 6, geom = 0.2, nbinom = c(3, 8), zipois = c(4, 0.2), norm = 2:3, lnorm = c(1, 0.5),
  exp = 2, gamma = c(2.5, 3),
  beta = c(2, 5), weibull = c(1.7, 3), logis = 2:3, cauchy = 2:3, laplace = 2:3, gumbel = 2:3,
  t = c(2, 3, 5),
  gev = c(2, 3, 0.1), gpd = c(3, 0.1), invgauss = c(2, 5)
)
timings <- do.call(rbind, lapply(names(truths), function(family) {
  example <- fit_mle(
    if (family %in% names(truths)[1:4]) c(0, 0, 1, 9, 3) else qexp(ppoints(30)) / 5, family
  )
  example$coefficients[] <- truths[[family]]
  draws <- simulate(example, 3, n = n)
  x <- draws[[1]]
  limit <- pmax(draws[[2]], draws[[3]])
  censored <- survival::Surv(pmin(x, limit), x <= limit)
  group <- rnorm(n)
  fits <- list(
    complete = function() fit_mle(x, family),
    "a third censored" = function() fit_mle(censored, family),
    "on one predictor" = function() fit_mle(x ~ group, family)
  )
  data.frame(
    task = paste0(family, ", ", names(fits)), took = vapply(fits, seconds, 0, budget = 0.3)
  )
}))
x <- rnorm(n)
read <- seconds(function() sum(x))
timings <- timings[order(-timings$took), ]
for (k in 1:8) record(paste(timings$task[k], "n = 2e5"), "`sum(x)`", timings$took[k], read)
remark(
  sprintf(
    "Of all %d such fits, the median takes %.0f times as long as `sum(x)`.", nrow(timings),
    median(timings$took) / read
  )
)
