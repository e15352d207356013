# The mean response, for the figures of ggplot2 and effects.

# nolint start: object_name_linter.

# As for a glm(), the band is made on the link's scale, and `se` is on that scale too.
#' @exportS3Method ggplot2::predictdf
predictdf.fisherlik_regression <- function(model, xseq, se, level) {
  new <- data.frame(x = xseq)
  if (has_levels(model)) {
    bad_input("a factor has no mean to draw.\nDraw predict(type = \"response\").")
  }
  curve <- data.frame(x = xseq, y = unname(predict(model, new, "response")))
  if (!any(is.finite(curve$y))) {
    bad_input(
      "this ", family_name(model),
      " fit has no mean to draw.\nDraw predict(type = \"quantile\") instead."
    )
  }
  if (se) {
    band <- predict(model, new, "response", interval = "confidence", level = level, method = "wald")
    curve[c("ymin", "ymax")] <- band[, c("lwr", "upr")]
    curve$se <- predict(model, new, se.fit = TRUE)$se.fit
  }
  curve
}

#' @exportS3Method effects::Effect
Effect.fisherlik_regression <- function(focal.predictors, mod, ..., vcov. = NULL) {
  if (is.null(focal.predictors)) {
    return(stats::formula(mod))
  }
  if ("parameter" %in% ...names()) {
    bad_input("effects draws only the mean, so it takes no `parameter`.\nUse emmeans::emmip().")
  }
  names <- mod$predictors[[1]]$names
  covariance <- with_aliased(given_covariance(vcov., mod, "vcov."), mod, square = TRUE)
  kept <- names[!mod$aliased[names]]
  effect <- effects::Effect(
    focal.predictors, as_glm(mod), ...,
    vcov. = function(...) covariance[kept, kept, drop = FALSE]
  )
  # ggeffects hides the warning of effects, and would print an empty table.
  if (all(is.na(effect$fit)) && !is.null(frame_of_package("ggeffects"))) {
    refuse_unpredictable(mod, effect$x[1, , drop = FALSE])
  }
  effect
}

# nolint end

# The parts of a glm() from which effects draws a main predictor that is the mean's link.
as_glm <- function(fit) {
  name <- names(check_in_memory(fit)$predictors)[1]
  check_plain_predictor(fit, name, "effects")
  if (!facts_of(fit$family)$mean_is_main) {
    bad_input(
      "the formula of this ", family_name(fit), " fit gives `", name,
      "`, which effects would draw ",
      "as if it were the mean.\nUse emmeans::emmip(), or predict(type = \"response\")."
    )
  }
  if (length(fit[["held"]])) {
    bad_input("effects cannot draw a model with a `fixed` coefficient.\nUse emmeans::emmip().")
  }
  check_terms_stand_alone(fit)
  frame <- frame_of_predictor(check_finite_fit(fit, "effects", fit$predictors[[1]]$names), name)
  call <- fit$call
  call$formula <- stats::formula(fit$terms)
  data <- blaming(
    eval(call$data, environment(fit$terms)), "the fit's `data` cannot be found", "Fit it again."
  )
  if (is_source(data)) needs_each_row(data$label)
  call$data <- with_plain_columns(data, fit$units)
  # Another predictor's NA may have left out rows too.
  call["subset"] <- list(row_numbers(fit$model, call$data))
  fit$na.action <- NULL
  # effects takes its intervals from the Normal distribution only for a family of this name.
  family <- utils::modifyList(stats::poisson(), stats::make.link(link_of_predictor(fit, name)))
  family$link <- family$name
  eta <- predict(fit)
  differences <- if (inherits(frame[[1]], "Surv")) NA else response_residuals(fit)
  structure(class = c("glm", "lm"), list(
    coefficients = coef(fit)[fit$predictors[[1]]$names], family = family, linear.predictors = eta,
    fitted.values = family$linkinv(eta), residuals = differences / family$mu.eta(eta),
    prior.weights = or_else(prior_weights(fit), rep(1, nrow(frame))), qr = qr(model.matrix(fit)),
    df.residual = df.residual(fit), call = call, formula = call$formula, terms = fit$terms,
    model = frame, offset = stats::model.offset(frame), contrasts = fit$contrasts,
    xlevels = stats::.getXlevels(fit$terms, frame)
  ))
}

# effects works each term out from its grid alone. It matches a factor by its labels.
check_terms_stand_alone <- function(fit) {
  for (variable in variables_of(fit$terms)[-1]) {
    known <- fit[["companions"]][[deparse1(variable)]]
    if (!is.numeric(known$values)) next
    code <- attr(fit$terms, "predvars")[[1 + places_among(fit$terms, list(variable))]]
    few <- utils::head(order(known$values[, 1]), nrow(known$rows) %/% 10 + 2)
    alone <- rows_in(code, known$rows[few, , drop = FALSE], environment(fit$terms))
    if (!same_values(alone, known$values[few, ])) refuse_other_rows(variable)
  }
}
