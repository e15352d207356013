// Whether the likelihood rises for ever along a line, decided from the data's pattern alone.
#pragma once

#include "model/regression_model.h"

namespace fisherlik {

// Throws if some change of one predictor's coefficients harms no row and helps some.
void check_separation(const RegressionModel& model);

// Some rows that a change of one predictor's coefficients harms, each in a column.
Matrix rows_harmed(const RegressionModel& model, const Predictor& predictor, const Vector& way);

// Changes of the other predictors' coefficients that move only rows censored on one side. The data
// may set them no limit, even where the likelihood has a peak. Each moves some row by about 1.
std::vector<Vector> unanchored_directions(const RegressionModel& model);

}  // namespace fisherlik
