// Why a family's likelihood has no maximum, in the user's terms.
#pragma once

#include "base/refusal.h"
#include "data/sample.h"
#include "model/family_model.h"
#include "optim/ridges.h"

namespace fisherlik {

Refusal too_extreme();
Refusal not_settled(const Family& family);
Refusal no_spread(const Family& family, double value);

// Throws if fixed ends of the support leave out some of the data.
void check_ends(const Family& family, const Known& known, const Interval& extremes);

// Throws if the pattern of the data alone rules out a maximum.
void check_pattern(const Family& family, const Known& known, const Sample& sample);

Refusal no_peak_on_ladder(const FamilyModel& model, int rising_toward);
Refusal no_peak_on_ridge(const FamilyModel& model, const Ridge& ridge);

}  // namespace fisherlik
