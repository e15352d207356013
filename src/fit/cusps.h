// How a truncated regression's line lies among its rows and their windows.
#pragma once

#include "model/regression_model.h"
#include "optim/on_creases.h"

namespace fisherlik {

// For each different row, where the main predictor passes through it. A censored row stands at an
// end of its range.
Creases cusps_of(const RegressionModel& model);

// Whether some row could be seen only between two ends.
bool has_closed_windows(const RegressionModel& model);

// Whether the rows whose cusps are `margin` spreads inside their windows settle the main predictor.
// Beyond its window a cusp can move with no change in the law, which makes a plateau.
bool is_settled_within(const RegressionModel& model, const Vector& point, double margin);

}  // namespace fisherlik
