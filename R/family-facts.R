# What R needs to know of a family. A family is a name, or a description that the core builds it
# from, and that is what a fit holds. Its facts are the core's, with the family itself as `spec`.

family_table <- local({
  table <- NULL
  function() {
    if (is.null(table)) {
      names <- stats::setNames(nm = c(core_family_names(), "zipois"))
      table <<- lapply(names, function(name) c(core_family(name), spec = name))
    }
    table
  }
})

facts_of <- function(family) {
  if (is.character(family)) family_table()[[family]] else c(
    core_family(family), list(spec = family)
  )
}

family_name <- function(fit) if (is.character(fit$family)) fit$family else facts_of(fit$family)$name

# Whether a family is one of these built-in ones, with any link. The user's own may share a name.
is_one_of <- function(family, names) {
  if (is.list(family)) {
    if (family$kind == "link") is_one_of(family$parts[[1]], names) else family$kind %in% names
  } else {
    isTRUE(family %in% names)
  }
}

new_description <- function(kind, ...) structure(list(kind = kind, ...), class = "fisherlik_family")

# The facts of a family as the user gave it. One of glm()'s brings its `link`. Other names are
# looked up from `where`, with the parameters that are `given`.
check_family <- function(family, name = "family", where = NULL, given = NULL) {
  if (is.character(family) && length(family) == 1 && !is.na(family)) {
    return(family_named(family, name, where, given))
  }
  if (is.function(family)) family <- tryCatch(family(), error = function(e) family)
  if (inherits(family, "family") && is_text(family$family, 1) && is_text(family$link, 1)) {
    return(family_of_glm(family, name))
  }
  if (inherits(family, "fisherlik_family")) {
    return(family_described(check_saved(family, name)))
  }
  if (is.data.frame(family)) {
    bad_input("`", name, "` is a data frame.\nThe order is fit_mle(formula, family, data).")
  }
  family_named(if (!is.character(family)) family, name, NULL, NULL)
}

family_described <- function(family) {
  if (identical(family$kind, "zero_inflated") && identical(family$parts[[1]], "pois")) {
    return(family_table()$zipois)
  }
  linked <- identical(family$kind, "link")
  c(facts_of(if (linked) family$parts[[1]] else family), link = if (linked) family$link)
}

family_named <- function(family, name, where, given) {
  table <- family_table()
  found <- if (is.character(family)) table[[family]]
  if (!is.null(found)) {
    return(found)
  }
  if (is.character(family)) {
    titles <- vapply(table, function(one) tolower(one$title), "")
    titled <- match(tolower(family), c(names(table), titles, sub("-", "", titles)))
    density <- if (!is.null(where) && nzchar(family)) get0(paste0("d", family), where, "function")
    if (!is.na(titled)) {
      family <- rep(names(table), 3)[titled]
    } else if (!is.null(density) && !tolower(family) %in% level_families) {
      return(facts_of(family_by_name(family, density, where, given)))
    }
  }
  family <- check_choice(
    family, name, c(names(table), level_families), or = "the name of a d function of your own"
  )
  # The rest of their facts wait for the response's levels.
  or_else(table[[family]], list(name = family, spec = family, support = "levels"))
}

# What to write for the family objects of stats, glmmTMB and mgcv that are not taken as they are.
counterparts_of_families <- c(
  quasipoisson = "\"nbinom1\"", quasibinomial = "\"betabinom\"", nbinom1 = "\"nbinom1\"",
  nbinom2 = "\"nbinom\"", "negative binomial" = "\"nbinom\"", betabinomial = "\"betabinom\"",
  beta = "\"beta\"", "beta regression" = "\"beta\"", tweedie = "\"tweedie\"",
  lognormal = "\"lnorm\"", skewnormal = "\"skewnorm\"", t = "\"t\"", "scaled t" = "\"t\"",
  truncated_poisson = "\"pois\" with truncation = c(0, Inf)",
  truncated_nbinom1 = "\"nbinom1\" with truncation = c(0, Inf)",
  truncated_nbinom2 = "\"nbinom\" with truncation = c(0, Inf)"
)

