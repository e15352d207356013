test_that("what is added after a split page lands in its last panel", {
  withr::local_pdf(NULL)
  inches <- function() {
    c(graphics::grconvertX(c(2, 50), "user", "inches"), graphics::grconvertY(0.3, "user", "inches"))
  }
  picture <- function(log) {
    split_page(2, 2)
    for (i in 1:4) open_panel(list(xlim = c(1, 100), ylim = c(0.1, 1), log = log))
    inches()
  }
  for (log in c("", "xy")) {
    before <- graphics::par(c("mfrow", "mar", "oma", "plt", "fig"))
    within <- picture(log)
    expect_digits(inches(), within, 9)
    expect_equal(graphics::par(names(before)), before)
  }
})

test_that("a key goes where it hides nothing", {
  corners <- expand.grid(x = c(0.1, 0.9), y = c(0.05, 0.95))
  for (free in 1:4) {
    text <- drawn({
      open_panel(list(xlim = 0:1, ylim = 0:1))
      draw_points(corners$x[-free], corners$y[-free], list(col = "black"))
      draw_key("topright", list("a long name" = list(col = "red"), another = list(col = "blue")))
    })$C_text[[1]][[1]]
    expect_lt(max(abs(c(text$x - corners$x[free], text$y - corners$y[free]))), 0.2)
  }
})

test_that("a swatch shows what its pen draws, and no more", {
  swatch <- function(...) unname(full_pen(list(...))[c("lty", "pch")])
  expect_equal(swatch(col = 1, pch = 3), list("solid", NA))
  expect_equal(swatch(col = 1, type = "p", lty = 2), list("blank", 1))
  expect_equal(swatch(col = 1, type = "b", pch = 16, lty = 8), list("dashed", 16))
  expect_equal(swatch(fill = "grey"), list("blank", 15))
})

test_that("a band has a gap where a limit is missing", {
  parts <- drawn({
    open_panel(list(xlim = c(1, 5), ylim = 0:1))
    draw_band(1:5, cbind(c(0, 0, NA, 0, 0), 1))
  })$C_polygon
  expect_equal(lapply(parts, `[[`, 1), list(c(1, 2, 2, 1), c(4, 5, 5, 4)))
})

test_that("panels take the cells of a finer layout, so that abline() spans the last", {
  withr::local_pdf(NULL)
  par(mfrow = c(3, 3))
  plot(fit_mle(precip, "gamma"))
  expect_identical(par("mfg"), c(2L, 1L, 3L, 3L))
  region <- par("usr")
  plot(fit_mle(precip, "gamma"), which = "pp")
  expect_equal(region, par("usr"))
})
