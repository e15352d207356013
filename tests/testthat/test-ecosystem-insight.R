skip_if_not_installed("insight")

test_that("insight finds in a fit what it finds in a glm()", {
  pairs <- glm_pairs()
  for (pair in pairs) {
    for (name in c("find_variables", "find_terms", "find_weights", "find_offset", "get_response")) {
      tool <- getExportedValue("insight", name)
      expect_equal(tool(pair[[1]]), tool(pair[[2]]), ignore_attr = TRUE)
    }
    flags <- lapply(pair, function(fit) names(Filter(isTRUE, insight::model_info(fit))))
    expect_identical(flags[[1]], flags[[2]])
  }
  expect_pairs_agree(pairs, function(fit) {
    list(
      insight::get_varcov(fit, vcov = "HC0"), insight::get_statistic(fit)$Statistic,
      insight::get_weights(fit), insight::get_data(fit)$lwt, insight::get_deviance(fit)
    )
  })
  expect_pairs_agree(pairs[-1], function(fit) as.data.frame(insight::get_predicted(fit, ci = 0.9)))
})

test_that("every predictor and random term is found", {
  fit <- fit_mle(distance ~ age + (1 | Subject), "norm", subjects(), list(sd = ~Sex))
  expect_identical(
    insight::find_predictors(fit, effects = "all"),
    list(conditional = "age", random = "Subject", dispersion = "Sex")
  )
  expect_true(insight::model_info(fit)$is_mixed)
  expect_identical(colnames(insight::get_varcov(fit, "conditional")), c("(Intercept)", "age"))
  grid <- insight::get_datagrid(fit, "age = c(8, 10)")
  expect_digits(insight::get_predicted(fit, grid), cbind(1, c(8, 10)) %*% fixef(fit), 10)
})

test_that("a Normal fit's sigma is its own, and no deviance is made up", {
  fit <- fit_mle(dist ~ speed, "norm", cars)
  expect_digits(insight::get_sigma(fit), sqrt(mean(residuals(lm(dist ~ speed, cars))^2)), 8)
  expect_null(insight::get_deviance(fit))
})

test_that("data that have changed since the fit are not passed on", {
  data <- cars
  plain <- fit_mle(dist ~ speed, "norm", data)
  logged <- fit_mle(dist ~ log(speed), "norm", data)
  data$speed <- rev(data$speed)
  expect_identical(insight::get_data(plain)$speed, cars$speed)
  expect_bad_input(insight::get_data(logged), "have changed")
})

test_that("the default residuals are a glm()'s", {
  expect_pairs_agree(glm_pairs(), function(fit) as.vector(insight::get_residuals(fit)))
})
