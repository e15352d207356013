// Profile and score intervals, and the likelihood at chosen values, for a model's parameters.
#pragma once

#include "likelihood/model.h"
#include "solve/profile.h"

namespace fisherlik {

enum class IntervalKind { profile, score };

Profile::Statistic statistic_for(IntervalKind kind, const Model& model, const Profile& profile);

// In the user's units, lowest first. `goal` is the Normal quantile of the level.
std::array<double, 2> parameter_limits(const Model& model, Profile& profile, Index parameter,
                                       double estimate, double goal, IntervalKind kind);

// The log-likelihood less its maximum at each row of `values`, which holds the user's values of
// `parameters`. The other parameters take their best values. NaN where those cannot be found.
Vector relative_log_likelihoods(const Model& model, Profile& profile,
                                const std::vector<Index>& parameters, const Matrix& values);

}  // namespace fisherlik
