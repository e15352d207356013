# From formulas and data to one model frame, and from a frame to the rows that the core reads.

most_columns <- c(plain = 2000, firth = 200)

# Adds `model`, `terms`, `predictors`, `xlevels` and `na.action` to a fit that is being made.
with_model_frame <- function(fit, reading, data) {
  read <- read_model(fit, reading, data)
  with_predictors(read$fit, read$all_terms, read$frame, reading$contrasts)
}

# The `frame`, each predictor's terms as `all_terms`, and the `fit` with its units and random terms.
read_model <- function(fit, reading, data) {
  all_terms <- terms_of(reading$formulas, data)
  data <- with_plain_columns(data)
  fit$units <- time_units(data)
  frame <- read_frame(
    or_else(reading$terms, joint_formula(all_terms, reading$random)), reading, data
  )
  if (nrow(frame) == 0) {
    named <- if (is.list(data)) as.list(data)[intersect(variables_in(reading), names(data))]
    empty <- names(Filter(function(column) length(column) && all(is.na(column)), named))
    bad_input(
      "`data` has no rows once `subset` and `na.action` are applied",
      if (length(empty)) paste0(": `", empty[1], "` has no values"), ".\nGive some to fit."
    )
  }
  fit$companions <- companions_of(frame, data, reading$extras$offset)
  if (has_trials(fit)) frame <- with_counts(frame)
  contrasts <- reading$contrasts
  # update() keeps the contrasts of a factor that it drops.
  known <- c(names(frame), names(data))
  if (!is.null(contrasts) && !(is.list(contrasts) && all(names(contrasts) %in% known))) {
    bad_input("`contrasts` must be a list named for factors of the model.\nSee model.matrix().")
  }
  if (length(reading$random)) {
    fit$random <- terms_in_frame(reading$random, frame, names(all_terms)[1])
    fit$spread_names <- unlist(lapply(fit$random, `[[`, "names"))
  }
  list(fit = fit, all_terms = all_terms, frame = with_used_levels(frame))
}

terms_of <- function(formulas, data) {
  if (!is.null(data) && !is.list(data) && !is.environment(data)) {
    bad_input(
      "`data` must be a data frame, not ", described(data), ".\nUse ",
      if (is.character(data)) "from_file() for a file." else "as.data.frame()."
    )
  }
  main <- formulas[[1]]
  reading_formulas(
    lapply(formulas, function(formula) {
      # With the response beside it, a dot leaves the response out.
      both <- main
      both[[3]] <- formula[[length(formula)]]
      check_term_count(both[[3]], if (is.list(data)) length(data) else 1)
      terms <- check_terms(stats::terms(both, data = if (is.list(data)) data))
      if (length(formula) == 3) terms else stats::delete.response(terms)
    })
  )
}

reading_formulas <- function(code) {
  blaming(code, "`formula` or `parameters` cannot be read", "Write them as for glm().")
}

# R takes minutes to expand more, and cannot be interrupted. The count ignores terms that repeat, so
# this is well above the limit on columns.
most_terms <- 20000

check_term_count <- function(right, dot = 1) {
  if (any(all.names(right) %in% c("*", "^", ":", "/")) && term_count(right, dot) > most_terms) {
    bad_input(
      "a formula expands to over ", format_count(most_terms), " terms, and the limit is ",
      format_count(most_columns[["plain"]]), " columns.\nUse interactions of a lower order."
    )
  }
}

# `dot` is the number of terms that a dot stands for.
term_count <- function(x, dot) {
  count <- function(x) term_count(x, dot)
  sum(vapply(steps_of_sum(x), function(step) {
    x <- step[[2]]
    if (is_bracketed(x) || is_sum(x)) {
      count(if (is_bracketed(x)) x[[2]] else x)
    } else if (length(x) != 3 || !is_call_to(x, c("*", "^", ":", "/"))) {
      if (identical(x, quote(.))) dot else 1
    } else if (is_call_to(x, "^")) {
      left <- count(x[[2]])
      sum(choose(left, seq_len(min(left, if (is_number(x[[3]])) max(x[[3]], 1) else 1, 100))))
    } else {
      sides <- c(count(x[[2]]), count(x[[3]]))
      sum(if (!is_call_to(x, ":")) sides, if (!is_call_to(x, "/")) prod(sides))
    }
  }, 0))
}

