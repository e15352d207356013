// Fitting a built-in family: the start, the search, and the verdict.
#pragma once

#include "data/sample.h"
#include "fit/fit.h"
#include "model/family_model.h"

namespace fisherlik {

struct FamilyFit {
  Fit fit;
  Frame frame;
  double n = 0;
  std::optional<Summary> summary;
};

FamilyFit fit_summary(const Family& family, const Known& known, const Summary& summary);

// `hint` holds any start values from the user, which are tried as well as our own.
FamilyFit fit_observations(const Family& family, const Known& known,
                           const Observations& observations, const Known& hint);

FamilyFit fit_sample(const Family& family, const Known& known,
                     const std::shared_ptr<const Sample>& sample, const Known& hint);

// The same fit, sooner, for data like those whose maximum was at `point` in `frame`.
Fit refit_observations(const Family& family, const Known& known, const Observations& observations,
                       const Frame& frame, const Vector& point);

}  // namespace fisherlik
