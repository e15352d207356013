skip_if_not_installed("lme4")
sleep <- lme4::sleepstudy
slopes <- Reaction ~ Days + (Days | Subject)
tight <- lme4::lmerControl("bobyqa", optCtrl = list(rhoend = 1e-11), check.conv.singular = "ignore")
lmer <- function(formula, data, reml = FALSE) lme4::lmer(formula, data, reml, tight)

grouped <- withr::with_seed(1, {
  g <- factor(rep(1:12, c(2, 3, 5, 8)[rep(1:4, 3)]))
  x <- rnorm(length(g))
  data.frame(g, x, eta = 0.3 + 0.5 * x + rnorm(12)[g], o = runif(length(g)), w = rep_len(1:3, 54))
})

# `rows(z)` takes a matrix with a column for each node.
integrated <- function(rows, group = grouped$g) {
  nodes <- seq(-9, 9, 0.02)
  logs <- rowsum(
    matrix(rows(matrix(nodes, length(group), length(nodes), TRUE)), length(group)), group
  )
  sum(log(exp(logs) %*% (dnorm(nodes) * 0.02)))
}

# The fit has the function's value, no slope, and the inverse of its curvature.
expect_maximum_of <- function(fit, loglik, digits = 3) {
  estimate <- coef(fit)
  errors <- sqrt(diag(vcov(fit)))
  scaled <- function(step) loglik(unname(estimate + step * errors))
  expect_identical(mle_status(fit), "interior")
  expect_digits(logLik(fit), loglik(unname(estimate)), 8)
  slopes <- apply(diag(1e-4, length(errors)), 1, function(h) (scaled(h) - scaled(-h)) / 2e-4)
  expect_lt(max(abs(slopes)), 1e-5)
  expect_digits(diag(solve(-optimHess(0 * errors, scaled))), errors / errors, digits)
}

test_that("Normal models have lme4's maximum, by ML and by REML", {
  models <- list(
    list(slopes, sleep[-c(3, 20:25, 90), ]), list(Reaction ~ Days + (Days || Subject), sleep),
    list(diameter ~ (1 | plate) + (1 | sample), lme4::Penicillin),
    list(strength ~ (1 | batch / cask), lme4::Pastes),
    list(angle ~ temp + (recipe | replicate), lme4::cake)
  )
  for (model in models) {
    for (reml in c(FALSE, TRUE)) {
      fit <- fit_mle(model[[1]], "norm", model[[2]], reml = reml)
      peer <- lmer(model[[1]], model[[2]], reml)
      expect_digits(logLik(fit), logLik(peer), 9)
      expect_identical(attr(logLik(fit), "df"), attr(logLik(peer), "df"))
      expect_equal(fixef(fit), lme4::fixef(peer), tolerance = 1e-6)
      expect_equal(as.data.frame(VarCorr(fit)), as.data.frame(VarCorr(peer)), tolerance = 1e-4)
      expect_equal(fitted(fit), fitted(peer), tolerance = 1e-5)
    }
  }
})

test_that("REML with no random term has lm's spread", {
  fit <- fit_mle(dist ~ speed, "norm", cars, reml = TRUE)
  peer <- lm(dist ~ speed, cars)
  expect_digits(logLik(fit), logLik(peer, REML = TRUE), 9)
  expect_digits(c(sigma(fit), vcov(fit)[1:2, 1:2]), c(sigma(peer), vcov(peer)), 7)
})

test_that("a crossed model with a dense tail of several blocks has lme4's maximum", {
  data <- withr::with_seed(2, {
    data <- data.frame(a = sample(400, 3000, TRUE), b = sample(290, 3000, TRUE), x = rnorm(3000))
    transform(data, y = x + rnorm(400)[a] + 0.5 * rnorm(290)[b] + rnorm(3000))
  })
  fit <- fit_mle(y ~ x + (1 | a) + (1 | b), "norm", data)
  peer <- lmer(y ~ x + (1 | a) + (1 | b), data)
  expect_digits(logLik(fit), logLik(peer), 10)
  expect_equal(as.data.frame(ranef(fit))[4:5], as.data.frame(ranef(peer))[4:5], tolerance = 1e-5)
})

