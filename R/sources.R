#' Data that stay where they are
#'
#' A source is read in parts, so the data need not fit in memory. With `column`, it is an `x` for
#' [fit_mle()] or [sufficient_stats()]. Without, it is the `data` of a [formula][fit_mle.formula].
#' The fit is the one that the same data give in memory.
#'
#' A family with sufficient statistics reads a source once. Otherwise the first pass keeps some
#' 20,000 rows to start from, and each Newton step is one more pass: about four in all. A profile
#' interval takes about twenty, and a likelihood curve or a `"laplace"` fit hundreds, so a printout
#' shows Wald intervals. A source of up to 20,000 rows is simply held in the fit. For a larger one,
#' what needs each observation is refused: residuals, plots of the data, the sandwich, r* and
#' resampling.
#'
#' A bad row, a damaged file, a lost worker or a lost connection is an error that says where. A
#' saved fit keeps its estimates and errors, but can read again only from a file or from chunks.
#'
#' 64-bit integers are taken as numbers. A `difftime` has the units of the first part, as in
#' [rbind()].
#'
#' @section Formulas:
#' Factor levels and the bases of `poly()`, `scale()`, `ns()` and `bs()` of one variable are those
#' of all the data. Finding a spline's knots takes two more passes. Any other term that depends on
#' other rows, such as `x - mean(x)`, is refused. Your own functions go to a cluster's workers with
#' the variables that they name.
#'
#' @section Files:
#' A file is parsed once for a fit. The columns that the model names are kept in [tempdir()], at
#' about 8 bytes a value, so that later passes are quick and memory does not grow with the file.
#'
#' Delimited text may be compressed by gzip, bzip2 or xz, and is then unpacked into `tempdir()` and
#' checked first. A plain file that was cut within its last field looks whole, so compress files
#' that travel.
#'
#' | in the file | what is done |
#' |---|---|
#' | up to 200 lines above the header | skipped. The header is the line that names the columns |
#' | empty rows, and row names | skipped |
#' | an empty field, or `NA` | missing |
#' | `.`, `N/A`, `n/a`, `#N/A`, `NULL`, `NaN` | missing, in a column of numbers |
#' | a word in a column whose distinct values are mostly numbers | refused, unless it is in `na` |
#' | `1,234.5` or `1.234,5` | a number, with a mark for thousands |
#' | `1,200`; or `1.200` beside `950`, `0,5` or `;` | refused, unless the file or `dec` decides |
#' | labels that differ only in case, spaces or a full stop | refused, unless named in `text` |
#' | a row of totals or means | refused. It is known by its label, or as the sum of the rows above |
#' | a row with too few or too many fields | refused |
#'
#' Parquet needs the duckdb package. `path` may be a folder of Parquet files, and subfolders named
#' like `year=2024` then give a column.
#'
#' @section Databases:
#' Only the columns that the model names are read. The server does the work for counts, which it
#' tabulates, and for families with sufficient statistics, whose sums it takes about the centre of
#' the data. `"lnorm"`, `"gamma"` and `"beta"` need its `LN()` for that. Otherwise the rows are
#' fetched in parts. `NULL` is `NA`. To fetch from PostgreSQL use the RPostgres driver, because
#' RPostgreSQL holds a whole result in memory.
#'
#' @section Clusters:
#' Each worker reads its own shards once, when the source is made, and keeps them until the cluster
#' stops. After the first pass only sums travel. If workers share a machine, set
#' `options(fisherlik.threads = 1)` on them.
#'
#' @param path String: the file, or a folder of Parquet files.
#' @param column String: the column that holds the values, or `NULL` for a formula's data. Its
#'   letter case need not match.
#' @param sep,dec Strings: the field separator and the decimal mark. By default the separator is the
#'   tab, semicolon, comma, bar or space under which a line names the columns, and the numbers
#'   themselves show the mark.
#' @param text Character vector: columns to take as text just as they are, even if they look like
#'   numbers or have labels that differ only in case. In those, `"NA"` in quotes is a label.
#' @param na Character vector: further values that mean missing, such as `"-999"`, or `NULL`.
#' @param encoding String: the file's encoding, as for [file()].
#' @param rows Whole number up to 1e8: about how many rows to read at a time.
#' @param connection A DBI connection.
#' @param table String or `DBI::Id()`: a table or view.
#' @param read Function. For chunks, `read(i)` gives the `i`-th data frame, or `NULL` after the
#'   last, and must give the same on every pass. For a cluster, `read(shard)` gives that shard's
#'   data frame.
#' @param cluster A cluster from [parallel::makeCluster()], whose workers have fisherlik installed.
#' @param shards Vector or list, such as of file names, which is dealt out among the workers.
#' @param x A source.
#' @param ... Must be empty.
#' @return A `fisherlik_source`.
#' @references Chan, T. F., Golub, G. H. and LeVeque, R. J. (1983) Algorithms for computing the
#'   sample variance. *The American Statistician* 37, 242--247.
#' @examples
#' path <- tempfile(fileext = ".csv.gz")
#' write.csv(quakes, gzfile(path), row.names = FALSE)
#' fit_mle(from_file(path, "depth"), "gamma")
#' fit_mle(stations ~ mag, "nbinom", from_file(path))
#'
#' halves <- split(quakes, rep(1:2, 500))
#' sufficient_stats(from_chunks(function(i) if (i <= 2) halves[[i]], "mag"), "norm")
#'
#' if (requireNamespace("RSQLite")) {
#'   connection <- DBI::dbConnect(RSQLite::SQLite())
#'   DBI::dbWriteTable(connection, "quakes", quakes)
#'   print(fit_mle(from_database(connection, "quakes", "stations"), "nbinom"))
#'   DBI::dbDisconnect(connection)
#' }
#' \donttest{
#' cluster <- parallel::makeCluster(2, master = "127.0.0.1")
#' shard <- function(rows) datasets::quakes[rows, ]
#' fit_mle(from_cluster(cluster, list(1:500, 501:1000), shard, "depth"), "weibull")
#' parallel::stopCluster(cluster)
#' }
#' @name sources
NULL

