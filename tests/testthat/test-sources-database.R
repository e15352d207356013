# `.ci/run` starts a PostgreSQL server, and says here where it listens.
postgres <- function() {
  skip_if(Sys.getenv("FISHERLIK_POSTGRES_PORT") == "", "no PostgreSQL server was given")
  DBI::dbConnect(
    RPostgreSQL::PostgreSQL(),
    host = "127.0.0.1", port = Sys.getenv("FISHERLIK_POSTGRES_PORT"), user = "postgres",
    dbname = "postgres"
  )
}

sqlite <- function() {
  skip_if_not_installed("RSQLite")
  DBI::dbConnect(RSQLite::SQLite())
}

# As text, so that no driver rounds the values.
create <- function(connection, table, rows) {
  quote <- function(name) DBI::dbQuoteIdentifier(connection, name)
  types <- ifelse(vapply(rows, is.character, NA), "TEXT", "DOUBLE PRECISION")
  DBI::dbExecute(
    connection,
    paste(
      "CREATE TEMPORARY TABLE", quote(table), "(", toString(paste(quote(names(rows)), types)), ")"
    )
  )
  if (inherits(connection, "SQLiteConnection")) {
    return(DBI::dbAppendTable(connection, table, rows))
  }
  cells <- lapply(
    rows, function(x) ifelse(is.na(x), "NULL", sprintf(if (is.character(x)) "'%s'" else "%.17g", x))
  )
  values <- paste0("(", do.call(paste, c(unname(cells), sep = ",")), ")", collapse = ",")
  DBI::dbExecute(connection, paste("INSERT INTO", quote(table), "VALUES", values))
}

for (server in c("sqlite", "postgres")) {
  test_that(paste(server, "gives the fit in memory"), {
    connection <- get(server)()
    withr::defer(DBI::dbDisconnect(connection))
    create(connection, "my rows", source_rows)
    expect_fits_as_in_memory(
      function(column) from_database(connection, "my rows", column, rows = 7000)
    )

    pushed <- c(
      norm = "stamp", pois = "count", unif = "y",
      if (server == "postgres") c(gamma = "stamp", lnorm = "y", beta = "share")
    )
    for (family in names(pushed)) {
      source <- from_database(connection, "my rows", pushed[[family]])
      reading <- column_reading(
        source, specification_of(check_family(family), NULL), NULL, NULL, FALSE
      )
      expect_identical(on_server(source, reading, summary_on_server)[1], 24000)
    }
  })

  test_that(paste("in", server, "a name stays text, NULL is NA, and a fault is named"), {
    connection <- get(server)()
    odd <- "cost \"net\"); DROP TABLE t; --"
    create(connection, "t", stats::setNames(data.frame(c(2, NA, 6), c(1, 2, -3)), c(odd, "y")))
    source <- from_database(connection, "t", odd)
    expect_equal(coef(fit_mle(source, "norm", na.rm = TRUE)), c(mean = 4, sd = 2))
    expect_bad_input(fit_mle(source, "norm"), "\\[2\\] is NA")
    expect_bad_input(fit_mle(from_database(connection, "t", "y"), "pois"), "y\\[3\\] is -3")
    expect_bad_input(from_database(connection, "t", "z"), "no column `z`")
    expect_bad_input(from_database(connection, "u"), "cannot be read")
    DBI::dbDisconnect(connection)
    expect_bad_input(fit_mle(source, "norm", na.rm = TRUE), "table \"t\" cannot be read")
  })
}

test_that("text among SQLite's numbers is not taken for zero", {
  connection <- sqlite()
  withr::defer(DBI::dbDisconnect(connection))
  create(connection, "t", data.frame(y = c(1, 2, 4)))
  DBI::dbExecute(connection, "INSERT INTO t VALUES ('none')")
  for (family in c("norm", "pois")) {
    expect_bad_input(fit_mle(from_database(connection, "t", "y"), family), "mixed type")
  }
})

test_that("a connection that the server drops is an error", {
  connection <- postgres()
  other <- postgres()
  withr::defer(DBI::dbDisconnect(other))
  create(connection, "t", source_rows["y"])
  fit <- fit_mle(from_database(connection, "t", "y"), "weibull")
  process <- DBI::dbGetQuery(connection, "SELECT pg_backend_pid()")[[1]]
  DBI::dbGetQuery(other, paste("SELECT pg_terminate_backend(", process, ", 5000)"))
  expect_bad_input(confint(fit), "table \"t\" cannot be read")
})

test_that("a column that the model does not name is not read, and no result is left open", {
  connection <- postgres()
  withr::defer(DBI::dbDisconnect(connection))
  DBI::dbExecute(connection, paste(
    "CREATE TEMPORARY TABLE t AS SELECT gen_random_uuid() AS id, k::float8 AS y, k - 3 AS x",
    "FROM generate_series(1, 5) k"
  ))
  expect_digits(coef(fit_mle(y ~ 1, "norm", from_database(connection, "t")))[1], 3, 12)
  expect_bad_input(fit_mle(from_database(connection, "t", "id"), "weibull"), "`id`|uuid")
  expect_bad_input(fit_mle(from_database(connection, "t", "x", rows = 2), "weibull"), "-2")
  expect_length(DBI::dbListResults(connection), 0)
})

test_that("64-bit columns are numbers, and a table's counts are not taken for its rows", {
  skip_if_not_installed("sandwich")
  connection <- sqlite()
  withr::defer(DBI::dbDisconnect(connection))
  rows <- data.frame(x = round(seq(1e9, 9e9, length.out = 50)), y = cars$dist)
  DBI::dbWriteTable(connection, "wide", rows, field.types = c(x = "INTEGER", y = "INTEGER"))
  fit <- fit_mle(y ~ log1p(x), "norm", from_database(connection, "wide", rows = 4))
  expect_digits(coef(fit)[1:2], coef(lm(y ~ log1p(x), rows)), 9)

  clustered <- function(x) sandwich::vcovCL(fit_mle(x, "nbinom"), cluster = cars$speed)
  expect_digits(clustered(from_database(connection, "wide", "y")), clustered(cars$dist), 9)
  DBI::dbWriteTable(connection, "long", source_rows["count"])
  counted <- fit_mle(from_database(connection, "long", "count"), "nbinom")
  expect_bad_input(sandwich::sandwich(counted), "each observation")
  expect_digits(
    vcov(counted, "sandwich"), vcov(fit_mle(source_rows$count, "nbinom"), "sandwich"), 9
  )
})
