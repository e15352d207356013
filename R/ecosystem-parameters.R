# The tables of parameters and performance, from which modelsummary makes its own.

# nolint start: object_name_linter.

#' @exportS3Method parameters::model_parameters
model_parameters.fisherlik_fit <- function(model, ci = 0.95, ci_method = NULL, effects = "all",
                                           component = "all", vcov = NULL, bootstrap = FALSE,
                                           standardize = NULL, keep = NULL, drop = NULL,
                                           ci_random = TRUE, group_level = FALSE, ...) {
  effects <- check_choice(effects, "effects", c("all", "fixed", "random"))
  check_needs(effects == "random" && !has_effects(model), "effects", "random effects")
  if (!isFALSE(bootstrap)) {
    bad_input("`bootstrap` is not offered for this fit.\nUse confint(method = \"bootstrap\").")
  }
  if (!is.null(standardize)) refuse_to_standardize()
  if (!isFALSE(group_level)) bad_input("`group_level` must be FALSE.\nUse ranef() for the effects.")
  ci_method <- or_else(ci_method, if (is.null(vcov) && !has_effects(model)) "profile" else "wald")
  # The default method would turn these refusals into plain errors.
  check_interval_method(ci_method, vcov)
  names_in_component(model, component)
  if (!is.null(vcov)) vcov <- covariance_asked(model, vcov, list(...)[["vcov_args"]])
  table <- do.call(
    utils::getS3method("model_parameters", "default", envir = asNamespace("parameters")),
    c(
      list(model, ci = ci, ci_method = ci_method, component = component, vcov = vcov),
      list(keep = keep, drop = drop), list(...)[setdiff(...names(), "vcov_args")]
    )
  )
  table <- with_component_column(table, model, list(...)[["exponentiate"]])
  if (length(model[["spread_names"]]) && effects != "fixed") {
    spreads <- model$spread_names
    if (!is.null(keep)) spreads <- spreads[grepl(paste(keep, collapse = "|"), spreads)]
    if (!is.null(drop)) spreads <- spreads[!grepl(paste(drop, collapse = "|"), spreads)]
    table <- with_spread_rows(table, model, spreads, if (!isFALSE(ci_random)) ci, ci_method)
    if (effects == "random") table <- with_table_rows(table, table$Effects == "random")
  }
  structure(table, object_name = deparse1(substitute(model), nlines = 1))
}

#' @exportS3Method parameters::standard_error
standard_error.fisherlik_fit <- function(model, component = "all", vcov = NULL, vcov_args = NULL,
                                         ...) {
  errors <- errors_asked(model, component, vcov, vcov_args)
  data.frame(Parameter = names(errors), SE = unname(errors))
}

#' @exportS3Method parameters::p_value
p_value.fisherlik_fit <- function(model, component = "all", vcov = NULL, vcov_args = NULL, ...) {
  errors <- errors_asked(model, component, vcov, vcov_args)
  z <- unname(coef(model)[names(errors)] / errors)
  data.frame(Parameter = names(errors), p = 2 * stats::pnorm(-abs(z)))
}

#' @exportS3Method parameters::ci
ci.fisherlik_fit <- function(x, ci = 0.95, method = NULL, component = "all", vcov = NULL,
                             vcov_args = NULL, ...) {
  method <- check_interval_method(
    or_else(method, if (is.null(vcov) && !has_effects(x)) "profile" else "wald"), vcov
  )
  names <- names_in_component(x, component)
  if (!is.null(vcov)) x$std_error <- unname(sqrt(diag(covariance_asked(x, vcov, vcov_args))))
  do.call(rbind, lapply(ci, function(level) {
    limits <- unname(confint(x, names, level, method))
    data.frame(Parameter = names, CI = level, CI_low = limits[, 1], CI_high = limits[, 2])
  }))
}

# The default would label the coefficients as standardised, and leave them as they are.
#' @exportS3Method parameters::standardize_parameters
standardize_parameters.fisherlik_fit <- function(model, ...) refuse_to_standardize()

# The default takes every response for an untransformed measurement.
#' @exportS3Method performance::r2
r2.fisherlik_fit <- function(model, ...) {
  bad_input("this fit has no R-squared.\nCompare it with a smaller one by anova() or AIC().")
}

