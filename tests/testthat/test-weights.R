survey <- withr::with_seed(1, transform(
  data.frame(x = rnorm(120), g = gl(3, 40), w = runif(120, 20, 200)),
  y = rbinom(120, 1, plogis(x)), spend = rgamma(120, 2, exp(-x / 2))
))

sampled <- function(formula, family, ...) {
  fit_mle(formula, family, survey, weights = survey$w, weight_type = "sampling", ...)
}

# The estimates, and their covariances by the model and by the sandwich, in plain R.
plain_survey <- function(formula, offset = numeric(120)) {
  x <- model.matrix(formula, survey)
  found <- glm.fit(
    x, survey$y, survey$w, offset = offset, family = quasibinomial(),
    control = list(epsilon = 1e-14)
  )
  p <- found$fitted.values
  naive <- solve(crossprod(x * sqrt(survey$w * p * (1 - p))))
  list(
    coef = found$coefficients, deviance = found$deviance, naive = naive,
    sandwich = naive %*% crossprod(x * survey$w * (survey$y - p)) %*% naive
  )
}

test_that("weights that are not whole must say what they are, wherever they enter", {
  path <- withr::local_tempfile(fileext = ".csv")
  utils::write.csv(survey, path, row.names = FALSE)
  calls <- alist(
    fit_mle(survey$spend, "gamma", survey$w), fit_mle(y ~ x, "bernoulli", survey, weights = w),
    sufficient_stats(survey$spend, "gamma", survey$w),
    rank_families(survey$spend, weights = survey$w),
    fit_groups(survey, "spend", "g", "gamma", "w"), fit_mle(from_file(path, "spend"), "gamma", "w"),
    fit_mle(from_file(path, "spend"), "weibull", "w"),
    fit_mle(y ~ x, "bernoulli", from_file(path), weights = w)
  )
  for (call in calls) {
    expect_bad_input(eval(call), "weights\\[1\\] is.*weight_type")
    call$weight_type <- "frequency"
    expect_type(eval(call), "list")
  }
  expect_bad_input(fit_mle(precip, "norm", weight_type = "sampling"), "without `weights`")
  expect_bad_input(rank_families(survey$spend, weights = survey$w, weight_type = "sampling"), "AIC")
})

test_that("lm()'s precision weights are written as the refusal says", {
  refusal <- tryCatch(fit_mle(spend ~ x, "norm", survey, weights = w), error = conditionMessage)
  parameters <- eval(str2lang(sub(".*parameters = (.*)\\.$", "\\1", refusal)))
  fit <- fit_mle(spend ~ x, "norm", survey, parameters)
  line <- lm(spend ~ x, survey, weights = w)
  expect_digits(c(coef(fit)[1:2], logLik(fit)), c(coef(line), logLik(line)), 9)
  expect_digits(
    predict(fit, survey[1:3, ], "response", interval = "prediction"),
    predict(line, survey[1:3, ], interval = "prediction", weights = survey$w[1:3]), 7
  )
})

test_that("sampling weights give sandwich errors, and count rows", {
  fit <- sampled(y ~ x + g, "bernoulli")
  plain <- plain_survey(~ x + g)
  expect_digits(c(coef(fit), vcov(fit)), c(plain$coef, plain$sandwich), 7)
  expect_identical(nobs(fit), 120)
  expect_digits(weights(fit), survey$w, 14)
  x <- model.matrix(~ x + g, survey)[1:2, ]
  expect_digits(
    predict(fit, survey[1:2, ], se.fit = TRUE)$se.fit, sqrt(diag(x %*% plain$sandwich %*% t(x))), 7
  )
  expect_digits(
    vcov(transform(fit, gap = g2 - g3)), sum(plain$sandwich[3:4, 3:4] * c(1, -1, -1, 1)), 6
  )
  mean <- weighted.mean(survey$x, survey$w)
  one <- fit_mle(survey$x, "norm", survey$w, weight_type = "sampling")
  expect_digits(vcov(one)[1], sum((survey$w * (survey$x - mean))^2) / sum(survey$w)^2, 9)
  expect_digits(vcov(quantile(one, 0.5)), vcov(one)[1], 7)
  expect_digits(confint(quantile(one, 0.5)), confint(one, 1), 7)
  expect_output(print(fit), "sampling weights.*adjusted profile")
  skip_if_not_installed("sandwich")
  expect_digits(sandwich::sandwich(fit), plain$sandwich, 7)
  expect_digits(sandwich::sandwich(one), vcov(one), 7)
})

test_that("intervals and tests have Rao and Scott's corrections", {
  fit <- sampled(y ~ x + g, "bernoulli")
  plain <- plain_survey(~ x + g)
  adjusted <- function(slope) {
    (plain_survey(
      ~g, slope * survey$x
    )$deviance - plain$deviance) * plain$naive[2, 2] / plain$sandwich[2, 2]
  }
  expect_digits(vapply(confint(fit, "x"), adjusted, 0), rep(qchisq(0.95, 1), 2), 7)
  expect_digits(test_parameter(fit, x = 0.5)$statistic, adjusted(0.5), 7)
  expect_digits(-2 * log(likelihood_curve(fit, "x", 0.5)$relative), adjusted(0.5), 7)

  effects <- eigen(solve(plain$naive[3:4, 3:4], plain$sandwich[3:4, 3:4]))$values
  deviance <- plain_survey(~x)$deviance - plain$deviance
  p <- pchisq(
    deviance * sum(effects) / sum(effects^2), sum(effects)^2 / sum(effects^2), lower.tail = FALSE
  )
  found <- c(
    test_parameter(fit, g2 = 0, g3 = 0)$p.value, drop1(fit, test = "Chisq")["g", "Pr(>Chi)"],
    anova(sampled(y ~ x, "bernoulli"), fit)[2, "Pr(>Chi)"]
  )
  expect_digits(found, rep(p, 3), 7)
})

test_that("only the ratios of sampling weights matter", {
  fits <- lapply(c(1e-9, 1e9), function(size) {
    fit_mle(survey$spend, "weibull", survey$w * size, weight_type = "sampling")
  })
  expect_digits(confint(fits[[1]]), confint(fits[[2]]), 8)
  spread <- withr::with_seed(1, vcov(bootstrap_mle(fits[[1]], 1000)))
  expect_digits(sqrt(diag(spread)), fits[[1]]$std_error, 0.8)
  # With no events there are no scores, and the effective sample size sets the limit.
  none <- fit_mle(numeric(120), "bernoulli", survey$w, weight_type = "sampling")
  size <- sum(survey$w)^2 / sum(survey$w^2)
  expect_digits(confint(none), c(0, -expm1(-qchisq(0.95, 1) / 2 / size)), 8)
})

test_that("what needs a true likelihood refuses sampling weights", {
  fit <- sampled(spend ~ x, "gamma")
  calls <- alist(
    AIC(fit), logLik(fit), step(fit), anova(fit), information(fit), goodness_of_fit(fit),
    bayes_posterior(fit), likelihood_grid(fit), confint(fit, method = "rstar"),
    bootstrap_mle(fit, type = "parametric"), sampling_study(fit)
  )
  for (call in calls) expect_bad_input(eval(call), "sampling")
  expect_bad_input(anova(fit, fit_mle(spend ~ 1, "gamma", survey)), "same data")
})
