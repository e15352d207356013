#' Estimate functions of the parameters
#'
#' The maximum likelihood estimate of a function is that function of the estimates. Its standard
#' error comes from the delta method, with numerical derivatives.
#'
#' An interval for a function of one parameter is the image of that parameter's interval. For a
#' function of several, the likelihood is profiled along the function itself. Wald intervals are
#' symmetric on the function's own scale.
#'
#' @param _data A fit from [fit_mle()].
#' @param ... In `transform()`, named expressions in the parameters, each giving one number. In
#'   `confint()`, arguments for [bootstrap_mle()].
#' @param object,x The result of `transform()`.
#' @inheritParams confint.fisherlik_fit
#' @return A `fisherlik_transform`, which has `coef()`, `vcov()`, `confint()` and `print()` methods.
#' @references Zehna, P. W. (1966) Invariance of maximum likelihood estimators. *Annals of
#'   Mathematical Statistics* 37, 744.
#' @examples
#' transform(bernoulli_mle(830, 921), eta = logit(theta), odds = theta / (1 - theta))
#' confint(transform(fit_mle(precip, "gamma"), mean = shape / rate))
#' @export
transform.fisherlik_fit <- function(`_data`, ...) { # nolint: object_name_linter.
  fit <- check_fit(`_data`, "_data")
  expressions <- eval(substitute(alist(...)))
  if (length(expressions) == 0) {
    bad_input("there is nothing to estimate.\nName a function, like transform(fit, a = log(b)).")
  }
  labels <- names_or(expressions, vapply(expressions, deparse1, ""))
  quantities <- Map(new_quantity, expressions, labels, list(fit), list(parent.frame()))
  new_transform(fit, stats::setNames(quantities, labels))
}

# The expression's other variables are copied, so that changing them later does not change it.
new_quantity <- function(expression, label, fit, caller) {
  parameters <- names(fit$coefficients)
  vectors <- fit$likelihood$positions
  vectors <- vectors[names(vectors) %in% setdiff(all.vars(expression), parameters)]
  others <- setdiff(all.vars(expression), c(parameters, names(vectors), names(all_fixed(fit))))
  others <- others[vapply(others, exists, NA, envir = caller)]
  outside <- mget(others, caller, inherits = TRUE)
  uses <- sort(
    union(
      which(parameters %in% all.vars(expression)), unlist(estimated_positions(fit)[names(vectors)])
    )
  )
  holds_estimates <- function(x) inherits(x, "fisherlik_fit") || identical(x, coef(fit))
  culprit <- if (length(uses)) Filter(holds_estimates, outside) else outside
  if (length(culprit)) {
    bad_input(
      "`", label, "` would take `", names(culprit)[1], "` as a known constant, and so have too ",
      "small an error.\n", parameter_advice(fit)
    )
  }
  list(
    label = label, expression = expression, uses = uses, vectors = vectors,
    scope = list2env(c(outside, as.list(all_fixed(fit))), parent = caller)
  )
}

parameter_advice <- function(fit) {
  names <- names(fit$coefficients)
  paste0(
    "Write it as a function of ", backticked(names),
    if (any(names != make.names(names))) ", keeping the backticks", "."
  )
}

# The quantity as a function of the values of the parameters that it uses.
quantity_function <- function(quantity, fit) {
  parameters <- names(fit$coefficients)[quantity$uses]
  function(values) {
    names(values) <- parameters
    if (!is.null(quantity$probability)) {
      return(core_quantile(member_of(fit, values), quantity$probability, window_for(quantity)))
    }
    all <- replace(c(fit$coefficients, fit$likelihood$held), quantity$uses, values)
    vectors <- lapply(quantity$vectors, function(at) replace(at, TRUE, all[at]))
    value <- eval(quantity$expression, c(as.list(values), vectors), quantity$scope)
    if (!is.numeric(value) || length(value) != 1) {
      stop("it gives ", described(value), ", not one number", call. = FALSE)
    }
    as.double(value)
  }
}

# Nearby parameter values may be outside the function's domain, which is no fault of the user's.
nan_on_error <- function(value_at) {
  function(values) tryCatch(value_at(values), error = function(e) NaN)
}

quantity_estimate <- function(quantity, fit) {
  complain <- function(cause) {
    bad_input(
      "`", quantity$label, "` cannot be computed at the estimates: ", cause, ".\n",
      parameter_advice(fit)
    )
  }
  value <- tryCatch(
    suppressWarnings(quantity_function(quantity, fit)(fit$coefficients[quantity$uses])),
    error = function(e) complain(conditionMessage(e))
  )
  if (is.na(value)) check_finite_fit(
    fit, paste0("`", quantity$label, "`"), names(fit$coefficients)[quantity$uses]
  )
  if (is.na(value)) complain(paste("it is", value))
  value
}

# The delta method's error, as a combination of independent standard Normal variables. The last
# entry is NA if the method does not apply.
quantity_error <- function(quantity, fit) {
  smooth <- !anyNA(fit$std_error[quantity$uses])
  if (is.null(quantity$probability)) {
    value_at <- nan_on_error(quantity_function(quantity, fit))
    error <- suppressWarnings(core_function_error(fit, value_at, quantity$uses))
  } else {
    smooth <- smooth && !is_discrete(facts_of(fit$family))
    error <- if (smooth) core_quantile_error(fit, quantity$probability, window_for(quantity))
  }
  c(error, if (smooth) 0 else NA)
}

