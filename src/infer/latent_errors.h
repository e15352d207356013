// The errors of functions of the latent variables, at their mode.
#pragma once

#include "latent/latent_model.h"

namespace fisherlik {

struct LatentErrors {
  // From the estimates, as a combination of independent standard Normal variables in each row.
  Matrix of_estimates;
  // From the latent variables, given the estimates: a covariance matrix, or just its diagonal.
  Matrix of_latent;
};

// The functions are the terms of a graph that was recorded at the maximum and its mode.
LatentErrors latent_errors(const LatentModel& model, const Vector& maximum, const Graph& functions,
                           bool with_covariances);

}  // namespace fisherlik
