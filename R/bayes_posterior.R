#' The posterior distribution of one parameter
#'
#' Multiplies the likelihood by a prior and normalises it by adaptive quadrature. With a flat prior
#' and a large sample the result is close to a Normal distribution with the estimate as its mean and
#' the standard error as its spread, which `plot()` draws beside it.
#'
#' The prior need not be normalised. It may have jumps and several peaks, but a spike much narrower
#' than its distance from the estimate, with zero density around it, can be missed. A posterior that
#' cannot be normalised is refused.
#'
#' @param fit A fit from [fit_mle()] with one estimated parameter.
#' @param prior The string `"flat"` or `"jeffreys"`, or a function that takes one value of the
#'   parameter and returns its log prior density.
#' @param post,object,x The result of `bayes_posterior()`.
#' @param lower,upper Numbers: the ends of a range of the parameter.
#' @param parm String or number: the parameter, by name or position.
#' @param level Number between 0 and 1: the probability in the equal-tailed credible interval.
#' @param probs Numeric vector of probabilities.
#' @param ... In `plot()`, graphical arguments.
#' @return A `fisherlik_posterior`: a list with the posterior `mean` and `sd`, and `log_evidence`,
#'   the log of the likelihood averaged over the prior. An improper prior has no evidence, and gives
#'   `NA`. `posterior_probability()` returns a number.
#' @references Gelman, A. et al. (2013) *Bayesian Data Analysis*, third edition, chapters 2 and 4.
#'   CRC Press.
#' @examples
#' post <- bayes_posterior(bernoulli_mle(830, 921))
#' post
#' posterior_probability(post, 0.869, 0.934)
#' plot(bayes_posterior(bernoulli_mle(3, 4), function(theta) dbeta(theta, 2, 2, log = TRUE)))
#' @export
bayes_posterior <- function(fit, prior = "flat") {
  name <- names(check_fit(fit)$coefficients)
  if (length(name) != 1) {
    bad_input(
      "`fit` has ", length(name), " estimated parameters, and the posterior is for one.\n",
      "Give all but one in `fixed`."
    )
  }
  label <- if (is.function(prior)) "given" else check_choice(prior, "prior", c("flat", "jeffreys"))
  if (label == "jeffreys" && has_moving_support(fit)) {
    bad_input(
      "`prior` is \"jeffreys\", which needs Fisher information, and the unif family has none.\n",
      "Write the prior as a function, such as function(max) -log(max)."
    )
  }
  prior <- if (is.function(prior)) checked_prior(prior, name) else label
  if (is.function(prior) && fit$status == "interior") prior(fit$coefficients[[1]])
  table <- core_posterior(fit, prior)
  structure(
    list(
      parameter = name, prior = label, mean = table$mean, sd = table$sd,
      log_evidence = table$log_evidence,
      table = table[c("link", "breaks", "log_heights", "beyond")],
      estimate = fit$coefficients[[1]], std_error = fit$std_error, title = fit_title(fit)
    ),
    class = "fisherlik_posterior"
  )
}

checked_prior <- function(prior, name) {
  force(prior)
  function(value) {
    complain <- function(cause) {
      bad_input(
        "at ", name, " = ", format(value), ", `prior` ", cause,
        ".\nIt must return one log density, ",
        "and -Inf where the prior is zero."
      )
    }
    height <- withCallingHandlers(
      prior(value),
      error = function(e) complain(paste("failed:", conditionMessage(e))),
      warning = function(w) invokeRestart("muffleWarning")
    )
    if (!is_number(height)) complain(paste("gave", described(height)))
    # A pole has no mass at the point itself.
    if (height == Inf) -Inf else as.double(height)
  }
}

check_posterior <- function(post, parm, name = "post") {
  if (missing(post) || !inherits(post, "fisherlik_posterior")) {
    bad_input("`", name, "` must be a posterior.\nMake one with bayes_posterior().")
  }
  check_parm(parm, post$parameter, several = FALSE)
  post
}

