# Every family beyond R's own, against every feature. Likelihoods are checked in plain R.

entries <- further_families()
cluster <- local_cluster()

# Whether no small step from the estimates does better, and the fit's height is the reference's.
expect_peak <- function(fit, loglik) {
  top <- coef(fit)
  expect_digits(loglik(top), fit$loglik, 8)
  errors <- fit$std_error
  for (j in which(!is.na(errors))) {
    step <- 1e-3 * errors[j] * (seq_along(top) == j)
    expect_lt(abs(loglik(top + step) - loglik(top - step)) / 2e-3, 1e-3)
  }
}

problem_for <- function(entry, lower, upper = lower, window = c(-Inf, Inf), fixed = NULL) {
  list(
    family = entry$family, law = entry, lower = lower, upper = upper, window = window,
    fixed = fixed_for(entry, fixed)
  )
}

# Lives that never end are followed until 6.
sample_of <- function(entry, n = 300) {
  x <- withr::with_seed(4, entry$r(n, entry$at))
  followed <- if (any(x == Inf)) pmin(x, 6) else x
  problem_for(entry, followed, ifelse(x > followed, Inf, x))
}

response_of <- function(problem) {
  if (all(problem$lower == problem$upper)) problem$lower else survival::Surv(
    problem$lower, problem$lower == problem$upper
  )
}

