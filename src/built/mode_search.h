// Where a law lies, when nothing is known but its density.
#pragma once

#include <functional>

#include "family/definition.h"

namespace fisherlik {

// `heights` gives the log density at each of some places on the axis, which ends at `ends`.
Bulk bulk_by_search(const std::function<Values(const Values&)>& heights, Axis axis,
                    const Interval& ends);

}  // namespace fisherlik
