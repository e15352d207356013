skip_if_not_installed("survival")

# With two columns and an intercept, a separating line can be turned until it meets two points.
separable <- function(x, y) {
  sides <- combn(nrow(x), 2, function(two) {
    along <- x[two[2], ] - x[two[1], ]
    side <- (2 * y - 1) * ((x[, 1] - x[two[1], 1]) * along[2] - (x[, 2] - x[two[1], 2]) * along[1])
    any(side != 0) && (all(side >= 0) || all(side <= 0))
  })
  any(sides)
}

test_that("separation is found exactly when a search of all lines finds it", {
  set.seed(1)
  verdicts <- replicate(300, {
    x <- matrix(sample(0:4, 20, TRUE), 10)
    y <- rbinom(10, 1, plogis(x[, 1] - x[, 2]))
    stamps <- 1e9 + x %*% diag(c(1, 64))
    fit <- tryCatch(fit_mle(y ~ stamps, "bernoulli"), fisherlik_no_mle = function(e) NULL)
    c(is.null(fit), separable(x, y))
  })
  expect_identical(verdicts[1, ], verdicts[2, ])
  expect_gt(min(table(verdicts[2, ])), 50)
})

test_that("the message names the coefficients to blame, and no others", {
  set.seed(2)
  data <- data.frame(noise = rnorm(60), dose = 1:60, arm = gl(4, 1, 60, letters[1:4]))
  expect_no_mle(
    fit_mle(dose > 30 ~ noise + dose + arm, "bernoulli", data), "because `dose` separates.*firth"
  )
  data$count <- rpois(60, 5) * (data$arm %in% c("a", "c"))
  for (family in c("pois", "nbinom", "geom", "zipois", "exp")) {
    expect_no_mle(fit_mle(count ~ noise + arm, family, data), "because `armb` and `armd` single")
  }
  expect_no_mle(fit_mle(survival::Surv(dose, arm != "c") ~ arm, "lnorm", data), "`armc`.*censored")
  expect_no_mle(fit_mle(count + 1 ~ arm, "pois", data, truncation = c(0, Inf)), "`armb` and `armd`")
  expect_no_mle(fit_mle(dose > 0 ~ noise, "bernoulli", data), "every outcome")
  data$count <- c(0, 0, 0, rpois(57, 9) + 1)
  expect_no_mle(fit_mle(count ~ 1, "zipois", data, list(zero_prob = ~arm)), "`zero_prob:armd`")
})

test_that("one row among many decides it", {
  data <- data.frame(x = seq(-1, 1, length.out = 5e4), rare = seq_len(5e4) %in% c(777, 778))
  data$y <- data$x > 0
  expect_no_mle(fit_mle(y ~ x, "bernoulli", data), "`x`")
  data$y[40123] <- FALSE
  fit <- fit_mle(y ~ x, "bernoulli", data)
  expect_lt(max(abs(colSums(cbind(1, data$x) * (data$y - fitted(fit))))), 1e-7)
  expect_no_mle(fit_mle(y ~ x + rare, "bernoulli", data), "because `rareTRUE`")
})

test_that("an overlap of one part in a billion still has its maximum", {
  data <- data.frame(x = c(-3:-1, -1e-9, 1e-9, 1:3), y = c(0, 0, 0, 1, 0, 1, 1, 1))
  score <- function(b) sum(1:3 * plogis(-b * 1:3)) / plogis(b * 1e-9) / 1e-9 - 1
  expect_digits(
    coef(fit_mle(y ~ x, "bernoulli", data))[2], uniroot(score, c(1, 50), tol = 1e-13)$root, 7
  )
})

test_that("Firth's estimates and intervals are those of the penalised likelihood", {
  x <- cbind(1, mtcars$gear)
  penalised <- function(beta) {
    p <- plogis(drop(x %*% beta))
    sum(dbinom(mtcars$am, 1, p, log = TRUE)) +
      c(determinant(crossprod(x * sqrt(p * (1 - p))))$modulus) / 2
  }
  fit <- fit_mle(am ~ gear, "bernoulli", mtcars, penalty = "firth")
  p <- fitted(fit)
  leverage <- hat(x * sqrt(p * (1 - p)), intercept = FALSE)
  expect_lt(max(abs(crossprod(x, mtcars$am - p + leverage * (0.5 - p)))), 1e-9)
  expect_equal(vcov(fit), solve(crossprod(x * sqrt(p * (1 - p)))), ignore_attr = TRUE)
  expect_digits(logLik(fit), sum(dbinom(mtcars$am, 1, p, log = TRUE)), 10)

  profile <- function(slope) best_of(function(a) penalised(c(a, slope)), -4 * slope + c(-3, 3))
  expect_digits(confint(fit, "gear"), profile_limits(profile, coef(fit)[[2]], c(0.5, 12)), 7)

  cells <- aggregate(cbind(yes = am, no = 1 - am) ~ gear, mtcars, sum)
  expect_digits(
    coef(fit_mle(cbind(yes, no) ~ gear, "binom", cells, penalty = "firth")), coef(fit), 9
  )
  expect_bad_input(drop1(fit), "penalty")
})
