// Fitting a built-in family: the start, the search, and the verdict.
#pragma once

#include "likelihood/family_model.h"
#include "solve/fit.h"

namespace fisherlik {

struct FamilyFit {
  Fit fit;
  Frame frame;
};

FamilyFit fit_summary(const Family& family, const Known& known, const Summary& summary);

}  // namespace fisherlik