family_of_glm <- function(family, name) {
  names <- c(
    binomial = "binom", poisson = "pois", gaussian = "norm", Gamma = "gamma",
    inverse.gaussian = "invgauss"
  )
  size <- sub("^Negative Binomial[(](.*)[)]$", "\\1", family$family)
  if (size != family$family) {
    bad_input(
      "`", name, "` holds a rounded size.\nUse \"nbinom\", which estimates it, or add ",
      "fixed = list(size = ", size, ")."
    )
  }
  if (!family$family %in% names(names)) {
    own <- unname(counterparts_of_families[tolower(sub("[(].*", "", family$family))])
    bad_input(
      "`", name, "` is the family object \"", family$family, "\", which is not taken here.\n",
      if (is.na(own)) "Choose a name from help(\"families\")" else paste("Use", own),
      if (startsWith(family$family, "quasi")) ", since a quasi family has no likelihood", "."
    )
  }
  c(family_table()[[names[[family$family]]]], link = family$link)
}

# The family with this link for its main predictor.
with_link <- function(family, link) {
  if (inherits(link, "link-glm")) link <- link$name
  if (!is.null(link) && !is.null(family[["link"]]) && !identical(link, family[["link"]])) {
    bad_input(
      "`family` has the link \"", family[["link"]], "\", and `link` differs.\nGive it once."
    )
  }
  link <- or_else(link, family[["link"]])
  if (is.null(link)) {
    return(family)
  }
  link <- check_choice(link, "link", c(
    "logit", "probit", "cloglog", "cauchit", "log", "identity", "sqrt", "inverse", "1/mu^2"
  ))
  if (family$support == "levels") {
    family$link <- link
    family
  } else if (link == family$links[1]) {
    family
  } else {
    facts_of(new_description("link", parts = list(family$spec), link = link))
  }
}

# As make.link() gives them, for any of the core's links.
link_functions <- function(link) {
  if (link == "logit(x - 1)") {
    list(
      linkfun = function(mu) stats::qlogis(mu - 1), linkinv = function(eta) 1 + stats::plogis(eta),
      mu.eta = stats::dlogis, name = link
    )
  } else {
    stats::make.link(if (link == "log(x / last)") "identity" else link)
  }
}

check_fixed <- function(fixed, family) {
  if (family$support == "levels") {
    bad_input(
      "the ", family$name, " `family` takes its parameters from a factor's levels.\n",
      "Fit it with fit_mle(), and use that fit."
    )
  }
  if (family$support != "successes") {
    return(check_values(fixed, "fixed", family$parameters))
  }
  if (is.list(fixed) && length(fixed[["size"]]) > 1) {
    bad_input(
      "`fixed$size` must be one number.\nIf the trials differ, fit cbind(successes, failures) ~ 1."
    )
  }
  fixed <- check_values(fixed, "fixed", c(family$parameters, "size"))
  if (is.na(fixed["size"])) {
    bad_input(
      "the ", family$name, " family needs the number of trials in `fixed`.\n",
      "Give it like fixed = list(size = 20)."
    )
  }
  check_whole(fixed[["size"]], "fixed$size", 1, 2^53)
  fixed
}

# A fit's entry in the table, for work that needs a distribution.
family_of <- function(fit, name = "fit") {
  if (is_written(check_fit(fit, name))) {
    bad_input(
      "`", name, "` is the fit of a log-likelihood function, which gives no distribution for the ",
      "data.\nUse its likelihood instead, through confint(), transform() or likelihood_curve()."
    )
  }
  facts_of(fit$family)
}

is_discrete <- function(family) family$support %in% c("counts", "binary", "successes", "levels")

has_moving_support <- function(fit) {
  !is_written(fit) && facts_of(fit$family)$reduction == "extremes"
}

counts_successes <- function(family) family$support %in% c("binary", "successes")

has_trials <- function(fit) {
  !is_written(fit) && facts_of(fit$family)$support == "successes"
}
