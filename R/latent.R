#' Latent variables in a written likelihood
#'
#' With `random`, [fit_mle.function()] takes some of the function's arguments for latent variables,
#' and integrates them out. The function returns the joint log density: that of the data given the
#' latent variables, plus their own. They may have any smooth density on the whole line, so write a
#' positive one as `exp(u)`. `start` gives their shape and first values, for which zeros usually do.
#'
#' @section How they are integrated out:
#' The record of the function shows which of them meet in a term.
#'
#' | the latent variables | `integration = "auto"` |
#' |---|---|
#' | Are Normal, and enter Normal data linearly | Exact |
#' | Fall into independent blocks of up to three, or up to three nested levels | Quadrature |
#' | Any other, such as a series or crossed groups | Laplace's approximation |
#'
#' Quadrature adds Gauss-Hermite nodes until the value settles, so its fit is that of the likelihood
#' itself. Each further variable in a block multiplies the time by the number of nodes. In blocks of
#' one variable, up to six other peaks are looked for, out to 1e8 standard deviations from the mode,
#' and each gets nodes of its own. In larger blocks, or with very many rows, only a near one is
#' found.
#'
#' `integration = "laplace"` gives the approximation that TMB and RTMB use. It rests on the peak
#' that a climb from `start` reaches. The printout then estimates roughly how far the estimates are
#' from the exact ones, in standard errors. Above 1 it says only that the approximation is poor.
#'
#' Time grows in proportion to the data if each term uses a few latent variables. So give a series'
#' steps a density, as in `dnorm(h[-1], phi * h[-n], sigma)`, and do not build it from its shocks.
#'
#' @section What the fit gives:
#' [coef()] has the other parameters, with profile intervals, tests and [AIC()] as usual. A spread
#' with `lower` 0 that goes to 0 gives a `"boundary"` fit. [nobs()] is `NA`.
#'
#' `ranef()` gives the likeliest values. [transform()][transform.fisherlik_fit] takes expressions in
#' them too, with standard errors that allow for the error in the parameters. A latent variable has
#' no profile, so those intervals are Wald's. A profile that reaches a spread of over about 30 on a
#' log or logit scale is refused, because no rule settles there.
#'
#' These are refused: a function that cannot be traced, bounds on a latent variable, `weights`, and
#' whatever needs independent terms, such as the bootstrap and sandwich errors. So are over
#' 5,000,000 latent variables, and over 8,000 that all depend on each other.
#'
#' @param object A fit from [fit_mle.function()] with `random`.
#' @param condVar Logical: give each entry the attribute `"postVar"`, its elements' variances given
#'   the data and the estimates?
#' @param ... Must be empty.
#' @return A list with an entry for each name in `random`, shaped as in `start`.
#' @examples
#' local_level <- function(noise, drift, level) {
#'   c(dnorm(Nile, level, noise, log = TRUE), dnorm(diff(level), 0, drift, log = TRUE))
#' }
#' fit <- fit_mle(local_level, list(noise = 100, drift = 100, level = rep(900, 100)),
#'   lower = c(noise = 0, drift = 0), random = "level"
#' )
#' fit
#' head(ranef(fit)$level)
#' transform(fit, fall = level[1] - level[100])
#' @name latent-variables
NULL

#' @rdname latent-variables
#' @export
ranef.fisherlik_latent <- function(object, condVar = FALSE, ...) { # nolint: object_name_linter.
  check_dots_empty(...)
  in_shape <- function(values) {
    all <- parameters_at(
      object$likelihood, inputs_at(object$likelihood, object$coefficients, values)
    )
    all[names(object$likelihood$latent$positions)]
  }
  modes <- in_shape(object$modes)
  if (!check_flag(condVar, "condVar")) {
    return(modes)
  }
  errors <- latent_errors(object, function(values) values[-seq_along(object$coefficients)])
  Map(structure, modes, postVar = in_shape(c(errors$of_latent)))
}

most_latent <- 5e6

