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
  if (is_regression(object)) table <- with_wald_tests(table)
  structure(
    list(
      title = fit_title(object), data_note = data_note(object), fixed = object$fixed,
      status = object$status, formulas = formula_lines(object),
      aliased = names(which(c(object$aliased, FALSE))),
      coefficients = structure(with_aliased(table, object), reasons = attr(table, "reasons")),
      level = level, method = method,
      correlation = with_parameter_names(object$correlation, object), loglik = logLik(object),
      maxima = object$maxima,
      derivatives = derivatives_note(object$likelihood)
    ),
    class = "fisherlik_summary"
  )
}

# A printout may cost about as much as a few fits, or else take no time that would be noticed. A fit
# takes some ten passes over the rows, and each coefficient's profile some twenty.
slow_to_profile <- function(fit) {
  size <- length(fit$point)
  if (!is.null(fit$likelihood)) {
    return(size > if (is.null(fit$likelihood$untraced)) 20 else 5)
  }
  dearer <- if (identical(fit$family, "laplace")) 50 else if (isTRUE(fit$firth)) size else 1
  passes <- 20 * size * dearer
  !is.null(fit[["source"]]) || is_regression(fit) &&
    passes * (nrow(fit$model) + 5 * size) * (size^2 + 300) > 4e9
}

with_wald_tests <- function(table) {
  z <- table[, "estimate"] / table[, "std_error"]
  structure(
    cbind(table, z = z, p_value = 2 * stats::pnorm(-abs(z))),
    reasons = attr(table, "reasons")
  )
}

# Such as "log(sd) ~ group". A predictor with nothing in it is left out.
formula_lines <- function(fit) {
  if (!is_regression(fit)) {
    return(NULL)
  }
  links <- family_table()[[fit$family]]$links
  names <- names(fit$predictors)
  left <- ifelse(links == "identity", names, paste0(links, "(", names, ")"))
  right <- vapply(fit$predictors, function(one) deparse1(one$terms[[length(one$terms)]]), "")
  paste(left, "~", right)[!names %in% names(fit$fixed) | seq_along(names) == 1]
}

#' @export
print.fisherlik_summary <- function(x, ...) {
  check_dots_empty(...)
  print_fit(x, brief = FALSE)
  invisible(x)
}

fit_title <- function(fit) {
  title <- if (is.null(fit$family)) "Log-likelihood" else family_table()[[fit$family]]$title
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
    notes <- c(
      paste(format_count(sum(rows$weights[unclass(rows$x)[, ncol(x)] != 1])), "censored"),
      if (attr(x, "type") == "counting") "with late entry"
    )
  }
  if (any(is.finite(window_of(fit)))) {
    notes <- c(notes, sprintf("truncated to (%.7g, %.7g]", window_of(fit)[1], window_of(fit)[2]))
  }
  dropped <- or_else(fit$dropped, length(fit$na.action))
  notes <- c(
    notes, if (dropped > 0) paste(counted(dropped, "row"), "left out for NA"),
    if (isTRUE(fit$firth)) "with Firth's penalty"
  )
  if (length(notes)) paste0("(", toString(notes), ")")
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

estimate_headings <- function(level, method) {
  c("estimate", "std. error", paste(format_percent(level), sub("wald", "Wald", method), "interval"))
}

print_fit <- function(x, brief) {
  cat(x$title, if (length(x$fixed)) paste0(", with ", format_values(x$fixed, 7)), "\n", sep = "")
  writeLines(c(x$data_note, strwrap(x$formulas, exdent = 4), ""))
  if (nrow(x$coefficients)) {
    tests <- if (!brief && ncol(x$coefficients) > 4) x$coefficients[, "p_value"]
    print_estimates(
      x$coefficients, estimate_headings(x$level, x$method),
      "Wald p" = if (length(tests)) vapply(tests, format.pval, "", digits = 2)
    )
    if (length(x$aliased)) {
      writeLines(strwrap(paste("NA: the other columns reproduce", backticked(x$aliased))))
    }
    cat("\n")
  }
  criteria <- c(
    "log-likelihood" = x$loglik, AIC = stats::AIC(x$loglik), BIC = if (!brief) stats::BIC(x$loglik)
  )
  cat(toString(paste(names(criteria), sprintf("%.2f", criteria))), "\n", sep = "")
  if (!brief || x$status != "interior") writeLines(strwrap(status_note(x)))
  if (!brief) writeLines(strwrap(x$derivatives))
  if (NROW(x$maxima) > 1) {
    cat("\nThe search found ", nrow(x$maxima), " distinct maxima:\n", sep = "")
    print(utils::head(x$maxima, 10), digits = 5)
    drops <- 2 * (x$maxima$loglik[1] - x$maxima$loglik)
    if (x$method == "profile" && any(drops > 1e-5 & drops < stats::qchisq(x$level, 1))) {
      cat("The data do not reject the next of them, so the intervals span it too.\n")
    }
  }
  if (!brief && is.null(x$formulas) && sum(!is.na(diag(x$correlation))) > 1) {
    cat("\nCorrelation of the estimates:\n")
    print(round(x$correlation, 3))
  }
}

status_note <- function(x) {
  uncovered <- rownames(x$coefficients)[is.na(x$coefficients[, "std_error"])]
  uncovered <- backticked(setdiff(uncovered, x$aliased))
  switch(x$status,
    interior = "The maximum is interior: the score is zero and the information positive definite.",
    boundary = paste0(
      "The maximum is on the boundary, so there is no standard error for ", uncovered, "."
    ),
    nonregular = paste0(
      "The model is not regular, so there is no standard error for ", uncovered, "."
    )
  )
}
