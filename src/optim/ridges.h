// Looking along one coordinate at a time: for peaks that a single climb would miss, and for proof
// that there is none.
#pragma once

#include <functional>
#include <vector>

#include "optim/newton.h"

namespace fisherlik {

struct Ladder {
  std::vector<Evaluation> peaks;
  // Set if the profile was shown to have no peak: 1 or -1, for the end toward which it rises.
  int rising_toward = 0;
};

// The peaks of the profile along `coordinate`, between its ascending `rungs`, looked for outward
// from the one at 0 until the profile has fallen by `hopeless_drop`. A profile that falls from the
// first rung has a peak there only if `first_may_be_peak`.
Ladder climb_ladder(const Objective& objective, Index coordinate, const std::vector<double>& rungs,
                    const std::function<Vector(double)>& start_at, bool first_may_be_peak,
                    double hopeless_drop);

struct Ridge {
  enum class End { lost, peak, rises_for_ever, level };

  End end = End::lost;
  Evaluation first;
  Evaluation last;
};

// Follows the profile along `coordinate` uphill from `start`. `next` gives the value after a given
// one, in a given direction, at a given step of the walk.
Ridge follow_ridge(const Objective& objective, const Vector& start, Index coordinate,
                   const std::function<double(double, double, int)>& next);

}  // namespace fisherlik
