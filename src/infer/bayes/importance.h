// Weighted draws from a posterior, by importance sampling from its Laplace approximation.
#pragma once

#include "infer/bayes/joint.h"

namespace fisherlik {

struct Weighted {
  Matrix draws;    // one in each row
  Vector weights;  // which add up to 1
  double log_mass = kNaN;

  double effective_size() const { return 1 / weights.squaredNorm(); }
};

// The first parameter along which the density does not fall away, if there is one.
std::optional<Index> unconfined(const JointLogDensity& log_density, const Chart& chart);

// These use R's random stream. The draws are of the user's parameters, and the mass is the evidence
// before it allows for the prior's own.
Weighted sample_posterior(const Joint& joint, Index count);
// Inf if the prior is improper, and NaN if its mass cannot be found.
double log_prior_mass(const Joint& joint);

}  // namespace fisherlik
