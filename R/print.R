#' @rdname fit-methods
#' @export
print.fisherlik_fit <- function(x, level = 0.95, ...) {
  check_dots_empty(...)
  print_fit(summary(x, level = level), brief = TRUE)
  invisible(x)
}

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
    writeLines(strwrap(wald_note(x)))
    print_constants(x)
    cat("\n")
  }
  writeLines(paste0(if (isTRUE(x$reml)) "restricted ", criteria_line(x$loglik, brief)))
  writeLines(strwrap(c(x$integration, x$crowding, x$comb)))
  if (!brief || x$status != "interior") writeLines(strwrap(status_note(x)))
  if (!brief) writeLines(strwrap(x$derivatives))
  if (NROW(x$maxima) > 1) print_maxima(x)
  if (!brief && is.null(x$formulas) && sum(!is.na(diag(x$correlation))) > 1) {
    cat("\nCorrelation of the estimates:\n")
    print(round(x$correlation, 3))
  }
}

wald_note <- function(x) {
  lacking <- !is.na(x$coefficients[, "estimate"]) & is.na(x$coefficients[, "std_error"])
  if (x$method == "wald" && any(lacking)) {
    paste0(
      "NA: a Wald interval needs a standard error. Use confint() for the profile interval of ",
      backticked(rownames(x$coefficients)[lacking]), "."
    )
  }
}

# Chance peaks were seen at powers up to about this.
sharp_power <- 1.05

comb_note <- function(fit) {
  if (is_written(fit) || !is_one_of(fit$family, "tweedie")) {
    return(NULL)
  }
  power <- c(fit$coefficients["power"], 1 + stats::plogis(fit$coefficients["power:(Intercept)"]))
  if (any(power < sharp_power, na.rm = TRUE)) {
    paste(
      "With `power` so near 1 the law is a comb of spikes, which can suit a few values by chance.",
      "Unless the values are counts of nearly equal amounts, give `power` in `fixed`."
    )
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

# Such as "18 levels of Subject".
group_counts <- function(fit) {
  unique(vapply(grouped_terms(fit), function(term) {
    paste0(
      counted(length(term$levels), "level"), " of ", term$group,
      if (is.numeric(term$times) && diff(term$times)[1] > 1) {
        paste(
          " with", deparse1(term$variables[[1]]), "in steps of", format_count(diff(term$times)[1])
        )
      }
    )
  }, ""))
}

integration_note <- function(fit) {
  if (is_latent(fit)) {
    return(latent_note(fit))
  }
  if (length(fit[["random"]]) == 0) {
    return(NULL)
  }
  switch(fit$integration,
    exact = NULL,
    none = paste0("The levels of `", fit$random[[1]]$group, "` are absorbed: see fixef()."),
    quadrature = "The effects are integrated out by adaptive quadrature.",
    laplace = laplace_note(fit)
  )
}

laplace_note <- function(fit, errors = core_laplace_error(fit)) {
  errors <- abs(errors)
  errors[is.na(fit$std_error)] <- NA
  worst <- which.max(errors)
  paste0(
    "The likelihood is Laplace's approximation. ",
    if (length(worst) == 0) {
      "Its error could not be estimated."
    } else if (errors[worst] > 1) {
      # The estimate is the first term of a series, which says no more once it is large.
      paste0("It is poor here, so the estimates may be far off.", way_to_exact(fit))
    } else if (errors[worst] < 0.01) {
      "Its error is estimated at under 0.01 standard errors."
    } else {
      paste0(
        "Its error is estimated at up to ", format(errors[worst], digits = 2),
        " standard errors, in `", names(fit$coefficients)[worst], "`."
      )
    }
  )
}

# What stands between a fit and the likelihood itself.
way_to_exact <- function(fit) {
  if (is_latent(fit)) {
    return(" See help(\"latent-variables\") for when the likelihood itself can be had.")
  }
  steps <- c(
    if (isTRUE(fit$force_laplace)) "integration = \"auto\"",
    if (is_restricted(fit)) "reml = FALSE",
    if (length(grouped_terms(fit)) < length(fit$random)) "splines::ns() in place of s()",
    if (!has_small_blocks(fit)) "one grouping factor, with up to three effects and no ar1()"
  )
  if (length(steps)) {
    paste0(" For the likelihood itself, use ", paste(steps, collapse = ", and "), ".")
  }
}

# Whether quadrature could take the grouped terms.
has_small_blocks <- function(fit) {
  terms <- Filter(function(term) term$kind != "smooth", fitted_effect_rows(fit, fit$model))
  groups <- unique(lapply(terms, function(term) match(term$level, term$level)))
  width <- sum(vapply(terms, function(term) ncol(term$z), 0))
  within <- function(inner, outer) identical(outer[inner], outer)
  nested <- length(groups) == 2 && (do.call(within, groups) || do.call(within, rev(groups)))
  !"ar1" %in% lapply(terms, `[[`, "kind") &&
    (length(groups) <= 1 && width <= 3 || nested && width == 2)
}
