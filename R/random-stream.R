# Using R's random stream, and leaving it as the user expects.

# Seeds the stream, and records the seed, as the methods of simulate() in stats do.
with_seed <- function(seed, draw) {
  if (is.null(seed)) {
    if (is.null(globalenv()$.Random.seed)) stats::runif(1)
    before <- globalenv()$.Random.seed
    return(structure(draw(), seed = before))
  }
  leaving_stream({
    set.seed(check_whole(seed, "seed", -.Machine$integer.max, .Machine$integer.max))
    structure(draw(), seed = structure(seed, kind = as.list(RNGkind())))
  })
}

# For draws that are only a way to integrate: the result is always the same.
with_own_seed <- function(code) {
  leaving_stream({
    set.seed(1, "Mersenne-Twister", "Inversion", "Rejection")
    code
  })
}

# Runs code that draws, and puts the random stream back as it was.
leaving_stream <- function(code) {
  before <- globalenv()$.Random.seed
  on.exit(if (!is.null(before)) {
    assign(".Random.seed", before, globalenv())
  } else if (!is.null(globalenv()$.Random.seed)) {
    rm(".Random.seed", envir = globalenv())
  })
  code
}

# Calls work(count) for batches that add up to `total`. Each has a seed of its own from the user's
# stream, so the results are the same wherever they are run.
in_batches <- function(total, size, work, label, cluster = NULL) {
  size <- max(2, min(floor(size), 250))
  counts <- diff(unique(c(seq(0, total, by = size), total)))
  seeds <- sample.int(.Machine$integer.max, length(counts))
  batches <- Map(
    function(count, seed) list(count = count, seed = seed, kinds = RNGkind()), counts, seeds
  )
  if (!is.null(cluster)) prepare_workers(cluster)
  rounds <- split(batches, (seq_along(batches) - 1) %/% max(1, length(cluster)))
  progress <- progress_meter(label, length(rounds))
  results <- lapply(seq_along(rounds), function(i) {
    progress(i - 1)
    if (is.null(cluster)) {
      lapply(rounds[[i]], run_batch, work)
    } else {
      on_workers(cluster, rounds[[i]], "run_batch", list(work))
    }
  })
  unlist(results, recursive = FALSE, use.names = FALSE)
}

run_batch <- function(batch, work) {
  leaving_stream({
    kinds <- if (!identical(batch$kinds, RNGkind())) as.list(batch$kinds)
    do.call(set.seed, c(list(batch$seed), kinds))
    work(batch$count)
  })
}
