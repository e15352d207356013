// A function's value at a point, with two derivatives.
#pragma once

#include "math/linear_algebra.h"
#include "math/scalar.h"

namespace fisherlik {

struct Evaluation {
  Vector point;
  double value = -kInfinity;
  Vector gradient;
  Matrix hessian;
  double noise = 0;  // how much of the value may be rounding

  bool finite() const { return std::isfinite(value + gradient.sum() + hessian.sum()); }
};

}  // namespace fisherlik