test_that("quadrature gives the likelihood itself where Laplace's approximation is poor", {
  skip_if_not_installed("mice")
  nails <- mice::toenail
  design <- model.matrix(~ treatment * month, nails)
  fit <- fit_mle(outcome ~ treatment * month + (1 | ID), "bernoulli", nails)
  exact <- integrated(function(z) {
    plogis(
      (2 * nails$outcome - 1) * (c(design %*% coef(fit)[1:4]) + coef(fit)[5] * z), log.p = TRUE
    )
  }, nails$ID)
  expect_digits(logLik(fit), exact, 9)
  expect_digits(coef(fit)[c(1, 5)], c(-1.62, 4.01), 2.5)
  approximate <- update(fit, integration = "laplace")
  expect_digits(coef(approximate)[c(1, 5)], c(-2.52, 4.57), 2.5)
  shift <- max(abs(coef(fit) - coef(approximate)) / sqrt(diag(vcov(approximate))))
  expect_equal(signif(max(abs(core_laplace_error(approximate))), 2), signif(shift, 2))
  expect_match(summary(approximate)$integration, "poor here")
})

test_that("effects go with censoring, truncation, offsets, combinators and the user's family", {
  skip_if_not_installed("survival")
  withr::local_seed(3)
  data <- transform(
    grouped, time = rweibull(54, 2, exp(eta)), seen = runif(54) < 0.7,
    count = rpois(54, exp(eta + 1 + o)) * (runif(54) < 0.7)
  )
  level <- function(p, z) p[1] + p[2] * data$x + p[length(p)] * z
  expect_maximum_of(fit_mle(
    survival::Surv(time, seen) ~ x + (1 | g), "weibull", data
  ), function(p) {
    integrated(function(z) {
      w <- exp(p[3]) * (log(data$time) - level(p, z))
      data$seen * (p[3] - log(data$time) + w) - exp(w)
    })
  })
  expect_maximum_of(fit_mle(count ~ x + offset(o) + (1 | g), "zipois", data), function(p) {
    integrated(function(z) {
      zero <- plogis(p[3])
      log(zero * (data$count == 0) + (1 - zero) * dpois(data$count, exp(level(p, z) + data$o)))
    })
  })
  truncated <- fit_mle(count + 1 ~ x + (1 | g), "pois", data, truncation = c(0, Inf))
  expect_maximum_of(truncated, function(p) {
    integrated(function(z) {
      dpois(data$count + 1, exp(level(p, z)), TRUE) - log(-expm1(-exp(level(p, z))))
    })
  })
  rayleigh <- new_family(
    "rayleigh", function(x, s) log(x) - 2 * log(s) - x^2 / (2 * s^2), c(s = "scale"), c(0, Inf)
  )
  expect_maximum_of(fit_mle(time ~ x + (1 | g), rayleigh, data), function(p) {
    integrated(function(z) dweibull(data$time, 2, sqrt(2) * exp(level(p, z)), TRUE))
  })
  spread <- fit_mle(
    I(x * exp(eta)) ~ 1, "norm", data, parameters = list(sd = ~ (1 | g))
  )
  expect_named(coef(spread), c("(Intercept)", "sd:(Intercept)", "sd_sd:(Intercept)|g"))
  expect_maximum_of(spread, function(p) {
    integrated(function(z) dnorm(data$x * exp(data$eta), p[1], exp(p[2] + p[3] * z), TRUE))
  })
})

test_that("blocks of two and three, and nested levels, integrate a Normal model exactly", {
  # A bound that excludes nothing of note takes away the closed form.
  far <- c(-1e6, Inf)
  models <- list(
    list(slopes, sleep), list(strength ~ (1 | batch / cask), lme4::Pastes),
    list(Reaction ~ Days + (Days + sqrt(Days) || Subject), sleep[1:60, ]),
    list(Reaction ~ Days + (poly(Days, 2) | Subject), sleep[1:80, ])
  )
  for (model in models) {
    closed <- fit_mle(model[[1]], "norm", model[[2]])
    nodes <- fit_mle(model[[1]], "norm", model[[2]], truncation = far)
    expect_identical(c(closed$integration, nodes$integration), c("exact", "quadrature"))
    expect_digits(logLik(nodes), logLik(closed), 9)
    expect_equal(coef(nodes), coef(closed), tolerance = 1e-5)
    expect_equal(nodes$std_error, closed$std_error, tolerance = 1e-4)
  }
})

