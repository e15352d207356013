# Random effects, smooths and a factor of many levels, from the data to the standard errors. Each
# package has its defaults, and lme4 is asked for maximum likelihood.

grouped <- function(n, response) {
  set.seed(14)
  data <- data.frame(
    x1 = rnorm(n), x2 = rnorm(n), u1 = runif(n), u2 = runif(n), g = factor(sample(n / 20, n, TRUE)),
    h = factor(sample(200, n, TRUE))
  )
  data$eta <- 0.3 + 0.5 * data$x1 - 0.25 * data$x2 + rnorm(n / 20, sd = 0.8)[data$g]
  data$y <- eval(response, data)
  data
}

lmer <- function(formula, data) lme4::lmer(formula, data, REML = FALSE)
glmer <- function(formula, data) lme4::glmer(formula, data, binomial)
tmb <- function(family) function(formula, data) glmmTMB::glmmTMB(formula, data, family)
intercept <- y ~ x1 + x2 + (1 | g)
success <- function(eta) rbinom(length(eta), 1, plogis(eta))

tasks <- list(
  list(
    name = "sleepstudy", formula = Reaction ~ Days + (Days | Subject), family = "norm",
    data = lme4::sleepstudy, peers = list("`lmer`" = lmer), targets = 5
  ),
  list(
    name = "cbpp", formula = cbind(incidence, size - incidence) ~ period + (1 | herd),
    family = "binom", data = lme4::cbpp, peers = list("`glmer`" = glmer, glmmTMB = tmb(binomial)),
    targets = c(10, 10)
  ),
  list(
    name = "Normal, random slopes", formula = y ~ x1 + x2 + (x1 | g), family = "norm",
    response = quote(rnorm(length(eta), eta + rnorm(nlevels(g), sd = 0.4)[g] * x1)),
    peers = list("`lmer`" = lmer), targets = 10, scales = TRUE
  ),
  list(
    name = "logistic, random intercept", formula = intercept, family = "bernoulli",
    response = bquote(.(success)(eta)), peers = list("`glmer`" = glmer, glmmTMB = tmb(binomial)),
    targets = c(20, 20), scales = TRUE
  ),
  list(
    name = "nbinom, random intercept", formula = intercept, family = "nbinom",
    response = quote(rnbinom(length(eta), 2, mu = exp(eta))),
    peers = list(glmmTMB = tmb(glmmTMB::nbinom2)), targets = 50, scales = TRUE
  ),
  list(
    name = "logistic, crossed with 200 levels", formula = y ~ x1 + x2 + (1 | g) + (1 | h),
    family = "bernoulli", response = bquote(.(success)(eta + rnorm(200, sd = 0.5)[h])),
    peers = list(glmmTMB = tmb(binomial)), targets = 10, scales = TRUE
  ),
  list(
    name = "InstEval", formula = y ~ service + (1 | s) + (1 | d) + (1 | dept), family = "norm",
    data = lme4::InstEval, peers = list("`lmer`" = lmer), targets = 4
  ),
  list(
    name = "logistic, two smooths", formula = y ~ s(u1, bs = "cr") + s(u2, bs = "cr"),
    family = "bernoulli", response = bquote(.(success)(sin(2 * pi * u1) + 4 * (u2 - 0.5)^2)),
    peers = list(
      "`gam`, ML" = function(formula, data) mgcv::gam(formula, binomial, data, method = "ML"),
      "`bam`" = function(formula, data) mgcv::bam(formula, binomial, data)
    ),
    targets = c(10, 1.5)
  ),
  list(
    name = "Poisson, a factor of 1,000 levels", formula = y ~ x1 + x2 + factor(ceiling(1000 * u1)),
    family = "pois",
    response = quote(rpois(length(x1), exp(0.5 * x1 + rnorm(1000, sd = 0.5)[ceiling(1000 * u1)]))),
    peers = list(fixest = function(formula, data) {
      fixest::fepois(y ~ x1 + x2 | ceiling(1000 * u1), data, nthreads = 2)
    }),
    targets = 0.2
  )
)

# Where the peer's likelihood is Laplace's, ours is compared on that one. mgcv's leaves out
# constants.
ahead_of <- function(theirs, fit, task, data) {
  if (inherits(theirs, "gam")) {
    return(if (theirs$method == "ML") c(logLik(fit)) + c(theirs$gcv.ubre) else NA)
  }
  if (identical(fit$integration, "quadrature")) {
    fit <- fit_mle(task$formula, task$family, data, integration = "laplace")
  }
  c(logLik(fit)) - c(logLik(theirs))
}

for (task in tasks) {
  data <- if (is.null(task$response)) task$data else grouped(1e5, task$response)
  fit <- fit_mle(task$formula, task$family, data)
  ours <- seconds(function() fit_mle(task$formula, task$family, data))
  label <- paste0(task$name, if (!is.null(task$response)) ", n = 1e5")
  for (k in seq_along(task$peers)) {
    theirs <- NULL
    time <- seconds(function() theirs <<- suppressWarnings(task$peers[[k]](task$formula, data)))
    record(
      label, names(task$peers)[k], ours, time, task$targets[k], ahead_of(theirs, fit, task, data)
    )
  }
  if (isTRUE(task$scales)) {
    data <- grouped(1e6, task$response)
    growth <- seconds(function() fit_mle(task$formula, task$family, data)) / ours
    remark(
      task$name, ": ten times the rows and groups takes ", signif(growth, 3),
      " times as long (limit 12", if (growth > 12) ", **missed**", ")."
    )
  }
}

for (task in tasks[3:4]) {
  peak <- in_new_process(function(task, grouped) {
    data <- grouped(1e7, task$response)[c("y", "x1", "x2", "g")]
    fisherlik::fit_mle(task$formula, task$family, data)
    peak_megabytes()
  }, task[c("formula", "family", "response")], `environment<-`(grouped, globalenv()))
  remark(
    task$name, ": 1e7 rows in 500,000 groups peak at ", signif(peak / 1000, 2),
    " GB, with the data and their making (limit 4", if (peak > 4000) ", **missed**", ")."
  )
}
