// Roots of increasing functions of one variable.
#pragma once

#include "math/scalar.h"

namespace fisherlik {

struct NoHint {
  double operator()(double, double) const { return kNaN; }
};

// The place between `low` and `high` at which the function stops being negative, to within
// `tolerance`. It takes Illinois steps, and bisects when those are slow, so a jump is found too.
// `hint(low, high)` may name a better place to try.
template <class Function, class Hint = NoHint>
double narrow_root(Function function, double low, double at_low, double high, double at_high,
                   double tolerance, Hint hint = {}) {
  int last_side = 0;
  double checkpoint = high - low;
  for (int step = 1; high - low > larger(tolerance, kEpsilon * abs(high)); ++step) {
    double x = hint(low, high);
    if (!(x > low && x < high)) x = low + (high - low) * (at_low / (at_low - at_high));
    if (step % 4 == 0) {
      if (high - low > checkpoint / 4) x = kNaN;
      checkpoint = high - low;
    }
    if (!(x > low && x < high)) x = low / 2 + high / 2;
    if (!(x > low && x < high)) break;
    const double at_x = function(x);
    if (at_x == 0) return x;
    const int side = at_x < 0 ? -1 : 1;
    (side < 0 ? low : high) = x;
    (side < 0 ? at_low : at_high) = at_x;
    if (side == last_side) (side < 0 ? at_high : at_low) /= 2;
    last_side = side;
  }
  return high;
}

// The same with no bracket given: steps out from `guess`. Infinite if the sign never changes.
template <class Function, class Hint = NoHint>
double find_root(Function function, double guess, double step, double tolerance, Hint hint = {}) {
  double near = guess;
  double at_near = function(near);
  if (at_near == 0) return guess;
  const double direction = at_near < 0 ? 1 : -1;
  for (step = larger(step, kSmallestNormal); std::isfinite(near + direction * step); step *= 3) {
    const double far = near + direction * step;
    const double at_far = function(far);
    if (direction > 0 && !(at_far < 0)) {
      return narrow_root(function, near, at_near, far, at_far, tolerance, hint);
    }
    if (direction < 0 && at_far < 0) {
      return narrow_root(function, far, at_far, near, at_near, tolerance, hint);
    }
    near = far;
    at_near = at_far;
  }
  return direction * kInfinity;
}

}  // namespace fisherlik
