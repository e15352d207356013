// A wall is an edge of where the objective is finite, that no bound declares. Newton's method
// stalls against one, so one coordinate is put on the wall and the rest climb along it.
#pragma once

#include "optim/newton.h"

namespace fisherlik {

// Beside this height, a value below the result stands for one that is not finite.
inline double cliff_below(double height) { return height - 1e6 * (1 + abs(height)); }

// From a climb that has stalled. Its stop is `on_wall` if the slope presses straight on the wall,
// and `stalled` if there is no wall, or the slope leads away from it again.
Solution maximise_along_wall(const Objective& objective, const Solution& stalled,
                             const Effort& effort);

}  // namespace fisherlik
