// What a family's facts say of a point: whether it is in a corner, and whether the usual theory
// holds.
#pragma once

#include <functional>

#include "family/family.h"
#include "fit/cause.h"
#include "optim/ridges.h"

namespace fisherlik {

// The least and greatest of the rows' coordinates at a place.
using CoordinateRange = std::function<Interval(int place)>;

// A free shape that is past the range in which peaks are found.
std::optional<Diagnosis> shape_corner(const Family& family, const Known& known,
                                      const CoordinateRange& range, const Frame& frame,
                                      const Evaluation& at);
bool is_at_end_of_search(const Family& family, const Known& known, const CoordinateRange& range);
// Whether the density ends too abruptly, at a place that is estimated. `law` is any row's.
bool ends_abruptly(const Family& family, const Known& known, const CoordinateRange& range,
                   const std::function<std::unique_ptr<Distribution>()>& law);

// A mixture's component that is a spike, is empty, or is another one again. Each has a line with
// this many coefficients. Unless the climb has `failed`, a spike must rest on few rows.
std::optional<Diagnosis> component_corner(const Family& family, const Known& known,
                                          const std::vector<Component>& components, double rows,
                                          Index coefficients, bool failed, const Evaluation& at);

// Fills in what the family declares.
LadderPlan with_ends(LadderPlan plan, const Family& family);
// For a cause that has one which is the family's own. Otherwise empty.
std::string family_remedy(const Family& family, const Diagnosis& diagnosis);

}  // namespace fisherlik
