// Why a search found no peak.
#pragma once

#include <string>
#include <vector>

#include "math/evaluation.h"

namespace fisherlik {

enum class Cause {
  none,  // a closer look found one after all
  infeasible,
  unbounded,
  degenerate,  // it rises toward a corner that is never the fit
  rising,      // toward a finite height
  level,
  saddle,
  stalled,
  out_of_steps,
};

// A parameter that is involved, and the value that it goes toward, if any.
struct Trend {
  std::string name;
  double toward = kNaN;
};

struct Diagnosis {
  Cause cause;
  std::vector<Trend> trends;
  Evaluation at;  // the peak, or where the evidence ends
  // What in the data brings it about. It goes before "the likelihood".
  std::string circumstance;
  int ladder_end = 0;  // 1 or -1, if the trend is toward that end of a ladder
};

}  // namespace fisherlik
