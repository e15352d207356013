# Which random effects a prediction uses, and the rows that have them as offsets.

# Notes in the fit which terms are `left_out`, whether `new_levels` may be met, and whether the
# `type` of prediction is of a whole distribution.
conditioned <- function(fit, form, new_levels, type = "link") {
  check_needs(!is.null(form) && !has_effects(fit), "re.form", "random effects")
  check_needs(
    check_flag(new_levels, "allow.new.levels") && !has_effects(fit), "allow.new.levels",
    "random effects"
  )
  if (new_levels) fit$new_levels <- TRUE
  if (type %in% c(names(curve_kinds), "membership")) fit$of_distribution <- TRUE
  if (is.null(form)) {
    return(fit)
  }
  if (!identical(form, NA) && !inherits(form, "formula")) {
    bad_input("`re.form` is ", described(form), ".\nGive NULL, NA, or a formula like ~ (1 | g).")
  }
  wanted <- if (!identical(form, NA)) with_random_terms(list(formulas = list(main = form)))$random
  keys <- vapply(fit$random, term_key, "")
  unknown <- Filter(function(term) !term_key(term) %in% keys, wanted)
  if (length(unknown) || (length(wanted) == 0 && length(all.vars(form)) > 0)) {
    bad_input(
      "`re.form` has a term that the model lacks.\nChoose from ",
      backticked(unique(vapply(fit$random, `[[`, "", "label"))), "."
    )
  }
  fit$left_out <- setdiff(random_places(fit), which(keys %in% vapply(wanted, term_key, "")))
  fit
}

term_key <- function(term) {
  parts <- c(
    term$kind, attr(term$terms, "intercept"), sort(attr(term$terms, "term.labels")),
    sort(vapply(term$groups, deparse1, ""))
  )
  paste(parts, collapse = " ")
}

terms_used <- function(fit, needed) {
  own <- vapply(fit$random, function(term) term$predictor %in% needed, NA)
  setdiff(which(own), fit[["left_out"]])
}

# An effect is no parameter, so a prediction that has one has no profile.
method_for <- function(fit, question, is_given) {
  used <- terms_used(fit, needed_predictors(facts_of(fit$family), question))
  if (length(used) && is_given && question$method != "wald") {
    bad_input(
      "`method` \"", question$method, "\" is for functions of the parameters, and this prediction ",
      "has the effects `", fit$random[[used[1]]]$label,
      "`.\nLeave `method` out, or use re.form = NA."
    )
  }
  if (length(used)) "wald" else question$method
}

# A new response from a term that is left out is one from a new group.
#' @export
rows_given.fisherlik_mixed <- function(fit, newdata, needed, # nolint: object_name_linter.
                                       anew = FALSE) {
  used <- terms_used(fit, needed)
  wanted <- c(used, if (anew) fit[["left_out"]])
  frame <- if (is.null(newdata)) fit$model else frame_with_terms(fit, newdata, needed, wanted)
  rows <- c(predictor_rows(fit, frame, needed), list(labels = row.names(frame)))
  rows$effects <- lapply(seq_along(fit$random), function(k) {
    term <- fit$random[[k]]
    if (!k %in% wanted) {
      return(effect_rows(term, fit, matrix(0, 0, ncol(fit$effect_values[[k]])), NULL))
    }
    level <- if (term$kind == "smooth") {
      NULL
    } else if (k %in% used) {
      levels_asked(fit, term, newdata)
    } else {
      integer(nrow(frame))
    }
    z <- effect_columns(term, frame)
    z[is.na(level), ] <- NA
    effect_rows(term, fit, z, if (!is.null(level)) replace(level, is.na(level), 0L))
  })
  rows <- with_effect_offsets(rows, fit$effect_values, used)
  if (is_absorbed(fit) && length(used)) rows <- with_endless_offsets(rows, fit, newdata, anew)
  rows
}

with_endless_offsets <- function(rows, fit, newdata, anew) {
  term <- fit$random[[1]]
  if (anew) {
    bad_input(
      "a prediction `interval` would need the error in every level of `", term$group, "`.\n",
      "Make it a random effect."
    )
  }
  labels <- reader_of(fit, newdata)(term$groups[[1]])
  rows$formulas[[1]]$offset <- rows$formulas[[1]]$offset + endless_offsets(term, labels)
  rows
}

# A function that gives a variable's values.
reader_of <- function(fit, newdata) {
  function(variable) {
    if (is.null(newdata)) column_of(fit$model, variable) else variable_in(variable, fit, newdata)
  }
}

frame_with_terms <- function(fit, newdata, needed, wanted) {
  variables <- lapply(fit$random[wanted], function(term) {
    switch(term$kind, smooth = term$variables, unstructured = variables_of(term$terms))
  })
  frame <- new_frame(fit, newdata, needed, unlist(variables))
  for (term in smooths_of(fit, needed)) {
    frame[[term$basis]] <- smooth_columns(term, smooth_inputs(term, frame))
  }
  frame
}

levels_asked <- function(fit, term, newdata) {
  read <- reader_of(fit, newdata)
  level <- blaming(
    effect_levels(term, read), "`newdata` does not suit the model",
    "Give each row's group, or use re.form = NA for no group's effects."
  )
  new <- which(level == 0L)
  if (!is.null(term$endless)) new <- new[!read(term$groups[[1]])[new] %in% term$levels]
  if (term$kind == "ar1") check_no_forecast(term, lapply(term$groups, read), new)
  remedy <- if (is_absorbed(fit)) {
    "Leave it out."
  } else if (isTRUE(fit[["of_distribution"]])) {
    paste(
      "A new group's distribution is wider than that at an effect of 0. Use re.form = NA for a",
      "group whose effect is 0. For the range of a new group's values, use predict() with",
      "type = \"response\", interval = \"prediction\" and allow.new.levels = TRUE."
    )
  } else if (is.null(fit[["new_levels"]])) {
    "Use allow.new.levels = TRUE, or re.form = NA."
  }
  if (length(new) && !is.null(remedy)) {
    values <- lapply(c(term$groups, if (term$kind == "ar1") term$variables[1]), read)
    bad_input(
      "`newdata` has the new level \"",
      paste(vapply(values, function(x) as.character(x[new[1]]), ""), collapse = ":"), "\" for `",
      term$label, "`, in row ", new[1], ".\n", remedy
    )
  }
  level
}

# An effect of 0 would throw away what the group's other times say.
check_no_forecast <- function(term, groups, new) {
  if (any(group_keys(term, groups)[new] %in% term$keys)) {
    bad_input(
      "`newdata` has a time that is none of the steps of `", term$label,
      "`, in a group that was fitted.\n",
      "Fit with the times as a factor whose levels include it."
    )
  }
}

# `values` has a matrix for each term, with a row for each level.
with_effect_offsets <- function(rows, values, used) {
  for (k in used) {
    term <- rows$effects[[k]]
    effects <- if (is.null(term$level)) {
      c(term$z %*% values[[k]][1, ])
    } else {
      .rowSums(term$z * rbind(0, values[[k]])[term$level + 1L, ], nrow(term$z), ncol(term$z))
    }
    formula <- rows$formulas[[term$predictor]]
    rows$formulas[[term$predictor]]$offset <- or_else(formula$offset, 0) + effects
  }
  rows
}
