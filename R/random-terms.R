# From the bars, ar1() and s() in a formula to terms of random effects.
# A term has a `kind`, the name of its `predictor`, the `variables` that it needs in the model
# frame, and a `label` as it was written.

most_effect_columns <- 20
# The core keeps a number for each row and each pair of these.
most_grouped_columns <- 100

# The function may be written with its package.
is_call_to <- function(x, names) {
  is.call(x) && is.language(x[[1]]) && any(as.character(x[[1]])[length(x[[1]])] == names)
}

is_bracketed <- function(x) is_call_to(x, "(") && length(x) == 2

is_sum <- function(x) length(x) == 3 && is_call_to(x, c("+", "-"))

is_random_term <- function(x) {
  is_call_to(x, c("s", "ar1")) || (is_bracketed(x) && is_call_to(x[[2]], c("|", "||")))
}

# The steps of a + b - c from the left: a, + b and - c. A long sum nests too deeply for recursion.
steps_of_sum <- function(x) {
  steps <- list()
  while (is_sum(x)) {
    steps[[length(steps) + 1]] <- x[-2]
    x <- x[[2]]
  }
  c(call("+", x), rev(steps))
}

# The right side of a formula as its `fixed` part, which may be NULL, and its `random` calls.
split_terms <- function(x) {
  parts <- list()
  for (step in steps_of_sum(x)) {
    added <- is_call_to(step, "+")
    own <- if (added) split_term(step[[2]]) else list(fixed = step[[2]])
    parts$random <- c(parts$random, own$random)
    if (is.null(own$fixed)) next
    is_first <- added && is.null(parts$fixed)
    parts$fixed <- if (is_first) own$fixed else as.call(c(step[[1]], parts$fixed, own$fixed))
  }
  parts
}

split_term <- function(x) {
  if (is_random_term(x)) {
    return(list(random = list(x)))
  }
  inner <- if (is_bracketed(x)) split_terms(x[[2]]) else if (is_sum(x)) split_terms(x)
  if (length(inner$random)) inner else list(fixed = x)
}

# Takes the random terms out of `reading$formulas`, and puts them in `reading$random`.
with_random_terms <- function(reading) {
  scope <- environment(reading$formulas[[1]])
  for (name in names(reading$formulas)) {
    formula <- reading$formulas[[name]]
    parts <- reading_formulas(split_terms(formula[[length(formula)]]))
    for (written in unique(parts$random)) {
      terms <- blaming(
        terms_written(written, scope), paste0("the term `", deparse1(written), "` cannot be read"),
        "See help(\"random-effects\") for the forms."
      )
      reading$random <- c(reading$random, lapply(terms, c, predictor = name))
      reading$formulas[[name]][[length(formula)]] <- or_else(parts$fixed, 1)
    }
  }
  reading
}

# The formula with the variables of its random terms in their place.
with_plain_terms <- function(formula) {
  reading <- with_random_terms(list(formulas = list(main = formula)))
  with_variables(reading$formulas$main, unlist(lapply(reading$random, `[[`, "variables")))
}

terms_written <- function(written, scope) {
  if (is_call_to(written, "s")) {
    return(list(smooth_written(written, scope)))
  }
  bar <- written[[2]]
  if (length(written) != 2 || !is_call_to(bar, c("|", if (is_call_to(written, "(")) "||"))) {
    stop("it needs the form ar1(time + 0 | group)")
  }
  if (length(bar) != 3 || !all(nzchar(as.character(bar)))) stop("a side of its bar is empty")
  check_term_count(bar[[2]])
  terms <- check_terms(stats::terms(eval(call("~", bar[[2]]), scope)), FALSE)
  if (!is.null(attr(terms, "offset"))) stop("an offset has no random effect")
  kind <- if (is_call_to(written, "ar1")) "ar1" else "unstructured"
  if (kind == "ar1" && length(variables_of(terms)) != 1) stop("it needs one variable of times")
  lapply(groupings_in(bar[[3]]), function(groups) {
    list(
      kind = kind, label = deparse1(written), terms = terms, apart = is_call_to(bar, "||"),
      groups = groups, group = paste(vapply(groups, deparse1, ""), collapse = ":"),
      variables = c(variables_of(terms), groups)
    )
  })
}

# The variables of each grouping. a / b is a, and b within a.
groupings_in <- function(x) {
  if (is_call_to(x, "(")) {
    return(groupings_in(x[[2]]))
  }
  if (is_call_to(x, c("+", "*", "-", "^", "%in%")) || is.numeric(x)) {
    stop("its groups must be one factor, a:b or a / b")
  }
  if (!is_call_to(x, c("/", ":"))) {
    return(list(list(x)))
  }
  left <- groupings_in(x[[2]])
  right <- groupings_in(x[[3]])
  if (is_call_to(x, "/")) {
    return(c(lapply(right, c, left[[1]]), left))
  }
  if (length(left) + length(right) > 2) stop("its groups must be one factor, a:b or a / b")
  list(c(left[[1]], right[[1]]))
}

