# Copies of the user's function that look names up somewhere else. The original is never changed.

# Each stand-in, by name, with the function that it stands in for.
stand_in_table <- local({
  table <- NULL
  function() {
    if (is.null(table)) {
      by_element <- c(
        continuous_stand_ins, discrete_stand_ins, special_stand_ins, lecture_stand_ins
      )
      from_r <- function(names) mget(names, asNamespace("stats"), inherits = TRUE)
      by_vector <- vector_stand_ins()
      always <- c(operator_stand_ins(), container_stand_ins)
      originals <- c(
        mget(names(lecture_stand_ins), topenv()),
        from_r(setdiff(names(c(by_element, by_vector, always)), names(lecture_stand_ins)))
      )
      wrapped <- function(traced, ...) {
        Map(stand_in, names(traced), originals[names(traced)], traced, MoreArgs = list(...))
      }
      by_element <- lapply(by_element, elementwise)
      by_element[names(count_stand_ins)] <- Map(function(usual, on_path) {
        function(...) if (is.null(recording$path)) usual(...) else on_path(...)
      }, by_element[names(count_stand_ins)], lapply(count_stand_ins, elementwise))
      table <<- list(
        stand_ins = c(wrapped(by_element, has_nan), wrapped(by_vector), always),
        originals = originals
      )
    }
    table
  }
})

# The stand-in for a package's function, which may be known by another name, or else the function.
traceable <- function(f, name, search = TRUE) {
  table <- stand_in_table()
  for (known in if (search) c(name, names(table$originals)) else name) {
    if (identical(f, table$originals[[known]])) {
      return(table$stand_ins[[known]])
    }
  }
  f
}

is_users_own <- function(f) {
  is.function(f) && !is.primitive(f) && !isNamespace(environment(f)) && !isS4(f)
}

is_users_store <- function(x) {
  is.environment(x) && is.null(attributes(x)) && environmentName(x) == ""
}

# A copy of one of the user's values, in which each function has its own copies of the variables
# that it names. So nothing that it assigns reaches the user's, and a fit does not change when those
# do. With `tracing`, the functions that it names are replaced by stand-ins.
enclosed <- function(value, tracing, done = new.env()) {
  if (is_users_own(value) || is_users_store(value)) {
    for (pair in done$pairs) {
      if (identical(pair$original, value)) {
        return(pair$copy)
      }
    }
    (if (is.function(value)) enclosed_function else enclosed_store)(value, tracing, done)
  } else if (is.function(value) && tracing) {
    traceable(value, "")
  } else if (is.list(value) && !is.object(value) && length(value) <= 1000) {
    replace(value, seq_along(value), lapply(value, enclosed, tracing = tracing, done = done))
  } else {
    without_integer64(value)
  }
}

enclosed_store <- function(store, tracing, done) {
  copy <- new.env(parent = parent.env(store))
  done$pairs <- c(done$pairs, list(list(original = store, copy = copy)))
  copy_variables(setdiff(names(store), "..."), store, copy, tracing, done)
  copy
}

# The names that code assigns to with `<<-`.
assigned_outside <- function(code) {
  if (!is.call(code)) {
    return(NULL)
  }
  own <- if (identical(code[[1]], quote(`<<-`)) && is.name(code[[2]])) as.character(code[[2]])
  c(own, unlist(lapply(Filter(is.call, as.list(code)), assigned_outside)))
}

# `extra` holds further variables for the function to see.
enclosed_function <- function(f, tracing, done, extra = list()) {
  home <- environment(f)
  scope <- list2env(extra, parent = home)
  copy <- `environment<-`(f, scope)
  done$pairs <- c(done$pairs, list(list(original = f, copy = copy)))
  named <- c(all.names(body(f)), unlist(lapply(formals(f), all.names)))
  for (name in if ("<<-" %in% named) assigned_outside(body(f))) {
    if (!exists(name, scope)) assign(name, NULL, scope)
  }
  if (tracing) named <- c(named, "[<-", "[[<-", setters)
  copy_variables(
    setdiff(named, c(names(extra), names(formals(f)), "", "...")), home, scope, tracing, done
  )
  if (tracing) {
    # A variable called `c` or `t` does not hide the function, so stand-ins go behind the variables.
    known <- stats::setNames(nm = intersect(named, names(stand_in_table()$originals)))
    stand_ins <- lapply(known, function(name) traceable(get0(name, home, "function"), name, FALSE))
    parent.env(scope) <- list2env(Filter(is.function, stand_ins), parent = home)
    scope$`::` <- function(pkg, name) {
      name <- as.character(substitute(name))
      traceable(getExportedValue(as.character(substitute(pkg)), name), name, search = FALSE)
    }
  }
  copy
}

# Copies the variables that are bound in the user's own environments, short of any package's.
copy_variables <- function(names, where, scope, tracing, done) {
  while (!isNamespace(where) && !identical(where, emptyenv()) && !identical(where, baseenv())) {
    here <- names %in% names(where)
    for (name in names[here]) {
      # A name may be bound to an argument that was never given.
      value <- tryCatch(list(get(name, where)), error = function(e) NULL)
      if (length(value)) assign(name, enclosed(value[[1]], tracing, done = done), scope)
    }
    names <- names[!here]
    # A worker may not have attached the packages that the user has.
    last <- identical(where, globalenv()) && is.null(done$for_worker)
    where <- if (last) emptyenv() else parent.env(where)
  }
}
