# Seeded cases for what the package parses itself: formulas, families and saved objects.
# test-fuzz.R runs a few of each, and .ci/fuzz.R many. A case has a `label`, and a function `run`
# that gives its faults as text.

fuzz_case <- function(kind, seed) {
  withr::with_seed(seed, switch(kind,
    formula = formula_case(), family = family_case(), saved = saved_case()
  ))
}

good_ends <- c("answer", "refusal", "compared", "stopped")

# The faults of a case, with the number of its steps that came to each good end.
fuzz_outcome <- function(kind, seed) {
  case <- fuzz_case(kind, seed)
  steps <- withr::with_seed(seed, case$run())
  faults <- steps[!steps %in% good_ends]
  list(
    faults = paste0(kind, " ", seed, ": ", case$label, ": ", faults, recycle0 = TRUE),
    counts = table(factor(steps, good_ends))
  )
}

# A good end, or what went wrong. A step is "stopped" if it heeds the limit of its `seconds`.
step_outcome <- function(code, step = "", seconds = Inf) {
  on.exit(setTimeLimit())
  tryCatch(
    {
      setTimeLimit(cpu = seconds)
      utils::capture.output(invisible(suppressMessages(suppressWarnings(code))))
      setTimeLimit()
      "answer"
    },
    fisherlik_error = function(e) "refusal",
    error = function(e) {
      if (conditionMessage(e) == gettext("reached CPU time limit", domain = "R")) {
        return("stopped")
      }
      paste(step, "gave a bare error:", substr(conditionMessage(e), 1, 90))
    }
  )
}

any_of <- function(...) ...elt(sample.int(...length(), 1))

fuzz_rows <- withr::with_seed(1, {
  rows <- data.frame(
    x = rnorm(72), z = runif(72), g = gl(6, 12), h = gl(4, 1, 72), t = rep(1:12, 6),
    id = sample(letters[1:5], 72, TRUE), flag = runif(72) < 0.5, other = runif(72) < 0.5,
    "a b" = rnorm(72), "c|d" = gl(3, 2, 72), s = rnorm(72), check.names = FALSE
  )
  rows$y <- rgamma(72, 5) * exp(rows$x / 3 + rnorm(6)[rows$g] / 2)
  rows
})

# ---- Formulas ----

odd_term <- function() {
  any_of(
    ".", "y", "absent", "NULL", "NA", "TRUE", "2", "\"g\"", "offset(z)", "I(flag | other)",
    "I(1 | g)",
    "I((1 | g))", "flag", "s", "poly(z, 2)", "cbind(x, z)", "(function(v) v)(x)", "c()", "list(x)",
    "as.Date(t)", "complex(real = x)", "as.raw(t)", "x[-1]", "log(x)", "1 / (t - 1)", "rep(1, 72)",
    "factor(t > 0)", "addNA(h)", "ifelse(flag, NA, id)", "~x", "{x}", "-x", "x^2", "x %in% g",
    "`(`()", "`|`(x)", "`+`()", "(`|`())", "(`||`(1, g, h))", "`/`(g)", "`:`()", "base::abs(x)",
    "us(x | g)", "cbind(x, z)[, 1]", "sum", "..1", "`+`(x, )", "(`|`(, g))"
  )
}

now_and_then <- function(usual, odd = odd_term()) if (runif(1) < 0.07) odd else usual

fuzz_columns <- function() {
  now_and_then(any_of(
    "1", "1", "1", "x", "0 + x", "x - 1", "1 + z", "`a b`", "x + z", "x:z", "log(z)", "0 + flag",
    "(x)", any_of("0", "h", "x * z", fuzz_term(1))
  ))
}

fuzz_groups <- function(depth = 2) {
  if (depth == 0 || runif(1) < 0.6) {
    return(now_and_then(any_of("g", "h", "id", "t", "`c|d`", "flag", "factor(t)")))
  }
  operator <- now_and_then(any_of("/", ":"), any_of("+", "*", "|", "%in%", "-"))
  form <- any_of("%s %s %s", "(%s %s %s)")
  sprintf(form, fuzz_groups(depth - 1), operator, fuzz_groups(depth - 1))
}

fuzz_smooth <- function() {
  inputs <- now_and_then(
    any_of("x", "z", "x, z", "`a b`", "log(z)", "t", any_of("g", "id", "z, h", ""))
  )
  option <- any_of(
    "", "", paste(", by =", now_and_then(any_of("h", "z", "id", "flag", "ordered(h)"))),
    sprintf(", bs = \"%s\"", any_of("cr", "cc", "ps", "re", "fs", "gp", "ad", "sz", "mrf", "none")),
    paste0(", ", any_of("m", "fx", "sp", "id", "xt", "pc"), " = ", any_of("1", "TRUE", "0", "NA"))
  )
  size <- now_and_then(any_of("4", "5", "6"), any_of("0", "NA", "1e9", "c(3, 4)", "\"a\"", "2.5"))
  sprintf("%s(%s, k = %s%s)", any_of("s", "s", "mgcv::s"), inputs, size, option)
}

