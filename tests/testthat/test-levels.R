housing <- if (requireNamespace("MASS", quietly = TRUE)) MASS::housing

test_that("an ordinal regression agrees with polr under each link", {
  skip_if_not_installed("MASS")
  for (link in c("logit", "probit", "cloglog")) {
    peer <- MASS::polr(
      Sat ~ Infl + Type, housing, Freq,
      method = sub("logit", "logistic", link), Hess = TRUE, control = list(reltol = 1e-15)
    )
    fit <- fit_mle(Sat ~ Infl + Type, "ordinal", housing, weights = Freq, link = link)
    expect_identical(names(coef(fit)), rownames(vcov(peer)))
    expect_digits(coef(fit), c(coef(peer), peer$zeta), 5)
    expect_digits(std_errors(fit), std_errors(peer), 4)
    expect_digits(logLik(fit), logLik(peer), 10)
    expect_digits(predict(fit, housing[1:9, ], "probs"), predict(peer, housing[1:9, ], "probs"), 5)
  }
})

test_that("a categorical regression on one factor gives the table's log odds", {
  skip_if_not_installed("MASS")
  counts <- xtabs(Freq ~ Sat + Cont, housing)
  fit <- fit_mle(Sat ~ Cont - 1, "categorical", housing, weights = Freq)
  expect_digits(coef(fit), t(log(counts[2:3, ] / rep(counts[1, ], each = 2))), 9)
  expect_digits(std_errors(fit), t(sqrt(1 / counts[2:3, ] + rep(1 / counts[1, ], each = 2))), 9)
  expect_digits(
    predict(fit, data.frame(Cont = c("Low", "High")), "probs"), t(proportions(counts, 2)), 9
  )
})

test_that("weights, row order and a predictor's origin and units change nothing", {
  skip_if_not_installed("MASS")
  repeated <- housing[rev(rep(seq_len(nrow(housing)), housing$Freq)), ]
  for (family in c("ordinal", "categorical")) {
    expect_digits(
      confint(fit_mle(Sat ~ Infl, family, repeated)),
      confint(fit_mle(Sat ~ Infl, family, housing, weights = Freq)), 7
    )
    near <- fit_mle(Species ~ Sepal.Width, family, iris)
    far <- fit_mle(Species ~ I(1e5 * Sepal.Width + 1e9), family, iris)
    expect_digits(logLik(far), logLik(near), 9)
    expect_digits(predict(far, type = "probs"), predict(near, type = "probs"), 7)
  }
})

test_that("an empty level and separation are named, and their remedies work", {
  rows <- data.frame(y = factor(c("a", "c", "a", "c", "c"), letters[1:3]), x = c(1, 2, 3, 1, 4))
  expect_no_mle(fit_mle(y ~ x, "ordinal", rows), "level \"b\".*droplevels")
  two_levels <- fit_mle(y ~ x, "ordinal", droplevels(rows))
  expect_digits(logLik(two_levels), logLik(glm(y ~ x, binomial, rows)), 9)

  expect_no_mle(fit_mle(Species ~ Petal.Length, "categorical", iris), "limit = TRUE")
  overlap <- glm(Species == "virginica" ~ Petal.Length, binomial, iris[51:150, ])
  limit <- fit_mle(Species ~ Petal.Length, "categorical", iris, limit = TRUE)
  expect_digits(logLik(limit), logLik(overlap), 6)
})

test_that("cuts with terms of their own must leave the main formula something, and not cross", {
  skip_if_not_installed("MASS")
  cuts <- list(`Low|Medium` = ~Infl, `Medium|High` = ~Infl)
  expect_no_mle(
    fit_mle(Sat ~ Infl, "ordinal", housing, weights = Freq, parameters = cuts), "every cut's"
  )
  expect_digits(
    logLik(fit_mle(Sat ~ 1, "ordinal", housing, weights = Freq, parameters = cuts)),
    logLik(fit_mle(Sat ~ Infl, "categorical", housing, weights = Freq)), 10
  )
  fit <- fit_mle(
    Species ~ 1, "ordinal", iris, parameters = list(`setosa|versicolor` = ~Sepal.Width)
  )
  expect_true(all(is.na(predict(fit, data.frame(Sepal.Width = 50), "probs"))))
})

test_that("emmeans says what scale a fit of levels is on", {
  skip_if_not_installed("emmeans")
  shown <- function(family) {
    fit <- fit_mle(Sat ~ Infl, family, MASS::housing, weights = Freq)
    paste(utils::capture.output(emmeans::emmeans(fit, "Infl")), collapse = " ")
  }
  expect_match(shown("ordinal"), "only contrasts")
  expect_match(shown("categorical"), "Log odds of `Medium` against the first level")
})

test_that("a fit to a sample of levels can be updated", {
  shares <- cumsum(table(esoph$agegp))[1:5] / nrow(esoph)
  fit <- fit_mle(esoph$agegp, "ordinal")
  expect_digits(coef(update(fit, link = "probit")), qnorm(shares), 8, floor = 1)
})

test_that("a level that is very rare between two common ones keeps its digits", {
  counts <- c(1e12, 1, 3e12)
  fit <- fit_mle(factor(1:3), "ordinal", weights = counts)
  expect_digits(coef(fit), qlogis(cumsum(counts)[1:2] / sum(counts)), 8)
  expect_digits(predict(fit, data.frame(row = 1), "probs"), counts / sum(counts), 3)
})
