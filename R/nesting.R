# Whether one fit is a special case of another, and of the same data.

# The values that the small fit holds, under the large one's names. NULL if its family is no case of
# the large one's.
held_values <- function(small, large) {
  if (is_written(small) || is_written(large)) {
    return(c(list(), small$fixed))
  }
  families <- lapply(list(small$family, large$family), facts_of)
  held <- case_of(small$family, large$family)
  if (is.null(held)) {
    return(NULL)
  }
  fixed <- small$fixed
  places <- match(names(fixed), families[[1]]$predictors)
  names <- counterparts(families[[2]], held)[places]
  # A chance is not the mean that it corresponds to, nor a shape the spread.
  same <- !is.na(names) & (names == names(fixed) | !is_one_of(large$family, "gengamma")) &
    families[[1]]$main_falls == families[[2]]$main_falls
  names(fixed)[same] <- names[same]
  c(as.list(held), as.list(fixed))
}

# The large family's predictors that correspond, in order, to those of its case.
counterparts <- function(family, held) setdiff(family$predictors, names(held))

# The values at which one family is another, or NULL. NA stands for one that follows another.
case_of <- function(small, large) {
  if (identical(small, "zipois")) small <- zero_inflated("pois")
  families <- lapply(list(small, large), facts_of)
  if (identical(large, "zipois")) large <- zero_inflated("pois")
  # A Bernoulli trial is a binomial's one.
  if (identical(small, "bernoulli") && families[[2]]$support == "successes") {
    held <- case_of("binom", large)
    return(if (!is.null(held)) c(held, size = 1))
  }
  if (identical(small, large) || (identical(small, "binom") && identical(large, "bernoulli"))) {
    return(list())
  }
  if (is.list(large)) {
    return(case_of_built(small, large))
  }
  if (is.character(small)) case_of_named(small, families[[2]])
}

case_of_named <- function(small, large) {
  cases <- large$cases
  if (!is.null(cases[[small]])) {
    return(cases[[small]])
  }
  # By way of a case between them.
  for (name in names(cases)) {
    held <- if (!anyNA(cases[[name]])) case_of(small, name)
    if (length(held) == 1) {
      places <- match(names(held), facts_of(name)$predictors)
      names(held) <- counterparts(large, cases[[name]])[places]
      return(c(cases[[name]], held))
    }
  }
}

case_of_built <- function(small, large) {
  if (length(large$parts) != 1) {
    # The same function, found by name twice, has two copies of what it reads.
    fields <- c("kind", "name", "parameters", "support", "levels", "link", "parts")
    return(
      if (is.list(small) && isTRUE(
        all.equal(unclass(small)[fields], unclass(large)[fields], check.environment = FALSE)
      )) list()
    )
  }
  if (is.list(small) && identical(small[c("kind", "link")], large[c("kind", "link")])) {
    return(case_of(small$parts[[1]], large$parts[[1]]))
  }
  own <- facts_of(large)$cases
  held <- if (length(own)) case_of(small, large$parts[[1]])
  if (!is.null(held)) c(held, own[[1]])
}

is_nested <- function(small, large, held) {
  if (is_written(small) != is_written(large)) {
    return(TRUE)
  }
  kept <- vapply(names(large$fixed), function(name) {
    isTRUE(all.equal(unname(held[[name]]), unname(large$fixed[[name]]), 1e-12))
  }, NA)
  # The trials of a binomial regression may be in its response.
  if (has_trials(large)) kept <- kept[names(kept) != "size" | !is.null(held$size)]
  if (!all(kept) || !(is_regression(small) || is_regression(large))) {
    return(all(kept))
  }
  frame <- or_else(large[["pilot"]], large$model)
  all(unlist(Map(
    spans, designs_of(large, frame, large$fixed, large),
    designs_of(small, frame_beside(small, large, frame), held, large)
  )))
}

# The small fit's model frame, for the rows of the large one's `frame`. Rows that cannot be paired,
# as when they are elsewhere, get their values from that frame's columns. NULL if it lacks them.
frame_beside <- function(small, large, frame) {
  if (!is_regression(small) || !is_regression(large)) {
    return(or_else(small[["pilot"]], small$model))
  }
  order <- matching_rows(small, large)
  if (!is.null(order)) {
    return(small$model[order, , drop = FALSE])
  }
  terms <- attr(small$model, "terms")
  calls <- as.list(attr(terms, "predvars"))[-1]
  names(calls) <- names(small$model)[seq_along(calls)]
  calls[["(offset)"]] <- small$call$offset
  beside <- frame[1]
  for (name in names(calls)[-1]) {
    same_meaning <- name != "(offset)" || identical(calls[[name]], large$call$offset)
    if (name %in% names(frame) && same_meaning) {
      beside[[name]] <- frame[[name]]
    } else if (all(all.vars(calls[[name]]) %in% names(frame))) {
      beside[[name]] <- eval(calls[[name]], frame, environment(terms))
    } else {
      return(NULL)
    }
  }
  structure(beside, terms = terms)
}

