#include "optim/objective.h"

namespace fisherlik {
namespace {

// A difference of this many times its noise has all the digits that any result needs.
constexpr double kAllDigits = 1e12;

}  // namespace

Box Objective::smooth_box(const Vector& point) const {
  Box smooth = box();
  for (Index i = 0; i < point.size(); ++i) {
    if (kinked(i)) smooth.lower[i] = smooth.upper[i] = point[i];
  }
  return smooth;
}

double rise(const Evaluation& from, const Evaluation& to) {
  const double direct = to.value - from.value;
  const double noise = from.noise + to.noise;
  if (!std::isfinite(direct) || abs(direct) > kAllDigits * noise) return direct;

  // The trapezoid rule on the slope, with its end correction.
  const Vector step = to.point - from.point;
  const double bend_from = quadratic_form(from.hessian, step);
  const double bend_to = quadratic_form(to.hessian, step);
  const double integral =
      (from.gradient.dot(step) + to.gradient.dot(step)) / 2 + (bend_from - bend_to) / 12;
  const double bend = abs(bend_from) + abs(bend_to);
  const double drift = bend > 0 ? abs(bend_from - bend_to) / bend : 0;
  const double rule_error = bend * drift * drift * drift / 10;
  return rule_error <= noise && abs(integral - direct) <= 100 * noise ? integral : direct;
}

}  // namespace fisherlik
