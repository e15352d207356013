skip_if_not_installed("lme4")
sleep <- lme4::sleepstudy
slopes <- Reaction ~ Days + (Days | Subject)
fit <- fit_mle(slopes, "norm", sleep)
intercepts <- update(fit, . ~ Days + (1 | Subject))
peer <- lme4::lmer(
  slopes, sleep, FALSE, lme4::lmerControl("bobyqa", optCtrl = list(rhoend = 1e-11))
)

test_that("effects and their conditional variances have lme4's shapes and values", {
  expect_equal(ranef(fit)$Subject, ranef(peer)$Subject, tolerance = 1e-5)
  expect_equal(VarCorr(fit)$Subject, VarCorr(peer)$Subject, tolerance = 1e-5)
  expect_digits(sigma(fit), sigma(peer), 6)
  expect_output(print(VarCorr(fit)), "with Days +correlation +0.0813")
  expect_null(attr(ranef(fit, condVar = FALSE)$Subject, "postVar"))
})

test_that("predictions use the groups that are asked for", {
  new <- data.frame(Days = c(1, 5, 2), Subject = c(309, 1, NA))
  expect_bad_input(predict(fit, new), "new level \"1\"")
  expect_bad_input(predict(fit, new[1]), "re.form = NA")
  known <- predict(peer, data.frame(Days = 1, Subject = "309"))
  typical <- predict(peer, new, re.form = NA)
  expect_equal(unname(predict(fit, new, allow.new.levels = TRUE)), unname(c(known, typical[2], NA)))
  expect_equal(predict(fit, new[1], re.form = ~0), typical)
  apart <- update(fit, . ~ Days + (1 | Subject) + (0 + Days | Subject))
  some <- predict(apart, re.form = ~ (1 | Subject)) - predict(apart, re.form = NA)
  expect_digits(some, ranef(apart)$Subject[sleep$Subject, 1], 9)
  expect_bad_input(predict(fit, re.form = ~ (1 | Days)), "lacks")
  expect_bad_input(predict(fit, interval = "confidence", method = "profile"), "re.form = NA")
  expect_digits(
    predict(fit, data.frame(Days = 0), re.form = NA, interval = "confidence")[, 2:3],
    confint(fit, 1), 6
  )
})

test_that("a group's error is its conditional variance and the delta method's, by hand", {
  mean_of <- mean(sleep$Reaction[1:10])
  share <- function(p) p[4]^2 / (p[4]^2 + exp(2 * p[3]) / 10)
  predicted <- function(p) p[1] + 9 * p[2] + share(p) * (mean_of - p[1] - 4.5 * p[2])
  p <- unname(coef(intercepts))
  gradient <- apply(diag(1e-5, 4), 1, function(h) (predicted(p + h) - predicted(p - h)) / 2e-5)
  variance <- c(gradient %*% vcov(intercepts) %*% gradient) + p[4]^2 * (1 - share(p))
  found <- predict(intercepts, sleep[10, ], se.fit = TRUE)
  expect_digits(c(found$fit, found$se.fit), c(predicted(p), sqrt(variance)), 6)

  stranger <- data.frame(Days = 9, Subject = "new")
  variance <- c(c(1, 9) %*% vcov(intercepts)[1:2, 1:2] %*% c(1, 9)) + p[4]^2
  found <- predict(intercepts, stranger, se.fit = TRUE, allow.new.levels = TRUE)
  expect_digits(found$se.fit, sqrt(variance), 6)
  limits <- predict(intercepts, stranger, "response", interval = "prediction", re.form = NA)
  slopes <- c(0, 0, 2 * exp(2 * p[3]), 2 * p[4])
  degrees <- 2 * (exp(2 * p[3]) + p[4]^2)^2 / c(slopes %*% vcov(intercepts) %*% slopes)
  reach <- qt(0.975, degrees - 1) * sqrt(degrees / (degrees - 1))
  expect_digits(limits[3] - limits[1], reach * sqrt(variance + exp(2 * p[3])), 5)
})

