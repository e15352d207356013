# What a fit holds of its data and its distribution, whatever its kind.

everywhere <- c(-Inf, Inf)

# The range within which a fit's data could be seen.
window_of <- function(fit) c(fit$data$truncation, fit$truncation, everywhere)[1:2]

# What the core needs to know of one member of a fit's family.
member_of <- function(fit, values = coef(fit)) {
  list(family = fit$family, fixed = c(values, fit$fixed), frame = fit$frame)
}

# What the core needs to know of each fitted row's own member of the family.
members_of <- function(fit, newdata = NULL) UseMethod("members_of", kind(fit))

members_of.fisherlik_sample <- function(fit, newdata = NULL) member_of(fit)

members_of.fisherlik_regression <- function(fit, newdata = NULL) {
  fit <- by_quickest_route(fit)
  members_for(fit, rows_given(fit, newdata, names(fit$predictors)), newdata)
}

members_for <- function(fit, rows, newdata = NULL) {
  rows$sizes <- 1
  # The point that stands in for a limit has laws that can be computed with.
  fit$rein <- NULL
  values <- lapply(facts_of(fit$family)$parameters, function(name) {
    core_predict(fit, rows, name, NA, NA)
  })
  list(
    family = fit$family, frame = fit$frame,
    rows = do.call(cbind, c(values, list(trials_of(fit, newdata))))
  )
}

# The binomial trials of each row: as fixed, or from the response's own variables.
trials_of <- function(fit, newdata) {
  y <- fit$model[[1]]
  if (!has_trials(fit) || inherits(y, "Surv") || NCOL(y) != 2) {
    return(if (has_trials(fit)) c(fit$fixed[names(fit$fixed) == "size"], 1)[[1]] else 1)
  }
  if (!is.null(newdata)) {
    y <- blaming(
      eval(fit$terms[[2]], with_plain_columns(newdata), baseenv())[, 1:2, drop = FALSE],
      "`newdata` must give each row's number of trials",
      "Fit cbind(successes, failures), and include both in `newdata`."
    )
  }
  rowSums(y)
}

response_in <- function(fit) or_else(fit$data$x, fit$model[[1]])

with_response <- function(fit, values) UseMethod("with_response", kind(fit))

#' @export
with_response.fisherlik_sample <- function(fit, values) {
  fit$data$x <- values
  fit
}

#' @export
with_response.fisherlik_regression <- function(fit, values) {
  fit$model[[1]] <- values
  fit
}

# The fit with just these of its rows, each of weight 1.
with_rows <- function(fit, rows) UseMethod("with_rows", kind(fit))

#' @export
with_rows.fisherlik_sample <- function(fit, rows) {
  x <- fit$data$x
  fit$data[c("x", "weights")] <- list(
    if (inherits(x, "Surv")) surv_rows(x, rows) else x[rows], NULL
  )
  fit
}

#' @export
with_rows.fisherlik_regression <- function(fit, rows) {
  if (!identical(rows, seq_len(nrow(fit$model)))) fit$model <- fit$model[rows, , drop = FALSE]
  fit$model[["(weights)"]] <- NULL
  fit$na.action <- NULL
  fit
}

with_window <- function(fit, window) {
  fit$truncation <- window
  if (!is.null(fit$data)) fit$data$truncation <- window
  fit
}

weights_in <- function(fit) or_else(fit$data$weights, fit$model[["(weights)"]])

# As `[` does once the survival package is loaded.
surv_rows <- function(x, rows) {
  structure(unclass(x)[rows, , drop = FALSE], type = attr(x, "type"), class = "Surv")
}

observations_in <- function(fit) {
  if (is.null(check_in_memory(fit)$data) && is.null(fit$model)) {
    bad_input("this needs each observation, and the fit holds none.\nFit the data in memory.")
  }
  if (is_regression(fit)) response_rows(fit, fit$model)$data else fit$data
}

# The rows that a fit used.
rows_of <- function(fit) {
  x <- observations_in(fit)$x
  weights <- usable_weights(fit)
  used <- which(weights > 0)
  list(
    x = if (inherits(x, "Surv")) surv_rows(x, used) else as.double(x)[used], weights = weights[used]
  )
}

needs_each_row <- function(label) {
  bad_input(
    "this needs each observation, and those stay in ", label, ".\nFit a sample of them in memory."
  )
}

check_in_memory <- function(fit) {
  if (!is.null(fit[["source"]])) needs_each_row(fit$source$label)
  fit
}

# A database may have counted the values for us. Those counts serve all that is not row by row.
check_not_tabulated <- function(fit) {
  if (!is.null(fit$data$tabulated)) needs_each_row(fit$data$tabulated)
  fit
}

# Each row's weight, which is 0 if the fit left the row out.
usable_weights <- function(fit) {
  data <- observations_in(fit)
  weights <- as.double(or_else(data$weights, rep(1, NROW(data$x))))
  replace(weights, is.na(weights) | !stats::complete.cases(unclass(data$x)), 0)
}

# Up to `most` of the positions, from the first to the last.
evenly_spaced <- function(size, most) unique(round(seq(1, size, length.out = min(size, most))))

# The parameters, elements and coefficients that were given in `fixed`.
all_fixed <- function(fit) c(fit$fixed, fit[["held"]])
