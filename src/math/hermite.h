// The Gauss-Hermite rule, for the integral of a function that is about a standard Normal density.
#pragma once

#include "math/linear_algebra.h"

namespace fisherlik {

struct HermiteRule {
  Vector nodes;
  Vector log_weights;  // of the function itself

  // With more nodes than this, they would only reach further where nothing is. It is then the
  // trapezoid rule over about the same range.
  static constexpr int kMostNodes = 450;

  explicit HermiteRule(int size);
};

}  // namespace fisherlik
