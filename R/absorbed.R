# A fixed factor with many levels. Its coefficients are handled as effects with no prior, so that
# each costs a few numbers and not a column. If there are few enough for a model matrix, the result
# is then written out as an ordinary regression.

most_absorbed_levels <- 1e6
# Rows times squared levels, from which the model matrix would keep the user waiting.
least_work_absorbed <- 2e8

# The name of the main formula's largest factor that can be absorbed, or NULL.
factor_to_absorb <- function(terms, frame, contrasts) {
  uses <- attr(terms, "factors")
  few <- nrow(frame)^3 < least_work_absorbed
  if (few || length(uses) == 0 || getOption("contrasts")[[1]] != "contr.treatment") {
    return(NULL)
  }
  columns <- .subset(frame, places_in(attr(frame, "terms"), terms))
  plain <- function(x) is.factor(x) && !is.ordered(x) && is.null(attr(x, "contrasts"))
  alone <- rowSums(uses > 0) == 1 & rownames(uses) %in% colnames(uses)
  sizes <- vapply(columns, nlevels, 0) *
    (alone & vapply(columns, plain, NA) & !names(columns) %in% names(contrasts))
  # With no intercept, the first factor stands in for it.
  coded <- vapply(columns, function(x) is.factor(x) || is.logical(x), NA) & rowSums(uses) > 0
  suits <- attr(terms, "intercept") == 1 || sum(coded) == 1
  if (suits && max(sizes) >= 50 && nrow(frame) * max(sizes)^2 > least_work_absorbed) {
    rownames(uses)[which.max(sizes)]
  }
}

# The fit that is being made, with that factor as its one term of effects. NULL if it has none.
absorbing <- function(fit, reading, all_terms, frame) {
  family <- facts_of(fit$family)
  plain <- is.null(fit$random) && !fit$firth && family$has_one_peak &&
    !identical(reading$weight_type, "sampling")
  name <- if (plain) factor_to_absorb(all_terms[[1]], frame, reading$contrasts)
  if (is.null(name)) {
    return(NULL)
  }
  variable <- str2lang(name)
  levels <- levels(column_of(frame, variable))
  if (length(levels) > most_absorbed_levels) {
    bad_input(
      "`", name, "` has ", format_count(length(levels)), " levels, and the limit is ",
      format_count(most_absorbed_levels), ".\nIf it holds numbers as text, convert it."
    )
  }
  fit[c("force_laplace", "reml", "formulas")] <- list(
    FALSE, is_restricted(fit), reading$formulas_given
  )
  fit$random <- list(list(
    kind = "absorbed", label = name, group = name, groups = list(variable), levels = levels,
    values = list(levels), keys = seq_along(levels), predictor = names(all_terms)[1],
    has_reference = attr(all_terms[[1]], "intercept") == 1
  ))
  less <- stats::update.formula(stats::formula(all_terms[[1]]), bquote(. ~ . - .(variable)))
  all_terms[[1]] <- stats::terms(less)
  with_predictors(fit, all_terms, frame, reading$contrasts)
}

# A level whose rows are all at one end has an infinite coefficient, and then no say in the rest.
fit_absorbed <- function(fit, weight_type) {
  term <- fit$random[[1]]
  rows <- regression_rows(fit)
  check_held(fit, rows)
  check_frequencies(rows$data, weight_type)
  level <- as.integer(column_of(fit$model, term$groups[[1]]))
  ways <- core_level_freedoms(fit, rows, level, length(term$levels))
  if (any(abs(ways) == 1) && (!fit$limit || !any(ways == 0))) {
    refuse_endless_levels(term, ways, rows)
  }
  if (all(ways == 0)) {
    return(fitted_regression(fit, rows, fit_rows(fit, rows)))
  }
  term$endless <- c(-Inf, 0, Inf, NA)[ways + 2] * if (facts_of(fit$family)$main_falls) -1 else 1
  term$keys <- which(ways == 0)
  fit$random[[1]] <- term
  size <- sum(or_else(rows$data$weights, rep(1, length(level))))
  rows <- regression_rows(fit)
  fit <- fitted_regression(fit, rows, fit_rows(fit, rows))
  fit$nobs <- size
  if (any(abs(ways) == 1)) fit$status <- "boundary"
  fit
}

refuse_endless_levels <- function(term, ways, rows) {
  levels <- term$levels[abs(ways) == 1]
  shown <- c(
    encodeString(utils::head(levels, 12), quote = "\""),
    if (length(levels) > 12) paste(format_count(length(levels) - 12), "others")
  )
  refuse(
    "no_mle", "no maximum exists, because the values of `", rows$data$name, "` are all at one end ",
    "where `", term$group, "` is ", paste(shown, collapse = " or "), ", so the likelihood keeps ",
    "rising as those coefficients grow.\nUse limit = TRUE for the fit in that limit, or make `",
    term$group, "` a random effect."
  )
}

