test_that("the diameters are the published ones", {
  # The data set's own description gives the count, the range, the mean and the SD.
  expect_identical(dim(abalone), c(4177L, 1L))
  expect_identical(range(abalone$diameter), c(0.055, 0.65))
  expect_identical(round(c(mean(abalone$diameter), sd(abalone$diameter)), 3), c(0.408, 0.099))
})
