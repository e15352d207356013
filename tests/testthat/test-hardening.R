odd_values <- list(
  NULL, NA, NA_real_, NaN, Inf, -1, 0, 0.5, 1e308, 2L, TRUE, "a", "", NA_character_, character(),
  numeric(), c(1, 2), c(a = 1),
  list(), list(1), list(a = NULL), factor("a"), matrix(1:4, 2), data.frame(), data.frame(a = 1:2),
  sum, quote(a), ~a, a ~ b,
  as.raw(1), 1i, as.Date("2020-01-01"), emptyenv(), array(1, c(1, 1, 1))
)

# A valid call to each export and method, whose arguments are then spoiled one at a time.
valid_calls <- function() {
  y <- c(4.1, 7.9, 2.6, 11.4, 5.2, 3.3, 6.8, 9.5)
  data <- data.frame(y, x = c(1, 5, 2, 7, 3, 4, 8, 6), g = c("a", "b"))
  fit <- fit_mle(y, "gamma")
  line <- fit_mle(y ~ x, "gamma", data)
  mixed <- fit_mle(y ~ (1 | g), "norm", data)
  post <- bayes_posterior(bernoulli_mle(2, 5))
  path <- tempfile()
  utils::write.csv(data, path)
  list(
    bernoulli.likelihood = list(theta = 0.5, s = 1, n = 2),
    bernoulli.log.likelihood = list(theta = 0.5, s = 1, n = 2),
    logit = list(theta = 0.5), anti.logit = list(eta = 1), standard.logistic.pdf = list(eta = 1),
    bernoulli_mle = list(s = 1, n = 2),
    fit_mle = list(
      x = y, family = "weibull", weights = NULL, fixed = NULL, truncation = NULL, start = NULL,
      na.rm = FALSE
    ),
    fit_mle = list(
      formula = y ~ x, family = "gamma", data = data, parameters = NULL, weights = NULL,
      subset = NULL, na.action = na.omit,
      offset = NULL, fixed = NULL, truncation = NULL, penalty = "none", contrasts = NULL
    ),
    fit_mle = list(
      x = function(a) -(y - a)^2, start = list(a = 1), data = NULL, lower = NULL, upper = NULL,
      fixed = NULL
    ),
    fit_mle = list(
      x = from_file(path, "y"), family = "weibull", weights = NULL, fixed = NULL, truncation = NULL,
      na.rm = FALSE
    ),
    sufficient_stats = list(x = y, family = "gamma", weights = NULL, fixed = NULL, na.rm = FALSE),
    mle_status = list(fit = fit), information = list(fit = fit, type = "observed"),
    observation_scores = list(fit = line),
    confint = list(fit, parm = 1, level = 0.9, method = "rstar"),
    vcov = list(line, type = "sandwich", complete = TRUE),
    coef = list(line, complete = TRUE), summary = list(line, level = 0.9),
    quantile = list(fit, probs = 0.5),
    simulate = list(fit, nsim = 1, seed = 1, n = 2), residuals = list(line, type = "quantile"),
    predict = list(
      line,
      newdata = data, type = "quantile", probs = 0.5, interval = "confidence", level = 0.9,
      method = "wald", se.fit = FALSE
    ),
    anova = list(line, other = line, test = "Chisq"),
    drop1 = list(line, scope = "x", test = "none", k = 2),
    model.matrix = list(line, parameter = NULL), transform = list(fit, a = quote(shape)),
    test_parameter = list(fit = fit, shape = 2, method = "lr", alternative = "less"),
    likelihood_curve = list(fit = line, parm = 1, at = 1:2, level = 0.9),
    likelihood_grid = list(fit = fit, shape = 1:2, rate = 1:2),
    bayes_posterior = list(fit = bernoulli_mle(2, 5), prior = "flat"),
    posterior_probability = list(post = post, lower = 0, upper = 1, parm = 1),
    quantile = list(post, probs = 0.5, parm = 1), simulate = list(post, nsim = 2, seed = 1),
    fit_mle = list(
      formula = y ~ (1 | g), family = "norm", data = data, integration = "auto", reml = FALSE,
      cluster = NULL
    ),
    fixef = list(mixed, parameter = NULL), ranef = list(mixed, condVar = TRUE),
    VarCorr = list(mixed, sigma = 1), simulate = list(mixed, re.form = NA),
    predict = list(mixed, newdata = data, re.form = NULL, allow.new.levels = FALSE),
    enumerate_samples = list(n = 2, theta = 0.5),
    bootstrap_mle = list(fit = fit, replicates = 10, type = NULL, cluster = NULL),
    goodness_of_fit = list(fit = fit, replicates = 10),
    sampling_study = list(
      x = "exp", truth = c(rate = 1), n = 3, replicates = 10, level = 0.9, methods = "wald",
      fixed = NULL, cluster = NULL
    ),
    rank_families = list(
      x = y, families = "norm", weights = NULL, truncation = NULL, na.rm = FALSE
    ),
    rank_families = list(x = y ~ g, families = "norm", data = data),
    distribution_curve = list(
      fit = fit, what = "return_level", at = 5, level = 0.9, method = "wald", truncated = FALSE,
      per_period = 1
    ),
    distribution_curve = list(fit = mixed, what = "cdf", at = 5, newdata = data, re.form = NA),
    predict = list(line, type = "cdf", at = y),
    fit_mle = list(x = y, family = "exp", threshold = 4),
    scan_thresholds = list(
      x = y, thresholds = 3, level = 0.9, weights = NULL, na.rm = FALSE, weight_type = NULL
    ),
    quantile = list(rank_families(y, c("gamma", "norm")), probs = 0.5, truncated = FALSE),
    zero_inflated = list(family = "nbinom"), zero_hurdle = list(family = "gamma"),
    with_cure = list(family = "exp"), shifted = list(family = "exp"),
    mixture_of = list(one = "exp", k = 2),
    new_family = list(
      name = "own", log_density = function(x, a) log(a) - a * x, parameters = c(a = "positive"),
      support = c(0, Inf), cdf = NULL, discrete = FALSE, start = NULL
    ),
    fit_groups = list(
      data = data, column = "y", by = "g", family = "exp", weights = NULL, fixed = NULL,
      truncation = NULL, na.rm = FALSE
    ),
    from_file = list(
      path = path, column = "y", sep = NULL, dec = NULL, text = NULL, encoding = "UTF-8", rows = 5,
      na = NULL
    ),
    from_chunks = list(read = function(i) if (i == 1) data, column = "y"),
    from_database = list(connection = NULL, table = "t", column = NULL),
    from_cluster = list(cluster = NULL, shards = 1, read = c)
  )
}

