file_of <- function(lines, open = file) {
  path <- withr::local_tempfile(.local_envir = parent.frame())
  connection <- open(path, "wb")
  writeLines(lines, connection, useBytes = TRUE)
  close(connection)
  path
}

as_lines <- function(rows) {
  columns <- lapply(
    rows, function(column) if (is.double(column)) sprintf("%.17g", column) else column
  )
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
    c("Lab results,,", "id,y,g", "1,1.5,a b", "2,2.25,c", "3,4,a b", "4,10,c", "5,.,c"),
    c("g,y", "a b,1.5", "  ", "c,2.25", "a b,4", "c,10"),
    c("sep=;", "y;g", "1.5;a b", "2.25;c", "4;a b", "10;c"),
    c(
      "Site,Hill", "Run,12", "", '"site', 'name",g,y', "a,a b,1.5", "b,c,2.25", "c,a b,4", "d,c,10"
    ),
    c("y,g", "1.5,a b,", "2.25,c,", "4,a b,", "10,c,"),
    c("y,g,", "1.5,a b", "2.25,c", "4,a b", "10,c"),
    c("y\tg", "r1\t1.5\ta b", "r2\t2.25\tc", "r3\t4\ta b", "r4\t10\tc"),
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
  expect_identical(nobs(fit_to(c("y,z", "1,5\" pipe", "2,b", "3,7\" pipe"))), 3)
  expect_bad_input(fit_to(c("y;z", "1,200;a", "950;b")), "decimals or thousands")
  expect_bad_input(fit_to(c("y,z", "1,a", "2,\"b")), "line 3 has a quote")
  expect_bad_input(fit_mle(y ~ z, "norm", from_file(file_of(c("y,z", "1,5%", "2,7%")))), "5%")
  expect_bad_input(fit_to(c("g,y", "a,1", "b,2", "c,4", "Total,7")), "row of totals")
  expect_bad_input(
    fit_mle(y ~ g, "exp", from_file(file_of(c("y,g", "1,a", "2,b", "3,A")))), "\"a\" and \"A\""
  )
  expect_bad_input(from_file(tempfile()), "no file")
})

mean_in <- function(lines, column = "y", ...) {
  coef(fit_mle(from_file(file_of(lines), column, ...), "norm", na.rm = TRUE))[["mean"]]
}

test_that("row names are passed over, or refused if they could be data", {
  rows <- data.frame(V1 = c(1.5, 2, 4), V2 = c(7, 8, 12), note = NA)
  written <- function(write, ...) capture.output(write(...))
  for (sep in c(" ", "\t", ",")) {
    expect_equal(mean_in(written(write.table, rows[1:2], sep = sep), "V1"), 2.5)
    expect_equal(mean_in(written(write.table, rows[2], sep = sep), "V2"), 9)
  }
  expect_equal(mean_in(written(write.csv, rows), "V1"), 2.5)
  expect_named(
    coef(fit_mle(V2 ~ ., "exp", from_file(file_of(written(write.csv, rows[1:2]))))),
    c("(Intercept)", "V1")
  )
  expect_bad_input(mean_in(written(write.table, rows, sep = "\t", na = ""), "V2"), "one field more")
})

test_that("a row of data is never the header, though years may be", {
  lines <- capture.output(write.csv(quakes[1:200, ], row.names = FALSE))
  for (name in c("x4", "4", "41")) expect_bad_input(mean_in(lines, name), "no column")
  expect_bad_input(mean_in(c("n,g", "1,y", "2,4", "3,5")), "no column `y`")
  expect_bad_input(mean_in(c('"","value"', '"1",50', '"2",60'), "x"), "no column `x`")
  expect_equal(mean_in(c("Sales,,", "shop,2023,2024", "a,1,2", "b,3,6"), "X2024"), 4)
})