fuzz_term <- function(depth) {
  bar <- function(bar) sprintf("(%s %s %s)", fuzz_columns(), bar, fuzz_groups())
  if (depth == 0) {
    return(now_and_then(any_of("x", "z", "h", "1", "0", "`a b`", "x:z")))
  }
  now_and_then(any_of(
    bar("|"), bar("|"), bar("|"), bar("||"), fuzz_smooth(), fuzz_term(0), fuzz_term(0),
    sprintf("ar1(%s | %s)", now_and_then(any_of("t + 0", "0 + h", "t", "id + 0")), fuzz_groups(1)),
    paste0("(", fuzz_terms(depth - 1), ")"),
    sprintf(paste0(strrep("(", times <- any_of(2, 8)), "%s", strrep(")", times)), bar("|"))
  ))
}

fuzz_terms <- function(depth = 2) {
  terms <- replicate(any_of(1, 2, 2, 3), fuzz_term(depth))
  joints <- replicate(length(terms), now_and_then("+", any_of("-", "*", ":", "/", "|")))
  paste(c(rbind(joints, terms))[-1], collapse = " ")
}

formula_case <- function() {
  as_formula <- function(text) eval(str2lang(text), globalenv())
  response <- now_and_then("y", any_of("(y | g)", "s(y)", ".", "log(y)", "cbind(y)[, 1]"))
  main <- paste(response, "~", fuzz_terms())
  spread <- if (runif(1) < 0.2) paste("~", fuzz_terms(1))
  formulas <- tryCatch(lapply(c(main, spread), as_formula), error = function(e) NULL)
  if (is.null(formulas)) {
    return(formula_case())
  }
  list(label = paste(c(main, spread), collapse = ", sd "), run = function() {
    fit <- NULL
    parameters <- if (!is.null(spread)) list(sd = formulas[[2]])
    requireNamespace("mgcv", quietly = TRUE)
    # Dozens of spreads on so few rows are read at once, but searched for minutes.
    outcome <- step_outcome(seconds = 1, fit <- fisherlik::fit_mle(
      formulas[[1]], "norm", fuzz_rows, parameters = parameters,
      integration = if (grepl("|", paste(spread, ""), fixed = TRUE)) "laplace" else "auto"
    ))
    if (is.null(fit)) {
      return(outcome)
    }
    c(outcome, step_outcome(predict(fit, fuzz_rows), "predict"), beside_lme4(fit, formulas[[1]]))
  })
}

# lme4 has no smooths, takes a bar within I() for a term, and keeps a factor whole under ||.
beside_lme4 <- function(fit, formula) {
  own <- Filter(function(term) term$predictor == "mean", fit$random)
  unlike <- function(term) term$kind != "unstructured" || (term$apart && !is_numeric_term(term))
  if ("I" %in% all.names(formula) || any(vapply(own, unlike, NA)) || length(fit$na.action) ||
        !requireNamespace("lme4", quietly = TRUE)) {
    return(NULL)
  }
  control <- lme4::lmerControl(
    check.nobs.vs.nlev = "ignore", check.nobs.vs.nRE = "ignore", check.rankX = "ignore"
  )
  peer <- tryCatch(
    suppressWarnings(lme4::lFormula(formula, fuzz_rows, control = control)),
    error = function(e) NULL
  )
  if (is.null(peer)) {
    return(NULL)
  }
  # A grouping is known by which rows it puts together.
  described <- function(columns, levels) paste(toString(columns), toString(match(levels, levels)))
  groups <- peer$reTrms$flist[attr(peer$reTrms$flist, "assign")]
  theirs <- unlist(Map(described, peer$reTrms$cnms, groups))
  ours <- vapply(own, function(term) {
    described(term$columns, do.call(paste, lapply(term$groups, eval, fuzz_rows)))
  }, "")
  same <- setequal(ours, theirs) && setequal(fit$predictors$mean$names, colnames(peer$X))
  if (same) "compared" else "the terms are not lme4's"
}

is_numeric_term <- function(term) is.null(term$contrasts)

# ---- Damage ----

# The places of a list's elements at any depth. Other packages' objects count as single ones.
places_within <- function(x) {
  ours <- !is.object(x) || inherits(x, c("data.frame", "family")) ||
    any(startsWith(class(x), "fisherlik"))
  if (!is.list(x) || !ours) {
    return(NULL)
  }
  unlist(lapply(seq_along(x), function(k) {
    c(list(k), lapply(places_within(.subset2(x, k)), function(inner) c(k, inner)))
  }), recursive = FALSE)
}

