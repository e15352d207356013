# The ordinal and categorical families, whose parameters come from the levels of the response.

level_families <- c("ordinal", "categorical")
most_levels <- 100

has_levels <- function(fit) is_one_of(fit$family, level_families)

# A sample of levels is the regression with no terms.
fit_levels <- function(x, family, weights, fixed, truncation, start, drop_missing, weight_type) {
  unused <- c(truncation = truncation[1], start = start[1])
  check_needs(length(unused) > 0, names(unused)[1], "a family of numbers")
  call <- quote(fisherlik::fit_mle(formula = x ~ 1))
  if (is_source(x)) {
    call$formula[[2]] <- as.name(check_name(x$column, "column"))
    call$data <- x
    data <- list()
    if (!is.null(weights)) call$weights <- as.name(check_name(weights, "weights"))
  } else {
    if (is.table(x) || length(dim(x)) > 1) {
      x <- if (is.data.frame(x) && ncol(x) == 1) x[[1]] else as_values(x, "x", family)
    }
    data <- list(x = x)
    data$w <- as_observations(numeric(NROW(x)), family, weights, TRUE)$weights
    if (!is.null(weights)) call$weights <- quote(w)
  }
  # The formula carries the values, so that update() finds them.
  call$formula <- eval(call$formula, data, baseenv())
  call$family <- family$spec
  call$fixed <- fixed
  call$weight_type <- weight_type
  fit <- eval(call, baseenv())
  if (!check_flag(drop_missing, "na.rm") && or_else(fit$dropped, length(fit$na.action)) > 0) {
    bad_input("`x` or `weights` has an NA.\nUse na.rm = TRUE to leave out missing values.")
  }
  fit
}

# The facts of the family for the response that `reading` gives.
with_levels <- function(family, formula, reading, data) {
  if (is.list(family$spec)) {
    return(family)
  }
  if (is_source(data)) {
    data$seen <- new.env(parent = emptyenv())
    reading$formulas <- list(formula)
    data <- weighted_pilot(survey_of(data, reading))$data
  }
  # With the response alone it would keep rows in which a term is NA.
  terms <- terms_of(list(formula), data)[[1]]
  y <- read_frame(stats::formula(terms), reading, with_plain_columns(data))[[1]]
  levels <- levels_of(y, deparse1(formula[[2]]), family$name)
  link <- or_else(family[["link"]], "logit")
  if (family$name == "categorical" && link != "logit") {
    bad_input("`link` cannot be \"", link, "\" for the categorical family.\nLeave it out.")
  }
  facts_of(new_description(family$name, levels = enc2utf8(levels), link = link))
}

levels_of <- function(y, name, family) {
  if (!is.atomic(y) || !is.null(dim(y)) || (is.character(y) && family == "ordinal")) {
    bad_input(
      "the ", family, " family needs a factor, and `", name, "` is ",
      if (is.character(y)) "text, whose order is not known" else described(y),
      ".\nUse factor(", name, ", levels = c(...)), with the lowest level first."
    )
  }
  levels <- levels(as.factor(y))
  if (length(levels) < 2 || length(levels) > most_levels || anyNA(levels) || !all(nzchar(levels))) {
    bad_input(
      "`", name, "` must have from 2 to ", most_levels, " levels, each with a name, but it has ",
      length(levels), ".\nMerge levels, make blanks NA, or use a family of numbers."
    )
  }
  levels
}

# From 0 up.
level_codes <- function(y, name, family) {
  levels <- family$spec$levels
  codes <- if (is.factor(y)) match(levels(y), levels)[y] else match(as.character(y), levels)
  if (any(is.na(codes) & !is.na(y))) {
    bad_input(
      "`", name, "` has the new level \"", y[is.na(codes) & !is.na(y)][1], "\".\n",
      "Write the response as factor(", name, ", levels = c(...))."
    )
  }
  codes - 1L
}

check_levels_seen <- function(fit, data) {
  levels <- fit$family$levels
  seen <- tabulate((data$x + 1L)[or_else(data$weights, 1) > 0], length(levels))
  if (any(seen == 0)) {
    refuse(
      "no_mle", "no maximum exists, because no row of `", data$name, "` has the level \"",
      levels[seen == 0][1], "\", so the likelihood keeps rising as its probability goes to 0.\n",
      "Use droplevels() on the rows to be fitted, or merge that level with another."
    )
  }
}

check_cuts_apart <- function(fit) {
  terms <- lapply(fit$predictors, function(one) attr(one$terms, "term.labels"))
  shared <- Reduce(intersect, terms)
  if (length(shared) && length(c(fit$fixed, fit$held)) == 0) {
    refuse(
      "no_mle", "no single maximum exists, because `", shared[1], "` is in the main formula and ",
      "in every cut's, which move the levels alike.\nLeave it out of the main formula."
    )
  }
}

level_formula_lines <- function(fit, right) {
  levels <- fit$family$levels
  if (fit$family$kind == "categorical") {
    return(paste0("log(P(", levels[-1], ") / P(", levels[1], ")) ~ ", right))
  }
  c(
    paste0(fit$family$link, "(P(at most a level)) = cut - location"), paste("location ~", right[1]),
    paste(names(right), "~", right)[-1][right[-1] != "1"]
  )
}

# A result of predict() for each level or predictor, as one.
beside_each_other <- function(results) {
  joined <- function(values) if (is.matrix(values[[1]])) values else do.call(cbind, values)
  if (!is.list(results[[1]])) {
    return(joined(results))
  }
  lapply(c(fit = "fit", se.fit = "se.fit"), function(part) joined(lapply(results, `[[`, part)))
}

# `ask` takes a type and its probability.
level_predictions <- function(fit, question, ask) {
  levels <- fit$family$levels
  wants_errors <- question$errors || question$interval != "none"
  if (question$interval == "prediction" || (question$type == "class" && wants_errors)) {
    bad_input("a level has no standard error or `interval`.\nAsk for those of type = \"response\".")
  }
  if (question$type == "link") {
    return(
      if (fit$family$kind == "ordinal") ask("(link)", NA) else beside_each_other(
        lapply(stats::setNames(nm = levels[-1]), ask, NA)
      )
    )
  }
  chances <- beside_each_other(
    lapply(stats::setNames(seq_along(levels) - 1, levels), ask, type = "(chance)")
  )
  if (question$type != "class") {
    return(chances)
  }
  likeliest <- factor(
    levels[max.col(chances, "first")], levels, ordered = is.ordered(fit$model[[1]])
  )
  stats::setNames(likeliest, rownames(chances))
}

# Rows in groups by their expected level, against the levels seen, as Fagerland and Hosmer do.
level_measure <- function(fit, members, data, count) {
  top <- length(fit$family$levels) - 1
  rows <- nrow(fit$model)
  below <- vapply(
    0:top, function(k) core_cdf(members, rep(k, rows * count), everywhere), numeric(rows * count)
  )
  chances <- below - cbind(0, below[, -(top + 1), drop = FALSE])
  seen <- outer(as.double(data$x), 0:top, `==`)
  cbind(vapply(seq_len(count), function(k) {
    own <- (k - 1) * rows + seq_len(rows)
    if (anyNA(chances[own, ])) {
      return(NA_real_)
    }
    group <- ceiling(10 * rank(signif(rowSums(below[own, , drop = FALSE]), 10)) / rows)
    sum(pearson_terms(rowsum(seen[own, ] + 0, group), rowsum(chances[own, ], group)))
  }, 0))
}