# Terms that mean something special to other packages, and would be mere columns here.
special_terms <- c(
  "|" = "Add random effects in brackets, like (1 | g). Other parameters go in `parameters`.",
  "||" = "Add random effects in brackets, like (x || g).",
  s = "Add a smooth as a term by itself. For one in each group, use s(x, by = g).",
  te = "Use s(x, z).", ti = "Use s(x, z).", t2 = "Use s(x, z).",
  ar1 = "Add it as a term by itself.", cs = "Use (x | g), (x || g) or ar1().",
  strata = "Give each stratum its own spread in `parameters`, like list(shape = ~ group).",
  cluster = "Leave it out, and use sandwich::vcovCL() on the fit.",
  pspline = "Use s().", frailty = "Write it as (1 | group).",
  ridge = "Give the variables themselves.", tt = "Use Surv(start, stop, event)."
)

other_structures <- c("us", "diag", "toep", "ou", "exp", "gau", "mat", "rr", "homdiag", "hetar1")

check_terms <- function(terms, has_response = TRUE) {
  variables <- variables_of(terms)
  for (variable in Filter(is.call, if (has_response) variables[-1] else variables)) {
    has_bar <- length(variable) == 2 && is_call_to(variable[[2]], "|")
    name <- sub("^(survival|mgcv)::", "", deparse1(variable[[1]]))
    remedy <- special_terms[if (has_bar && name %in% other_structures) "cs" else name]
    if (!is.na(remedy)) {
      bad_input("the term `", deparse1(variable), "` has no meaning in a `formula` here.\n", remedy)
    }
  }
  if (has_response && length(attr(terms, "factors")) && any(attr(terms, "factors")[1, ] > 0)) {
    bad_input(
      "the response `", deparse1(variables[[1]]), "` is also a predictor.\nLeave it out there."
    )
  }
  terms
}

# glm() takes a binomial response as proportions, with the trials as weights.
with_counts <- function(frame, always = FALSE) {
  y <- frame[[1]]
  trials <- frame[["(weights)"]]
  if (is.null(trials) || !is.numeric(y) || NCOL(y) > 1 || !isTRUE(always || any(y > 0 & y < 1))) {
    return(frame)
  }
  successes <- ifelse(abs(y * trials - round(y * trials)) < 1e-6, round(y * trials), y * trials)
  frame[[1]] <- cbind(successes, failures = trials - successes)
  frame[["(weights)"]] <- NULL
  frame
}

variables_of <- function(terms) as.list(attr(terms, "variables"))[-1]

# A formula that names every variable once, so that all predictors lose the same rows.
joint_formula <- function(all_terms, random = NULL) {
  others <- c(lapply(all_terms[-1], variables_of), lapply(random, `[[`, "variables"))
  with_variables(stats::formula(all_terms[[1]]), unlist(others))
}

with_variables <- function(formula, variables) {
  for (variable in variables) formula[[3]] <- call("+", formula[[3]], variable)
  formula
}