with_element <- function(x, value) {
  plain <- unclass(x)
  if (length(plain) == 0 || !is.atomic(plain)) {
    return(value)
  }
  plain[sample.int(length(plain), 1)] <- value
  if (is.factor(x) && !is.integer(plain)) plain else `class<-`(plain, oldClass(x))
}

damages <- list(
  dropped = function(x) NULL, emptied = function(x) x[0], shortened = function(x) x[-1],
  doubled = function(x) c(x, x), text = function(x) `mode<-`(x, "character"),
  whole = function(x) `storage.mode<-`(x, "integer"), listed = as.list, wrapped = list,
  bare = function(x) `attributes<-`(x, NULL), turned = t, reversed = rev,
  row_lost = function(x) x[-1, , drop = FALSE], column_lost = function(x) x[, -1, drop = FALSE],
  widened = function(x) cbind(x, x), word = function(x) "a", one = function(x) 1,
  closure = function(x) identity, flipped = function(x) !x,
  missing = function(x) with_element(x, NA), negative = function(x) with_element(x, -1L),
  zero = function(x) with_element(x, 0L), large = function(x) with_element(x, 1000000L),
  infinite = function(x) with_element(x, Inf)
)

# The `object` with one element damaged, and a `label` that says how.
damaged <- function(object) {
  places <- places_within(object)
  place <- places[[sample.int(length(places), 1)]]
  how <- sample(names(damages), 1)
  path <- NULL
  change <- function(x, place) {
    plain <- unclass(x)
    path <<- c(path, c(names(plain)[place[1]], place[1])[1])
    old <- plain[[place[1]]]
    plain[[place[1]]] <- if (length(place) > 1) change(old, place[-1]) else damages[[how]](old)
    `class<-`(plain, oldClass(x))
  }
  changed <- tryCatch(suppressWarnings(change(object, place)), error = function(e) object)
  if (identical(changed, object)) {
    return(damaged(object))
  }
  list(object = changed, label = paste(paste(path, collapse = "$"), how))
}

# ---- Families ----

fuzz_links <- c("logit", "probit", "cloglog", "log", "identity", "sqrt", "inverse", "1/mu^2", "")

own_family_code <- function() {
  sprintf(
    "new_family(%s, function(x, a, b) %s, %s, %s, discrete = %s, start = %s)",
    now_and_then("\"own\"", any_of("\"\"", "\"norm\"", "strrep(\"%s\", 500)")),
    now_and_then(
      any_of("dgamma(x, a, b, log = TRUE)", "dweibull(x, a, b, log = TRUE)"),
      any_of("NULL", "\"a\"", "c(a, b)", "NaN", "Inf", "0", "stop()", "list(x)", "x > a", "1i")
    ),
    now_and_then(
      "c(a = \"positive\", b = \"positive\")",
      any_of("c(a = \"real\")", "c(a = \"scale\", b = \"location\")", "c(b = \"real\", a = NA)")
    ),
    now_and_then("c(0, Inf)", any_of("NULL", "c(0, 1)", "c(-Inf, 0)", "c(0, 1e308)", "c(2, NA)")),
    now_and_then("FALSE", "TRUE"), now_and_then("NULL", any_of("list(a = 0)", "list(b = 1e308)"))
  )
}

family_code <- function(depth) {
  names <- c(names(fisherlik:::family_table()), "ordinal", "categorical")
  if (depth == 0) {
    return(any_of(
      deparse(sample(names, 1)), deparse(sample(names, 1)),
      deparse(any_of("gamma", "weibull", "pois", "lnorm", "nbinom", "exp", "chisq", "Normal")),
      now_and_then(own_family_code(), any_of("\"\"", "\"iag\"", "\"ate\"", "\"im\"", "NA", "mean")),
      sprintf(any_of("poisson(%s)", "Gamma(%s)", "gaussian(%s)"), any_of("", "\"log\"", "power(2)"))
    ))
  }
  inner <- function() family_code(sample.int(depth, 1) - 1)
  any_of(
    sprintf("%s(%s)", any_of("zero_inflated", "zero_hurdle", "with_cure", "shifted"), inner()),
    sprintf("mixture_of(%s, %s)", inner(), any_of(inner(), "k = 2"))
  )
}

family_case <- function() {
  code <- family_code(any_of(0, 1, 1, 1, 2, 3))
  link <- if (runif(1) < 0.3) sample(fuzz_links, 1)
  spoil <- runif(1) < 0.6
  family <- NULL
  made <- step_outcome(family <- eval(str2lang(code), asNamespace("fisherlik")), "making it")
  harm <- if (spoil && is.list(family)) damaged(family)
  if (!is.null(harm)) family <- harm$object
  rows <- fuzz_rows[1:30, ]
  rows$y <- any_of(rows$y, rows$y, round(rows$y / 3), replace(rows$y, 1:5, 0), rows$z)
  list(label = paste(c(code, link, harm$label), collapse = ", "), run = function() {
    c(made, if (made == "answer") c(
      if (inherits(family, "fisherlik_family")) step_outcome(print(family), "print"),
      if (is.null(link)) step_outcome(fisherlik::fit_mle(rows$y, family), "a sample"),
      step_outcome(fisherlik::fit_mle(y ~ x, family, rows, link = link), "a regression")
    ))
  })
}

