# The layout of fits, sufficient statistics and families. These are plain lists, which may come from
# a file or have been edited, so each is checked as it enters the package.
# A `_layout` function gives TRUE, or the path to the first field that is wrong.

# The newest layout that this version can read.
saved_format <- 2

check_format <- function(object, name) {
  if (is.list(object) && is_number(object[["format"]]) && object$format > saved_format) {
    bad_input("`", name, "` was not made by this version of fisherlik.\nUpdate the package.")
  }
  object
}

# Anything of another class is for the caller to refuse.
check_saved <- function(object, name, estimates_only = FALSE) {
  check_format(object, name)
  damaged <- function(path) {
    bad_input(
      "`", name, "` is damaged: its `", paste(path[nzchar(path)], collapse = "$"),
      "` is missing, or does not agree with the rest.\nMake it again."
    )
  }
  found <- withCallingHandlers(
    saved_layout(object, estimates_only), error = function(e) damaged(rules_being_tried())
  )
  if (!isTRUE(found)) damaged(found)
  invisible(object)
}

saved_layout <- function(object, estimates_only) {
  if (inherits(object, "fisherlik_fit")) {
    if (estimates_only) estimates_layout(unclass(object)) else fit_layout(object)
  } else if (inherits(object, "fisherlik_stats")) {
    stats_layout(unclass(object))
  } else if (inherits(object, "fisherlik_family")) {
    family_layout(object)
  } else if (inherits(object, fit_holders)) {
    all_of(fit = fit_layout(object[["fit"]]))
  } else {
    TRUE
  }
}

fit_holders <- paste0("fisherlik_", c("bootstrap", "posterior", "transform"))

last_made <- new.env()

# A small sample's fit takes less time than its check, so the newest is kept and passes unchecked.
known_sound <- function(fit) {
  if (length(fit$data$x) <= 1e4) last_made$fit <- fit
  fit
}

# The package changes fits as it works, so only what the user's own call brings is checked.
check_on_entry <- function(object, name, estimates_only) {
  if (!missing(object) && !identical(object, last_made$fit) && user_frame() == sys.parent()) {
    check_saved(object, name, estimates_only)
  }
}

readers_of_estimates <- c("AIC", "BIC", "coef", "logLik", "nobs", "vcov")

# Makes check_on_entry() the first step of these `exports`, and of each method for a saved object.
guard_entries <- function(package, exports) {
  kinds <- "fit|regression|mixed|latent|stats|family|bootstrap|posterior|transform"
  methods <- ls(package, pattern = paste0("[.]fisherlik_(", kinds, ")$"))
  for (name in c(exports, methods)) {
    generic <- sub("[.]fisherlik_.*", "", name)
    first <- names(formals(package[[name]]))[1]
    is_internal <- generic != name && !is.null(package[[generic]])
    if (is_internal || first == "...") next
    check <- call("check_on_entry", as.name(first), first, generic %in% readers_of_estimates)
    body(package[[name]]) <- call("{", check, body(package[[name]]))
  }
}

# Each rule is named for its field, and may count on those before it.
all_of <- function(...) {
  for (k in seq_len(...length())) {
    found <- ...elt(k)
    if (!isTRUE(found)) {
      return(c(...names()[k], if (is.character(found)) found else ""))
    }
  }
  TRUE
}

# A rule that fails with an error has not been met either.
rules_being_tried <- function() {
  own <- Filter(function(n) identical(sys.function(n), all_of), seq_len(sys.nframe()))
  unlist(lapply(own, function(n) eval(quote(...names()[k]), sys.frame(n))))
}

# For lists that go together, with an element for each predictor or term.
each_of <- function(layout, first, ...) {
  if (!is.list(first) || any(lengths(list(...)) != length(first))) {
    return(FALSE)
  }
  found <- .mapply(layout, list(first, ...), NULL)
  or_else(Find(Negate(isTRUE), found), TRUE)
}

unless_null <- function(x, rule) if (is.null(x)) TRUE else rule

is_vector_of <- function(x, type, size = length(x), known = TRUE) {
  typeof(x) == type && length(x) == size && is.null(dim(x)) && !(known && anyNA(x))
}

is_text <- function(x, size = length(x)) is_vector_of(x, "character", size)

is_flag <- function(x) is_vector_of(x, "logical", 1)

