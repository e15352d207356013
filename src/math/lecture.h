// The Bernoulli likelihood and the logistic density, accurate at the edges of their ranges.
#pragma once

#include "math/special.h"

namespace fisherlik {

inline bool is_probability(double theta) { return theta >= 0 && theta <= 1; }

// An outcome that never happened contributes nothing, even where its probability is 0.
inline double bernoulli_log_likelihood(double theta, double successes, double trials) {
  if (!is_probability(theta)) return kNaN;
  const double failures = trials - successes;
  return (successes > 0 ? successes * log(theta) : 0) +
         (failures > 0 ? failures * log1p(-theta) : 0);
}

// 1 - theta is rounded, so what the rounding lost is raised to the same power.
inline double bernoulli_likelihood(double theta, double successes, double trials) {
  if (!is_probability(theta)) return kNaN;
  const double failures = trials - successes;
  const double complement = 1 - theta;
  const double lost = (1 - complement) - theta;
  const double correction = lost == 0 ? 0 : failures * (lost / complement);
  if (abs(correction) > 1) return exp(bernoulli_log_likelihood(theta, successes, trials));
  return std::pow(theta, successes) * std::pow(complement, failures) * exp(correction);
}

inline double logistic_density(double eta) {
  const double small = exp(-abs(eta));
  return small / ((1 + small) * (1 + small));
}

}  // namespace fisherlik
