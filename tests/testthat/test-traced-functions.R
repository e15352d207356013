# These look at the tape before any check against R, which would hide a stand-in's fault.

test_that("the random calls draw on every stand-in", {
  expect_setequal(
    setdiff(names(stand_in_table()$originals), unlist(lapply(traced_forms, all.names))),
    c(".C", ".Fortran", ".Call", ".External")
  )
})

same_terms <- function(taped, plain) {
  is.null(taped) || (length(taped) == length(plain) && all(same_numbers(taped, c(plain))))
}

test_that("random calls with awkward operands give R's values and shape, or decline", {
  withr::local_seed(1)
  points <- list(c(0.7, 1.3, 2.2), c(0.72, 1.31, 2.23))
  # A time series is labelled with the code that made it.
  shape_in <- function(attributes) {
    kept <- c(
      "dim", "tsp", "class",
      if (!any(c("ts", "filter") %in% all.names(body(f)))) c("names", "dimnames")
    )
    unname(as.list(attributes)[kept])
  }
  outcomes <- faults <- character()
  for (k in seq_len(as.numeric(Sys.getenv("FISHERLIK_CALLS", 4000)))) {
    f <- as.function(list(p = NULL, random_traced_call(1 + k %% 3)), globalenv())
    withr::with_options(list(try.outFile = nullfile()), {
      plain <- tryCatch(suppressWarnings(lapply(points, f)), error = function(e) NULL)
    })
    if (length(plain[[1]]) == 0 || !mode(plain[[1]]) %in% c("numeric", "logical")) next
    # One LAPACK refuses to factor a matrix that holds Inf, and another makes something up.
    if (grepl("chol.*Inf", deparse1(body(f)))) next
    tape <- unchecked_tape(f, points)
    outcomes <- c(outcomes, if (is.character(tape)) "declined" else "traced")
    if (is.character(tape)) next
    rescued <- function() {
      is.null(audit_fault(list(f = f, positions = list(p = 1:3)), points[[1]]))
    }
    right <- all(mapply(same_terms, tape$terms, plain)) || rescued()
    if (!right || !identical(shape_in(tape$shape), shape_in(attributes(plain[[1]])))) {
      faults <- c(faults, deparse1(body(f)))
    }
  }
  expect_identical(faults, character())
  expect_gt(mean(outcomes == "traced"), 0.8)
})

test_that("densities and tails have R's values at the ends of the support, and beyond", {
  x <- c(-Inf, -1, -1e-9, 0, 0.3, 1, 3 - 4e-16, 3 + 4e-16, 2.5, 5, 6, 1e3, Inf, NA)
  calls <- alist(
    norm(x, a, b), lnorm(x, a, b), logis(x, a, b), cauchy(x, a, b), exp(x, a), gamma(x, a, b),
    weibull(x, a, b), beta(x, a, b), t(x, a), unif(x, a - 1, b), binom(x, 5, a / 4), pois(x, a),
    geom(x, a / 4), nbinom(x, a, b / 4), nbinom(x, a, mu = b)
  )
  points <- list(c(0.5, 2), c(1, 1), c(3, 1), c(2, 0.5))
  for (call in calls) {
    forms <- list(
      d = NULL, d = list(log = TRUE), p = NULL, p = list(lower.tail = FALSE, log.p = TRUE)
    )
    for (k in seq_along(forms)) {
      code <- as.call(c(as.name(paste0(names(forms)[k], call[[1]])), as.list(call)[-1], forms[[k]]))
      code <- do.call(substitute, list(code, list(a = quote(p[1]), b = quote(p[2]))))
      f <- as.function(list(p = NULL, code))
      for (at in points) {
        taped <- unchecked_tape(f, list(at))
        right <- is.list(taped) && all(same_numbers(taped$terms[[1]], suppressWarnings(f(at))))
        expect_true(right, label = paste(deparse1(code), "at", toString(at)))
      }
    }
  }
})
