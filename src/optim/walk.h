// The search, one way along a profile, for the place where a statistic reaches its goal.
#pragma once

#include <functional>

#include "optim/objective.h"

namespace fisherlik {

// Distances and tensions are positive away from the maximum.
struct Station {
  Evaluation at;
  double distance = 0;
  double tension = 0;
  double statistic = 0;
  // If not, the solver did not settle, or `escaped` toward a higher peak or a corner. The distance
  // is then known to be short of the goal, but the point is no place to go on from.
  bool on_path = true;
  bool escaped = false;
};

// Where a spring comes to rest, from a given point. None if that could not be found.
using Visit =
    std::function<std::optional<Station>(const Evaluation& from, double anchor, double stiffness)>;

struct Course {
  double goal;
  double width;       // about the distance at which the statistic is 1
  double resolution;  // of a distance
  double far;         // a distance that counts as infinite
  double origin;      // the distance from where the target is 0 to the maximum
  // Whether to go on only from points short of the goal: one beyond it may be on a lower branch.
  bool from_inside = false;
};

// From the maximum, or from a station short of the goal. Infinite if the goal is never reached, and
// NaN if the path is lost.
double walk_to_goal(const Visit& visit, const Station& first, const Course& course);

}  // namespace fisherlik
