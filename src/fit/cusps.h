// The likelihood of a median regression, whose law has a cusp, under truncation.
#pragma once

#include "model/regression_model.h"
#include "optim/on_creases.h"

namespace fisherlik {

// For each different row, where the main predictor passes through it. A censored row stands at an
// end of its range.
Creases cusps_of(const RegressionModel& model);

// Whether some change in the main coefficients leaves the likelihood exactly as it is.
bool is_on_plateau(const RegressionModel& model, const Vector& point);

}  // namespace fisherlik
