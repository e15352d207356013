// Prediction intervals. A new value is ruled out if no parameters suit both it and the data: if the
// deviance plus its squared Normal score is everywhere above a cut-off. The cut-off is the one that
// gives the exact interval in a Normal linear model of the same size.
#pragma once

#include "model/regression_model.h"

namespace fisherlik {

// Columns of lower and upper limits for the `rows`, whose `trials` are recycled.
Matrix new_value_limits(const Predictors& rows, const Vector& trials, const Vector& maximum,
                        const RegressionModel& model, double level);

}  // namespace fisherlik
