#' The posterior distribution
#'
#' Multiplies the likelihood by a prior and normalises it. With a large sample each parameter's
#' posterior is close to a Normal distribution with the estimate as its mean and the standard error
#' as its spread, which `plot()` draws beside it. An improper posterior is an error when it can be
#' detected. A flat prior makes it improper for `"nbinom"`, `"t"` and `"weibull"`.
#'
#' | parameters | method | error in a probability |
#' |---|---|---|
#' | 1 | adaptive quadrature | about 1e-9 |
#' | 2 | nested adaptive quadrature | about 1e-6 |
#' | 3 | nested adaptive quadrature | about 1e-4 |
#' | 4 to 100 | importance sampling from the Laplace approximation | `0.5 / sqrt(effective_size)` |
#'
#' Importance sampling uses a seed of its own. It is refused as unreliable if the Pareto shape of
#' its largest weights is above 0.5, or if they leave fewer than 400 effective draws of 40,000.
#'
#' The prior need not be normalised, and may be zero outside a region. For one parameter it may have
#' several peaks, but a spike much narrower than its distance from the estimate can be missed. With
#' more parameters, only the mass that is joined to the fit's own peak is found. `"flat"` is flat in
#' the parameters as [coef()] gives them, and `"jeffreys"` is the root of the determinant of their
#' expected information.
#'
#' @param fit A fit from [fit_mle()].
#' @param prior The string `"flat"` or `"jeffreys"`, or a function that returns the log prior
#'   density. Its arguments are named for parameters, and it is flat in any that it leaves out. If
#'   it returns a vector, that is summed. Or it has one other argument, which gets the named vector
#'   of them all, and it returns one number.
#' @param post,object,x The result of `bayes_posterior()`.
#' @param lower,upper Numbers: the ends of a range of the parameter.
#' @param parm Strings or numbers: parameters, by name or position.
#' @param level Number between 0 and 1: the probability in the equal-tailed credible interval.
#' @param probs Numeric vector of probabilities.
#' @param nsim Whole number up to 100,000: how many draws.
#' @param seed Whole number or `NULL`, as in [simulate()].
#' @param ... In `plot()`, graphical arguments.
#' @return A `fisherlik_posterior`: a list with each parameter's posterior `mean` and `sd`, and
#'   `log_evidence`, the log of the likelihood averaged over the prior. An improper prior has no
#'   evidence, and gives `NA`. `coef()` gives the means, and `simulate()` a data frame of joint
#'   draws. The posterior package's `as_draws()` and `summarise_draws()` take the result as it is.
#' @references Gelman, A. et al. (2013) *Bayesian Data Analysis*, third edition, chapters 2 to 4.
#'   CRC Press.
#'
#'   Vehtari, A. et al. (2024) Pareto smoothed importance sampling. *Journal of Machine Learning
#'   Research* 25(72), 1--58.
#' @examples
#' post <- bayes_posterior(bernoulli_mle(830, 921))
#' post
#' posterior_probability(post, 0.869, 0.934)
#'
#' post <- bayes_posterior(fit_mle(precip[1:10], "norm"), function(sd) -log(sd))
#' plot(post)
#' head(simulate(post, 1000))
#' @export
bayes_posterior <- function(fit, prior = "flat") {
  names <- names(check_no_effects(check_fit(fit), "a posterior")$coefficients)
  check_finite_fit(check_not_sampled(fit, "a posterior"), "a posterior")
  if (isTRUE(fit$firth)) {
    bad_input(
      "`fit` has Firth's penalty, which is itself Jeffreys's prior.\nGive the fit without it."
    )
  }
  if (!length(names) %in% 1:100) {
    bad_input("`fit` has ", length(names), " estimated parameters.\nGive one with from 1 to 100.")
  }
  label <- check_prior(prior, fit)
  if (label == "jeffreys") check_jeffreys(fit)
  post <- list(
    fit = fit, prior = label, log_prior = if (is.function(prior)) prior, parameter = names
  )
  found <- with_own_seed(if (length(names) <= 3) by_quadrature(post) else by_sampling(post))
  structure(c(post, found), class = "fisherlik_posterior")
}

check_prior <- function(prior, fit) {
  if (!is.function(prior)) {
    return(check_choice(
      prior, "prior", c("flat", "jeffreys"), or = "a function that returns the log density"
    ))
  }
  tape <- tape_of(unname(fit$coefficients), function(values) {
    suppressWarnings(prior_caller(enclosed(prior, tracing = TRUE), fit)(values))
  })
  on.exit(if (!is.character(tape)) core_tape_release(tape))
  check_logged(tape, "prior")
  "given"
}