# `label` names it in messages. Each kind has a method of each_part() or of run_job().
new_source <- function(kind, label, column, ...) {
  if (!is.null(column)) check_name(column, "column")
  structure(
    list(label = label, column = column, ...),
    class = c(paste0("fisherlik_", kind), "fisherlik_source")
  )
}

is_source <- function(x) inherits(x, "fisherlik_source")

#' @rdname sources
#' @export
print.fisherlik_source <- function(x, ...) {
  check_dots_empty(...)
  cat(
    if (is.null(x$column)) "The rows" else paste0("The column `", x$column, "`"), " of ", x$label,
    "\n", sep = ""
  )
  invisible(x)
}

#' @rdname sources
#' @export
from_chunks <- function(read, column = NULL) {
  new_source("chunks", "the chunks", column, read = check_reader(if (!missing(read)) read))
}

check_reader <- function(read) {
  if (!is.function(read)) {
    bad_input(
      "`read` must be a function, not ", described(read), ".\nIt should return a data frame."
    )
  }
  read
}

# Connections and clusters stay here, so that a fit holds none and a saved one cannot use a stale
# one.
handles <- new.env()

new_id <- function() basename(tempfile(paste0(format(Sys.time(), "%s"), "-")))

hold <- function(handle) {
  id <- new_id()
  assign(id, handle, handles)
  id
}

held <- function(source) {
  if (is.null(handles[[source$id]])) {
    bad_input(source$label, " belongs to another R process.\nMake the source again, and fit that.")
  }
  handles[[source$id]]
}

# Calls visit(part) for each part, which has `data`, a `label`, and the rows `before` it. `columns`
# has the names that are `needed`, those that are `optional`, those whose case must be `exact`, and
# whether `all` are wanted.
each_part <- function(source, columns, visit) UseMethod("each_part")

#' @export
each_part.fisherlik_chunks <- function(source, columns, visit) {
  i <- 0L
  repeat {
    label <- paste("chunk", i <- i + 1L)
    data <- blaming(
      source$read(i), paste("`read` failed for", label),
      "Nothing was fitted. After the last chunk it must return NULL."
    )
    if (is.null(data)) break
    visit(
      list(
        data = check_as_before(as_part(data, label), label, source$seen), label = label, before = 0
      )
    )
  }
}

