# The core calls this once work has turned out to be long. The bar closes when the user's call ends.
show_progress <- local({
  bar <- NULL
  function(label, done, total, first) {
    frame <- sys.frame(user_frame())
    if (first) bar <<- cli::cli_progress_bar(label, total = total, .envir = frame)
    cli::cli_progress_update(set = done, id = bar, .envir = frame)
  }
})
