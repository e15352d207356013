#' @rdname fit-methods
#' @export
print.fisherlik_fit <- function(x, level = 0.95, ...) {
  check_dots_empty(...)
  print_fit(summary(x, level = level), brief = TRUE)
  invisible(x)
}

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
      integration = integration_note(object), crowding = crowding_note(object)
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

# Such as "log(sd) ~ group". A predictor with nothing in it is left out.
formula_lines <- function(fit) {
  if (!is_regression(fit)) {
    return(NULL)
  }
  formulas <- or_else(fit[["formulas"]], lapply(fit$predictors, `[[`, "terms"))
  right <- vapply(formulas, function(one) deparse1(one[[length(one)]]), "")
  if (has_levels(fit)) {
    return(level_formula_lines(fit, right))
  }
  names <- names(fit$predictors)
  paste(left_sides(fit), "~", right)[!names %in% names(fit$fixed) | seq_along(names) == 1]
}

# Such as "log(sd)", for each predictor.
left_sides <- function(fit) {
  mapply(function(name, link) {
    switch(link,
      identity = name,
      "1/mu^2" = paste0("1 / ", name, "^2"),
      if (grepl("(x", link, fixed = TRUE)) {
        sub("(x", paste0("(", name), link, fixed = TRUE)
      } else {
        paste0(link, "(", name, ")")
      }
    )
  }, names(fit$predictors), facts_of(fit$family)$links)
}

#' @export
print.fisherlik_summary <- function(x, ...) {
  check_dots_empty(...)
  print_fit(x, brief = FALSE)
  invisible(x)
}

fit_title <- function(fit) {
  if (has_threshold(fit)) {
    return(threshold_title(fit))
  }
  title <- if (is_written(fit)) "Log-likelihood" else facts_of(fit$family)$title
  what <- if (is_regression(fit)) {
    c("regression of", deparse1(fit$terms[[2]]), "in")
  } else {
    c("fit", "to")
  }
  size <- if (is.na(fit$nobs)) "fit" else c(what, counted(fit$nobs, "observation"))
  paste(c(title, size), collapse = " ")
}

derivatives_note <- function(likelihood) {
  if (is.null(likelihood)) {
    NULL
  } else if (is.null(likelihood$untraced)) {
    "Derivatives are exact, from a record of the function."
  } else {
    paste0(
      "Derivatives are finite differences. The function was not traced: ", likelihood$untraced, "."
    )
  }
}

data_note <- function(fit) {
  x <- response_in(fit)
  notes <- NULL
  if (inherits(x, "Surv") && NROW(x) > 0) {
    rows <- rows_of(fit)
    counts <- if (is_sampled(fit)) sign(rows$weights) else rows$weights
    notes <- c(
      paste(format_count(sum(counts[unclass(rows$x)[, ncol(x)] != 1])), "censored"),
      if (attr(x, "type") == "counting") "with late entry"
    )
  }
  if (any(is.finite(window_of(fit)))) {
    notes <- c(notes, paste("truncated to", window_label(fit)))
  }
  dropped <- or_else(fit$dropped, length(fit$na.action))
  notes <- c(
    if (has_threshold(fit)) paste("of", counted(rows_behind(fit), "observation")),
    group_counts(fit), notes, if (dropped > 0) paste(counted(dropped, "row"), "left out for NA"),
    if (isTRUE(fit$firth)) "with Firth's penalty",
    if (is_sampled(fit)) "with sampling weights and sandwich errors"
  )
  if (length(notes)) paste0("(", toString(notes), ")")
}

window_label <- function(fit) {
  window <- window_of(fit)
  closed <- c(!is_discrete(facts_of(fit$family)), TRUE) & is.finite(window)
  sprintf(
    "%s%.7g, %.7g%s", c("(", "[")[1 + closed[1]], window[1], window[2], c(")", "]")[1 + closed[2]]
  )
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

method_label <- function(method, adjusted) {
  if (adjusted && method == "profile") "adjusted profile" else sub("wald", "Wald", method)
}

estimate_headings <- function(level, method, adjusted = FALSE) {
  interval <- paste(format_percent(level), method_label(method, adjusted), "interval")
  c("estimate", "std. error", interval)
}

print_fit <- function(x, brief) {
  cat(x$title, if (length(x$fixed)) paste0(", with ", format_values(x$fixed, 7)), "\n", sep = "")
  writeLines(c(x$data_note, strwrap(x$formulas, exdent = 4), ""))
  if (nrow(x$coefficients)) {
    tests <- if (!brief && ncol(x$coefficients) > 4) x$coefficients[, "p_value"]
    print_estimates(
      x$coefficients, estimate_headings(x$level, x$method, isTRUE(x$adjusted)),
      "Wald p" = if (length(tests)) vapply(tests, format.pval, "", digits = 2)
    )
    if (length(x$aliased)) {
      writeLines(strwrap(paste("NA: the other columns reproduce", backticked(x$aliased))))
    }
    print_constants(x)
    cat("\n")
  }
  writeLines(paste0(if (isTRUE(x$reml)) "restricted ", criteria_line(x$loglik, brief)))
  writeLines(strwrap(c(x$integration, x$crowding)))
  if (!brief || x$status != "interior") writeLines(strwrap(status_note(x)))
  if (!brief) writeLines(strwrap(x$derivatives))
  if (NROW(x$maxima) > 1) print_maxima(x)
  if (!brief && is.null(x$formulas) && sum(!is.na(diag(x$correlation))) > 1) {
    cat("\nCorrelation of the estimates:\n")
    print(round(x$correlation, 3))
  }
}

print_constants <- function(x) {
  if (!is.null(x$constants)) {
    cat("\nWithout the link:\n")
    print_estimates(x$constants, estimate_headings(x$level, x$method, isTRUE(x$adjusted)))
  }
}

print_maxima <- function(x) {
  cat("\nThe search found ", nrow(x$maxima), " distinct maxima:\n", sep = "")
  print(utils::head(x$maxima, 10), digits = 5)
  drops <- 2 * (x$maxima$loglik[1] - x$maxima$loglik)
  if (x$method == "profile" && any(drops > 1e-5 & drops < stats::qchisq(x$level, 1))) {
    cat("The data do not reject the next of them, so the intervals span it too.\n")
  }
}

criteria_line <- function(loglik, brief) {
  if (is.null(loglik)) {
    return("Sampling weights give no log-likelihood or AIC.")
  }
  criteria <- c(
    "log-likelihood" = loglik, AIC = stats::AIC(loglik), BIC = if (!brief) stats::BIC(loglik)
  )
  toString(paste(names(criteria), sprintf("%.2f", criteria)))
}

status_note <- function(x) {
  uncovered <- rownames(x$coefficients)[is.na(x$coefficients[, "std_error"])]
  free <- setdiff(rownames(x$coefficients)[is.na(x$coefficients[, "estimate"])], x$aliased)
  uncovered <- backticked(setdiff(uncovered, x$aliased))
  switch(x$status,
    interior = "The maximum is interior: the score is zero and the information positive definite.",
    boundary = paste0(
      "The maximum is on the boundary",
      if (nzchar(sub("``", "", uncovered))) paste(", so there is no standard error for", uncovered),
      ".",
      if (length(free)) paste0(" In that limit any value of ", backticked(free), " fits as well.")
    ),
    nonregular = paste0(
      "The model is not regular, so there is no standard error for ", uncovered, "."
    )
  )
}
