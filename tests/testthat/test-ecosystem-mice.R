skip_if_not_installed("mice")
skip_if_not_installed("broom")
columns <- c("estimate", "ubar", "b", "df", "fmi")
births <- awkward_births()[c("ftv", "race", "lwt", "age", "years", "bwt")]
births$lwt[seq(5, 180, 7)] <- NA
imputed <- mice::mice(births, 3, maxit = 1, printFlag = FALSE, seed = 1)

test_that("pool() gives what it gives for a glm()", {
  pair <- list(
    with(imputed, fit_mle(ftv ~ race + log(lwt) + age, "pois", offset = log(years))),
    with(imputed, glm(ftv ~ race + log(lwt) + age, poisson, offset = log(years), epsilon = 1e-13))
  )
  expect_pairs_agree(list(pair), function(fits) mice::pool(fits)$pooled[columns])
  skip_if_not_installed("mitml")
  smaller <- list(
    with(imputed, fit_mle(ftv ~ race, "pois", offset = log(years))),
    with(imputed, glm(ftv ~ race, poisson, offset = log(years), epsilon = 1e-13))
  )
  expect_pairs_agree(list(Map(mice::D1, pair, smaller)), function(test) test$result)
})

test_that("a spread is pooled on its log scale, beside the main coefficients", {
  pooled <- mice::pool(with(imputed, fit_mle(bwt ~ lwt, "norm")))$pooled
  peer <- mice::pool(with(imputed, lm(bwt ~ lwt)))$pooled
  expect_digits(pooled$estimate[1:2], peer$estimate, 8)
  expect_digits(pooled$ubar, c(peer$ubar * 187 / 189, 0.5 / 189), 8)
})

test_that("only the fixed effects of a mixed model are pooled", {
  fits <- with(imputed, fit_mle(bwt ~ lwt + (1 | race), "norm"))
  expect_identical(
    as.character(mice::pool(fits)$pooled$term), c("(Intercept)", "lwt", "sd:(Intercept)")
  )
})
