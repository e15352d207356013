skip_if_not_installed("ggplot2")
autoplot <- ggplot2::autoplot

# The built data of each layer with this geom.
layers_of <- function(picture, geom) {
  wanted <- vapply(picture$layers, function(layer) inherits(layer$geom, geom), NA)
  ggplot2::ggplot_build(picture)$data[wanted]
}

test_that("every kind of result gives a ggplot, and no device is opened", {
  withr::local_seed(1)
  fit <- fit_mle(precip, "norm")
  line <- fit_mle(dist ~ speed, "norm", cars)
  mixed <- fit_mle(distance ~ age + (1 | Subject), "norm", nlme::Orthodont)
  tests <- structure(goodness_of_fit(fit, 19), class = c("fisherlik_goodness", "data.frame"))
  results <- list(
    fit, line, mixed, summary(line), quantile(fit), bootstrap_mle(fit, 99), likelihood_curve(fit),
    bayes_posterior(bernoulli_mle(3, 10)), likelihood_grid(fit, mean = 30:40, sd = c(10, 12, 20)),
    rank_families(precip, c("norm", "gamma")), sampling_study(n = c(5, 10)), enumerate_samples(),
    fit_groups(chickwts, "weight", "feed", "exp"), test_parameter(fit, mean = 30), anova(line),
    tests, ranef(mixed), VarCorr(mixed)
  )
  devices <- grDevices::dev.list()
  pictures <- lapply(results, autoplot)
  expect_identical(grDevices::dev.list(), devices)
  withr::local_pdf(NULL)
  for (picture in pictures) expect_silent(ggplot2::ggplotGrob(picture))
})

test_that("autoplot() takes plot()'s arguments, and draws the same curves", {
  picture <- autoplot(bernoulli_mle(30, 40), col = "purple", main = "Coin")
  curves <- layers_of(picture, "GeomPath")
  expect_digits(curves[[1]]$y, dbinom(30, 40, curves[[1]]$x) / dbinom(30, 40, 0.75), 10)
  expect_identical(c(col2rgb(curves[[1]]$colour[1])), c(col2rgb("purple")))
  expect_equal(vapply(curves, function(curve) as.integer(curve$PANEL[1]), 0L), c(1, 1, 2, 2))
  expect_identical(picture$labels$title, "Coin")
})

test_that("an added layer lands at its own value on each facet's axis", {
  picture <- autoplot(fit_mle(islands, "lnorm")) + ggplot2::geom_vline(xintercept = 100)
  expect_equal(layers_of(picture, "GeomVline")[[1]]$xintercept, c(2, 2, 2, 100))
  points <- layers_of(picture, "GeomPoint")[[1]]
  expect_digits(10^points$y, sort(unique(islands)), 12)
})

test_that("a refusal leaves plot() drawing on the device", {
  fit <- fit_mle(precip, "norm")
  expect_bad_input(autoplot(fit, las = 2), "`las` has no use in a ggplot")
  expect_bad_input(autoplot(sufficient_stats(precip, "norm")), "no picture")
  expect_length(drawn(plot(fit, which = "cdf"))$C_plot_new, 1)
})
