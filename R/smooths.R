# Smooth terms. mgcv gives a basis and its penalties. What a penalty leaves free joins the fixed
# columns, and the rest becomes random effects with one spread.

most_smooth_columns <- 2000
# As many effects as the core lets depend on each other.
most_smooth_effects <- 8000
# These bases give the same curves in any units, but lose digits in extreme ones.
unit_free_bases <- c("tp", "ts", "cr", "cs", "cc", "ps", "cp", "bs", "ds", "fs")

smooth_written <- function(written, scope) {
  if (!requireNamespace("mgcv", quietly = TRUE)) stop("it needs the package mgcv")
  written[[1]] <- quote(mgcv::s)
  specification <- eval(written, scope)
  if (!is.null(specification$sp) || !is.null(specification$id)) {
    stop("`sp` and `id` are not supported, since each smooth has its own spread estimated")
  }
  if (basis_size(specification) > most_smooth_columns) {
    stop("`k` can be up to ", format_count(most_smooth_columns), ", and more variables need more")
  }
  inputs <- c(specification$term, setdiff(specification$by, "NA"))
  list(
    kind = "smooth", label = deparse1(`[[<-`(written, 1, quote(s))), specification = specification,
    inputs = inputs, variables = lapply(inputs, str2lang)
  )
}

# About how many columns each curve has. A thin plate has all the polynomials below its order.
basis_size <- function(specification) {
  inputs <- length(specification$term)
  order <- max(specification$p.order[1], (inputs + 1) %/% 2 + 1, na.rm = TRUE)
  is_plate <- inherits(specification, paste0(c("tp", "ts", "ds"), ".smooth.spec"))
  size <- if (specification$bs.dim > 0) specification$bs.dim else 10
  max(size, if (is_plate) choose(order + inputs - 1, inputs) else order)
}

# mgcv would make a matrix with all the rows for each level of a factor.
check_smooth_fits <- function(term, data) {
  is_curve <- !inherits(term$specification, paste0(c("re", "mrf"), ".smooth.spec"))
  count <- prod(pmax(vapply(data, nlevels, 0), 1), if (is_curve) basis_size(term$specification))
  if (count > most_smooth_effects) {
    bad_input(
      "`", term$label, "` has about ", format_count(count), " effects, and the limit is ",
      format_count(most_smooth_effects), ".\nUse a smaller `k` or fewer levels, or (1 | g)."
    )
  }
}

# The smooth's variables, as mgcv is to see them.
smooth_inputs <- function(term, frame) {
  data <- lapply(stats::setNames(term$variables, term$inputs), function(variable) {
    x <- column_of(frame, variable)
    if (length(x) != nrow(frame)) {
      bad_input(
        "`", deparse1(variable), "` in `", term$label, "` is not one column.\nMake it a column of ",
        "`data`, or put a sum or a product in I()."
      )
    }
    if (is.factor(x)) x else as.double(x)
  })
  in_basis_units(term, list2DF(data))
}

in_basis_units <- function(term, data) {
  data[names(term$centres)] <- Map(
    function(x, centre) (x - centre) / term$unit, data[names(term$centres)], term$centres
  )
  data
}

# A list of terms: one for each level of a factor in `by`, and for each penalty.
smooths_in_frame <- function(term, frame) {
  data <- smooth_inputs(term, frame)
  check_smooth_fits(term, data)
  numbers <- Filter(is.double, data[term$specification$term])
  if (!all(vapply(Filter(is.double, data), function(x) all(is.finite(x)), NA))) {
    bad_input("a variable of `", term$label, "` is not finite.\nLeave out such rows with `subset`.")
  }
  usual <- inherits(term$specification, paste0(unit_free_bases, ".smooth.spec"))
  span <- max(vapply(numbers, function(x) diff(range(x)), 0), 1e-300)
  # In several variables the basis that mgcv keeps depends a little on the units.
  if (usual && (length(numbers) == 1 || (length(numbers) > 1 && abs(log10(span)) > 5))) {
    term$centres <- lapply(numbers, min)
    term$unit <- 2^round(log2(span))
    data <- smooth_inputs(term, frame)
  }
  smooths <- blaming(
    leaving_stream(mgcv::smoothCon(term$specification, data, absorb.cons = !usual)),
    paste0("the basis of `", term$label, "` cannot be made"),
    "Give it a smaller `k`, or use a plain term."
  )
  unlist(lapply(smooths, terms_of_smooth, term, as.double(data[[1]])), recursive = FALSE)
}

