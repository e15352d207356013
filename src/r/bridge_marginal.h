// The core's view of a model's random effects, as effect_rows() gives them in R.
#pragma once

#include "marginal/marginal_model.h"
#include "r/bridge_regression.h"

namespace fisherlik {

std::vector<EffectFormula> effect_formulas_of(SEXP rows);
MarginalOptions marginal_options_of(SEXP specification);
// A fit's terms for these rows.
std::vector<EffectTerm> effect_terms_of(SEXP fit, SEXP rows, const Predictors& predictors);
std::unique_ptr<MarginalModel> marginal_model_for(SEXP fit, SEXP rows);
std::unique_ptr<MarginalModel> marginal_model_of(SEXP fit);

const char* integration_name(Integration integration);

}  // namespace fisherlik
