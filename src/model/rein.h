// A penalty too faint to move any digit of a finite estimate. It stops coefficients on their way to
// infinity where the likelihood has all but reached its limit, so that the limit is an ordinary
// peak.
#pragma once

#include "math/evaluation.h"

namespace fisherlik {

// The penalty is strength / 2 * log(1 + |z|^2), which stays faint however far z has to go.
struct Rein {
  double strength;
  Matrix to_orthonormal;  // takes a point to z
  Matrix metric = product(to_orthonormal.transpose(), to_orthonormal);

  // Times the point, this is the penalty's gradient.
  Matrix stiffness(const Vector& point) const {
    return metric * (strength / (1 + times(to_orthonormal, point).squaredNorm()));
  }

  Evaluation applied_to(Evaluation at) const {
    if (!at.finite()) return at;
    const Matrix stiff = stiffness(at.point);
    const Vector pull = times(stiff, at.point);
    at.value -= strength / 2 * log1p(times(to_orthonormal, at.point).squaredNorm());
    at.gradient -= pull;
    at.hessian -= stiff - (2 / strength * pull).lazyProduct(pull.transpose());
    return at;
  }
};

}  // namespace fisherlik
