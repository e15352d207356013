# The curves of a reference law, as helper-reference-families.R defines one, in plain R.

reference_curve <- function(law, p, what, at, discrete = FALSE, lowest = -Inf) {
  above <- function(x) exp(law$p(x, p, FALSE))
  below <- function(x) exp(law$p(x, p, TRUE))
  area <- function(f, from, to) {
    stats::integrate(Vectorize(f), from, to, rel.tol = 1e-11, subdivisions = 1000)$value
  }
  quantile <- function(probability) {
    if (discrete) {
      return(sum(below(0:2000) < probability))
    }
    stats::uniroot(
      function(x) below(x) - probability, c(max(lowest, -1), 1), extendInt = "upX", tol = 1e-14
    )$root
  }
  switch(what,
    survival = above(at),
    cdf = below(at),
    cumulative_hazard = -law$p(at, p, FALSE),
    density = exp(law$d(at, p)),
    hazard = exp(law$d(at, p)) / above(at - discrete),
    rmst = at - if (discrete) sum(below(seq_len(at) - 1)) else area(below, lowest, at),
    quantile = quantile(at),
    tail_mean = quantile(at) +
      (if (discrete) sum(above(quantile(at):2000)) else area(above, quantile(at), Inf)) / (1 - at)
  )
}
