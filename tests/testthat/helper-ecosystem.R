awkward_births <- function() {
  births <- MASS::birthwt
  births$race <- factor(births$race)
  births$count <- 1 + seq_len(nrow(births)) %% 3
  births$years <- 1 + seq_len(nrow(births)) %% 5
  births$age[1:4] <- NA
  births
}

# Fits that are awkward on purpose, each with its glm().
# nolint start: object_usage_linter.
glm_pairs <- function(which = TRUE) {
  births <- awkward_births()
  summed <- list(race = "contr.sum")
  weighted <- low ~ race + poly(lwt, 2) + age
  trials <- cbind(ftv, 7 - ftv) ~ race + log(lwt) + factor(smoke)
  exposed <- ftv ~ race * lwt + age + offset(log(years))
  pairs <- list(
    weighted = list(
      fit_mle(weighted, "bernoulli", births, weights = count),
      glm(weighted, binomial, births, weights = count, epsilon = 1e-13)
    ),
    trials = list(fit_mle(trials, "binom", births), glm(trials, binomial, births, epsilon = 1e-13)),
    exposed = list(
      fit_mle(exposed, "pois", births, contrasts = summed),
      glm(exposed, poisson, births, contrasts = summed, epsilon = 1e-13)
    ),
    subset = list(
      fit_mle(ftv ~ race + lwt, "pois", births, offset = log(years), subset = bwt > 1500),
      glm(
        ftv ~ race + lwt, poisson, births, offset = log(years), subset = bwt > 1500,
        epsilon = 1e-13
      )
    )
  )
  # Older versions of insight look for a glm()'s data only in the workspace.
  lapply(pairs[which], function(pair) {
    pair[[2]]$call$data <- births
    pair
  })
}
# nolint end

expect_pairs_agree <- function(pairs, tool, digits = 5) {
  for (pair in pairs) {
    found <- lapply(pair, function(fit) unlist(suppressMessages(tool(fit))))
    expect_digits(found[[1]], found[[2]], digits, floor = 1e-6)
  }
}

subjects <- function() {
  data <- as.data.frame(nlme::Orthodont)
  data$Subject <- factor(data$Subject, ordered = FALSE)
  data
}
