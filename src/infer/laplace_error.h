// How far Laplace's approximation may have moved the estimates.
#pragma once

#include "latent/latent_model.h"

namespace fisherlik {

// For each parameter, in its standard errors: the way to the exact maximum if that is quick to
// find, and otherwise the Newton step that the next term of the expansion would cause.
Vector laplace_error(const MarginalModel& model, const Vector& maximum);
// `exact` is the same model without Laplace's approximation forced on it.
Vector laplace_error(const LatentModel& model, const LatentModel& exact, const Vector& maximum);

}  // namespace fisherlik
