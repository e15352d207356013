# Calling the package's functions on the workers of a `parallel` cluster.

prepare_workers <- function(cluster) {
  if (!inherits(cluster, "cluster") || length(cluster) == 0) {
    bad_input(
      "`cluster` must be a cluster, not ", described(cluster),
      ".\nMake one with parallel::makeCluster()."
    )
  }
  library <- dirname(system.file(package = "fisherlik"))
  loaded <- exchange(cluster, rep(list(library), length(cluster)), load_on_worker)
  if (!all(vapply(loaded, isTRUE, NA))) {
    bad_input("a worker of `cluster` cannot load fisherlik.\nInstall it on every machine.")
  }
  cluster
}

# Calls the package's function of this name on each item, one to a worker. A refusal is raised here.
on_workers <- function(cluster, items, name, arguments, holdings = NULL) {
  results <- exchange(cluster, items, call_on_worker, name, arguments, holdings = holdings)
  for (result in results) {
    if (inherits(result, "error")) {
      refuse(
        if (inherits(result, "fisherlik_error")) kind_of(result) else "bad_input",
        conditionMessage(result)
      )
    }
  }
  results
}

# An interrupted call leaves replies unread, so each reply must show that it answers this request.
exchange <- function(cluster, items, f, ..., holdings = NULL) {
  token <- tempfile()
  replies <- tryCatch(
    parallel::clusterApply(cluster, items, reply_with, token, f, ...),
    error = function(e) {
      answers <- function(i) {
        !inherits(try(parallel::clusterCall(cluster[i], c), silent = TRUE), "try-error")
      }
      lost <- Position(Negate(answers), seq_along(cluster))
      bad_input(
        "worker ", if (!is.na(lost)) paste0(lost, " "), "of `cluster` was lost",
        if (length(holdings) && !is.na(lost)) paste(", and with it", holdings[lost]), ": ",
        conditionMessage(e),
        "\nMake a new cluster. Nothing was fitted."
      )
    }
  )
  if (!all(vapply(replies, function(reply) is.list(reply) && identical(reply$token, token), NA))) {
    bad_input("`cluster` is still answering a call that was interrupted.\nMake a new cluster.")
  }
  lapply(replies, `[[`, "value")
}

# These travel, and must not bring along a namespace that the worker may not yet have found.
reply_with <- function(item, token, f, ...) {
  list(token = token, value = tryCatch(f(item, ...), error = identity))
}
load_on_worker <- function(library) {
  requireNamespace("fisherlik", lib.loc = c(library, .libPaths()), quietly = TRUE)
}
call_on_worker <- function(item, name, arguments) {
  do.call(name, c(list(item), arguments), quote = TRUE, envir = asNamespace("fisherlik"))
}
environment(reply_with) <- environment(load_on_worker) <- environment(call_on_worker) <- baseenv()
