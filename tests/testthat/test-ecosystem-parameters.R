skip_if_not_installed("parameters")
pairs <- glm_pairs()
table_of <- function(fit, ...) {
  as.data.frame(parameters::model_parameters(fit, ...))[c("Coefficient", "SE", "CI_low", "p")]
}

test_that("model_parameters() gives a glm()'s table", {
  expect_pairs_agree(pairs, function(fit) {
    table_of(fit, ci = 0.9, ci_method = "wald", exponentiate = TRUE, p_adjust = "holm")
  })
  expect_pairs_agree(pairs[2], function(fit) table_of(fit)$CI_low, 3)
  skip_if_not_installed("sandwich")
  expect_digits(
    table_of(pairs[[3]][[1]], vcov = "HC1")$CI_low,
    coef(pairs[[3]][[2]]) - qnorm(0.975) * sqrt(diag(sandwich::vcovHC(pairs[[3]][[2]], "HC1"))), 6
  )
})

test_that("further predictors and a sample's parameters have their own errors", {
  fit <- fit_mle(dist ~ speed, "norm", cars)
  errors <- sqrt(diag(vcov(lm(dist ~ speed, cars))) * 48 / 50)
  expect_digits(table_of(fit)$SE, c(errors, 1 / sqrt(100)), 8)
  expect_digits(table_of(fit, component = "conditional")$SE, errors, 8)
  rate <- parameters::model_parameters(fit_mle(rivers, "exp"))
  expect_digits(rate$z, sqrt(length(rivers)), 8)
})

test_that("the spreads of random effects are not exponentiated", {
  skip_if_not_installed("lme4")
  formula <- cbind(incidence, size - incidence) ~ period + (1 | herd)
  fit <- fit_mle(formula, "binom", lme4::cbpp)
  peer <- lme4::glmer(formula, lme4::cbpp, binomial, nAGQ = 15)
  odds <- exp(lme4::fixef(peer))
  found <- table_of(fit, exponentiate = TRUE)
  expect_digits(found$Coefficient, c(odds, lme4::getME(peer, "theta")), 3)
  expect_digits(found$SE[1:4], odds * sqrt(diag(as.matrix(vcov(peer)))), 3)
  expect_identical(nrow(table_of(fit, effects = "fixed")), 4L)
})

test_that("what model_parameters() cannot do is refused", {
  fit <- pairs[[1]][[1]]
  expect_bad_input(table_of(fit, standardize = "refit"), "`standardize`")
  expect_bad_input(parameters::standardize_parameters(fit), "`standardize`")
  expect_bad_input(table_of(fit, group_level = TRUE), "ranef")
  expect_bad_input(table_of(fit, bootstrap = TRUE), "`bootstrap`")
  expect_bad_input(table_of(fit, ci_method = "kenward"), "`ci_method`")
  expect_bad_input(table_of(fit, ci_method = "profile", vcov = "HC1"), "wald")
})

test_that("modelsummary prints a glm()'s column", {
  skip_if_not_installed("modelsummary")
  shown <- c("nobs", "aic", "bic", "logLik", "rmse")
  for (vcov in list(NULL, ~years)) {
    table <- modelsummary::modelsummary(
      unname(pairs$exposed), "data.frame", statistic = c("std.error", "p.value"), vcov = vcov,
      gof_map = shown
    )
    expect_identical(table[["(1)"]], table[["(2)"]])
  }
  logged <- list(fit_mle(log(dist) ~ speed, "norm", cars), lm(log(dist) ~ speed, cars))
  expect_pairs_agree(list(logged), function(fit) modelsummary::get_gof(fit)[c("aic", "bic")], 8)
})

test_that("a further predictor is labelled with its own link", {
  fit <- fit_mle(breaks ~ wool, "nbinom", warpbreaks)
  table <- parameters::model_parameters(fit, exponentiate = TRUE)
  printed <- suppressMessages(capture.output(table))
  expect_false(any(grepl("IRR", printed)))
  expect_match(printed, "size, log link", all = FALSE)
  skip_if_not_installed("modelsummary")
  fit <- fit_mle(dist ~ speed, "norm", cars)
  table <- modelsummary::modelsummary(fit, "data.frame", vcov = "HC0", fmt = 5)
  shown <- table[table$term == "(Intercept) [sd, log link]", "(1)"]
  squares <- residuals(lm(dist ~ speed, cars))^2
  expect_digits(
    as.numeric(gsub("[()]", "", shown)),
    c(log(mean(squares)) / 2, sqrt(sum((squares / mean(squares) - 1)^2)) / 100), 4
  )
})
