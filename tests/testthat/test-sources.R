chunks <- function(rows, column = NULL) from_chunks(reader_of(rows), column)

test_that("chunks give the fit in memory", {
  expect_fits_as_in_memory(function(column) chunks(source_rows, column))
  expect_same_fit(
    fit_mle(chunks(source_rows, "y"), "weibull"), fit_mle(source_rows$y, "weibull"), TRUE
  )
})

test_that("sufficient statistics take one pass, and a regression a few", {
  passes <- 0
  read <- function(i) {
    passes <<- passes + (i == 1)
    reader_of(source_rows)(i)
  }
  expect_output(print(fit_mle(from_chunks(read, "y"), "gamma")), "profile")
  expect_identical(passes, 1)
  fit <- fit_mle(count ~ x + g, "pois", from_chunks(read))
  expect_output(print(fit), "Wald")
  expect_lte(passes, 1 + 6)
})

test_that("weights, NA, censoring and truncation are as in memory", {
  skip_if_not_installed("survival")
  rows <- transform(source_rows, w = count, gappy = replace(y, c(1:4000, 9000), NA))
  rows$life <- survival::Surv(pmin(rows$y, 6), rows$y < 6)
  expect_same_fit(
    fit_mle(chunks(rows, "gappy"), "gumbel", weights = "w", na.rm = TRUE),
    fit_mle(rows$gappy, "gumbel", weights = rows$w, na.rm = TRUE)
  )
  expect_same_fit(
    fit_mle(chunks(rows, "gappy"), "gamma", na.rm = TRUE),
    fit_mle(rows$gappy, "gamma", na.rm = TRUE)
  )
  expect_same_fit(fit_mle(chunks(rows, "life"), "lnorm"), fit_mle(rows$life, "lnorm"))
  expect_same_fit(
    fit_mle(chunks(rows, "y"), "norm", truncation = c(-3, Inf)),
    fit_mle(rows$y, "norm", truncation = c(-3, Inf))
  )
  near <- fit_mle(
    survival::Surv(gappy, y < 9) ~ x + offset(share), "weibull", rows, list(shape = ~g), w, x < 2
  )
  far <- update(near, data = chunks(rows))
  expect_same_fit(far, near, TRUE)
  expect_output(print(far), "4,001 rows left out")
  expect_equal(
    predict(far, rows[1:3, ], "quantile", se.fit = TRUE),
    predict(near, rows[1:3, ], "quantile", se.fit = TRUE)
  )
})

test_that("bases and levels are those of all the rows, in any order", {
  shuffled <- withr::with_seed(1, source_rows[sample(nrow(source_rows)), ])
  degree <- 3
  formulas <- list(
    count ~ poly(x, degree) + scale(stamp),
    count ~ splines::ns(x, 4) + splines::bs(round(share, 2), 5),
    count ~ relevel(factor(g), "south") + cut(share, 3)
  )
  for (formula in formulas) {
    near <- fit_mle(formula, "pois", source_rows)
    for (rows in list(source_rows, shuffled)) {
      far <- fit_mle(formula, "pois", chunks(rows))
      expect_digits(coef(far), coef(near), 8, floor = near$std_error)
    }
  }
  expect_bad_input(
    fit_mle(count ~ I(x - mean(x)), "pois", chunks(source_rows)), "depends on other rows"
  )
})

test_that("rows that the pilot missed still set levels, ranks and separation", {
  rows <- source_rows[rep(seq_len(24000), 4), c("x", "count")]
  rows$code <- replace(rep(c(1, 9), 48000), c(12345, 54321), 5)
  rows$z <- replace(rows$x, c(777, 77777), 0)
  rows$side <- rows$x > 0
  for (formula in list(count ~ factor(code), count ~ x + z + I(2 * x))) {
    expect_same_fit(fit_mle(formula, "pois", chunks(rows)), fit_mle(formula, "pois", rows))
  }
  expect_no_mle(fit_mle(side ~ x, "bernoulli", chunks(rows)), "`x` separates")
  firth <- fit_mle(side ~ sign(x), "bernoulli", rows, penalty = "firth")
  expect_digits(coef(update(firth, data = chunks(rows))), coef(firth), 8, floor = 1)
  rows$side[20001] <- FALSE
  expect_same_fit(
    fit_mle(side ~ x, "bernoulli", chunks(rows)), fit_mle(side ~ x, "bernoulli", rows)
  )
})

test_that("a small source gives a fit that holds its rows", {
  fit <- fit_mle(dist ~ poly(speed, 2), "gamma", chunks(cars))
  expect_equal(residuals(fit), residuals(update(fit, data = cars)))
})