read_frame <- function(formula, reading, data) {
  # na.omit() copies every column even when it omits nothing.
  on_missing <- function(frame) { # nolint: object_usage_linter.
    if (anyNA(frame, TRUE) && !is.null(reading$on_missing)) {
      match.fun(reading$on_missing)(frame)
    } else {
      frame
    }
  }
  call <- as.call(c(
    quote(stats::model.frame), quote(formula),
    data = quote(data), reading$extras,
    na.action = quote(on_missing)
  ))
  names <- unique(unlist(lapply(c(list(formula), reading$extras), all.vars)))
  if (is.environment(data)) {
    data <- with_plain_variables(names, data)
  } else {
    environment(formula) <- with_plain_variables(setdiff(names, names(data)), environment(formula))
  }
  response <- if (length(formula) == 3) formula[[2]]
  for (code in c(response, steps_of_sum(formula[[length(formula)]]))) {
    check_long_labels(code, data, environment(formula))
  }
  frame <- blaming(
    eval(call), "the model's variables cannot be read",
    or_else(
      advice_on_response(formula, data),
      "Check `formula`, `data`, `weights`, `subset` and `na.action`. Name columns without quotes."
    )
  )
  # A part of a source has other means and medians than the whole.
  if (!is.null(reading[["terms"]]) || !is.null(reading[["is_pilot"]])) {
    return(frame)
  }
  terms <- attr(frame, "terms")
  scope <- environment(formula)
  attr(terms, "predvars") <- with_summaries_known(attr(terms, "predvars"), data, scope)
  attr(frame, "terms") <- terms
  frame
}

summary_functions <- c(
  "mean", "median", "min", "max", "range", "sd", "var", "mad", "IQR", "quantile", "sum",
  "weighted.mean", "length"
)

defines <- function(code) deparse1(code[[1]]) %in% c("function", "~")

# As scale() keeps its centre, so that a new row is not centred among the other new rows.
with_summaries_known <- function(code, data, scope) {
  if (!is.call(code) || !any(all.names(code) %in% summary_functions) || defines(code)) {
    return(code)
  }
  if (sub("^(base|stats)::", "", deparse1(code[[1]])) %in% summary_functions) {
    return(tryCatch(eval(code, data, scope), error = function(e) code))
  }
  for (k in which(vapply(code, is.call, NA))) {
    code[k] <- list(with_summaries_known(code[[k]], data, scope))
  }
  code
}

# Text becomes a factor, and a factor loses the levels that no row has. Two outcomes stay two.
with_used_levels <- function(frame) {
  for (j in seq_along(frame)) {
    column <- .subset2(frame, j)
    predictor <- j > 1 & !startsWith(names(frame)[j], "(")
    if (is.character(column) && predictor) frame[[j]] <- factor(column)
    if (inherits(column, "integer64")) frame[[j]] <- without_integer64(column)
    unused <- is.factor(column) && any(tabulate(column, nlevels(column)) == 0)
    if (unused && (predictor || nlevels(column) > 2)) frame[[j]] <- droplevels(column)
  }
  frame
}

with_predictors <- function(fit, all_terms, frame, contrasts) {
  joint <- attr(frame, "terms")
  all_terms <- lapply(all_terms, function(terms) {
    places <- places_in(joint, terms)
    structure(
      terms,
      predvars = attr(joint, "predvars")[c(1, 1 + places)],
      dataClasses = attr(joint, "dataClasses")[places]
    )
  })
  check_columns_fit(all_terms, frame, most_columns[[1 + fit$firth]])
  fit$predictors <- lapply(all_terms, function(terms) {
    own <- contrasts[names(contrasts) %in% names(attr(terms, "dataClasses"))]
    list(terms = terms, contrasts = if (length(own)) own)
  })
  c(fit, list(
    terms = all_terms[[1]], model = frame, xlevels = stats::.getXlevels(joint, frame),
    na.action = attr(frame, "na.action")
  ))
}

# Where a predictor's variables are among a frame's.
places_in <- function(joint, terms) places_among(joint, variables_of(terms))

places_among <- function(joint, variables) {
  match(as.character(variables), as.character(variables_of(joint)))
}