column_of <- function(frame, variable) {
  .subset2(frame, places_among(attr(frame, "terms"), list(variable)))
}

# Completes the terms from the frame, before it has lost the levels that no row has.
terms_in_frame <- function(terms, frame, main) {
  terms <- lapply(terms, function(term) {
    term$prefix <- if (term$predictor != main) paste0(term$predictor, ":") else ""
    if (term$kind == "smooth") {
      return(smooths_in_frame(term, with_used_levels(frame)))
    }
    term <- with_groups(term, frame)
    if (term$kind == "ar1") list(with_times(term, frame)) else with_effect_columns(term, frame)
  })
  terms <- unlist(terms, recursive = FALSE)
  grouped <- Filter(function(term) term$kind != "smooth", terms)
  count <- sum(vapply(grouped, function(term) max(1, length(term$kept)), 0))
  if (count > most_grouped_columns) {
    bad_input(
      "the random terms have ", format_count(count), " columns in all, and the limit is ",
      most_grouped_columns, ".\nFor one spread among a factor's levels, put it after the bar."
    )
  }
  names <- unlist(lapply(terms, `[[`, "names"))
  if (anyDuplicated(names)) {
    refuse(
      "no_mle", "no single maximum exists, because two terms both have `",
      names[anyDuplicated(names)], "`.\nLeave it out of one, as (0 + x | g) does the intercept."
    )
  }
  check_no_twins(Filter(function(term) term$kind == "unstructured", terms), frame)
  # As lme4 lists them.
  terms[order(-lengths(lapply(terms, `[[`, "levels")))]
}

# Only the sum of two variances over the same groups is known, which a search takes long to find.
check_no_twins <- function(terms, frame) {
  partition <- function(term) {
    keys <- group_keys(term, lapply(term$groups, column_of, frame = frame))
    match(keys, keys)
  }
  for (k in seq_along(terms)) {
    one <- terms[[k]]
    for (other in terms[seq_len(k - 1)]) {
      shared <- intersect(one$columns, other$columns)
      alike <- length(shared) && length(one$keys) == length(other$keys)
      if (alike && identical(partition(one), partition(other))) {
        refuse(
          "no_mle", "no single maximum exists, because `", other$group, "` and `", one$group,
          "` put the same rows together, so their spreads of `", shared[1],
          "` cannot be identified.\nLeave out one of them."
        )
      }
    }
  }
}

# Adds each variable's `values`, the `keys` of the combinations that occur, and those as `levels`.
with_groups <- function(term, frame) {
  columns <- lapply(term$groups, column_of, frame = frame)
  if (!all(vapply(columns, function(x) is.atomic(x) && !is.raw(x) && NCOL(x) == 1, NA))) {
    bad_input("the groups `", term$group, "` must be a vector.\nGive a factor, text or numbers.")
  }
  term$values <- lapply(columns, function(x) if (is.factor(x)) levels(x) else sort(unique(c(x))))
  keys <- group_keys(term, columns)
  first <- which(!duplicated(keys))
  first <- first[order(keys[first])]
  term$keys <- keys[first]
  labels <- lapply(columns, function(x) {
    if (is.numeric(x)) sprintf("%.15g", as.double(x[first])) else as.character(x[first])
  })
  term$levels <- make.unique(do.call(paste, c(labels, sep = ":")))
  if (anyNA(keys)) {
    bad_input("`", term$group, "` is NA in a row that `na.action` kept.\nUse na.omit.")
  }
  weights <- frame[["(weights)"]]
  seen <- if (is.null(weights)) first else unique(keys[weights > 0])
  if (length(seen) < 2 && term$kind != "ar1") {
    bad_input(
      "the grouping factor `", term$group, "` has only one level in the rows used, so its effects ",
      "have no spread to estimate.\nLeave out `", term$label, "`."
    )
  }
  term
}

group_keys <- function(term, columns) {
  keys <- 0L
  for (k in seq_along(columns)) {
    x <- columns[[k]]
    values <- term$values[[k]]
    if (is.numeric(x) && is.character(values)) values <- suppressWarnings(as.double(values))
    codes <- matched_labels(x, values)
    keys <- if (k == 1) codes else (keys - 1) * length(values) + codes
  }
  keys
}

# As text, 1e5 is not "100000". NA is a label only as a level that addNA() has made.
matched_labels <- function(x, values, unlabelled = NA) {
  if (is.factor(x)) {
    return(matched_labels(levels(x), values, NULL)[x])
  }
  if (is.character(x) && is.numeric(values)) x <- suppressWarnings(as.double(x))
  match(c(x), values, incomparables = unlabelled)
}

common_divisor <- function(a, b) if (b == 0) a else common_divisor(b, a %% b)