check_jeffreys <- function(fit) {
  names <- sub(":.*", "", names(fit$coefficients))
  open_shape <- is_one_of(fit$family, c("gev", "gpd")) && "shape" %in% names && length(names) > 1
  if (has_moving_support(fit) || open_shape) {
    bad_input(
      "`prior` is \"jeffreys\", which needs Fisher information, and the ", family_name(fit),
      " family has none",
      if (open_shape) " for a shape of -1/2 or less", ".\n",
      "Write the prior as a function, such as function(",
      if (open_shape) "scale) -log(scale)." else "max) -log(max)."
    )
  }
}

by_quadrature <- function(post) {
  found <- with_prior(post, function(prior) core_posterior(post$fit, prior))
  moment <- function(name) vapply(found$tables, `[[`, 0, name)
  c(found, list(mean = moment("mean"), sd = moment("sd")))
}

by_sampling <- function(post) {
  found <- with_prior(post, function(prior) core_posterior_sample(post$fit, prior, 40000, TRUE))
  check <- list(pareto_k = pareto_shape(found$weights), effective_size = 1 / sum(found$weights^2))
  if (check$pareto_k > 0.5 || check$effective_size < 400) {
    refuse(
      "no_convergence",
      "the posterior is too far from Normal for importance sampling: the weights have ",
      "Pareto shape ", round(check$pareto_k, 2), " and leave ", round(check$effective_size),
      " effective draws.\nUse a firmer `prior`, fewer parameters, or a Markov chain sampler."
    )
  }
  kept <- found$weights > 0
  draws <- found$draws[kept, , drop = FALSE]
  colnames(draws) <- post$parameter
  weights <- found$weights[kept]
  mean <- colSums(draws * weights)
  centred <- sweep(draws, 2, mean)
  size <- apply(abs(centred), 2, max)
  c(check, list(
    draws = draws, weights = weights, log_evidence = found$log_evidence, mean = mean,
    sd = size * sqrt(colSums(sweep(centred, 2, size, `/`)^2 * weights))
  ))
}

# Weights that crowd against a ceiling have no regular fit, and are the safest of all.
pareto_shape <- function(weights) {
  largest <- sort(weights, decreasing = TRUE)[seq_len(3 * sqrt(length(weights)))]
  excess <- largest[-length(largest)] - largest[length(largest)]
  tryCatch(coef(fit_mle(excess, "gpd"))[["shape"]], fisherlik_error = function(e) -1)
}

# Runs core code with the prior as a function of the vector of parameters.
with_prior <- function(post, run) {
  if (post$prior != "given") {
    return(run(post$prior))
  }
  caller <- prior_caller(post$log_prior, post$fit)
  at <- NULL
  complain <- function(cause) {
    bad_input(
      "at ", format_values(stats::setNames(at, post$parameter)), ", `prior` ", cause,
      ".\nIt must return one log density, and -Inf where the prior is zero."
    )
  }
  checked <- function(values, matters = TRUE) {
    at <<- values
    height <- caller(values)
    if (!is.numeric(height) || !length(height) %in% seq_along(values) ||
          (matters && anyNA(height))) {
      complain(paste("gave", described(height)))
    }
    height <- sum(height)
    # A pole has no mass at the point itself.
    if (is.finite(height)) height else -Inf
  }
  withCallingHandlers(
    {
      if (post$fit$status == "interior") checked(unname(post$fit$coefficients))
      run(checked)
    },
    error = function(e) {
      if (!inherits(e, "fisherlik_error")) complain(paste("failed:", conditionMessage(e)))
    },
    warning = function(w) invokeRestart("muffleWarning")
  )
}

prior_caller <- function(prior, fit) {
  names <- names(fit$coefficients)
  places <- c(fit$likelihood$positions, as.list(stats::setNames(seq_along(names), names)))
  places <- places[!duplicated(names(places))]
  wanted <- formals(args(prior))
  known <- intersect(names(wanted), names(places))
  if (length(known) == 0 && length(wanted) > 0 && names(wanted)[1] != "...") {
    if (length(names) == 1) {
      return(prior)
    }
    if (sum(!nzchar(as.character(wanted)) & names(wanted) != "...") == 1) {
      return(whole_vector_caller(prior, names))
    }
  }
  if ("..." %in% names(wanted)) known <- names(or_else(fit$likelihood$positions, places))
  lacking <- setdiff(
    names(wanted)[!nzchar(as.character(wanted))], c(known, "...", names(fit$fixed))
  )
  if (length(lacking)) check_value_names(lacking, "prior", names(places))
  arguments <- lapply(places[known], function(at) {
    call(
      "[",
      if (all(at <= length(names))) quote(values) else call(
        "c", quote(values), unname(fit$likelihood$held)
      ), unname(at)
    )
  })
  caller <- function(values) NULL
  body(caller) <- as.call(
    c(quote(prior), arguments, as.list(fit$fixed)[intersect(names(fit$fixed), names(wanted))])
  )
  caller
}

