// The one optimiser: trust-region Newton, within bounds.
#pragma once

#include "optim/objective.h"

namespace fisherlik {

enum class Stop {
  converged,  // the score is zero and the information positive definite, bounds aside
  flat,       // steps no longer gain anything, yet no peak is near: a ridge or an asymptote
  stalled,    // the slope is not zero, yet no step along it helps: a kink or a wall
  out_of_steps,
  on_wall,     // the highest point is at the edge of where the objective is finite
  infeasible,  // the objective is not finite at the start
};

struct Solution {
  Evaluation at;
  Stop stop;
};

struct Effort {
  // The last step is taken without a further evaluation once that would change the information by
  // less than this fraction. The estimate is then right to about the square of it.
  double tolerance = 1e-12;
  int most_steps = 500;
  // The longest first step, as a share of the bold one that the curvature suggests.
  double first_step = 1;
};

Solution maximise(const Objective& objective, const Vector& start, const Effort& effort = {});

}  // namespace fisherlik
