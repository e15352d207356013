library(testthat)
library(fisherlik)

test_check("fisherlik")
