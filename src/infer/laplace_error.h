// How far Laplace's approximation may have moved the estimates.
#pragma once

#include "marginal/marginal_model.h"

namespace fisherlik {

// For each parameter, in its standard errors: the way to the exact maximum if that is quick to
// find, and otherwise the Newton step that the next term of the expansion would cause.
Vector laplace_error(const MarginalModel& model, const Vector& maximum);

}  // namespace fisherlik
