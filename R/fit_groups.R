#' Fit a family to each group
#'
#' Gives what [fit_mle()] would for each group of rows, in compiled code and in threads. A group
#' that has no fit gets the reason in its row, and does not stop the rest. A value that is not valid
#' is an error.
#'
#' @param data Data frame. A column's name need not match in letter case.
#' @param column String: the column that holds the values, which may be a `Surv`.
#' @param by Character vector: the columns whose combinations make the groups. `NA` is a group too.
#' @param weights String: a column of frequencies, or `NULL`.
#' @param weight_type String: `"frequency"` for `weights` that are not whole, or `NULL`.
#' @inheritParams fit_mle
#' @return A data frame with a row for each group, in sorted order. It has the columns of `by`, `n`,
#'   each parameter, each one's standard error as `se_` and its name, `loglik`, `status` and
#'   `reason`. The status is as in [mle_status()], or `"no_mle"`, `"no_convergence"` or
#'   `"bad_input"`.
#' @inherit fit_mle references
#' @examples
#' fit_groups(chickwts, "weight", "feed", "gamma")
#' @export
fit_groups <- function(data, column, by, family, weights = NULL, fixed = NULL, truncation = NULL,
                       na.rm = FALSE, weight_type = NULL) { # nolint: object_name_linter.
  typed <- if (is.name(substitute(data))) substitute(data) else quote(data)
  if (missing(data) || !is.data.frame(data)) {
    bad_input(
      "`data` must be a data frame in memory.\n",
      "The call is like fit_groups(chickwts, \"weight\", \"feed\", \"gamma\")."
    )
  }
  if (nrow(data) == 0) bad_input("`data` has no rows.\nGive at least one.")
  check_given(missing(by), "by", "the names of the grouping columns")
  blaming(
    list(if (!missing(column)) column, by, weights), "`column`, `by` or `weights` cannot be found",
    "Give column names in quotes."
  )
  if (!is.character(by) || length(by) == 0 || anyNA(by)) {
    bad_input("`by` must be column names, not ", described(by), ".")
  }
  needed <- c(
    check_string(if (!missing(column)) column, "column"),
    if (!is.null(weights)) check_string(weights, "weights"), by
  )
  columns <- as.list(data)[match_columns(list(needed = needed), names(data), "`data`")]
  family <- check_family(if (!missing(family)) family, where = parent.frame())
  specification <- specification_of(family, fixed)
  values <- as_observations(
    as_values(columns[[1]], column, family, call("$", typed, column)), family,
    if (!is.null(weights)) columns[[2]], na.rm, truncation
  )
  check_frequencies(values, check_weight_type(weight_type, !is.null(weights), "fit_groups()"))
  keys <- utils::tail(columns, length(by))
  groups <- blaming(
    groups_of(keys), "the groups of `by` cannot be found", "Use columns of plain values."
  )
  found <- core_fit_groups(
    specification, c(values, name = column), groups$rows, groups$ends
  )
  colnames(found$table) <- c(
    "n", found$names, paste0("se_", found$names, recycle0 = TRUE), "loglik"
  )
  # bit64's `[` ignores an index that lapply() passes through its dots.
  result <- c(
    lapply(keys, function(key) key[groups$rows[groups$ends]]), as.data.frame(found$table),
    found[c("status", "reason")]
  )
  # A parameter keeps its name if a grouping column has it too.
  names(result) <- rev(make.unique(rev(names(result))))
  structure(list2DF(result), class = c("fisherlik_groups", "data.frame"))
}

# The rows in order of group, and where each group ends.
groups_of <- function(keys) {
  codes <- lapply(unname(keys), function(key) {
    if (!is.atomic(key) || !is.null(dim(key))) stop("one is ", described(key))
    if (inherits(key, "integer64")) {
      text <- as.character(key)
      return(match(text, as.character(sort(unique(key), na.last = TRUE))))
    }
    if (is.factor(key) || is.integer(key)) {
      replace(as.integer(key), is.na(key), .Machine$integer.max)
    } else {
      match(key, sort(unique(key), na.last = TRUE))
    }
  })
  rows <- do.call(order, c(codes, method = "radix"))
  changes <- Reduce(
    `|`, lapply(codes, function(code) (code <- code[rows])[-1] != code[-length(code)])
  )
  list(rows = rows, ends = which(c(changes, length(rows) > 0)))
}