test_that("a new count in a new group has the quantiles of the mixture", {
  many <- withr::with_seed(
    1, data.frame(g = gl(2000, 3), y = rpois(6000, exp(rep(rnorm(2000, 2, 0.5), each = 3))))
  )
  counts <- fit_mle(y ~ (1 | g), "pois", many)
  spread <- sqrt(coef(counts)[[2]]^2 + vcov(counts)[1, 1])
  rates <- exp(coef(counts)[[1]] + spread * qnorm(ppoints(4000)))
  cdf <- vapply(0:100, function(k) mean(ppois(k, rates)), 0)
  limits <- predict(counts, many[1, ], "response", interval = "prediction", re.form = NA)
  expect_identical(unname(limits[, 2:3]), c(sum(cdf < 0.025), sum(cdf < 0.975)) + 0)
})

test_that("residuals are conditional, and keep the places of rows that were left out", {
  expect_equal(residuals(fit), residuals(peer, scaled = TRUE), tolerance = 1e-5)
  gaps <- transform(sleep, Subject = replace(Subject, 2, NA))
  padded <- residuals(fit_mle(slopes, "norm", gaps, na.action = na.exclude), "response")
  expect_identical(unname(which(is.na(padded))), 2L)
})

test_that("simulated samples have the model's covariance, or the fitted effects", {
  draws <- t(simulate(fit, 400, seed = 1))
  pairs <- cbind(c(draws[, sleep$Days == 0]), c(draws[, sleep$Days == 9]))
  z <- cbind(1, c(0, 9))
  expected <- z %*% VarCorr(peer)$Subject %*% t(z) + diag(sigma(peer)^2, 2)
  expect_lt(max(abs(cov(pairs) - expected) / sqrt(outer(diag(expected), diag(expected)))), 0.05)
  kept <- rowMeans(simulate(fit, 200, seed = 1, re.form = NULL))
  expect_lt(max(abs(kept - fitted(peer))), 4 * sigma(peer) / sqrt(200))

  serial <- fit_mle(Reaction ~ ar1(Days + 0 | Subject), "norm", sleep)
  draws <- t(simulate(serial, 300, seed = 1))
  lagged <- cov(c(draws[, sleep$Days == 3]), c(draws[, sleep$Days == 7]))
  expect_digits(lagged, coef(serial)[[3]]^2 * coef(serial)[[4]]^4, 1)
})

test_that("tests of variances allow for the edge, and of correlations do not", {
  apart <- update(fit, . ~ Days + (Days || Subject))
  p_value <- function(...) anova(...)[2, "Pr(>Chi)"]
  tail_of <- function(small, large, df) {
    pchisq(2 * (large$loglik - small$loglik), df, lower.tail = FALSE)
  }
  expect_digits(p_value(intercepts, apart), tail_of(intercepts, apart, 1) / 2, 8)
  expect_digits(p_value(intercepts, fit), mean(tail_of(intercepts, fit, 1:2)), 8)
  expect_digits(p_value(apart, fit), tail_of(apart, fit, 1), 8)
  expect_digits(test_parameter(apart, `sd_Days|Subject` = 0)$p.value, p_value(intercepts, apart), 4)
  expect_output(print(anova(update(fit, . ~ Days), fit)), "upper bound")
  expect_bad_input(test_parameter(fit, `sd_Days|Subject` = 0), "anova")
  expect_bad_input(anova(update(fit, . ~ Days + (1 | Days)), fit), "not nested")
  expect_digits(drop1(fit, test = "Chisq")$LRT[2], drop1(peer, test = "Chisq")$LRT[2], 4)

  restricted <- update(fit, reml = TRUE)
  expect_identical(anova(update(intercepts, reml = TRUE), restricted)$Df[2], 2L)
  expect_bad_input(anova(intercepts, restricted), "reml")
  expect_bad_input(anova(update(restricted, . ~ . - Days), restricted), "reml")
  expect_bad_input(drop1(restricted), "reml")
})

