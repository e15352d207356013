// Intervals, tests and the likelihood at chosen values, for a model's parameters.
#pragma once

#include "infer/statistics.h"

namespace fisherlik {

// In the user's units, lowest first. `goal` is the Normal quantile of the level.
std::array<double, 2> parameter_limits(Inversion& inversion, Index parameter, double estimate,
                                       double goal);

// The log-likelihood less its maximum at each row of `values`, which holds the user's values of
// `parameters`. The other parameters take their best values. NaN where those cannot be found.
Vector relative_log_likelihoods(const Model& model, Profile& profile,
                                const std::vector<Index>& parameters, const Matrix& values);

// The statistic for the user's `values` of `parameters`. For one parameter it is standard Normal
// and positive if the estimate is above the value, and for several it is the root of a chi-squared.
double test_statistic(Inversion& inversion, const std::vector<Index>& parameters,
                      const Vector& values, bool expected_information);

}  // namespace fisherlik