is_latent <- function(fit) inherits(fit, "fisherlik_latent")

check_random <- function(random, names, fixed) {
  if (is.null(random)) {
    return(character())
  }
  if (!is.character(random) || length(random) == 0) {
    bad_input(
      "`random` must be names in `start`, not ", described(random), ".\nWrite it like \"u\"."
    )
  }
  check_value_names(random, "random", names)
  if (any(random %in% fixed)) {
    bad_input("`", intersect(random, fixed)[1], "` is in both `random` and `fixed`.\nChoose one.")
  }
  unique(random)
}

# Their positions come after those of `before` parameters.
new_latent <- function(start, before) {
  if (length(start) == 0) {
    return(NULL)
  }
  check_finite_values(start)
  count <- sum(lengths(start))
  if (count > most_latent) {
    bad_input(
      "`random` names ", format_count(count), " variables, and the limit is ",
      format_count(most_latent), ".\nUse fewer."
    )
  }
  list(
    start = as.double(unlist(start, use.names = FALSE)),
    positions = positions_for(start, before + seq_len(count))
  )
}

with_latent_options <- function(latent, integration, is_given, weights) {
  check_needs(is_given && is.null(latent), "integration", "`random`")
  if (is.null(latent)) {
    return(NULL)
  }
  if (!is.null(weights)) {
    bad_input(
      "`weights` cannot go with `random`, because the likelihood is one integral.\n",
      "To repeat a row, multiply its term inside `x`. To repeat a group, repeat its rows as a ",
      "new group."
    )
  }
  c(latent, laplace = check_choice(integration, "integration", c("auto", "laplace")) == "laplace")
}

check_unbounded <- function(bounded, name, latent) {
  bounded <- intersect(bounded, names(latent$positions))
  if (length(bounded)) {
    bad_input(
      "`", name, "` bounds `", bounded[1], "`, which is in `random`.\nWrite it as exp() or ",
      "plogis() of a variable with no bounds, and give that its density."
    )
  }
}

# The core asks for these two.
untraced_latent_message <- function(reason) {
  paste0(
    "`random` needs a function that can be traced, and `x` cannot be: ", reason, ".\n",
    "Write that step with the functions that ?fit_mle.function lists."
  )
}

latent_label <- function(likelihood, place) {
  sizes <- lengths(likelihood$latent$positions)
  paste0(rep(names(sizes), sizes)[place], "[", sequence(sizes)[place], "]")
}

# The errors of what `f` makes of the parameters and the latent variables. See core_latent_errors().
latent_errors <- function(fit, f, with_covariances = FALSE) {
  tape <- tape_of(inputs_at(fit$likelihood, fit$coefficients, fit$modes), f, length(fit$modes))
  if (is.character(tape)) {
    bad_input(
      "a function of the variables in `random` must be traced, and this cannot be: ", tape, ".\n",
      "Write it with the functions that ?fit_mle.function lists."
    )
  }
  on.exit(core_tape_release(tape))
  core_latent_errors(fit, tape, with_covariances)
}

latent_by_laplace <- function(fit) {
  # This refuses a function whose data have changed since the fit.
  latent_errors(fit, function(values) values[1])
  fit$likelihood$latent$laplace <- TRUE
  tape <- record_tape(fit$likelihood, inputs_at(fit$likelihood))
  on.exit(if (!is.character(tape)) core_tape_release(tape))
  found <- core_fit_user(list(likelihood = fit$likelihood, tape = tape), 1)
  names(found$coefficients) <- names(fit$coefficients)
  replace(fit, names(found), found)
}

latent_note <- function(fit) {
  what <- paste(
    "The", counted(length(fit$modes), "latent variable"), if (length(fit$modes) > 1) "are" else "is"
  )
  switch(fit$integration,
    exact = paste(what, "integrated out exactly."),
    quadrature = paste(what, "integrated out by adaptive quadrature."),
    laplace = laplace_note(fit, core_latent_laplace_error(fit))
  )
}
