// Means of a law and of its tails, by integration, in the frame's units.
#pragma once

#include "family/distribution.h"
#include "family/frame.h"

namespace fisherlik {

// Tails are quicker to integrate where they are closed, and they stay continuous at a moving end.
enum class Integrand { density, tails };

// A place near the middle, from which to integrate outward.
double pivot_of(const Distribution& law);

// The mean distance that a value goes from `pivot` toward `end`, if it is stopped there. Both are
// places. It is infinite if the tail is too heavy.
Term mean_reach(const Distribution& law, const Frame& frame, double pivot, double end,
                Integrand integrand);

// Infinite or NaN if there is none.
Term integrated_mean(const Distribution& law, const Frame& frame);

}  // namespace fisherlik
