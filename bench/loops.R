# Written likelihoods with loops, matrices and latent variables. Every time runs from the call to
# the standard errors. RTMB runs the same code, in its own namespace.
set.seed(4)
returns <- as.numeric(100 * diff(log(EuStockMarkets[, "DAX"])))
states <- cumsum(runif(1000) < 0.1) %% 2
counts <- rpois(1000, c(2, 7)[states + 1])
flowers <- as.matrix(iris[1:4])

plain <- list(
  "GARCH(1,1), 1,859 returns" = list(start = c(0, -2, -2, 1), loglik = function(p) {
    shocks <- returns - p[1]
    omega <- exp(p[2])
    alpha <- exp(p[3])
    beta <- plogis(p[4])
    variance <- numeric(length(returns))
    variance[1] <- var(returns)
    for (t in 2:length(returns)) {
      variance[t] <- omega + alpha * shocks[t - 1]^2 + beta * variance[t - 1]
    }
    sum(dnorm(shocks, 0, sqrt(variance), log = TRUE))
  }),
  "the same with each density in the loop" = list(start = c(0, -2, -2, 1), loglik = function(p) {
    variance <- var(returns)
    total <- 0
    for (t in seq_along(returns)) {
      total <- total + dnorm(returns[t], p[1], sqrt(variance), log = TRUE)
      variance <- exp(p[2]) + exp(p[3]) * (returns[t] - p[1])^2 + plogis(p[4]) * variance
    }
    total
  }),
  "hidden Markov, 1,000 counts" = list(start = c(0.5, 2, -2, -2), loglik = function(p) {
    leaving <- plogis(p[3:4])
    moves <- matrix(c(1 - leaving[1], leaving[2], leaving[1], 1 - leaving[2]), 2)
    rates <- exp(p[1:2])
    state <- c(0.5, 0.5)
    total <- 0
    for (count in counts) {
      state <- (state %*% moves) * dpois(count, rates)
      total <- total + log(sum(state))
      state <- state / sum(state)
    }
    total
  }),
  "four-variate Normal, 150 rows" = list(start = c(
    6, 3, 4, 1, 0, -1, 0.5, 0, numeric(6)
  ), loglik = function(p) {
    root <- diag(exp(p[5:8]))
    root[lower.tri(root)] <- p[9:14]
    centred <- flowers - matrix(p[1:4], 150, 4, byrow = TRUE)
    -150 * sum(log(diag(root))) - sum((centred %*% t(solve(root)))^2) / 2
  })
)

from_rtmb <- mget(getNamespaceExports("RTMB"), asNamespace("RTMB"), inherits = TRUE)
by_rtmb <- function(loglik, start, random = NULL) {
  body(loglik) <- bquote(-.(body(loglik)))
  environment(loglik) <- list2env(from_rtmb, parent = environment(loglik))
  model <- RTMB::MakeADFun(loglik, start, random = random, silent = TRUE)
  found <- stats::nlminb(model$par, model$fn, model$gr)
  RTMB::sdreport(model, found$par)
  -found$objective
}

for (name in names(plain)) {
  loglik <- plain[[name]]$loglik
  start <- plain[[name]]$start
  # optim()'s first step is as long as the gradient, which would make the covariance singular.
  control <- list(fnscale = if (length(start) > 4) -150 else -1, maxit = 1000)
  ours <- function() fit_mle(loglik, start)
  by_optim <- function() {
    stats::optim(start, loglik, method = "BFGS", control = control, hessian = TRUE)$value
  }
  took <- seconds(ours)
  record(name, "optim", took, by_optim, 3, logLik(ours()) - by_optim())
  record(
    name, "RTMB", took, function() by_rtmb(loglik, start), 1,
    logLik(ours()) - by_rtmb(loglik, start)
  )

  # Conj() stops the record, and changes nothing.
  calls <- new.env()
  counting <- structure(calls, class = "counter")
  opaque <- function(p) {
    assign("count", get("count", counting) + 1, counting)
    loglik(Conj(p))
  }
  calls$count <- 0
  fit <- fit_mle(opaque, start)
  own_calls <- calls$count
  stats::optim(start, opaque, method = "BFGS", control = control, hessian = TRUE)
  remark(sprintf(
    "%s, not traced: %d calls, %.2f times optim's (limit 2), and within %.0e standard errors.",
    name, own_calls, own_calls / (calls$count - own_calls),
    max(abs(coef(fit) - coef(ours())) / sqrt(diag(vcov(fit))))
  ))
}

recursion_of <- function(n) {
  y <- as.numeric(arima.sim(list(ma = 0.5), n))
  function(p) {
    shocks <- y
    for (t in 2:n) shocks[t] <- y[t] - p[1] * shocks[t - 1]
    dnorm(shocks, 0, exp(p[2]), log = TRUE)
  }
}
times <- vapply(
  lapply(c(1e4, 1e5), recursion_of), function(f) seconds(function() fit_mle(f, c(0, 0))), 0
)
remark(
  sprintf(
    "A loop of 1e5 steps takes %.2f s, which is %.1f times as long as 1e4.", times[2],
    times[2] / times[1]
  )
)

steps <- 1e4
swings <- rnorm(steps, 0, exp((-0.3 + arima.sim(list(ar = 0.95), steps, sd = 0.25)) / 2))
group <- rep(1:5000, each = 20)
design <- cbind(1, matrix(rnorm(2e5), 1e5))
events <- rpois(1e5, exp(design %*% c(0.5, 0.3, -0.2) + rnorm(5000, 0, 0.6)[group]))
latent <- list(
  "stochastic volatility, 1e4 steps" = list(
    start = list(mu = 0, log_sigma = -1, turn = 1, u = numeric(steps)),
    loglik = function(p) {
      phi <- tanh(p$turn)
      sigma <- exp(p$log_sigma)
      dnorm(p$u[1], 0, sigma / sqrt(1 - phi^2), TRUE) + sum(
        dnorm(p$u[-1], phi * p$u[-steps], sigma, TRUE)
      ) +
        sum(dnorm(swings, 0, exp((p$mu + p$u) / 2), TRUE))
    }
  ),
  "Poisson, 1e5 rows in 5,000 groups" = list(
    start = list(beta = numeric(3), log_sigma = 0, u = numeric(5000)),
    loglik = function(p) {
      rates <- exp(as.vector(design %*% p$beta) + p$u[group])
      sum(dpois(events, rates, TRUE)) + sum(dnorm(p$u, 0, exp(p$log_sigma), TRUE))
    }
  )
)

for (name in names(latent)) {
  loglik <- latent[[name]]$loglik
  start <- latent[[name]]$start
  height <- NULL
  theirs <- seconds(function() height <<- by_rtmb(loglik, start, "u"))
  ahead <- logLik(fit_mle(loglik, start, random = "u", integration = "laplace")) - height
  record(name, "RTMB", function() fit_mle(loglik, start, random = "u"), theirs, 1.5, ahead)
}