is_finite_vector <- function(x, size = length(x)) {
  is_vector_of(x, "double", size) && all(is.finite(x))
}

is_real_matrix <- function(x, rows, columns = ncol(x)) {
  is.double(x) && is.matrix(x) && all(dim(x) == c(rows, columns))
}

is_named <- function(x) length(x) == 0 || is_text(names(x), length(x))

has_names <- function(x, names) identical(as.character(names(x)), as.character(names))

is_named_values <- function(x) is_vector_of(x, "double") && is_named(x)

is_range <- function(x) is_vector_of(x, "double", 2) && x[1] < x[2]

are_places <- function(x, last, first = 1) {
  is.numeric(x) && all(x >= first & x <= last & x == round(x))
}

stats_layout <- function(stats) {
  all_of(
    format = is_number(stats$format),
    family = is_text(stats$family, 1) && family_table()[[stats$family]]$reduction != "none",
    fixed = fixed_layout(stats$fixed, facts_of(stats$family), TRUE),
    summary = summary_layout(stats$summary, facts_of(stats$family))
  )
}

summary_layout <- function(summary, family) {
  family$reduction != "none" && is_vector_of(summary, "double", 7, FALSE) &&
    all(is.finite(summary[1:3])) && summary[1] > 0
}

fixed_layout <- function(fixed, family, needs_size) {
  size <- if (family$support == "successes") "size"
  is_named_values(fixed) && all(names(fixed) %in% c(family$parameters, family$predictors, size)) &&
    (is.null(size) || !(needs_size || size %in% names(fixed)) || are_places(fixed[[size]], 2^53))
}

family_layout <- function(family, depth = 1) {
  if (is.character(family)) {
    return(is_text(family, 1) && !is.null(family_table()[[family]]))
  }
  parts_layout <- function(least, most) {
    is.list(family$parts) && length(family$parts) %in% least:most && depth < deepest_family &&
      isTRUE(each_of(function(part) family_layout(part, depth + 1), family$parts))
  }
  all_of(kind = is_text(family$kind, 1), switch(family$kind,
    user = user_family_layout(unclass(family)),
    ordinal = ,
    categorical = all_of(
      levels = is_text(family$levels) && length(family$levels) %in% 2:most_levels,
      link = is_text(family$link, 1)
    ),
    link = all_of(parts = parts_layout(1, 1), link = is_text(family$link, 1)),
    mixture_of = all_of(parts = parts_layout(2, most_components)),
    zero_inflated = , zero_hurdle = , with_cure = , shifted = all_of(parts = parts_layout(1, 1)),
    "kind"
  ))
}

# No combinator takes its own result, so none of their families comes near this.
deepest_family <- 8

user_family_layout <- function(family) {
  all_of(
    name = is_text(family$name, 1), discrete = is_flag(family$discrete),
    parameters = identical(check_roles(family$parameters), family$parameters),
    support = identical(check_support(family$support, family$discrete), family$support),
    start = is_vector_of(family$start, "double", length(family$parameters), FALSE),
    log_density = is.function(family$log_density),
    cdf = unless_null(family$cdf, is.function(family$cdf))
  )
}

estimates_layout <- function(fit) {
  size <- length(fit[["coefficients"]])
  all_of(
    format = is_number(fit$format), status = is_text(fit$status, 1) && fit$status %in% fit_statuses,
    coefficients = is_vector_of(fit$coefficients, "double", size, FALSE) &&
      is_named(fit$coefficients),
    point = is_vector_of(fit$point, "double", size), errors_layout(fit, size),
    loglik = is_vector_of(fit$loglik, "double", 1, FALSE),
    nobs = is.numeric(fit$nobs) && length(fit$nobs) == 1 && (is.na(fit$nobs) || fit$nobs > 0),
    aliased = unless_null(
      fit$aliased,
      is_vector_of(fit$aliased, "logical") && is_named(fit$aliased) && sum(!fit$aliased) == size
    ),
    random = unless_null(fit$random, each_of(is_countable, fit$random)),
    sampling = unless_null(fit$sampling, all_of(
      errors_layout(fit$sampling, size), scale = is_finite_vector(fit$sampling$scale, 1)
    ))
  )
}

