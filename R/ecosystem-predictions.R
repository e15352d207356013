# Predictions with limits, in the tables of ggeffects and of insight's get_predicted().

# The random terms whose groups are not among these variables.
terms_without_groups <- function(fit, variables) {
  Filter(function(k) {
    !all(unlist(lapply(fit$random[[k]]$groups, all.vars)) %in% variables)
  }, random_places(fit))
}

# The predictor whose inverse link a prediction is, or NULL.
sole_predictor <- function(fit, type) {
  family <- facts_of(fit$family)
  if (type == "link" || (type == "response" && family$mean_is_main)) type <- family$predictors[1]
  alone <- family$predictors[family$links != "log(x / last)"]
  if (type %in% alone && !has_levels(fit)) type
}

# A row for each of `data`, and for each level of a factor. With no `level` the limits are NA.
limits_asked <- function(fit, data, type, level, interval, method, covariance, ...) {
  if (is.null(level)) {
    values <- predict(fit, data, type, ...)
    found <- if (is.matrix(values)) asplit(values, 2) else list(values)
    found <- lapply(found, function(x) cbind(x, NA, NA, NA))
  } else if (!is.null(covariance)) {
    check_needs(interval != "confidence" || method != "wald", "vcov", "Wald's confidence interval")
    found <- list(limits_from_covariance(fit, data, type, level, covariance, ...))
  } else {
    found <- do.call(predict, c(
      list(fit, data, type, interval = interval, level = level, se.fit = TRUE, ...),
      if (interval == "confidence") list(method = method)
    ))
    found <- if (is.list(found$fit)) {
      Map(cbind, found$fit, asplit(found$se.fit, 2))
    } else {
      list(cbind(found$fit, found$se.fit))
    }
  }
  values <- do.call(rbind, found)
  table <- data.frame(Row = seq_len(nrow(found[[1]])), unname(values))
  names(table)[-1] <- c("Predicted", "CI_low", "CI_high", "SE")
  if (length(found) > 1) table$Response <- rep(names(found), each = nrow(found[[1]]))
  table
}

limits_from_covariance <- function(fit, data, type, level, covariance, ...) {
  name <- sole_predictor(fit, type)
  if (is.null(name) || length(terms_used(fit, name))) {
    bad_input(
      "`vcov` can be used only for a prediction from one predictor's fixed terms.\n",
      "Use marginaleffects::predictions()."
    )
  }
  check_finite_fit(fit, "`vcov`", fit$predictors[[name]]$names)
  formula <- rows_given(fit, data, name)$formulas[[name]]
  kept <- !fit$aliased[formula$names]
  x <- formula$x[, kept, drop = FALSE]
  errors <- sqrt(rowSums(x %*% covariance[formula$names[kept], formula$names[kept]] * x))
  link <- link_functions(if (type == "link") "identity" else link_of_predictor(fit, name))
  estimates <- predict(fit, data, type, ...)
  eta <- link$linkfun(estimates)
  reach <- stats::qnorm((1 + check_level(level)) / 2) * errors
  ends <- list(link$linkinv(eta - reach), link$linkinv(eta + reach))
  cbind(estimates, do.call(pmin, ends), do.call(pmax, ends), errors * abs(link$mu.eta(eta)))
}

as_predicted <- function(table, data, predict) {
  keys <- if (!is.null(table$Response)) c("Row", "Response")
  values <- if (is.null(keys)) table$Predicted else table[c(keys, "Predicted")]
  structure(
    values, class = c("get_predicted", class(values)), data = data, predict = predict,
    ci_data = if (!all(is.na(table$SE))) table[c(keys, "SE", "CI_low", "CI_high")]
  )
}

# For a tool that would hide a prediction of NA. `row` is a data frame with one such row.
refuse_unpredictable <- function(fit, row) {
  values <- vapply(utils::head(as.list(row), 8), function(x) toString(format(x, digits = 4)), "")
  aliased <- names(which(fit$aliased))
  bad_input(
    "the fit has no prediction", if (length(values)) " at ",
    toString(sprintf("%s = %s", names(values), values)), if (length(aliased)) {
      paste0(
        ", since the data cannot estimate ", backticked(utils::head(aliased, 5)), ".\n",
        "Leave that term out of the formula, or ask only for combinations that the data have."
      )
    } else {
      paste0(
        ": its mean may not exist, or a term may be undefined there.\n",
        "Ask for other rows, or use predict(type = \"quantile\")."
      )
    }
  )
}
