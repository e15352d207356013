# An expression in x and y, with R's symbolic derivatives, as the core's solver takes it.
objective_of <- function(code, names = c("x", "y")) {
  f <- stats::deriv3(substitute(code), names, names)
  function(point) {
    found <- suppressWarnings(do.call(f, as.list(point)))
    list(
      value = c(found), gradient = c(attr(found, "gradient")),
      hessian = matrix(attr(found, "hessian"), length(point))
    )
  }
}

maximised <- function(objective, start, lower = -Inf, upper = Inf) {
  core_maximise(objective, start, rep_len(lower, length(start)), rep_len(upper, length(start)))
}

profiled <- function(objective, maximum, target, goal = 2, lower = -Inf, upper = Inf) {
  size <- length(maximum)
  core_profile_limits(objective, maximum, rep_len(lower, size), rep_len(upper, size), target, goal)
}