with_times <- function(term, frame) {
  time <- column_of(frame, term$variables[[1]])
  name <- deparse1(term$variables[[1]])
  whole <- is.numeric(time) && NCOL(time) == 1 && all(is.finite(time) & time == round(time))
  if (!is.factor(time) && !whole) {
    bad_input(
      "the times `", name, "` in ar1() must be a factor whose levels are equally spaced, or whole ",
      "numbers.\nCount the steps from the first time."
    )
  }
  step <- if (whole) max(1, Reduce(common_divisor, unique(diff(sort(unique(time)))), 0))
  count <- if (whole) diff(range(time)) / step + 1 else nlevels(time)
  most <- max(1e6, 100 * nrow(frame))
  if (count < 2 || count * length(term$keys) > most) {
    bad_input(
      "`", name, "` spans ", counted(count, "step"), ", and ar1() has an effect for each",
      if (count > 1) paste(" in each group, where the limit is", format_count(most)), ".\n",
      "Give at least two times, counted in steps from one to the next."
    )
  }
  term$times <- if (whole) min(time) + step * (seq_len(count) - 1) else levels(time)
  term$columns <- paste0(term$prefix, name, term$times)
  term$names <- paste0(c("sd_", "cor_"), term$prefix, name, "|", term$group)
  term
}

# A list of one term, or with || of one for each column.
with_effect_columns <- function(term, frame) {
  if (!all(vapply(.subset(frame, places_in(attr(frame, "terms"), term$terms)), is.numeric, NA))) {
    frame <- with_used_levels(frame)
    check_columns_fit(list(term$terms), frame, 50 * most_effect_columns)
  }
  if (nrow(frame) > 1000) frame <- frame[0, , drop = FALSE]
  z <- effect_columns(term, frame)
  if (ncol(z) == 0 || (ncol(z) > most_effect_columns && !term$apart)) {
    bad_input(
      "`", term$label, "` has ", ncol(z), " columns, and a term can have from 1 to ",
      most_effect_columns, ".\nPut the groups after the bar, or use ||."
    )
  }
  term$contrasts <- attr(z, "contrasts")
  sets <- if (term$apart) as.list(seq_len(ncol(z))) else list(seq_len(ncol(z)))
  lapply(sets, function(kept) {
    columns <- paste0(term$prefix, colnames(z)[kept])
    pairs <- lapply(seq_along(columns), function(k) {
      paste0("cor_", columns[-seq_len(k)], ".", columns[k], recycle0 = TRUE)
    })
    names <- c(paste0("sd_", columns), unlist(pairs))
    c(term, list(kept = kept, columns = columns, names = paste0(names, "|", term$group)))
  })
}

effect_columns <- function(term, frame) {
  if (term$kind == "smooth") {
    return(frame[[term$basis]][, term$kept, drop = FALSE])
  }
  if (term$kind != "unstructured") {
    return(matrix(1, nrow(frame)))
  }
  z <- model_matrix(term$terms, frame, term$contrasts)
  if (length(term$kept) %in% c(0, ncol(z))) z else z[, term$kept, drop = FALSE]
}

# Each row's level, from the values that `read` gives its variables. NA if one of those is, and 0 if
# the level was not fitted.
effect_levels <- function(term, read) {
  columns <- lapply(term$groups, read)
  # R hashes a long run of integers five times as slowly as the same doubles.
  level <- match(as.double(group_keys(term, columns)), term$keys)
  if (term$kind == "ar1") {
    columns <- c(columns, list(read(term$variables[[1]])))
    time <- group_keys(list(values = list(term$times)), columns[length(columns)])
    level <- (level - 1L) * length(term$times) + time
  }
  if (anyNA(level)) level[is.na(level) & !Reduce(`|`, lapply(columns, is.na))] <- 0L
  level
}

# How many sets of effects a term has.
level_count <- function(term) {
  max(1L, length(term$keys) - isTRUE(term$has_reference)) * max(1L, length(term$times))
}

# What the core reads of one term.
effect_rows <- function(term, fit, z, level) {
  # An absorbed factor's first level is the intercept's, and an endless one has no effect to find.
  skipped <- isTRUE(term$has_reference)
  if (term$kind == "absorbed" && length(level)) {
    z[which(level <= skipped & !is.na(z))] <- 0
    level <- pmax(level - skipped, 1L)
  }
  list(
    kind = term$kind, predictor = match(term$predictor, names(fit$predictors)), z = z,
    level = level, levels = level_count(term), times = max(1L, length(term$times)),
    group = term$group, names = as.character(term$names)
  )
}

fitted_effect_rows <- function(fit, frame) {
  lapply(fit$random, function(term) {
    level <- if (term$kind != "smooth") effect_levels(term, function(x) column_of(frame, x))
    effect_rows(term, fit, effect_columns(term, frame), level)
  })
}
