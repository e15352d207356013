# Columns whose class changes what their numbers mean. They are converted where data enter.

# A 64-bit integer is stored in a double's bits, which most functions would take for a tiny number.
without_integer64 <- function(x) {
  if (inherits(x, "integer64")) {
    check_installed("bit64", "a 64-bit integer")
    # As when a longer number is typed, digits past the 16th are rounded.
    suppressWarnings(
      structure(as.double(x), dim = dim(x), dimnames = dimnames(x), names = names(x))
    )
  } else if (is.data.frame(x) && any(wide <- vapply(x, inherits, NA, "integer64"))) {
    # Not by the class's own assignment, which for a data.table may reach the user's copy.
    columns <- unclass(x)
    columns[wide] <- lapply(columns[wide], without_integer64)
    structure(columns, class = "data.frame")
  } else {
    x
  }
}

# What each column of times counts in: a difftime's units, or its class.
time_units <- function(data) {
  classes <- c("Date", "POSIXct")
  unit <- function(x) if (inherits(x, "difftime")) units(x) else classes[classes %in% oldClass(x)]
  if (is.list(data)) unlist(lapply(data, unit))
}

# The data with their times in these `units`, which are those of the rows that came first. A
# difftime keeps its class, so that as.numeric(wait, units = "days") still means what it says.
with_plain_columns <- function(data, units = NULL) {
  own <- if (length(units)) time_units(data)
  for (name in intersect(names(own), names(units))) {
    if (own[[name]] == units[[name]]) next
    if (any(c(own[[name]], units[[name]]) %in% c("Date", "POSIXct"))) {
      bad_input(
        "`", name, "` is in ", own[[name]], " here and in ", units[[name]], " elsewhere.\n",
        "Give it one class."
      )
    }
    units(data[[name]]) <- units[[name]]
  }
  plain_list <- is.list(data) && !is.data.frame(data)
  if (plain_list) lapply(data, without_integer64) else without_integer64(data)
}

# The formula's environment, behind copies of its variables that hold 64-bit integers.
with_plain_variables <- function(names, scope) {
  values <- mget(names, scope, inherits = TRUE, ifnotfound = list(NULL))
  plain <- lapply(values, without_integer64)
  changed <- !as.logical(mapply(identical, values, plain))
  if (any(changed)) list2env(plain[changed], parent = scope) else scope
}

# factor() tells numbers apart by their first 15 digits, and long identifiers have more.
check_long_labels <- function(code, data, scope) {
  labelling <- c("factor", "as.factor", "ordered", "as.character", "interaction", "paste")
  if (!is.call(code) || !any(all.names(code) %in% labelling)) {
    return()
  }
  # The empty place in x[, 2] is a name too.
  is_code <- function(x) is.call(x) || (is.name(x) && nzchar(x))
  for (argument in Filter(is_code, as.list(unclass(code))[-1])) {
    if (is.name(argument) && deparse1(code[[1]]) %in% labelling) {
      name <- as.character(argument)
      values <- or_else(data[[name]], get0(name, scope))
      if (is.double(values) && any(abs(unclass(values)) >= 1e15 & is.finite(values))) {
        bad_input(
          "`", name, "` has numbers of over 15 digits, which `", deparse1(code),
          "` cannot tell apart.\nStore it as text, with as.character() or from_file(text = )."
        )
      }
    }
    check_long_labels(argument, data, scope)
  }
}
