skip_if_not_installed("generics")
tidy <- generics::tidy

size <- length(precip)
centre <- mean(precip)
spread <- sqrt(mean((precip - centre)^2))
rain <- fit_mle(precip, "norm")

test_that("a fit, its summary and its quantiles are tables with profile limits", {
  # The profile deviance of a Normal mean is n log(1 + (difference / spread)^2).
  margin <- spread * sqrt(expm1(qchisq(0.9, 1) / size))
  expected <- c(centre, spread / sqrt(size), centre - margin, centre + margin)
  median <- quantile(rain, 0.5)
  for (table in list(
    as.data.frame(rain, level = 0.9), as.data.frame(summary(rain, level = 0.9)),
    as.data.frame(median, level = 0.9)
  )) {
    expect_named(table, c("term", "estimate", "std_error", "lower", "upper", "method"))
    expect_digits(table[1, 2:5], expected, 6)
  }
  for (table in list(tidy(median, TRUE, 0.9), tidy(summary(rain, level = 0.9), TRUE))) {
    expect_named(table, c("term", "estimate", "std.error", "conf.low", "conf.high"))
    expect_digits(table[1, 2:5], expected, 6)
  }
  wald <- as.data.frame(rain, method = "wald", row.names = c("a", "b"))
  expect_digits(wald["a", "upper"], centre + qnorm(0.975) * spread / sqrt(size), 8)
  expect_identical(data.frame(site = "x", rain)$term, c("mean", "sd"))
})

test_that("an aliased coefficient keeps its row", {
  table <- as.data.frame(fit_mle(dist ~ speed + I(2 * speed), "norm", cars))
  expect_equal(table$estimate[1:3], unname(coef(lm(dist ~ speed + I(2 * speed), cars))))
  expect_identical(is.na(table$lower), c(FALSE, FALSE, TRUE, FALSE))
})

test_that("a posterior and a bootstrap give their own errors and limits", {
  post <- bayes_posterior(bernoulli_mle(3, 10))
  expected <- c(1 / 3, sqrt(32 / 144 / 13), qbeta(c(0.1, 0.9), 4, 8))
  expect_digits(tidy(post, conf.int = TRUE, conf.level = 0.8)[2:5], expected, 6)
  boot <- withr::with_seed(1, bootstrap_mle(rain, 199))
  means <- boot$estimates[, "mean"]
  expected <- c(sd(means), mean(means) - centre, sort(means)[c(5, 195)])
  table <- as.data.frame(boot, method = "percentile")
  expect_digits(table[1, c("std_error", "bias", "lower", "upper")], expected, 9)
  expect_digits(tidy(boot, TRUE, conf.method = "percentile")[1, 3:6], expected, 9)
})

test_that("tests have broom's names, and each model its own label", {
  statistic <- size * log1p((centre - 30)^2 / spread^2)
  expected <- c(statistic, pchisq(statistic, 1, lower.tail = FALSE))
  test <- test_parameter(rain, mean = 30)
  expect_digits(tidy(test)[c("statistic", "p.value")], expected, 8)
  expect_digits(as.data.frame(test)[c("statistic", "p_value")], expected, 8)
  table <- tidy(anova(fit_mle(precip, "norm", fixed = list(mean = 30)), rain))
  expect_digits(table[2, c("statistic", "p.value")], expected, 8)
  expect_identical(grepl("mean = 30", table$term), c(TRUE, FALSE))
})

test_that("groups have a row for each parameter, whatever their column is called", {
  chicks <- data.frame(weight = chickwts$weight, n = chickwts$feed)
  table <- tidy(fit_groups(chicks, "weight", "n", "norm"))
  expect_identical(table[[1]], rep(sort(unique(chicks$n)), each = 2))
  expect_digits(table$estimate[table$term == "mean"], tapply(chicks$weight, chicks$n, mean), 12)
  expect_bad_input(tidy(fit_groups(chicks, "weight", "n", "norm")[1:3]), "lost rows or columns")
})

test_that("the other results are tidy too", {
  expect_digits(tidy(sufficient_stats(precip, "norm"))$value, c(size, centre, spread^2), 12)
  expect_digits(tidy(rank_families(precip, "norm"))$logLik, logLik(lm(precip ~ 1)), 10)
  curve <- likelihood_curve(bernoulli_mle(3, 10), at = 0.5)
  expect_digits(tidy(curve)$logLik, 10 * log(0.5), 12)
  expect_digits(tidy(enumerate_samples(1, 0.3))$probability, c(0.7, 0.3), 12)
  study <- tidy(sampling_study(n = c(10, 20), methods = c("wald", "score")))
  expect_digits(study$variance, 0.09 / c(10, 10, 20, 20), 10)
  expect_identical(study$method, rep(c("wald", "score"), 2))
})

test_that("random effects and their spreads are lme4's", {
  skip_if_not_installed("lme4")
  model <- Reaction ~ Days + (1 | Subject)
  fit <- fit_mle(model, "norm", lme4::sleepstudy)
  peer <- lme4::lmer(model, lme4::sleepstudy, REML = FALSE)
  effects <- as.data.frame(lme4::ranef(peer))
  expect_digits(tidy(ranef(fit), TRUE)$conf.low, effects$condval - 1.959964 * effects$condsd, 4)
  expect_digits(tidy(VarCorr(fit))$estimate, as.data.frame(lme4::VarCorr(peer))$sdcor, 5)
})

test_that("a missing interval has a reason, and no argument is ignored", {
  quartile <- quantile(fit_mle(precip, "unif"), 0.25)
  expect_warning(table <- as.data.frame(quartile), "no exact interval", class = "fisherlik_warning")
  expect_identical(table$lower, NA_real_)
  expect_bad_input(tidy(quartile, conf.int = TRUE), "no exact interval")
  expect_bad_input(tidy(quartile, conf.level = 0.9), "conf.int = TRUE")
  expect_bad_input(tidy(summary(rain), TRUE, 0.5), "summary's own")
  expect_bad_input(tidy(enumerate_samples(), conf.int = TRUE), "no intervals")
  expect_bad_input(as.data.frame(rain, levle = 0.9), "levle")
  expect_bad_input(as.data.frame(rain, row.names = "a"), "`row.names`")
})
