test_that("the solver finds known peaks, from far away and in any units", {
  banana <- objective_of(-100 * (y - x^2)^2 - (1 - x)^2)
  for (start in list(c(-1.2, 1), c(30, -40))) {
    found <- maximised(banana, start)
    expect_identical(found$stop, "converged")
    expect_digits(found$point, c(1, 1), 10)
  }
  uneven <- objective_of(-(1e9 * x - 3)^2 - (1e-9 * y - 2)^2 - (1e9 * x - 3) * (1e-9 * y - 2))
  expect_digits(maximised(uneven, c(0, 0))$point, c(3e-9, 2e9), 12)
  expect_digits(maximised(objective_of(7 * x - exp(x), "x"), 200)$point, log(7), 12)
})

test_that("the solver leaves a saddle, and stays within the domain", {
  found <- maximised(objective_of(x^2 - x^4 - y^2), c(0, 0.5))
  expect_digits(abs(found$point), c(sqrt(0.5), 0), 10, floor = 1)
  expect_digits(maximised(objective_of(log(x) + 99 * log(1 - x), "x"), 0.9)$point, 0.01, 12)
})

test_that("a bound holds one coordinate while the other goes on to its best", {
  found <- maximised(objective_of(-(x - 2)^2 - (y - x)^2), c(0, 0), upper = c(1, Inf))
  expect_identical(found$stop, "converged")
  expect_identical(found$point[1], 1)
  expect_digits(c(found$point[2], found$value), c(1, -1), 12)
})

test_that("the solver never calls an asymptote, a ridge or an impossible start a peak", {
  expect_identical(maximised(objective_of(-exp(-x), "x"), 0)$stop, "flat")
  expect_identical(maximised(objective_of(-(x + y - 1)^2), c(3, 4))$stop, "flat")
  expect_identical(maximised(objective_of(log(x) - x, "x"), -1)$stop, "infeasible")
  expect_false(maximised(objective_of(x - y^2), c(0, 1))$stop == "converged")
})
