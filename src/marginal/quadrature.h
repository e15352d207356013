// The marginal likelihood of independent blocks, by adaptive quadrature along each effect in turn.
#pragma once

#include "marginal/blocks.h"
#include "marginal/laplace.h"

namespace fisherlik {

// Laplace's Normal law at the `mode` says where to begin. Each step of `fineness` takes about half
// as many nodes again for each effect. Only every `stride`-th block is taken. Not finite if an
// integral needs too many.
Evaluation by_quadrature(const LaplaceApproximation& laplace, const Blocks& blocks,
                         const Vector& point, const Mode& mode, int fineness, std::size_t stride);

}  // namespace fisherlik
