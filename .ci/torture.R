# Each call must give the same result when R collects garbage at every tenth allocation.
library(fisherlik)
y <- c(4.1, 7.9, 2.6, 11.4, 5.2, 3.3, 6.8, 9.5)
data <- data.frame(y, x = c(1, 5, 2, 7, 3, 4, 8, 6), g = 1:2)
fit <- fit_mle(y, "weibull")
line <- fit_mle(y ~ x, "gamma", data)
many <- from_chunks(function(i) if (i <= 2) data.frame(y = qexp(ppoints(11000))), "y")
calls <- alist(
  fit_mle(y, "gamma"), confint(fit, method = "rstar"), coef(fit_mle(y ~ x, "gamma", data)),
  predict(line, se.fit = TRUE),
  residuals(line), observation_scores(line), coef(quantile(fit, 0.5)),
  bootstrap_mle(line, 10)$estimates,
  fit_groups(data, "y", "g", "gamma"),
  coef(fit_mle(function(a) dexp(y, exp(a), log = TRUE), list(a = 0))),
  bayes_posterior(fit_mle(y, "norm"))$mean, coef(fit_mle(many, "weibull")),
  tryCatch(fit_mle(c(1, 1), "norm"), fisherlik_no_mle = conditionMessage)
)
for (call in calls) {
  set.seed(1)
  expected <- eval(call)
  set.seed(1)
  gctorture2(10)
  found <- eval(call)
  gctorture2(0)
  if (!identical(found, expected)) stop("Another result under gctorture: ", deparse1(call))
}
cat(length(calls), "calls are unchanged under gctorture\n")
