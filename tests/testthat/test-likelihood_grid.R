test_that("each cell is the log-likelihood, whichever parameter comes first", {
  x <- samples_by_family(50)$beta
  grid <- likelihood_grid(fit_mle(x, "beta"), shape2 = c(0.1, 5, 300), shape1 = c(1, 2.5))
  expected <- mapply(function(a, b) sum(dbeta(x, a, b, log = TRUE)), grid$shape1, grid$shape2)
  expect_named(grid, c("shape2", "shape1", "loglik", "relative"))
  expect_digits(grid$loglik, expected, 12)
})

test_that("the default grid holds the maximum, and its plot outlines the regions", {
  fit <- fit_mle(precip, "norm")
  grid <- likelihood_grid(fit)
  expect_digits(grid[which.max(grid$loglik), 1:2], coef(fit), 12)
  picture <- drawn(plot(grid, levels = 0.95))
  expect_digits(picture$C_contour[[1]][[4]], -log(0.05), 12)
  expect_identical(unname(unlist(picture$C_title[[1]][3:4])), c("mean", "sd"))
})

test_that("a grid that cannot be made is refused", {
  fit <- fit_mle(precip, "norm")
  expect_bad_input(likelihood_grid(fit, mu = 1:3), "`mu`")
  expect_bad_input(likelihood_grid(fit, mean = 1:1e4, sd = 1:1e4), "limit")
  expect_bad_input(likelihood_grid(bernoulli_mle(1, 2)), "likelihood_curve")
})