# The small fit's row for each of the large one's: by name, or else by place. NULL if there is none.
matching_rows <- function(small, large) {
  if (nrow(small$model) == 0 || nrow(small$model) != nrow(large$model)) {
    return(NULL)
  }
  responses <- lapply(list(small, large), function(fit) as_rows(observations_in(fit)$x) + 0)
  by_name <- match(attr(large$model, "row.names"), attr(small$model, "row.names"))
  Find(
    function(order) identical(c(responses[[1]][order, ]), c(responses[[2]])),
    list(by_name, seq_along(by_name))
  )
}

# For each of the large fit's predictors, the columns and the offset that this fit has there. A
# parameter with no terms is a constant, and one that is `held` is an offset. NULL if unknown.
designs_of <- function(fit, frame, held, large) {
  family <- facts_of(large$family)
  designs <- Map(function(name, link) {
    level <- link_functions(link)$linkfun(as.double(or_else(as.list(held)[[name]], NA)))
    if (is.finite(level)) list(x = matrix(0), offset = level) else list(x = matrix(1), offset = 0)
  }, family$predictors, family$links)
  if (is_regression(fit) && is.null(frame)) {
    return(list(NULL))
  }
  formulas <- if (is_regression(fit)) predictor_rows(fit, frame)$formulas
  own <- facts_of(fit$family)
  case <- case_of(fit$family, large$family)
  for (k in which(!names(formulas) %in% names(fit$fixed))) {
    x <- formulas[[k]]$x
    offset <- rep_len(or_else(formulas[[k]]$offset, 0), nrow(x))
    # The logit of a geometric's prob is minus the log of its mean, and a shape is over a spread.
    over_spread <- own$predictors[k] == "shape" && family$name == "gengamma"
    inverse <- if (k == 1) own$main_falls != family$main_falls else over_spread
    if (inverse) offset <- -offset
    rows <- if (all(t(cbind(x, offset)) == c(x[1, ], offset[1]))) 1 else TRUE
    # No predictor of the large fit follows another.
    if (k > 1 && anyNA(case) && isTRUE(rows)) {
      return(list(NULL))
    }
    designs[[counterparts(family, case)[k]]] <- list(
      x = x[rows, , drop = FALSE], offset = offset[rows]
    )
  }
  designs
}

# Whether the large design's columns and offset can reproduce the small one's.
spans <- function(large, small) {
  if (is.null(small)) {
    return(FALSE)
  }
  rows <- max(nrow(large$x), nrow(small$x))
  filled <- function(x) x[rep_len(seq_len(nrow(x)), rows), , drop = FALSE]
  columns <- filled(large$x)
  # Beside an intercept, taking out each column's first value keeps the digits of time stamps.
  if (any(colSums(columns != 1) == 0)) columns <- cbind(1, sweep(columns, 2, columns[1, ]))
  wanted <- cbind(filled(small$x), small$offset - large$offset)
  rest <- qr.resid(qr(columns, tol = 1e-13), wanted)
  all(apply(abs(rest), 2, max) <= 1e-6 * apply(abs(wanted), 2, max))
}

# The distinct observations in order, each with its total weight. NULL if the fit holds none.
observation_table <- function(fit) {
  if (NROW(response_in(fit)) == 0) {
    return(NULL)
  }
  rows <- rows_of(fit)
  values <- as_rows(rows$x)
  order <- do.call(order, c(unname(as.data.frame(values)), method = "radix"))
  values <- values[order, , drop = FALSE]
  changes <- rowSums(values[-1, , drop = FALSE] != values[-nrow(values), , drop = FALSE]) > 0
  last <- which(c(changes, TRUE))
  list(c(values[last, ]), cumsum(rows$weights[order])[last])
}

same_observations <- function(a, b) {
  tables <- lapply(list(a, b), function(fit) unlist(observation_table(fit)))
  alike <- function(x, y) length(x) == length(y) && all(abs(x - y) <= 1e-12 * pmax(abs(x), abs(y)))
  !isTRUE(abs(a$nobs / b$nobs - 1) > 1e-12) && is_sampled(a) == is_sampled(b) &&
    (is_written(a) || is_written(b) || identical(window_of(a), window_of(b))) &&
    if (all(lengths(tables) > 0)) alike(tables[[1]], tables[[2]]) else refits(a, b) && refits(b, a)
}

# Whether a fit that kept only sufficient statistics comes out the same on the other's rows.
refits <- function(fit, other) {
  if (is.null(fit[["summary"]]) || NROW(response_in(other)) == 0) {
    return(TRUE)
  }
  rows <- rows_of(other)
  again <- tryCatch(
    fit_mle(
      rows$x, fit$family, rows$weights, if (length(fit$fixed)) as.list(fit$fixed),
      weight_type = "frequency"
    ),
    fisherlik_bad_input = function(e) NULL, fisherlik_no_mle = function(e) NULL
  )
  numbers <- function(one) c(one$coefficients, one$loglik)
  gaps <- abs(numbers(again) - numbers(fit))
  !is.null(again) && all(
    gaps <= 1e-6 * c(fit$std_error, 1) + 1e-9 * abs(numbers(fit)), na.rm = TRUE
  )
}
