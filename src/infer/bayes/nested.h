// Marginal densities of two or three parameters, by one integral inside another.
#pragma once

#include "infer/bayes/joint.h"

namespace fisherlik {

inline constexpr Index kMostNested = 3;

// Inf if the density cannot be normalised, and NaN if the integral did not settle.
double log_nested_mass(const JointLogDensity& log_density, const Chart& chart);

// Throws if the posterior is improper. The evidence does not yet allow for the prior's own mass.
Posterior posterior_by_quadrature(const Joint& joint);

}  // namespace fisherlik
