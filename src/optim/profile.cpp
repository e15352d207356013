#include "optim/profile.h"

#include <utility>

#include "optim/tethered.h"
#include "optim/trust_region.h"
#include "optim/walk.h"

namespace fisherlik {
namespace {

// Each search that does not settle has used all its steps, so these are what can take long.
constexpr int kMostUnsettled = 14;
// Peaks further apart than this, in squared standard errors, are different ones.
constexpr double kDistinctPeaks = 1e-2;
// No likelihood has been seen with more than a few branches in one direction.
constexpr int kMostBranches = 6;
// A statistic that gains less than this share of what it lacks, as its distance doubles, is level.
constexpr double kLevelledOff = 0.05;
// A pole of order k is k + 1 times the slope over the curvature away, and that of a log once.
constexpr double kPastPole = 3;

// A point just past the pole that a target seems to be nearing, if it is infinite there.
std::optional<Vector> past_pole(const Smooth& target, double direction, const Vector& point) {
  const Evaluation here = target.at(point);
  const Vector way = direction * here.gradient.normalized();
  const double step =
      kPastPole * here.gradient.norm() / (direction * quadratic_form(here.hessian, way));
  if (!(step > 0 && step < 1)) return std::nullopt;
  Vector past = point + step * way;
  if (target.value_at(past) != direction * kInfinity) return std::nullopt;
  return past;
}

}  // namespace

Profile::Profile(const Objective& objective, const Vector& maximum, Surroundings surroundings)
    : objective_(objective),
      maximum_(objective.at(maximum)),
      origin_(maximum_),
      surroundings_(std::move(surroundings)) {}

double Profile::width_of(const Evaluation& target) const {
  if (!target.finite()) return kNaN;
  // On a crease the curvature says nothing of the width.
  const Evaluation top = objective_.creased() ? objective_.softened(maximum_.point, 0.1) : maximum_;
  const LocalModel model(top, objective_.smooth_box(maximum_.point));
  const Vector slopes = model.restrict(target.gradient);
  double width = model.whitener ? transpose_times(*model.whitener, slopes).norm() : 0;
  for (Index i = 0; i < target.gradient.size(); ++i) {
    if (model.whitener && std::count(model.free.begin(), model.free.end(), i) > 0) continue;
    const double firmness = abs(top.gradient[i]) + sqrt(abs(top.hessian(i, i)));
    width += abs(target.gradient[i]) / firmness;
    // The square of a spread that is 0.
    if (target.gradient[i] == 0 && firmness > 0)
      width += abs(target.hessian(i, i)) / (firmness * firmness);
  }
  if (width == 0 && model.whitener) {
    width = congruent(model.restrict(target.hessian), *model.whitener).norm();
  }
  // At an asymptote the standard error is huge, and says nothing about the walls nearby.
  const double cap =
      target.gradient.cwiseAbs().dot((maximum_.point.cwiseAbs().array() + 1).matrix());
  return cap > 1e-30 * smaller(width, 1) ? smaller(width, cap) : width;
}

void Profile::note(const Evaluation& visited) {
  if (rise(higher_ ? *higher_ : maximum_, visited) >
      kSameHeight + maximum_.noise + kNoiseMargin * visited.noise)
    higher_ = visited;
}

// Far along a ridge, large terms cancel and leave only rounding.
bool Profile::is_swamped(const Evaluation& at) const {
  return at.noise >
         kLimitPrecision * larger(-rise(maximum_, at), 1) + kNoiseMargin * maximum_.noise;
}

// A settled point may be above the maximum only where a bound cuts off a degenerate corner.
bool Profile::is_on_profile(const Evaluation& at) const {
  const Box& box = objective_.box();
  return rise(maximum_, at) < kAboveMaximum + maximum_.noise ||
         (at.point.array() == box.lower.array() || at.point.array() == box.upper.array()).any();
}

Profile::Trail Profile::walk(const Smooth& target, double direction, double goal,
                             const Statistic& statistic, double far, const Evaluation& from,
                             int retries) {
  const Evaluation centre = target.at(origin_.point);
  if (!centre.finite()) return {kNaN, maximum_, 0, 0, false};
  const auto distance_of = [&](const Evaluation& at) {
    return direction * (target.value_at(at.point) - centre.value);
  };
  const bool from_maximum = from.point == maximum_.point;
  const Station first{from, from_maximum ? 0 : distance_of(from), 0,
                      from_maximum ? 0 : statistic(from)};
  Trail trail{centre.value, from, first.distance, width_of(centre)};
  if (trail.width == 0) return trail;
  int unsettled = 0;
  double doubled_at = 0;
  double greatest_when_doubled = 0;
  const auto visit = [&](const Evaluation& start, double anchor,
                         double stiffness) -> std::optional<Station> {
    if (unsettled > kMostUnsettled || trail.met_pole) return std::nullopt;
    Rest rest = settle(objective_, {{&target, centre.value + direction * anchor, stiffness}}, start,
                       retries > 0 && objective_.creased() ? kKeepingCreases : kAlongThePath,
                       maximum_.value);
    unsettled += rest.settled ? 0 : 1;
    trail.smooth = trail.smooth && rest.settled && !rest.stranded;
    if (!rest.at.finite()) return std::nullopt;
    if (is_swamped(rest.at)) return std::nullopt;
    note(rest.at);
    const double distance = distance_of(rest.at);
    const double size = statistic(rest.at);
    const bool on_path = rest.settled && is_on_profile(rest.at);
    if (std::isnan(size + distance) || (!on_path && size >= goal)) return std::nullopt;
    trail.last = rest.at.point;
    if (distance > 2 * doubled_at) {
      trail.greatest_before = std::exchange(greatest_when_doubled, larger(trail.greatest, size));
      doubled_at = distance;
    }
    trail.greatest = larger(trail.greatest, size);
    trail.escaped = trail.escaped || !is_on_profile(rest.at);
    if (size < goal && distance > trail.furthest_distance) {
      trail.furthest = rest.at;
      trail.furthest_distance = distance;
      if (const auto past = distance > kFarForOnePeak * goal * trail.width / 2
                                ? past_pole(target, direction, rest.at.point)
                                : std::nullopt;
          past && objective_.box().contains(*past)) {
        const Evaluation there = objective_.at(*past);
        trail.met_pole = there.finite() && is_on_profile(there) && statistic(there) < goal;
      }
    }
    return Station{
        rest.stranded ? start : rest.at, distance, stiffness * (anchor - distance), size, on_path,
        !is_on_profile(rest.at)};
  };
  const double distance = walk_to_goal(visit, first,
                                       {goal, std::ldexp(trail.width, -retries), centre.noise / 2,
                                        far, direction * centre.value, retries > 0});
  if (trail.last) objective_.confirm(*trail.last, !std::isfinite(distance));
  trail.limit = trail.met_pole ? direction * kInfinity : centre.value + direction * distance;
  return trail;
}

double Profile::limit(const Smooth& target, double direction, double goal,
                      const Statistic& statistic, double far) {
  const Trail trail = walk(target, direction, goal, statistic, far, maximum_, 0);
  // Unlike the ratio, these statistics can turn back toward 0, and the walk then ends in rounding.
  const bool turned =
      std::isnan(trail.limit) && trail.greatest < goal &&
      trail.furthest_distance > goal * trail.width &&
      statistic(trail.furthest) < trail.greatest_before + kLevelledOff * (goal - trail.greatest);
  return turned ? direction * kInfinity : trail.limit;
}

bool Profile::has_rival(double goal) {
  return std::any_of(branches().begin(), branches().end(), [&](const Branch& branch) {
    return branch.is_landmark && std::isfinite(branch.ceiling) &&
           branch.ceiling > maximum_.value - goal * goal / 2 &&
           abs(quadratic_form(maximum_.hessian, branch.point - maximum_.point)) > kDistinctPeaks &&
           !is_mirrored(objective_.at(branch.point));
  });
}

double Profile::ratio_limit(const Smooth& target, double direction, double goal, double far) {
  const std::optional<double> limit = by_lattice(target, direction, goal, far);
  return limit ? *limit : by_walks(target, direction, goal, far, origin_);
}

bool Profile::is_well_within(const std::optional<Evaluation>& at, double goal) const {
  return at && !(root_at(*at) > goal * (1 - 10 * kLimitPrecision)) && is_on_profile(*at);
}

// A point within the goal: a landmark past the limit, or else one of a higher branch at it.
std::optional<Evaluation> Profile::reaching_past(const Smooth& target, double direction,
                                                 double goal, double limit) {
  const double cutoff = maximum_.value - goal * goal / 2;
  std::optional<Evaluation> beyond;
  for (const Branch& branch : branches()) {
    if (!branch.is_landmark || branch.ceiling <= cutoff) continue;
    const double value = target.value_at(branch.point);
    if (!(direction * (value - limit) > 0)) continue;
    Evaluation landmark = objective_.at(branch.point);
    if (root_at(landmark) >= goal || is_mirrored(landmark)) continue;
    if (std::isinf(value)) return landmark;
    beyond = std::move(landmark);
  }
  if (!beyond) beyond = higher_at({&target}, Vector::Constant(1, limit), cutoff);
  return beyond ? beyond : on_ridge_past(target, goal, limit);
}

double Profile::by_walks(const Smooth& target, double direction, double goal, double far,
                         Evaluation from) {
  const auto root = [this](const Evaluation& at) { return root_at(at); };
  double last = -direction * kInfinity;
  for (int round = 0; round < kMostBranches; ++round) {
    const Trail trail = walk(target, direction, goal, root, far, from, round);
    if (trail.furthest_distance > kFarForOnePeak * goal * trail.width &&
        overflows_past(target, direction, goal, trail.furthest.point))
      return direction * kInfinity;
    const double limit = trail.met_pole || (trail.smooth && !std::isnan(trail.limit))
                             ? trail.limit
                             : by_rays(target, direction, goal, far, trail);
    if (std::isinf(limit)) return limit;
    if (std::isnan(limit)) return by_holding(target, direction, goal, far, trail.furthest);
    if (direction * (limit - last) < kNoAdvance * trail.width) {
      // At the end of the target's range the likelihood stays above the cut-off, on every branch.
      const double further = by_holding(target, direction, goal, far, from);
      return std::isnan(further) ? last : further;
    }
    last = limit;
    std::optional<Evaluation> beyond = reaching_past(target, direction, goal, limit);
    // A walk that has gone so far may have been misled by a plateau.
    if (!beyond && trail.furthest_distance > kFarForOnePeak * goal * trail.width) {
      beyond = best_at({&target}, Vector::Constant(1, limit), maximum_);
      if (!is_well_within(beyond, goal)) beyond.reset();
    }
    if (!beyond) return limit;
    from = std::move(*beyond);
    if (const double value = target.value_at(from.point); std::isinf(value)) return value;
  }
  return by_holding(target, direction, goal, far, from);
}

double Profile::ratio_limit_from(const Vector& origin, const Smooth& target, double direction,
                                 double goal, double far) {
  branches();
  Profile moved = *this;
  moved.origin_ = objective_.at(origin);
  return moved.ratio_limit(target, direction, goal, far);
}

std::optional<Vector> Profile::point_at_limit(const Smooth& function, double direction,
                                              double goal) {
  const auto root = [this](const Evaluation& at) { return root_at(at); };
  return walk(function, direction, goal * (1 - 10 * kLimitPrecision), root, kInfinity, maximum_, 0)
      .last;
}

void Profile::add_limits_of(const Smooth& function, double goal) {
  branches();
  for (const double direction : {-1.0, 1.0}) {
    if (std::optional<Vector> point = point_at_limit(function, direction, goal))
      branches_->push_back({std::move(*point), kInfinity, true});
  }
}

void Profile::forget_limits() {
  while (branches_ && !branches_->empty() && branches_->back().is_landmark &&
         std::isinf(branches_->back().ceiling))
    branches_->pop_back();
}

const std::vector<Branch>& Profile::branches() {
  if (!branches_) branches_ = surroundings_.branches();
  return *branches_;
}

// Whether the peak above this point is another of the same height, as when two labels are swapped.
bool Profile::is_mirrored(const Evaluation& at) const {
  const Solution top = maximise(objective_, at.point, kAlongThePath);
  return top.stop == Stop::converged &&
         abs(rise(maximum_, top.at)) < kSameHeight + maximum_.noise &&
         abs(quadratic_form(maximum_.hessian, top.at.point - maximum_.point)) > kDistinctPeaks;
}

}  // namespace fisherlik