# What is infinite in each row: 0 for most.
endless_offsets <- function(term, labels) {
  if (is.null(term$endless)) 0 else term$endless[match(labels, term$levels)]
}

without_endless_rows <- function(rows, fit, frame) {
  for (term in Filter(function(term) !is.null(term$endless), fit$random)) {
    counts <- endless_offsets(term, column_of(frame, term$groups[[1]])) %in% 0
    rows$data$weights <- or_else(rows$data$weights, 1) * counts
  }
  rows
}

# Each level's coefficient, named as glm() would.
absorbed_coefficients <- function(fit) {
  term <- fit$random[[1]]
  values <- or_else(term$endless, numeric(length(term$levels)))
  values[term$keys] <- c(if (term$has_reference) 0, fit$effect_values[[1]])
  names(values) <- paste0(term$group, term$levels)
  if (term$has_reference) values[-term$keys[1]] else values
}

# `whole` is the fit that is being made, with the factor among its columns.
written_out <- function(absorbed, whole) {
  rows <- predictor_rows(whole, whole$model[0, , drop = FALSE])
  levels <- absorbed_coefficients(absorbed)
  main <- rows$formulas[[1]]
  is_level <- attr(main$x, "assign") == match(absorbed$random[[1]]$group, labels(whole$terms))
  # The other columns keep their basis, and each level's is only scaled.
  own <- absorbed$bases[[1]]$matrix
  scale <- sqrt(length(levels))
  basis <- diag(scale, length(is_level))
  basis[!is_level, !is_level] <- 0
  free <- !is_level
  free[free] <- rowSums(own != 0) > 0
  basis[!is_level, free] <- own
  added <- c(is_level[is_level | free], logical(length(absorbed$point) - ncol(own)))
  merged <- function(others, levels) replace(replace(added + 0, !added, others), added, levels)

  covered <- !is.na(absorbed$std_error)
  moves <- sweep(core_level_motion(absorbed), 2, absorbed$std_error, `*`)[, covered, drop = FALSE]
  given <- sqrt(c(core_effect_variances(absorbed)[[1]]))
  between <- absorbed$correlation[covered, covered, drop = FALSE]
  errors <- sqrt(given^2 + rowSums(moves %*% between * moves))
  paths <- matrix(NA_real_, length(added), sum(covered))
  paths[which(!added)[covered], ] <- diag(sum(covered))
  paths[added, ] <- moves / errors
  correlation <- tcrossprod(paths %*% between, paths)
  diag(correlation) <- merged(ifelse(covered, 1, NA), 1)

  unit <- c(absorbed$effect_loadings[[1]] / absorbed$effect_bases[[1]]$matrix)
  found <- absorbed[c("format", "status", "loglik", "nobs", "bases", "frame")]
  found$bases[[1]]$matrix <- basis[, is_level | free, drop = FALSE]
  fitted_regression(whole, rows, c(found, list(
    coefficients = merged(absorbed$coefficients, levels), correlation = correlation,
    std_error = merged(absorbed$std_error, errors), absorbed = absorbed,
    point = merged(absorbed$point, levels / unit / scale)
  )))
}

# NULL if the model matrix is the better way, or must say what is wrong.
fit_by_absorbing <- function(fit, reading, all_terms, frame) {
  absorbed <- absorbing(fit, reading, all_terms, frame)
  if (is.null(absorbed)) {
    return(NULL)
  }
  if (sum(column_counts(all_terms, frame)) >= most_columns[["plain"]]) {
    if (is.null(reading[["reml"]])) absorbed <- with_default_restriction(absorbed)
    # A restricted likelihood is only not finite where the full one says which column is at fault.
    return(withCallingHandlers(
      fit_absorbed(absorbed, reading$weight_type),
      fisherlik_bad_input = function(e) {
        if (absorbed$reml) fit_absorbed(replace(absorbed, "reml", FALSE), reading$weight_type)
      }
    ))
  }
  others_vary <- any(lengths(lapply(all_terms[-1], labels)) > 0)
  if (any(others_vary, length(fit$held) > 0, has_levels(fit), has_effects(fit))) {
    return(NULL)
  }
  absorbed$limit <- FALSE
  absorbed <- tryCatch(fit_absorbed(absorbed, reading$weight_type), fisherlik_error = function(e) {
    if (!fit$limit && grepl("all at one end", conditionMessage(e), fixed = TRUE)) stop(e)
  })
  if (!is.null(absorbed) && is.null(absorbed$random[[1]]$endless)) {
    written_out(absorbed, with_predictors(fit, all_terms, frame, reading$contrasts))
  }
}

# A fit that was written out keeps the absorbed one, which is far quicker where it will do.
by_quickest_route <- function(fit) {
  absorbed <- fit[["absorbed"]]
  unchanged <- identical(absorbed$loglik, fit$loglik) && identical(absorbed$model, fit$model)
  if (!is.null(absorbed) && unchanged) `[<-`(absorbed, "na.action", list(fit$na.action)) else fit
}
