unit_columns <- function(x) sweep(x, 2, sqrt(colSums(x^2)), "/")

test_that("the direction is the target's projection on what the generators allow", {
  expect_digits(core_cone_direction(c(1, -1), cbind(c(0, 1))), c(1, 0), 12, floor = 1)
  expect_digits(core_cone_direction(c(3, 4), diag(2)), c(0.6, 0.8), 12)
  expect_null(core_cone_direction(c(-1, -2), diag(2)))
})

test_that("there is a direction just when minus the target is outside the generators' cone", {
  withr::local_seed(1)
  for (size in rep(2:7, 5)) {
    generators <- unit_columns(matrix(rnorm(20 * size), size))
    expect_null(core_cone_direction(-c(generators[, 1:3] %*% runif(3)), generators))

    # Turned so that none points against one hidden direction.
    hidden <- rnorm(size)
    generators <- sweep(generators, 2, sign(c(hidden %*% generators)), "*")
    target <- rnorm(size)
    target <- target * sign(sum(target * hidden))
    found <- core_cone_direction(target, generators)
    expect_gt(min(found %*% generators), -1e-10)
    expect_gte(sum(found * target), sum(hidden * target) / sqrt(sum(hidden^2)) - 1e-10)
  }
})
