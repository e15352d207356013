#' @rdname sources
#' @export
from_cluster <- function(cluster, shards, read, column = NULL) {
  check_given(missing(cluster), "cluster", "one from parallel::makeCluster()")
  check_given(missing(shards) || length(shards) == 0, "shards", "at least one")
  check_reader(if (!missing(read)) read)
  workers <- prepare_workers(cluster)[seq_len(min(length(cluster), length(shards)))]
  names <- vapply(
    shards, function(shard) if (is.atomic(shard) && length(shard) == 1) format(shard) else "", ""
  )
  labels <- paste("shard", ifelse(nzchar(names), names, seq_along(shards)))
  dealt <- unname(split(seq_along(shards), rep_len(seq_along(workers), length(shards))))
  source <- new_source(
    "cluster", "the cluster", column,
    id = hold(workers), holdings = vapply(dealt, function(own) toString(labels[own], 200), "")
  )
  loads <- lapply(dealt, function(own) stats::setNames(as.list(shards)[own], labels[own]))
  units <- on_workers(workers, loads, "keep_shards", list(read, source$id), source$holdings)
  source$units <- first_units(do.call(c, units)[order(unlist(dealt))])
  source
}

# On a worker. Gives the units of each shard's times. A part's `cache` lets a job keep what it has
# made from that part.
keep_shards <- function(shards, read, id) {
  handles[[id]] <- Map(function(shard, label) {
    data <- blaming(read(shard), paste("`read` failed for", label), "Nothing was fitted.")
    list(data = as_part(data, label), label = label, before = 0, cache = new.env())
  }, shards, names(shards))
  lapply(handles[[id]], units_in_part)
}

run_on_shards <- function(source, columns, job, details) {
  Reduce(function(so_far, part) with_part(so_far, part, columns, job, details), held(source), NULL)
}

# nolint start: object_name_linter.
#' @export
run_job.fisherlik_cluster <- function(source, columns, job, details) {
  # nolint end
  workers <- held(source)
  results <- on_workers(
    workers, rep(list(source[c("label", "id")]), length(workers)), "run_on_shards",
    list(c(columns, list(units = source$units)), job, details), source$holdings
  )
  check_some_rows(Reduce(function(a, b) merged(a, b, job, details), results), source)
}
