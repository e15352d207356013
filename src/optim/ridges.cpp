#include "optim/ridges.h"

#include <map>
#include <utility>

namespace fisherlik {
namespace {

constexpr Effort kRough{1e-6, 700};
// Beside the end of a support, a peak can take thousands of short steps.
constexpr Effort kBetweenRungs{1e-12, 3000};
// A rung's slope counts if rounding is less than this share of it, or this many times its noise.
constexpr double kDoubtInSlope = 1e-3;
constexpr double kNoiseInSlope = 1e6;
// A slope that falls to this share of its size at both rungs may reach zero between them.
constexpr double kSlopeMayVanish = 0.7;
// Shapes above this are past any regular peak that has been seen. Rungs are lost only above 2.
constexpr double kFarRung = 2.9;
constexpr double kFirstRungToLose = 2;
// A ridge's steps grow, so this many reach any value that rounding allows.
constexpr int kMostRidgeSteps = 40;
constexpr int kMostRetreats = 8;
// Gains that shrink this fast, this often, down to this share of the whole, have a finite sum.
constexpr double kShrinking = 0.8;
constexpr int kShrinkingSteps = 4;
constexpr double kSpentShare = 1e-4;
// A step that changes this share of the whole gain is within the error of an integrated tail.
constexpr double kNoGainShare = 1e-7;
// A ridge that still gains this much at its last step is unbounded.
constexpr double kSteadyGain = 0.1;
// In units of an evaluation's noise: what one step, and what a whole ridge, may gain by rounding.
constexpr double kNoiseInStep = 30;
constexpr double kNoiseInRidge = 100;
// Searches along a level ridge may fall short of it by this much.
constexpr double kLeastRise = 1e-6;

Solution held_at(const Objective& objective, Index coordinate, double value, const Vector& start,
                 const Effort& effort) {
  return maximise(Boxed(objective).confine(coordinate, value, value), start, effort);
}

std::optional<Evaluation> peak_between(const Objective& objective, Index coordinate, double lower,
                                       double upper, const Vector& start) {
  Solution found =
      maximise(Boxed(objective).confine(coordinate, lower, upper), start, kBetweenRungs);
  const double place = found.at.point[coordinate];
  if (found.stop != Stop::converged || place <= lower || place >= upper) return std::nullopt;
  return std::move(found.at);
}

class LadderClimb {
 public:
  LadderClimb(const Objective& objective, Index coordinate,
              const std::function<Vector(double)>& start_at)
      : objective_(objective), coordinate_(coordinate), start_at_(start_at) {}

  std::optional<Evaluation> rung(double value, const std::optional<Evaluation>& neighbour) {
    Solution held = held_at(objective_, coordinate_, value, start_at_(value), kRough);
    if (held.stop != Stop::converged && neighbour)
      held = held_at(objective_, coordinate_, value, neighbour->point, kRough);
    if (held.stop != Stop::converged) return std::nullopt;
    // Against the end of the support, rounding in the point swamps the slope.
    const double doubt =
        kEpsilon * held.at.hessian.col(coordinate_).cwiseAbs().dot(held.at.point.cwiseAbs());
    if (doubt > kDoubtInSlope * abs(slope(held.at)) + kNoiseInSlope * held.at.noise)
      return std::nullopt;
    slopes_[value] = slope(held.at);
    return std::move(held.at);
  }

  // Halves a gap that may hide a peak, and then lets the solver finish within it.
  void search(double lower, const std::optional<Evaluation>& low, double upper,
              const std::optional<Evaluation>& high, int depth) {
    const bool rises = low && slope(*low) > 0;
    const bool falls = high && slope(*high) < 0;
    if (rises && falls) {
      const Vector& start = low->value > high->value ? low->point : high->point;
      if (auto peak = peak_between(objective_, coordinate_, lower, upper, start)) {
        peaks.push_back(std::move(*peak));
        return;
      }
    } else if (low && high ? !may_turn(*low, *high) : !(rises || falls)) {
      return;
    }
    if (depth == kDeepest) return;
    const double middle = lower / 2 + upper / 2;
    const std::optional<Evaluation> between = rung(middle, low ? low : high);
    search(lower, low, middle, between, depth + 1);
    search(middle, between, upper, high, depth + 1);
  }

  double slope(const Evaluation& at) const { return at.gradient[coordinate_]; }

  // The end toward which the profile was still rising, either beyond these far rungs or ever more
  // steeply where it could no longer be followed. 0 if neither, or if a peak must lie somewhere
  // between.
  int rising_toward(double lowest, double highest) const {
    bool has_risen = false;
    for (const auto& [value, slope_there] : slopes_) {
      if (has_risen && slope_there < 0) return 0;
      has_risen = has_risen || slope_there > 0;
    }
    if (slopes_.size() < 2) return 0;
    const auto endless = [](auto end, double far_rung, double way) {
      return (end->first - far_rung) * way >= 0 || abs(end->second) > abs(std::next(end)->second);
    };
    const bool down = slopes_.begin()->second < 0;
    const bool up = slopes_.rbegin()->second > 0;
    if ((down && !endless(slopes_.begin(), smaller(lowest, -kSmallestNormal), -1)) ||
        (up && !endless(slopes_.rbegin(), highest, 1)))
      return 0;
    return down ? -1 : 1;
  }

  std::vector<Evaluation> peaks;

 private:
  static constexpr int kDeepest = 5;

