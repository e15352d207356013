// Firth's penalty for a logistic regression: half the log determinant of the information.
#pragma once

#include "model/regression_model.h"

namespace fisherlik {

// The sums over rows that the penalty's derivatives need.
Matrix firth_moments(const RegressionModel& model, const Vector& point, const Matrix& whitening);

// Adds the penalty, with its exact derivatives, to an evaluation of the log-likelihood.
Evaluation with_firth_penalty(const RegressionModel& model, Evaluation plain);

}  // namespace fisherlik