new_transform <- function(fit, quantities) {
  estimates <- vapply(quantities, quantity_estimate, 0, fit = fit)
  errors <- do.call(rbind, lapply(quantities, quantity_error, fit = fit))
  sizes <- pmax(apply(abs(errors), 1, max), .Machine$double.xmin)
  std_error <- unname(sizes * sqrt(rowSums((errors / sizes)^2)))
  structure(
    list(
      fit = fit, quantities = quantities, coefficients = estimates, std_error = std_error,
      correlation = tcrossprod(errors / pmax(std_error, .Machine$double.xmin))
    ),
    class = "fisherlik_transform"
  )
}

#' @rdname transform.fisherlik_fit
#' @export
coef.fisherlik_transform <- function(object, ...) {
  check_dots_empty(...)
  object$coefficients
}

#' @rdname transform.fisherlik_fit
#' @export
vcov.fisherlik_transform <- function(object, ...) {
  check_dots_empty(...)
  covariance_of(object)
}

#' @rdname transform.fisherlik_fit
#' @export
confint.fisherlik_transform <- function(object, parm, level = 0.95, method = "profile", ...) {
  names <- names(object$coefficients)
  parm <- if (missing(parm)) seq_along(names) else check_parm(parm, names)
  level <- check_level(level)
  method <- check_choice(method, "method", interval_methods)
  check_bootstrap_dots(method, ...)
  limits <- if (method == "wald") {
    wald_limits(object, parm, level)
  } else if (method == "bootstrap") {
    bootstrap_quantity_limits(object, parm, level, ...)
  } else {
    t(vapply(object$quantities[parm], quantity_limits, numeric(2), object$fit, level, method))
  }
  label_limits(limits, names[parm], level)
}

#' @rdname transform.fisherlik_fit
#' @export
print.fisherlik_transform <- function(x, level = 0.95, ...) {
  check_dots_empty(...)
  method <- default_method(x$fit)
  writeLines(c(paste("From the", fit_title(x$fit)), quantiles_note(x$quantities[[1]], x$fit), ""))
  print_estimates(
    estimate_table(x, level, method), estimate_headings(level, method, is_sampled(x$fit))
  )
  invisible(x)
}

#' @export
plot.fisherlik_transform <- function(x, ...) check_fit(x, "x")

quantity_limits <- function(quantity, fit, level, method) {
  value_at <- nan_on_error(quantity_function(quantity, fit))
  estimates <- fit$coefficients[quantity$uses]
  if (length(quantity$uses) == 0) {
    return(rep(value_at(estimates), 2))
  }
  if (length(quantity$uses) == 1) {
    along <- function(value) suppressWarnings(value_at(value))
    limits <- limits_of(fit, quantity$uses, level, method)
    return(image_of(along, limits, min(max(estimates, limits[1]), limits[2]), quantity$label))
  }
  if (method == "exact" || has_moving_support(fit)) no_exact_interval(fit, quantity$label)
  check_method(fit, method)
  limits <- if (is.null(quantity$probability)) {
    suppressWarnings(core_function_limits(fit, value_at, quantity$uses, level, method))
  } else {
    core_quantile_limits(fit, quantity$probability, window_for(quantity), level, method)
  }
  check_found(t(limits), quantity$label, method)
}

# The least and greatest values of a function over an interval.
image_of <- function(along, limits, estimate, label) {
  side <- function(limit) {
    if (limit == estimate) {
      limit
    } else if (is.finite(limit - estimate)) {
      c(estimate + (limit - estimate) * (0:31) / 32, limit)
    } else {
      near <- if (is.finite(limit)) limit else estimate
      c(near + sign(limit + estimate) * (abs(near) + 1e-300) * (2^(0:40) - 1), limit + estimate)
    }
  }
  grid <- sort(unique(c(side(limits[1]), side(limits[2]))))
  values <- vapply(grid, along, 0)
  defined <- !is.na(values) | is.infinite(grid)
  if (!all(defined)) {
    bad_input(
      "`", label, "` is not defined at ", format(grid[!defined][1]), ", which is inside its ",
      "parameter's interval.\nUse a function that is defined there, or a lower `level`."
    )
  }
  grid <- grid[!is.na(values)]
  values <- values[!is.na(values)]
  c(-greatest(function(at) -along(at), grid, -values), greatest(along, grid, values))
}

greatest <- function(along, grid, values) {
  best <- which.max(values)
  ends <- grid[c(max(best - 1, 1), min(best + 1, length(grid)))]
  if (best %in% c(1, length(grid)) || !all(is.finite(c(ends, values[best])))) {
    return(values[best])
  }
  within <- function(share) min(along(ends[1] + share * diff(ends)), .Machine$double.xmax)
  peak <- stats::optimize(within, c(0, 1), maximum = TRUE, tol = 1e-12)$objective
  # Only a pole rises this far above the grid.
  if (peak - values[best] > 1e3 * (values[best] - min(values))) Inf else max(peak, values[best])
}
