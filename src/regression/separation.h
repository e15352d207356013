// Whether the likelihood rises for ever along a line, decided from the data's pattern alone.
#pragma once

#include "regression/regression_model.h"

namespace fisherlik {

// Throws if some change of one predictor's coefficients harms no row and helps some.
void check_separation(const RegressionModel& model);

}  // namespace fisherlik
