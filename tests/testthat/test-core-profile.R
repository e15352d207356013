first <- objective_of(x + 0 * y)

test_that("a Normal likelihood's profile has the limits of its ellipse", {
  # Unit variances, and a correlation of 0.8.
  ellipse <- objective_of(-(x^2 - 1.6 * x * y + y^2) / 0.72)
  expect_digits(profiled(ellipse, c(0, 0), first), c(-2, 2), 10)
  expect_digits(profiled(ellipse, c(0, 0), objective_of(x - y)), c(-2, 2) * sqrt(0.4), 10)
  expect_digits(profiled(ellipse, c(0, 0), objective_of(exp(x) + 0 * y), 3), exp(c(-3, 3)), 9)
})

test_that("the profile follows a curved valley and a curved target", {
  valley <- objective_of(-x^2 / 2 - 50 * (y - x^2)^2)
  expect_digits(profiled(valley, c(0, 0), first), c(-2, 2), 9)
  disc <- objective_of(-((x - 3)^2 + (y - 4)^2) / 2)
  expect_digits(profiled(disc, c(3, 4), objective_of(x^2 + y^2)), c(9, 49), 9)
  expect_digits(
    profiled(disc, c(3, 4), objective_of(atan(y / x))), atan(4 / 3) + asin(c(-0.4, 0.4)), 9
  )
})

test_that("a bound on the target ends the interval, and one on a nuisance bends it", {
  disc <- objective_of(-(x^2 + y^2) / 2)
  expect_digits(profiled(disc, c(0, 0), first, lower = c(-1, -Inf)), c(-1, 2), 9)
  expect_digits(
    profiled(disc, c(0, 0), objective_of(x + y), upper = c(Inf, 1)), c(-sqrt(8), 1 + sqrt(3)), 9
  )
})

test_that("a limit is infinite only if the profile levels off above the cut-off", {
  shelf <- objective_of(-1.5 * (1 - exp(-x))^2 - y^2)
  expect_identical(profiled(shelf, c(0, 0), first)[2], Inf)
  expect_digits(profiled(shelf, c(0, 0), first, 1.7), -log1p(c(1, -1) * 1.7 / sqrt(3)), 8)
})
