# The core names the coefficients that separate some `rows`, and calls this to add the levels.
with_levels_named <- function(message, fit, rows) {
  frame <- or_else(fit$pilot, fit$model)
  used <- rep_len(or_else(frame[["(weights)"]], 1) > 0, nrow(frame))
  left <- seq_len(nrow(frame)) %in% rows
  others <- used & !left
  phrases <- character()
  for (names in if (any(others)) factor_terms(fit, frame)) {
    cells <- do.call(paste, c(lapply(unname(frame[names]), as.character), sep = ":"))
    whole <- setdiff(cells[left], cells[others])
    left <- left & !cells %in% whole
    if (length(whole)) {
      shown <- c(
        encodeString(utils::head(whole, 12), quote = "\""), if (length(whole) > 12) "others"
      )
      phrases <- c(
        phrases, paste0("`", paste(names, collapse = ":"), "` is ", paste(shown, collapse = " or "))
      )
    }
  }
  if (length(phrases) == 0) {
    return(message)
  }
  parts <- strsplit(message, "\n", fixed = TRUE)[[1]]
  paste0(parts[1], " That is where ", paste(phrases, collapse = ", or "), ".\n", parts[2])
}

# The names of the factors in each term, with single factors first.
factor_terms <- function(fit, frame) {
  terms <- unlist(lapply(unname(fit$predictors), function(predictor) {
    uses <- attr(predictor$terms, "factors")
    columns <- frame[places_in(attr(frame, "terms"), predictor$terms)]
    discrete <- vapply(columns, function(x) is.factor(x) || is.logical(x), NA)
    lapply(
      seq_len(if (length(uses)) ncol(uses) else 0),
      function(k) names(columns)[discrete & uses[, k] > 0]
    )
  }), recursive = FALSE)
  terms <- unique(Filter(length, terms))
  terms[order(lengths(terms))]
}