test_that("a mark is for thousands only where the column shows it, or `dec` is given", {
  sales <- c("y;share", "1.200;0,5", "950;0,25", "2.500;0,75")
  expect_bad_input(mean_in(sales), "\"1.200\", whose point may mark decimals or thousands")
  expect_equal(mean_in(sales, dec = ","), 1550)
  expect_equal(mean_in(sales, dec = "."), 953.7 / 3)
  expect_bad_input(mean_in(c("y", "1.200", "950")), "decimals or thousands")
  expect_bad_input(mean_in(c("y;g", "6.307;a", "1.254;b")), "decimals or thousands")
  expect_equal(mean_in(c("y", "1.200", "950.000")), 475.6)
  expect_equal(mean_in(c("y", "T", "F", "F", "F")), 0.25)
  expect_equal(mean_in(c("Net Y", "\u22121,5", "2,5"), "net_y"), 0.5)
  expect_equal(mean_in(c("y;z", "1,200;0,5", "3;1")), 2.1)
  expect_equal(mean_in(c("y;z", "1.200,5;a", "1.000;b")), 1100.25)
  expect_equal(mean_in(c("y,z", '"1,200.5",a', '"1,000",b')), 1100.25)
  # The first fraction comes long after the first block.
  expect_bad_input(
    mean_in(c("y;share", rep("950;0,25", 2e4), "1.200;0,5")), "decimals or thousands"
  )
  expect_equal(
    mean_in(c("y;g", rep("2;a", 3e4), "2,5;b", rep("2;a", 3e4), "1,5;b"), rows = 1000), 2
  )
})

test_that("totals and means are refused with or without a label, and a category is not", {
  lines <- c("id,name,y", paste0(1:6, ",", letters[1:6], ",", c(1.5, 2, 4, 8, 3, 5.5)))
  for (foot in c(",Total,24", "Summe,,24", ",,24", "7,all,24", ",Total,31", ",Average,4")) {
    expect_bad_input(mean_in(c(lines, foot)), "row 7 looks like a row of totals")
  }
  expect_bad_input(mean_in(append(lines, ",,24", 1)), "row 1 looks like")
  expect_bad_input(
    mean_in(c(append(lines, ",North total,7.5", 4), ",South total,16.5")), "row 4 looks like"
  )
  long <- c("g,y", paste0("a,", 1:3e4 %% 7))
  for (foot in list(c("UK,90000", "Source: a survey,"), c("x,90000", "y,3"), "Count,30000")) {
    expect_bad_input(mean_in(c(long, foot)), "row 30,001 looks like")
  }
  expect_bad_input(mean_in(c(long, "Total (n),90000")), "row 30,001 looks like")
  expect_bad_input(mean_in(append(long, "a,63", 22)), "row 22 looks like")
  expect_equal(mean_in(c(lines, "7,Total,11"), text = "name"), 5)
  expect_equal(mean_in(c("y", 1, 2, 3)), 2)
  expect_equal(mean_in(c("op,y", paste0(c("total", "partial"), ",", c(1, 2, 3, 2)))), 2)
})

test_that("a mark for a missing value never makes a factor", {
  fit_to <- function(x, ...) {
    fit_mle(y ~ x, "exp", from_file(file_of(c("y,x", paste0(seq_along(x) %% 7 + 1, ",", x))), ...))
  }
  x <- c(1.5, 2.5, 4, 5)
  expect_identical(nobs(fit_to(c(rep(".", 5), x))), 4)
  for (count in c(5, 2e4)) {
    marked <- c(rep("unknown", count), x)
    expect_bad_input(fit_to(marked), "\"unknown\".*`na`")
    expect_identical(names(coef(fit_to(marked, na = "unknown"))), c("(Intercept)", "x"))
  }
  expect_identical(nobs(fit_to(c(rep(x, 1e4), "-999.00"), na = "-999")), 4e4)
  expect_bad_input(fit_to(c("a", "b", ".", "a", "b")), "na = \".\"")
  expect_bad_input(fit_to(paste(1:9, "kg")), "1 kg")
  expect_length(coef(fit_to(rep(c("10mg", "20mg"), 5))), 2)
})

