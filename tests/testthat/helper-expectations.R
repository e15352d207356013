# Relative for every element, however small, unlike expect_equal(). `floor` is what counts as zero.
expect_digits <- function(actual, expected, digits, floor = 0) {
  actual <- as.numeric(actual)
  expected <- as.numeric(expected)
  expect_identical(length(actual), length(expected))
  error <- abs(actual - expected) / pmax(abs(expected), floor)
  error[which(actual == expected)] <- 0
  expect_lt(max(error), 10^-digits)
}

expect_bad_input <- function(code, message = NULL) {
  expect_error(code, message, class = "fisherlik_bad_input")
}

expect_no_mle <- function(code, message = NULL) {
  expect_error(code, message, class = "fisherlik_no_mle")
}

# The arguments of each call to a graphics routine, such as "C_rect", that `code` makes.
drawn <- function(code) {
  withr::local_pdf(NULL)
  grDevices::dev.control("enable")
  settable <- c("mfrow", "mar", "cex", "oma", "las", "xpd")
  before <- graphics::par(settable)
  force(code)
  expect_identical(graphics::par(settable), before)
  calls <- lapply(grDevices::recordPlot()[[1]], function(entry) as.list(entry[[2]]))
  routines <- vapply(calls, function(call) if (is.list(call[[1]])) call[[1]]$name else "", "")
  split(lapply(calls, `[`, -1), routines)
}

drawn_lines <- function(code) {
  calls <- Filter(function(call) call[[2]] != "n" && length(call[[1]]$x) > 1, drawn(code)$C_plotXY)
  lapply(calls, function(call) list(x = call[[1]]$x, y = call[[1]]$y, col = call[[5]]))
}
