test_that("the diagnostic plots draw the residuals", {
  fit <- fit_mle(dist ~ speed, "gamma", cars)
  points <- drawn_lines(plot(fit, which = "residuals"))[[1]]
  expect_equal(points[c("x", "y")], list(x = predict(fit), y = residuals(fit)), ignore_attr = TRUE)
  expect_length(drawn(plot(fit))$C_plot_new, 4)
})

test_that("weights give the picture of the rows repeated", {
  table <- data.frame(
    x = rep(0:1, each = 6), y = 0:5, n = c(37, 37, 18, 6, 2, 0, 14, 27, 27, 18, 9, 5)
  )
  points_of <- function(fit) withr::with_seed(1, drawn(plot(fit, which = "residuals")))$C_plotXY
  expect_equal(
    points_of(fit_mle(y ~ x, "pois", table, weights = n))[[2]][[1]][c("x", "y")],
    points_of(fit_mle(y ~ x, "pois", table[rep(1:12, table$n), ]))[[2]][[1]][c("x", "y")],
    ignore_attr = TRUE
  )
})
