# The numbers that a printout shows.

#' @rdname fit-methods
#' @export
summary.fisherlik_fit <- function(object, level = 0.95, ...) {
  check_dots_empty(...)
  check_fit(object, "object")
  method <- if (slow_to_profile(object)) "wald" else default_method(object)
  table <- estimate_table(object, level, method)
  if (is_regression(object)) table <- with_wald_tests(table, object)
  structure(
    list(
      title = fit_title(object), data_note = data_note(object), fixed = all_fixed(object),
      status = object$status, formulas = formula_lines(object),
      aliased = names(which(c(object$aliased, FALSE))),
      coefficients = structure(with_aliased(table, object), reasons = attr(table, "reasons")),
      constants = constant_parameters(table, object),
      level = level, method = method, adjusted = is_sampled(object),
      correlation = with_parameter_names(object$correlation, object),
      loglik = if (!is_sampled(object)) logLik(object),
      maxima = object$maxima,
      derivatives = derivatives_note(object$likelihood), reml = is_restricted(object),
      integration = integration_note(object), crowding = crowding_note(object),
      comb = comb_note(object)
    ),
    class = "fisherlik_summary"
  )
}

# A printout may cost about as much as a few fits, or else take no time that would be noticed. A fit
# takes some ten passes over the rows, and each coefficient's profile some twenty.
slow_to_profile <- function(fit) UseMethod("slow_to_profile", kind(fit))

#' @export
slow_to_profile.fisherlik_sample <- function(fit) !is.null(fit[["source"]])

#' @export
slow_to_profile.fisherlik_written <- function(fit) {
  size <- length(fit$point)
  if (is.null(fit$likelihood$untraced)) {
    return(size > 20 || isTRUE(2 * size * fit$seconds_for_limit > 2))
  }
  # Only a call can say how long the function takes.
  started <- Sys.time()
  terms_or_nan(fit$likelihood, fit$coefficients, often = TRUE)
  size > 5 || 60 * size^2 * (size + 1) * difftime(Sys.time(), started, units = "secs") > 5
}

#' @export
slow_to_profile.fisherlik_regression <- function(fit) {
  size <- length(fit$point)
  creased <- fit$status == "nonregular" || facts_of(fit$family)$components > 1
  passes <- 20 * size * if (creased) 50 else if (isTRUE(fit$firth)) size else 1
  !is.null(fit[["source"]]) || passes * (nrow(fit$model) + 5 * size) * (size^2 + 300) > 4e9
}

#' @export
slow_to_profile.fisherlik_mixed <- function(fit) {
  size <- length(fit$point)
  widths <- vapply(fit$effect_values, ncol, 0)
  serial <- any(vapply(fit$random, `[[`, "", "kind") == "ar1")
  each <- switch(fit$integration,
    quadrature = 20^sum(widths), none = 0.1,
    size * (10 + sum(widths)^2 / 10) * if (fit$integration == "laplace" || serial) 5 else 1
  )
  dear <- if (length(fit$predictors) > 2 || is.list(fit$family)) 5 else 1
  checks <- max(1, length(fit$spread_names)^2 / 4)
  NextMethod() || nrow(fit$model) * each * size * dear * checks > 2e5
}

# A printout shows NA for an interval that cannot be had, and the reason under the table.
estimate_table <- function(object, level, method, parm = seq_along(object$coefficients)) {
  level <- check_level(level)
  attempt <- function(j) {
    tryCatch(
      if (inherits(object, "fisherlik_fit")) {
        limits_of(object, j, level, method)
      } else {
        confint(object, j, level, method)
      },
      fisherlik_error = conditionMessage
    )
  }
  limits <- if (length(parm)) list(attempt(parm)) else list(matrix(0, 0, 2))
  if (is.character(limits[[1]]) && length(parm) > 1) limits <- lapply(parm, attempt)
  failed <- vapply(limits, is.character, NA)
  table <- cbind(
    object$coefficients[parm], object$std_error[parm],
    unname(do.call(rbind, replace(limits, failed, list(c(NA, NA)))))
  )
  colnames(table) <- c("estimate", "std_error", "lower", "upper")
  structure(table, reasons = unlist(limits[failed]))
}

# A spread is on its edge at 0, where Wald's test does not hold.
wald_statistics <- function(estimates, errors, fit) {
  replace(estimates / errors, spread_kinds(fit, names(estimates)) == 1, NA)
}

with_wald_tests <- function(table, fit) {
  z <- wald_statistics(fit$coefficients, table[, "std_error"], fit)
  structure(
    cbind(table, z = z, p_value = 2 * stats::pnorm(-abs(z))),
    reasons = attr(table, "reasons")
  )
}

# The rows of `table` that are a whole predictor other than the main one, on their parameters' own
# scale. NULL if there are none.
constant_parameters <- function(table, fit) {
  if (!is_regression(fit) || has_levels(fit)) {
    return(NULL)
  }
  links <- stats::setNames(facts_of(fit$family)$links, names(fit$predictors))[-1]
  is_constant <- function(name) {
    paste0(name, ":(Intercept)") %in% rownames(table) && !has_own_terms(name, fit) &&
      is.null(attr(fit$predictors[[name]]$terms, "offset")) &&
      !name %in% facts_of(fit$family)$like_main && links[[name]] %in% names(inverse_links)
  }
  do.call(rbind, lapply(stats::setNames(nm = Filter(is_constant, names(links))), function(name) {
    row <- table[paste0(name, ":(Intercept)"), 1:4]
    slope <- link_slope(links[[name]], row[["estimate"]])
    replace(inverse_links[[links[[name]]]](row), "std_error", slope * row[["std_error"]])
  }))
}

# make.link()'s own stop short of the ends, where a boundary fit is.
inverse_links <- list(
  log = exp, logit = stats::plogis, "logit(x - 1)" = function(eta) 1 + stats::plogis(eta)
)
