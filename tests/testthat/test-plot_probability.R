# The points, the fitted line and the percent axis of a probability plot.
paper_parts <- function(code) {
  picture <- drawn(code)
  of_type <- function(type) Filter(function(call) call[[2]] == type, picture$C_plotXY)
  lines <- lapply(of_type("l"), function(call) call[[1]][c("x", "y")])
  ticks <- Find(function(call) call[[1]] == 2 && is.character(call[[3]]), picture$C_axis)
  list(
    points = of_type("p")[[1]][[1]], lines = rev(lines), band = picture$C_polygon[[1]],
    heights = ticks[[2]], probabilities = as.numeric(ticks[[3]]) / 100,
    text = unlist(lapply(c(picture$C_text, picture$C_mtext), Filter, f = is.character))
  )
}

on_paper <- function(...) paper_parts(plot(..., which = "probability"))

# The probabilities of these heights, read from the axis of a paper whose scale is `reduced`.
read_off <- function(parts, heights, reduced, inverse) {
  line <- coef(lm(reduced(parts$probabilities) ~ parts$heights))
  inverse(line[[1]] + line[[2]] * heights)
}
read_weibull <- function(parts, heights = parts$points$y) {
  read_off(parts, heights, function(p) log(-log1p(-p)), function(z) -expm1(-exp(z)))
}

test_that("each family with a paper of its own is straight on it", {
  papers <- list(
    weibull = list(log, function(p) log(-log1p(-p))), lnorm = list(log, qnorm),
    llogis = list(log, qlogis), norm = list(identity, qnorm), logis = list(identity, qlogis),
    exp = list(identity, qexp), gumbel = list(identity, function(p) -log(-log(p)))
  )
  x <- c(3, 41, 8, 4, 17, 9, 300, 12, 6, 5, 11, 7)
  for (family in names(papers)) {
    parts <- on_paper(fit_mle(x, family), level = NULL)
    reduced <- papers[[family]][[2]]
    expect_equal(parts$points$x, sort(x))
    expect_digits(read_off(parts, parts$points$y, reduced, identity), reduced(ppoints(12)), 8)
    line <- na.omit(as.data.frame(parts$lines[[1]]))
    expect_gt(cor(papers[[family]][[1]](line$x), line$y), 1 - 1e-9)
  }
})

test_that("the band is the quantiles' intervals, and another fit reads true on the same paper", {
  fit <- fit_mle(precip, "weibull")
  parts <- on_paper(fit, fit_mle(precip, "exp"), level = 0.9)
  limits <- confint(quantile(fit, read_weibull(parts, parts$band[[2]][1:15])), level = 0.9)
  expect_digits(parts$band[[1]], c(limits[, 1], rev(limits[, 2])), 6)
  other <- parts$lines[[2]]
  expect_digits(read_weibull(parts, other$y), pexp(other$x, 1 / mean(precip)), 8)
  expect_true("90% profile band" %in% parts$text)
})

test_that("censored and weighted values are placed by the estimate that the key names", {
  skip_if_not_installed("survival")
  parts <- on_paper(fit_mle(survival::Surv(1:4, c(1, 0, 1, 1)), "weibull"))
  expect_digits(read_weibull(parts), c(1 / 8, 7 / 16, 13 / 16), 8)
  expect_true("Kaplan-Meier" %in% parts$text)
  bins <- survival::Surv(c(NA, 1, 2, 5), c(1, 2, 5, NA), type = "interval2")
  parts <- on_paper(fit_mle(bins, "weibull", weights = c(2, 4, 1, 1)))
  expect_digits(c(parts$points$x, read_weibull(parts)), c(1, 2, 5, c(2, 6, 7) / 8), 4)
  expect_true("Turnbull" %in% parts$text)
  parts <- on_paper(fit_mle(1:3, "weibull", weights = c(1, 2, 1)))
  expect_digits(read_weibull(parts), c(1, 4, 7) / 8, 8)
})

test_that("truncation and late entry leave the percentages those of the whole distribution", {
  skip_if_not_installed("survival")
  x <- c(11, 12, 16)
  expected <- 1 - exp(-10 / 3) * c(5, 3, 1) / 6
  late <- survival::Surv(rep(10, 3), x, rep(1, 3))
  for (fit in list(fit_mle(x, "exp", truncation = c(10, Inf)), fit_mle(late, "exp"))) {
    parts <- on_paper(fit)
    expect_digits(read_off(parts, parts$points$y, qexp, pexp), expected, 8)
    expect_match(parts$text, "adjusted for truncation", all = FALSE)
  }
})

test_that("what has no place on the paper is said or refused", {
  parts <- on_paper(fit_mle(c(0, 0, precip), zero_hurdle("lnorm")), level = NULL)
  expect_true("no place on the paper for x = 0" %in% parts$text)
  expect_warning(on_paper(fit_mle(precip, "unif")), "band is missing", class = "fisherlik_warning")
  expect_bad_input(on_paper(fit_mle(0:5, "pois")), "pois family")
  expect_bad_input(on_paper(fit_mle(precip, "norm"), ylim = c(0, 100)), "`ylim`")
  expect_bad_input(on_paper(fit_mle(precip, "norm"), log = "y"), "`log`")
})

test_that("`probs` marks a probability where the help page says that it is", {
  fit <- fit_mle(precip, "weibull")
  life <- qweibull(0.1, coef(fit)[["shape"]], coef(fit)[["scale"]])
  lines <- drawn(plot(fit, which = "probability", level = NULL, probs = 0.1))$C_abline
  expect_digits(c(lines[[2]][[3]], lines[[3]][[4]]), c(log10(life), life), 8)
  expect_digits(coef(quantile(fit, 0.1)), life, 8)
  expect_bad_input(drawn(plot(fit, which = "probability", probs = 10)), "probs = 0.1")
  expect_bad_input(drawn(plot(fit, which = "cdf", probs = 0.1)), "`probs`")
})
