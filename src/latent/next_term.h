// The term of the expansion that Laplace's approximation leaves out.
#pragma once

#include "latent/latent_mode.h"

namespace fisherlik {

// Shun and McCullagh's. Its sums over four and six variables are estimated from a few fixed
// directions. The mode's joint density is left expanded elsewhere.
double next_term(const Vector& parameters, const LatentMode& mode);

}  // namespace fisherlik
