# 2,000 parametric bootstrap refits at n = 200.
set.seed(5)
samples <- list(gamma = rgamma(200, 2.5, 3), weibull = rweibull(200, 1.7, 3))
for (family in names(samples)) {
  fit <- fit_mle(samples[[family]], family)
  other <- fitdistrplus::fitdist(samples[[family]], family)
  record(
    paste(family, "n = 200"), "`bootdist`", function() bootstrap_mle(fit, 2000),
    function() fitdistrplus::bootdist(other, niter = 2000), 100
  )
}