test_that("an exact fit is compared with an approximate one on the approximation", {
  small <- fit_mle(cbind(incidence, size - incidence) ~ (1 | herd), "binom", lme4::cbpp)
  large <- update(small, . ~ . + (1 | period))
  expect_digits(anova(small, large)$logLik[1], logLik(update(small, integration = "laplace")), 9)
})

test_that("a function of the spreads has a profile interval, and the bootstrap draws new groups", {
  # In a balanced design the ratio of the mean squares is a pivot, whose likelihood has one peak.
  batches <- fit_mle(Yield ~ (1 | Batch), "norm", lme4::Dyestuff)
  squares <- anova(lm(Yield ~ Batch, lme4::Dyestuff))[["Sum Sq"]]
  deviance <- function(ratio) {
    30 * log(squares[2] + squares[1] / (1 + 5 * ratio^2)) + 6 * log(1 + 5 * ratio^2)
  }
  ratio <- transform(batches, ratio = `sd_(Intercept)|Batch` / exp(`sd:(Intercept)`))
  expect_digits(deviance(confint(ratio)) - deviance(coef(ratio)), rep(qchisq(0.95, 1), 2), 5)
  boot <- withr::with_seed(1, bootstrap_mle(batches, 200))
  expect_digits(sqrt(vcov(boot)[1, 1]), sqrt(squares[1] / 180), 0.8)
  expect_true(all(is.finite(confint(boot))))
  expect_bad_input(bootstrap_mle(batches, type = "cases"), "independent")
})

test_that("tables leave out Wald's test of a spread, and emmeans uses the fixed part", {
  skip_if_not_installed("emmeans")
  table <- generics::tidy(fit, exponentiate = TRUE)
  expect_identical(is.na(table$p.value), c(FALSE, FALSE, FALSE, TRUE, TRUE, FALSE))
  expect_identical(table$estimate[4:6], unname(coef(fit)[4:6]))
  expect_identical(confint(fit, 5, level = 1 - 1e-9, method = "wald")[1], 0)
  means <- lapply(list(fit, peer), function(one) {
    as.data.frame(emmeans::emmeans(one, ~Days, at = list(Days = 7), lmer.df = "asymptotic"))[2:3]
  })
  expect_equal(means[[1]], means[[2]], tolerance = 1e-5, ignore_attr = TRUE)
})

test_that("the plot of effects shows each with its conditional interval", {
  segments <- drawn(plot(intercepts))$C_segments[[1]]
  effects <- as.data.frame(ranef(intercepts))
  expect_digits(segments[[1]], sort(effects$condval - qnorm(0.975) * effects$condsd), 8)
  expect_length(drawn(plot(fit, which = "diagnostics"))$C_plot_new, 3)
  serial <- fit_mle(Reaction ~ ar1(Days + 0 | Subject), "norm", sleep)
  expect_equal(drawn_lines(plot(serial))[[1]]$y, unname(unlist(ranef(serial)$Subject[1, ])))
})

test_that("a saved fit gives the same intervals and predictions", {
  path <- withr::local_tempfile()
  saveRDS(intercepts, path)
  expect_identical(confint(readRDS(path), 4), confint(intercepts, 4))
  damaged <- replace(intercepts, "effect_bases", list(list()))
  expect_bad_input(confint(damaged), "damaged")
})

test_that("a prediction interval under REML with no random term is lm's", {
  few <- cars[1:8, ]
  new <- data.frame(speed = 20)
  found <- predict(
    fit_mle(dist ~ speed, "norm", few, reml = TRUE), new, "response", interval = "prediction"
  )
  expect_digits(found, predict(lm(dist ~ speed, few), new, interval = "prediction"), 4)
})

