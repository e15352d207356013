// The core's view of a regression's rows, as regression_rows() gives them in R.
#pragma once

#include "fit/separation.h"
#include "model/prediction.h"
#include "r/bridge.h"

namespace fisherlik {

Basis basis_from(SEXP basis);
Rcpp::List basis_for_r(const Basis& basis);
std::vector<Formula> formulas_of(SEXP rows);
Response response_of(SEXP specification, SEXP rows);
// A fit's predictors for these rows, which need no response.
// A main predictor that was centred is the true one only if it is not `centred` here.
Predictors predictors_of(SEXP fit, SEXP rows, bool centred = true);

Rcpp::List bases_for_r(const Predictors& predictors);

// Only R knows the factors' levels, which say more than the names of their columns.
Refusal naming_levels(const Separated& separated, SEXP specification);

// These models keep their rows alive.
std::unique_ptr<RegressionModel> regression_for(SEXP fit, SEXP rows);
std::unique_ptr<RegressionModel> regression_model_of(SEXP fit);

// The `rows` give their trials as `sizes`, and may give a `window`.
Prediction prediction_of(const Predictors& predictors, SEXP rows, const std::string& what, SEXP at);

}  // namespace fisherlik
