# Each call is large enough to be shared out, and must give the same result on one thread and three.
library(fisherlik)
set.seed(1)
n <- 7e4
data <- data.frame(x = rnorm(n), g = gl(n / 10, 10), h = factor(sample(20, n, TRUE)))
data$eta <- data$x / 2 + rnorm(n / 10, 0, 0.5)[data$g] + rnorm(20, 0, 0.3)[data$h]
data <- transform(data, y = rweibull(n, 2, exp(eta)), count = rpois(n, exp(eta)))
some <- droplevels(data[1:6000, ])
y <- data$y
censored <- survival::Surv(pmin(y, 2), y < 2)
binned <- survival::Surv(y[1:2000], 1.1 * y[1:2000], type = "interval2")
own <- new_family(
  "own", function(x, k, s) dweibull(x, k, s, log = TRUE), c(k = "positive", s = "scale"), c(0, Inf)
)
written <- function(k, s) dweibull(y, k, s, log = TRUE)
small <- fit_mle(y[1:100], "weibull")
calls <- alist(
  fit_mle(y, "gamma"), fit_mle(y, "weibull"), fit_mle(y, "laplace"), fit_mle(data$count, "nbinom"),
  confint(fit_mle(censored, "gamma")), fit_mle(binned, "gamma"), confint(fit_mle(y, own)),
  fit_mle(log(some$y), mixture_of("norm", k = 2)), fit_mle(censored ~ x, "weibull", data),
  fit_mle(y ~ x, own, some), fit_mle(count ~ x, zero_inflated("pois"), data),
  fit_mle(count > 0 ~ x, "bernoulli", some, penalty = "firth"),
  predict(fit_mle(y ~ x, "gamma", some), some[1:200, ], interval = "confidence"),
  fit_mle(cut(y, c(0, 1, 2, Inf), ordered_result = TRUE) ~ x, "ordinal", data),
  fit_mle(log(y) ~ x + (x | g), "norm", data), fit_mle(count ~ x + (1 | g), "pois", some),
  fit_mle(count ~ x + (1 | g) + (1 | h), "pois", data), fit_mle(count ~ s(x), "pois", data),
  fit_mle(y ~ x + g, "gamma", data), fit_mle(written, c(k = 1, s = 1), lower = c(k = 0, s = 0)),
  bootstrap_mle(small, 200)$estimates, fit_groups(some, "y", "g", "weibull"),
  bayes_posterior(fit_mle(y[1:100], "lnorm"))$mean, likelihood_grid(small)
)
on_threads <- function(call, threads) {
  options(fisherlik.threads = threads)
  set.seed(1)
  result <- eval(call)
  if (inherits(result, "fisherlik_fit")) coef(result) else result
}
for (call in calls) {
  if (!identical(on_threads(call, 1), on_threads(call, 3))) {
    stop("Another result on three threads: ", deparse1(call))
  }
}
cat(length(calls), "calls are unchanged by threads\n")