test_that("no odd argument gives an error without a class", {
  withr::local_seed(1)
  calls <- valid_calls()
  expect_setequal(
    intersect(names(calls), getNamespaceExports("fisherlik")), getNamespaceExports("fisherlik")
  )
  faults <- character()
  for (k in seq_along(calls)) {
    for (name in setdiff(names(calls[[k]]), "")) {
      for (value in odd_values) {
        arguments <- replace(calls[[k]], name, list(value))
        outcome <- tryCatch(suppressWarnings({
          result <- do.call(names(calls)[k], arguments, quote = names(calls)[k] != "transform")
          if (inherits(result, "fisherlik_source")) fit_mle(result, "norm")
          if (inherits(result, "fisherlik_family")) fit_mle(c(0.3, 1, 2.5), result)
        }), fisherlik_error = function(e) NULL, error = conditionMessage)
        if (is.character(outcome)) {
          faults <- c(faults, paste(names(calls)[k], name, substr(deparse1(value), 1, 20), outcome))
        }
      }
    }
  }
  expect_identical(faults, character())
})

test_that("long work can be interrupted", {
  set.seed(1)
  y <- rgamma(2000, 2)
  fit <- fit_mle(y, "gev")
  works <- alist(
    bootstrap_mle(fit, 1e6), sampling_study("gev", coef(fit), 500, 1e6),
    likelihood_curve(fit, 1, seq(1, 2, length.out = 1e6)),
    fit_mle(from_chunks(function(i) data.frame(y), "y"), "gamma"),
    fit_groups(data.frame(y, g = rep(1:2e4, each = 50)), "y", "g", "t")
  )
  skip_on_os("windows")
  for (work in works) {
    job <- parallel::mcparallel(tryCatch(eval(work), interrupt = function(e) "stopped"))
    Sys.sleep(0.5)
    tools::pskill(job$pid, tools::SIGINT)
    outcome <- parallel::mccollect(job, wait = FALSE, timeout = 60)
    if (is.null(outcome)) tools::pskill(job$pid, tools::SIGKILL)
    expect_identical(unname(outcome), list("stopped"))
  }
})

