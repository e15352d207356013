// Fitting a model with random effects: what is refused at sight, the search, and the edges.
#pragma once

#include "fit/fit.h"
#include "marginal/marginal_model.h"

namespace fisherlik {

std::vector<EffectTerm> terms_for(const RegressionModel& fixed,
                                  const std::vector<EffectFormula>& formulas);

// The model's quadrature is refined until the estimates settle.
Fit fit_marginal(MarginalModel& model);

}  // namespace fisherlik
