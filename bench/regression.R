# Regressions with 20 columns, from the data frame to the standard errors.
set.seed(4)
design <- function(n) {
  data <- as.data.frame(matrix(rnorm(n * 19), n))
  list(data = data, eta = drop(as.matrix(data) %*% seq(-0.2, 0.2, length.out = 19)) + 0.5)
}
rows <- design(1e6)
with_response <- function(y) `$<-`(rows$data, "y", y)
errors_of <- function(fit) sqrt(diag(vcov(fit)))
ours_on <- function(data, family) function() errors_of(fit_mle(y ~ ., family, data))
ahead_of <- function(other, data, family) {
  as.numeric(logLik(fit_mle(y ~ ., family, data)) - logLik(other))
}

canonical <- list(
  bernoulli = list(binomial(), with_response(rbinom(1e6, 1, plogis(rows$eta)))),
  pois = list(poisson(), with_response(rpois(1e6, exp(rows$eta))))
)
for (family in names(canonical)) {
  link <- canonical[[family]][[1]]
  data <- canonical[[family]][[2]]
  task <- paste(family, "n = 1e6")
  took <- seconds(ours_on(data, family))
  slow <- seconds(function() errors_of(other <<- glm(y ~ ., link, data)))
  record(task, "`glm`", took, slow, 8, ahead_of(other, data, family))
  quickest <- min(vapply(0:3, function(method) {
    seconds(
      function() fastglm::fastglm(model.matrix(y ~ ., data), data$y, link, method = method)$se
    )
  }, 0))
  record(task, "`model.matrix` and fastglm", took, quickest, 1.5)
  remark_on_lanes(family, ours_on(data, family), took)
}

data <- with_response(rnbinom(1e6, 2, mu = exp(rows$eta)))
slow <- seconds(function() errors_of(other <<- MASS::glm.nb(y ~ ., data)))
record(
  "nbinom n = 1e6", "`glm.nb`", ours_on(data, "nbinom"), slow, 20, ahead_of(other, data, "nbinom")
)
remark_on_lanes("nbinom", ours_on(data, "nbinom"))

life <- rweibull(1e6, 1.7, exp(rows$eta))
limit <- rexp(1e6, 0.23)
data <- with_response(survival::Surv(pmin(life, limit), life <= limit))
slow <- seconds(function() errors_of(other <<- survival::survreg(y ~ ., data)))
record(
  "weibull n = 1e6, 30% censored", "`survreg`", ours_on(data, "weibull"), slow, 8,
  ahead_of(other, data, "weibull")
)
remark_on_lanes("weibull", ours_on(data, "weibull"))

rows <- design(1e4)
data <- with_response(rbinom(1e4, 1, plogis(rows$eta)))
fit <- fit_mle(y ~ ., "bernoulli", data)
other <- glm(y ~ ., binomial, data)
record(
  "bernoulli n = 1e4, all profile intervals", "`confint` on a `glm`", function() confint(fit),
  function() suppressMessages(confint(other)), 20
)
