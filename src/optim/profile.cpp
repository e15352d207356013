#include "optim/profile.h"

#include <utility>

#include "math/roots.h"
#include "optim/rays.h"
#include "optim/tethered.h"
#include "optim/trust_region.h"
#include "optim/walk.h"

namespace fisherlik {
namespace {

constexpr Effort kAlongThePath{1e-5, 200};
constexpr Effort kKeepingCreases{1e-5, 200, 0.5};
// A search along a ridge gets this many more rounds of steps, and ends when one gains this little.
constexpr int kMostRidgeRounds = 10;
constexpr double kSpentOnRidge = 1e-4;
// Each search that does not settle has used all its steps, so these are what can take long.
constexpr int kMostUnsettled = 14;
// The share of a drop that must be known, for a limit to have its digits.
constexpr double kLimitPrecision = 1e-5;
// Heights that differ by less than this are the same, to the digits that a search settles.
constexpr double kSameHeight = 1e-6;
// A search that ends this far above the maximum has been drawn toward another peak or a spike.
constexpr double kAboveMaximum = 1e-3;
// Peaks further apart than this, in squared standard errors, are different ones.
constexpr double kDistinctPeaks = 1e-2;
// A walk that gave up is evidence of an infinite limit only if it got this many times as far as the
// Wald limit.
constexpr double kEvidentlyFar = 20;
constexpr double kFarForOnePeak = 4;
// No likelihood has been seen with more than a few branches in one direction.
constexpr int kMostBranches = 6;
// A walk finds its limit to about this share of a standard error.
constexpr double kNoAdvance = 1e-9;
// A statistic that gains less than this share of what it lacks, as its distance doubles, is level.
constexpr double kLevelledOff = 0.05;
// This share of the way back to the maximum changes only the last digits that a search settles.
constexpr double kLastDigits = 1e-9;
// Rays start where the slope at the maximum has taken about this much off.
constexpr double kOffWall = 0.3;
// A search that stopped this many standard errors short has its height, or this many amid noise.
constexpr double kSettled = 1e-4;
constexpr double kSettledInNoise = 0.01;
// Rounding in a height can be this many times its estimate, far from where that was made.
constexpr double kNoiseMargin = 100;
// To hold a target: a spring that gives a hundredth of a width, and is stiffened by this factor
// when a round gains less than this one, until the miss is this share of a width or of what
// rounding allows.
constexpr double kHoldingStiffness = 1e4;
constexpr double kStiffening = 100;
constexpr double kGoodRound = 30;
constexpr double kHeld = 1e-10;
constexpr int kMostHoldingRounds = 30;
constexpr int kShortSteps = 8;
// A pole of order k is k + 1 times the slope over the curvature away, and that of a log once.
constexpr double kPastPole = 3;

struct Rest {
  Evaluation at;
  bool settled;
  // On a plateau the solver could not find its way back, so the next search must not start here.
  bool stranded;
};

// A nuisance parameter that runs off to a limit still gives the profile's value. Along a curved
// ridge it does so slowly, and is followed for as long as it stays below `ceiling`.
Rest settle(const Objective& objective, const std::vector<Spring>& springs, const Evaluation& start,
            const Effort& effort, double ceiling) {
  const Tethered tethered(objective, springs, start);
  Solution rest = maximise(tethered, start.point, effort);
  for (int round = 0;
       round < kMostRidgeRounds && rest.stop == Stop::out_of_steps && rest.at.value < ceiling;
       ++round) {
    const double height = rest.at.value;
    Solution further = maximise(tethered, rest.at.point, effort);
    if (!further.at.finite()) break;
    rest = std::move(further);
    if (rest.stop != Stop::converged && rest.at.value - height < kSpentOnRidge)
      rest.stop = Stop::flat;
  }
  Evaluation exact = objective.at(rest.at.point);
  bool settled =
      rest.stop == Stop::converged || rest.stop == Stop::flat || rest.stop == Stop::on_wall;
  if (!settled && rest.stop != Stop::infeasible) {
    // In a huge sample, rounding can stop the solver when it is as near as the value needs.
    const double decrement = LocalModel(rest.at, objective.box()).decrement;
    settled = decrement < kSettled ||
              (decrement < kSettledInNoise && decrement * decrement < rest.at.noise);
  }
  settled = settled && exact.finite();
  return {std::move(exact), settled, rest.stop == Stop::flat};
}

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
  const LocalModel model(objective_.creased() ? objective_.softened(maximum_.point, 0.1) : maximum_,
                         objective_.smooth_box(maximum_.point));
  const Vector slopes = model.restrict(target.gradient);
  double width = model.whitener ? transpose_times(*model.whitener, slopes).norm() : 0;
  for (Index i = 0; i < target.gradient.size(); ++i) {
    if (model.whitener && std::count(model.free.begin(), model.free.end(), i) > 0) continue;
    const double firmness = abs(maximum_.gradient[i]) + sqrt(abs(maximum_.hessian(i, i)));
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
  if (reach.value >= far || reach.endless || (infinite && met_rounding))
    return direction * kInfinity;
  // Only beside a pole does a change in the point's last digits move the target so much.
  const Vector nudged = reach.point + kLastDigits * (maximum_.point - reach.point);
  if (!(abs(target.value_at(nudged) - target.value_at(reach.point)) < reach.value / 2) &&
      reach.value > trail.width / sqrt(kLastDigits))
    return direction * kInfinity;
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

double Profile::ratio_limit(const Smooth& target, double direction, double goal, double far) {
  const auto root = [this](const Evaluation& at) { return root_at(at); };
  const double cutoff = maximum_.value - goal * goal / 2;
  Evaluation from = origin_;
  double last = -direction * kInfinity;
  for (int round = 0; round < kMostBranches; ++round) {
    const Trail trail = walk(target, direction, goal, root, far, from, round);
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
    std::optional<Evaluation> beyond;
    for (const Branch& branch : branches()) {
      if (!branch.is_landmark || branch.ceiling <= cutoff) continue;
      const double value = target.value_at(branch.point);
      if (!(direction * (value - limit) > 0)) continue;
      Evaluation landmark = objective_.at(branch.point);
      if (root_at(landmark) >= goal || is_mirrored(landmark)) continue;
      if (std::isinf(value)) return value;
      beyond = std::move(landmark);
    }
    if (!beyond) beyond = higher_at({&target}, Vector::Constant(1, limit), cutoff);
    // A walk that has gone so far may have been misled by a plateau.
    if (!beyond && trail.furthest_distance > kFarForOnePeak * goal * trail.width) {
      beyond = best_at({&target}, Vector::Constant(1, limit), maximum_);
      if (beyond &&
          (root_at(*beyond) > goal * (1 - 10 * kLimitPrecision) || !is_on_profile(*beyond)))
        beyond.reset();
    }
    if (!beyond) return limit;
    from = std::move(*beyond);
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

std::optional<Evaluation> Profile::higher_at(const std::vector<const Smooth*>& targets,
                                             const Vector& values, double height) {
  std::optional<Evaluation> highest;
  if (std::isfinite(height))
    height +=
        10 * kLimitPrecision * larger(maximum_.value - height, 1) + kNoiseMargin * maximum_.noise;
  const bool costly = std::any_of(targets.begin(), targets.end(), [](const Smooth* target) {
    return target->slow() != Smooth::Slow::nothing;
  });
  const auto consider = [&](std::optional<Evaluation> found, bool may_mirror) {
    if (!found || found->value - kNoiseMargin * found->noise <= height) return;
    if ((surroundings_.has_corners && !is_on_profile(*found)) ||
        (may_mirror && is_mirrored(*found)))
      return;
    if (!surroundings_.admits(*found)) return;
    height = found->value;
    highest = std::move(found);
  };
  bool long_shots = false;
  for (const Branch& branch : branches()) {
    // Starts with no ceiling are many, and long shots.
    const bool long_shot = std::isinf(branch.ceiling) && !branch.is_landmark;
    if (branch.ceiling <= height || (costly && long_shot)) continue;
    long_shots = long_shots || branch.is_scattered;
    const Evaluation start = objective_.at(branch.point);
    if (!start.finite()) continue;
    const Effort& effort =
        objective_.creased() && !branch.is_scattered ? kKeepingCreases : kAlongThePath;
    std::optional<Evaluation> found = best_in(on_its_face(branch), targets, values, start, effort);
    // The maximum's own face is no corner, even where the way off it leads to one.
    if (branch.is_rung && branch.point[*branch.face] == maximum_.point[*branch.face])
      consider(found, false);
    if (branch.is_rung) found = best_in(objective_, targets, values, found.value_or(start), effort);
    consider(std::move(found), !branch.face || branch.is_rung);
  }
  if (long_shots) consider(by_steps(targets, values), true);
  return highest;
}

std::optional<Evaluation> Profile::by_steps(const std::vector<const Smooth*>& targets,
                                            const Vector& values) {
  Vector from(values.size());
  for (Index k = 0; k < values.size(); ++k) from[k] = targets[k]->value_at(origin_.point);
  std::optional<Evaluation> best = origin_;
  for (int left = kShortSteps - 1; best && left >= 0; --left)
    best = best_at(targets, values + (from - values) * left / kShortSteps, *best);
  return best;
}

Boxed Profile::on_its_face(const Branch& branch) const {
  Boxed boxed(objective_);
  if (branch.face)
    boxed.confine(*branch.face, branch.point[*branch.face], branch.point[*branch.face]);
  return boxed;
}

std::optional<Evaluation> Profile::best_at(const std::vector<const Smooth*>& targets,
                                           const Vector& values, const Evaluation& start) {
  return best_in(objective_, targets, values, start, kAlongThePath);
}

// The method of multipliers: each round moves the anchors by what the springs gave way.
std::optional<Evaluation> Profile::best_in(const Objective& objective,
                                           const std::vector<const Smooth*>& targets,
                                           const Vector& values, const Evaluation& start,
                                           const Effort& effort) {
  std::vector<Spring> springs;
  Vector widths(values.size());
  for (Index k = 0; k < values.size(); ++k) {
    widths[k] = width_of(targets[k]->at(origin_.point));
    if (std::isnan(widths[k])) return std::nullopt;
    springs.push_back({targets[k], values[k], kHoldingStiffness / (widths[k] * widths[k])});
  }
  std::optional<Evaluation> at = start;
  double last_gap = kInfinity;
  for (int round = 0; round < kMostHoldingRounds; ++round) {
    Rest rest = settle(objective, springs, *at, effort, maximum_.value);
    if (!rest.settled) return std::nullopt;
    at = std::move(rest.at);
    Vector misses(values.size());
    double gap = 0;
    for (Index k = 0; k < values.size(); ++k) {
      misses[k] = values[k] - targets[k]->at(at->point).value;
      // Far from a limit that stands in for infinity, the profile is much steeper than at it.
      const double tension =
          abs(springs[k].stiffness * (springs[k].anchor - values[k] + misses[k]));
      const double width =
          smaller(widths[k], larger(-rise(maximum_, *at), 1) * kNoiseMargin / tension);
      gap = larger(gap, abs(misses[k]) / (width + 4 * kEpsilon / kHeld * abs(values[k])));
    }
    if (gap < kHeld) {
      note(*at);
      return at;
    }
    const double stiffening = gap > last_gap / kGoodRound ? kStiffening : 1;
    for (Index k = 0; k < values.size(); ++k) {
      springs[k].anchor = values[k] + (springs[k].anchor - values[k] + misses[k]) / stiffening;
      springs[k].stiffness *= stiffening;
    }
    last_gap = gap;
  }
  return std::nullopt;
}

}  // namespace fisherlik
