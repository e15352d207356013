# Simultaneous tests by multcomp.

# nolint start: object_name_linter.

# mcp() makes a column for each of the main predictor's coefficients, and the user's own matrix may
# have one for each of coef(). The generic is not told which, so that is read from glht()'s frame.
#' @exportS3Method multcomp::modelparm
modelparm.fisherlik_fit <- function(model, coef. = NULL, vcov. = NULL, df = NULL, ...) {
  if (!is.null(df) && (!is_number(df) || df < 0)) {
    bad_input("`df` must be 0 or more, not ", described(df), ".\nLeave it out for Normal tests.")
  }
  estimates <- if (is.function(coef.)) coef.(model) else or_else(coef., coef(model))
  if (is.null(names(estimates)) || !all(names(estimates) %in% names(coef(model)))) {
    bad_input("`coef.` must give values named as in coef().\nLeave it out to use them all.")
  }
  covariance <- with_aliased(given_covariance(vcov., model, "vcov.", ...), model, square = TRUE)
  covered <- names(which(!is.na(diag(covariance))))
  labels <- names(estimates)
  if (is.null(coef.)) {
    caller <- parent.frame()
    weights <- tryCatch(get("linfct", caller, inherits = FALSE), error = function(e) NULL)
    labels <- columns_of_hypotheses(weights, model, setdiff(covered, model[["spread_names"]]))
  }
  estimable <- labels %in% covered
  kept <- labels[estimable]
  structure(class = "modelparm", list(
    coef = estimates[kept], vcov = covariance[kept, kept, drop = FALSE], df = or_else(df, 0),
    estimable = estimable
  ))
}

# nolint end

# The coefficients that a matrix's columns stand for. With no matrix, they are the `usual` ones.
columns_of_hypotheses <- function(weights, fit, usual) {
  all <- names(coef(fit))
  if (!is.matrix(weights) || identical(unname(weights), diag(length(usual))) &&
        identical(rownames(weights), usual)) {
    return(usual)
  }
  if (!is.null(colnames(weights)) && all(colnames(weights) %in% all)) {
    return(colnames(weights))
  }
  main <- fit[["predictors"]][[1]]$names
  if (is_one_of(fit$family, "categorical") && ncol(weights) == length(main)) {
    bad_input(
      "`linfct` has columns for one level of the response, and each level has its own ",
      "coefficients.\nWrite the hypotheses with the names in coef()."
    )
  }
  or_else(Find(function(labels) length(labels) == ncol(weights), list(all, main)), usual)
}
