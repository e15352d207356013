# Families that need the whole sample.
set.seed(2)
dgumbel <- function(x, location, scale, log) {
  z <- (x - location) / scale
  -z - exp(-z) - log(scale)
}
dt5 <- function(x, location, scale, log) dt((x - location) / scale, 5, log = TRUE) - log(scale)
dnbinom_mu <- function(x, size, mu, log) dnbinom(x, size, mu = mu, log = TRUE)

# Each has a generator, a density, Rfast's fit, and how to read that in our parameters.
cases <- list(
  weibull = list(function(n) rweibull(n, 1.7, 3), dweibull, Rfast::weibull.mle, identity),
  logis = list(function(n) rlogis(n, 2, 3), dlogis, Rfast::logistic.mle, identity),
  cauchy = list(function(n) rcauchy(n, 2, 3), dcauchy, Rfast::cauchy.mle, identity),
  gumbel = list(function(n) 2 - 3 * log(rexp(n)), dgumbel, Rfast::gumbel.mle, identity),
  nbinom = list(
    function(n) rnbinom(n, 3, mu = 8), dnbinom_mu, Rfast::negbin.mle, function(p) p[2:3]
  ),
  t = list(
    function(n) 2 + 3 * rt(n, 5), dt5, function(x) Rfast::tmle(x, 5),
    function(p) c(p[1], sqrt(p[2]))
  )
)

for (family in names(cases)) {
  case <- cases[[family]]
  x <- case[[1]](1e6)
  ours <- function() fit_mle(x, family, fixed = if (family == "t") list(df = 5))
  ahead_of <- function(values) lead(case[[2]], x, coef(ours()), values)
  task <- paste(family, "n = 1e6")
  took <- seconds(ours)
  theirs <- case[[4]](case[[3]](x)$param)
  target <- if (family %in% c("nbinom", "t")) 8 else 15
  record(task, "Rfast", took, function() case[[3]](x), target, ahead_of(theirs))
  remark_on_lanes(family, ours, took)
  if (!family %in% c("gumbel", "t")) {
    slow <- seconds(function() other <<- fitdistrplus::fitdist(x, family))
    record(task, "`fitdist`", took, slow, 150, ahead_of(coef(other)))
  }
  x <- case[[1]](1e7)
  remark(sprintf(
    "%s: n = 1e7 takes %.1f times as long as 1e6 (target: at most 12).",
    family, seconds(ours) / took
  ))
}

censored <- function(life) {
  limit <- quantile(life, 0.7 + runif(length(life), -0.2, 0.2), names = FALSE)
  survival::Surv(pmin(life, limit), life <= limit)
}
for (family in c("weibull", "lnorm")) {
  draw <- function(n) censored(if (family == "weibull") rweibull(n, 1.7, 3) else rlnorm(n, 1, 0.5))
  y <- draw(1e6)
  ours <- function() fit_mle(y, family)
  took <- seconds(ours)
  distribution <- if (family == "lnorm") "lognormal" else family
  slow <- seconds(function() other <<- survival::survreg(y ~ 1, dist = distribution))
  record(
    paste(family, "n = 1e6, 30% censored"), "`survreg`", took, slow, 50,
    as.numeric(logLik(ours())) - other$loglik[1]
  )
  y <- draw(1e7)
  remark(sprintf(
    "censored %s: n = 1e7 takes %.1f times as long as 1e6.",
    family, seconds(ours) / took
  ))
}
