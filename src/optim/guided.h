// Newton's method for a costly objective, with a cheap likeness for the higher derivatives.
#pragma once

#include "optim/newton.h"

namespace fisherlik {

// The `guide` is corrected to have the objective's value, slope and curvature at each step, and is
// then maximised. That saves about one evaluation in three. If it does not settle, maximise() goes
// on from the best point.
Solution maximise_guided(const Objective& objective, const Objective& guide, const Vector& start,
                         const Effort& effort);

}  // namespace fisherlik
