test_that("random formulas, families and damaged objects end in a result or a classed error", {
  seeds <- list(formula = 1:12, family = 1:12, saved = 1:40)
  for (kind in names(seeds)) {
    outcomes <- lapply(seeds[[kind]], fuzz_outcome, kind = kind)
    expect_identical(unlist(lapply(outcomes, `[[`, "faults")), character())
    counts <- Reduce(`+`, lapply(outcomes, `[[`, "counts"))
    expect_gt(min(counts[c("answer", "refusal")]), 0)
  }
})

test_that("every kind of whole object passes the check of its layout", {
  for (object in withr::with_seed(1, whole_objects())) {
    expect_identical(check_saved(object, "x"), object)
  }
})

test_that("a formula may take a column of a matrix", {
  m <- as.matrix(cars)
  expect_digits(coef(fit_mle(m[, 2] ~ m[, 1], "norm"))[1:2], coef(lm(dist ~ speed, cars)), 10)
})

test_that("a formula may be a sum of a thousand terms", {
  rows <- data.frame(y = sin(1:50), x = cos(1:50))
  formula <- as.formula(paste("y ~", paste(rep("x", 1000), collapse = " + ")))
  expect_digits(coef(fit_mle(formula, "norm", rows))[1:2], coef(lm(y ~ x, rows)), 10)
})

test_that("two names for the same groups are refused before any search", {
  expect_no_mle(fit_mle(y ~ (x | g) + (0 + x | g:g), "norm", fuzz_rows), "same rows together")
})

test_that("a row whose level a damaged fit has lost is not read as a new group", {
  fit <- fit_mle(y ~ ar1(t + 0 | g), "lnorm", fuzz_rows)
  fit$random[[1]]$times[3] <- 0
  expect_bad_input(confint(fit), "damaged")
  expect_bad_input(refitted(fit), "damaged")
})

test_that("a smooth of what is not one column is refused", {
  skip_if_not_installed("mgcv")
  expect_bad_input(fit_mle(y ~ s(x, by = z + t), "norm", fuzz_rows), "not one column")
})

test_that("an absorbed level that has lost its rows is refused", {
  fit <- withr::with_seed(1, whole_objects())$absorbed
  fit$model$g[5:6] <- "2"
  expect_error(confint(fit, 1), "no mode", class = "fisherlik_error")
})

test_that("groups that cannot be sorted are refused", {
  expect_bad_input(fit_mle(y ~ (1 | as.raw(t)), "norm", fuzz_rows), "a factor, text or numbers")
})
