#' @importFrom nlme fixef
#' @export
nlme::fixef

#' @importFrom nlme ranef
#' @export
nlme::ranef

#' @importFrom nlme VarCorr
#' @export
nlme::VarCorr

# nolint start: object_name_linter.
#' The parts of a model with random effects
#'
#' These are nlme's generics, and their results have lme4's shapes.
#'
#' @param object,x A fit with [random effects][random-effects], or for `as.data.frame()` and
#'   `print()` what these functions return.
#' @param parameter String: whose coefficients. By default the main predictor's.
#' @param condVar Logical: attach the conditional variances?
#' @param sigma Number: nlme's generic has it, and it is refused here.
#' @param row.names,optional Character vector and logical, as [data.frame()] passes them. Not used.
#' @param ... Must be empty.
#' @return `fixef()` gives one predictor's coefficients, with those of any absorbed levels. Like
#' [coef()], it has only the estimates, and leaves out those that `fixed` holds.
#'
#' `ranef()` gives a data frame for each grouping factor, with a row for each level: the effects
#' that are likeliest given the data. Its attribute `postVar` is an array of their covariances given
#' the estimates, from the curvature there, or a list of such arrays if the factor has several
#' terms. An `ar1()` term has a column for each time, and only variances.
#'
#' `VarCorr()` gives a covariance matrix for each term, with the attributes `stddev` and
#' `correlation`. That of an `ar1()` term is for two successive times. The attribute `sc` is a
#' Normal model's residual spread, if that is constant.
#' @references Bates, D., Maechler, M., Bolker, B. and Walker, S. (2015) Fitting linear
#'   mixed-effects models using lme4. *Journal of Statistical Software* 67(1), 1--48.
#' @examples
#' fit <- fit_mle(distance ~ age + (age | Subject), "norm", nlme::Orthodont)
#' fixef(fit)
#' VarCorr(fit)
#' head(as.data.frame(ranef(fit)))
#' @name mixed-methods
#' @export
fixef.fisherlik_regression <- function(object, parameter = NULL, ...) {
  check_dots_empty(...)
  name <- check_predictor(parameter, object)
  estimates <- coef(object)[object$predictors[[name]]$names]
  has_more <- is_absorbed(object) && name == names(object$predictors)[1]
  c(estimates, if (has_more) absorbed_coefficients(object))
}

random_places <- function(fit) {
  which(vapply(fit$random, function(term) term$kind %in% c("unstructured", "ar1"), NA))
}

#' @rdname mixed-methods
#' @export
ranef.fisherlik_mixed <- function(object, condVar = TRUE, ...) {
  check_dots_empty(...)
  variances <- if (check_flag(condVar, "condVar")) core_effect_variances(object)
  places <- random_places(object)
  groups <- vapply(object$random[places], `[[`, "", "group")
  tables <- lapply(split(places, factor(groups, unique(groups))), function(own) {
    values <- lapply(own, function(k) {
      term <- object$random[[k]]
      matrix(
        t(object$effect_values[[k]]), length(term$levels), byrow = TRUE,
        dimnames = list(term$levels, term$columns)
      )
    })
    arrays <- if (condVar) Map(variance_array, object$random[own], variances[own])
    if (length(arrays) > 1) names(arrays) <- vapply(values, function(x) colnames(x)[1], "")
    structure(
      as.data.frame(do.call(cbind, values)),
      postVar = if (length(arrays) == 1) arrays[[1]] else arrays
    )
  })
  structure(tables, class = "fisherlik_effects")
}

variance_array <- function(term, variances) {
  size <- length(term$columns)
  array(variances, c(size, if (term$kind != "ar1") size, length(term$levels)))
}

#' @rdname mixed-methods
#' @export
as.data.frame.fisherlik_effects <- function(x, row.names = NULL, optional = FALSE, ...) {
  tables <- Map(function(table, group) {
    arrays <- attr(table, "postVar")
    spreads <- lapply(if (is.array(arrays)) list(arrays) else arrays, function(one) {
      sqrt(if (is.matrix(one)) t(one) else t(matrix(apply(one, 3, diag), nrow(one))))
    })
    long <- data.frame(
      grpvar = group, term = rep(factor(names(table), names(table)), each = nrow(table)),
      grp = factor(rownames(table), rownames(table)), condval = unlist(table, use.names = FALSE)
    )
    long$condsd <- unlist(spreads, use.names = FALSE)
    long
  }, x, names(x))
  do.call(rbind, unname(tables))
}

#' @export
print.fisherlik_effects <- function(x, ...) {
  print(unclass(x), ...)
  invisible(x)
}

#' @rdname mixed-methods
#' @export
VarCorr.fisherlik_mixed <- function(x, sigma = 1, ...) {
  check_dots_empty(...)
  check_needs(!missing(sigma), "sigma", "another package's fit")
  terms <- x$random[random_places(x)]
  matrices <- lapply(terms, function(term) {
    values <- unname(x$coefficients[term$names])
    if (term$kind == "ar1") values <- values[c(1, 1, 2)]
    size <- if (term$kind == "ar1") 2 else length(term$columns)
    spreads <- stats::setNames(values[seq_len(size)], term$columns[seq_len(size)])
    correlation <- matrix(0, size, size, dimnames = list(names(spreads), names(spreads)))
    correlation[lower.tri(correlation)] <- values[-seq_len(size)]
    correlation <- correlation + t(correlation) + diag(size)
    structure(
      replace(correlation, is.na(correlation), 0) * outer(spreads, spreads), stddev = spreads,
      correlation = correlation
    )
  })
  residual <- constant_spread(x)
  structure(
    matrices, names = make.unique(vapply(terms, `[[`, "", "group")), sc = or_else(residual, 1),
    useSc = !is.null(residual), class = "fisherlik_covariances"
  )
}

#' @rdname mixed-methods
#' @export
as.data.frame.fisherlik_covariances <- function(x, row.names = NULL, optional = FALSE, ...) {
  tables <- Map(function(one, group) {
    pairs <- which(lower.tri(one), arr.ind = TRUE)
    data.frame(
      grp = group, var1 = rownames(one)[c(seq_len(nrow(one)), pairs[, 2])],
      var2 = c(rep(NA, nrow(one)), rownames(one)[pairs[, 1]]),
      vcov = unname(c(diag(one), one[pairs])),
      sdcor = unname(c(attr(one, "stddev"), attr(one, "correlation")[pairs]))
    )
  }, x, names(x))
  residual <- data.frame(
    grp = "Residual", var1 = NA, var2 = NA, vcov = attr(x, "sc")^2, sdcor = attr(x, "sc")
  )
  do.call(rbind, c(unname(tables), list(residual[attr(x, "useSc"), ], make.row.names = FALSE)))
}
# nolint end

#' @export
print.fisherlik_covariances <- function(x, digits = 4, ...) {
  check_dots_empty(...)
  table <- as.data.frame(x)
  print(data.frame(
    group = table$grp,
    effect = trimws(paste(
      replace(table$var1, is.na(table$var1), ""),
      ifelse(is.na(table$var2), "", paste("with", table$var2))
    )),
    what = c("correlation", "spread")[1 + is.na(table$var2)],
    estimate = vapply(table$sdcor, format, "", digits = digits)
  ), row.names = FALSE, right = FALSE)
  invisible(x)
}
