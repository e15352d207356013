// A law that can sharpen into a comb of spikes, as the Tweedie does toward a power of 1. Its
// likelihood then has a peak at each spacing that happens to suit the values.
#pragma once

#include "family/family.h"
#include "fit/landscape.h"

namespace fisherlik {

// The comb of a family with these parameters fixed, if it can have one. `spacing` and `power` are
// the point's first coordinates of those, or -1. `terms` are the spacing's, if it has any.
std::optional<Comb> comb_of(const Family& family, const Known& known, double rows, Index spacing,
                            Index power, const Columns* terms = nullptr);

// The teeth that can compete with `best`, which is the highest place so far.
std::vector<Start> starts_on_comb(const Landscape& landscape, const Comb& comb,
                                  const Evaluation& best, bool is_peak);

}  // namespace fisherlik
