# A function that shows how far work has come, once it has turned out to be long.
progress_meter <- function(label, total) {
  started <- proc.time()[["elapsed"]]
  shown <- FALSE
  function(done) {
    if (proc.time()[["elapsed"]] > started + 1) {
      show_progress(label, done, total, !shown)
      shown <<- TRUE
    }
  }
}

# The core calls this too. There is one bar, for the latest work, and it closes with the user's
# call.
show_progress <- local({
  bar <- list()
  function(label, done, total, first) {
    frame <- sys.frame(user_frame())
    work <- list(label, total, format(frame))
    if (first || !identical(work, bar$work)) {
      bar <<- list(
        work = work,
        id = cli::cli_progress_bar(label, total = total, auto_terminate = FALSE, .envir = frame)
      )
    }
    cli::cli_progress_update(set = done, id = bar$id, .envir = frame)
  }
})
