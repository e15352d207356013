// Limits that a walk could not settle: along rays, or by holding the target at one value after
// another.
#include "math/roots.h"
#include "optim/profile.h"
#include "optim/rays.h"

namespace fisherlik {
namespace {

// This share of the way back to the maximum changes only the last digits that a search settles.
constexpr double kLastDigits = 1e-9;
// Rays start where the slope at the maximum has taken about this much off.
constexpr double kOffWall = 0.3;
// As a share of a point's distance from the maximum.
constexpr double kJustPast = 0.05;
// Rays cannot be aimed finely enough to stay on a ridge for many more widths than this.
constexpr double kRidgeLost = 1e7;

}  // namespace

// Whether a coefficient is far out at this point, which is within the goal, and a likelihood that
// has ridges but no walls ends just past it. Overflow or rounding has then cut a ridge short.
bool Profile::overflows_past(const Smooth& target, double direction, double goal,
                             const Vector& point) const {
  if (!lattice_ || *lattice_ == nullptr || objective_.creased()) return false;
  const Evaluation centre = target.at(origin_.point);
  const Vector past = point + kJustPast * (point - maximum_.point);
  return centre.hessian.isZero(0) && objective_.box().contains(past) &&
         direction * (target.value_at(point) - centre.value) >
             kFarForOnePeak * goal * width_of(centre) &&
         !objective_.at(past).finite();
}

// Only there does a change in the point's last digits move the target so much.
bool Profile::is_beside_pole(const Smooth& target, const Vector& point) const {
  const Evaluation centre = target.at(origin_.point);
  const double value = target.value_at(point);
  const double distance = abs(value - centre.value);
  const Vector nudged = point + kLastDigits * (maximum_.point - point);
  return distance > width_of(centre) / sqrt(kLastDigits) &&
         !(abs(target.value_at(nudged) - value) < distance / 2);
}

// A walk that met trouble may have stopped short, or given up too soon.
double Profile::by_rays(const Smooth& target, double direction, double goal, double far,
                        const Trail& trail) const {
  const Index size = maximum_.point.size();
  const bool infinite = std::isinf(trail.limit);
  // A periodic profile falls back time and again, until rounding stops the walk.
  const bool fell_back = std::isnan(trail.limit) && trail.greatest < goal &&
                         root_at(trail.furthest) < trail.greatest - kLimitPrecision;
  if ((infinite || fell_back) &&
      trail.furthest_distance >= smaller(far, kEvidentlyFar * goal * trail.width))
    return direction * kInfinity;
  // Rays cannot follow the thin ridge that leads to a degenerate corner.
  if (infinite && trail.escaped) return trail.limit;
  if (size > kMostForRays || !surroundings_.suits_rays || !surroundings_.is_small() ||
      target.slow() == Smooth::Slow::values)
    return trail.limit;

  bool met_rounding = false;
  const auto margin = [&](const Vector& point) {
    const Evaluation at = objective_.at(point);
    if (at.finite() && is_swamped(at)) met_rounding = true;
    return at.finite() && !is_swamped(at) ? goal * goal / 2 + rise(maximum_, at) : kNaN;
  };
  const double centre = target.value_at(origin_.point);
  const Matrix axes = axes_around(maximum_, objective_.smooth_box(maximum_.point));
  // Rays need room all round, which a maximum on a wall does not have.
  Vector inside = maximum_.point / 2 + trail.furthest.point / 2;
  if (!(margin(inside) > 0)) inside = maximum_.point;
  const Vector uphill = transpose_times(axes, maximum_.gradient);
  const Vector back = objective_.box().clamp(
      inside - times(axes, uphill) * (kOffWall / larger(uphill.squaredNorm(), 1)));
  if (margin(back) > 0) inside = back;
  const Reach reach = greatest_in(
      {objective_.box(), margin, axes},
      [&](const Vector& point) { return direction * (target.value_at(point) - centre); }, inside,
      far);
  objective_.confirm(reach.point, false);
  if (reach.value >= far || reach.endless ||
      (infinite && (met_rounding || reach.value > kRidgeLost * trail.width)))
    return direction * kInfinity;
  if (overflows_past(target, direction, goal, reach.point)) return direction * kInfinity;
  if (is_beside_pole(target, reach.point)) return direction * kInfinity;
  const double walked = infinite ? trail.furthest_distance : direction * (trail.limit - centre);
  const bool further = !(reach.value <= walked * (1 + kSameHeight));
  if (!further && !infinite) return trail.limit;
  const bool confirms = reach.settled && reach.value >= trail.furthest_distance * (1 - kSameHeight);
  return confirms ? centre + direction * reach.value : infinite ? trail.limit : kNaN;
}

// Slower than a walk, but it needs no path: each value is held, and searched for afresh.
double Profile::by_holding(const Smooth& target, double direction, double goal, double far,
                           Evaluation inside) {
  const Evaluation centre = target.at(origin_.point);
  const double width = width_of(centre);
  if (!surroundings_.is_small() || target.slow() == Smooth::Slow::values || !(width > 0))
    return kNaN;
  bool lost = false;
  const auto excess = [&](double distance) {
    const Vector value = Vector::Constant(1, centre.value + direction * distance);
    std::optional<Evaluation> best = lost ? std::nullopt : best_at({&target}, value, inside);
    if (best && !is_on_profile(*best)) best.reset();
    if (!lost && (!best || root_at(*best) > goal)) {
      if (auto higher = higher_at({&target}, value, best ? best->value : -kInfinity))
        best = std::move(higher);
    }
    lost = !best || is_swamped(*best);
    if (lost) return 0.0;
    const double miss = root_at(*best) - goal;
    if (miss < 0) inside = std::move(*best);
    return abs(miss) < kLastDigits ? 0 : miss;
  };
  double near = direction * (target.value_at(inside.point) - centre.value);
  double at_near = root_at(inside) - goal;
  for (double step = larger(near, width) / 2; near + step < far; step *= 2) {
    const double at_next = excess(near + step);
    if (lost) return near > kEvidentlyFar * goal * width ? direction * kInfinity : kNaN;
    if (at_next >= 0) {
      const double distance =
          narrow_root(excess, near, at_near, near + step, at_next, kNoAdvance * width);
      return lost ? kNaN : centre.value + direction * distance;
    }
    near += step;
    if (near > kEvidentlyFar * goal * width && abs(at_next - at_near) < -kLimitPrecision * at_next)
      break;
    at_near = at_next;
  }
  return direction * kInfinity;
}

}  // namespace fisherlik