test_that("an interruption reaches work that is inside threads", {
  y <- withr::with_seed(1, rgamma(4e5, 2))
  rows <- data.frame(y, g = 1:2)
  # R looks at its time limit when it looks for an interrupt. Each of these fits takes minutes.
  withr::defer(setTimeLimit())
  setTimeLimit(elapsed = 0.5)
  expect_error(fit_groups(rows, "y", "g", mixture_of("gamma", k = 12)), "time limit")
  setTimeLimit()
  expect_digits(coef(fit_mle(y, "exp")), 1 / mean(y), 12)
})

test_that("a long search shows that it goes on, and a short one is silent", {
  withr::local_options(cli.progress_show_after = 0, cli.progress_handlers_only = "logger")
  slow <- function(mu) {
    # Until the search has lasted well over the second after which it is shown.
    if (Sys.time() < until) Sys.sleep(0.2)
    -abs(as.vector(stats::uniroot(function(z) z - mu, c(-1e3, 1e3), tol = 1e-14)$root) - 3)^2
  }
  until <- Sys.time() + 2
  expect_output(fit_mle(slow, list(mu = 0)), "created")
  expect_null(progress_bar$work)
  expect_silent(fit_mle(precip, "gev"))
})

test_that("compact, deferred and 64-bit vectors give the fit of plain ones", {
  plain <- c(1:5e4) + 0
  for (x in list(1:5e4, as.double(1:5e4), sort(rev(plain)), as.numeric(as.character(1:5e4)))) {
    for (family in c("gamma", "weibull", "pois")) {
      expect_equal(
        coef(fit_mle(x, family, weights = x)), coef(fit_mle(plain, family, weights = plain))
      )
    }
  }
  skip_if_not_installed("bit64")
  wide <- data.frame(lapply(cars, bit64::as.integer64))
  expect_equal(
    coef(fit_mle(wide$dist, "gamma", weights = wide$speed)),
    coef(fit_mle(cars$dist, "gamma", weights = cars$speed))
  )
  expect_equal(
    coef(fit_mle(dist ~ speed, "pois", wide, weights = speed)),
    coef(fit_mle(dist ~ speed, "pois", cars, weights = speed))
  )
  expect_equal(
    predict(fit_mle(dist ~ speed, "pois", cars), wide), predict(fit_mle(dist ~ speed, "pois", cars))
  )
  expect_equal(
    fit_groups(wide, "dist", "speed", "exp")$rate, fit_groups(cars, "dist", "speed", "exp")$rate
  )
  expect_equal(
    coef(bernoulli_mle(bit64::as.integer64(3e14), bit64::as.integer64(1e15))), c(theta = 0.3)
  )
})

