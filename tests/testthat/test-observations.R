test_that("data give the same fit however they are held", {
  y <- c(0, 1, 1, 0, 1)
  holdings <- list(
    as.integer(y), y == 1, factor(y, labels = c("tails", "heads")), ts(y), matrix(y),
    data.frame(y), data.frame(y = factor(y)), array(y), I(y), stats::setNames(y, letters[1:5])
  )
  for (held in holdings) expect_identical(coef(fit_mle(held, "bernoulli")), c(theta = 0.6))
  expect_digits(coef(fit_mle(as.difftime(c(1, 3), units = "days"), "exp")), 0.5, 15)
  expect_digits(coef(fit_mle(1:2, "pois", weights = table(c(1, 2, 2, 2)))), 1.75, 15)
})

test_that("ambiguous data are refused with the cause", {
  expect_bad_input(fit_mle(cars, "norm"), "2 columns")
  expect_bad_input(fit_mle(c("1", "2"), "norm"), "as.numeric")
  expect_bad_input(fit_mle(factor(c(10, 20)), "norm"), "as.character")
  expect_bad_input(fit_mle(factor(1:3), "bernoulli"), "two levels")
  expect_bad_input(fit_mle(table(c(1, 1, 2)), "pois"), "weights")
  expect_bad_input(fit_mle(numeric(), "norm"), "empty")
  expect_bad_input(fit_mle(), "`x` is missing")
})

test_that("a bad value is named by its position, wherever it is", {
  bad <- list(
    norm = c(Inf, -Inf), exp = c(-1, Inf), lnorm = c(0, -1, Inf), gamma = c(0, -1, Inf),
    beta = c(0, 1, -0.5, 2, Inf), pois = c(-1, 0.5), bernoulli = 2, unif = Inf
  )
  samples <- samples_by_family(20003)
  for (family in names(bad)) {
    for (value in c(bad[[family]], NA)) {
      for (row in c(1, 777, 20003)) {
        x <- replace(samples[[family]], row, value)
        expect_bad_input(fit_mle(x, family), paste0("x\\[", row, "\\] is ", value))
      }
    }
  }
})

test_that("na.rm drops rows, and positions still count them", {
  expect_digits(coef(fit_mle(c(1L, NA, 3L, 9L), "pois", c(1, 1, 1, NA), na.rm = TRUE)), 2, 15)
  expect_bad_input(fit_mle(c(NA, 1, -1), "exp", na.rm = TRUE), "x\\[3\\]")
  expect_bad_input(fit_mle(c(NA, NA), "exp", na.rm = TRUE), "no observations")
})

test_that("bad weights, families and fixed values name the argument", {
  expect_bad_input(fit_mle(1:3, "norm", weights = c(1, -2, 1)), "weights\\[2\\] is -2")
  expect_bad_input(fit_mle(1:3, "norm", weights = 1:2), "`weights` has 2")
  expect_bad_input(fit_mle(1:3, "norm", weights = rep(1e30, 3)), "1e30")
  expect_bad_input(fit_mle(1:3, "gauss"), "\"norm\"")
  expect_bad_input(fit_mle(1:3, "norm", fixed = list(mu = 1)), "`mu`")
  expect_bad_input(fit_mle(1:3, "norm", fixed = list(sd = -1)), "above 0")
  expect_bad_input(fit_mle(1:3, "unif", fixed = list(min = 2)), "holds 1")
  expect_bad_input(fit_mle(1:3, "binom"), "size")
  expect_bad_input(fit_mle(1:3, "norm", narm = TRUE), "narm")
  expect_identical(fit_mle(1:3, "Poisson")$family, "pois")
})

test_that("the advice for values below a detection limit works as written", {
  skip_if_not_installed("survival")
  x <- c("<0.5", "1.2", "3", "<1")
  advice <- tryCatch(fit_mle(x, "exp"), fisherlik_bad_input = conditionMessage)
  fit <- fit_mle(eval(str2lang(sub(".* fit (.*)[.]$", "\\1", advice))), "exp")
  loglik <- function(rate) sum(pexp(c(0.5, 1), rate, log.p = TRUE), dexp(c(1.2, 3), rate, TRUE))
  expect_digits(logLik(fit), best_of(loglik, c(0.1, 5)), 10)
})
