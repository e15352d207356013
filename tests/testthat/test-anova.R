test_that("tables of terms are glm()'s", {
  formula <- case ~ education + spontaneous * induced + age
  fit <- fit_mle(formula, "bernoulli", infert)
  reference <- glm(formula, binomial, infert)
  expect_digits(anova(fit)[-1, "Pr(>Chi)"], anova(reference, test = "Chisq")[-1, "Pr(>Chi)"], 6)
  columns <- c("Df", "AIC", "LRT", "Pr(>Chi)")
  expect_equal(
    as.matrix(drop1(fit, test = "Chisq")), as.matrix(drop1(reference, test = "Chisq")[columns]),
    tolerance = 1e-6
  )
  expect_equal(coef(step(fit, trace = 0)), coef(step(reference, trace = 0)), tolerance = 1e-6)
  forward <- function(fit) step(update(fit, . ~ 1), ~ spontaneous + induced + age, trace = 0)
  expect_equal(coef(forward(fit)), coef(forward(reference)), tolerance = 1e-6)
})

test_that("drop1() keeps the rows that the full model used", {
  fit <- fit_mle(Ozone ~ Temp + Solar.R, "lnorm", airquality)
  smaller <- lm(log(Ozone) ~ Temp, na.omit(airquality))
  expect_digits(
    drop1(fit, test = "LRT")["Solar.R", "LRT"],
    2 * (logLik(update(smaller, . ~ . + Solar.R)) - logLik(smaller)), 9
  )
  expect_bad_input(anova(update(fit, . ~ Temp), fit), "same data")
})

test_that("a null on the boundary has a mixture of chi-squared laws", {
  small <- fit_mle(carb * gear ~ 1, "pois", mtcars)
  for (formula in list(. ~ ., . ~ am)) {
    table <- anova(small, update(small, formula, family = "nbinom"))
    tails <- pchisq(table$LRT[2], table$Df[2] - 0:1, lower.tail = FALSE)
    expect_digits(table[2, "Pr(>Chi)"], mean(tails), 12)
  }
  expect_identical(
    anova(fit_mle(mtcars$gear, "pois"), fit_mle(mtcars$gear, "zipois"))[2, "Pr(>Chi)"], 1
  )
  inside <- anova(fit_mle(rivers, "exp"), fit_mle(rivers, "weibull"))
  expect_digits(inside[2, "Pr(>Chi)"], pchisq(inside$LRT[2], 1, lower.tail = FALSE), 12)
})

test_that("fits that cannot be compared are refused", {
  expect_bad_input(anova(fit_mle(rivers, "exp"), fit_mle(rivers, "lnorm")), "not nested")
  expect_bad_input(anova(fit_mle(rivers, "exp"), fit_mle(rivers + 1, "gamma")), "same data")
  small <- fit_mle(mpg ~ wt, "norm", mtcars)
  expect_bad_input(anova(small, update(small, . ~ . + qsec + offset(hp / -30))), "not nested")
  expect_bad_input(anova(fit_mle(rivers, "exp")), "second fit")
})

test_that("nesting is checked in every predictor and every fixed value", {
  not_nested <- function(...) expect_bad_input(anova(...), "not nested")
  full <- fit_mle(mpg ~ wt + qsec + hp, "norm", mtcars)
  not_nested(fit_mle(mpg ~ wt, "norm", mtcars, parameters = list(sd = ~hp)), full)
  not_nested(fit_mle(mpg ~ disp, "norm", mtcars[32:1, ]), full)
  not_nested(fit_mle(mtcars$mpg, "norm"), fit_mle(mpg ~ 0 + wt + qsec + hp, "norm", mtcars))
  not_nested(
    fit_mle(precip, "t", fixed = list(df = 3, location = 20)),
    fit_mle(precip, "t", fixed = list(df = 30))
  )
  not_nested(
    fit_mle(mpg ~ 1, "exp", mtcars), fit_mle(mpg ~ wt, "gamma", mtcars, fixed = list(shape = 5))
  )
  expect_bad_input(
    anova(fit_mle(c(1, 2, 3, 10), "exp"), fit_mle(c(3.9, 4, 4.1, 4), "gamma")), "same data"
  )

  expected <- 2 * (logLik(lm(mpg ~ wt + qsec + hp, mtcars)) - logLik(lm(mpg ~ wt, mtcars)))
  expect_digits(anova(fit_mle(mpg ~ wt, "norm", mtcars[32:1, ]), full)$LRT[2], expected, 9)
  expect_identical(anova(fit_mle(sort(mtcars$mpg), "norm"), full)$Df[2], 3L)
  counts <- fit_mle(0:3, "pois", weights = c(4, 1, 1, 2))
  expect_identical(anova(counts, fit_mle(rep(3:0, c(2, 1, 1, 4)), "nbinom"))$Df[2], 1L)
  held <- fit_mle(precip, "norm", fixed = list(mean = 30))
  expect_identical(anova(held, fit_mle(precip, "t", fixed = list(location = 30)))$Df[2], 1L)
})

