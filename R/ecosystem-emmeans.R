# Marginal means of any one predictor.

# emmeans reads the offset and the response's transformation from the call. Those belong to the main
# predictor, and a function such as Surv() is no transformation.
call_of_predictor <- function(fit, name) {
  main <- name == names(fit$predictors)[1]
  response <- fit$model[[1]]
  formula <- stats::formula(fit$terms)
  if (!main || !is.numeric(response) || inherits(response, "Surv")) formula[[2]] <- quote(response)
  call <- fit$call
  call$formula <- formula
  if (!main) call$offset <- NULL
  call
}

# What emmeans passes along for its own use.
emmeans_options <- c(
  "misc", "options", "params", "adjust", "level", "infer", "side", "null", "delta", "calc",
  "bias.adjust", "tran", "frequentist", "cross.adjust", "by.vars", "predict.type", "mode"
)

# nolint start: object_name_linter.

#' @exportS3Method emmeans::recover_data
recover_data.fisherlik_regression <- function(object, parameter = NULL, ...) {
  if (is.null(list(...)$data)) check_in_memory(object)
  name <- check_predictor(parameter, object)
  frame <- frame_of_predictor(object, name)
  data <- emmeans::recover_data(
    call_of_predictor(object, name), stats::delete.response(attr(frame, "terms")), object$na.action,
    frame = frame, pwts = if (nrow(frame)) prior_weights(object), ...
  )
  if (is.data.frame(data)) data[] <- with_plain_columns(data, object$units)
  data
}

#' @exportS3Method emmeans::emm_basis
emm_basis.fisherlik_regression <- function(object, trms, xlev, grid, parameter = NULL, vcov. = NULL,
                                           ...) {
  name <- check_predictor(parameter, object)
  predictor <- object$predictors[[name]]
  check_finite_fit(object, "emmeans", predictor$names)
  check_plain_predictor(object, name, "emmeans")
  trms <- for_new_rows(trms, object, grid)
  frame <- suppressWarnings(stats::model.frame(trms, grid, na.action = stats::na.pass, xlev = xlev))
  aliased <- object$aliased[predictor$names]
  kept <- predictor$names[!aliased]
  # Other models pick a predictor by these. The rest of the dots may be for any part of emmeans.
  # ggeffects asks for the mode "link", and takes its inverse for the mean.
  of_mean <- identical(list(...)[["mode"]], "link") && facts_of(object$family)$mean_is_main &&
    name == names(object$predictors)[1]
  for_ggeffects <- "mode" %in% ...names() && !is.null(frame_of_package("ggeffects"))
  if (for_ggeffects && !of_mean) {
    bad_input(
      "ggemmeans() would take `", name, "` for the mean of this ", family_name(object),
      " fit, which it is not.\nUse ggpredict(), or emmeans::emmeans() for `", name, "` itself."
    )
  }
  for (other in intersect(...names(), c(if (!of_mean) "mode", "component", "what"))) {
    refuse_argument(other, c("parameter", "vcov."))
  }
  for_vcov <- if (is.function(vcov.)) list(...)
  for_vcov <- for_vcov[!names(for_vcov) %in% emmeans_options & !grepl("^data", names(for_vcov))]
  covariance <- do.call(given_covariance, c(list(vcov., object, "vcov."), for_vcov), quote = TRUE)
  link <- link_of_predictor(object, name)
  x <- stats::model.matrix(trms, frame, predictor$contrasts)
  # A held coefficient comes last, and has no error.
  labels <- coefficient_names(x, name, facts_of(object$family))
  held <- object[["held"]][names(object[["held"]]) %in% labels]
  if (for_ggeffects && any(aliased)) {
    rows <- list(formulas = stats::setNames(list(list(
      x = x[, match(predictor$names, labels), drop = FALSE]
    )), name))
    unknown <- rows_off_span(rows, null_directions_of_fit(object, name))
    if (length(unknown) == nrow(x)) refuse_unpredictable(object, grid[1, , drop = FALSE])
  }
  padded <- function(rows) rbind(rows, matrix(0, length(held), ncol(rows)))
  list(
    X = x[, match(c(predictor$names, names(held)), labels), drop = FALSE],
    bhat = unname(c(coef(object)[predictor$names], held)),
    nbasis = if (any(aliased)) {
      padded(qr.Q(qr(null_directions_of_fit(object, name)[[name]])))
    } else {
      matrix(NA)
    },
    V = padded(t(padded(covariance[kept, kept, drop = FALSE]))),
    dffun = function(k, dfargs) Inf, dfargs = list(),
    misc = scale_for_emmeans(object, name, link)
  )
}

# nolint end

scale_for_emmeans <- function(fit, name, link) {
  of_logs <- is_one_of(fit$family, c("lnorm", "lpearson3", "gengamma"))
  if (has_levels(fit)) {
    list(initMesg = scale_of_levels(fit, name))
  } else if (name %in% c("meanlog", "mu") && of_logs) {
    list(tran = "log", inv.lbl = "response")
  } else if (!link %in% c("identity", "log(x / last)")) {
    list(tran = if (link == "logit(x - 1)") link_functions(link) else link, inv.lbl = name)
  } else {
    list()
  }
}

# emmeans takes sigma() for the scatter about whichever predictor it is given, on the link's scale.
# If that is refused, it asks the user for a `sigma` when it needs one.
check_sigma_for_emmeans <- function(fit) {
  frame <- frame_of_package("emmeans", c("object", "sigma", "..."))
  if (is.null(frame)) {
    return(invisible())
  }
  name <- check_predictor(eval(quote(list(...)), frame)[["parameter"]], fit)
  if (name != names(fit$predictors)[1] || link_of_predictor(fit, name) != "identity") {
    bad_input("sigma() is not the scatter about the predictor of `", name, "`.\nGive `sigma`.")
  }
}

scale_of_levels <- function(fit, name) {
  if (fit$family$kind == "ordinal") {
    "The latent scale has an arbitrary zero, so only contrasts have a meaning"
  } else {
    paste0("Log odds of `", name, "` against the first level. `parameter` picks another level")
  }
}