test_that("no method passes over an argument that it does not know", {
  withr::local_pdf(NULL)
  withr::local_seed(1)
  fit <- fit_mle(precip, "norm")
  plot.new()
  objects <- list(
    fit = fit, regression = fit_mle(breaks ~ wool, "pois", warpbreaks), summary = summary(fit),
    distribution_curve = distribution_curve(fit, at = 30), thresholds = scan_thresholds(precip, 30),
    averaged = quantile(rank_families(precip, "norm"), 0.5),
    transform = transform(fit, a = mean), bootstrap = bootstrap_mle(fit, 50),
    posterior = bayes_posterior(fit), stats = sufficient_stats(precip, "norm"),
    source = from_chunks(function(i) if (i == 1) cars, "dist"), curve = likelihood_curve(fit),
    grid = likelihood_grid(fit), ranking = rank_families(precip, "norm"),
    study = sampling_study("exp", c(rate = 1), 5, 20), samples = enumerate_samples(2, 0.5)
  )
  # These have arguments that must be given.
  first <- list(
    linearHypothesis = list("mean = 0"), deltaMethod = list("mean"), fit_mle = list("norm")
  )
  # The dots of these are the user's own names, or belong to the package that calls them.
  exempt <- c(
    "transform", "recover_data", "emm_basis", "Effect", "predictdf", "vcovHC", "vcovHAC", "vcovBS",
    "Anova", "["
  )
  methods <- getNamespaceInfo("fisherlik", "S3methods")
  silent <- character()
  passers <- c(
    "insight", "marginaleffects", "modelsummary", "multcomp", "parameters", "performance"
  )
  for (k in which(!methods[, 1] %in% exempt & !methods[, 4] %in% passers)) {
    object <- objects[[sub("fisherlik_", "", methods[k, 2])]]
    owner <- methods[k, 4]
    if (is.null(object) || !(is.na(owner) || requireNamespace(owner, quietly = TRUE))) next
    method <- get(paste(methods[k, 1:2], collapse = "."), asNamespace("fisherlik"))
    if (!"..." %in% names(formals(method))) next
    # Base graphics answers an unknown graphical argument with a warning.
    answer <- tryCatch(
      capture.output(do.call("method", c(list(object), first[[methods[k, 1]]], unheard_of = 1))),
      fisherlik_bad_input = function(e) NULL,
      warning = function(w) if (!grepl("unheard_of", conditionMessage(w))) "another warning"
    )
    if (!is.null(answer)) silent <- c(silent, paste(methods[k, 1:2], collapse = "."))
  }
  expect_identical(silent, character())
})

test_that("an argument that another would leave idle is refused", {
  withr::local_pdf(NULL)
  fit <- fit_mle(breaks ~ wool, "pois", warpbreaks)
  expect_bad_input(predict(fit, level = 0.9), "`level` has no use without interval")
  expect_bad_input(predict(fit, method = "profile"), "`method` has no use")
  expect_bad_input(predict(fit, warpbreaks, na.action = na.omit), "na.pass")
  expect_bad_input(extractAIC(fit, scale = 2), "`scale` must be 0")
  expect_bad_input(plot(fit, fit, which = "qq"), "`y` has no use")
  expect_bad_input(plot(fit_mle(precip, "norm"), which = "cdf", breaks = 5), "`breaks` has no use")
})

test_that("a fork that first loads the package after its parent used threads does not hang", {
  skip_on_os("windows")
  script <- withr::local_tempfile(lines = c(
    "data.table::setDTthreads(2); x <- rexp(2e6); data.table::fsort(x) -> sorted",
    "path <- tempfile(); data.table::fwrite(list(x = x[1:5e5]), path)",
    "job <- parallel::mcparallel(c(",
    "  fisherlik::fit_mle(x, 'gamma')$nobs,",
    "  fisherlik::fit_mle(fisherlik::from_file(path, 'x'), 'exp')$nobs",
    "))",
    "done <- parallel::mccollect(job, wait = FALSE, timeout = 60)",
    "if (is.null(done)) tools::pskill(job$pid, tools::SIGKILL)",
    "writeLines(format(sum(done[[1]]), scientific = FALSE))"
  ))
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), R_TESTS = NA)
  expect_identical(system2(file.path(R.home("bin"), "Rscript"), script, stdout = TRUE), "2500000")
})
