# Log-likelihoods written in R. Every time runs from the call to the standard errors.
set.seed(3)

templates <- c(
  logistic = "DATA_VECTOR(y); DATA_MATRIX(X); PARAMETER_VECTOR(p);
    vector<Type> eta = X * p;
    return -sum(dbinom_robust(y, Type(1), eta, true));",
  mixture = "DATA_VECTOR(y); PARAMETER_VECTOR(p);
    Type w = invlogit(p[0]);
    vector<Type> f = w * dnorm(y, p[1], exp(p[3])) + (1 - w) * dnorm(y, p[2], exp(p[4]));
    return -sum(log(f));",
  weibull = "DATA_VECTOR(y); DATA_VECTOR(event); PARAMETER_VECTOR(p);
    vector<Type> z = p[0] * (log(y) - log(p[1]));
    return -(event * (z + log(p[0]) - log(y)) - exp(z)).sum();"
)

compile_template <- function(name) {
  path <- file.path(tempdir(), paste0(name, ".cpp"))
  head <- "#include <TMB.hpp>\ntemplate<class Type> Type objective_function<Type>::operator()() {"
  writeLines(c(head, templates[[name]], "}"), path)
  TMB::compile(path, flags = "-O2 -w")
}

problems_of_size <- function(n) {
  design <- cbind(1, matrix(rnorm(9 * n), n))
  outcome <- rbinom(n, 1, plogis(design %*% seq(-0.5, 0.5, length.out = 10)))
  blend <- ifelse(runif(n) < 0.4, rnorm(n, 0, 1), rnorm(n, 4, 1.5))
  life <- rweibull(n, 1.7, 3)
  time <- pmin(life, 3.3)
  event <- as.numeric(life < 3.3)
  list(
    logistic = list(
      loglik = function(p) sum(dbinom(outcome, 1, plogis(design %*% p), log = TRUE)),
      start = numeric(10), data = list(y = outcome, X = design)
    ),
    mixture = list(
      loglik = function(p) {
        w <- plogis(p[1])
        sum(log(w * dnorm(blend, p[2], exp(p[4])) + (1 - w) * dnorm(blend, p[3], exp(p[5]))))
      },
      start = c(0, -1, 5, 0, 0), data = list(y = blend)
    ),
    weibull = list(
      loglik = function(p) {
        sum(
          ifelse(
            event == 1, dweibull(time, p[1], p[2], TRUE), pweibull(time, p[1], p[2], FALSE, TRUE)
          )
        )
      },
      start = c(1, 2), data = list(y = time, event = event)
    )
  )
}

# Each peer returns its estimates, having also computed their standard errors.
peers <- list(
  bbmle = function(problem, name) {
    minus <- function(p) -problem$loglik(p)
    start <- stats::setNames(problem$start, paste0("p", seq_along(problem$start)))
    bbmle::parnames(minus) <- names(start)
    bbmle::coef(bbmle::mle2(minus, start, vecpar = TRUE))
  },
  maxLik = function(problem, name) {
    fit <- maxLik::maxLik(problem$loglik, start = problem$start)
    stats::vcov(fit)
    fit$estimate
  },
  TMB = function(problem, name) {
    model <- TMB::MakeADFun(problem$data, list(p = problem$start), DLL = name, silent = TRUE)
    TMB::sdreport(model, stats::nlminb(model$par, model$fn, model$gr)$par)$par.fixed
  },
  optim = function(problem, name) {
    stats::optim(problem$start, problem$loglik, control = list(fnscale = -1), hessian = TRUE)$par
  }
)

compare <- function(problem, name, size, targets) {
  ours <- function() fit_mle(problem$loglik, problem$start)
  took <- seconds(ours)
  for (peer in names(targets)) {
    found <- NULL
    slow <- seconds(function() found <<- suppressWarnings(peers[[peer]](problem, name)))
    ahead <- problem$loglik(coef(ours())) - problem$loglik(found)
    record(paste(name, "n =", size), peer, took, slow, targets[[peer]], ahead)
  }
  took
}

invisible(parallel::mclapply(names(templates), compile_template))
problems <- lapply(c(small = 100, large = 1e5, huge = 1e6), problems_of_size)
for (name in names(templates)) {
  dyn.load(TMB::dynlib(file.path(tempdir(), name)))
  large <- compare(problems$large[[name]], name, "1e5", c(bbmle = 10, maxLik = 30, TMB = 2))
  compare(problems$small[[name]], name, "100", c(optim = if (name == "weibull") 1 else 1 / 3))
  huge <- compare(problems$huge[[name]], name, "1e6", NULL)
  remark(sprintf(
    "%s: n = 1e6 takes %.1f times as long as 1e5.",
    name, huge / large
  ))
}
