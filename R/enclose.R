# Copies of the user's function that look names up somewhere else. The original is never changed.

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
  } else if (is_plain_list(value) && length(value) <= 1000) {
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
  copy <- if (tracing) with_rewritten_body(f, scope) else `environment<-`(f, scope)
  done$pairs <- c(done$pairs, list(list(original = f, copy = copy)))
  named <- names_in(f)
  for (name in if ("<<-" %in% named) assigned_outside(body(f))) {
    if (!exists(name, scope)) assign(name, NULL, scope)
  }
  copy_variables(
    setdiff(named, c(names(extra), names(formals(f)), "", "...")), home, scope, tracing, done
  )
  # A variable called `c` or `t` does not hide the function, so stand-ins go behind the variables.
  if (tracing) parent.env(scope) <- stand_ins_for(named, home, is_users = TRUE)
  copy
}

names_in <- function(f) unique(c(all.names(body(f)), unlist(lapply(formals(f), all.names))))

with_rewritten_body <- function(f, scope) {
  code <- body(f)
  as.function(c(formals(f), list(if (is.call(code)) rewritten(code) else code)), scope)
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
