// Whether a regression's search ended on a true peak, and if not, why there is none.
#pragma once

#include "base/refusal.h"
#include "model/regression_model.h"
#include "optim/newton.h"

namespace fisherlik {

// The least and greatest of the rows' coordinates at this place.
Interval range_of(const RegressionModel& model, const Vector& point, int place);

// For data that are not separated. If the bases are no longer orthonormal, `to_orthonormal` takes a
// point to the ones that were.
bool is_regular(const RegressionModel& model, const Solution& solution,
                const Matrix* to_orthonormal = nullptr);

Refusal unlimited(const RegressionModel& model, const Vector& direction, bool level);

// `rising_toward` is what a ladder along the last coordinate found.
Refusal diagnose(const RegressionModel& model, const Vector& start, const Solution& failure,
                 int rising_toward);

}  // namespace fisherlik
