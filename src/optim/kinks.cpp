#include "optim/kinks.h"

#include <map>

#include "math/roots.h"

namespace fisherlik {
namespace {

// A top that is this many units wide has no end.
constexpr double kEndlessTop = 1e7;
constexpr double kNoiseAcrossKink = 10;
// Each stage but the last is only a start for the next. The first also tells if there is a peak.
constexpr double kStageTolerance = 1e-2;
constexpr double kLaterStageTolerance = 0.2;
constexpr int kStepsToShowGain = 25;
constexpr int kCautiousPower = 3;
// A search that asks for more than this wants the ends of a level top too.
constexpr double kExacting = 1e-6;
// A stretch is straight if it bends by less than this share of what the next one does.
constexpr double kStraight = 0.05;

// The profile's tangents, by place. Bisection takes 30 steps to find a kink, and they take a few.
class Tangents {
 public:
  void add(const Evaluation& at, Index coordinate) {
    known_[at.point[coordinate]] = {at.value, at.gradient[coordinate], at.noise};
  }

  // Just past where those at `low` and `high` meet, if either lies on a straight stretch.
  double past_kink(double low, double high) const {
    const auto left = known_.find(low);
    const auto right = known_.find(high);
    if (left == known_.end() || right == known_.end()) return kNaN;
    const double most = kStraight * bend(left, right);
    if (!(left != known_.begin() && bend(std::prev(left), left) < most) &&
        !(std::next(right) != known_.end() && bend(right, std::next(right)) < most))
      return kNaN;
    const Tangent& rising = left->second;
    const Tangent& falling = right->second;
    const double jump = rising.slope - falling.slope;
    const double kink =
        low + (falling.height - rising.height - falling.slope * (high - low)) / jump;
    return kink + std::copysign(rising.noise / jump, low / 2 + high / 2 - kink);
  }

 private:
  struct Tangent {
    double height;
    double slope;
    double noise;
  };
  using Place = std::map<double, Tangent>::const_iterator;

  static double bend(Place left, Place right) {
    return abs(left->second.slope - right->second.slope) / (right->first - left->first);
  }

  std::map<double, Tangent> known_;
};

class Softened : public Objective {
 public:
  Softened(const Objective& objective, double softness)
      : objective_(objective), softness_(softness) {}
  const Box& box() const override { return objective_.box(); }
  Evaluation at(const Vector& point) const override {
    return objective_.softened(point, softness_);
  }

 private:
  const Objective& objective_;
  double softness_;
};

// Among many rows, the gains of the last stages are lost in rounding, and a climb would only
// wander.
Solution climb_stage(const Objective& stage, const Vector& start, const Effort& effort) {
  const Effort stretch{effort.tolerance, std::min(effort.most_steps, kStepsToShowGain)};
  Solution last = maximise(stage, start, stretch);
  for (int steps = kStepsToShowGain; last.stop == Stop::out_of_steps && steps < effort.most_steps;
       steps += kStepsToShowGain) {
    const double before = last.at.value;
    last = maximise(stage, last.at.point, stretch);
    if (last.stop == Stop::out_of_steps && last.at.value - before < last.at.noise)
      last.stop = Stop::flat;
  }
  return last;
}

// From a softness of 10^-first down to the least.
Solution sharpening(const Objective& objective, const Vector& start, int first,
                    const Effort& effort) {
  Solution last = maximise(Softened(objective, std::pow(10, -first)), start,
                           {kStageTolerance, effort.most_steps});
  // Where the top is level, rounding ends the last stages, and any point on it will do.
  const Stop stop = last.stop;
  if (stop != Stop::converged && stop != Stop::flat) return last;
  Vector before = last.at.point;
  for (int power = first + 1; power <= 10; ++power) {
    const Softened stage(objective, power < 10 ? std::pow(10, -power) : kLeastSoftness);
    // The path is nearly straight in the softness.
    const Vector guess = last.at.point + (last.at.point - before) / 10;
    before = last.at.point;
    last = climb_stage(stage, guess,
                       {power < 10 ? kLaterStageTolerance : effort.tolerance, effort.most_steps});
    if (last.stop == Stop::infeasible || last.stop == Stop::out_of_steps) return last;
  }
  return {last.at, stop};
}

}  // namespace

// A cautious search keeps the creases that tell one peak from the next. A bold one is quicker, but
// may round off the peak that it started on.
Solution maximise_along_creases(const Objective& objective, const Vector& start,
                                const Effort& effort) {
  if (effort.first_step < 1) return sharpening(objective, start, kCautiousPower, effort);
  Solution bold = sharpening(objective, start, 1, effort);
  if (bold.stop == Stop::converged &&
      bold.at.value >= objective.value_at(objective.box().clamp(start)) - kStageTolerance)
    return bold;
  Solution cautious = sharpening(objective, start, kCautiousPower, effort);
  const bool settled = cautious.stop == Stop::converged || cautious.stop == Stop::flat;
  return settled && (cautious.at.value > bold.at.value || bold.stop == Stop::stalled) ? cautious
                                                                                      : bold;
}

Solution maximise_across_kinks(const Objective& objective, const Vector& start, Index coordinate,
                               const Effort& effort) {
  const double lower = objective.box().lower[coordinate];
  const double upper = objective.box().upper[coordinate];
  Vector warm = start;
  const auto held_at = [&](double value) {
    return maximise(Boxed(objective).confine(coordinate, value, value), warm, effort);
  };
  const double guess = std::clamp(start[coordinate], lower, upper);
  Solution first = held_at(guess);
  if (first.stop == Stop::infeasible) return first;
  warm = first.at.point;

  Tangents tangents;
  const auto hint = [&](double low, double high) { return tangents.past_kink(low, high); };
  // Where the slope falls through `level`. Beyond a bound or the domain, it points back.
  const auto crossing = [&](double level, double from, double step) {
    const auto fall = [&](double value) {
      if (abs(value - guess) > 3 * kEndlessTop) return (value - guess) * kInfinity;
      const Solution held =
          value >= lower && value <= upper ? held_at(value) : Solution{{}, Stop::infeasible};
      if (held.stop == Stop::infeasible) return (value - guess) * kInfinity;
      if (held.stop == Stop::converged) warm = held.at.point;
      tangents.add(held.at, coordinate);
      return level - held.at.gradient[coordinate];
    };
    return std::clamp(find_root(fall, from, step, effort.tolerance * 1e-4, hint), lower, upper);
  };
  // A tiny first step keeps a start that is already on a peak from stepping over it.
  const bool exacting = effort.tolerance < kExacting;
  const double level = exacting ? 4 * first.at.noise : 0;
  const double left = crossing(level, guess, exacting ? 1e-8 : 0.01);
  const double right = exacting ? crossing(-level, left, effort.tolerance * 1e-3) : left;
  Solution best = held_at(left / 2 + right / 2);
  if (best.at.value < first.at.value - kNoiseAcrossKink * first.at.noise) best = std::move(first);
  if (best.stop == Stop::converged && larger(guess - left, right - guess) > kEndlessTop)
    best.stop = Stop::flat;
  return best;
}

}  // namespace fisherlik
