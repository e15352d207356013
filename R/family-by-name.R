# A family from the d and p functions of a name, whose support and ranges are found by trial.

family_by_name <- function(name, density, where, given) {
  arguments <- formals(args(density))[-1]
  values <- trial_values(name, arguments, given)
  cdf <- get0(paste0("p", name), where, "function")
  scope <- list2env(list(density = density, cdf = cdf), parent = baseenv())
  log_density <- if ("log" %in% names(arguments)) {
    function(x, ...) density(x, ..., log = TRUE)
  } else {
    function(x, ...) log(density(x, ...))
  }
  environment(log_density) <- scope
  make <- function(roles, kind, ...) {
    new_family(
      name, log_density, roles, kind$support, discrete = kind$discrete, start = values, ...
    )
  }
  roles <- vapply(values, function(value) "real", "")
  for (kind in supports_to_try(log_density, values)) {
    trial <- make(roles, kind)
    error_at <- function(at) abs(core_integral(list(family = trial, fixed = at)) - 1)
    # A wide density adds up to 1 over the whole numbers too, and a wide mass function integrates to
    # 1.
    small <- error_at(sign(values) * pmin(abs(values), 0.6 + seq_along(values) / 20))
    if (isTRUE(error_at(values) < 1e-4) && !isTRUE(small > 1e-4 && small < 0.9)) {
      roles[] <- vapply(seq_along(values), role_by_trial, "", values, log_density, error_at, kind)
      takes <- if (!is.null(cdf)) names(formals(args(cdf)))
      return(make(roles, kind, cdf = if (all(names(values) %in% takes)) cdf))
    }
  }
  bad_input(
    "d", name, "() does not integrate to 1 at ", format_values(values), ", on any usual support.\n",
    "Check it, give `start` values at which it is valid, or give its `support` to new_family()."
  )
}

trial_values <- function(name, arguments, given) {
  # A default such as 1 / rate is another way to give a parameter.
  own <- vapply(arguments, function(default) !is.call(default), NA)
  usable <- setdiff(names(arguments)[own], c("log", "ncp", "..."))
  start <- check_values(
    given$start, "start", setdiff(c(names(arguments), names(given$start)), "...")
  )
  known <- c(start, unlist(as.list(given$fixed)[intersect(names(given$fixed), names(arguments))]))
  blank <- vapply(arguments[usable], function(default) identical(deparse(default), ""), NA)
  wanted <- union(if (length(start)) usable[blank] else usable, names(known))
  wanted <- wanted[order(match(wanted, names(arguments)))]
  if (length(wanted) == 0 || !is.numeric(c(known, 0))) {
    bad_input("d", name, "() has no parameters that are numbers.\nName them in `start`.")
  }
  vapply(wanted, function(parameter) {
    default <- if (!isTRUE(blank[parameter])) arguments[[parameter]]
    c(known[names(known) == parameter], if (is_number(default)) default, 0.6)[[1]]
  }, 0)
}

log_densities_at <- function(log_density, x, values) {
  values_by_row(
    list(f = log_density, names = names(values), takes = "one value"),
    cbind(x, matrix(values, length(x), length(values), byrow = TRUE))
  )
}

# The likeliest first. A formula need not be 0 outside its support.
supports_to_try <- function(log_density, values) {
  # One at a time, because a mass function may be slow at a large count.
  lives <- function(x) {
    !is.na(Position(function(one) is.finite(log_densities_at(log_density, one, values)), x))
  }
  sizes <- c(0.3 * 10^(-9:0), abs(values) * 1.003, 1.3 * 10^(0:9))
  supports <- list(c(-Inf, Inf), c(0, Inf), c(0, 1))
  if (!lives(-sizes)) supports <- supports[if (lives(sizes[sizes > 1])) c(2, 3, 1) else c(3, 2, 1)]
  if (!lives(c(-sizes, sizes[sizes < 1]))) supports <- c(list(c(1, Inf)), supports)
  c(
    if (lives(c(sizes, -sizes) + 1e-3 * (sizes >= 1))) lapply(
      supports, function(ends) list(support = ends, discrete = FALSE)
    ),
    lapply(0:1, function(least) list(support = c(least, Inf), discrete = TRUE))
  )
}

role_by_trial <- function(j, values, log_density, error_at, kind) {
  at <- function(value) replace(values, j, value)
  x <- c(0.2, 0.7, 1, 3, abs(values))
  same <- function(a, b) isTRUE(all.equal(a, b))
  size <- if (values[j] == 0) 0.3 else abs(values[j])
  mirrored <- same(
    log_densities_at(log_density, x, at(size)), log_densities_at(log_density, x, at(-size))
  )
  valid <- function(value) isTRUE(error_at(at(value)) < 1e-3)
  if (values[j] <= 0 || (!mirrored && (valid(-size) || valid(-0.1)))) {
    moves <- same(
      log_densities_at(log_density, x + 1, at(values[j] + 1)),
      log_densities_at(log_density, x, values)
    )
    if (moves && kind$support[1] == -Inf) "location" else "real"
  } else if (size < 1 && !valid(1.5) && !valid(5)) {
    "probability"
  } else {
    "positive"
  }
}