test_that("Laplace's fits are glmmTMB's, with their errors", {
  skip_if_not_installed("glmmTMB")
  data <- withr::with_seed(4, {
    data <- expand.grid(time = factor(1:8), g = factor(1:25))
    serial <- c(replicate(25, arima.sim(list(ar = 0.6), 8, sd = 0.5)))
    data <- transform(data, x = rnorm(200), h = factor(sample(7, 200, TRUE)))
    transform(
      data, y = rpois(200, exp(1.5 + 0.3 * x + serial)),
      count = rnbinom(200, 3, mu = exp(1 + rnorm(25)[g] + rnorm(7)[h] / 2))
    )
  })
  models <- list(
    list(y ~ x + ar1(time + 0 | g), "pois", poisson),
    list(count ~ x + (1 | g) + (1 | h), "nbinom", glmmTMB::nbinom2)
  )
  for (model in models) {
    fit <- fit_mle(model[[1]], model[[2]], data)
    peer <- suppressWarnings(glmmTMB::glmmTMB(model[[1]], data, model[[3]]))
    expect_digits(logLik(fit), logLik(peer), 8)
    expect_digits(fixef(fit), fixef(peer)$cond, 3, floor = 0.1)
    expect_digits(fit$std_error[1:2], sqrt(diag(vcov(peer)$cond)), 3)
    expect_match(summary(fit)$integration, "Laplace's approximation. Its error is estimated")
  }
})

test_that("the estimate of Laplace's error from its next term is near the true one", {
  data <- withr::with_seed(5, {
    g <- rep(1:60, each = 6)
    data.frame(g, y = rbinom(360, 1, plogis(rnorm(60)[g])))
  })
  exact <- fit_mle(y ~ (1 | g), "bernoulli", data)
  approximate <- update(exact, integration = "laplace")
  truth <- (coef(exact) - coef(approximate))[2] / approximate$std_error[2]
  # A smooth of the groups is the same model, with no blocks.
  skip_if_not_installed("mgcv")
  same <- fit_mle(y ~ s(g, bs = "re"), "bernoulli", transform(data, g = factor(g)))
  expect_digits(logLik(same), logLik(approximate), 9)
  expect_digits(core_laplace_error(same)[2], truth, 0.5)
})

test_that("units, origin, row order, weights and threads change only what they should", {
  data <- withr::with_seed(6, transform(grouped, y = rnorm(54, eta), k = rpois(54, exp(eta))))
  fit <- fit_mle(y ~ x + (x | g), "norm", data)
  odd <- transform(data, y = 1e-12 * (y + 1e4), x = 1.7e9 + 3600 * x)[54:1, ]
  expect_digits(logLik(fit_mle(y ~ x + (x | g), "norm", odd)) + 54 * log(1e-12), logLik(fit), 8)
  for (integration in c("auto", "laplace")) {
    weighted <- fit_mle(k ~ x + (1 | g), "pois", data, weights = w, integration = integration)
    repeated <- update(weighted, data = data[rep(1:54, data$w), ], weights = NULL)
    expect_digits(c(coef(weighted), weighted$std_error), c(coef(repeated), repeated$std_error), 6)
  }
  many <- withr::with_seed(7, {
    g <- sample(900, 9000, TRUE)
    data.frame(g, h = sample(9, 9000, TRUE), y = rpois(9000, exp(rnorm(900)[g] / 2)))
  })
  for (formula in c(y ~ (1 | g), y ~ (1 | g) + (1 | h))) {
    fits <- lapply(1:2, function(threads) {
      withr::with_options(list(fisherlik.threads = threads), fit_mle(formula, "pois", many))
    })
    expect_identical(fits[[1]][2:6], fits[[2]][2:6])
  }
})