test_that("labels are one level however their accents are stored", {
  lines <- c("y,g", "1,caf\u00e9", "3,cafe\u0301", "5,\"5\"\" pipe\"")
  expected <- c("5\" pipe", "caf\u00e9")
  expect_identical(fit_mle(y ~ g, "exp", from_file(file_of(lines)))$xlevels$g, expected)
  path <- withr::local_tempfile()
  for (encoding in c("latin1", "UTF-16")) {
    writeBin(
      iconv(paste0(lines[-3], "\r", collapse = ""), "UTF-8", encoding, toRaw = TRUE)[[1]], path
    )
    expect_identical(
      fit_mle(y ~ g, "exp", from_file(path, encoding = encoding))$xlevels$g, expected
    )
  }
  expect_bad_input(fit_mle(from_file(path, "y"), "exp"), "UTF-16")
  writeBin(charToRaw("y,g\n1,caf\xe9\n2,bar\n"), path)
  expect_bad_input(fit_mle(y ~ g, "exp", from_file(path)), "`encoding`")
  regions <- from_file(file_of(c("y,g", "1,\"NA\"", "2,EU", "3,NA")), text = "g")
  expect_identical(fit_mle(y ~ g, "exp", regions)$model$g, factor(c("NA", "EU")))
})

test_that("blocks end between records, and a fault in any of them has its line", {
  lines <- c("y,note", paste0(1:2e4, ",\"two\nlines\""))
  expect_equal(mean_in(lines, rows = 1), 10000.5)
  plain <- c("y,z", paste0(1:4e4, ",a"))
  # Some of these are the first lines of a block.
  for (line in c(2, 9520:9524, 30000)) {
    expect_bad_input(
      mean_in(replace(plain, line, "7"), rows = 1), paste("line", format_count(line), "has 1 field")
    )
  }
  expect_bad_input(mean_in(replace(plain, 30000, "7,\"a")), "line 30,000 has a quote")
})

test_that("a file is parsed once, and again only if it has changed", {
  path <- file_of(as_lines(source_rows["y"]))
  source <- from_file(path, "y")
  fit <- fit_mle(source, "weibull")
  stamp <- file.mtime(path)
  Sys.setFileTime(path, stamp <- trunc(stamp) - 100)
  limits <- confint(fit)
  lines <- readLines(path)
  writeLines(replace(lines, 2:9000, chartr("12", "21", lines[2:9000])), path)
  Sys.setFileTime(path, stamp)
  expect_identical(confint(fit), limits)
  Sys.setFileTime(path, stamp + 10)
  expect_bad_input(confint(fit), "changed")
})

test_that("a cut-off or damaged file is never fitted", {
  for (open in list(gzfile, bzfile, xzfile)) {
    path <- file_of(as_lines(source_rows["y"]), open)
    expect_identical(nobs(fit_mle(from_file(path, "y"), "gamma")), 24000)
    bytes <- readBin(path, "raw", file.size(path))
    middle <- length(bytes) %/% 2
    for (spoiled in list(
      bytes[1:middle], head(bytes, -3), replace(bytes, middle + 0:9, as.raw(0))
    )) {
      writeBin(spoiled, path)
      expect_bad_input(fit_mle(from_file(path, "y"), "gamma"), "damaged or cut off")
    }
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

test_that("a Parquet folder has the columns that it was partitioned by", {
  skip_if_not_installed("duckdb")
  folder <- withr::local_tempfile()
  connection <- DBI::dbConnect(duckdb::duckdb())
  withr::defer(DBI::dbDisconnect(connection, shutdown = TRUE))
  rows <- transform(source_rows, g = sub("east", "far/east", g), year = c(9, 10, NA))
  rows[c("day", "code", "wet")] <- list(
    as.Date("2020-01-01") + rows$year, c("01", "02"), rows$x > 0
  )
  DBI::dbWriteTable(connection, "rows", rows)
  DBI::dbExecute(connection, paste(
    "COPY rows TO", DBI::dbQuoteString(connection, folder),
    "(FORMAT PARQUET, PARTITION_BY (g, year, day, code, wet))"
  ))
  file.create(file.path(folder, "_SUCCESS"))
  for (formula in c(y ~ x + g, y ~ year, y ~ day + code + wet)) {
    expect_same_fit(fit_mle(formula, "gamma", from_file(folder)), fit_mle(formula, "gamma", rows))
  }
  expect_bad_input(from_file(folder, dec = ","), "`dec` is for text")
})
