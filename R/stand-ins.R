# Which function runs in place of which while the user's is recorded. Only a copy of that function
# sees the stand-ins, so nothing is masked.

# The `originals` and their `stand_ins` by name, and what `makes` a stand-in for another original.
stand_in_table <- local({
  table <- NULL
  function() {
    if (is.null(table)) {
      by_element <- c(
        continuous_stand_ins, discrete_stand_ins, quantile_stand_ins, special_stand_ins,
        lecture_stand_ins
      )
      by_element[names(count_stand_ins)] <- Map(
        on_paths, by_element[names(count_stand_ins)], count_stand_ins
      )
      makers <- function(traced, make) {
        Map(function(name, one) function(original) make(name, original, one), names(traced), traced)
      }
      always <- c(operator_stand_ins(), container_stand_ins(), complex_stand_ins(),
        integrate = traced_integrate)
      makes <- c(
        makers(by_element, elementwise_stand_in),
        makers(c(vector_stand_ins(), matrix_stand_ins(), group_stand_ins()), stand_in),
        makers(always, function(name, original, one) one)
      )
      originals <- lapply(stats::setNames(nm = names(makes)), function(name) {
        home <- if (name %in% c("head", "tail")) "utils" else "stats"
        get(name, if (name %in% names(lecture_stand_ins)) topenv() else asNamespace(home))
      })
      stand_ins <- Map(function(make, original) make(original), makes, originals)
      table <<- lapply(list(originals = originals, stand_ins = stand_ins, makes = makes), list2env)
    }
    table
  }
})

# A family's own function has another form of some, with the same arguments.
on_paths <- function(usual, on_path) structure(usual, on_path = on_path)

# Calls `traced` if any argument is traced, and the original otherwise.
stand_in <- function(name, original, traced) {
  force(original)
  function(...) {
    values <- list(...)
    if (core_trace_mix(values) == 0) {
      return(original(...))
    }
    result <- traced(...)
    if (recording$audit) audited(result, name, values, original) else result
  }
}

# For a function that works element by element on all its numbers, as dnorm() does. A NaN may only
# mean that the stand-in does not know the value, so it is compared with the original's.
elementwise_stand_in <- function(name, original, traced) {
  force(original)
  on_path <- or_else(attr(traced, "on_path"), traced)
  function(...) {
    values <- list(...)
    size <- core_trace_mix(values)
    if (size == 0) {
      return(original(...))
    }
    f <- if (is.null(recording$path)) traced else on_path
    at_once <- size > 0 && !recording$heeds_warnings
    result <- if (at_once) recycled(f(...), size) else by_elements(f, values)
    doubted <- recording$audit || has_nan(result)
    if (doubted) audited(result, name, values, original, TRUE) else result
  }
}

by_elements <- function(traced, values) {
  values <- as.list(match.call(traced, as.call(c(traced, values))))[-1]
  numbers <- !names(values) %in% c("log", "lower.tail", "log.p", "expon.scaled")
  size <- common_size(values[numbers])
  if (size == 0) {
    return(numeric())
  }
  shape <- first_attributes(values[numbers])
  values[numbers] <- lapply(values[numbers], conformed, size)
  with_attributes(recycled(suppressWarnings(do.call(traced, values)), size), shape)
}

# Their functions are traced only if they have a stand-in, or one of these names.
entered_names <- c("Reduce", "Vectorize", "replicate", "simplify2array")
own_packages <- c("base", "stats", "utils", "methods", "graphics", "grDevices", "fisherlik")

# What runs in place of a package's function. With `search`, it may be known by another name.
traceable <- function(f, name, search = TRUE) {
  table <- stand_in_table()
  if (isS4(f)) {
    return(for_generic(f, table))
  }
  for (known in c(name[nzchar(name)], if (search) names(table$originals))) {
    if (identical(f, table$originals[[known]])) {
      return(table$stand_ins[[known]])
    }
  }
  home <- environment(f)
  if (isNamespace(home)) without_stand_in(f, name, getNamespaceName(home)) else f
}

without_stand_in <- function(f, name, package) {
  if (package == "mvtnorm" && name == "pmvnorm") {
    stand_in(name, f, traced_pmvnorm)
  } else if (!package %in% own_packages || (package == "base" && name %in% entered_names)) {
    entered(f)
  } else {
    f
  }
}

# Matrix and others put a generic in front of R's own function.
for_generic <- function(f, table) {
  name <- c(attr(f, "generic"), "?")[1]
  if (name == "expm") {
    stand_in(name, f, traced_expm)
  } else if (isTRUE(attr(f, "package") %in% own_packages) && !is.null(table$makes[[name]])) {
    table$makes[[name]](f)
  } else {
    f
  }
}

compiled_calls <- c(".C", ".Fortran", ".Call", ".External", ".External2")

# A package's function is traced as the user's is, if it is plain R.
entered <- local({
  known <- list()
  function(f) {
    for (pair in known) {
      if (identical(pair$original, f)) {
        return(pair$copy)
      }
    }
    named <- names_in(f)
    opaque <- any(named %in% c(compiled_calls, ".Internal", "UseMethod", "NextMethod"))
    copy <- if (opaque) f else with_rewritten_body(f, stand_ins_for(named, environment(f), FALSE))
    known <<- c(list(list(original = f, copy = copy)), utils::head(known, 199))
    copy
  }
})

# An environment in front of `home`, with what is to run under each of these names.
stand_ins_for <- function(named, home, is_users) {
  scope <- list2env(c(rewriting_helpers, .is_users = is_users), parent = home)
  originals <- stand_in_table()$originals
  named <- named[nzchar(named) & !startsWith(named, "..")]
  # Assignment into elements has been rewritten, and R's own does it in place.
  for (name in c(named, paste0(setdiff(named, c("[", "[[")), "<-"))) {
    known <- !is.null(originals[[name]]) || name %in% entered_names
    f <- if (known || !exists(name, baseenv())) get0(name, home, "function")
    # The user's own are copied, and a variable of a package's keeps its meaning.
    if (is.function(f) && !is_users_own(f) && (is_users || is.function(get0(name, home)))) {
      stand_in_later(name, f, scope)
    }
  }
  scope$`::` <- scope$`:::` <- function(pkg, name) {
    name <- as.character(substitute(name))
    value <- eval(call(deparse1(sys.call()[[1]]), substitute(pkg), as.name(name)), baseenv())
    if (is.function(value)) traceable(value, name, search = FALSE) else value
  }
  scope
}

# Most are never called.
stand_in_later <- function(name, f, scope) {
  force(f)
  delayedAssign(name, traceable(f, name, search = FALSE), assign.env = scope)
}

# A function that the user has passed, perhaps by name.
function_for <- function(f, where) {
  if (is.character(f)) {
    name <- f
    f <- get(name, where, mode = "function")
    is_copy <- !is.null(get0(".is_users", or_else(environment(f), emptyenv()))) ||
      identical(f, stand_in_table()$stand_ins[[name]])
    if (is_users_own(f) && !is_copy) f <- enclosed(f, TRUE)
  }
  if (is_users_own(f)) f else traceable(f, "")
}
