# Timing, the check of accuracy that goes with it, and the table of results.

# The median seconds for one call. Quick calls are timed in batches, and slow ones just once.
seconds <- function(run, budget = 2) {
  clock <- function(calls) {
    start <- bench::hires_time()
    for (i in seq_len(calls)) run()
    as.numeric(bench::hires_time() - start) / calls
  }
  gc()
  first <- clock(1)
  if (first > budget) {
    return(first)
  }
  calls <- max(1, floor(0.01 / clock(1)))
  stats::median(replicate(max(3, min(25, budget %/% (first * calls))), clock(calls)))
}

results <- new.env()
results$rows <- list()

# `ahead` is our log-likelihood less the peer's, both computed by R's own density functions.
record <- function(task, peer, ours, theirs, target = NA, ahead = NA) {
  ours <- if (is.function(ours)) seconds(ours) else ours
  theirs <- if (is.function(theirs)) seconds(theirs) else theirs
  ratio <- theirs / ours
  figure <- function(x) format(signif(x, 3), big.mark = ",", scientific = FALSE)
  row <- c(
    task = task, peer = peer, "fisherlik, ms" = figure(1000 * ours),
    "peer, ms" = figure(1000 * theirs), "times faster" = figure(ratio),
    target = if (is.na(target)) "" else paste(figure(target), if (ratio < target) "**missed**"),
    "log-likelihood ahead by" = if (is.na(ahead)) "" else sprintf("%.1g", ahead)
  )
  message(paste(row, collapse = " | "))
  results$rows <- c(results$rows, list(row))
}

remark <- function(...) {
  message(...)
  results$remarks <- c(results$remarks, paste0(...))
}

remark_on_lanes <- function(name, run, took = seconds(run)) {
  force(took)
  before <- options(fisherlik.avx2 = FALSE)
  on.exit(options(before))
  remark(sprintf(
    "%s: two lanes take %.2f times as long as AVX2 (target: at most 2.2).", name,
    seconds(run) / took
  ))
}

# Every comparison with another package, or with a target, in the tables of a page.
draw_ratios <- function(page, path) {
  lines <- grep("^\\| (?!task|---)", page, perl = TRUE, value = TRUE)
  cells <- do.call(rbind, strsplit(lines, "|", fixed = TRUE))
  number <- function(text) as.numeric(gsub("[^0-9.]", "", text))
  all <- data.frame(
    label = gsub("`", "", paste0(trimws(cells[, 2]), ": ", trimws(cells[, 3]))),
    ratio = number(cells[, 6]), target = number(cells[, 7])
  )
  all <- all[!is.na(all$target) | !grepl("sum(x)", all$label, fixed = TRUE), ]
  # The slowest paths would be off the scale.
  all <- all[is.na(all$target) | all$target >= 0.1, ]
  rows <- rev(seq_len(nrow(all)))
  grDevices::png(path, 900, 110 + 17 * nrow(all))
  on.exit(grDevices::dev.off())
  par(mar = c(4, 27, 2.5, 1.5))
  plot(
    all$ratio, rows,
    type = "n", log = "x", xlim = c(0.1, 1e5), axes = FALSE,
    xlab = "times faster than the peer", ylab = "", yaxs = "i", ylim = c(0, nrow(all) + 1)
  )
  abline(h = rows, col = "grey92")
  abline(v = 1, lty = 2, col = "grey30")
  axis(1, 10^(-1:5), c("0.1", "1", "10", "100", "1,000", "10,000", "100,000"))
  axis(2, rows, all$label, las = 1, tick = FALSE)
  behind <- all$ratio < ifelse(is.na(all$target), 1, all$target)
  points(all$target, rows, pch = "|")
  points(
    all$ratio, rows,
    pch = ifelse(behind, 17, 16), col = ifelse(behind, "#D55E00", "#0072B2"),
    cex = 1.3
  )
  legend(
    "top", c("measured", "behind", "target"),
    pch = c(16, 17, 124), col = c("#0072B2", "#D55E00", "black"), horiz = TRUE, bty = "n",
    inset = -2 / nrow(all), xpd = NA
  )
}

# Returns the section as Markdown, and starts a new one.
section <- function(title) {
  table <- do.call(rbind, results$rows)
  line <- function(cells) paste("|", paste(trimws(cells), collapse = " | "), "|")
  text <- c(
    paste("##", title), "", line(colnames(table)), line(rep("---", ncol(table))),
    apply(table, 1, line), "", if (length(results$remarks)) c(paste("-", results$remarks), "")
  )
  results$rows <- list()
  results$remarks <- NULL
  text
}

# How much higher the log-likelihood is at our estimates than at a peer's.
lead <- function(density, x, ours, theirs) {
  at <- function(values) do.call(density, c(list(x), unname(as.list(values)), log = TRUE))
  sum(at(ours) - at(theirs))
}

# Linux only.
peak_megabytes <- function() {
  as.numeric(
    gsub("\\D", "", grep("^VmHWM", readLines("/proc/self/status"), value = TRUE))
  ) * 1024 / 1e6
}

in_new_process <- function(run, ...) {
  worker <- parallel::makeCluster(1, master = "127.0.0.1")
  on.exit(parallel::stopCluster(worker))
  parallel::clusterExport(worker, "peak_megabytes")
  parallel::clusterCall(worker, `environment<-`(run, globalenv()), ...)[[1]]
}
