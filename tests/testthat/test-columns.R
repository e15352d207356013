test_that("64-bit integers are numbers in data, in the workspace and in new rows", {
  skip_if_not_installed("bit64")
  plain <- data.frame(x = cars$speed * 1e9, y = cars$dist)
  wide <- transform(plain, x = bit64::as.integer64(x))
  reference <- lm(y ~ log1p(x) + I(x^2), plain)
  x <- wide$x
  y <- wide$y
  for (data in list(wide, as.list(wide), list2env(wide), NULL, from_chunks(reader_of(wide)))) {
    fit <- fit_mle(y ~ log1p(x) + I(x^2), "norm", data)
    expect_digits(coef(fit)[1:3], coef(reference), 8)
    expect_digits(predict(fit, wide[1:2, ]), fitted(reference)[1:2], 8)
  }
  expect_s3_class(wide$x, "integer64")
  wide$id <- bit64::as.integer64("4000000000000000000") + rep(0:1, 25)
  expect_bad_input(fit_mle(y ~ factor(id), "norm", wide), "`id` has numbers of over 15 digits")
})

test_that("waiting times keep the units of the first rows, in later parts and in new rows", {
  minutes <- data.frame(wait = as.difftime(source_rows$share, units = "mins"), y = source_rows$y)
  mixed <- from_chunks(function(i) {
    part <- reader_of(minutes)(i)
    if (i %in% 2:3) units(part$wait) <- "secs"
    part
  })
  seconds <- data.frame(wait = as.difftime(30, units = "secs"))
  for (formula in c(y ~ wait, y ~ log(as.numeric(wait)), y ~ as.numeric(wait, units = "hours"))) {
    fit <- fit_mle(formula, "gamma", minutes)
    expect_same_fit(fit_mle(formula, "gamma", mixed), fit)
    expect_equal(
      predict(fit, seconds), predict(fit, data.frame(wait = as.difftime(0.5, units = "mins")))
    )
  }
})

test_that("a difference of times has one unit, or is refused", {
  start <- as.POSIXct("2020-01-01", "UTC") + 1e7 * source_rows$y
  rows <- data.frame(start, end = start + c(rep(1e6, 99), 30, 1e5 + 1:23900), y = source_rows$y)
  expect_bad_input(fit_mle(y ~ I(end - start), "exp", from_chunks(reader_of(rows))), "Its units do")
  fit <- fit_mle(y ~ I(end - start), "exp", rows)
  expect_equal(predict(fit, rows[24000, ]), predict(fit)[24000])
  expect_bad_input(
    predict(fit, data.frame(start = start[1], end = as.Date("2020-02-01"))), "`end` is in Date"
  )
})
