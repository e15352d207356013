# The rows that stand for a source: an even sample, and anchors that hold each column's extremes,
# its levels and an NA.

pilot_rows <- 20000

# `eligible` marks the rows that a fit could use. A row stays while its priority is below `share`.
pilot_of_part <- function(data, eligible, so_far) {
  rows <- nrow(data)
  seen <- or_else(so_far$rows, 0)
  usable <- if (all(eligible)) seq_len(rows) else which(eligible)
  share <- or_else(so_far$share, 1)
  if (seen + rows > pilot_rows) share <- min(share, 0.5, 2^floor(log2(pilot_rows / length(usable))))
  # Uneven steps, so that data which repeat with a period are not all read at one phase of it.
  scatter <- function(k, step) ((seen + k) * step) %% 1
  count <- floor(length(usable) * share + scatter(0, sqrt(2)))
  steps <- (
    seq_len(count) - 1 + scatter(seq_len(count), (sqrt(5) - 1) / 2)
  ) * length(usable) / count
  picked <- if (share == 1) seq_len(rows) else usable[pmin(floor(steps) + 1, length(usable))]
  list(
    rows = rows, share = share, sample = data[picked, , drop = FALSE],
    priority = share * replace(scatter(seq_along(picked), sqrt(3)), which(!eligible[picked]), 0.75),
    anchors = anchors_of(data),
    usable = if (!all(eligible)) anchors_of(data[usable, , drop = FALSE])
  )
}

merge_pilots <- function(a, b) {
  priority <- c(a$priority, b$priority)
  share <- min(a$share, b$share, if (a$rows + b$rows > pilot_rows) 0.5)
  while (sum(priority < share) > pilot_rows) share <- share / 2
  anchors <- function(one, other) anchors_of(bind_rows(one, other))
  list(
    rows = a$rows + b$rows, share = share, priority = priority[priority < share],
    sample = bind_rows(a$sample, b$sample, which(priority < share)),
    anchors = anchors(a$anchors, b$anchors),
    usable = if (length(c(a$usable, b$usable))) {
      anchors(or_else(a$usable, a$anchors), or_else(b$usable, b$anchors))
    }
  )
}

anchors_of <- function(data) data[anchor_places(data), , drop = FALSE]

# All the rows that were kept, and how many each stands for.
weighted_pilot <- function(pilot, more = NULL) {
  anchors <- bind_rows(bind_rows(pilot$anchors, pilot$usable), more)
  list(
    data = bind_rows(anchors, pilot$sample),
    weights = rep(c(1, 1 / pilot$share), c(nrow(anchors), nrow(pilot$sample)))
  )
}
