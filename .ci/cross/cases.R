# Writes a sample of each compiled family, whole and censored, with the fit that the package gives
# on this machine, to the file that is named. The package's own tests check those fits, and another
# processor must agree with them.
source("scripts/install.R")
install_checkout()
library(fisherlik)
sink(commandArgs(trailingOnly = TRUE))
for (name in c("random-problems", "reference-families")) {
  source(file.path("tests/testthat", paste0("helper-", name, ".R")))
}

plain <- list(
  bernoulli = 0.3, binom = 0.3, pois = 4, geom = 0.3, norm = c(1, 2), lnorm = c(1, 0.8), exp = 2,
  gamma = c(0.6, 2), beta = c(2, 5), weibull = c(1.5, 3), logis = c(0, 1), cauchy = c(0, 1),
  nbinom = c(2, 5), gumbel = c(3, 1), gev = c(3, 1, 0.2), t = c(0, 1, 3), laplace = c(0, 1),
  gpd = c(1, 0.3), invgauss = c(2, 3)
)
entries <- c(
  Map(function(name, at) further(name, reference_laws[[name]], at, NULL), names(plain), plain),
  Filter(function(entry) is.character(entry$family), further_families())
)

numbers <- function(values) paste(length(values), paste(sprintf("%.17g", values), collapse = " "))

write_case <- function(family, x, columns, fit) {
  # An error that the theory does not give is written as 0.
  errors <- sqrt(diag(vcov(fit)))
  writeLines(paste(
    family, c(fit$fixed, 1)[1], NCOL(x), numbers(columns), numbers(coef(fit)),
    numbers(replace(errors, is.na(errors), 0)), numbers(logLik(fit)), numbers(confint(fit, 1))
  ))
}

set.seed(1)
for (entry in entries) {
  fixed <- if (entry$family %in% c("binom", "betabinom")) list(size = 20)
  # An odd size leaves some lanes empty, and the larger one is shared between threads.
  for (size in c(301, if (entry$family %in% c("weibull", "gamma", "gev")) 40001)) {
    x <- as.double(entry$r(size, entry$at))
    write_case(entry$family, x, x, fit_mle(x, entry$family, fixed = fixed))
  }
  if (entry$family == "bernoulli") next
  x <- x[1:301]
  end <- sort(x)[270]
  lives <- survival::Surv(pmin(x, end), x <= end)
  write_case(entry$family, lives, c(unclass(lives)), fit_mle(lives, entry$family, fixed = fixed))
}
sink()
