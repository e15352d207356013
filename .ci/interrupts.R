# Interrupts each kind of long work, which must have shown progress, stop soon, and leave R usable.
# Usage: Rscript .ci/interrupts.R [names]
library(fisherlik)
after <- 3
patience <- 1
options(cli.progress_show_after = Inf)
invisible(loadNamespace("mgcv"))
set.seed(1)

n <- 1e6
rows <- data.frame(x = rnorm(n), g = sample.int(2e4, n, TRUE), h = sample.int(3e3, n, TRUE))
rows$y <- rgamma(n, 2) * exp(rows$x / 5 + rnorm(2e4)[rows$g] / 3)
rows$count <- rpois(n, rows$y)
rows$f <- factor(rows$g %% 300)
some <- rows[1:2e4, ]
y <- some$y
utils::write.csv(rows[1:2e5, 1:4], path <- tempfile(), row.names = FALSE)
gev <- fit_mle(y[1:2000], "gev")
mixture <- fit_mle(y, mixture_of("lnorm", k = 3))
line <- fit_mle(y ~ x + factor(g %% 20), "t", some)
mixed <- fit_mle(count ~ x + (1 | g), "pois", rows[1:5e4, ])

works <- alist(
  sample = fit_mle(rows$y, mixture_of("gamma", k = 8)),
  own_family = fit_mle(rows$y, new_family("own", function(x, a, b) {
    dgamma(x, a, b, log = TRUE) + 0 * besselJ(as.vector(a), 1)
  }, c(a = "positive", b = "positive"), c(0, Inf))),
  groups = fit_groups(transform(rows, g = g %% 8), "y", "g", mixture_of("gamma", k = 5)),
  regression = fit_mle(y ~ x + f, "t", rows[1:2e5, ], parameters = list(scale = ~f)),
  nested = fit_mle(count ~ x + (x | g), "nbinom", rows),
  crossed = fit_mle(count ~ x + (1 | g) + (1 | h), "pois", rows),
  wide = fit_mle(y ~ x * factor(h %% 900), "gamma", some),
  smooth = fit_mle(y ~ s(x, bs = "cr") + s(g, bs = "cr") + s(h, bs = "cr"), "t", rows[1:1e5, ]),
  written = fit_mle(
    function(b) dt(rows$y - b[rows$f], 3, log = TRUE), list(b = numeric(300)), starts = 99
  ),
  untraced = fit_mle(function(b) -besselJ(1, b[1]^2) - (y - b[some$f])^2, list(b = rep(1, 300))),
  latent = fit_mle(function(a, s, u) {
    c(dpois(rows$count, exp(a + u[rows$g]), log = TRUE), dnorm(u, 0, s, log = TRUE))
  }, list(a = 0, s = 1, u = numeric(2e4)), lower = c(s = 0), random = "u"),
  file = fit_mle(y ~ x + factor(g %% 50), "t", from_file(path)),
  endless = fit_mle(from_chunks(function(i) some, "y"), "gamma"),
  bootstrap = bootstrap_mle(gev, 1e6), slow_refits = bootstrap_mle(mixture),
  mixed_refits = bootstrap_mle(mixed), study = sampling_study("gev", coef(gev), 500, 1e6),
  quadrature = bayes_posterior(fit_mle(rows$y[1:2e5], "gengamma")),
  importance = bayes_posterior(fit_mle(y ~ x + factor(g %% 5), "weibull", some)),
  confint = confint(line, method = "rstar"),
  mixed_limits = confint(fit_mle(count ~ x + (x | h), "nbinom", some)),
  predict = predict(line, rows[1:1e5, ], interval = "confidence", method = "profile"),
  curve = likelihood_curve(gev, 1, seq(1, 2, length.out = 1e6))
)

is_prompt <- function(name) {
  parent <- Sys.getpid()
  timer <- parallel::mcparallel({
    Sys.sleep(after)
    tools::pskill(parent, tools::SIGINT)
    Sys.time()
  })
  shown <- FALSE
  ended <- tryCatch(
    withCallingHandlers({
      try(eval(works[[name]], globalenv()))
      cat(name, "ended before the interrupt, so it needs more work\n")
      Sys.sleep(2 * after)
    }, interrupt = function(e) shown <<- !is.null(fisherlik:::progress_bar$work)),
    interrupt = function(e) Sys.time()
  )
  wait <- as.double(ended) - as.double(parallel::mccollect(timer)[[1]])
  faults <- c(
    if (!isTRUE(wait < patience)) "SLOW TO STOP", if (!shown) "NO PROGRESS",
    if (!identical(fit_mle(y[1:2000], "gev"), gev)) "LATER FITS DIFFER"
  )
  cat(name, sprintf("%.2f s", wait), faults, "\n")
  is.null(faults)
}

given <- commandArgs(TRUE)
quit(status = as.integer(!all(vapply(if (length(given)) given else names(works), is_prompt, NA))))
