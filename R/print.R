#' @rdname fit-methods
#' @export
print.fisherlik_fit <- function(x, level = 0.95, ...) {
  print_fit(summary(x, level = level), brief = TRUE)
  invisible(x)
}

#' @rdname fit-methods
#' @export
summary.fisherlik_fit <- function(object, level = 0.95, ...) {
  check_fit(object, "object")
  method <- default_method(object)
  structure(
    list(
      title = fit_title(object), data_note = data_note(object), fixed = object$fixed,
      status = object$status,
      coefficients = estimate_table(object, level, method), level = level, method = method,
      correlation = with_parameter_names(object$correlation, object), loglik = logLik(object),
      maxima = object$maxima,
      derivatives = derivatives_note(object$likelihood)
    ),
    class = "fisherlik_summary"
  )
}

#' @export
print.fisherlik_summary <- function(x, ...) {
  print_fit(x, brief = FALSE)
  invisible(x)
}

fit_title <- function(fit) {
  title <- if (is.null(fit$family)) "Log-likelihood" else family_table()[[fit$family]]$title
  paste(
    c(title, "fit", if (!is.na(fit$nobs)) c("to", counted(fit$nobs, "observation"))), collapse = " "
  )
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
  x <- fit$data$x
  notes <- NULL
  if (inherits(x, "Surv")) {
    rows <- rows_of(fit)
    notes <- c(
      paste(format_count(sum(rows$weights[unclass(rows$x)[, ncol(x)] != 1])), "censored"),
      if (attr(x, "type") == "counting") "with late entry"
    )
  }
  if (!is.null(fit$data$truncation)) {
    notes <- c(notes, sprintf("truncated to (%.7g, %.7g]", window_of(fit)[1], window_of(fit)[2]))
  }
  if (length(notes)) paste0("(", toString(notes), ")")
}

# A printout shows NA for an interval that cannot be had, and the reason under the table.
estimate_table <- function(object, level, method) {
  level <- check_level(level)
  limits <- lapply(seq_along(object$coefficients), function(j) {
    tryCatch(confint(object, j, level = level, method = method), fisherlik_error = conditionMessage)
  })
  failed <- vapply(limits, is.character, NA)
  table <- cbind(
    object$coefficients, object$std_error,
    t(vapply(replace(limits, failed, list(c(NA, NA))), c, c(0, 0)))
  )
  colnames(table) <- c("estimate", "std_error", "lower", "upper")
  structure(table, reasons = unlist(limits[failed]))
}

estimate_headings <- function(level, method) {
  c("estimate", "std. error", paste(format_percent(level), method, "interval"))
}

print_fit <- function(x, brief) {
  cat(x$title, if (length(x$fixed)) paste0(", with ", format_values(x$fixed, 7)), "\n", sep = "")
  writeLines(c(x$data_note, ""))
  if (nrow(x$coefficients)) {
    print_estimates(x$coefficients, estimate_headings(x$level, x$method))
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
  }
  if (!brief && sum(!is.na(diag(x$correlation))) > 1) {
    cat("\nCorrelation of the estimates:\n")
    print(round(x$correlation, 3))
  }
}

status_note <- function(x) {
  uncovered <- backticked(rownames(x$coefficients)[is.na(x$coefficients[, "std_error"])])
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
