// What a sample's pattern alone says against a family, before any search.
#pragma once

#include "base/refusal.h"
#include "data/sample.h"

namespace fisherlik {

Refusal no_spread(const Family& family, double value);
// Such as "give `shape` or `rate` in `fixed`."
std::string by_fixing(const Family& family, const Known& known);

// Throws if fixed ends of the support leave out some of the data.
void check_ends(const Family& family, const Known& known, const Interval& extremes);

// Throws if the pattern rules out a maximum.
void check_pattern(const Family& family, const Known& known, const Sample& sample);

}  // namespace fisherlik
