# Simulated residuals by DHARMa.

# nolint start: object_name_linter.

#' @exportS3Method DHARMa::getObservedResponse
getObservedResponse.fisherlik_regression <- function(object, ...) {
  object <- each_observation(object)
  as_simulated_numbers(object$model[[1]], object)
}

#' @exportS3Method DHARMa::getSimulations
getSimulations.fisherlik_regression <- function(object, nsim = 1, simulateREs = "conditional",
                                                type = "normal", ...) {
  # DHARMa passes on its whole list of choices if the user made none.
  choice <- check_choice(
    simulateREs[1], "simulateREs", c("conditional", "unconditional", "user-specified")
  )
  given <- list(...)
  check_needs(
    "re.form" %in% names(given) && choice != "user-specified", "re.form",
    "simulateREs = \"user-specified\""
  )
  if (choice == "conditional" && has_effects(object)) given["re.form"] <- list(NULL)
  object <- each_observation(object)
  draws <- do.call(simulate, c(list(object, nsim), given))
  if (check_choice(type, "type", c("normal", "refit")) == "refit") {
    return(draws)
  }
  do.call(cbind, lapply(draws, as_simulated_numbers, object))
}

# With the groups' effects in them, the predictions would be correlated with the residuals.
#' @exportS3Method DHARMa::getFitted
getFitted.fisherlik_regression <- function(object, ...) {
  object <- each_observation(object)
  object$left_out <- random_places(object)
  centres_of_rows(object)
}

#' @exportS3Method DHARMa::getResiduals
getResiduals.fisherlik_regression <- function(object, ...) {
  object <- each_observation(object)
  observed <- as_simulated_numbers(object$model[[1]], object)
  unname(observed / pmax(trials_of(object, NULL), 1)) - centres_of_rows(object)
}

#' @exportS3Method DHARMa::getRefit
getRefit.fisherlik_regression <- function(object, newresp, ...) {
  refitted(with_response(each_observation(object), newresp))
}

# nolint end

# Its default would have a row for each one that na.exclude() left out.
pearson_residuals_for_dharma <- function(object, ...) residuals(each_observation(object), "pearson")

# DHARMa tells counts from measurements by the family's name.
family_for_dharma <- function(object, ...) {
  family <- family(object)
  known <- family$family %in% c("binomial", "poisson")
  if (is_discrete(facts_of(object$family)) && !known) family$family <- "integer-valued"
  family
}

# The fit with a row for each observation that its weights count.
each_observation <- function(fit) {
  weights <- check_in_memory(fit)$model[["(weights)"]]
  cause <- if (inherits(fit$model[[1]], "Surv")) {
    "the response is censored, and the simulations would not be"
  } else if (is_one_of(fit$family, "categorical")) {
    "the levels of the response have no order"
  } else if (is_sampled(fit) || any(or_else(weights, 1) %% 1 != 0)) {
    "the `weights` are not counts of observations"
  }
  if (!is.null(cause)) {
    bad_input("DHARMa cannot check this fit, because ", cause, ".\nUse residuals().")
  }
  fit$na.action <- NULL
  if (!is.null(weights)) {
    fit$model <- fit$model[rep(seq_along(weights), weights), , drop = FALSE]
    fit$model[["(weights)"]] <- NULL
  }
  fit
}

# Successes, or the place of a level, from 0.
as_simulated_numbers <- function(values, fit) {
  if (has_levels(fit)) {
    return(match(as.character(values), fit$family$levels) - 1)
  }
  fit$model[[1]] <- values
  as.double(response_rows(fit, fit$model)$data$x)
}

# The means, or the medians of a family that has none.
centres_of_rows <- function(fit) {
  means <- predict(fit, type = "response")
  if (is.matrix(means)) means <- means %*% (seq_len(ncol(means)) - 1)
  as.vector(if (all(is.finite(means))) means else predict(fit, type = "quantile"))
}
