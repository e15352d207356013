// Every regular maximum of a family's likelihood that a search suited to the family can find.
#pragma once

#include "model/family_model.h"
#include "optim/ridges.h"

namespace fisherlik {

// A finite point for these parameter values, or as near to them as the model allows.
Vector point_for(const FamilyModel& model, const Values& values);

// Whether the solver ended on a true peak, and not on a level edge or in a degenerate corner.
bool is_regular(const FamilyModel& model, const Solution& solution);

// The point, or a wider law if the likelihood is not finite there.
Vector made_feasible(const FamilyModel& model, Vector point);

// Climbs from each start, and from any others that the family calls for. Highest first.
Ladder find_peaks(const FamilyModel& model, const Pilot& pilot, const std::vector<Vector>& starts);

// Heavy tails with a fixed scale, or a cusp under truncation, can put a peak at every observation.
bool may_peak_at_each_value(const FamilyModel& model);
std::vector<Vector> best_values_as_starts(const FamilyModel& model, const Pilot& values,
                                          const Vector& point);

}  // namespace fisherlik
