// Where a profile's check looks for a higher branch: wherever the model's own search would.
#pragma once

#include "model/model.h"
#include "optim/profile.h"

namespace fisherlik {

// The model must outlive the result. Nothing is searched until the branches are asked for.
Surroundings surroundings_of(const Model& model);

// A function such as max(a, b) gives the profile a branch for each of the parameters that it
// `uses`. This adds each one's own limits to the places that the profile's checks start from.
void add_starts_for(const std::vector<Index>& uses, double goal, const Model& model,
                    Profile& profile);

}  // namespace fisherlik
