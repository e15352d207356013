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
  // The noise of a function that takes a few dozen operations, at a point that is itself rounded.
  double usual_noise() const {
    return 64 * kEpsilon * (abs(value) + gradient.cwiseAbs().dot(point.cwiseAbs()));
  }
};

}  // namespace fisherlik
