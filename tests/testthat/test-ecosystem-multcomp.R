skip_if_not_installed("multcomp")
tested <- function(fit, ...) {
  found <- multcomp::glht(fit, ...)
  c(coef(found), vcov(found))
}
tukey <- multcomp::mcp(race = "Tukey")
births <- awkward_births()

test_that("glht() gives a glm()'s contrasts", {
  pairs <- glm_pairs()
  expect_pairs_agree(pairs, function(fit) suppressWarnings(tested(fit, tukey)))
  expect_pairs_agree(pairs, function(fit) c(tested(fit), tested(fit, "2 * race2 = 1")))
  skip_if_not_installed("sandwich")
  expect_pairs_agree(pairs[1], function(fit) tested(fit, tukey, vcov. = sandwich::sandwich))
})

test_that("further predictors do not get in the way, and can be tested", {
  fit <- fit_mle(bwt ~ race, "norm", births, list(sd = ~race))
  groups <- split(births$bwt, births$race)
  variances <- vapply(groups, function(x) mean((x - mean(x))^2), 0)
  weights <- rbind(c(-1, 1, 0), c(-1, 0, 1), c(0, -1, 1))
  expect_digits(tested(fit, tukey), c(
    weights %*% vapply(groups, mean, 0), weights %*% (variances / lengths(groups) * t(weights))
  ), 7)
  spreads <- c(log(variances[2] / variances[1]) / 2, sum(0.5 / lengths(groups)[1:2]))
  expect_digits(tested(fit, "`sd:race2` = 0"), spreads, 7)
  expect_digits(tested(fit, rbind(c(0, 0, 0, 0, 1, 0))), spreads, 7)
})

test_that("aliased and boundary coefficients are left out", {
  cars <- transform(mtcars, race = factor(gear))
  expected <- tested(glm(carb ~ race + wt, poisson, cars, epsilon = 1e-13), tukey)
  fit <- fit_mle(carb ~ race + wt + I(2 * wt), "nbinom", cars)
  expect_warning(found <- tested(fit, tukey), "not estimable")
  expect_digits(found, expected, 6)
  expect_error(tested(fit, rbind(c(0, 0, 0, 0, 0, 1))), "not estimable")
})

test_that("a mixed model has lme4's contrasts", {
  skip_if_not_installed("lme4")
  data <- transform(subjects(), race = factor(age))
  formula <- distance ~ race + (1 | Subject)
  pair <- list(fit_mle(formula, "norm", data), lme4::lmer(formula, data, REML = FALSE))
  expect_pairs_agree(list(pair), function(fit) tested(fit, tukey), 4)
})

test_that("one level's coefficients do not stand for a categorical response", {
  expect_bad_input(tested(fit_mle(factor(ftv > 0):factor(ui) ~ race, "categorical", births), tukey))
})
