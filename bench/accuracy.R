# Writes docs/accuracy.md: how often each package is right, says that it failed, or is silently
# wrong.
source("scripts/install.R")
install_checkout()
library(fisherlik)

# Each has a log density, a draw at a spread of 1 or far less, and starts from moments or quartiles.
# The parameters marked `logged` go to general optimisers as logs, as their manuals advise.
by_quartiles <- function(x) c(median(x), IQR(x) / 2)
laws <- list(
  gamma = list(
    names = c("shape", "rate"), logged = c(TRUE, TRUE), density = dgamma, mass = "gamma",
    draw = function(n, spread) rgamma(n, 2 / spread^2, 2 / spread^2),
    start = function(x) c(mean(x), 1) * mean(x) / var(x),
    rfast = function(x) Rfast::gammamle(x)$param
  ),
  weibull = list(
    names = c("shape", "scale"), logged = c(TRUE, TRUE), density = dweibull, mass = "weibull",
    draw = function(n, spread) rweibull(n, 1.5 / spread),
    start = function(x) c(1.2 / sd(log(x)), exp(mean(log(x)) + 0.48 * sd(log(x)))),
    rfast = function(x) Rfast::weibull.mle(x)$param
  ),
  logis = list(
    names = c("location", "scale"), logged = c(FALSE, TRUE), density = dlogis, mass = "logistic",
    draw = function(n, spread) rlogis(n, 1, spread), start = by_quartiles,
    rfast = function(x) Rfast::logistic.mle(x)$param
  ),
  cauchy = list(
    names = c("location", "scale"), logged = c(FALSE, TRUE), density = dcauchy, mass = "cauchy",
    draw = function(n, spread) rcauchy(n, 1, spread), start = by_quartiles,
    rfast = function(x) Rfast::cauchy.mle(x)$param
  )
)
kinds <- list(
  "ordinary" = function(law) law$draw(100, 1),
  "units of 1e-9" = function(law) 1e-9 * law$draw(100, 1),
  "units of 1e9" = function(law) 1e9 * law$draw(100, 1),
  "spread of 1e-4" = function(law) law$draw(100, 1e-4),
  "five values" = function(law) law$draw(5, 1),
  "one outlier" = function(law) c(law$draw(99, 1), 1e6),
  "constant, so no maximum" = function(law) rep(abs(law$draw(1, 1)), 20)
)

natural <- function(law, z) ifelse(law$logged, exp(z), z)
working <- function(law, p) ifelse(law$logged, log(abs(p)), p)
loglik <- function(law, x, p) sum(law$density(x, p[[1]], p[[2]], log = TRUE))
# optim's `parscale`: a positive parameter's own size, and the spread for a location.
sizes <- function(law, x, positive = law$start(x)) ifelse(law$logged, positive, law$start(x)[2])
unless_flagged <- function(converged, estimate) if (converged) estimate else NA

fitters <- list(
  fisherlik = function(law, family, x) coef(fit_mle(x, family)),
  fitdistrplus = function(law, family, x) {
    fit <- fitdistrplus::fitdist(x, family, control = list(parscale = sizes(law, x)))
    unless_flagged(fit$convergence == 0, coef(fit))
  },
  MASS = function(law, family, x) {
    coef(MASS::fitdistr(x, law$mass, control = list(parscale = sizes(law, x))))
  },
  bbmle = function(law, family, x) {
    start <- working(law, law$start(x))
    fit <- bbmle::mle2(
      function(a, b) -loglik(law, x, natural(law, c(a, b))), list(a = start[1], b = start[2]),
      control = list(parscale = stats::setNames(sizes(law, x, 1), c("a", "b")))
    )
    unless_flagged(fit@details$convergence == 0, natural(law, bbmle::coef(fit)))
  },
  maxLik = function(law, family, x) {
    fit <- maxLik::maxLik(
      function(z) loglik(law, x, natural(law, z)),
      start = working(law, law$start(x))
    )
    unless_flagged(maxLik::returnCode(fit) %in% c(1, 2, 8), natural(law, coef(fit)))
  },
  Rfast = function(law, family, x) law$rfast(x)
)