#' @rdname bayes_posterior
#' @export
posterior_probability <- function(post, lower = -Inf, upper = Inf, parm = 1) {
  check_posterior(post, parm)
  if (!is_number(lower) || !is_number(upper) || lower > upper) {
    bad_input(
      "`lower` and `upper` must be two numbers in that order, not ", described(lower), " and ",
      described(upper), "."
    )
  }
  core_posterior_probability(post$table, as.double(lower), as.double(upper))
}

#' @rdname bayes_posterior
#' @importFrom stats quantile
#' @export
quantile.fisherlik_posterior <- function(x, probs = c(0.025, 0.5, 0.975), ...) {
  probs <- check_probs(probs)
  stats::setNames(core_posterior_quantile(x$table, probs), vapply(probs, format_percent, ""))
}

check_probs <- function(probs) {
  bad <- if (is.numeric(probs)) which(is.na(probs) | probs <= 0 | probs >= 1)
  if (!is.numeric(probs) || length(probs) == 0 || length(bad)) {
    bad_input(
      "`probs` must be numbers between 0 and 1, not ",
      described(if (length(bad)) probs[bad[1]] else probs), "."
    )
  }
  as.double(probs)
}

#' @rdname bayes_posterior
#' @export
confint.fisherlik_posterior <- function(object, parm = 1, level = 0.95, ...) {
  check_posterior(object, parm, "object")
  level <- check_level(level)
  label_limits(t(quantile(object, c(1 - level, 1 + level) / 2)), object$parameter, level)
}

#' @rdname bayes_posterior
#' @export
print.fisherlik_posterior <- function(x, level = 0.95, ...) {
  prior <- c(flat = "a flat", jeffreys = "Jeffreys's", given = "the given")[[x$prior]]
  cat("Posterior from the ", x$title, ", with ", prior, " prior\n\n", sep = "")
  print_estimates(
    cbind(x$mean, x$sd, confint(x, level = level)),
    c("mean", "sd", paste(format_percent(level), "credible interval"))
  )
  if (is.na(x$log_evidence)) {
    cat("\nThe prior is improper, so there is no evidence.\n")
  } else {
    cat("\nlog evidence ", sprintf("%.2f", x$log_evidence), "\n", sep = "")
  }
  invisible(x)
}

#' @rdname bayes_posterior
#' @export
plot.fisherlik_posterior <- function(x, level = 0.95, ...) {
  limits <- confint(x, level = level)
  ends <- quantile(x, c(0.0005, 0.9995))
  # A heavy tail would squeeze the bulk into a corner.
  ends <- pmin(pmax(ends, limits[1] - diff(c(limits))), limits[2] + diff(c(limits)))
  has_limit <- !is.na(x$std_error)
  if (has_limit) ends <- range(ends, x$estimate + c(-3, 3) * x$std_error)
  xlim <- c(list(...)$xlim, ends)[1:2]
  at <- sort(
    c(seq(xlim[1], xlim[2], length.out = 401), seq(limits[1], limits[2], length.out = 201))
  )
  height <- core_posterior_density(x$table, at)
  height[!is.finite(height)] <- NA
  normal <- if (has_limit) stats::dnorm(at, x$estimate, x$std_error)
  top <- max(stats::quantile(height, 0.98, na.rm = TRUE) * 1.1, normal)
  pens <- list(posterior = open_panel(list(
    xlim = xlim, ylim = c(0, top), xlab = x$parameter, ylab = "density", main = x$title
  ), ...))
  inside <- which(at >= limits[1] & at <= limits[2] & !is.na(height))
  graphics::polygon(
    at[c(inside[1], inside, rev(inside)[1])], c(0, height[inside], 0), col = shade, border = NA
  )
  pens[[paste(format_percent(level), "credible interval")]] <- list(col = shade, lwd = 8)
  draw_lines(at, height, pens$posterior)
  if (has_limit) {
    pens[["Normal limit"]] <- approximation_pen
    draw_lines(at, normal, approximation_pen)
  }
  draw_key(roomier_corner(at[which.max(height)]), pens)
  invisible(x)
}