test_that("effects that dwarf the residual keep their digits", {
  data <- withr::with_seed(8, {
    data.frame(g = rep(1:9, each = 4), y = rep(rnorm(9), each = 4) + 1e-6 * rnorm(36))
  })
  within <- sum((data$y - ave(data$y, data$g))^2) / 27
  between <- sum((ave(data$y, data$g) - mean(data$y))^2) / 36 - within / 4
  fit <- fit_mle(y ~ (1 | g), "norm", data)
  expect_digits(c(sigma(fit), coef(fit)[3]), sqrt(c(within, between)), 6)
})

test_that("a spread of 0 and a correlation of -1 are boundary fits with one-sided intervals", {
  fit <- fit_mle(Yield ~ (1 | Batch), "norm", lme4::Dyestuff2)
  expect_identical(
    list(mle_status(fit), coef(fit)[[3]], fit$std_error[3]), list("boundary", 0, NA_real_)
  )
  peer <- suppressMessages(confint(lme4::lmer(Yield ~ (1 | Batch), lme4::Dyestuff2, FALSE), 1))
  expect_digits(confint(fit, 3), peer, 4)
  singular <- fit_mle(mpg ~ wt + (wt | cyl), "norm", mtcars)
  expect_identical(list(mle_status(singular), coef(singular)[[6]]), list("boundary", -1))
  expect_digits(logLik(singular), logLik(lmer(mpg ~ wt + (wt | cyl), mtcars)), 8)
  expect_identical(confint(singular, 6)[1], -1)
})

test_that("groups with equal means have no spread, and then no correlation", {
  centred <- transform(sleep, Reaction = Reaction - ave(Reaction, Subject), Days = Days - 4.5)
  fit <- fit_mle(slopes, "norm", centred)
  expect_digits(logLik(fit), logLik(lmer(Reaction ~ Days + (0 + Days | Subject), centred)), 9)
  expect_identical(unname(coef(fit)[c(4, 6)]), c(0, NA))
  expect_identical(c(confint(fit, 6)), c(-1, 1))
  none <- fit_mle(Yield ~ x + (x | Batch), "norm", cbind(lme4::Dyestuff2, x = 1:5))
  expect_identical(unname(coef(none)[4:6]), c(0, 0, NA))
})

test_that("a series with no noise beside it has arima's maximum, and no residual", {
  series <- data.frame(y = c(LakeHuron), year = c(time(LakeHuron)), lake = "Huron")
  fit <- fit_mle(y ~ ar1(year + 0 | lake), "norm", series)
  peer <- arima(LakeHuron, c(1, 0, 0), method = "ML", optim.control = list(reltol = 1e-14))
  expect_identical(list(mle_status(fit), coef(fit)[[2]]), list("boundary", -Inf))
  expect_digits(logLik(fit), logLik(peer), 7)
  expect_digits(coef(fit)[c(4, 1)], coef(peer), 5)
})

test_that("profile intervals are lme4's", {
  peer <- confint(lmer(slopes, sleep), quiet = TRUE)
  # The order of lme4's rows depends on its version.
  sorted <- function(limits) limits[order(limits[, 1]), ]
  ours <- confint(fit_mle(slopes, "norm", sleep))
  expect_digits(sorted(ours[-3, ]), sorted(peer[-4, ]), 4, floor = 1)
})

test_that("small awkward designs have plain R's value, and nothing higher beside it", {
  kinds <- expand.grid(structure = names(mixed_structures), family = c("norm", "pois"))
  for (seed in 1:9) {
    design <- random_design(
      seed, as.character(kinds$family[seed]), as.character(kinds$structure[seed])
    )
    fit <- fit_mle(design$formula, design$family, design$data)
    expect_digits(logLik(fit), plain_marginal_at(design, fit), 7)
    awkward <- fit_mle(design$formula, design$family, design$awkward)
    expect_digits(logLik(awkward) + design$shift, logLik(fit), 7)
  }
})

