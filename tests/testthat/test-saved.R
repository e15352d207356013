test_that("objects saved in format 1 still open whole", {
  saved <- readRDS(test_path("saved", "format-1.rds"))
  by_shape <- function(a) sum(dgamma(precip, a, a / mean(precip), log = TRUE))
  limits <- profile_limits(by_shape, coef(saved$gamma)[1], c(1, 20))
  expect_digits(confint(saved$gamma, "shape"), limits, 8)
  expect_digits(confint(fit_mle(saved$stats), "shape"), limits, 8)
  by_rate <- function(rate) 2 * log(rate) - 12 * rate
  expect_digits(confint(saved$censored), profile_limits(by_rate, 1 / 6, c(1e-3, 9)), 8)
  expect_digits(confint(saved$written), confint(saved$censored), 8)
  expect_digits(confint(saved$gev), confint(fit_mle(precip, "gev")), 8)
  line <- lm(dist ~ poly(speed, 2), cars)
  expect_digits(predict(saved$regression, cars[1:3, ]), fitted(line)[1:3], 10)
  margin <- sqrt(deviance(line) * expm1(qchisq(0.95, 1) / 50))
  expect_digits(confint(saved$regression, 2), coef(line)[[2]] + c(-1, 1) * margin, 8)
  expect_digits(confint(saved$edge), c(0, -expm1(-qchisq(0.95, 1) / 40)), 9)
})

test_that("objects saved in format 2 still open whole", {
  saved <- readRDS(test_path("saved", "format-2.rds"))
  expect_digits(confint(saved$limit), c(-Inf, log(qchisq(0.95, 1) / 10)), 7)
  weights <- cars$speed / sum(cars$speed)
  mean <- sum(weights * cars$dist)
  expect_digits(vcov(quantile(saved$sampled, 0.5)), sum((weights * (cars$dist - mean))^2), 7)
  line <- lm(dist ~ offset(3 * speed), cars)
  expect_digits(
    predict(saved$held, cars[1, ], "response", interval = "prediction"),
    predict(line, cars[1, ], interval = "prediction"), 8
  )
  expect_digits(confint(saved$element), mean(precip) - 4 + c(-1, 1) * qnorm(0.975) / sqrt(70), 8)
  expect_digits(confint(fit_mle(saved$stats)), confint(fit_mle(precip, "gamma")), 8)
})

test_that("an object from a later version is refused", {
  fit <- bernoulli_mle(1, 2)
  fit$format <- 99
  expect_bad_input(confint(fit), "Update")
})

test_that("each export and method that takes a fit names the field that is damaged", {
  fit <- fit_mle(dist ~ speed, "gamma", cars)
  fit$bases$mean$matrix <- fit$bases$mean$matrix[-1, ]
  package <- asNamespace("fisherlik")
  takes_fit <- function(name) identical(names(formals(get(name, package)))[1], "fit")
  methods <- getNamespaceInfo("fisherlik", "S3methods")
  public <- methods[, 2] %in% class(fit) & !methods[, 1] %in% c(ls(package), readers_of_estimates)
  for (name in c(Filter(takes_fit, getNamespaceExports(package)), methods[public, 3])) {
    expect_error(package[[name]](fit), "its `bases$matrix`", "fisherlik_bad_input", fixed = TRUE)
  }
  expect_bad_input(vcov(fit, "sandwich"), "its `bases")
  expect_bad_input(anova(fit_mle(dist ~ 1, "gamma", cars), fit), "damaged")
})

test_that("a fit without its rows still gives its estimates, and nothing that needs them", {
  whole <- fit_mle(dist ~ speed, "gamma", cars)
  fit <- replace(whole, "model", list(NULL))
  expect_identical(coef(fit), coef(whole))
  expect_identical(AIC(fit), AIC(whole))
  expect_bad_input(confint(fit), "its `model`")
})

test_that("a saved object of each kind gives the same intervals in a new process", {
  skip_if_not_installed("survival")
  path <- withr::local_tempfile()
  utils::write.csv(source_rows["y"], path)
  fit <- fit_mle(precip, "weibull")
  life <- survival::Surv(cars$dist, cars$dist < 80)
  objects <- list(
    fit, fit_mle(sufficient_stats(precip, "gamma")), fit_mle(life, "gamma"),
    fit_mle(life ~ splines::ns(speed, 2), "lnorm", cars),
    fit_mle(am ~ factor(gear), "bernoulli", mtcars, penalty = "firth"), quantile(fit, 0.9),
    transform(fit, a = shape * scale),
    fit_mle(function(rate) dexp(rivers, rate, log = TRUE), list(rate = 1), lower = 0),
    fit_mle(from_file(path, "y"), "gpd", fixed = list(shape = 0)),
    withr::with_seed(1, bootstrap_mle(fit, 100)), bayes_posterior(fit_mle(precip, "norm"))
  )
  worker <- parallel::makeCluster(1, master = "127.0.0.1")
  withr::defer(parallel::stopCluster(worker))
  prepare_workers(worker)
  saveRDS(objects, saved <- withr::local_tempfile())
  reopen <- `environment<-`(function(path) lapply(readRDS(path), stats::confint), baseenv())
  expect_equal(
    parallel::clusterCall(worker, reopen, saved)[[1]], lapply(objects, confint),
    tolerance = 1e-12
  )
})
