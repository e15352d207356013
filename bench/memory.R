# Writes docs/memory.md. Each fit runs in a new process, because an old one would reuse pages that
# it had freed, and so hide what the fit takes. Linux only.
source("scripts/install.R")
install_checkout()

peak_growth <- function(make_data, fit) {
  library(fisherlik)
  resident <- function(field) {
    1024 * as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
  }
  set.seed(1)
  data <- list2env(list(x = eval(make_data)), parent = globalenv())
  gc()
  writeLines("5", "/proc/self/clear_refs")
  before <- resident("^VmRSS")
  eval(fit, data)
  c(utils::object.size(data$x), resident("^VmHWM") - before) / 1e6
}

row <- function(task, make_data, fit) {
  worker <- parallel::makeCluster(1, master = "127.0.0.1")
  on.exit(parallel::stopCluster(worker))
  sizes <- parallel::clusterCall(worker, peak_growth, make_data, fit)[[1]]
  sprintf("| %s | %.1f | %.1f |", task, sizes[1], sizes[2])
}

# With this, the allocator returns every large block as soon as it is freed.
Sys.setenv(MALLOC_MMAP_THRESHOLD_ = "65536")
by_family <- function(family, make_data, kind = "") {
  row(paste0(kind, family, ", n = 1e7"), make_data, bquote(fit_mle(x, .(family))))
}
written <- quote(fit_mle(function(p) dlogis(x, p[1], exp(p[2]), log = TRUE), c(0, 0)))
rows <- c(
  sapply(c("norm", "lnorm", "gamma", "beta", "weibull", "t"), by_family, quote(rbeta(1e7, 2, 5))),
  by_family("nbinom", quote(rnbinom(1e7, 3, mu = 8))),
  by_family("weibull", quote(survival::Surv(rexp(1e7), runif(1e7) < 0.7)), "censored "),
  row(
    "logistic regression, n = 1e6, whose model matrix is 160 MB",
    quote(data.frame(y = rbinom(1e6, 1, 0.4), matrix(rnorm(19e6), 1e6))),
    quote(fit_mle(y ~ ., "bernoulli", x))
  ),
  row("written logistic density, n = 1e5", quote(rlogis(1e5)), written),
  row("written logistic density, n = 1e6", quote(rlogis(1e6)), written)
)
writeLines(c(
  "# Memory", "",
  "`Rscript bench/memory.R` writes this page. It gives the peak growth in resident memory during",
  "one fit, in a new process on Linux, which includes the package's code as it is first read.", "",
  "| fit | data, MB | extra, MB |", "| --- | --- | --- |", rows
), "docs/memory.md")
