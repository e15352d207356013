test_that("a hurdle is a proportion and a fit to the values above zero", {
  x <- c(0, 0, 0, precip)
  fit <- fit_mle(x, zero_hurdle("lnorm"))
  logs <- log(precip)
  expect_digits(coef(fit), c(mean(logs), sqrt(mean((logs - mean(logs))^2)), 3 / 73), 9)
  by_share <- function(p) dbinom(3, 73, p, log = TRUE)
  expect_digits(confint(fit, "zero_prob"), profile_limits(by_share, 3 / 73, c(1e-6, 0.9)), 7)
})

test_that("zipois is the zero-inflated Poisson", {
  fit <- fit_mle(discoveries, "zipois")
  above <- mean(discoveries[discoveries > 0])
  lambda <- uniroot(function(l) l / -expm1(-l) - above, c(1, 9), tol = 1e-13)$root
  expect_digits(coef(fit), c(lambda, 1 - mean(discoveries) / lambda), 9)
  expect_identical(coef(fit_mle(discoveries, zero_inflated("pois"))), coef(fit))
})

test_that("a shifted exponential starts at the least value, with a one-sided interval", {
  fit <- fit_mle(rivers, shifted("exp"))
  gap <- mean(rivers) - min(rivers)
  expect_digits(coef(fit), c(1 / gap, min(rivers)), 9)
  expect_identical(mle_status(fit), "nonregular")
  # The least value is an exponential distance from the threshold, which makes two degrees.
  lowest <- min(rivers) - gap * expm1(qchisq(0.95, 2) / (2 * length(rivers)))
  expect_digits(confint(fit, "threshold"), c(lowest, min(rivers)), 7)
})

test_that("a mixture is at EM's fixed point, in order, and gives Bayes' membership", {
  x <- faithful$waiting
  fit <- fit_mle(x, mixture_of("norm", k = 2))
  p <- as.list(coef(fit))
  parts <- cbind(p$weight1 * dnorm(x, p$mean1, p$sd1), (1 - p$weight1) * dnorm(x, p$mean2, p$sd2))
  shares <- parts / rowSums(parts)
  expect_digits(predict(fit, type = "membership"), shares, 9)
  expect_digits(c(p$mean1, p$mean2), colSums(shares * x) / colSums(shares), 9)
  expect_digits(p$weight1, mean(shares[, 1]), 9)
  expect_lt(p$mean1, p$mean2)
  mirrored <- fit_mle(-1e6 * rev(x), mixture_of("norm", k = 2))
  expect_digits(coef(mirrored)[c("mean1", "mean2")], -1e6 * c(p$mean2, p$mean1), 8)
})

test_that("a limit, a spike and a spare component are each named", {
  light <- qunif(ppoints(50))
  expect_no_mle(fit_mle(light, "pareto"), "`shape` goes to Inf.*exp family")
  expect_no_mle(fit_mle(light, "burr"), "`shape1` goes to Inf.*[Ww]eibull")
  expect_no_mle(fit_mle(1 / light, "gengamma"), "`Q` goes to -Inf")
  expect_no_mle(fit_mle(5:8 * 100, shifted("weibull")), "unbounded as `threshold` goes to 500")
  expect_no_mle(fit_mle(c(qnorm(ppoints(30)), 50), mixture_of("norm", k = 2)), "spike")
  narrow <- qbinom(ppoints(100), 6, 0.5)
  expect_no_mle(fit_mle(narrow, mixture_of("pois", k = 2)), "fewer components")
})

test_that("anova() knows which of the families hold which", {
  deviance_of <- function(small, large) 2 * as.numeric(logLik(large) - logLik(small))
  pairs <- list(
    c("weibull", "gengamma"), c("lnorm", "gengamma"), c("norm", "pearson3"), c("llogis", "burr")
  )
  for (pair in pairs) {
    fits <- lapply(pair, function(family) fit_mle(rivers[rivers < 1500], family))
    p <- pchisq(do.call(deviance_of, fits), 1, lower.tail = FALSE)
    expect_digits(do.call(anova, fits)[2, "Pr(>Chi)"], p, 8)
  }
  counts <- list(fit_mle(discoveries, "pois"), fit_mle(discoveries, zero_inflated("pois")))
  on_edge <- pchisq(do.call(deviance_of, counts), 1, lower.tail = FALSE) / 2
  expect_digits(do.call(anova, counts)[2, "Pr(>Chi)"], on_edge, 8)
  expect_bad_input(anova(fit_mle(rivers, "llogis"), fit_mle(rivers, "gengamma")), "nested")
  expect_bad_input(anova(fit_mle(precip, "norm"), fit_mle(precip, mixture_of("norm", k = 2))))
})

test_that("a combination that makes no sense is refused by name", {
  expect_bad_input(shifted("norm"), "can be shifted, and norm")
  expect_bad_input(mixture_of("pois", "norm"), "another kind of value")
  expect_bad_input(zero_inflated(zero_hurdle("pois")), "already gives a share")
})

