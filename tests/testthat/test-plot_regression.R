test_that("the diagnostic plots draw the residuals", {
  fit <- fit_mle(dist ~ speed, "gamma", cars)
  points <- drawn_lines(plot(fit, which = "residuals"))[[1]]
  expect_equal(points[c("x", "y")], list(x = predict(fit), y = residuals(fit)), ignore_attr = TRUE)
  expect_length(drawn(plot(fit))$C_plot_new, 4)
})
