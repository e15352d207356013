// Limits for a target that is infinite at the maximum, or nearly so on leaving a bound.
#pragma once

#include "family/family.h"
#include "infer/statistics.h"

namespace fisherlik {

// Whether the maximum has an atom's or a component's share at an end of its range. The log of a
// chance that the rest of the law leaves small is then all but singular there.
bool rests_on_a_share(const Family& family, Inversion& inversion);

// As Inversion::limit(), which it is for a regular target. NaN if the target is infinite wherever
// a coordinate has its own limits, or the path is lost.
double singular_limit(const Family& family, Inversion& inversion, const Smooth& target, double goal,
                      double far);

}  // namespace fisherlik
