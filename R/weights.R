# What weights stand for: how often each row was seen, or how many units of a population it is.

# For work that takes only frequencies, `refuser` says what it is.
check_weight_type <- function(weight_type, weighted, refuser = NULL) {
  if (is.null(weight_type)) {
    return(NULL)
  }
  check_needs(!weighted, "weight_type", "`weights`")
  weight_type <- check_choice(weight_type, "weight_type", c("frequency", "sampling"))
  if (weight_type == "sampling" && !is.null(refuser)) {
    bad_input(
      "`weight_type` cannot be \"sampling\" for ", refuser, ".\n",
      "Only a plain fit_mle() of rows in memory takes them."
    )
  }
  weight_type
}

# `data` are observations, which are returned.
check_frequencies <- function(data, weight_type) {
  weights <- data$weights
  if (!is.null(weight_type) || !is.double(weights)) {
    return(data)
  }
  bad <- which(weights != trunc(weights))
  # A negative weight has a refusal of its own.
  bad <- bad[abs(weights[bad] / round(weights[bad]) - 1) > 1e-12 & weights[bad] > 0]
  if (length(bad)) {
    row <- sum(data$rows_before, or_else(data$row_numbers[bad[1]], bad[1]))
    bad_input(
      "weights[", format(row, scientific = FALSE), "] is ", format(weights[bad[1]], digits = 7),
      ", which is not a count, so the errors depend on what the `weights` mean.\n",
      "Use weight_type = \"sampling\" for survey or inverse-probability weights, or ",
      "\"frequency\" if a row was seen that often.\n",
      "For lm()'s precision weights w, leave out `weights`, and give a \"norm\" regression ",
      "parameters = list(sd = ~ offset(-log(w) / 2))."
    )
  }
  data
}

# The factor that makes sampling weights add up to Kish's effective sample size. The likelihood is
# then about as informative as the sample, whatever the size of the population.
sampling_scale <- function(data) {
  weights <- data$weights[stats::complete.cases(unclass(data$x), data$weights)]
  if (!all(is.finite(weights) & weights >= 0) || !any(weights > 0)) {
    return(1)
  }
  shares <- weights / max(weights)
  sum(shares) / sum(shares^2) / max(weights)
}

# Completes a fit to weights that were multiplied by `scale`. It keeps the errors that the
# likelihood implies, against which a test's deviance is adjusted.
with_sandwich_errors <- function(fit, scale) {
  each <- core_scores(fit, TRUE)
  fit$sampling <- c(fit[c("std_error", "correlation")], scale = scale)
  fit$nobs <- as.double(sum(each$weights > 0))
  covered <- !is.na(fit$std_error)
  if (any(covered)) {
    effects <- sweep(each$values[, covered, drop = FALSE], 2, fit$std_error[covered], `/`)
    products <- crossprod(effects * each$weights)
    inflation <- pmax(sqrt(diag(products)), .Machine$double.eps)
    fit$std_error[covered] <- fit$std_error[covered] * inflation
    fit$correlation[covered, covered] <- products / tcrossprod(inflation)
  }
  fit
}

is_sampled <- function(fit) !is.null(fit[["sampling"]])

# The fit with the errors that its likelihood implies.
unadjusted <- function(fit) {
  if (is_sampled(fit)) fit[c("std_error", "correlation")] <- fit$sampling[1:2]
  fit
}

check_not_sampled <- function(fit, what) {
  if (is_sampled(fit)) {
    bad_input(
      what, " needs a true likelihood, and sampling `weights` do not give one.\n",
      "Use confint(), test_parameter(), drop1(), or anova() of two fits, which allow for them."
    )
  }
  fit
}

# Rao and Scott's correction for a test of the coefficients at `places`: what the deviance is
# divided by, and Satterthwaite's factor, which divides that and its degrees of freedom again.
design_correction <- function(fit, places) {
  # Infinite coefficients have no scores. The weights' scale then allows for them as best it can.
  covered <- !is.na(fit$std_error[places])
  places <- places[covered & (all(covered) || !is_limit(fit))]
  if (!is_sampled(fit) || length(places) == 0) {
    return(c(effect = 1, unevenness = 1))
  }
  inflation <- fit$std_error[places] / fit$sampling$std_error[places]
  effects <- solve(
    fit$sampling$correlation[places, places, drop = FALSE],
    fit$correlation[places, places] * tcrossprod(inflation),
    tol = 0
  )
  effect <- mean(diag(effects))
  c(effect = effect, unevenness = mean(diag(effects %*% effects)) / effect^2)
}

# For the terms of a written log-likelihood. Sampling weights come with the `scale` that they were
# multiplied by.
term_weights <- function(weights, weight_type) {
  weight_type <- check_weight_type(weight_type, !is.null(weights))
  if (is.null(weights)) {
    return(NULL)
  }
  if (is.data.frame(weights) && ncol(weights) == 1) weights <- weights[[1]]
  weights <- without_integer64(weights)
  if (!is.numeric(weights) && !is.logical(weights)) {
    bad_input("`weights` must be numbers, not ", described(weights), ".\nGive one for each term.")
  }
  data <- list(x = as.double(weights), weights = as.double(weights))
  bad <- which(!is.finite(data$weights) | data$weights < 0)[1]
  if (!is.na(bad)) {
    bad_input("weights[", bad, "] is ", weights[bad], ".\nGive finite `weights` of 0 or more.")
  }
  if (!any(data$weights > 0)) bad_input("`weights` are all 0.\nGive some term a weight.")
  if (!identical(weight_type, "sampling")) {
    return(check_frequencies(data, weight_type)["weights"])
  }
  scale <- sampling_scale(data)
  list(weights = data$weights * scale, scale = scale)
}
