# Which of a mixture's components each value came from.

#' @rdname predict.fisherlik_regression
#' @export
predict.fisherlik_fit <- function(object, newdata = NULL, type = "membership", ...) {
  if (is_written(object) || facts_of(object$family)$components == 1) {
    bad_input(
      "`object` has no predictors.\nUse quantile() or simulate(), or fit the formula y ~ 1."
    )
  }
  check_dots_empty(...)
  check_choice(type, "type", "membership")
  memberships(object, newdata)
}

# The chance that each value came from each of a mixture's components.
memberships <- function(fit, newdata) {
  family <- facts_of(fit$family)
  data <- if (is.null(newdata)) {
    observations_in(check_not_tabulated(fit))
  } else if (is_regression(fit)) {
    y <- blaming(
      variable_in(fit$terms[[2]], fit, newdata),
      "a membership needs the response in `newdata`", "Add it, or predict a weight."
    )
    list(x = as_values(if (NCOL(y) == 2 && !inherits(y, "Surv")) y[, 1] else y, "newdata", family))
  } else {
    list(x = as_values(newdata, "newdata", family))
  }
  chances <- core_memberships(members_of(fit, newdata), data)
  labels <- row.names(if (is.null(newdata)) fit$model else if (is_regression(fit)) newdata)
  dimnames(chances) <- list(labels, paste0("component", seq_len(ncol(chances))))
  stats::napredict(if (is.null(newdata)) fit$na.action, chances)
}