#' @exportS3Method performance::model_performance
model_performance.fisherlik_fit <- function(model, metrics = "all", verbose = TRUE, ...) {
  measures <- list()
  if (!is_sampled(model)) {
    # As for a glm(), a transformed response is allowed for, so that the models can be compared.
    loglik <- logLik(model)
    if (is_regression(model) && is.null(model[["source"]])) {
      loglik[] <- insight::get_loglikelihood(model, check_response = TRUE, verbose = verbose)
    }
    measures <- list(AIC = stats::AIC(loglik), BIC = stats::BIC(loglik))
  }
  measures$RMSE <- root_mean_square_error(model)
  if (!identical(metrics, "all") && !identical(metrics, "common")) {
    measures <- measures[check_choice(toupper(metrics), "metrics", names(measures), several = TRUE)]
  }
  structure(measures, class = c("performance_model", "data.frame"), row.names = 1L)
}

#' @exportS3Method modelsummary::glance_custom
glance_custom.fisherlik_fit <- function(x, ...) {
  if (!is_sampled(x)) data.frame(logLik = c(logLik(x)))
}

# nolint end

refuse_to_standardize <- function() {
  bad_input("`standardize` is not offered for this fit.\nUse scale() in the formula.")
}

# NULL if there are no response residuals. Each row counts once, as it does for a glm().
root_mean_square_error <- function(fit) {
  errors <- if (is_regression(fit)) {
    tryCatch(response_residuals(fit), fisherlik_bad_input = function(e) NULL)
  }
  if (any(is.finite(errors))) sqrt(mean(errors^2, na.rm = TRUE))
}

freedom_for_parameters <- function(model, method = "analytical", ...) {
  insight::get_df(model, if (identical(method, "residual")) "residual" else "normal")
}

check_interval_method <- function(method, vcov) {
  method <- check_choice(method, "ci_method", c("profile", "wald", "normal"))
  check_needs(!is.null(vcov) && method == "profile", "vcov", "ci_method = \"wald\"")
  if (method == "normal") "wald" else method
}

with_component_column <- function(table, fit, exponentiate) {
  components <- unname(components_of(fit)[table$Parameter])
  if (any(components != "conditional")) {
    table$Component <- components
    # The main predictor's heading, such as "IRR", would stand over every component.
    raised <- isTRUE(exponentiate) ||
      identical(exponentiate, "nongaussian") && !insight::model_info(fit)$is_linear
    heading <- if (raised) "exp(Coefficient)" else "Coefficient"
    table <- structure(table, coefficient_name = heading, zi_coefficient_name = heading)
  }
  # A colon after a predictor's name is no interaction.
  plain <- table$Parameter[components != "conditional" | is_one_of(fit$family, "categorical")]
  labels <- labels_with_links(plain, fit)
  for (name in intersect(c("pretty_names", "pretty_labels"), names(attributes(table)))) {
    if (!is.null(names(attr(table, name)))) attr(table, name)[plain] <- labels
  }
  # modelsummary prints the names themselves, with no component.
  if (!is.null(frame_of_package("modelsummary"))) {
    table$Parameter <- labels_with_links(table$Parameter, fit)
  }
  table
}

# "sd:x" becomes "x [sd, log link]", which is true whether or not the number is exponentiated.
labels_with_links <- function(labels, fit) {
  for (name in names(fit[["predictors"]])) {
    if (component_of_predictor(fit, name) == "conditional") next
    own <- labels %in% fit$predictors[[name]]$names
    labels[own] <- sprintf(
      "%s [%s, %s link]", substring(labels[own], nchar(name) + 2), name,
      link_of_predictor(fit, name)
    )
  }
  labels
}

# Spreads and correlations keep their own scale, and have no Wald test.
with_spread_rows <- function(table, fit, spreads, levels, method) {
  fixed <- nrow(table)
  table <- with_table_rows(table, c(seq_len(fixed), rep(NA, length(spreads))))
  added <- fixed + seq_along(spreads)
  table$Parameter[added] <- spreads
  table$Coefficient[added] <- fit$coefficients[spreads]
  table$SE[added] <- fit$std_error[match(spreads, names(fit$coefficients))]
  for (level in if (length(spreads)) levels) {
    columns <- paste0(c("CI_low", "CI_high"), if (length(levels) > 1) paste0("_", level))
    limits <- confint(fit, spreads, level, check_interval_method(method, NULL))
    for (k in 1:2) table[[columns[k]]][added] <- limits[, k]
  }
  if ("CI" %in% names(table) && length(levels) == 1) table$CI <- rep(levels, nrow(table))
  if ("Component" %in% names(table)) table$Component[added] <- "conditional"
  table$Effects <- rep(c("fixed", "random"), c(fixed, length(spreads)))
  table
}

# Indexing a data frame would lose the attributes by which parameters prints it.
with_table_rows <- function(table, rows) {
  columns <- lapply(table, `[`, rows)
  attributes(columns) <- replace(attributes(table), "row.names", list(seq_along(columns[[1]])))
  columns
}
