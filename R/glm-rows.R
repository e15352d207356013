# A regression's rows as glm() sees them, for the families that it has.

# y log(y / mu) - (y - mu), with its digits kept where y is near mu.
half_poisson_deviance <- function(y, mu) {
  log_ratio <- ifelse(y < mu / 2, log(y / mu), log1p((y - mu) / mu))
  ifelse(y == 0, mu, y * log_ratio - (y - mu))
}

binomial_form <- list(
  variance = function(mu, size) mu * (1 - mu),
  deviance = function(y, mu, size) {
    2 * (half_poisson_deviance(y, mu) + half_poisson_deviance(1 - y, 1 - mu))
  }
)

gamma_form <- list(
  variance = function(mu, size) mu^2,
  deviance = function(y, mu, size) 2 * half_poisson_deviance(mu, y) / mu
)

# Each family's variance function and unit deviance. Where there is a dispersion, it is the second
# predictor's parameter to this `power`.
glm_forms <- list(
  bernoulli = binomial_form, binom = binomial_form,
  pois = list(
    variance = function(mu, size) mu,
    deviance = function(y, mu, size) 2 * half_poisson_deviance(y, mu)
  ),
  nbinom = list(
    variance = function(mu, size) mu + mu^2 / size,
    deviance = function(y, mu, size) {
      extra <- ifelse(is.finite(size), half_poisson_deviance(y + size, mu + size), 0)
      2 * (half_poisson_deviance(y, mu) - extra)
    }
  ),
  norm = list(
    variance = function(mu, size) 1, deviance = function(y, mu, size) (y - mu)^2, power = 2
  ),
  exp = gamma_form, gamma = c(gamma_form, power = -1),
  invgauss = list(
    variance = function(mu, size) mu^3,
    deviance = function(y, mu, size) ((y - mu) / mu)^2 / y, power = -1
  )
)

# NULL unless glm() or MASS::glm.nb() has the fit's family and kind of data, and its one dispersion.
glm_form <- function(fit) {
  name <- Find(function(name) is_one_of(fit$family, name), names(glm_forms))
  complete <- is.null(fit$truncation) && !inherits(fit$model[[1]], "Surv")
  others <- names(fit$predictors)[-1]
  if (!is.null(name) && complete && !any(vapply(others, has_own_terms, NA, fit))) glm_forms[[name]]
}

# Whether anything but an intercept and an offset is in this predictor.
has_own_terms <- function(name, fit) {
  length(attr(fit$predictors[[name]]$terms, "term.labels")) > 0 ||
    name %in% unlist(lapply(fit$random, `[[`, "predictor"))
}

# Each row's `pearson`, `deviance` and `working` residual, and the `root` of its working weight. The
# `dispersion` is NA if it is estimated.
glm_rows <- function(fit) {
  form <- glm_form(fit)
  fit$na.action <- NULL
  trials <- trials_of(fit, NULL)
  y <- as.double(observations_in(fit)$x) / pmax(trials, 1)
  mu <- unname(stats::fitted(fit))
  other <- names(fit$predictors)[2]
  second <- if (!is.na(other)) unname(predict(fit, type = other))
  weights <- rep_len(or_else(prior_weights(fit), 1), length(y))
  dispersion <- 1
  if (!is.null(form$power)) {
    predictor <- predictor_rows(fit, fit$model, other)$formulas[[other]]
    # An offset in the spread is how lm()'s precision weights are written.
    relative <- exp(form$power * or_else(predictor$offset, 0))
    weights <- weights / relative
    dispersion <- if (ncol(predictor$x) > 0) NA else (second^form$power / relative)[1]
  }
  slope <- link_slope(facts_of(fit$family)$links[1], unname(predict(fit)))
  spread <- sqrt(form$variance(mu, second))
  counted <- function(values) ifelse(weights == 0 | y == mu, 0, sqrt(weights) * values)
  list(
    pearson = counted((y - mu) / spread),
    deviance = counted(sign(y - mu) * sqrt(pmax(form$deviance(y, mu, second), 0))),
    working = (y - mu) / slope, root = ifelse(weights == 0, 0, sqrt(weights) * abs(slope) / spread),
    used = weights > 0, dispersion = dispersion
  )
}

# make.link() keeps the log link's slope above 2e-16, whatever the units.
link_slope <- function(link, eta) {
  if (link == "log") exp(eta) else link_functions(link)$mu.eta(eta)
}