  // Whether the slope of the cubic through two rungs comes near zero between them.
  bool may_turn(const Evaluation& low, const Evaluation& high) const {
    const double mean = rise(low, high) / (high.point[coordinate_] - low.point[coordinate_]);
    const double least = smaller(abs(slope(low)), abs(slope(high)));
    if (slope(low) * slope(high) <= 0) return false;
    for (const double t : {0.2, 0.35, 0.5, 0.65, 0.8}) {
      const double inside = slope(low) * (1 - t) + slope(high) * t +
                            3 * t * (1 - t) * (2 * mean - slope(low) - slope(high));
      if (inside * std::copysign(1, slope(low)) < kSlopeMayVanish * least) return true;
    }
    return false;
  }

  const Objective& objective_;
  Index coordinate_;
  const std::function<Vector(double)>& start_at_;
  std::map<double, double> slopes_;
};

}  // namespace

Ladder climb_ladder(const Objective& objective, const LadderPlan& plan) {
  const std::vector<double>& rungs = plan.rungs;
  LadderClimb climb(objective, plan.coordinate, plan.start_at);
  std::vector<Evaluation> reached;
  const auto zero = std::find(rungs.begin(), rungs.end(), plan.middle) - rungs.begin();
  const std::optional<Evaluation> middle = climb.rung(plan.middle, std::nullopt);
  if (middle && zero == 0 && plan.first_may_be_peak && climb.slope(*middle) <= 0)
    climb.peaks.push_back(*middle);
  double best = middle ? reached.emplace_back(*middle).value : -kInfinity;
  for (const int direction : {1, -1}) {
    std::optional<Evaluation> inner = middle;
    int failures = 0;
    for (auto k = zero + direction; k >= 0 && k < static_cast<Index>(rungs.size()) && failures < 2;
         k += direction) {
      std::optional<Evaluation> outer = climb.rung(rungs[k], inner);
      if (direction > 0) climb.search(rungs[k - 1], inner, rungs[k], outer, 0);
      if (direction < 0) climb.search(rungs[k], outer, rungs[k + 1], inner, 0);
      if (outer) best = larger(best, reached.emplace_back(*outer).value);
      if (outer && direction * climb.slope(*outer) < 0 && outer->value < best - plan.hopeless_drop)
        break;
      failures = outer || abs(rungs[k]) < kFirstRungToLose ? 0 : failures + 1;
      inner = std::move(outer);
    }
  }
  const int rising_toward =
      climb.peaks.empty()
          ? climb.rising_toward(rungs[1], smaller(kFarRung, rungs[rungs.size() - 2]))
          : 0;
  return {std::move(climb.peaks), std::move(reached), rising_toward};
}

Ridge follow_ridge(const Objective& objective, const Vector& start, Index coordinate,
                   const std::function<double(double, double, int)>& next, const Effort& effort) {
  const auto usable = [](const Solution& held) {
    return held.stop == Stop::converged || held.stop == Stop::flat;
  };
  const Solution first = held_at(objective, coordinate, start[coordinate], start, effort);
  Ridge ridge{Ridge::End::lost, first.at, first.at, first.at.point};
  if (!usable(first)) return ridge;

  const double direction = first.at.gradient[coordinate] < 0 ? -1 : 1;
  Vector before_last = first.at.point;
  double last_gain = kInfinity;
  int shrinking_gains = 0;
  for (int step = 0; step < kMostRidgeSteps; ++step) {
    const double from = ridge.last.point[coordinate];
    double to = std::clamp(next(from, direction, step), objective.box().lower[coordinate],
                           objective.box().upper[coordinate]);
    Solution held = held_at(objective, coordinate, to, ridge.last.point, effort);
    for (int retreat = 0; retreat < kMostRetreats && held.stop == Stop::infeasible; ++retreat) {
      to = from / 2 + to / 2;
      held = held_at(objective, coordinate, to, ridge.last.point, effort);
    }
    // Far out, rounding defeats the solver. By then the gains have been dying away geometrically.
    if (!usable(held) || to == from) {
      if (shrinking_gains >= kShrinkingSteps &&
          last_gain < kSpentShare * rise(ridge.first, ridge.last))
        break;
      return ridge;
    }
    const double gain = rise(ridge.last, held.at);
    const double noise = kNoiseInStep * held.at.noise;
    const double outlook = held.at.gradient[coordinate] * (to - from);
    if (abs(gain) + abs(outlook) < kNoGainShare * rise(ridge.first, ridge.last)) {
      last_gain = 0;
      break;
    }
    if (gain < -noise || outlook < -noise) {
      const Vector& best = gain > 0 ? held.at.point : ridge.last.point;
      auto peak = peak_between(objective, coordinate, smaller(from, to), larger(from, to), best);
      if (peak) ridge = {Ridge::End::peak, ridge.first, std::move(*peak), ridge.late};
      return ridge;
    }
    shrinking_gains = gain < kShrinking * last_gain ? shrinking_gains + 1 : 0;
    last_gain = gain;
    ridge.late = std::exchange(before_last, ridge.last.point);
    ridge.last = held.at;
    if (gain <= noise && step >= 2) break;
  }
  const bool rose = rise(ridge.first, ridge.last) > kLeastRise + kNoiseInRidge * ridge.first.noise;
  ridge.end = !rose                     ? Ridge::End::level
              : last_gain > kSteadyGain ? Ridge::End::unbounded
                                        : Ridge::End::rises_for_ever;
  return ridge;
}

}  // namespace fisherlik