test_that("what has no maximum is refused with its cause", {
  rows <- cbind(sleep, row = 1:180, copy = sleep$Subject, one = 1)
  expect_no_mle(fit_mle(Reaction ~ (1 | row), "norm", rows), "each level of `row` has one row")
  expect_no_mle(
    fit_mle(Reaction ~ (1 | Subject) + (1 | copy), "norm", rows), "cannot be identified"
  )
  expect_no_mle(
    fit_mle(Reaction ~ (1 | Subject) + (Days | Subject), "norm", rows), "two terms both"
  )
  expect_no_mle(fit_mle(Reaction ~ (one | Subject), "norm", rows), "sd_one.Subject")
  expect_no_mle(fit_mle(slopes, "norm", subset(sleep, Days %in% c(0, 9))), "cannot be identified")
  expect_no_mle(fit_mle(as.numeric(copy) ~ (1 | Subject), "norm", rows), "unbounded")
  expect_no_mle(fit_mle(row > 90 ~ (1 | Subject), "bernoulli", rows), "at the same end")
  expect_no_mle(fit_mle(Days > 4 ~ Days + (1 | Subject), "bernoulli", rows), "`Days` separates")
  expect_bad_input(fit_mle(Reaction ~ (1 | one), "norm", rows), "only one level")
})

test_that("what cannot be combined with random effects is refused by name", {
  attempt <- function(formula = slopes, family = "norm", ...) fit_mle(formula, family, sleep, ...)
  expect_bad_input(attempt(family = "laplace"), "kink")
  expect_bad_input(attempt(limit = TRUE), "limit")
  expect_bad_input(attempt(fixed = list(`sd_Days|Subject` = 1)), "cannot hold")
  expect_bad_input(attempt(Reaction ~ Days | Subject), "in brackets")
  expect_bad_input(attempt(Reaction ~ diag(Days | Subject)), "ar1")
  expect_bad_input(attempt(Reaction ~ (1 | Subject + Days)), "one factor")
  expect_bad_input(attempt(Reaction ~ ar1(I(Days / 2) + 0 | Subject)), "whole")
  expect_bad_input(attempt(Reaction ~ te(Days, Reaction)), "s\\(x, z\\)")
  fit <- attempt()
  for (use in list(hatvalues, goodness_of_fit, bayes_posterior, observation_scores)) {
    expect_bad_input(use(fit), "independent")
  }
  expect_bad_input(confint(fit, method = "rstar"), "share effects")
})

test_that("groups shared among workers give the same fit", {
  cluster <- local_cluster()
  fits <- list(
    fit_mle(slopes, "norm", sleep),
    fit_mle(cbind(incidence, size - incidence) ~ period + (1 | herd), "binom", lme4::cbpp),
    fit_mle(strength ~ (1 | batch / cask), "gamma", lme4::Pastes)
  )
  for (fit in fits) {
    shared <- update(fit, cluster = cluster)
    expect_digits(c(coef(shared), shared$std_error), c(coef(fit), fit$std_error), 6)
  }
  expect_identical(
    unlist(parallel::clusterEvalQ(cluster, ls(fisherlik:::kept_shares))), character()
  )
  expect_bad_input(
    fit_mle(diameter ~ (1 | plate) + (1 | sample), "norm", lme4::Penicillin, cluster = cluster),
    "crossed"
  )
})

test_that("many rows give the same fit whether or not their groups are together", {
  data <- withr::with_seed(9, {
    g <- sample(3e4, 3e5, TRUE)
    data.frame(g, x = rnorm(3e5), w = 1:2, y = rnorm(3e5, rnorm(3e4)[g]))
  })
  fit <- fit_mle(y ~ offset(x) + x + (1 | g), "norm", data, weights = w)
  sorted <- update(fit, data = data[order(data$g), ])
  expect_digits(
    c(coef(fit), ranef(fit)$g[[1]]), c(coef(sorted), ranef(sorted)$g[[1]]), 7, floor = 1
  )
})

test_that("a level that addNA() has made is a group like any other", {
  named <- unnamed <- as.data.frame(ChickWeight)
  unnamed$Chick <- addNA(factor(named$Chick, exclude = "7"))
  fits <- lapply(list(named, unnamed), function(data) {
    fit_mle(weight ~ Time + (1 | Chick), "norm", data)
  })
  expect_digits(coef(fits[[2]]), coef(fits[[1]]), 7)
  expect_digits(predict(fits[[2]], unnamed), predict(fits[[1]], named), 7)
})
