test_that("every sequence appears once, and their probabilities are binomial", {
  samples <- enumerate_samples(5, 0.2)
  expect_identical(nrow(unique(samples[1:5])), 32L)
  expect_digits(tapply(samples$probability, rowSums(samples[1:5]), sum), dbinom(0:5, 5, 0.2), 14)
})

test_that("the plot has a bar for each sequence", {
  expect_digits(drawn(plot(enumerate_samples(2, 0.3)))$C_rect[[1]][[4]], c(49, 21, 21, 9) / 100, 14)
})

test_that("too many flips are refused at once", {
  expect_bad_input(enumerate_samples(21, 0.5), "1 to 20")
  expect_bad_input(enumerate_samples(3, 1.5), "theta")
})