# ---- Saved objects ----

objects_to_damage <- function() {
  rows <- fuzz_rows[c("y", "x", "z", "g", "h", "t")]
  rows$level <- cut(rows$y, c(0, 4, 7, Inf))
  rows$count <- round(rows$y / 4)
  y <- rows$y
  g <- rows$g
  wide <- data.frame(y = sin(1:4004), x = cos(1:4004 * 3), g = gl(2002, 2), h = gl(91, 44))
  life <- structure(cbind(time = y, status = y < 9), type = "right", class = "Surv")
  own <- new_family("own", function(x, a) log(a) - a * x, c(a = "positive"), c(0, Inf))
  joint <- function(a, s, u) c(dnorm(y, a + u[g], 2, log = TRUE), dnorm(u, 0, s, log = TRUE))
  saved <- lapply(file.path(fuzz_folder, "saved", c("format-1.rds", "format-2.rds")), readRDS)
  c(unlist(stats::setNames(saved, c("first", "second")), recursive = FALSE), list(
    stats = sufficient_stats(rows$count, "binom", fixed = list(size = 9)),
    sample = fit_mle(y, "weibull", weights = rows$t, truncation = c(0.1, 99)),
    held = fit_mle(life, "gamma", fixed = list(shape = 3)), own = fit_mle(y, own),
    mixture = fit_mle(c(y, y + 50), mixture_of("lnorm", k = 2)),
    threshold = fit_mle(y, "exp", threshold = 4),
    regression = fit_mle(y ~ x + h, "gamma", rows, weights = rows$t, offset = rows$z),
    linked = fit_mle(cbind(count, 9 - count) ~ x, "binom", rows, link = "probit"),
    ordinal = fit_mle(level ~ x, "ordinal", rows),
    categorical = fit_mle(level ~ x, "categorical", rows),
    mixed = fit_mle(y ~ x + (x | g), "norm", rows), counts = fit_mle(count ~ (1 | g), "pois", rows),
    serial = fit_mle(y ~ ar1(t + 0 | g), "lnorm", rows),
    smooth = fit_mle(y ~ s(x, k = 4), "norm", rows),
    absorbed = fit_mle(y ~ x + g, "norm", wide),
    written_out = fit_mle(y ~ x + g, "norm", cbind(wide[1:6000 %% 4004 + 1, 1:2], g = gl(200, 30))),
    written = fit_mle(function(a, b) dgamma(y, a, b, log = TRUE), list(a = 1, b = 1), lower = 0),
    latent = fit_mle(joint, list(a = 1, s = 1, u = numeric(6)), random = "u", lower = c(s = 0))
  ))
}

fuzz_folder <- getwd()

whole_objects <- local({
  objects <- NULL
  function() {
    if (is.null(objects)) objects <<- objects_to_damage()
    objects
  }
})

uses_of <- function(object) {
  if (inherits(object, "fisherlik_stats")) {
    return(c("print(x)", "c(x, x)", "confint(fit_mle(x))"))
  }
  c(
    "confint(x, 1)", "vcov(x)", "logLik(x)", "coef(x)", "information(x)", "observation_scores(x)",
    "residuals(x)", "simulate(x)", "likelihood_curve(x, 1, at = 1)",
    # Many levels take long to print or to refit.
    if (NROW(object$model) < 1000) c("print(x)", "bootstrap_mle(x, 10)"),
    if (is.null(object$model)) "quantile(x, 0.5)",
    if (!is.null(object$model)) c("predict(x)", "predict(x, rows, se.fit = TRUE)", "fixef(x)"),
    if (inherits(object, c("fisherlik_mixed", "fisherlik_latent"))) "ranef(x)",
    if (inherits(object, "fisherlik_mixed")) "VarCorr(x)"
  )
}

saved_case <- function() {
  # The objects are the same whichever case is the first to need them.
  objects <- withr::with_seed(1, whole_objects())
  name <- sample(names(objects), 1)
  whole <- objects[[name]]
  harm <- damaged(whole)
  inputs <- list(x = harm$object, rows = utils::head(whole$model, 3))
  list(label = paste(name, harm$label), run = function() {
    vapply(uses_of(whole), function(use) {
      step_outcome(eval(str2lang(use), inputs, asNamespace("fisherlik")), use)
    }, "")
  })
}
