// The core's view of a regression's rows, as regression_rows() gives them in R.
#pragma once

#include "model/regression_model.h"
#include "r/bridge.h"

namespace fisherlik {

std::vector<Formula> formulas_of(SEXP rows);
Response response_of(SEXP specification, SEXP rows);
// A fit's predictors for these rows, which need no response.
// A main predictor that was centred is the true one only if it is not `centred` here.
Predictors predictors_of(SEXP fit, SEXP rows, bool centred = true);

Rcpp::List bases_for_r(const Predictors& predictors);

// The model keeps its rows alive.
std::unique_ptr<RegressionModel> regression_model_of(SEXP fit);

}  // namespace fisherlik
