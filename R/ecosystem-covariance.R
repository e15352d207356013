# The covariance that a user gives another package in place of the fit's own.

# The user's covariance, with a row and a column for each estimate, and NA where it has none. A
# function gets the dots.
given_covariance <- function(.given, .fit, .name, ...) {
  if (is.function(.given)) {
    .given <- .given(.fit, ...)
  } else if (...length() > 0) {
    check_needs(TRUE, ...names()[1], paste0("a function as `", .name, "`"))
  }
  if (is.null(.given) || is.character(.given)) .given <- vcov(.fit, or_else(.given, "observed"))
  given <- as.matrix(.given)
  estimated <- names(.fit$coefficients)
  labels <- or_else(rownames(given), Find(
    function(labels) length(labels) == nrow(given), list(estimated, names(coef(.fit)))
  ))
  if (!is.numeric(given) || nrow(given) != ncol(given) || !all(labels %in% names(coef(.fit))) ||
        is.null(labels)) {
    bad_input(
      "`", .name, "` must be a square matrix, named for the fit's coefficients.\nThose are ",
      backticked(utils::head(estimated, 30)), "."
    )
  }
  places <- match(estimated, labels)
  with_parameter_names(given[places, places, drop = FALSE], .fit)
}

# The covariance that `vcov` stands for in insight, marginaleffects and their kin.
covariance_asked <- function(fit, vcov = NULL, arguments = NULL) {
  check_needs(is.null(vcov) && length(arguments) > 0, "vcov_args", "`vcov`")
  if (inherits(vcov, "formula")) {
    arguments$cluster <- vcov
    vcov <- "vcovCL"
  }
  if (is.character(vcov)) {
    name <- check_choice(vcov, "vcov", names(sandwich_shorthands))
    arguments <- c(sandwich_shorthands[[name]][-1], arguments)
    vcov <- getExportedValue("sandwich", sandwich_shorthands[[name]][[1]])
  }
  do.call(given_covariance, c(list(vcov, fit, "vcov"), arguments), quote = TRUE)
}

# Each names a function of sandwich, and any `type`.
sandwich_shorthands <- local({
  types <- c("HC0", "HC1", "HC2", "HC3", "HC4", "HC4m", "HC5")
  types <- c(stats::setNames(nm = types), stata = "HC1", robust = "HC3")
  short <- c("HC", "HAC", "CL", "PL", "PC", "BS", "OPG")
  whole <- c(paste0("vcov", short), "NeweyWest", "kernHAC")
  c(
    lapply(types, function(type) list("vcovHC", type = type)),
    lapply(stats::setNames(c(whole[seq_along(short)], whole), c(short, whole)), list)
  )
})

errors_asked <- function(fit, component, vcov = NULL, arguments = NULL) {
  errors <- if (is.null(c(vcov, arguments))) {
    fit$std_error
  } else {
    sqrt(diag(covariance_asked(fit, vcov, arguments)))
  }
  stats::setNames(with_aliased(errors, fit), names(coef(fit)))[names_in_component(fit, component)]
}
