# What the arguments of a written log-likelihood are: parameters, latent variables, or data.

new_likelihood <- function(f, start, data, fixed, random = NULL) {
  if (is_source(data)) {
    bad_input("`data` is a source, and a log-likelihood function needs its data in memory.")
  }
  arguments <- names(formals(args(f)))
  whole <- if ("data" %in% arguments) list(data = data)
  data <- check_named(data, "data")
  data <- c(data, whole[!names(whole) %in% names(data)])
  form <- form_of_start(start, arguments, c(names(data), names(fixed)), random)
  start <- form$start[!names(form$start) %in% names(fixed)]
  latent <- start[check_random(random, names(form$start), names(fixed))]
  start <- start[!names(start) %in% random]
  values <- check_start(start)
  names(values) <- make.unique(or_else(form$own_names, names(values)))
  elements <- setdiff(names(values), form$takes)
  if (!"..." %in% form$takes) check_value_names(names(fixed), "fixed", c(form$takes, elements))
  held <- check_values(fixed[names(fixed) %in% elements], "fixed", elements)
  fixed <- fixed[!names(fixed) %in% elements]
  free <- values[!names(values) %in% names(held)]
  check_estimate_count(length(free))

  data <- data[!names(data) %in% c(names(form$start), names(fixed), form$list_name)]
  passed <- names(data) %in% arguments | "..." %in% arguments
  free_variables <- lapply(data[!names(data) %in% arguments], without_integer64)
  if (is_users_own(f)) f <- enclosed_function(f, FALSE, new.env(), free_variables)
  list(
    f = f, start = free, held = held,
    # Held elements come after the estimated ones.
    positions = positions_for(start, match(names(values), c(names(free), names(held)))),
    given = lapply(c(fixed, data[passed]), enclosed, tracing = FALSE), data_names = names(data),
    list_name = form$list_name, in_list = if (!is.null(form$list_name)) names(form$start),
    latent = new_latent(latent, length(values))
  )
}

# The function takes its parameters one by one, as one vector, or as one list. This gives `start` as
# a list, and the names that the function `takes`.
form_of_start <- function(start, arguments, others, random) {
  unfilled <- setdiff(arguments, c(others, "..."))
  as_one <- takes_one_argument(start, arguments, unfilled)
  if (is.numeric(start) && as_one && is.null(random)) {
    return(list(
      start = stats::setNames(list(start), arguments[1]), takes = arguments,
      own_names = if (all(nzchar(names(start)))) names(start)
    ))
  }
  start <- check_named(start, "start")
  if (as_one && identical(unfilled[1], arguments[1]) && length(start)) {
    return(list(start = start, takes = c(names(start), arguments[-1]), list_name = arguments[1]))
  }
  if (!"..." %in% arguments) check_value_names(names(start), "start", arguments)
  list(start = start, takes = arguments)
}

takes_one_argument <- function(start, arguments, unfilled) {
  by_name <- any(names(start) %in% arguments)
  length(arguments) && (!by_name || (length(unfilled) == 1 && length(start) > 1))
}

# For each entry of a list, these `places` of its elements, in its own shape.
positions_for <- function(values, places) {
  Map(function(value, end) {
    shape <- attributes(value)[c("names", "dim", "dimnames")]
    `attributes<-`(places[end - length(value) + seq_along(value)], Filter(length, shape))
  }, values, cumsum(lengths(values)))
}

check_finite_values <- function(start) {
  for (name in names(start)) {
    value <- start[[name]]
    if (!is.numeric(value) || length(value) == 0 || !all(is.finite(value))) {
      bad_input("`start$", name, "` must be finite numbers, not ", described(value), ".")
    }
  }
}

check_start <- function(start) {
  check_finite_values(start)
  check_estimate_count(sum(lengths(start)))
  vapply(unlist(lapply(start, c)), as.double, 0)
}

check_estimate_count <- function(count) {
  if (count < 1 || count > 1000) {
    bad_input("`start` has ", count, " values to estimate.\nGive from 1 to 1,000.")
  }
}

check_bounds <- function(lower, upper, likelihood) {
  start <- likelihood$start
  all <- names(c(start, likelihood$held))
  places <- c(likelihood$positions, as.list(stats::setNames(seq_along(all), all)))
  side <- function(given, name, bound) {
    if (is.null(given)) {
      return(rep(bound, length(start)))
    }
    bound <- rep(bound, length(all))
    if (is.numeric(given) && is.null(names(given)) && length(given) %in% c(1, length(all))) {
      given <- stats::setNames(rep_len(given, length(all)), all[unlist(likelihood$positions)])
    }
    given <- check_named(given, name)
    check_unbounded(names(given), name, likelihood$latent)
    check_value_names(names(given), name, unique(c(names(places), names(likelihood$given))))
    for (label in intersect(names(given), names(places))) {
      value <- given[[label]]
      if (!is.numeric(value) || anyNA(value) || !length(value) %in% c(1, length(places[[label]]))) {
        bad_input("`", name, "` must give `", label, "` a number, not ", described(value), ".")
      }
      bound[places[[label]]] <- value
    }
    bound[seq_along(start)]
  }
  bounds <- cbind(side(lower, "lower", -Inf), side(upper, "upper", Inf))
  bad <- which(start < bounds[, 1] | start > bounds[, 2] | bounds[, 1] >= bounds[, 2])[1]
  if (!is.na(bad)) {
    bad_input(
      "`start` puts `", names(start)[bad], "` at ", start[bad], ", but `lower` and `upper` are ",
      bounds[bad, 1], " and ", bounds[bad, 2], ".\nStart between them, or use `fixed`."
    )
  }
  bounds
}
