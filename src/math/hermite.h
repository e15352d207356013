// The Gauss-Hermite rule, for the integral of a function that is about a standard Normal density.
#pragma once

#include "math/linear_algebra.h"

namespace fisherlik {

struct HermiteRule {
  Vector nodes;
  Vector log_weights;  // of the function itself

  // Of up to 600 nodes.
  explicit HermiteRule(int size);
};

}  // namespace fisherlik
