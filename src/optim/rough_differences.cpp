#include "optim/rough_differences.h"

#include "optim/trust_region.h"

namespace fisherlik {
namespace {

// In standard errors. The slope is then out by less than the square of this.
constexpr double kRoughStep = 1e-3;
// A second difference must be this many times the rounding.
constexpr double kClearOfRounding = 1e5;
// One that is further than this factor from its aim is taken again, with another step.
constexpr double kBendTolerance = 1e3;
constexpr int kMostResizings = 4;
// As shares of a coordinate's size, or of 1.
constexpr double kFirstStep = 1e-4;
constexpr double kLongestStep = 0.1;
constexpr double kLongestAxis = 1e3;
// The solver takes the last step unseen, and it leaves about the square of this.
constexpr double kNearEnough = 1e-3;

}  // namespace

// Along the last Hessian's axes, except that a coordinate beside a bound moves by itself.
Matrix RoughDifferences::steps_at(const Vector& point, double length) const {
  const Vector first = kFirstStep * point.cwiseAbs().cwiseMax(1);
  Matrix steps = first.asDiagonal();
  if (!highest_.finite()) return steps;
  std::vector<Index> inner;
  for (Index i = 0; i < point.size(); ++i) {
    const double room = smaller(point[i] - box_.lower[i], box_.upper[i] - point[i]);
    const double step = length / sqrt(abs(highest_.hessian(i, i)));
    steps(i, i) = smaller(step, first[i] * kLongestStep / kFirstStep);
    if (step == steps(i, i) && room > kLongestAxis * step / 10) inner.push_back(i);
  }
  const auto size = static_cast<Index>(inner.size());
  const Matrix part = Matrix::NullaryExpr(
      size, size, [&](Index i, Index j) { return highest_.hessian(inner[i], inner[j]); });
  const std::optional<Matrix> axes = size > 1 ? principal_axes(part, kLongestAxis) : std::nullopt;
  for (Index j = 0; axes && j < size; ++j) {
    for (Index i = 0; i < size; ++i) steps(inner[i], inner[j]) = length * (*axes)(i, j);
  }
  return steps;
}

RoughDifferences::Way RoughDifferences::along(const Evaluation& here, Vector step,
                                              double length) const {
  const auto rise_at = [&](double steps) {
    const Vector point = here.point + steps * step;
    return box_.contains(point) ? function_(point) - here.value : kNaN;
  };
  Way way;
  for (int attempt = 0; attempt <= kMostResizings; ++attempt) {
    if (!box_.contains(here.point + step)) step = -step;
    const double rise = rise_at(1);
    const bool central = box_.contains(here.point - step);
    const double other = rise_at(central ? -1 : 2);
    way = central ? Way{step, rise, (rise - other) / 2, rise + other}
                  : Way{step, rise, 2 * rise - other / 2, other - 2 * rise};
    const double excess = std::isfinite(way.bend) ? abs(way.bend) / (length * length)
                                                  : kBendTolerance * kBendTolerance;
    const double reach = relative_length(step, here.point);
    if (excess < kBendTolerance && (excess > 1 / kBendTolerance || reach > kLongestStep / 2)) break;
    step *= smaller(1 / sqrt(excess), kLongestStep / reach);
  }
  return way;
}

Evaluation RoughDifferences::at(const Vector& point) const {
  Evaluation here{point, function_(point)};
  here.noise = 16 * kEpsilon * (abs(here.value) + 1);
  // The solver would not move to a lower point, so that needs no derivatives.
  if (!std::isfinite(here.value) || here.value < highest_.value - here.noise) return {point};
  const double length = larger(kRoughStep, sqrt(kClearOfRounding * here.noise));
  Matrix steps = steps_at(point, length);
  const Index size = point.size();
  Vector slopes(size);
  Vector rises(size);
  Matrix bends(size, size);
  for (Index i = 0; i < size; ++i) {
    const Way way = along(here, steps.col(i), length);
    steps.col(i) = way.step;
    slopes[i] = way.slope;
    rises[i] = way.rise;
    bends(i, i) = way.bend;
    if (!std::isfinite(way.bend)) return {point};
    for (Index j = 0; j < i; ++j) {
      const double rise = function_(box_.clamp(point + way.step + steps.col(j))) - here.value;
      bends(i, j) = bends(j, i) = rise - rises[i] - rises[j];
    }
  }
  const Matrix back = inverse(steps);
  here.gradient = transpose_times(back, slopes);
  here.hessian = congruent(bends, back);
  if (!here.finite()) return {point};
  highest_ = here;
  // With no slope, the solver stops.
  if (const LocalModel local(here, box_); local.decrement < kNearEnough) {
    here.point = box_.clamp(local.moved(point, local.newton_step));
    for (const Index k : local.free) here.gradient[k] = 0;
  }
  return here;
}

}  // namespace fisherlik