# For each term.
column_counts <- function(all_terms, frame) {
  unlist(lapply(unname(all_terms), function(terms) {
    uses <- attr(terms, "factors")
    if (length(uses) == 0) {
      return(NULL)
    }
    columns <- .subset(frame, places_in(attr(frame, "terms"), terms))
    sizes <- vapply(columns, function(x) if (is.factor(x)) nlevels(x) else NCOL(x), 0)
    factors <- vapply(columns, is.factor, NA)
    vapply(stats::setNames(seq_len(ncol(uses)), colnames(uses)), function(term) {
      use <- uses[, term]
      lone <- names(columns)[factors & sizes < 2 & use > 0]
      if (length(lone)) {
        bad_input("the factor `", lone[1], "` has only one level in the rows used.\nLeave it out.")
      }
      prod((sizes - (factors & use == 1))[use > 0])
    }, 0)
  }))
}

# A column of identifiers would ask for a matrix that no memory holds, so this comes first.
check_columns_fit <- function(all_terms, frame, most) {
  counts <- column_counts(all_terms, frame)
  if (sum(counts) >= most) {
    bad_input(
      "the formulas ask for over ", format_count(sum(counts)), " columns, and the limit is ",
      format_count(most), ".\nThe largest term is `", names(which.max(counts)),
      "`: if it holds numbers as text, convert it. For when a factor may have more, see ",
      "help(\"random-effects\")."
    )
  }
}

# Each row's place in `data`, for messages, if some were left out.
row_numbers <- function(frame, data) {
  rows <- attr(frame, "row.names")
  if (is.data.frame(data)) {
    if (nrow(data) != nrow(frame)) match(rows, attr(data, "row.names"))
  } else if (is.integer(rows)) {
    rows
  }
}

# What the core reads. It calls this too, whenever it needs a fit's likelihood.
regression_rows <- function(fit, frame = or_else(fit$pilot, fit$model)) {
  rows <- c(response_rows(fit, frame), predictor_rows(fit, frame))
  if (has_effects(fit)) rows$effects <- fitted_effect_rows(fit, frame)
  without_endless_rows(rows, fit, frame)
}

response_rows <- function(fit, frame) {
  family <- facts_of(fit$family)
  name <- names(frame)[1]
  if (any(vapply(.subset(frame, c(1, which(names(frame) == "(weights)"))), anyNA, NA))) {
    bad_input("`", name, "` or `weights` is NA in a row that `na.action` kept.\nUse na.omit.")
  }
  counts <- if (counts_successes(family)) trial_counts(frame[[1]], name, fit)
  weights <- frame[["(weights)"]]
  data <- list(
    x = as_values(
      or_else(counts$successes, frame[[1]]), name, family, attr(frame, "terms")[[2]]
    ),
    name = name, weights = if (!is.null(weights)) as_values(weights, "weights"),
    na.rm = FALSE, truncation = fit$truncation
  )
  list(data = data, trials = counts$trials)
}

# Successes and trials, if the response is cbind(successes, failures).
trial_counts <- function(y, name, fit) {
  if (inherits(y, "Surv") || NCOL(y) != 2) {
    return(NULL)
  }
  if (!has_trials(fit) || "size" %in% names(fit$fixed)) {
    bad_input(
      "`", name, "` counts successes and failures.\nUse the binom family, with no `fixed` size."
    )
  }
  bad <- if (is.numeric(y) || is.logical(y)) which(!(y >= 0 & y <= 2^52 & y == floor(y))) else 1
  if (length(bad)) {
    bad_input(
      "`", name, "` must hold whole numbers of 0 or more, but has ", y[bad[1]], " in row ",
      (bad[1] - 1) %% nrow(y) + 1, " of those used.\nGive the successes, then the failures."
    )
  }
  list(successes = as.double(y[, 1]), trials = as.double(y[, 1]) + y[, 2])
}

