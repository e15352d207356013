// A spread with terms can narrow onto a few rows, and the main predictor pass through them. That
// makes a peak in any small sample, whose height says nothing of the other rows.
#pragma once

#include "model/regression_model.h"

namespace fisherlik {

// Drops each such peak that leads a broader one only by the narrowness of those rows.
void drop_peaks_on_narrow_rows(const RegressionModel& model, std::vector<Evaluation>& peaks);

}  // namespace fisherlik