# A fit that reads its chunks again keeps a glimpse of each in `seen`.
check_as_before <- function(data, label, seen) {
  if (!is.null(seen)) {
    glimpse <- c(
      nrow(data),
      lapply(utils::head(as.list(data), 5), function(column) unclass(column)[c(1, NROW(column))])
    )
    if (!identical(or_else(seen[[label]], glimpse), glimpse)) {
      bad_input(
        label,
        " has changed since it was first read.\n`read` must give the same data on every pass."
      )
    }
    seen[[label]] <- glimpse
  }
  data
}

as_part <- function(data, label) {
  if (!is.data.frame(data) && !is.list(data) && !is.matrix(data)) {
    bad_input("`read` gave ", described(data), " for ", label, ".\nIt must give a data frame.")
  }
  blaming(as.data.frame(data), paste(label, "is not a table"), "`read` must give a data frame.")
}

# A name as read.csv() would write it, in any letter case, and with spaces for underscores.
name_key <- function(name) tolower(chartr("_", ".", make.names(name)))

# The names wanted among those on offer, each named as the user wrote it.
match_columns <- function(columns, offered, label) {
  find <- function(name) {
    found <- which(offered == name)
    if (!length(found) && !name %in% columns$exact) {
      found <- which(name_key(offered) == name_key(name) & nzchar(offered))
    }
    if (length(found) > 1) {
      bad_input(label, " has ", length(found), " columns named `", name, "`.\nRename all but one.")
    }
    c(found, NA)[1]
  }
  places <- c(vapply(columns$needed, find, 0L), vapply(columns$optional, find, 0L))
  lacking <- columns$needed[is.na(places[seq_along(columns$needed)])]
  if (length(lacking)) {
    bad_input(
      label, " has no column `", lacking[1], "`.\nChoose from ",
      backticked(utils::head(offered, 30)), "."
    )
  }
  places <- places[!is.na(places)]
  if (isTRUE(columns$all)) {
    rest <- setdiff(which(nzchar(offered)), places)
    places <- sort(c(places, stats::setNames(rest, offered[rest])))
  }
  places
}

# A job is a list of map(part, details, so_far), which gives a part's result, and merge(a, b,
# details). It goes by its name, less "_job", so that little has to be sent to a worker.
job_named <- function(name) get(paste0(name, "_job"))

run_job <- function(source, columns, job, details) UseMethod("run_job")

#' @export
run_job.default <- function(source, columns, job, details) {
  result <- NULL
  rows <- 0
  units <- NULL
  progress <- progress_meter("Reading rows", NA)
  each_part(source, columns, function(part) {
    units <<- first_units(list(units, units_in_part(part)))
    result <<- with_part(result, part, c(columns, list(units = units)), job, details)
    rows <<- rows + nrow(part$data)
    progress(rows)
  })
  check_some_rows(result, source)
}

units_in_part <- function(part) if (nrow(part$data) > 0) time_units(part$data)

# Times take the units of the first part that has them, as they do in rbind().
first_units <- function(of_parts) {
  units <- unlist(unname(of_parts))
  units[!duplicated(names(units))]
}

check_some_rows <- function(result, source) {
  if (is.null(result)) {
    bad_input("there are no rows in ", source$label, ".\nGive at least one observation.")
  }
  result
}

# The result so far, with this part's.
with_part <- function(so_far, part, columns, job, details) {
  if (nrow(part$data) == 0) {
    return(so_far)
  }
  places <- match_columns(columns, names(part$data), part$label)
  withCallingHandlers(
    {
      data <- with_plain_columns(part$data[places], columns$units)
      part$data <- stats::setNames(data, names(places))
      merged(so_far, job_named(job)$map(part, details, so_far), job, details)
    },
    fisherlik_error = function(e) refuse(kind_of(e), "in ", part$label, ", ", conditionMessage(e))
  )
}

merged <- function(a, b, job, details) {
  if (is.null(a) || is.null(b)) or_else(a, b) else job_named(job)$merge(a, b, details)
}