# Absorbed levels count as parameters.
is_countable <- function(term) {
  is_text(term$kind, 1) && (term$kind != "absorbed" || is_flag(term$has_reference))
}

errors_layout <- function(x, size) {
  all_of(
    std_error = is_vector_of(x$std_error, "double", size, FALSE) &&
      !any(x$std_error < 0, na.rm = TRUE),
    correlation = is_real_matrix(x$correlation, size, size)
  )
}

fit_layout <- function(object) {
  fit <- unclass(object)
  all_of(
    class = inherits(object, "fisherlik_fit"), format = is.list(fit), estimates_layout(fit),
    call = unless_null(fit$call, is.call(fit$call)),
    if (is_written(object)) {
      all_of(written_layout(fit), if (is_latent(object)) latent_layout(fit) else TRUE)
    } else {
      all_of(
        family = family_layout(fit$family),
        frame = is_finite_vector(fit$frame, 2) && fit$frame[2] > 0,
        fixed = fixed_layout(fit$fixed, facts_of(fit$family), !is_regression(object)),
        truncation = unless_null(fit$truncation, is_range(fit$truncation)),
        source = unless_null(fit[["source"]], is_source(fit$source) && is.list(fit$reading)),
        if (is_regression(object)) regression_layout(fit) else sample_layout(fit),
        if (inherits(object, "fisherlik_mixed")) mixed_layout(fit) else TRUE
      )
    }
  )
}

sample_layout <- function(fit) {
  family <- facts_of(fit$family)
  threshold <- fit[["threshold"]]
  all_of(
    coefficients = has_names(fit$coefficients, setdiff(family$parameters, names(fit$fixed))),
    nobs = is.finite(fit$nobs),
    summary = unless_null(fit$summary, summary_layout(fit$summary, family)),
    data = if (is.null(fit$data)) length(c(fit$summary, fit$pilot)) > 0 else data_layout(fit$data),
    pilot = unless_null(fit$pilot, data_layout(fit$pilot)),
    dropped = unless_null(fit$dropped, is_number(fit$dropped)),
    threshold = unless_null(threshold, all_of(
      value = is_finite_vector(threshold$value, 1), whole = fit_layout(threshold$whole),
      below = is_vector_of(threshold$below$x, "double") &&
        is_finite_vector(threshold$below$share, length(threshold$below$x))
    ))
  )
}

data_layout <- function(data) {
  is_numbers <- function(x) is.numeric(x) || is.logical(x)
  x <- data$x
  weights <- data$weights
  all_of(
    x = is_numbers(x) && NROW(x) > 0 && is_one_response(x),
    weights = unless_null(weights, is_numbers(weights) && length(weights) == NROW(x)),
    na.rm = unless_null(data$na.rm, is_flag(data$na.rm)),
    truncation = unless_null(data$truncation, is_range(data$truncation))
  )
}

is_one_response <- function(x) {
  if (inherits(x, "Surv")) !is.null(check_surv(x, "x")) else length(x) == NROW(x)
}

regression_layout <- function(fit) {
  own_basis <- function(basis, predictor) basis_layout(basis, length(predictor$names))
  columns <- function() unlist(lapply(fit$predictors, `[[`, "names"), use.names = FALSE)
  all_of(
    firth = is_flag(fit$firth), limit = unless_null(fit$limit, is_flag(fit$limit)),
    held = unless_null(fit$held, is_named_values(fit$held)),
    units = unless_null(fit$units, is_text(fit$units) && is_named(fit$units)),
    model = frame_layout(fit$model), pilot = unless_null(fit$pilot, frame_layout(fit$pilot)),
    terms = is_terms_of(fit$terms, fit$model) && length(fit$terms) == 3,
    predictors = has_names(fit$predictors, facts_of(fit$family)$predictors),
    predictors = each_of(function(one) predictor_layout(one, fit$model), fit$predictors),
    bases = each_of(own_basis, fit$bases, fit$predictors),
    aliased = has_names(fit$aliased, c(columns(), fit$spread_names)),
    xlevels = is_named(fit$xlevels), xlevels = each_of(is.character, or_else(fit$xlevels, list())),
    na.action = unless_null(fit$na.action, is.numeric(fit$na.action)),
    rein = unless_null(fit$rein, all_of(
      strength = is_finite_vector(fit$rein$strength, 1),
      to_orthonormal = is_real_matrix(fit$rein$to_orthonormal, length(fit$point), length(fit$point))
    )),
    absorbed = unless_null(fit[["absorbed"]], fit_layout(fit$absorbed))
  )
}