test_that("a test of an end that the data limit counts two degrees for it", {
  shift <- anova(fit_mle(rivers, "exp"), fit_mle(rivers, shifted("exp")))
  expect_digits(shift[2, "Pr(>Chi)"], (1 - min(rivers) / mean(rivers))^length(rivers), 8)
  fit <- fit_mle(rivers, shifted("exp"))
  ratio <- 2 * (fit$loglik - sum(dexp(rivers - 130, 0.002, log = TRUE)))
  both <- test_parameter(fit, rate = 0.002, threshold = 130)
  expect_digits(both$p.value, pchisq(ratio, 3, lower.tail = FALSE), 8)
})

test_that("a part's mean is the part's, under any link", {
  rows <- withr::with_seed(1, data.frame(g = gl(2, 60), y = rbeta(120, 2, 3) * rbinom(120, 1, 0.7)))
  above <- rows[rows$y > 0, ]
  new <- data.frame(g = gl(2, 1))
  for (family in c("gamma", "exp", "beta")) {
    means <- predict(fit_mle(y ~ g, family, above), new, "response", interval = "confidence")
    for (link in if (family == "beta") c("logit", "probit") else c("log", "inverse")) {
      fit <- fit_mle(
        y ~ g, zero_hurdle(family), rows, parameters = list(zero_prob = ~g), link = link
      )
      expect_digits(predict(fit, new, "mean", interval = "confidence"), means, 6)
    }
  }
  for (family in list(shifted("gamma"), mixture_of("gamma", k = 2))) {
    fit <- fit_mle(miles ~ 1, family, data.frame(miles = rivers))
    expect_digits(predict(fit, type = names(fit$predictors)[1])[[1]], exp(coef(fit)[[1]]), 9)
  }
})

test_that("a group in which none is cured has a finite mean", {
  skip_if_not_installed("survival")
  rows <- data.frame(g = gl(2, 20), time = c(qexp(ppoints(12)), rep(8, 8), qexp(ppoints(20))))
  fit <- fit_mle(
    survival::Surv(time, time < 8) ~ g, with_cure("exp"), rows,
    parameters = list(cure_prob = ~g), limit = TRUE
  )
  expect_digits(predict(fit, data.frame(g = gl(2, 1)), "response"), c(Inf, mean(rows[21:40, 2])), 6)
})

test_that("a component's formula stays with its place in the order", {
  rows <- withr::with_seed(1, data.frame(x = rnorm(200), y = rnorm(200, rep(c(0, 8), 100))))
  for (side in c(-1, 1)) {
    fit <- fit_mle(side * y ~ 1, mixture_of("norm", k = 2), rows, parameters = list(sd1 = ~x))
    lowest <- fit_mle(
      side * y ~ 1, "norm", rows[side * (rows$y - 4) < 0, ], parameters = list(sd = ~x)
    )
    expect_digits(confint(fit, 1), confint(lowest, 1), 3, floor = 1)
  }
  spread <- std_errors(withr::with_seed(1, bootstrap_mle(fit, 100)))[[1]]
  expect_digits(spread, 0.1, 0.5)
})

test_that("a user's family has no mass outside its support, whatever its formula gives", {
  trials <- new_family(
    "trials", function(x, p) log(p) + (x - 1) * log1p(-p), c(p = "probability"), c(1, Inf),
    discrete = TRUE
  )
  x <- c(0, 0, 1, 1, 2, 3, 7, 9)
  expect_digits(coef(fit_mle(x, zero_hurdle(trials))), c(6 / 23, 1 / 4), 8)
  expect_digits(coef(fit_mle(x, zero_inflated(trials))), c(6 / 23, 1 / 4), 8)
})

test_that("a mixture of regressions finds a narrow component whose slope is its own", {
  height <- function(p) {
    narrow <- stats::dnorm(faithful$eruptions, p[1] + p[2] * faithful$waiting, exp(p[3]))
    wide <- stats::dnorm(faithful$eruptions, p[4] + p[5] * faithful$waiting, exp(p[6]))
    sum(log(stats::plogis(p[7]) * narrow + stats::plogis(-p[7]) * wide))
  }
  control <- list(fnscale = -1, parscale = c(1, 0.01, 1, 1, 0.01, 1, 1), maxit = 5000)
  plain <- stats::optim(c(1.8, 0, -3, -1.8, 0.075, -0.7, -2.5), height, control = control)
  fit <- fit_mle(eruptions ~ waiting, mixture_of("norm", k = 2), faithful)
  expect_gt(plain$value, -189)
  expect_gte(c(logLik(fit)), plain$value)
  expect_digits(logLik(fit), height(coef(fit)), 10)
})

test_that("a mixture finds a crowded run inside a wide component", {
  x <- withr::with_seed(3, c(stats::rgamma(2000, 3), stats::rnorm(300, 4, 0.02)))
  planted <- 300 * stats::dnorm(x, 4, 0.02) + 2000 * stats::dnorm(x, 3, sqrt(3))
  expect_gt(c(logLik(fit_mle(x, mixture_of("norm", k = 2)))), sum(log(planted / 2300)))
})

test_that("a gamma inside another family can have its rate fixed", {
  x <- c(0, 0, withr::with_seed(1, rgamma(30, 3, 2)))
  fit <- fit_mle(x, zero_hurdle("gamma"), fixed = list(rate = 2))
  shape <- uniroot(function(a) digamma(a) - mean(log(2 * x[x > 0])), c(1, 9), tol = 1e-13)$root
  expect_digits(coef(fit), c(shape, 2 / 32), 9)
})
