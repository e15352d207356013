// Moves data to and from a family's axis, where the problem is the same in any units.
#pragma once

#include "family/kernel_types.h"
#include "math/special.h"

namespace fisherlik {

// A unit near this size that divides without rounding.
inline double power_of_two_near(double size) {
  return std::ldexp(1.0, std::clamp(std::ilogb(size), -1020, 1020));
}

// logit(x) - logit(origin), accurate when they are close.
template <class V>
inline V logit_step(const V& x, double origin) {
  const V change = (origin - x) * (1 / (1 - origin));
  const V complement = branch(
      change > -0.5, [&] { return log1p(change); }, [&] { return log_ratio(1.0 - x, 1 - origin); });
  return log_ratio(x, origin) - complement;
}

template <Axis kAxis, class V>
inline V standardise(const Frame& frame, const V& x) {
  if constexpr (kAxis == Axis::count) {
    return x;
  } else if constexpr (kAxis == Axis::log) {
    return log_ratio(x, frame.origin);
  } else if constexpr (kAxis == Axis::logit) {
    return logit_step(x, frame.origin);
  } else {
    // Scaling first keeps the difference of two huge values finite.
    const double inverse = 1 / frame.unit;
    return x * inverse - frame.origin * inverse;
  }
}

// Values at or beyond the ends of a log or logit axis go to infinity.
inline double standardise(const Frame& frame, double x) {
  if (frame.has_atom && x <= 0) return x < 0 ? -kInfinity : kZeroPlace;
  switch (frame.axis) {
    case Axis::count:
      return x;
    case Axis::log:
      return x <= 0 ? -kInfinity : standardise<Axis::log>(frame, x);
    case Axis::logit:
      if (x <= 0 || x >= 1) return x <= 0 ? -kInfinity : kInfinity;
      return standardise<Axis::logit>(frame, x);
    default:
      return standardise<Axis::linear>(frame, x);
  }
}

inline double restore(const Frame& frame, double y) {
  const double origin = frame.origin;
  if (frame.has_atom && y <= kZeroPlace) return 0;
  switch (frame.axis) {
    case Axis::count:
      return y;
    case Axis::log:
      return abs(y) < 700 ? origin * exp(y) : exp(log(origin) + y);
    case Axis::logit:
      return abs(y) < 1 ? origin + origin * (1 - origin) * expm1(y) / (1 + origin * expm1(y))
                        : sigmoid(logit(origin) + y);
    default:
      return (origin / frame.unit + y) * frame.unit;
  }
}

// log(dy/dx) at x, which turns a log density on the axis into one in the data's units.
inline double log_jacobian(const Frame& frame, double x) {
  if (frame.has_atom && x == 0) return 0;
  switch (frame.axis) {
    case Axis::count:
      return 0;
    case Axis::log:
      return -log(x);
    case Axis::logit:
      return -log(x) - log1p(-x);
    default:
      return -log(frame.unit);
  }
}

// The part of it that is the same for every value.
inline double constant_log_jacobian(const Frame& frame) {
  return frame.axis == Axis::log                                  ? -log(frame.origin)
         : frame.axis == Axis::count || frame.axis == Axis::logit ? 0
                                                                  : -log(frame.unit);
}

// The rest, for a value at the place y.
inline double varying_log_jacobian(const Frame& frame, double x, double y) {
  if (frame.has_atom && x == 0) return -constant_log_jacobian(frame);
  return frame.axis == Axis::log ? -y : frame.axis == Axis::logit ? log_jacobian(frame, x) : 0;
}

}  // namespace fisherlik