# A search in units of the start's own spread, which shares nothing with any contender.
reference_height <- function(law, family, x) {
  start <- law$start(x)
  place <- function(z) {
    switch(family,
      gamma = start * exp(c(z[1], z[1] + z[2] / sqrt(start[1]))),
      weibull = start * exp(c(z[1], z[2] / start[1])),
      c(start[1] + start[2] * z[1], start[2] * exp(z[2]))
    )
  }
  cost <- function(z) min(-loglik(law, x, place(z)), 1e300, na.rm = TRUE)
  z <- c(0, 0)
  for (round in 1:4) z <- optim(z, cost, control = list(reltol = 1e-14, maxit = 2000))$par
  -cost(z)
}

# In a process of its own, because a peer may never return.
attempt <- function(fitter, law, family, x) {
  job <- parallel::mcparallel(
    {
      sink(nullfile())
      tryCatch(suppressWarnings(as.numeric(fitter(law, family, x))), error = function(e) NA)
    },
    silent = TRUE
  )
  found <- parallel::mccollect(job, wait = FALSE, timeout = 5)
  if (is.null(found)) {
    tools::pskill(job$pid, tools::SIGKILL)
    suppressWarnings(parallel::mccollect(job))
  }
  if (length(found[[1]]) == 2) found[[1]] else NA
}

verdicts_on <- function(kind, family) {
  law <- laws[[family]]
  x <- kinds[[kind]](law)
  heights <- vapply(fitters, function(fitter) {
    estimate <- attempt(fitter, law, family, x)
    if (!all(is.finite(estimate))) {
      NA
    } else {
      max(suppressWarnings(loglik(law, x, estimate)), -Inf, na.rm = TRUE)
    }
  }, 0)
  if (var(x) == 0) {
    return(ifelse(is.na(heights), "right", "wrong"))
  }
  best <- max(suppressWarnings(reference_height(law, family, x)), heights, na.rm = TRUE)
  ifelse(is.na(heights), "refused", ifelse(heights > best - 0.005, "right", "wrong"))
}

for (peer in names(fitters)) loadNamespace(peer)
set.seed(1)
cases <- expand.grid(
  draw = 1:15, family = names(laws), kind = names(kinds), stringsAsFactors = FALSE
)
verdicts <- t(mapply(verdicts_on, cases$kind, cases$family))
line <- function(cells) paste("|", paste(cells, collapse = " | "), "|")
tally <- function(label, rows) {
  counts <- apply(
    verdicts[rows, ], 2, function(column) table(factor(column, c("right", "refused", "wrong")))
  )
  line(
    c(
      label,
      sprintf(
        "%d / %d / %s", counts[1, ], counts[2, ],
        ifelse(counts[3, ] > 0, paste0("**", counts[3, ], "**"), "0")
      )
    )
  )
}
versions <- toString(
  paste(
    names(fitters)[-1], vapply(names(fitters)[-1], function(peer) format(packageVersion(peer)), "")
  )
)
writeLines(c(
  "# Accuracy", "",
  strwrap(width = 100, paste0(
    "`bench/accuracy.R` writes this page, from a fixed seed, in the environment of the ",
    "[benchmarks](benchmarks.md). ",
    "Each row is 15 samples from each of the gamma, Weibull, logistic and Cauchy. The peers are ",
    versions, "."
  )), "",
  "Each cell counts the samples for which a package is right / refuses / is **silently wrong**.",
  "",
  line(c("samples", names(fitters))), line(rep("---", 1 + length(fitters))),
  vapply(names(kinds), function(kind) tally(kind, cases$kind == kind), ""), tally("all", TRUE), "",
  "- **Right:** the log-likelihood, by R's own density, is within 0.005 of the best that any",
  "  package or a separate search found. That is a tenth of a standard error. Where there is no",
  "  maximum, refusing is right.",
  "- **Refuses:** an error, a convergence code that reports failure, an estimate that is not",
  "  finite, or no answer in five seconds.",
  "- **Silently wrong:** any other estimate. Warnings are ignored, because the peers also give",
  "  them when they are right.", "",
  "fitdistrplus, MASS and Rfast choose their own starts. bbmle and maxLik get starts from moments",
  "or quartiles, and positive parameters as logs. The three that use `optim` get its `parscale`",
  "from those starts. No package is given rescaled data, which often helps a peer once its user",
  "has noticed a problem. Standard errors are not judged."
), "docs/accuracy.md")
