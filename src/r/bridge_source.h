// The core's view of data that stay where they are. R puts each question to every part.
#pragma once

#include "model/regression_model.h"
#include "r/bridge.h"

namespace fisherlik {

// The fit's `pilot` rows, with the likelihood of its whole `source`.
std::shared_ptr<Sample> stand_in_of(SEXP fit);
// Empty for a regression that has no `source`.
Elsewhere elsewhere_of(SEXP fit);

}  // namespace fisherlik
