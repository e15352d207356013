#' Estimate functions of the parameters
#'
#' The maximum likelihood estimate of a function is that function of the estimates. Its standard
#' error comes from the delta method, with numerical derivatives.
#'
#' An interval for a function of one parameter is the image of that parameter's interval. For a
#' function of several, the likelihood is profiled along the function itself. Wald intervals are
#' symmetric on the function's own scale.
#'
#' An expression sees the fit's data, and may give a vector. So a fitted curve gets a band, which
#' holds at each point by itself. It may also use [latent variables][latent-variables].
#'
#' @param _data A fit from [fit_mle()].
#' @param ... In `transform()`, named expressions in the parameters, each giving up to 100,000
#'   numbers. A name is looked for among the parameters, then in a written likelihood's `data` or a
#'   regression's variables, and then where `transform()` is called. A single number there comes
#'   before a column of data. In `confint()`, arguments for [bootstrap_mle()].
#' @param object,x The result of `transform()`.
#' @inheritParams confint.fisherlik_fit
#' @return A `fisherlik_transform`, which has `coef()`, `vcov()`, `confint()` and `print()` methods.
#'   `vcov()` takes up to 5,000 values.
#' @references Zehna, P. W. (1966) Invariance of maximum likelihood estimators. *Annals of
#'   Mathematical Statistics* 37, 744.
#' @examples
#' transform(bernoulli_mle(830, 921), eta = logit(theta), odds = theta / (1 - theta))
#' confint(transform(fit_mle(precip, "gamma"), mean = shape / rate))
#' line <- function(a, b, s) dnorm(dist, a + b * speed, s, log = TRUE)
#' fit <- fit_mle(line, list(a = 0, b = 1, s = 10), cars, lower = c(s = 0))
#' confint(transform(fit, mean = a + b * range(speed)))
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

most_quantities <- 1e5

# What an expression may use of a fit's data.
data_of <- function(fit) {
  if (!is_written(fit)) {
    return(as.list(fit[["model"]]))
  }
  known <- c(fit$likelihood$given, as.list(or_else(environment(fit$likelihood$f), emptyenv())))
  known[intersect(fit$likelihood$data_names, names(known))]
}

# The values of these names, from the fit's data or else from the `caller`.
variables_for <- function(names, label, fit, caller) {
  outside <- mget(names[vapply(names, exists, NA, envir = caller)], caller, inherits = TRUE)
  data <- data_of(fit)
  for (name in intersect(names, names(data))) {
    if (!is.numeric(outside[[name]]) || length(outside[[name]]) != 1) {
      outside[name] <- data[name]
    } else if (length(data[[name]]) == 1 && !isTRUE(data[[name]] == outside[[name]])) {
      bad_input(
        "`", label, "` uses `", name, "`, which has one value in `data` and another here.\n",
        "Write the number itself, or give one of them another name."
      )
    }
  }
  outside
}

