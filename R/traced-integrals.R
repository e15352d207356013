# integrate() on a tape. R's own rule changes with the parameters, so the record has a fixed one:
# the trapezoid rule after a double exponential substitution, whose error falls as fast as its step
# at any kind of end. A guard asks for a new record once every other node no longer gives the same
# sum.

first_integral_step <- 1 / 4
least_integral_step <- 1 / 256
# As shares of the integral: what a node at an end may add, and what halving the step may change,
# when the rule is chosen and for as long as it is kept. The error is about the square of the
# change.
negligible_node <- c(chosen = 1e-15, kept = 1e-9)
settled_change <- c(chosen = 1e-8, kept = 1e-5)
# R's own value is usually within the first, and must be within the second where a result rests on
# it.
integral_slack <- c(usual = 1e-6, most = 1e-4)

# The places and weights that stand for `t`, where the limits have these signs of infinity.
substitution <- function(t, lower, upper, endless) {
  y <- pi / 2 * sinh(t)
  slope <- pi / 2 * cosh(t)
  if (all(endless == 0)) {
    width <- upper - lower
    list(
      x = lower + width * stats::plogis(2 * y), weight = width * (2 * slope * stats::dlogis(2 * y))
    )
  } else if (all(endless != 0)) {
    list(x = sinh(y), weight = slope * cosh(y))
  } else {
    side <- sum(endless)
    x <- (if (endless[1] == 0) lower else upper) + side * exp(y)
    list(x = x, weight = (endless[2] - endless[1]) * slope * exp(y))
  }
}

# The nodes at the first step, out to where they add nothing.
reaching_nodes <- function(terms_at) {
  t <- seq(-1.75, 1.75, first_integral_step)
  terms <- terms_at(t)
  repeat {
    sizes <- abs(numbers_of(terms))
    if (!all(is.finite(sizes))) untraceable("the integrand is not finite")
    counts <- sizes > negligible_node[["chosen"]] * max(sizes)
    ends <- c(1, length(t))
    further <- (t[ends] + c(-1, 1) * first_integral_step)[counts[ends]]
    if (length(further) == 0) break
    if (any(abs(further) > 6)) untraceable("the integrand does not die away")
    terms <- joined(list(terms, terms_at(further)))[order(c(t, further))]
    t <- sort(c(t, further))
  }
  kept <- if (any(counts)) (min(which(counts)) - 1):(max(which(counts)) + 1) else seq_along(t)
  list(t = t[kept], terms = terms[kept])
}

recorded_integral <- function(terms_at) {
  nodes <- reaching_nodes(terms_at)
  step <- first_integral_step
  total <- step * of_runs("sum", nodes$terms)
  size <- step * of_runs("sum", abs(nodes$terms))
  repeat {
    added <- terms_at(seq(nodes$t[1] + step / 2, max(nodes$t), step))
    step <- step / 2
    change <- step * of_runs("sum", added) - total / 2
    total <- total + change
    size <- size / 2 + step * of_runs("sum", abs(added))
    settled <- numbers_of(abs(change)) <= settled_change[["chosen"]] * numbers_of(size)
    if (step <= least_integral_step || isTRUE(settled)) break
  }
  ends <- abs(nodes$terms[c(1, length(nodes$t))])
  settled <- abs(change) <= settled_change[["kept"]] * size
  if (!isTRUE(all(settled, ends <= negligible_node[["kept"]] * size))) {
    untraceable("the integral does not settle on a fixed rule")
  }
  total
}

audit_integral <- function(found, by_r) {
  error <- abs(by_r / numbers_of(found) - 1)
  if (isTRUE(error > 1e-11)) recording$rescued <- TRUE
  if (recording$at_result && isTRUE(error > integral_slack[["most"]])) {
    untraceable(
      "R's own integral is out by ", format(100 * error, digits = 2), "%, so give it abs.tol = 0"
    )
  }
}

# nolint start: object_name_linter.
traced_integrate <- function(f, lower, upper, ..., subdivisions = 100L,
                             rel.tol = .Machine$double.eps^0.25, abs.tol = rel.tol,
                             stop.on.error = TRUE) {
  f <- function_for(f, parent.frame())
  by_r <- function() {
    stats::integrate(
      function(x) numbers_of(f(x, ...)), numbers_of(lower), numbers_of(upper),
      subdivisions = subdivisions, rel.tol = rel.tol, abs.tol = abs.tol,
      stop.on.error = stop.on.error
    )
  }
  ends <- c(numbers_of(lower), numbers_of(upper))
  if (length(ends) != 2 || anyNA(ends)) untraceable("its limits are not two numbers")
  if (!is.null(recording$path)) untraceable("it integrates")
  terms_at <- function(t) {
    at <- substitution(t, bare(lower), bare(upper), sign(ends) * is.infinite(ends))
    values <- f(at$x, ...)
    if (length(values) != length(t)) untraceable("the integrand is not vectorised")
    bare(values) * at$weight
  }
  if (!is_traced(terms_at(c(-0.1, 0.1)))) {
    return(by_r())
  }
  value <- if (!any_traced(
    list(lower, upper)
  ) && ends[1] == ends[2]) 0 else recorded_integral(terms_at)
  recording$slack <- recording$slack + integral_slack[["usual"]]
  if (recording$audit) audit_integral(value, by_r()$value)
  structure(
    list(value = value, abs.error = 0, subdivisions = 1L, message = "OK"), class = "integrate"
  )
}
# nolint end

# Plackett's integral for the bivariate Normal cdf.
bivariate_normal <- function(h, k, correlation) {
  ends <- c(numbers_of(h), numbers_of(k))
  margins <- continuous_stand_ins$pnorm(h) * continuous_stand_ins$pnorm(k)
  if (any(is.infinite(ends))) {
    return(if (any(ends == -Inf)) 0 else margins)
  }
  angle <- asin(correlation)
  margins + angle / (2 * pi) * recorded_integral(function(t) {
    at <- substitution(t, 0, 1, c(0, 0))
    exp((2 * h * k * sin(angle * at$x) - h^2 - k^2) / (2 * cos(angle * at$x)^2)) * at$weight
  })
}

traced_pmvnorm <- function(lower = -Inf, upper = Inf, mean = 0, corr = NULL, sigma = NULL, ...) {
  sigma <- or_else(corr, sigma)
  if (length(sigma) != 4 || !is.null(recording$path)) {
    untraceable("it has other than two dimensions")
  }
  spreads <- sqrt(bare(sigma)[c(1, 4)])
  scores <- function(j) {
    lapply(list(lower, upper), function(end) {
      end <- recycled(bare(end), 2)[j]
      centre <- recycled(bare(mean), 2)[j]
      if (is.infinite(numbers_of(end))) numbers_of(end) else (end - centre) / spreads[j]
    })
  }
  h <- scores(1)
  k <- scores(2)
  corner <- function(i, j) bivariate_normal(h[[i]], k[[j]], sigma[[2]] / (spreads[1] * spreads[2]))
  # R's own sum has its errors in absolute terms too.
  recording$slack <- recording$slack + 1e-9
  corner(2, 2) - corner(1, 2) - corner(2, 1) + corner(1, 1)
}
