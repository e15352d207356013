# A fit's coefficients in the groups that other packages ask for.

# For each of coef(): "conditional" for the main predictor with any cut points or further levels,
# "zero_inflated", the name of another predictor, or "random".
components_of <- function(fit) {
  labels <- names(coef(fit))
  components <- stats::setNames(rep("conditional", length(labels)), labels)
  for (name in names(fit[["predictors"]])) {
    components[fit$predictors[[name]]$names] <- component_of_predictor(fit, name)
  }
  replace(components, spread_kinds(fit, labels) > 0, "random")
}

component_of_predictor <- function(fit, name) {
  if (name == names(fit$predictors)[1] || has_levels(fit)) {
    "conditional"
  } else if (name == "zero_prob") {
    "zero_inflated"
  } else {
    name
  }
}

# The names of one component's coefficients. Spreads of random effects are in none.
names_in_component <- function(fit, component = "all") {
  components <- components_of(fit)
  components <- components[components != "random"]
  usual <- c("all", "conditional", "location", "zero_inflated", "zi", "dispersion")
  component <- check_choice(component, "component", union(usual, components))
  names(components)[switch(component,
    all = TRUE,
    location = components == "conditional",
    zi = components == "zero_inflated",
    dispersion = !components %in% c("conditional", "zero_inflated"),
    components == component
  )]
}

# The coefficients that have a standard error, less the spreads of random effects.
names_with_errors <- function(fit) {
  setdiff(names(fit$coefficients)[!is.na(fit$std_error)], fit[["spread_names"]])
}

# The fit with these coefficients. The core predicts from the fitted point, so predictor_rows() adds
# the difference to the offsets.
with_coefficients <- function(fit, values) {
  steps <- values - fit$coefficients[names(values)]
  steps <- c(fit[["moved_by"]], steps[which(steps != 0)])
  fit$moved_by <- if (length(steps)) vapply(split(steps, names(steps)), sum, 0)
  fit$coefficients[names(values)] <- values
  fit$absorbed <- NULL
  fit
}

with_moved_offset <- function(moved_by, formula) {
  places <- match(names(moved_by), formula$names)
  own <- !is.na(places)
  if (any(own)) {
    change <- formula$x[, places[own], drop = FALSE] %*% moved_by[own]
    formula$offset <- or_else(formula$offset, 0) + c(change)
  }
  formula
}
