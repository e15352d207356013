// Newton's method cannot settle on a kink, so a kinked coordinate is found by the sign of its
// slope.
#pragma once

#include "optim/newton.h"

namespace fisherlik {

// Takes the profile along `coordinate` to have one peak. If its top is level, gives the middle.
Solution maximise_across_kinks(const Objective& objective, const Vector& start, Index coordinate,
                               const Effort& effort);

// Follows the maximum as the creases are rounded off less and less.
Solution maximise_along_creases(const Objective& objective, const Vector& start,
                                const Effort& effort);

}  // namespace fisherlik