frame_layout <- function(frame) {
  terms <- attr(frame, "terms")
  classes <- attr(terms, "dataClasses")
  # The response and the weights may have been recoded.
  recoded <- c(names(frame)[1], "(weights)", "(offset)")
  all_of(
    is.data.frame(frame) && is.call(attr(terms, "variables")),
    all(setdiff(names(classes), "(weights)") %in% names(frame)),
    each_of(
      function(x, name, class) if (is_column(x, nrow(frame), class)) TRUE else name,
      unclass(frame), names(frame), classes[!names(classes) %in% recoded][names(frame)]
    )
  )
}

# `class` is as model.frame() found it, or NA. Text has since become a factor.
is_column <- function(x, rows, class) {
  # R's model.matrix() reads a factor's codes unchecked.
  coded <- function() sum(tabulate(x, nlevels(x))) + if (anyNA(x)) sum(is.na(x)) else 0
  if (!is.atomic(x) || NROW(x) != rows || (inherits(x, "Surv") && !is_one_response(x))) {
    return(FALSE)
  }
  class %in% c(NA, "character", "other", stats::.MFclass(x)) && (!is.factor(x) || coded() == rows)
}

is_terms_of <- function(terms, frame) {
  inherits(terms, "terms") && is.call(terms) && is.call(attr(terms, "variables")) &&
    !anyNA(places_in(attr(frame, "terms"), terms))
}

predictor_layout <- function(predictor, frame) {
  all_of(
    terms = is_terms_of(predictor$terms, frame), names = is_text(predictor$names),
    assign = length(predictor$assign) == length(predictor$names) &&
      are_places(predictor$assign, length(attr(predictor$terms, "term.labels")), 0),
    contrasts = unless_null(predictor$contrasts, is.list(predictor$contrasts))
  )
}

basis_layout <- function(basis, columns) {
  all_of(
    matrix = is_real_matrix(basis$matrix, columns) && all(is.finite(basis$matrix)),
    cancels = is_flag(basis$cancels),
    centres = length(basis$centres) == 0 || is_finite_vector(basis$centres, columns)
  )
}

mixed_layout <- function(fit) {
  terms <- or_else(fit$random, list())
  widths <- function() lapply(terms, function(term) max(1, length(term$kept)))
  heights <- function() lapply(terms, level_count)
  is_formula <- function(x, predictor) inherits(x, "formula") && is.call(x) && length(x) > 1
  is_square <- function(x, width) is_real_matrix(x, width, width)
  all_of(
    reml = is_flag(fit$reml), force_laplace = is_flag(fit$force_laplace),
    integration = is_text(fit$integration, 1) && fit$integration %in% c(integrations, "none"),
    fineness = length(fit$fineness) == 1 && are_places(fit$fineness, finest_rule, 0),
    formulas = each_of(is_formula, fit$formulas, fit$predictors),
    random = each_of(function(term) term_layout(term, fit), terms),
    spread_names = identical(fit$spread_names, unlist(lapply(terms, `[[`, "names"))),
    effect_bases = each_of(basis_layout, fit$effect_bases, widths()),
    effect_loadings = each_of(is_square, fit$effect_loadings, widths()),
    effect_values = each_of(is_real_matrix, fit$effect_values, heights(), widths()),
    modes = is_vector_of(fit$modes, "double", known = FALSE)
  )
}

integrations <- c("exact", "quadrature", "laplace")
# Well past the last refinement that the core makes.
finest_rule <- 10

