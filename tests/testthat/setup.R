# A busy machine must not turn a silent fit into one that shows progress.
withr::local_options(cli.progress_show_after = Inf, .local_envir = teardown_env())
