file_of <- function(lines, open = file) {
  path <- withr::local_tempfile(.local_envir = parent.frame())
  connection <- open(path, "wb")
  writeLines(lines, connection, useBytes = TRUE)
  close(connection)
  path
}

as_lines <- function(rows) {
  columns <- lapply(rows, function(column) if (is.double(column)) sprintf("%a", column) else column)
  c(paste(names(rows), collapse = ","), do.call(paste, c(columns, sep = ",")))
}

test_that("a compressed file gives the fit in memory, and a saved fit reads it again", {
  path <- file_of(as_lines(source_rows), gzfile)
  expect_fits_as_in_memory(function(column) from_file(path, column, rows = 7000))
  fit <- unserialize(serialize(fit_mle(from_file(path, "y"), "weibull"), NULL))
  expect_same_fit(fit, fit_mle(source_rows$y, "weibull"), TRUE)
})

test_that("files as people save them give the clean result", {
  expected <- coef(fit_mle(y ~ g, "norm", data.frame(y = c(1.5, 2.25, 4, 10), g = c("a b", "c"))))
  forms <- list(
    c("\ufeffy,g\r", "1.5,a b\r", "2.25,c\r", "", "4,a b\r", "1e1,c\r", ",\r"),
    c("Yields of y; by g", "", "Y;G", "1,5;a b", "2,25;c", "4;a b", "10;c"),
    c("Report\t\t", "id\ty\tg", "1\t 1.5 \ta b", "2\t2.25\tc", "3\t4\ta b", "4\t10\tc", "5\tNA\tc"),
    c('"y" "g"', '"1" 1.5 "a b"', '"2" 2.25 "c"', '"3" 4 "a b"', '"4" 10 "c"'),
    c('"g","y","note"', '"a b","1.5","x,', 'y"', 'c,"2.25",', "a b,4,", "c,10,")
  )
  for (lines in forms) {
    expect_equal(coef(fit_mle(y ~ g, "norm", from_file(file_of(lines), rows = 3))), expected)
  }
  expect_equal(coef(fit_mle(from_file(file_of(c("y", "1,5", "2,5")), "y"), "exp")), c(rate = 0.5))
  expect_equal(
    coef(fit_mle(from_file(file_of(c("y", "true", "FALSE")), "y"), "bernoulli")), c(theta = 0.5)
  )
})

test_that("a bad or ambiguous row is named", {
  fit_to <- function(lines, ...) fit_mle(from_file(file_of(lines), "y", ..., rows = 3), "gamma")
  expect_bad_input(fit_to(c("y", 1:7, "seven")), "row 8 has \"seven\"")
  expect_bad_input(fit_to(c("y", 1:7, -2)), "y\\[8\\] is -2")
  expect_bad_input(fit_to(c("y,z", paste0(1:4, ",a"), "5")), "line 6 has 1 field where")
  expect_bad_input(fit_to(c("y,z", "1,a", "2,b,3,c")), "line 3 has 4 fields")
  expect_bad_input(fit_to(c("y,z", "1,5\" pipe", "2,b", "3,7\" pipe")), "line 2 has a quote")
  expect_bad_input(fit_to(c("y;z", "1,200;a", "950;b")), "decimals or thousands")
  expect_bad_input(fit_to(c("y,z", "1,a", "2,\"b")), "line 3 has a quote")
  expect_bad_input(fit_mle(y ~ z, "norm", from_file(file_of(c("y,z", "1,5%", "2,7%")))), "5%")
  expect_bad_input(fit_to(c("g,y", "a,1", "b,2", "c,4", "Total,7")), "row of totals")
  expect_bad_input(
    fit_mle(y ~ g, "exp", from_file(file_of(c("y,g", "1,a", "2,b", "3,A")))), "\"a\" and \"A\""
  )
  expect_bad_input(from_file(tempfile()), "no file")
})

test_that("a cut-off file is never fitted", {
  for (open in list(gzfile, bzfile, xzfile)) {
    path <- file_of(as_lines(source_rows["y"]), open)
    expect_identical(nobs(fit_mle(from_file(path, "y"), "gamma")), 24000)
    writeBin(readBin(path, "raw", file.size(path) %/% 2), path)
    expect_bad_input(fit_mle(from_file(path, "y"), "gamma"), "cut off|cannot be read")
  }
})

test_that("a Parquet file gives the fit in memory", {
  skip_if_not_installed("duckdb")
  path <- withr::local_tempfile(fileext = "[1].parquet")
  connection <- DBI::dbConnect(duckdb::duckdb())
  withr::defer(DBI::dbDisconnect(connection, shutdown = TRUE))
  DBI::dbWriteTable(connection, "rows", source_rows)
  DBI::dbExecute(
    connection, paste("COPY rows TO", DBI::dbQuoteString(connection, path), "(FORMAT PARQUET)")
  )
  expect_fits_as_in_memory(function(column) from_file(path, column, rows = 7000))
  expect_fits_as_in_memory(function(column) from_database(connection, "rows", column))
  writeBin(readBin(path, "raw", file.size(path) %/% 2), path)
  expect_bad_input(fit_mle(from_file(path, "y"), "gamma"), "cannot be read")
})