term_layout <- function(term, fit) {
  is_in_frame <- function(variables) {
    is.list(variables) && !anyNA(places_among(attr(fit$model, "terms"), variables))
  }
  groups_layout <- function() {
    all_of(
      groups = length(term$groups) > 0 && is_in_frame(term$groups),
      values = each_of(function(x, group) is.atomic(x) && length(x) > 0, term$values, term$groups),
      keys = length(term$keys) > 0 && are_places(term$keys, prod(lengths(term$values))),
      levels = is.character(term$levels) &&
        length(term$levels) == length(or_else(term$endless, term$keys))
    )
  }
  width <- function() length(term$kept)
  all_of(
    label = is_text(term$label, 1), group = is_text(term[["group"]], 1),
    predictor = is_text(term$predictor, 1) && term$predictor %in% names(fit$predictors),
    variables = term$kind == "absorbed" || is_in_frame(term$variables),
    switch(term$kind,
      absorbed = all_of(groups_layout(), values = identical(term$values, list(term$levels))),
      ar1 = all_of(
        groups_layout(), variables = length(term$variables) > 0, names = is_text(term$names, 2),
        times = is.atomic(term$times) && length(term$times) > 1,
        columns = is_text(term$columns, length(term$times))
      ),
      unstructured = all_of(
        groups_layout(), terms = is_terms_of(term$terms, fit$model), apart = is_flag(term$apart),
        kept = width() > 0 && are_places(term$kept, 50 * most_effect_columns),
        columns = is_text(term$columns, width()),
        names = is_text(term$names, choose(width() + 1, 2))
      ),
      smooth = smooth_layout(term, fit$model),
      "kind"
    )
  )
}

smooth_layout <- function(term, frame) {
  all_of(
    basis = is_text(term$basis, 1) && is.matrix(frame[[term$basis]]),
    smooth = inherits(term$smooth, "mgcv.smooth"), names = is_text(term$names, 1),
    specification = is.list(term$specification) && is.character(term$specification$term),
    inputs = is_text(term$inputs, length(term$variables)),
    map = is_real_matrix(term$map, ncol(term$smooth$X), ncol(frame[[term$basis]])),
    kept = length(term$kept) > 0 && are_places(term$kept, ncol(term$map)),
    free = are_places(term$free, ncol(term$map)),
    centres = is_named(term$centres) && all(names(term$centres) %in% term$inputs),
    centres = each_of(is_number, or_else(term$centres, list())),
    unit = unless_null(term$centres, is_finite_vector(term$unit, 1) && term$unit > 0)
  )
}

written_layout <- function(fit) {
  seconds <- fit$seconds_for_limit
  size <- length(fit$coefficients)
  all_of(
    kink = length(fit$kink) == 1 && are_places(fit$kink, size, 0),
    maxima = is.data.frame(fit$maxima) && nrow(fit$maxima) > 0 &&
      is_real_matrix(maxima_of(fit), nrow(fit$maxima), size + 1),
    seconds_for_limit = is.null(seconds) || is_vector_of(seconds, "double", 1, FALSE),
    fixed = is.list(fit$fixed) && is_named(fit$fixed),
    likelihood = likelihood_layout(fit$likelihood, size)
  )
}

likelihood_layout <- function(likelihood, size) {
  all_of(
    f = is.function(likelihood$f),
    start = is_finite_vector(likelihood$start, size) && is_named(likelihood$start),
    held = unless_null(likelihood$held, is_named_values(likelihood$held)),
    positions = are_positions(likelihood$positions, seq_len(size + length(likelihood$held))),
    given = is.list(likelihood$given) && is_named(likelihood$given),
    bounds = is_real_matrix(likelihood$bounds, size, 2) &&
      all(likelihood$bounds[, 1] < likelihood$bounds[, 2]),
    reachable = is.logical(likelihood$reachable) && !anyNA(likelihood$reachable) &&
      identical(dim(likelihood$reachable), dim(likelihood$bounds)),
    weights = unless_null(likelihood$weights, is_finite_vector(likelihood$weights))
  )
}

are_positions <- function(positions, all) {
  places <- unlist(positions, use.names = FALSE)
  is_named(positions) && isTRUE(each_of(is.numeric, positions)) && length(places) == length(all) &&
    are_places(places, max(all, 0), min(all, Inf))
}

latent_layout <- function(fit) {
  latent <- fit$likelihood$latent
  before <- length(fit$coefficients) + length(fit$likelihood$held)
  all_of(
    integration = is_text(fit$integration, 1) && fit$integration %in% integrations,
    likelihood = all_of(latent = all_of(
      start = length(latent$start) > 0 && is_finite_vector(latent$start),
      laplace = is_flag(latent$laplace),
      positions = are_positions(latent$positions, before + seq_along(latent$start))
    )),
    modes = is_finite_vector(fit$modes, length(latent$start))
  )
}
