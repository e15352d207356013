skip_if_not_installed("survival")

test_that("every predictor loses the same rows to NA, and the printout counts them", {
  fit <- fit_mle(Ozone ~ Temp, "gamma", airquality, list(shape = ~Solar.R))
  expect_equal(coef(fit), coef(update(fit, data = na.omit(airquality))))
  expect_output(print(fit), "42 rows left out for NA")
  expect_length(fitted(update(fit, na.action = na.exclude)), 153)
  expect_bad_input(update(fit, na.action = na.fail), "missing values")
  expect_bad_input(update(fit, na.action = na.pass), "Ozone")
})

test_that("bad input names its cause, and its row in the data", {
  data <- transform(
    cars,
    dist = replace(dist, c(3, 17), c(NA, -1)), id = as.character(1:50), one = "a"
  )
  expect_bad_input(fit_mle(dist ~ speed, "gamma", data), "dist\\[17\\] is -1")
  expect_bad_input(fit_mle(dist ~ log(speed - 4), "norm", data), "log\\(speed - 4\\).*is -Inf")
  expect_bad_input(fit_mle(dist ~ sped, "norm", data), "sped")
  expect_bad_input(fit_mle(dist ~ one, "norm", data), "`one` has only one level")
  expect_bad_input(
    fit_mle(dist ~ id * factor(speed) * factor(dist), "norm", data), "limit is 2,000"
  )
  expect_bad_input(fit_mle(~speed, "norm", data), "no response")
  expect_bad_input(fit_mle(dist ~ speed | speed, "zipois", cars), "parameters")
  expect_bad_input(fit_mle(dist ~ speed, "unif", data), "no regression")
  expect_bad_input(fit_mle(dist ~ speed, "norm", data, list(scale = ~speed)), "`sd`")
  expect_bad_input(fit_mle(dist ~ speed, "pois", cars, penalty = "firth"), "bernoulli")
  expect_bad_input(fit_mle(dist ~ speed, "norm", data, subset = speed > 99), "no rows")
  expect_bad_input(fit_mle(cbind(speed, -dist) ~ 1, "binom", cars), "whole numbers")
})

test_that("terms that would silently mean something else are refused", {
  expect_bad_input(fit_mle(mpg ~ wt + mpg, "norm", mtcars), "also a predictor")
  expect_bad_input(fit_mle(mpg ~ wt, "norm", mtcars, list(sd = ~mpg)), "also a predictor")
  expect_bad_input(fit_mle(mpg ~ wt | cyl, "norm", mtcars), "random effects")
  expect_bad_input(fit_mle(mpg ~ wt + survival::cluster(cyl), "norm", mtcars), "vcovCL")
  expect_bad_input(fit_mle("mpg ~ wt", "norm", mtcars), "as.formula")
})

test_that("the forms that glm() takes give its fit", {
  shares <- fit_mle(
    ncases / (ncases + ncontrols) ~ agegp, "binom", esoph,
    weights = ncases + ncontrols
  )
  expect_equal(logLik(shares), logLik(glm(cbind(ncases, ncontrols) ~ agegp, binomial, esoph)))
  piped <- cars |> fit_mle(formula = dist ~ speed, family = "norm")
  expect_digits(coef(piped)[1:2], coef(lm(dist ~ speed, cars)), 11)
})

test_that("each formula finds its variables where it was written", {
  knot <- 5
  spread <- local(~ I(speed > knot), list2env(list(knot = 15)))
  fit <- fit_mle(dist ~ 1 + I(speed > 15), "norm", cars, parameters = list(sd = spread))
  by_group <- split(cars$dist, cars$speed > 15)
  expect_digits(logLik(fit), sum(sapply(by_group, function(y) logLik(lm(y ~ 1)))), 10)
  expect_bad_input(update(fit, . ~ I(speed > knot)), "`knot` means different things")
})