test_that("a fault is an error that says where", {
  spoiled <- transform(source_rows, y = replace(y, 16017, -1), x = replace(x, 4100, Inf))
  for (family in c("gamma", "weibull")) {
    expect_bad_input(fit_mle(chunks(spoiled, "y"), family), "chunk 5.*y\\[17\\] is -1")
  }
  expect_bad_input(fit_mle(y ~ g, "weibull", chunks(spoiled)), "chunk 5.*y\\[17\\] is -1")
  expect_bad_input(fit_mle(count ~ x, "pois", chunks(spoiled)), "chunk 2.*`x`\\[100\\] is Inf")
  failing <- function(i) if (i < 3) cars else stop("the disk is gone")
  expect_bad_input(fit_mle(from_chunks(failing, "dist"), "norm"), "chunk 3: the disk is gone")
  expect_bad_input(fit_mle(chunks(cars, "distance"), "norm"), "no column `distance`")
  expect_bad_input(fit_mle(from_chunks(function(i) NULL, "y"), "norm"), "no rows")

  calls <- 0
  once <- function(i) reader_of(source_rows)(calls <<- calls + 1)
  expect_bad_input(fit_mle(from_chunks(once, "y"), "weibull"), "no rows")
  scale <- 1
  drifting <- function(i) if (i == 1) data.frame(y = scale * source_rows$y)
  fit <- fit_mle(from_chunks(drifting, "y"), "weibull")
  scale <- 1.001
  expect_bad_input(confint(fit), "chunk 1 has changed")
})

test_that("what needs each row says so", {
  fit <- fit_mle(count ~ x, "pois", chunks(source_rows))
  tools <- list(
    residuals, fitted, simulate, model.matrix, anova, bootstrap_mle, goodness_of_fit,
    observation_scores, plot
  )
  for (tool in tools) expect_bad_input(tool(fit), "each observation")
  expect_equal(drop1(fit)$AIC, drop1(update(fit, data = source_rows))$AIC)
})

test_that("a part that sees one status or one level reads it as the whole does", {
  skip_if_not_installed("survival")
  rows <- transform(
    source_rows,
    status = 1 + (x > 0.5), g = factor(g),
    side = factor(ifelse(x / 9 + share > 0.3, "no", "yes"))
  )
  dropping <- function(rows) from_chunks(function(i) if (i <= 6) droplevels(reader_of(rows)(i)))
  models <- list(
    list(survival::Surv(y, status) ~ share, "weibull"),
    list(side ~ x + relevel(g, "south"), "bernoulli")
  )
  for (model in models) {
    expect_same_fit(
      fit_mle(model[[1]], model[[2]], dropping(rows)), fit_mle(model[[1]], model[[2]], rows)
    )
  }
  expect_bad_input(
    fit_mle(y ~ g, "exp", dropping(transform(rows, g = as.ordered(g)))), "order is not known"
  )
  expect_same_fit(
    fit_mle(y ~ C(g, contr.sum), "exp", chunks(rows)), fit_mle(y ~ C(g, contr.sum), "exp", rows)
  )
  contrasts(rows$g) <- contr.helmert(3)
  expect_same_fit(fit_mle(y ~ g, "exp", chunks(rows)), fit_mle(y ~ g, "exp", rows))
})

test_that("a term that looks at other rows gives the fit in memory, or is refused", {
  rows <- transform(
    source_rows, gappy = replace(x, seq(7, 24000, 600), NA), id = seq_along(x) %/% 4
  )
  rows$score <- replace(round(rows$x), seq(7, 24000, 600), NA)
  centred <- function(x) x - stats::ave(x, x > 0)
  refused <- c(
    count ~ ifelse(is.na(gappy), mean(gappy, na.rm = TRUE), gappy), count ~ I(x > median(x)),
    count ~ replace(score, is.na(score), median(score, na.rm = TRUE)), count ~ centred(x),
    count ~ c(0, diff(share)), count ~ ave(share, id), count ~ I(scale(x)^2), count ~ rank(share),
    count ~ factor(g, unique(g))
  )
  for (formula in refused) {
    expect_bad_input(fit_mle(formula, "pois", chunks(rows)), "depends on other rows")
  }
  expect_bad_input(fit_mle(count ~ x, "pois", chunks(rows), subset = y > mean(y)), "other rows")
  rows$month <- rep(1:12, each = 2000)
  kept <- c(
    count ~ poly(x / max(x), 2), count ~ ifelse(is.na(gappy), 0, gappy),
    count ~ relevel(factor(month), "5"), count ~ factor(month, labels = month.abb)
  )
  for (formula in kept) {
    expect_same_fit(fit_mle(formula, "pois", chunks(rows)), fit_mle(formula, "pois", rows))
  }
})

test_that("knots on tied values are the spline's own", {
  rows <- transform(source_rows, tied = pmax(round(x, 1), 0))
  for (formula in c(count ~ splines::bs(tied, df = 5), count ~ splines::ns(round(x), df = 3))) {
    fits <- suppressWarnings(
      lapply(list(chunks(rows), rows), function(data) fit_mle(formula, "pois", data))
    )
    expect_identical(
      attr(fits[[1]]$terms, "predvars"), attr(fits[[2]]$terms, "predvars"), ignore_attr = TRUE
    )
    expect_digits(logLik(fits[[1]]), logLik(fits[[2]]), 11)
  }
})

test_that("terms are dropped from the rows that were fitted, unless those have changed", {
  rows <- transform(source_rows, x = replace(x, 5, NA))
  fit <- fit_mle(y ~ x + g, "gamma", from_chunks(function(i) reader_of(rows)(i)))
  expect_equal(drop1(fit)$AIC, drop1(fit_mle(y ~ x + g, "gamma", rows))$AIC)
  rows$y[77] <- 2 * rows$y[77]
  expect_bad_input(drop1(fit), "changed")
})