# The matrices and offsets for a frame. A predictor that is not `needed` has zeros.
predictor_rows <- function(fit, frame, needed = names(fit$predictors)) {
  family <- facts_of(fit$family)
  formulas <- Map(function(predictor, name) {
    terms <- stats::delete.response(predictor$terms)
    # An ordinal model's cut points stand in for its intercept.
    centred <- family$main_is_centred && name == family$predictors[1]
    if (centred) attr(terms, "intercept") <- 1L
    intercept <- attr(terms, "intercept") == 1
    varies <- name %in% unlist(lapply(fit$random, `[[`, "predictor"))
    if (!name %in% needed) {
      x <- matrix(0, nrow(frame), length(predictor$names))
      intercept <- intercept && identical(predictor$assign[1], 0L)
      return(list(x = x, intercept = intercept, names = predictor$names, has_effects = varies))
    }
    x <- blaming(
      model_matrix(terms, frame, predictor$contrasts), "the model matrix cannot be made",
      "Check the variables' types, and `contrasts`."
    )
    if (centred) x <- with_some_columns(x, -1)
    x <- with_free_columns(x, fit, name, frame)
    offsets <- c(
      places_in(attr(frame, "terms"), terms)[attr(terms, "offset")],
      if (name %in% c(family$predictors[1], family$like_main)) which(names(frame) == "(offset)")
    )
    offsets <- .subset(frame, offsets)
    with_moved_offset(fit[["moved_by"]], without_held(fit[["held"]], list(
      x = x, intercept = intercept && !centred, offset = total_offset(offsets, nrow(frame)),
      names = coefficient_names(x, name, family), has_effects = varies
    )))
  }, fit$predictors, names(fit$predictors))
  list(formulas = formulas)
}

# model.matrix() takes as long as a small fit, and plain numbers need none of its work. With many
# rows it copies less.
model_matrix <- function(terms, frame, contrasts) {
  inputs <- .subset(frame, places_in(attr(frame, "terms"), terms))
  is_plain <- function(x) is.numeric(x) && is.null(dim(x))
  rows <- attr(frame, "row.names")
  one_for_each <- identical(as.character(names(inputs)), attr(terms, "term.labels"))
  if (length(rows) > 1e4 || !one_for_each || !all(vapply(inputs, is_plain, NA))) {
    return(stats::model.matrix(terms, frame, contrasts))
  }
  intercept <- attr(terms, "intercept")
  if (intercept == 1) inputs <- c(list("(Intercept)" = rep(1, length(rows))), inputs)
  x <- as.double(unlist(inputs, use.names = FALSE))
  attributes(x) <- list(
    dim = c(length(rows), length(inputs)), dimnames = list(as.character(rows), names(inputs)),
    assign = seq_along(inputs) - intercept
  )
  x
}

coefficient_names <- function(x, predictor, family) {
  bare <- predictor == family$predictors[1] && !is_one_of(family$spec, "categorical")
  names <- paste0(if (!bare) paste0(predictor, ":") else "", colnames(x), recycle0 = TRUE)
  if (family$main_is_centred) replace(names, colnames(x) == "(Intercept)", predictor) else names
}

with_some_columns <- function(x, columns) {
  structure(
    x[, columns, drop = FALSE], assign = attr(x, "assign")[columns],
    contrasts = attr(x, "contrasts")
  )
}

# The columns of `held` coefficients join the offset.
without_held <- function(held, formula) {
  gone <- formula$names %in% names(held)
  if (!any(gone)) {
    return(formula)
  }
  x <- formula$x
  list(
    x = with_some_columns(x, !gone),
    intercept = formula$intercept && !gone[1], names = formula$names[!gone],
    held = formula$names[gone], has_effects = formula$has_effects,
    offset = or_else(formula$offset, 0) + c(x[, gone, drop = FALSE] %*% held[formula$names[gone]])
  )
}

total_offset <- function(offsets, rows) {
  if (!all(vapply(offsets, function(x) is.numeric(x) && length(x) == rows, NA))) {
    bad_input("an `offset` must be one number for each row.\nCheck its type and its length.")
  }
  if (length(offsets)) as.double(Reduce(`+`, offsets))
}
