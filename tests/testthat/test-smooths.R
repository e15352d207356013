skip_if_not_installed("mgcv")
data <- withr::with_seed(1, {
  data <- data.frame(x = runif(300), z = runif(300), g = gl(3, 100), h = gl(10, 1, 300))
  curve <- with(data, sin(2 * pi * x) * as.integer(g) / 2 + (z - 0.5)^2 * 4 + rnorm(10)[h] / 2)
  transform(data, y = rnorm(300, curve, 0.4), count = rpois(300, exp(curve)))
})
strict <- mgcv::gam.control(epsilon = 1e-10, newton = list(conv.tol = 1e-10))
new <- data.frame(x = c(0.1, 0.5, 1.05), z = c(0.3, 0.9, 0.5), g = c("1", "3", "2"), h = "2")

test_that("smooths have mgcv's curves under REML, for each kind of basis", {
  formulas <- c(
    y ~ s(x) + s(z, bs = "cr"), y ~ s(x, z), y ~ g + s(x, by = g, bs = "ps"), y ~ s(x, by = z),
    y ~ s(x, bs = "cc") + s(h, bs = "re"), y ~ s(x, bs = "ts") + z, y ~ s(x, g, bs = "fs", k = 5),
    y ~ s(x, bs = "gp"), y ~ s(I(30 * x), I(40 * z))
  )
  for (formula in formulas) {
    fit <- fit_mle(formula, "norm", data, reml = TRUE)
    peer <- mgcv::gam(formula, data = data, method = "REML", control = strict)
    expect_digits(fitted(fit), fitted(peer), 3, floor = 1)
    expect_digits(predict(fit, new), predict(peer, new), 3, floor = 1)
  }
})

test_that("a smooth of counts goes with a random intercept, as in mgcv", {
  fit <- fit_mle(count ~ s(x) + (1 | h), "pois", data, reml = TRUE)
  peer <- mgcv::gam(
    count ~ s(x) + s(h, bs = "re"), poisson, data, method = "REML", control = strict
  )
  found <- predict(fit, new, se.fit = TRUE)
  expected <- predict(peer, new, se.fit = TRUE, unconditional = TRUE)
  expect_digits(found$fit, expected$fit, 4, floor = 1)
  expect_digits(found$se.fit, expected$se.fit, 1.3)
  expect_digits(predict(fit, new, re.form = NA), predict(peer, new, exclude = "s(h)"), 4, floor = 1)
})

test_that("the plot has mgcv's curve and band", {
  fit <- fit_mle(y ~ s(x) + s(z), "norm", data, reml = TRUE)
  peer <- mgcv::gam(y ~ s(x) + s(z), data = data, method = "REML", control = strict)
  withr::local_pdf(NULL)
  curve <- plot(fit)[["s(z)"]]
  terms <- predict(peer, cbind(curve[1], x = 0), "terms", se.fit = TRUE, unconditional = TRUE)
  expect_digits(curve$estimate, terms$fit[, 2], 3, floor = 1)
  expect_digits(mean(curve$upper - curve$estimate), qnorm(0.975) * mean(terms$se.fit[, 2]), 1.3)
  expect_length(drawn(plot(fit_mle(y ~ s(x, z), "norm", data)))$C_contour, 1)
})

test_that("a smooth is the same in any units, and a straight line is its edge", {
  fit <- fit_mle(y ~ s(x), "norm", data)
  stamps <- transform(data, x = 1.7e9 + 1e5 * x, y = 1e-9 * y)
  expect_digits(fitted(update(fit, data = stamps)) * 1e9, fitted(fit), 5, floor = 1)
  line <- fit_mle(y ~ x, "norm", data)
  expect_digits(
    anova(line, fit)[2, "Pr(>Chi)"],
    pchisq(2 * (fit$loglik - line$loglik), 1, lower.tail = FALSE) / 2, 6
  )
  data$y <- data$x + c(-0.1, 0.1)[rank(data$x) %% 2 + 1]
  straight <- fit_mle(y ~ s(x), "norm", data)
  expect_identical(list(mle_status(straight), coef(straight)[["sd_s(x)"]]), list("boundary", 0))
  expect_digits(fitted(straight), fitted(lm(y ~ x, data)), 7, floor = 1)
})

test_that("a smooth that is no random effect is refused", {
  expect_bad_input(fit_mle(y ~ s(x, fx = TRUE), "norm", data), "no penalty")
  expect_bad_input(fit_mle(y ~ s(x, sp = 1), "norm", data), "`sp`")
  expect_bad_input(fit_mle(y ~ s(as.integer(g)), "norm", data), "smaller `k`")
  expect_bad_input(fit_mle(y ~ g:s(x), "norm", data), "by = g")
})

test_that("a quick wiggle is found beyond the peak at a straight line", {
  months <- data.frame(y = as.numeric(nottem)[1:96], t = 1:96)
  fit <- fit_mle(y ~ s(t, k = 30), "norm", months)
  wiggly <- mgcv::gam(
    y ~ s(t, k = 30), data = months, method = "ML", in.out = list(sp = 1e-5, scale = 6)
  )
  expect_digits(fitted(fit), fitted(wiggly), 3)
  expect_gt(logLik(fit), logLik(lm(y ~ t, months)) + 40)
  faint <- withr::with_seed(1, data.frame(t = 1:3000, y = sin(1:3000 / 40) / 3 + rnorm(3000)))
  fit <- fit_mle(y ~ s(t, k = 40, bs = "cr"), "norm", faint)
  expect_gt(cor(fitted(fit), sin(1:3000 / 40)), 0.8)
})

test_that("two wiggles that hide in each other's residual are both found", {
  withr::local_seed(10)
  data <- data.frame(x = runif(100), z = runif(100))
  data$y <- sin(6 * pi * data$x) + sin(6 * pi * data$z) + rnorm(100, 0, 0.6)
  peer <- mgcv::gam(y ~ s(x) + s(z), data = data, method = "ML")
  expect_digits(logLik(fit_mle(y ~ s(x) + s(z), "norm", data)), -peer$gcv.ubre, 7)
})
