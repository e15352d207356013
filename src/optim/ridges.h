// Looking along one coordinate at a time: for peaks that a single climb would miss, and for proof
// that there is none.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "optim/newton.h"

namespace fisherlik {

// A coordinate along which the profile may have several peaks.
struct LadderPlan {
  Index coordinate;
  std::vector<double> rungs;  // ascending
  std::function<Vector(double)> start_at;
  // Whether a profile that falls from the first rung has a peak there.
  bool first_may_be_peak;
  // The climb goes outward from the `middle` rung, until the profile has fallen by this much.
  double hopeless_drop;
  double middle = 0;
  // Whether the lower and the upper end is a limit, which a peak must be higher than.
  std::array<bool, 2> ends_compete{};
};

// In a small sample a profile has been seen to recover from drops of up to about half of this.
inline constexpr double kHopelessInAll = 15;

struct Ladder {
  std::vector<Evaluation> peaks;
  std::vector<Evaluation> rungs;  // the best point at each that was reached
  // Set if the profile was shown to have no peak: 1 or -1, for the end toward which it rises.
  int rising_toward = 0;
};

Ladder climb_ladder(const Objective& objective, const LadderPlan& plan);

struct Ridge {
  enum class End { lost, peak, rises_for_ever, unbounded, level };

  End end = End::lost;
  Evaluation first;
  Evaluation last;
  Vector late;  // a few steps before the last

  bool is_endless() const { return end != End::lost && end != End::peak; }
};

// Follows the profile along `coordinate` uphill from `start`. `next` gives the value after a given
// one, in a given direction, at a given step of the walk.
Ridge follow_ridge(const Objective& objective, const Vector& start, Index coordinate,
                   const std::function<double(double, double, int)>& next, const Effort& effort);

}  // namespace fisherlik
