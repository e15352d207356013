# Whether one fit is a special case of another, and of the same data.

# The larger family, and the value of its parameter that gives the smaller. The predictors of the
# two correspond in order.
nestings <- list(
  exp = list(gamma = c(shape = 1), weibull = c(shape = 1), gpd = c(shape = 0)),
  gumbel = list(gev = c(shape = 0)), cauchy = list(t = c(df = 1)), norm = list(t = c(df = Inf)),
  geom = list(nbinom = c(size = 1)), bernoulli = list(binom = c(size = 1)),
  binom = list(bernoulli = numeric()),
  pois = list(nbinom = c(size = Inf), zipois = c(zero_prob = 0))
)

# The values that the small fit holds, under the large one's names. NULL if its family is no case of
# the large one's.
held_values <- function(small, large) {
  if (is.null(small$family) || is.null(large$family) || small$family == large$family) {
    return(c(list(), small$fixed))
  }
  held <- nestings[[small$family]][[large$family]]
  if (is.null(held)) {
    return(NULL)
  }
  predictors <- lapply(list(small, large), function(fit) family_table()[[fit$family]]$predictors)
  fixed <- small$fixed
  # The geometric's prob and the exponential's rate are not the parameters that they correspond to.
  same <- names(fixed) %in% predictors[[1]] & !small$family %in% c("geom", "exp")
  names(fixed)[same] <- predictors[[2]][match(names(fixed)[same], predictors[[1]])]
  c(as.list(held), as.list(fixed))
}

is_nested <- function(small, large, held) {
  if (is.null(small$family) != is.null(large$family)) {
    return(TRUE)
  }
  kept <- vapply(names(large$fixed), function(name) {
    isTRUE(all.equal(unname(held[[name]]), unname(large$fixed[[name]]), 1e-12))
  }, NA)
  # The trials of a binomial regression may be in its response.
  if (identical(large$family, "binom")) kept <- kept[names(kept) != "size" | !is.null(held$size)]
  if (!all(kept) || !(is_regression(small) || is_regression(large))) {
    return(all(kept))
  }
  if (!is.null(small[["source"]]) || !is.null(large[["source"]])) {
    return(has_terms_of(large, small))
  }
  order <- matching_rows(small, large)
  all(unlist(Map(spans, designs_of(large), designs_of(small, large, order))))
}

# Rows that are elsewhere cannot be compared, so the formulas are.
has_terms_of <- function(large, small) {
  parts <- function(predictor) {
    terms <- predictor$terms
    offsets <- vapply(variables_of(terms)[attr(terms, "offset")], deparse1, "")
    list(c(attr(terms, "term.labels"), if (attr(terms, "intercept") == 1) "1"), offsets)
  }
  within <- function(a, b) all(a[[1]] %in% b[[1]]) && setequal(a[[2]], b[[2]])
  own <- lapply(small$predictors, parts)
  is_regression(large) && identical(small$call$offset, large$call$offset) &&
    all(unlist(Map(within, own, lapply(large$predictors, parts)[seq_along(own)])))
}

# The small fit's row for each of the large one's: by name, or else by place. NULL if there is none.
matching_rows <- function(small, large) {
  if (!is_regression(small) || !is_regression(large) || nrow(small$model) != nrow(large$model)) {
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
# parameter with no terms is a constant, and so is one that the other family holds.
designs_of <- function(fit, large = fit, order = TRUE) {
  constant <- list(x = matrix(1), offset = 0)
  designs <- rep(list(constant), length(family_table()[[large$family]]$predictors))
  formulas <- if (is_regression(fit)) predictor_rows(fit, fit$model)$formulas
  for (k in which(!names(formulas) %in% names(fit$fixed))) {
    x <- formulas[[k]]$x
    offset <- rep_len(or_else(formulas[[k]]$offset, 0), nrow(x))
    # The logit of a geometric's prob is minus the log of its mean.
    if (fit$family == "geom" && large$family != "geom") offset <- -offset
    alike <- all(t(cbind(x, offset)) == c(x[1, ], offset[1]))
    rows <- if (alike) 1 else order
    designs[k] <- list(if (!is.null(rows)) list(x = x[rows, , drop = FALSE], offset = offset[rows]))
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
  wanted <- cbind(filled(small$x), small$offset - large$offset)
  rest <- qr.resid(qr(filled(large$x), tol = 1e-13), wanted)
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
  !isTRUE(abs(a$nobs / b$nobs - 1) > 1e-12) &&
    (is.null(a$family) || is.null(b$family) || identical(window_of(a), window_of(b))) &&
    (any(lengths(tables) == 0) || alike(tables[[1]], tables[[2]]))
}