# A vector from such a prior is most often a prior for one parameter, under the wrong name.
whole_vector_caller <- function(prior, names) {
  named <- traceable(`names<-`, "names<-")
  function(values) {
    height <- prior(named(values, names))
    if (length(height) > 1) {
      bad_input(
        "the argument of `prior` is not named for a parameter, so it got all of ",
        backticked(names), ".\nName it for one of them, or return sum(...) for a prior on all."
      )
    }
    height
  }
}

check_posterior <- function(post) {
  if (missing(post) || !inherits(post, "fisherlik_posterior")) {
    bad_input("`post` must be a posterior.\nMake one with bayes_posterior().")
  }
  post
}

#' @rdname bayes_posterior
#' @export
posterior_probability <- function(post, lower = -Inf, upper = Inf, parm = post$parameter) {
  names <- check_posterior(post)$parameter
  check_given(missing(parm) && length(names) > 1, "parm", paste("one of", backticked(names)))
  j <- check_parm(parm, names, several = FALSE)
  if (!is_number(lower) || !is_number(upper) || lower > upper) {
    bad_input(
      "`lower` and `upper` must be two numbers in that order, not ", described(lower), " and ",
      described(upper), "."
    )
  }
  if (is.null(post$tables)) {
    return(sum(post$weights[post$draws[, j] > lower & post$draws[, j] <= upper]))
  }
  core_posterior_probability(post$tables[[j]], as.double(lower), as.double(upper))
}

marginal_quantile <- function(j, post, probs) {
  if (!is.null(post$tables)) {
    return(core_posterior_quantile(post$tables[[j]], probs))
  }
  ranks <- order(post$draws[, j])
  empirical_quantile(list(x = post$draws[ranks, j], mass = post$weights[ranks]), probs)
}

#' @rdname bayes_posterior
#' @export
coef.fisherlik_posterior <- function(object, ...) {
  check_dots_empty(...)
  stats::setNames(object$mean, object$parameter)
}

#' @rdname bayes_posterior
#' @importFrom stats quantile
#' @export
quantile.fisherlik_posterior <- function(x, probs = c(0.025, 0.5, 0.975), parm = x$parameter, ...) {
  check_dots_empty(...)
  probs <- check_probs(probs)
  parm <- check_parm(parm, x$parameter)
  values <- do.call(rbind, lapply(parm, marginal_quantile, x, probs))
  dimnames(values) <- list(x$parameter[parm], vapply(probs, format_percent, ""))
  if (length(parm) == 1) stats::setNames(values[1, ], colnames(values)) else values
}

#' @rdname bayes_posterior
#' @export
confint.fisherlik_posterior <- function(object, parm = object$parameter, level = 0.95, ...) {
  check_dots_empty(...)
  parm <- check_parm(parm, object$parameter)
  level <- check_level(level)
  limits <- vapply(parm, marginal_quantile, numeric(2), object, c(1 - level, 1 + level) / 2)
  label_limits(t(limits), object$parameter[parm], level)
}

#' @rdname bayes_posterior
#' @export
simulate.fisherlik_posterior <- function(object, nsim = 4000, seed = NULL, ...) {
  check_dots_empty(...)
  nsim <- check_whole(nsim, "nsim", 1, 1e5)
  with_seed(
    seed, function() stats::setNames(as.data.frame(posterior_draws(object, nsim)), object$parameter)
  )
}

# Where there are tables they give each margin exactly, and resampling gives only the dependence.
posterior_draws <- function(post, count) {
  draws <- cbind(stats::runif(count))
  if (length(post$parameter) > 1) {
    sample <- if (is.null(post$tables)) {
      post
    } else {
      with_prior(
        post, function(prior) core_posterior_sample(post$fit, prior, max(20000, 4 * count), FALSE)
      )
    }
    picks <- findInterval((sample.int(count) - stats::runif(1)) / count, cumsum(sample$weights)) + 1
    draws <- sample$draws[pmin(picks, nrow(sample$draws)), , drop = FALSE]
  }
  for (j in seq_along(post$tables)) {
    levels <- sort(stats::runif(count))[rank(draws[, j], ties.method = "first")]
    draws[, j] <- core_posterior_quantile(post$tables[[j]], levels)
  }
  draws
}

#' @exportS3Method posterior::as_draws
as_draws.fisherlik_posterior <- function(x, ndraws = 4000, ...) { # nolint: object_name_linter.
  check_dots_empty(...)
  posterior::as_draws_df(simulate(x, ndraws))
}
