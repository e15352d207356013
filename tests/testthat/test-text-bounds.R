skip_if_not_installed("survival")

advice_of <- function(code) {
  message <- conditionMessage(expect_bad_input(code, "bound"))
  str2lang(sub(".* fit (.*)[.]$", "\\1", message))
}

between <- function(lower, upper) survival::Surv(lower, upper, type = "interval2")

test_that("the advice on bounds works as written, with the user's own names", {
  cases <- list(
    list(c("<0.5", "1.2", "3", "<1", "2"), between(c(NA, 1.2, 3, NA, 2), c(0.5, 1.2, 3, 1, 2))),
    list(c("40", " >100", "75", ">= 90"), between(c(40, 100, 75, 90), c(40, NA, 75, NA))),
    list(c("< 0,5", "1,25", "3", "> 9"), between(c(NA, 1.25, 3, 9), c(0.5, 1.25, 3, NA))),
    list(c("\u2264 2", "7.5", "1,200.5"), between(c(NA, 7.5, 1200.5), c(2, 7.5, 1200.5))),
    list(c("<2", "7,5", "1.200,5"), between(c(NA, 7.5, 1200.5), c(2, 7.5, 1200.5)))
  )
  if (!l10n_info()[["UTF-8"]]) cases[[4]] <- NULL
  for (case in cases) for (lead in list(case[[1]], factor(case[[1]]))) {
    lab <- data.frame("lead level" = lead, check.names = FALSE)
    advised <- list(
      eval(advice_of(fit_mle(lead, "lnorm"))), eval(advice_of(fit_mle(lab, "lnorm"))),
      eval(advice_of(rank_families(lab$`lead level`))),
      eval(advice_of(fit_mle(`lead level` ~ 1, "lnorm", lab)), lab),
      eval(advice_of(rank_families(`lead level` ~ 1, data = lab)), lab)
    )
    for (y in advised) expect_equal(coef(fit_mle(y, "lnorm")), coef(fit_mle(case[[2]], "lnorm")))
  }
})

test_that("a count's bound is strict or not, as it is written", {
  colonies <- c("<3", "<=3", "4", "6", ">=8", ">8")
  expect_equal(
    eval(advice_of(fit_mle(colonies, "pois"))),
    between(c(NA, NA, 4, 6, 7, 8), c(2, 3, 4, 6, NA, NA))
  )
})

test_that("words and doubtful commas are pointed out, and labels stay labels", {
  expect_bad_input(fit_mle(c("<1", "ND", "3"), "lnorm"), "First write \"ND\"")
  expect_bad_input(fit_mle(c("<1,000", "2,500", "3"), "lnorm"), "commas mark thousands")
  expect_equal(coef(fit_mle(factor(c("<50", ">50", ">50")), "bernoulli")), c(theta = 2 / 3))
  ages <- data.frame(age = rep(c("<5", "5-10", ">10"), 2:4))
  expect_identical(rank_families(age ~ 1, data = ages)$family, "categorical")
})

test_that("the advice for a file works as written", {
  skip_if_not_installed("data.table")
  path <- withr::local_tempfile(fileext = ".csv")
  rows <- data.frame(rain = ifelse(precip < 15, "<15", precip), city = 1:70)
  write.csv(rows, path, row.names = FALSE)
  response <- advice_of(fit_mle(rain ~ 1, "gamma", from_file(path)))
  fit <- fit_mle(eval(call("~", response, 1)), "gamma", from_file(path, text = "rain"))
  y <- survival::Surv(pmax(precip, 15), precip >= 15, type = "left")
  expect_digits(logLik(fit), logLik(fit_mle(y, "gamma")), 9)
})

test_that("the advice for a grouped column works as written", {
  wells <- data.frame(lead = c("<1", "2", "3", "4.5", "<1", "7"), site = 1)
  wells$lead <- eval(advice_of(fit_groups(wells, "lead", "site", "lnorm")))
  y <- between(c(NA, 2, 3, 4.5, NA, 7), c(1, 2, 3, 4.5, 1, 7))
  expect_equal(fit_groups(wells, "lead", "site", "lnorm")$loglik, c(logLik(fit_mle(y, "lnorm"))))
})

test_that("a fraction as a count's bound becomes the whole number that it implies", {
  colonies <- c("<0.5", "<=2.5", "3", "1", ">4.5", ">=4.5")
  expect_equal(
    eval(advice_of(fit_mle(colonies, "pois"))),
    between(c(NA, NA, 3, 1, 4, 4), c(0, 2, 3, 1, NA, NA))
  )
  colonies <- c("<0.5", "3", "1", "2")
  advised <- eval(advice_of(fit_mle(colonies, "pois")))
  expect_digits(coef(fit_mle(advised, "pois")), mean(c(0, 3, 1, 2)), 8)
})

test_that("as.numeric() is not advised where it would lose rows", {
  for (as_given in c(identity, factor)) {
    expect_bad_input(fit_mle(as_given(c("1", "ND", "2")), "lnorm"), "\"ND\" into NA.*bound")
    expect_bad_input(fit_mle(as_given(c("1", "<LOD", "2")), "lnorm"), "\"<LOD\" into NA")
    expect_bad_input(fit_mle(as_given(c("1", "5+", "2")), "pois"), "\">=5\"")
    wells <- data.frame(y = as_given(c("1.2", "ND", "3.4", "5.5")))
    expect_bad_input(rank_families(y ~ 1, data = wells), "\"ND\" into NA")
    lead <- as_given(c("1,5", "2", "1.200,25"))
    message <- conditionMessage(expect_bad_input(fit_mle(lead, "lnorm")))
    expect_equal(eval(str2lang(sub(".* with (.*)[.]$", "\\1", message))), c(1.5, 2, 1200.25))
  }
})

test_that("the advice for a transformed response works as written", {
  lab <- data.frame(conc = c("<1", "2", "3", "7"), t = 1:4)
  expect_equal(
    eval(advice_of(fit_mle(log(conc) ~ t, "norm", lab)), lab),
    survival::Surv(log(c(1, 2, 3, 7)), c(FALSE, TRUE, TRUE, TRUE), type = "left")
  )
  expect_bad_input(fit_mle(nchar(conc) ~ absent, "norm", lab), "Check `formula`")
})
