#' @rdname bayes_posterior
#' @export
print.fisherlik_posterior <- function(x, level = 0.95, ...) {
  check_dots_empty(...)
  prior <- c(flat = "a flat", jeffreys = "Jeffreys's", given = "the given")[[x$prior]]
  cat("Posterior from the ", fit_title(x$fit), ", with ", prior, " prior\n\n", sep = "")
  print_estimates(
    cbind(x$mean, x$sd, confint(x, level = level)),
    c("mean", "sd", paste(format_percent(level), "credible interval"))
  )
  cat("\n")
  if (!is.null(x$pareto_k)) {
    cat(sprintf(
      "By importance sampling: %s effective draws, Pareto shape %.2f.\n",
      format_count(round(x$effective_size)), x$pareto_k
    ))
  }
  if (is.na(x$log_evidence)) {
    cat("The prior could not be normalised, so the marginal likelihood (evidence) is NA.\n")
  } else {
    cat("log evidence ", sprintf("%.2f", x$log_evidence), "\n", sep = "")
  }
  invisible(x)
}

#' @rdname bayes_posterior
#' @export
plot.fisherlik_posterior <- function(x, parm = utils::head(x$parameter, 9), level = 0.95, ...) {
  parm <- check_parm(parm, x$parameter)
  split_page_for(length(parm))
  for (j in parm) {
    plot_marginal(x, j, level, if (length(parm) == 1) fit_title(x$fit) else "", j == parm[1], ...)
  }
  invisible(x)
}

marginal_density <- function(post, j, at) {
  if (!is.null(post$tables)) {
    return(core_posterior_density(post$tables[[j]], at))
  }
  width <- diff(marginal_quantile(j, post, c(0.16, 0.84))) / 2 * post$effective_size^-0.2
  smooth <- stats::density(
    post$draws[, j], width,
    weights = post$weights, from = min(at), to = max(at)
  )
  stats::approx(smooth, xout = at)$y
}

plot_marginal <- function(post, j, level, title, key, ...) {
  limits <- confint(post, j, level)
  estimate <- post$fit$coefficients[[j]]
  std_error <- post$fit$std_error[j]
  ends <- marginal_quantile(j, post, c(0.0005, 0.9995))
  # A heavy tail would squeeze the bulk into a corner.
  ends <- pmin(pmax(ends, limits[1] - diff(c(limits))), limits[2] + diff(c(limits)))
  if (!is.na(std_error)) ends <- range(ends, estimate + c(-3, 3) * std_error)
  xlim <- c(list(...)$xlim, ends)[1:2]
  at <- sort(
    c(seq(xlim[1], xlim[2], length.out = 401), seq(limits[1], limits[2], length.out = 201))
  )
  height <- marginal_density(post, j, at)
  height[!is.finite(height)] <- NA
  normal <- if (!is.na(std_error)) stats::dnorm(at, estimate, std_error)
  top <- max(
    stats::quantile(height, 0.98, na.rm = TRUE) * 1.1, normal
  ) * if (nzchar(title)) 1 else 1.3
  pens <- list(posterior = open_panel(list(
    xlim = xlim, ylim = c(0, top), xlab = post$parameter[j], ylab = "density", main = title
  ), ...))
  inside <- which(at >= limits[1] & at <= limits[2] & !is.na(height))
  pens[[paste(format_percent(level), "credible interval")]] <- draw_area(
    at[c(inside[1], inside, rev(inside)[1])], c(0, height[inside], 0)
  )
  draw_lines(at, height, pens$posterior)
  if (!is.null(normal)) {
    pens[["Normal limit"]] <- approximation_pen
    draw_lines(at, normal, approximation_pen)
  }
  if (key) draw_key("topright", pens)
}
