// A regression's predictions for many rows, with their confidence limits.
#pragma once

#include "infer/statistics.h"
#include "model/prediction.h"
#include "model/regression_model.h"

namespace fisherlik {

// A column of estimates. With a `goal`, also their standard errors and Wald limits. Those, and
// infinite coefficients, need the `model`, which may otherwise be null.
Matrix wald_predictions(const Prediction& prediction, const Vector& maximum,
                        const RegressionModel* model, double goal);

// In the user's units, lowest first.
Eigen::RowVector2d limits_for_user(const Link& link, double lower, double upper);

// Columns of lower and upper limits. The model is the regression, or one that adds effects to it.
Matrix profile_predictions(const Prediction& prediction, const Vector& maximum, const Model& model,
                           const RegressionModel& regression, TestKind kind, double goal);

}  // namespace fisherlik
