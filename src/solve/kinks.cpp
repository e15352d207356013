#include "solve/kinks.h"

#include "math/roots.h"

namespace fisherlik {

Solution maximise_across_kinks(const Objective& objective, const Vector& start, Index coordinate,
                               const Effort& effort) {
  constexpr double far = 1e7;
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
      if (abs(value - guess) > 3 * far) return (value - guess) * kInfinity;
      const Solution held =
          value >= lower && value <= upper ? held_at(value) : Solution{{}, Stop::infeasible};
      if (held.stop == Stop::infeasible) return (value - guess) * kInfinity;
      if (held.stop == Stop::converged) warm = held.at.point;
      return level - held.at.gradient[coordinate];
    };
    return std::clamp(find_root(fall, from, step, effort.tolerance * 1e-4), lower, upper);
  };
  // A tiny first step keeps a start that is already on a peak from stepping over it.
  const bool exacting = effort.tolerance < 1e-6;
  const double level = exacting ? 4 * first.at.noise : 0;
  const double left = crossing(level, guess, exacting ? 1e-8 : 0.01);
  const double right = exacting ? crossing(-level, left, effort.tolerance * 1e-3) : left;
  Solution best = held_at(left / 2 + right / 2);
  if (best.at.value < first.at.value - 10 * first.at.noise) return first;
  if (best.stop == Stop::converged && larger(guess - left, right - guess) > far)
    best.stop = Stop::flat;
  return best;
}

}  // namespace fisherlik
