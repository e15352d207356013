#include "solve/ridges.h"

namespace fisherlik {
namespace {

constexpr Effort kRough{1e-5, 80};

Solution held_at(const Objective& objective, Index coordinate, double value, const Vector& start,
                 const Effort& effort) {
  return maximise(Boxed(objective).confine(coordinate, value, value), start, effort);
}

std::optional<Evaluation> peak_between(const Objective& objective, Index coordinate, double lower,
                                       double upper, const Vector& start) {
  Solution found =
      maximise(Boxed(objective).confine(coordinate, lower, upper), start, {1e-12, 150});
  const double place = found.at.point[coordinate];
  if (found.stop != Stop::converged || place <= lower || place >= upper) return std::nullopt;
  return std::move(found.at);
}

class LadderClimb {
 public:
  LadderClimb(const Objective& objective, Index coordinate,
              const std::function<Vector(double)>& start_at)
      : objective_(objective), coordinate_(coordinate), start_at_(start_at) {}

  std::optional<Evaluation> rung(double value, const std::optional<Evaluation>& neighbour) const {
    Solution held = held_at(objective_, coordinate_, value, start_at_(value), kRough);
    if (held.stop != Stop::converged && neighbour)
      held = held_at(objective_, coordinate_, value, neighbour->point, kRough);
    if (held.stop != Stop::converged) return std::nullopt;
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
      if (depth == kDeepest) lost = true;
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

  std::vector<Evaluation> peaks;
  bool lost = false;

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
      if (inside * std::copysign(1, slope(low)) < 0.7 * least) return true;
    }
    return false;
  }

  const Objective& objective_;
  Index coordinate_;
  const std::function<Vector(double)>& start_at_;
};

}  // namespace

Ladder climb_ladder(const Objective& objective, Index coordinate, const std::vector<double>& rungs,
                    const std::function<Vector(double)>& start_at, bool first_may_be_peak) {
  LadderClimb climb(objective, coordinate, start_at);
  std::optional<Evaluation> below;
  int rising_toward = 0;
  int failures = 0;
  for (std::size_t k = 0; k < rungs.size() && failures < 2; ++k) {
    std::optional<Evaluation> here = climb.rung(rungs[k], below);
    if (k > 0) climb.search(rungs[k - 1], below, rungs[k], here, 0);
    if (here && rising_toward == 0) rising_toward = climb.slope(*here) > 0 ? 1 : -1;
    if (here && k == 0 && first_may_be_peak && rising_toward < 0) climb.peaks.push_back(*here);
    failures = here || rising_toward == 0 ? 0 : failures + 1;
    below = std::move(here);
  }
  const bool none = climb.peaks.empty() && !climb.lost;
  return {std::move(climb.peaks), none ? rising_toward : 0};
}

Ridge follow_ridge(const Objective& objective, const Vector& start, Index coordinate,
                   const std::function<double(double, double, int)>& next) {
  constexpr int most_steps = 40;
  const auto usable = [](const Solution& held) {
    return held.stop == Stop::converged || held.stop == Stop::flat;
  };
  const Solution first = held_at(objective, coordinate, start[coordinate], start, {});
  Ridge ridge{Ridge::End::lost, first.at, first.at};
  if (!usable(first)) return ridge;

  const double direction = first.at.gradient[coordinate] < 0 ? -1 : 1;
  double last_gain = kInfinity;
  int shrinking_gains = 0;
  for (int step = 0; step < most_steps; ++step) {
    const double from = ridge.last.point[coordinate];
    const double to = std::clamp(next(from, direction, step), objective.box().lower[coordinate],
                                 objective.box().upper[coordinate]);
    const Solution held = held_at(objective, coordinate, to, ridge.last.point, {});
    // Far out, rounding defeats the solver. By then the gains have been dying away geometrically.
    if (!usable(held) || to == from) {
      if (shrinking_gains >= 4 && last_gain < 1e-4 * rise(ridge.first, ridge.last)) break;
      return ridge;
    }
    const double gain = rise(ridge.last, held.at);
    const double noise = 30 * held.at.noise;
    const double outlook = held.at.gradient[coordinate] * (to - from);
    if (gain < -noise || outlook < -noise) {
      const Vector& best = gain > 0 ? held.at.point : ridge.last.point;
      auto peak = peak_between(objective, coordinate, smaller(from, to), larger(from, to), best);
      if (peak) ridge = {Ridge::End::peak, ridge.first, std::move(*peak)};
      return ridge;
    }
    shrinking_gains = gain < 0.8 * last_gain ? shrinking_gains + 1 : 0;
    last_gain = gain;
    ridge.last = held.at;
    if (gain <= noise && step >= 2) break;
  }
  ridge.end = rise(ridge.first, ridge.last) > 100 * ridge.first.noise ? Ridge::End::rises_for_ever
                                                                      : Ridge::End::level;
  return ridge;
}

}  // namespace fisherlik
