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

# There is one bar, for the latest work, and it closes with the user's call.
progress_bar <- new.env(parent = emptyenv())

# The core calls this and the next.
show_progress <- function(label, done, total, first, format = if (is.na(total)) open_count) {
  frame <- sys.frame(user_frame())
  work <- list(label, total)
  if (first || !identical(work, progress_bar$work)) {
    progress_bar$id <- cli::cli_progress_bar(
      label, total = total, format = format, auto_terminate = FALSE, .envir = frame
    )
    progress_bar$work <- work
    do.call(on.exit, list(as.call(list(forget_progress)), add = TRUE), envir = frame)
  }
  progress_bar$done <- done
  cli::cli_progress_update(set = done, id = progress_bar$id, .envir = frame)
}

forget_progress <- function() rm(list = ls(progress_bar), envir = progress_bar)

# Keeps a bar alive through a long step, or opens one for work that cannot be counted.
show_activity <- function() {
  work <- progress_bar$work
  if (is.null(work)) {
    show_progress("Working", 0, NA, TRUE, "{cli::pb_spin} {cli::pb_name}{cli::pb_elapsed}")
  } else {
    show_progress(work[[1]], progress_bar$done, work[[2]], FALSE)
  }
}
