# Whole fits to a CSV file, beside one fread() of it. Each fit has a new source, so it parses anew.
set.seed(8)

rows_of_kind <- list(
  "1 column" = function(n) data.frame(y = rlogis(n, 3, 2)),
  "3 columns" = function(n) {
    x <- rnorm(n)
    g <- sample(c("coast", "hill", "town"), n, TRUE)
    data.frame(y = rbinom(n, 1, plogis(x + (g == "hill"))), x, g)
  },
  "10 columns" = function(n) {
    x <- matrix(rnorm(9 * n), n)
    data.frame(y = rbinom(n, 1, plogis(x %*% seq(-0.4, 0.4, 0.1))), x)
  }
)

fit_to <- `environment<-`(function(path, kind) {
  if (kind == "1 column") {
    fisherlik::fit_mle(fisherlik::from_file(path, "y"), "logis")
  } else {
    fisherlik::fit_mle(y ~ ., "bernoulli", fisherlik::from_file(path))
  }
}, globalenv())

path <- tempfile(fileext = ".csv")
for (kind in names(rows_of_kind)) {
  data.table::fwrite(rows_of_kind[[kind]](2e6), path)
  task <- paste0(if (kind == "1 column") "logis" else "logistic", ", 2e6 rows of ", kind)
  took <- seconds(function() fit_to(path, kind), 15)
  record(task, "one `fread`", took, function() data.table::fread(path), 0.1)
  record(task, "one `fread`, on two threads", took, function() data.table::fread(path, nThread = 2))
}

unlink(path)
peaks <- vapply(c(2, 8, 30), function(more) {
  for (k in seq_len(more)) data.table::fwrite(rows_of_kind[["3 columns"]](1e6), path, append = TRUE)
  in_new_process(function(fit_to, path) {
    fit_to(path, "3 columns")
    peak_megabytes()
  }, fit_to, path)
}, 0)
unlink(path)
remark(sprintf(
  "3 columns: the process peaks at %.0f MB for 2e6 rows, %.0f MB for 1e7, and %.0f MB for 4e7.",
  peaks[1], peaks[2], peaks[3]
))