terms_of_smooth <- function(smooth, term, along) {
  # The curves that add up to 0 over the data. For a usual basis this is far quicker than mgcv's
  # way.
  size <- ncol(smooth$X)
  count <- if (is.null(attr(smooth, "nCons"))) NROW(smooth$C) else 0
  allowed <- diag(size)
  if (count > 0) allowed <- qr.Q(qr(t(smooth$C)), complete = TRUE)[, -seq_len(count), drop = FALSE]
  if (length(smooth$S) == 0 || sum(smooth$rank) > size) {
    bad_input(
      "`", term$label, "` has ", if (length(smooth$S)) "penalties that overlap" else "no penalty",
      ", so it is no random effect.\nUse another basis, or splines::ns() for a fixed curve."
    )
  }
  penalties <- lapply(smooth$S, function(penalty) crossprod(allowed, penalty %*% allowed))
  ranks <- pmin(smooth$rank, ncol(allowed))
  penalised <- Map(function(penalty, rank) {
    axes <- eigen(penalty, symmetric = TRUE)
    sweep(axes$vectors[, seq_len(rank), drop = FALSE], 2, sqrt(axes$values[seq_len(rank)]), `/`)
  }, penalties, ranks)
  free <- eigen(Reduce(`+`, penalties), symmetric = TRUE)$vectors
  free <- allowed %*% free[, -seq_len(sum(ranks)), drop = FALSE]
  # An eigenvector's sign is arbitrary, so each column is made to rise with the first variable.
  few <- evenly_spaced(length(along), 1000)
  trend <- crossprod(along[few] - mean(along[few]), smooth$X[few, , drop = FALSE]) %*% free
  free <- sweep(free, 2, 1 - 2 * (c(trend) < 0), `*`)
  term$group <- smooth$label
  term$basis <- paste0("(", term$prefix, smooth$label, ")")
  term$map <- do.call(cbind, c(list(free), lapply(penalised, function(x) allowed %*% x)))
  values <- smooth$X %*% term$map
  smooth$X <- smooth$X[0, , drop = FALSE]
  term$smooth <- smooth
  firsts <- ncol(free) + cumsum(ranks) - ranks
  lapply(seq_along(penalised), function(k) {
    suffix <- if (length(penalised) > 1) k
    c(term, list(
      kept = firsts[k] + seq_len(ranks[k]), free = seq_len(if (k == 1) ncol(free) else 0),
      names = paste0("sd_", term$prefix, smooth$label, suffix), columns_now = if (k == 1) values
    ))
  })
}

smooth_columns <- function(term, data) {
  known <- Reduce(`&`, lapply(data, is.finite))
  values <- matrix(NA_real_, nrow(data), ncol(term$map))
  if (any(known)) {
    values[known, ] <- mgcv::PredictMat(term$smooth, data[known, , drop = FALSE]) %*% term$map
  }
  values
}

smooths_of <- function(fit, predictors = names(fit$predictors)) {
  Filter(function(term) term$kind == "smooth" && term$predictor %in% predictors, fit$random)
}

# The frame holds each basis, so that it is made once.
with_smooth_bases <- function(fit) {
  for (k in seq_along(fit$random)) {
    term <- fit$random[[k]]
    if (!is.null(term$columns_now)) fit$model[[term$basis]] <- term$columns_now
    fit$random[[k]]$columns_now <- NULL
  }
  fit
}

# A predictor's model matrix, and then the free columns of its smooths, which belong to no term.
with_free_columns <- function(x, fit, predictor, frame) {
  for (term in smooths_of(fit, predictor)) {
    free <- frame[[term$basis]][, term$free, drop = FALSE]
    colnames(free) <- paste0(term$group, "Fx", term$free, recycle0 = TRUE)
    x <- structure(
      cbind(x, free), assign = c(attr(x, "assign"), 0L * term$free),
      contrasts = attr(x, "contrasts")
    )
  }
  x
}
