# A regression's family, as glm() describes one.

glm_families <- c(
  bernoulli = "binomial", binom = "binomial", pois = "poisson", norm = "gaussian", gamma = "Gamma",
  invgauss = "inverse.gaussian"
)

#' @rdname ecosystem
#' @importFrom stats family
#' @export
family.fisherlik_regression <- function(object, ...) {
  check_dots_empty(...)
  link <- if (has_levels(object)) object$family$link else facts_of(object$family)$links[1]
  functions <- link_functions(link)
  own <- Find(function(name) is_one_of(object$family, name), names(glm_families))
  # glm()'s variance and deviance are not those of a truncated distribution.
  if (!is.null(own) && is.null(object$truncation)) {
    return(getExportedValue("stats", glm_families[[own]])(functions))
  }
  name <- paste0(if (!is.null(object$truncation)) "truncated ", family_name(object))
  structure(
    c(list(family = name, link = link), functions[c("linkfun", "linkinv", "mu.eta")]),
    class = "family"
  )
}

# The family under any link, and under any atom at zero.
family_under_zeros <- function(family) {
  if (identical(family, "zipois")) {
    return("pois")
  }
  wraps <- is.list(family) && family$kind %in% c("link", "zero_inflated", "zero_hurdle")
  if (wraps) family_under_zeros(family$parts[[1]]) else family
}

has_extra_zeros <- function(fit) {
  is_one_of(fit$family, c("zipois", "zero_inflated", "zero_hurdle"))
}
