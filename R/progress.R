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

# cli's own format writes a round count as 3e+07. This one is evaluated in the user's frame.
open_count <-
  "{cli::pb_spin} {cli::pb_name}{fisherlik:::format_count(cli::pb_current)} | {cli::pb_elapsed}"

# The core calls this too. There is one bar, for the latest work, and it closes with the user's
# call.
show_progress <- local({
  bar <- list()
  function(label, done, total, first) {
    frame <- sys.frame(user_frame())
    work <- list(label, total, format(frame))
    if (first || !identical(work, bar$work)) {
      bar <<- list(work = work, id = cli::cli_progress_bar(
        label,
        total = total, format = if (is.na(total)) open_count, auto_terminate = FALSE, .envir = frame
      ))
    }
    cli::cli_progress_update(set = done, id = bar$id, .envir = frame)
  }
})
