#include "optim/kinks.h"

#include "math/roots.h"

namespace fisherlik {
namespace {

// A top that is this many units wide has no end.
constexpr double kEndlessTop = 1e7;
constexpr double kNoiseAcrossKink = 10;
// Each stage but the last is only a start for the next.
constexpr double kStageTolerance = 1e-2;
constexpr int kCautiousPower = 3;
// A search that asks for more than this wants the ends of a level top too.
constexpr double kExacting = 1e-6;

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
    last = maximise(stage, guess,
                    {power < 10 ? kStageTolerance : effort.tolerance, effort.most_steps});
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

  // Where the slope falls through `level`. Beyond a bound or the domain, it points back.
  const auto crossing = [&](double level, double from, double step) {
    const auto fall = [&](double value) {
      if (abs(value - guess) > 3 * kEndlessTop) return (value - guess) * kInfinity;
      const Solution held =
          value >= lower && value <= upper ? held_at(value) : Solution{{}, Stop::infeasible};
      if (held.stop == Stop::infeasible) return (value - guess) * kInfinity;
      if (held.stop == Stop::converged) warm = held.at.point;
      return level - held.at.gradient[coordinate];
    };
    return std::clamp(find_root(fall, from, step, effort.tolerance * 1e-4), lower, upper);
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
