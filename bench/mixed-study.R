# Writes docs/mixed-study.md: seeded small designs with random effects, beside lme4, glmmTMB and
# integration in plain R. With arguments, a count and then any families or structures, it only lists
# the faults.
library(fisherlik)
options(fisherlik.threads = 1)
helpers <- new.env()
sys.source("tests/testthat/helper-random-mixed.R", helpers)
arguments <- commandArgs(trailingOnly = TRUE)

kinds <- expand.grid(
  structure = names(helpers$mixed_structures), family = c("norm", "pois", "norm", "bernoulli"),
  stringsAsFactors = FALSE
)
seeds <- seq_len(as.numeric(c(arguments, 2000)[1]))
jobs <- cbind(kinds[(seeds - 1) %% nrow(kinds) + 1, ], seed = seeds)
if (length(arguments) > 1) {
  jobs <- jobs[jobs$family %in% arguments | jobs$structure %in% arguments, ]
}

tolerance <- 1e-5
quietly <- function(code) {
  tryCatch(suppressMessages(suppressWarnings(code)), error = function(e) NULL)
}

# Each peer's log-likelihood and estimates, on the well-scaled data.
peer_fits <- function(design) {
  family <- switch(design$family, norm = gaussian(), pois = poisson(), binomial())
  ignore <- list(check.nobs.vs.nRE = "ignore", check.nobs.vs.nlev = "ignore")
  fits <- list(
    lme4 = quietly(if (design$family == "norm") {
      lme4::lmer(design$formula, design$data, FALSE, do.call(lme4::lmerControl, ignore))
    } else {
      lme4::glmer(design$formula, design$data, family, do.call(lme4::glmerControl, ignore))
    }),
    glmmTMB = quietly(glmmTMB::glmmTMB(design$formula, design$data, family))
  )
  lapply(Filter(Negate(is.null), fits), function(fit) {
    of_tmb <- inherits(fit, "glmmTMB")
    terms <- if (of_tmb) lme4::VarCorr(fit)$cond else lme4::VarCorr(fit)
    terms <- terms[order(names(terms))]
    list(
      loglik = if (of_tmb) -fit$fit$objective else c(logLik(fit)), residual = sigma(fit),
      coefficients = if (of_tmb) lme4::fixef(fit)$cond else lme4::fixef(fit),
      spreads = unname(c(
        unlist(lapply(terms, attr, "stddev")),
        if (design$structure == "slopes") attr(terms[[1]], "correlation")[2]
      ))
    )
  })
}

plain_at <- function(design, peer, ...) {
  value <- quietly(
    helpers$plain_marginal(design, peer$coefficients, peer$spreads, peer$residual, ...)
  )
  c(value, NA)[1]
}

# With the exact likelihood: does plain R give our value at our estimates, and no more at a peer's?
judge_exact <- function(design, fit, peers) {
  scaled <- fit_mle(design$formula, design$family, design$data)
  ours <- fit$loglik + design$shift
  if (any(abs(ours - scaled$loglik) > tolerance, fit$status != scaled$status)) {
    return("depends on the units")
  }
  for (step in 0.16 / 2^(0:if (design$structure == "intercept") 6 else 3)) {
    value <- c(quietly(helpers$plain_marginal_at(design, scaled, step = step)), NA)[1]
    if (design$family == "norm" || isTRUE(abs(value - ours) < tolerance)) break
  }
  # A peer with no residual left is on a spike, unless we are at that limit too.
  spikes <- is.finite(coef(scaled)["sd:(Intercept)"])
  peers <- Filter(function(peer) !spikes || peer$residual > 1e-3, peers)
  beats <- function(peer, step) isTRUE(plain_at(design, peer, step = step) > ours + tolerance)
  if (any(vapply(peers, function(peer) beats(peer, step) && beats(peer, 0.02), NA))) {
    return("lower")
  }
  if (is.na(value)) "unconfirmed" else if (abs(value - ours) > tolerance) "wrong value" else "right"
}

# glmer's own value is not quite Laplace's, so that likelihood is compared with glmmTMB's.
judge_laplace <- function(fit, peers) {
  if (isTRUE(peers$glmmTMB$loglik > fit$loglik + tolerance)) "lower" else "right"
}

or_else <- function(values, default) replace(values, is.na(values), default)

