test_that("a call past a limit of size is refused with that limit", {
  skip_if_not_installed("mgcv")
  # Their data alone take a second to make.
  slow <- c("absorbed", "crossed", "columns_named")
  for (case in size_limits[!names(size_limits) %in% slow]) {
    expect_bad_input(eval(case$code), case$limit)
  }
})

test_that("the count of a formula's terms is R's own, where none repeats", {
  rows <- data.frame(a = 1, b = 1, c = 1, d = 1, e = 1)
  for (right in alist(a * b * c, (a + b + c + d)^3, (a + b):(c + d) + e, a / b / c, .^2)) {
    terms <- terms(as.formula(call("~", right)), data = rows)
    expect_equal(term_count(right, ncol(rows)), length(labels(terms)))
  }
})
