test_that("estimates are drawn with their intervals", {
  odds <- transform(bernoulli_mle(3, 10), odds = theta / (1 - theta))
  bar <- drawn(plot(odds, level = 0.9, method = "exact"))$C_segments[[1]]
  limits <- binom.test(3, 10, conf.level = 0.9)$conf.int
  expect_digits(c(bar[[1]], bar[[3]]), limits / (1 - limits), 8)
  bars <- drawn(plot(fit_groups(InsectSprays, "count", "spray", "pois")))$C_segments[[1]]
  means <- tapply(InsectSprays$count, InsectSprays$spray, mean)
  expect_digits(bars[[3]], means + sqrt(means / 12), 8)
})

test_that("an interval with no end runs off the panel", {
  picture <- drawn(plot(transform(bernoulli_mle(10, 10), odds = theta / (1 - theta), p = theta)))
  expect_gt(picture$C_segments[[1]][[3]][1], 1.1 * max(picture$C_plot_window[[1]][[1]]))
  expect_match(picture$C_mtext[[1]][[1]], "1 with no finite estimate")
})

test_that("tests are drawn as their p-values", {
  model <- breaks ~ wool + tension
  fit <- fit_mle(model, "pois", warpbreaks)
  peer <- anova(glm(model, poisson, warpbreaks), test = "Chisq")
  expect_digits(drawn_lines(plot(anova(fit)))[[1]]$x, peer[["Pr(>Chi)"]][-1], 6)
  expect_bad_input(plot(drop1(fit)), "no p-value")
})