# The expression's other variables are copied, so that changing them later does not change it.
new_quantity <- function(expression, label, fit, caller) {
  parameters <- names(fit$coefficients)
  vectors <- fit$likelihood$positions
  vectors <- vectors[names(vectors) %in% setdiff(all.vars(expression), parameters)]
  latent <- intersect(all.vars(expression), names(fit$likelihood$latent$positions))
  known <- c(parameters, names(vectors), latent, names(all_fixed(fit)))
  outside <- variables_for(setdiff(all.vars(expression), known), label, fit, caller)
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
    label = label, expression = expression, uses = uses, vectors = vectors, latent = latent,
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
  modes <- if (length(quantity$latent)) ranef(fit)
  function(values) {
    names(values) <- parameters
    if (!is.null(quantity$probability)) {
      excess <- core_quantile(member_of(fit, values), quantity$probability, window_for(quantity))
      return(excess + threshold_of(quantity))
    }
    all <- replace(c(fit$coefficients, fit$likelihood$held), quantity$uses, values)
    vectors <- lapply(quantity$vectors, function(at) replace(at, TRUE, all[at]))
    value <- eval(quantity$expression, c(as.list(values), vectors, modes), quantity$scope)
    if (!is.numeric(value) || length(value) == 0 || length(value) > most_quantities) {
      stop("it gives ", described(value), ", not from 1 to 100,000 numbers", call. = FALSE)
    }
    `storage.mode<-`(c(value), "double")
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
  bad <- which(is.na(value))[1]
  if (!is.na(bad)) {
    check_finite_fit(fit, paste0("`", quantity$label, "`"), names(fit$coefficients)[quantity$uses])
    complain(paste(if (length(value) > 1) paste("element", bad) else "it", "is", value[bad]))
  }
  labels <- names(value)
  if (is.null(labels) || !all(nzchar(labels)) || anyDuplicated(labels)) labels <- NULL
  suffixes <- if (is.null(labels)) seq_along(value) else paste0(".", labels)
  stats::setNames(value, paste0(quantity$label, if (length(value) > 1) suffixes))
}

# The delta method's error in each of `size` elements, as a combination of independent standard
# Normal variables. The last column is NA if the method does not apply.
quantity_error <- function(quantity, size, fit) {
  smooth <- !anyNA(fit$std_error[quantity$uses])
  if (is.null(quantity$probability)) {
    value_at <- nan_on_error(quantity_function(quantity, fit))
    error <- suppressWarnings(core_function_error(fit, value_at, quantity$uses, seq_len(size)))
  } else {
    smooth <- smooth && !is_discrete(facts_of(fit$family))
    error <- if (smooth) t(core_quantile_error(fit, quantity$probability, window_for(quantity)))
  }
  cbind(error, rep(if (smooth) 0 else NA, size))
}

uses_latent <- function(quantities) any(lengths(lapply(quantities, `[[`, "latent")) > 0)

# A latent variable has no differences to take, so then the expressions are traced.
latent_quantity_errors <- function(quantities, fit, with_covariances = FALSE) {
  errors <- latent_errors(fit, with_covariances = with_covariances, function(values) {
    known <- c(
      parameters_at(fit$likelihood, values),
      stats::setNames(as.list(values[seq_along(fit$coefficients)]), names(fit$coefficients))
    )
    joined(lapply(unname(quantities), function(quantity) {
      used <- known[intersect(all.vars(quantity$expression), names(known))]
      arguments <- stats::setNames(vector("list", length(used)), names(used))
      f <- as.function(c(arguments, list(quantity$expression)), quantity$scope)
      bare(call_with(enclosed(f, tracing = TRUE), used))
    }))
  })
  on_edge <- vapply(quantities, function(one) anyNA(fit$std_error[one$uses]), NA)
  c(errors, list(on_edge = on_edge))
}

# Each coefficient is one `element` of the quantity that is its `owner`.
new_transform <- function(fit, quantities) {
  estimates <- lapply(unname(quantities), quantity_estimate, fit = fit)
  owner <- rep(seq_along(quantities), lengths(estimates))
  if (uses_latent(quantities)) {
    parts <- latent_quantity_errors(quantities, fit)
    errors <- parts$of_estimates
    beside <- ifelse(parts$on_edge[owner], NA, sqrt(c(parts$of_latent)))
  } else {
    errors <- do.call(rbind, Map(quantity_error, quantities, lengths(estimates), list(fit)))
    beside <- 0
  }
  coefficients <- unlist(estimates)
  if (length(owner) > length(quantities)) names(coefficients) <- make.unique(names(coefficients))
  all <- abs(cbind(errors, beside))
  sizes <- pmax(all[cbind(seq_along(owner), max.col(all, "first"))], .Machine$double.xmin)
  structure(
    list(
      fit = fit, quantities = quantities, coefficients = coefficients, owner = owner,
      element = sequence(lengths(estimates)), errors = errors,
      std_error = unname(sizes * sqrt(rowSums((all / sizes)^2)))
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
  if (length(object$coefficients) > 5000) {
    bad_input("`object` has over 5,000 values, which is the limit.\nTransform fewer at a time.")
  }
  covariance <- tcrossprod(object$errors)
  if (uses_latent(object$quantities)) {
    covariance <- covariance + latent_quantity_errors(object$quantities, object$fit, TRUE)$of_latent
  }
  with_parameter_names(covariance + outer(0 * object$std_error, 0 * object$std_error), object)
}

#' @rdname transform.fisherlik_fit
#' @export
confint.fisherlik_transform <- function(object, parm, level = 0.95, method = "profile", ...) {
  names <- names(object$coefficients)
  parm <- if (missing(parm)) seq_along(names) else check_parm(parm, names)
  level <- check_level(level)
  if (missing(method) && uses_latent(object$quantities)) method <- "wald"
  method <- check_choice(method, "method", interval_methods)
  if (method != "wald" && uses_latent(object$quantities)) {
    bad_input("a variable in `random` has no \"", method, "\" interval.\nUse `method` \"wald\".")
  }
  check_bootstrap_dots(method, ...)
  limits <- if (method == "wald") {
    wald_limits(object, parm, level)
  } else if (method == "bootstrap") {
    bootstrap_quantity_limits(object, parm, level, ...)
  } else {
    each <- lapply(split(parm, object$owner[parm]), function(own) {
      quantity <- object$quantities[[object$owner[own[1]]]]
      quantity_limits(quantity, object$element[own], object$fit, level, method)
    })
    do.call(rbind, each)[order(order(object$owner[parm])), , drop = FALSE]
  }
  label_limits(limits, names[parm], level)
}

#' @rdname transform.fisherlik_fit
#' @export
print.fisherlik_transform <- function(x, level = 0.95, ...) {
  check_dots_empty(...)
  shown <- seq_len(
    if (length(x$coefficients) > 20 + length(x$quantities)) 10 else length(x$coefficients)
  )
  slow <- length(shown) > length(x$quantities) && slow_to_profile(x$fit)
  method <- if (slow) "wald" else transform_method(x)
  title <- or_else(x[["title"]], fit_title(x$fit))
  writeLines(c(paste("From the", title), quantiles_note(x$quantities[[1]], x$fit), ""))
  print_estimates(
    estimate_table(x, level, method, shown), estimate_headings(level, method, is_sampled(x$fit))
  )
  left <- length(x$coefficients) - length(shown)
  if (left > 0) writeLines(paste("and", format_count(left), "more: see coef() and confint()"))
  invisible(x)
}

# A row for each of these elements.
quantity_limits <- function(quantity, elements, fit, level, method) {
  value_at <- nan_on_error(quantity_function(quantity, fit))
  estimates <- fit$coefficients[quantity$uses]
  if (length(quantity$uses) == 0) {
    return(matrix(value_at(estimates)[elements], length(elements), 2))
  }
  if (length(quantity$uses) == 1) {
    limits <- limits_of(fit, quantity$uses, level, method)
    return(t(vapply(elements, function(k) {
      along <- function(value) suppressWarnings(value_at(value))[k]
      unname(image_of(along, limits, min(max(estimates, limits[1]), limits[2]), quantity$label))
    }, numeric(2))))
  }
  if (method == "exact" || has_moving_support(fit)) no_exact_interval(fit, quantity$label)
  check_method(fit, method)
  limits <- if (is.null(quantity$probability)) {
    suppressWarnings(core_function_limits(fit, value_at, quantity$uses, elements, level, method))
  } else {
    core_measure(
      fit, "(quantile)", quantity$probability, window_for(quantity), level, method
    )[, 2:3, drop = FALSE]
  }
  if (has_threshold(quantity)) {
    limits <- quantile_limits_over(quantity$threshold, limits, quantity$probability, level)
  }
  check_found(limits, rep(quantity$label, length(elements)), method)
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
