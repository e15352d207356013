# Fitting a regression that has random effects.

grouped_terms <- function(fit) Filter(function(term) term$kind != "smooth", fit$random)

# Refuses what random effects cannot be combined with, and records how they are to be integrated.
with_integration <- function(fit, reading, data, integration, reml, cluster) {
  laplace <- check_choice(integration, "integration", c("auto", "laplace")) == "laplace"
  reml <- check_flag(or_else(reml, FALSE), "reml")
  random <- length(reading$random) > 0
  check_needs(!is.null(cluster) && !random, "cluster", "random effects")
  if (!random && !reml) {
    return(fit)
  }
  clashes <- c(
    "a source in `data`.\nRead its columns into memory, and share the work with `cluster`." =
      is_source(data),
    "Firth's `penalty`.\nLeave it out." = fit$firth,
    "limit = TRUE.\nLeave it out." = fit$limit,
    "sampling `weights`.\nUse frequencies, or fixed terms with sandwich::vcovCL()." =
      identical(reading$weight_type, "sampling")
  )
  if (any(clashes)) {
    bad_input(
      if (random) "random effects and smooths" else "`reml`", " cannot be combined with ",
      names(which(clashes))[1]
    )
  }
  c(fit, list(force_laplace = laplace, reml = reml, formulas = reading$formulas_given))
}

has_effects <- function(fit) !is.null(fit[["reml"]])

is_absorbed <- function(fit) identical(fit[["integration"]], "none")

# The core's answer for these rows.
fit_rows <- function(fit, rows, cluster = NULL) {
  if (!has_effects(fit)) {
    return(core_fit_regression(fit, rows))
  }
  sharer <- NULL
  if (!is.null(cluster)) {
    key <- tempfile()
    shares <- shares_of_groups(fit, rows, length(prepare_workers(cluster)))
    on.exit(try(on_workers(cluster, as.list(seq_along(shares)), "keep_share", list(key)), TRUE))
    sharer <- function(coordinates) share_groups(fit, coordinates, shares, cluster, key)
  }
  found <- if (is.null(cluster)) fit_in_group_order(fit, rows)
  or_else(found, core_fit_marginal(fit, rows, sharer))
}

# Once the effects outgrow the cache, it pays to have each group's rows together. NULL if it would
# not, or if the fit is refused, since a refusal names rows by their places.
fit_in_group_order <- function(fit, rows) {
  levels <- lapply(rows$effects, `[[`, "level")
  if (length(levels) == 0 || min(lengths(levels)) < 3e5 || !is.unsorted(levels[[1]])) {
    return(NULL)
  }
  sorted <- some_rows(rows, order(levels[[1]], method = "radix"))
  tryCatch(core_fit_marginal(fit, sorted, NULL), fisherlik_error = function(e) NULL)
}

# The core calls this before it treats a fit's rows as independent.
check_no_effects <- function(fit, what = "this") {
  if (has_effects(fit)) {
    bad_input(
      what, " needs independent rows, and the model has ",
      if (length(fit$random)) paste0("the effects `", fit$random[[1]]$label, "`") else "`reml`",
      ".\nUse confint(), anova(), residuals() or simulate()."
    )
  }
  fit
}

# Absorbed levels are parameters too.
parameter_count <- function(fit, found = fit) {
  absorbed <- Filter(function(term) term$kind == "absorbed", fit$random)
  counts <- vapply(absorbed, function(term) {
    length(term$levels) - sum(is.na(term$endless)) - term$has_reference
  }, 0L)
  length(found$point) + sum(counts)
}

# Other packages rebuild a predictor from its fixed terms alone.
check_plain_predictor <- function(fit, name, what) {
  hidden <- Filter(function(term) {
    term$predictor == name && term$kind %in% c("smooth", "absorbed")
  }, fit[["random"]])
  if (length(hidden)) {
    bad_input(what, " cannot see the term `", hidden[[1]]$label, "`.\nUse predict() on a grid.")
  }
  fit
}
