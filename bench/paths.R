# Every family's fit, beside one plain read of its data. Only the slowest are listed.
set.seed(8)
n <- 2e5
family_table <- fisherlik:::family_table
truths <- list(
  pois = 6, geom = 0.2, nbinom = c(3, 8), zipois = c(4, 0.2), norm = 2:3, lnorm = c(1, 0.5),
  exp = 2, gamma = c(2.5, 3),
  beta = c(2, 5), weibull = c(1.7, 3), logis = 2:3, cauchy = 2:3, laplace = 2:3, gumbel = 2:3,
  t = c(2, 3, 5),
  gev = c(2, 3, 0.1), gpd = c(3, 0.1), invgauss = c(2, 5), llogis = c(2.5, 2),
  gompertz = c(0.4, 0.2), gengamma = c(0.6, 0.7, 0.5), pareto = c(2.5, 3), invgamma = c(3.5, 5),
  invweibull = c(2.5, 2), burr = c(1.5, 2.2, 2), pearson3 = c(2, 1.5, 0.6),
  lpearson3 = c(0.5, 0.7, -0.5), skewnorm = 1:3, nbinom1 = c(3, 1.5), tweedie = c(2, 1.6, 1.4)
)
timings <- do.call(rbind, lapply(names(truths), function(family) {
  values <- stats::setNames(truths[[family]] + 0, family_table()[[family]]$parameters)
  member <- list(family = family, fixed = values)
  draws <- replicate(3, fisherlik:::core_draw(member, n, c(-Inf, Inf)), FALSE)
  x <- draws[[1]]
  limit <- pmax(draws[[2]], draws[[3]])
  censored <- survival::Surv(pmin(x, limit), x <= limit)
  group <- rnorm(n)
  fits <- list(
    complete = function() fit_mle(x, family),
    "a third censored" = function() fit_mle(censored, family),
    "on one predictor" = function() fit_mle(x ~ group, family)
  )
  line <- fits[[3]]()
  data.frame(
    task = paste0(family, ", ", names(fits)), took = vapply(fits, seconds, 0, budget = 0.3),
    pass = c(NA, NA, seconds(function() information(line), 0.3))
  )
}))
x <- rnorm(n)
read <- seconds(function() sum(x))
timings <- timings[order(-timings$took), ]
for (k in which(seq_along(timings$took) <= 8 | timings$took > 150 * read)) {
  record(paste(timings$task[k], "n = 2e5"), "`sum(x)`", timings$took[k], read, 1 / 150)
}
missed <- timings[timings$took > 150 * read & !is.na(timings$pass), ]
remark(
  "A regression's rows each have their own law, so they cannot be condensed, and Newton's method ",
  "needs three passes at least. In units of `sum(x)`, that floor is ",
  toString(sprintf("%.0f for %s", 3 * missed$pass / read, sub(",.*", "", missed$task))),
  ". One pass is the time of `information()`."
)
remark(
  sprintf(
    "Of all %d such fits, the median takes %.0f times as long as `sum(x)`.", nrow(timings),
    median(timings$took) / read
  )
)
