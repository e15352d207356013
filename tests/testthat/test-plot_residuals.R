test_that("the numbered panels draw plot.lm()'s quantities and label its rows", {
  fit <- fit_mle(stack.loss ~ ., "norm", stackloss)
  peer <- lm(stack.loss ~ ., stackloss)
  standard <- rstandard(peer)
  points <- list(
    list(fitted(peer), residuals(peer)), qqnorm(standard, plot.it = FALSE),
    list(fitted(peer), sqrt(abs(standard))), list(1:21, cooks.distance(peer)),
    list(hatvalues(peer), standard)
  )
  for (k in 1:5) {
    found <- drawn_lines(plot(fit, which = k))[[1]]
    expect_equal(found[c("x", "y")], points[[k]], ignore_attr = TRUE)
    labels <- drawn(plot(fit, which = k))$C_text[[1]][[2]]
    size <- if (k > 3) cooks.distance(peer) else abs(if (k == 1) residuals(peer) else standard)
    expect_identical(labels, names(sort(-size))[1:3])
  }
})

test_that("the leverage panel's first curve is where Cook's distance is a half", {
  curve <- drawn_lines(plot(fit_mle(stack.loss ~ ., "norm", stackloss), which = "leverage"))[[3]]
  expect_equal(curve$y^2 / 4 * curve$x / (1 - curve$x), rep(0.5, 101))
})

test_that("several panels share a page, and a wrong choice is refused", {
  fit <- fit_mle(Ozone ~ Wind, "weibull", airquality, na.action = na.exclude)
  expect_length(drawn(plot(fit, which = c("qq", "fitted", "leverage")))$C_plot_new, 3)
  expect_bad_input(plot(fit, which = 6), "from 1 to 5")
  expect_bad_input(plot(fit, which = c("likelihood", "qq")), "likelihood")
})

test_that("a fit with sampling weights has its four panels, and one with no errors has three", {
  survey <- fit_mle(mpg ~ wt, "gamma", mtcars, weights = drat, weight_type = "sampling")
  expect_length(drawn(plot(survey))$C_plot_new, 4)
  expect_length(drawn(plot(fit_mle(mpg ~ wt, "laplace", mtcars)))$C_plot_new, 3)
})