# A refusal is borne out if a search in plain R from the peers' best runs off, or ends on a level
# ridge. Laplace's likelihood has only the peers' own estimates to go by.
judge_refusal <- function(design, refusal, peers, exact) {
  if (!inherits(refusal, c("fisherlik_no_mle", "fisherlik_bad_input"))) {
    return("unsettled")
  }
  runs_off <- function(peer) {
    spreads <- c(peer$coefficients, peer$spreads)
    if (design$family == "norm") peer$residual < 1e-2 else max(abs(spreads), na.rm = TRUE) > 10
  }
  factors <- design$data[intersect(c("g", "h"), all.vars(design$formula))]
  is_pure <- function(group) all(tapply(design$data$y, group, mean) %in% 0:1)
  pure <- design$family == "bernoulli" && any(vapply(factors, is_pure, NA))
  if (pure || length(peers) == 0 || any(vapply(peers, runs_off, NA))) {
    return("no maximum")
  }
  if (!exact) {
    return("unconfirmed")
  }
  best <- peers[[which.max(or_else(vapply(peers, `[[`, 0, "loglik"), -1e10))]]
  places <- 2 + seq_along(best$spreads)
  as_peer <- function(p) {
    list(coefficients = p[1:2], spreads = p[places], residual = exp(p[-(1:max(places))]))
  }
  height <- function(p) or_else(plain_at(design, as_peer(p), step = 0.25), -1e10)
  start <- c(
    best$coefficients, or_else(best$spreads, 0), if (design$family == "norm") log(best$residual)
  )
  found <- optim(start, height, control = list(fnscale = -1, reltol = 1e-12, maxit = 1000))
  curvatures <- eigen(-optimHess(found$par, height), symmetric = TRUE)$values
  level <- min(abs(curvatures)) < 1e-4 * max(curvatures)
  if (level || runs_off(as_peer(found$par))) "no maximum" else "unconfirmed"
}

judge <- function(job) {
  design <- helpers$random_design(job$seed, job$family, job$structure)
  peers <- peer_fits(design)
  ways <- c(
    if (job$family == "norm" || job$structure != "crossed") "exact",
    if (job$family != "norm") "Laplace"
  )
  do.call(rbind, lapply(ways, function(way) {
    seconds <- system.time(fit <- tryCatch(
      fit_mle(
        design$formula, design$family, design$awkward,
        integration = if (way == "exact") "auto" else "laplace"
      ),
      error = identity
    ))[["elapsed"]]
    refused <- inherits(fit, "error")
    outcome <- tryCatch(
      if (refused) {
        judge_refusal(design, fit, peers, way == "exact")
      } else if (way == "exact") {
        judge_exact(design, fit, peers)
      } else {
        judge_laplace(fit, peers)
      },
      fisherlik_error = function(e) "depends on the units"
    )
    lower <- function(peer) !refused && isTRUE(peer$loglik < fit$loglik + design$shift - 1e-3)
    data.frame(
      job, way, outcome, seconds, status = if (refused) conditionMessage(fit) else fit$status,
      lme4 = job$family == "norm" && lower(peers$lme4),
      glmmTMB = (job$family == "norm" || way == "Laplace") && lower(peers$glmmTMB)
    )
  }))
}

outcomes <- do.call(rbind, parallel::mclapply(
  split(jobs, seq_len(nrow(jobs))), judge, mc.cores = getOption("mc.cores", 2)
))
labels <- c(
  "right", "no maximum", "lower", "wrong value", "depends on the units", "unconfirmed", "unsettled"
)
faults <- outcomes[!outcomes$outcome %in% labels[1:2] | outcomes$seconds > 10, ]
writeLines(do.call(paste, lapply(faults[1:7], function(x) substr(gsub("\n", " ", x), 1, 130))))
if (length(arguments)) {
  print(table(outcomes$outcome, outcomes$way))
  quit()
}

line <- function(...) paste("|", paste(c(...), collapse = " | "), "|")
counts <- function(rows) c(table(factor(rows$outcome, labels)), sum(rows$lme4), sum(rows$glmmTMB))
parts <- split(outcomes, outcomes[c("way", "family")], drop = TRUE)
writeLines(c(
  "# Small designs with random effects", "",
  strwrap(paste0(
    "`Rscript bench/mixed-study.R` writes this page, from fixed seeds. Its ",
    format(nrow(jobs), big.mark = ","), " designs have 3 to 12 groups of uneven size, with an ",
    "intercept, correlated or independent slopes, or a nested or crossed factor. True spreads and ",
    "correlations are often at or near an edge. fisherlik gets the rows shuffled and in extreme ",
    "units. lme4 ", packageVersion("lme4"), " and glmmTMB ", packageVersion("glmmTMB"),
    " get them well scaled."
  ), 100), "",
  line("family", "likelihood", labels, "lme4 lower", "glmmTMB lower"), line(rep("---", 11)),
  vapply(parts, function(rows) line(rows$family[1], rows$way[1], counts(rows)), ""),
  line("all", "", counts(outcomes)), "",
  "- **Right:** on the exact likelihood, plain R gives our value at our estimates and no more at",
  "  either peer's, to 1e-5, unless that is on a spike with no residual. On Laplace's, glmmTMB's",
  "  maximum is no higher than ours.",
  "- **No maximum:** the fit was refused, and no group had both outcomes, or a peer or a search in",
  "  plain R ran off or ended on a level ridge.",
  "- **Lower, wrong value, depends on the units:** faults of ours.",
  "- **Unconfirmed:** a refusal that those searches did not bear out, or a fit at which plain R's",
  "  covariance is singular.",
  "- **Unsettled:** an error said that the search did not settle.",
  "- **lme4 lower, glmmTMB lower:** the peer stopped over 0.001 below us, on the same likelihood."
), "docs/mixed-study.md")
