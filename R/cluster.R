# Running the package's own functions on the workers of a `parallel` cluster.

check_cluster <- function(cluster) {
  if (!is.null(cluster) && !(inherits(cluster, "cluster") && length(cluster) > 0)) {
    bad_input(
      "`cluster` must be a cluster, not ", described(cluster),
      ".\nMake one with parallel::makeCluster()."
    )
  }
  cluster
}

# Calls f(item, ...) for each item, on the workers in turn. A worker's refusal is raised here.
on_workers <- function(cluster, items, f, ..., lost = "a worker of `cluster` was lost") {
  loaded <- blaming(
    parallel::clusterCall(cluster, load_on_worker, dirname(system.file(package = "fisherlik"))),
    lost, "Make a new cluster."
  )
  if (!all(vapply(loaded, isTRUE, NA))) {
    bad_input("a worker of `cluster` cannot load fisherlik.\nInstall it on every machine.")
  }
  results <- blaming(
    parallel::clusterApply(cluster, items, catching_refusals, f, ...), lost, "Make a new cluster."
  )
  for (result in results) {
    if (inherits(result, "fisherlik_error")) refuse(sub("fisherlik_", "", class(result)[1]), conditionMessage(result))
  }
  results
}

catching_refusals <- function(item, f, ...) tryCatch(f(item, ...), fisherlik_error = identity)

# It must not bring the package's namespace along, because the worker may not yet find that.
load_on_worker <- function(library) {
  requireNamespace("fisherlik", lib.loc = c(library, .libPaths()), quietly = TRUE)
}
environment(load_on_worker) <- baseenv()
