# A fit is of a sample, a regression or a written likelihood, and has a subclass that says which.
# Internal generics dispatch on kind(fit).

# Format 1 had a subclass only for regressions.
kind <- function(fit) {
  if (length(class(fit)) > 1) {
    return(fit)
  }
  structure(
    list(), class = if (is.null(fit$likelihood)) "fisherlik_sample" else "fisherlik_written"
  )
}

as_fit <- function(parts, subclass) structure(parts, class = c(subclass, "fisherlik_fit"))

is_regression <- function(fit) inherits(fit, "fisherlik_regression")

is_written <- function(fit) inherits(kind(fit), "fisherlik_written")
