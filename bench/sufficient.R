# Families with sufficient statistics.
set.seed(1)
makers <- list(
  norm = function(n) rnorm(n, 10, 2), gamma = function(n) rgamma(n, 2, 3),
  beta = function(n) rbeta(n, 2, 5), lnorm = function(n) rlnorm(n, 1, 0.5)
)
rfast <- list(
  norm = list(Rfast::normal.mle, function(p) c(p[1], sqrt(p[2]))),
  gamma = list(Rfast::gammamle, identity), beta = list(Rfast::beta.mle, identity),
  lnorm = list(Rfast::lognorm.mle, function(p) c(p[1], sqrt(p[2])))
)
whole_fit <- function(x, family) function() fit_mle(x, family)

for (family in names(makers)) {
  x <- makers[[family]](1e7)
  target <- if (family == "lnorm") 1 / 2 else 1 / 0.75
  record(paste(family, "n = 1e7"), "`sum(x)`", whole_fit(x, family), function() sum(x), target)
}

for (family in names(makers)) {
  x <- makers[[family]](1e6)
  task <- paste(family, "n = 1e6")
  ahead_of <- function(values) lead(paste0("d", family), x, coef(fit_mle(x, family)), values)
  peer <- rfast[[family]]
  record(
    task, "Rfast", whole_fit(x, family), function() peer[[1]](x),
    if (family == "lnorm") 4 else 8, ahead_of(peer[[2]](peer[[1]](x)$param))
  )
  if (family %in% c("gamma", "beta")) {
    took <- seconds(function() other <<- fitdistrplus::fitdist(x, family))
    record(task, "`fitdist`", whole_fit(x, family), took, 5000, ahead_of(coef(other)))
  }
}

x <- makers$gamma(100)
ahead_of <- function(values) lead("dgamma", x, coef(fit_mle(x, "gamma")), values)
record(
  "gamma n = 100", "`fitdist`", whole_fit(x, "gamma"), function() fitdistrplus::fitdist(x, "gamma"),
  80, ahead_of(coef(fitdistrplus::fitdist(x, "gamma")))
)
record(
  "gamma n = 100", "Rfast (no standard errors)", whole_fit(x, "gamma"),
  function() Rfast::gammamle(x), NA, ahead_of(Rfast::gammamle(x)$param)
)
by_bbmle <- function() {
  minus_loglik <- function(shape, rate) -sum(dgamma(x, shape, rate, log = TRUE))
  bbmle::mle2(minus_loglik, list(shape = mean(x)^2 / var(x), rate = mean(x) / var(x)))
}
record(
  "gamma n = 100, with profile intervals", "bbmle", function() confint(fit_mle(x, "gamma")),
  function() suppressWarnings(bbmle::confint(by_bbmle(), quietly = TRUE)), 300,
  ahead_of(bbmle::coef(by_bbmle()))
)

diameter <- abalone$diameter
x <- 0.01 + 0.98 * (diameter - min(diameter)) / diff(range(diameter))
axis <- seq(0.5, 10, length.out = 200)
by_grid <- function() likelihood_grid(fit_mle(x, "beta"), shape1 = axis, shape2 = axis)
looped <- matrix(0, 200, 200)
took <- seconds(function() {
  for (i in 1:200) for (j in 1:200) looped[i, j] <<- sum(dbeta(x, axis[i], axis[j], log = TRUE))
})
record("abalone, 200 by 200 grid", "a loop over `dbeta`", by_grid, took, 1000)
remark(sprintf("The two grids differ by at most %.0e.", max(abs(by_grid()$loglik - c(looped)))))
