// Fitting a log-likelihood that the user wrote: the search, and the diagnosis when it fails.
#pragma once

#include "fit/fit.h"
#include "model/written_model.h"

namespace fisherlik {

// The distinct maxima reached from `start` and from `starts - 1` points around it, highest first.
// If the maximum is on a kink, the model is left marked with it.
std::vector<Fit> fit_user(WrittenModel& model, int starts);

}  // namespace fisherlik
