// How far Laplace's approximation may have moved the estimates.
#pragma once

#include "marginal/marginal_model.h"

namespace fisherlik {

// For each parameter, in its standard errors: the Newton step toward the exact likelihood if that
// can be had, and otherwise toward the next term of the expansion.
Vector laplace_error(const MarginalModel& model, const Vector& maximum);

}  // namespace fisherlik