test_that("step() and add1() keep the random terms", {
  stepped <- step(intercepts, trace = 0)
  expect_identical(coef(update(stepped)), coef(intercepts))
  wider <- update(intercepts, . ~ . + I(Days^2))
  expect_digits(add1(intercepts, ~ . + I(Days^2))$AIC, c(AIC(intercepts), AIC(wider)), 9)
  grown <- step(update(intercepts, . ~ . - Days), ~ . + Days, trace = 0)
  expect_digits(logLik(grown), logLik(intercepts), 9)
  expect_named(
    coef(fit_mle(terms(dist ~ speed), "norm", cars)), c("(Intercept)", "speed", "sd:(Intercept)")
  )
})

test_that("times that are a month apart are one step apart", {
  serial <- fit_mle(Reaction ~ ar1(Days + 0 | Subject), "norm", sleep)
  expect_equal(coef(update(serial, data = transform(sleep, Days = 7 + 30 * Days))), coef(serial))
  even <- update(serial, data = transform(sleep, Days = factor(2 * Days, 0:18)))
  expect_digits(coef(even)[[4]], sqrt(coef(serial)[[4]]), 6)
})

test_that("a spread of 0 leaves intervals for its square, and Wald tests of the rest", {
  flat <- fit_mle(Yield ~ (1 | Batch), "norm", lme4::Dyestuff2)
  expect_digits(confint(transform(flat, v = `sd_(Intercept)|Batch`^2)), confint(flat, 3)^2, 5)
  skip_if_not_installed("car")
  data <- cbind(lme4::Dyestuff2, x = sin(1:30))
  sloped <- fit_mle(Yield ~ x + (1 | Batch), "norm", data)
  expect_digits(car::Anova(sloped)$Chisq[1], anova(lm(Yield ~ x, data))$F[1] * 30 / 28, 6)
})

test_that("a new group's interval follows a prediction that is not monotone in its effect", {
  data <- withr::with_seed(1, {
    g <- gl(400, 10)
    data.frame(g, y = cut(rnorm(400, 0, 2)[g] + rlogis(4000), c(-Inf, -0.5, 0.5, Inf), 1:3))
  })
  fit <- fit_mle(y ~ (1 | g), "ordinal", data)
  limits <- predict(
    fit, data.frame(g = "new"), "probs", interval = "confidence", allow.new.levels = TRUE
  )[["2"]]
  effects <- seq(-1, 1, 0.001) * qnorm(0.975) * coef(fit)[[3]]
  chances <- plogis(coef(fit)[[2]] - effects) - plogis(coef(fit)[[1]] - effects)
  # The error in the cuts adds a little.
  expect_digits(limits[2:3], range(chances), 1)
  expect_true(limits[2] <= min(chances) && limits[3] >= max(chances))
})

test_that("a new group's distribution is not passed off as that at an effect of 0", {
  new <- data.frame(Days = 0, Subject = c("308", "new"))
  ask <- function(...) predict(intercepts, new, ..., allow.new.levels = TRUE)
  expect_bad_input(ask("quantile", probs = 0.95), "row 2.*re.form = NA")
  expect_bad_input(ask("survival", at = 300), "wider")
  expect_bad_input(ask("cdf", at = 300, interval = "confidence"), "wider")
  expect_bad_input(distribution_curve(intercepts, "hazard", 300, new), "wider")
  p <- coef(intercepts)
  expect_digits(ask("quantile", probs = 0.95, re.form = NA)[2], qnorm(0.95, p[1], exp(p[3])), 9)
  expect_digits(ask("response", interval = "prediction")[2, "fit"], p[1], 9)
  expect_digits(
    predict(intercepts, new[1, ], "cdf", at = 300, allow.new.levels = TRUE),
    pnorm(300, p[1] + ranef(intercepts)$Subject["308", 1], exp(p[3])), 8
  )
})