for (name in names(entries)) {
  entry <- entries[[name]]
  facts <- facts_of(entry$family)
  whole <- sample_of(entry)
  x <- whole$lower
  fixed <- fixed_for(entry)

  test_that(paste(name, "takes censoring, truncation, weights and fixed values"), {
    skip_if_not_installed("survival")
    cuts <- unique(quantile(x[x > 0], c(0.1, 0.3, 0.5, 0.65, 0.8, 0.9), type = 1, names = FALSE))
    bin <- findInterval(x, cuts, left.open = TRUE) + 1
    some <- seq_along(x) %% 3 == 0 & whole$upper < Inf
    seen <- x < max(cuts) & whole$upper < Inf
    late <- x > cuts[1] & !grepl("inflated|hurdle|shifted", name)
    problems <- list(
      whole, problem_for(entry, pmin(x, last(cuts)), ifelse(x > last(cuts), Inf, whole$upper)),
      problem_for(
        entry, ifelse(some, c(-Inf, cuts)[bin], x), ifelse(some, c(cuts, Inf)[bin], whole$upper)
      ),
      if (any(late)) problem_for(entry, x[late], whole$upper[late], c(cuts[1], Inf)),
      if (!any(late)) problem_for(entry, x[seen], x[seen], c(-Inf, max(cuts)))
    )
    for (problem in Filter(length, problems)) expect_peak(
      fit_problem(problem), reference_loglik(problem)
    )
    held <- fit_problem(
      replace(whole, "fixed", list(c(fixed, stats::setNames(entry$at, facts$parameters)[2])))
    )
    expect_peak(held, function(p) reference_loglik(whole)(append(p, entry$at[2], 1)))
    times <- rep_len(1:3, length(x))
    y <- response_of(whole)
    expect_digits(
      coef(fit_mle(y, entry$family, times, fixed)),
      coef(fit_mle(y[rev(rep(seq_along(x), times))], entry$family, fixed = fixed)), 7
    )
  })

  test_that(paste(name, "has errors, limits, quantiles and draws that agree with plain R"), {
    skip_if_not_installed("survival")
    fit <- fit_mle(response_of(whole), entry$family, fixed = fixed)
    loglik <- reference_loglik(whole)
    top <- unname(coef(fit))
    curvature <- -optimHess(
      top, loglik, control = list(ndeps = 3e-3 * fit$std_error / sqrt(diag(solve(fit$correlation))))
    )
    expect_digits(fit$std_error, sqrt(diag(solve(curvature))), 3)
    j <- length(top)
    for (limit in confint(fit, j, 0.8)) {
      rest <- nlminb(
        top[-j], function(p) -suppressWarnings(loglik(c(p, limit))), scale = 1 / fit$std_error[-j]
      )
      expect_digits(2 * (fit$loglik + rest$objective), qchisq(0.8, 1), 4)
    }
    middle <- quantile(fit, 0.6)
    below <- function(q) exp(entry$p(q, top, TRUE))
    if (is_discrete(facts)) {
      expect_true(below(coef(middle) - 1) < 0.6 && below(coef(middle)) >= 0.6)
    } else {
      expect_digits(below(coef(middle)), 0.6, 8)
      expect_digits(confint(middle, level = 0.2), confint(middle, level = 0.2, method = "wald"), 2)
    }
    draws <- simulate(fit, n = 4000, seed = 1)[[1]]
    for (q in quantile(x, c(0.2, 0.5, 0.65), type = 1)) expect_lt(
      abs(mean(draws <= q) - below(q)), 0.03
    )
    withr::local_seed(1)
    expect_digits(sqrt(diag(vcov(bootstrap_mle(fit, 60))))[j], fit$std_error[j], 0)
    expect_gt(max(goodness_of_fit(fit, 100)$p_value), 0.01)
    expect_gt(length(drawn_lines(plot(fit))), 3)
  })

  test_that(paste(name, "takes a formula on any parameter, and predicts"), {
    skip_if_not_installed("survival")
    other <- sample_of(
      replace(entry, "at", list(entry$at * c(1.1, rep(1, length(entry$at) - 1)))), 400
    )
    both <- problem_for(entry, c(x, other$lower), c(whole$upper, other$upper))
    data <- data.frame(g = rep(c("a", "b"), c(300, 400)))
    data$y <- response_of(both)
    formulas <- lapply(stats::setNames(nm = facts$predictors[-1]), function(name) ~g)
    fit <- fit_mle(y ~ g, entry$family, data, formulas, fixed = fixed)
    apart <- lapply(list(whole, other), fit_problem)
    expect_digits(fit$loglik, apart[[1]]$loglik + apart[[2]]$loglik, 9)
    new <- data.frame(g = "b")
    top <- coef(apart[[2]])
    for (parameter in names(top)) expect_digits(predict(fit, new, parameter), top[[parameter]], 5)
    expect_digits(
      predict(fit, new, names(top)[1], interval = "confidence")[, -1], confint(apart[[2]], 1), 4
    )
    expect_digits(predict(fit, new, "quantile", probs = 0.6), coef(quantile(apart[[2]], 0.6)), 5)
    beyond <- function(x) exp(entry$p(x, unname(top), FALSE))
    mean <- if (name == "cure_weibull") {
      Inf
    } else if (is_discrete(facts)) {
      sum(beyond(0:500)) / c(fixed, 1)[[1]]
    } else {
      integrate(beyond, 0, Inf, rel.tol = 1e-9)$value - integrate(
        function(x) 1 - beyond(x), -30, 0, rel.tol = 1e-9
      )$value
    }
    expect_digits(predict(fit, new, "response"), mean, 5)
    limits <- predict(fit, new, "quantile", interval = "prediction", level = 0.3)[, -1]
    expect_digits(limits, coef(quantile(apart[[2]], c(0.35, 0.65))), 1, floor = 10)
    expect_lt(abs(sd(residuals(fit)) - 1), 0.1)
  })

  test_that(paste(name, "gives the same fit from a file or a cluster as from memory"), {
    skip_if_not_installed("survival")
    many <- sample_of(entry, 21000)
    data <- data.frame(time = signif(many$lower, 10), event = many$upper < Inf, u = 1:2)
    data$y <- response_of(
      replace(many, c("lower", "upper"), list(data$time, ifelse(data$event, data$time, Inf)))
    )
    path <- withr::local_tempfile(fileext = ".csv")
    data.table::fwrite(data[1:3], path)
    formula <- if (all(data$event)) time ~ u else survival::Surv(time, event) ~ u
    fit <- function(...) fit_mle(..., family = entry$family, fixed = fixed)$loglik
    expect_digits(fit(formula, data = from_file(path)), fit(formula, data = data), 10)
    expect_digits(fit(from_cluster(cluster, 1:2, reader_of(data["y"], 2), "y")), fit(data$y), 10)
  })
}