test_that("nesting is seen however the rows are held, and the terms are written", {
  p_value <- function(small, large) anova(small, large)[2, "Pr(>Chi)"]
  of_glm <- function(small, large, data) {
    anova(glm(small, poisson, data), glm(large, poisson, data), test = "Chisq")[2, "Pr(>Chi)"]
  }
  rows <- withr::with_seed(1, data.frame(
    y = rpois(21000, 1), x = round(runif(21000), 3), g = sample(letters[1:3], 21000, TRUE)
  ))
  path <- withr::local_tempfile(fileext = ".csv")
  write.csv(rows, path, row.names = FALSE)
  in_file <- function(formula) fit_mle(formula, "pois", from_file(path))
  for (small in c(y ~ I(g == "a"), y ~ offset(x / 100))) {
    expect_digits(p_value(in_file(small), in_file(y ~ x + g)), of_glm(small, y ~ x + g, rows), 5)
  }
  expect_bad_input(anova(in_file(y ~ I(x^2)), in_file(y ~ x + g)), "not nested")
  expect_bad_input(anova(in_file(y ~ x), in_file(y ~ g)), "not nested")

  counted <- transform(warpbreaks, times = rep(0:2, 18))
  repeated <- counted[rep(1:54, counted$times), ]
  small <- fit_mle(breaks ~ wool, "pois", counted, weights = times)
  expect_digits(
    p_value(small, fit_mle(breaks ~ wool + tension, "pois", repeated)),
    of_glm(breaks ~ wool, breaks ~ wool + tension, repeated), 5
  )

  line <- fit_mle(dist ~ speed, "norm", cars)
  expect_digits(
    p_value(line, fit_mle(dist ~ I(1.7e12 + speed) + I(speed^2), "norm", cars)),
    pchisq(50 * log(deviance(lm(dist ~ speed, cars)) / deviance(lm(dist ~ poly(speed, 2), cars))),
      1, lower.tail = FALSE), 6
  )
  slope <- fit_mle(dist ~ 0 + speed, "norm", cars)
  expect_equal(anova(fit_mle(cars$dist, "norm", fixed = list(mean = 0)), slope)$Df[2], 1)
  expect_bad_input(anova(fit_mle(cars$dist, "norm", fixed = list(mean = 9)), slope), "not nested")
})

test_that("sufficient statistics must be of the other fit's data", {
  line <- fit_mle(dist ~ speed, "norm", cars)
  expect_digits(
    anova(fit_mle(sufficient_stats(cars$dist, "norm")), line)$LRT[2],
    -50 * log(1 - cor(cars$dist, cars$speed)^2), 10
  )
  expect_bad_input(anova(fit_mle(sufficient_stats(cars$dist * 1.1, "norm")), line), "same data")
})

test_that("a term with a fixed coefficient stays in every model, as an offset does", {
  fit <- fit_mle(breaks ~ tension + wool, "pois", warpbreaks, fixed = list(woolB = -0.5))
  peer <- glm(breaks ~ tension + offset(-0.5 * (wool == "B")), poisson, warpbreaks)
  expect_identical(row.names(drop1(fit)), c("<none>", "tension"))
  expect_digits(drop1(fit)$AIC, drop1(peer)$AIC, 8)
  expect_identical(row.names(anova(fit)), c("NULL", "tension"))
  expect_digits(anova(fit)$LRT[2], anova(peer)$Deviance[2], 7)
  expect_output(print(drop1(fit, "wool")), "keeps wool in every model")
  expect_equal(coef(step(fit, trace = 0)), coef(peer), tolerance = 1e-7)
  expect_equal(fixef(fit), coef(peer), tolerance = 1e-7)
  only <- fit_mle(dist ~ speed, "norm", cars, fixed = list(speed = 3))
  expect_identical(c(nrow(drop1(only, test = "F")), nrow(anova(only))), c(1L, 1L))

  # Only at 0 is the model without the term a case of the fit.
  expect_identical(
    row.names(drop1(update(fit, fixed = list(tensionM = 1)))), c("<none>", "wool")
  )
  merged <- glm(breaks ~ I(tension == "H") + wool, poisson, warpbreaks)
  expect_digits(
    drop1(update(fit, fixed = list(tensionM = 0)), test = "Chisq")$LRT[-1],
    drop1(merged, test = "Chisq")$LRT[-1], 7
  )
})

test_that("test = \"F\" gives lm()'s tests, and the default says that it is approximate", {
  formula <- mpg ~ wt + factor(cyl) + hp + qsec
  fit <- fit_mle(formula, "norm", mtcars)
  peer <- lm(formula, mtcars)
  same <- function(ours, theirs) expect_digits(na.omit(ours[["Pr(>F)"]]), c(na.omit(theirs)), 6)
  same(drop1(fit, test = "F"), drop1(peer, test = "F")[["Pr(>F)"]])
  same(anova(fit, test = "F"), anova(peer)[["Pr(>F)"]])
  for (order in list(1:3, 3:1)) {
    chain <- function(model) list(update(model, . ~ wt), update(model, . ~ wt + hp), model)[order]
    same(do.call(anova, c(chain(fit), test = "F")), do.call(anova, chain(peer))[["Pr(>F)"]])
  }
  logs <- drop1(update(peer, log(.) ~ .), test = "F")
  expect_digits(drop1(update(fit, family = "lnorm"), test = "F")$F[-1], logs[-1, "F value"], 6)
  table <- drop1(fit, test = "Chisq")
  expect_digits(table["hp", "Pr(>Chi)"], test_parameter(fit, hp = 0)$p.value, 7)
  expect_output(print(table), "chi-squared approximation's. test = \"F\"")
  expect_bad_input(anova(update(fit, family = "gamma"), test = "F"), "Chisq")
  expect_bad_input(drop1(update(fit, parameters = list(sd = ~wt)), test = "F"), "Chisq")
  skip_if_not_installed("generics")
  expect_digits(generics::tidy(anova(fit, test = "F"))$statistic[-1], anova(peer)[1:4, 4], 6)
})
