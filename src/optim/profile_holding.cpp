// The best point at which the targets have given values, from one start or from every branch.
#include "optim/profile.h"
#include "optim/tethered.h"

namespace fisherlik {
namespace {

// To hold a target: a spring that gives a hundredth of a width, and is stiffened by this factor
// when a round gains less than this one, until the miss is this share of a width or of what
// rounding allows.
constexpr double kHoldingStiffness = 1e4;
constexpr double kStiffening = 100;
constexpr double kGoodRound = 30;
constexpr double kHeld = 1e-10;
constexpr int kMostHoldingRounds = 30;
constexpr int kShortSteps = 8;

bool are_costly(const std::vector<const Smooth*>& targets) {
  return std::any_of(targets.begin(), targets.end(),
                     [](const Smooth* target) { return target->slow() != Smooth::Slow::nothing; });
}

}  // namespace

std::optional<Evaluation> Profile::higher_at(const std::vector<const Smooth*>& targets,
                                             const Vector& values, double height) {
  std::optional<Evaluation> highest;
  if (std::isfinite(height))
    height +=
        10 * kLimitPrecision * larger(maximum_.value - height, 1) + kNoiseMargin * maximum_.noise;
  const bool costly = are_costly(targets);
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
  // A spring drags the other parameters along, off the creases that the maximum lies on.
  if (long_shots && objective_.creased() && targets.size() == 1) {
    if (const auto alone = targets[0]->changed_alone(maximum_.point, values[0])) {
      const Evaluation start = objective_.at(*alone);
      if (start.finite()) {
        consider(start, true);
        consider(best_in(objective_, targets, values, start, kKeepingCreases), true);
      }
    }
  }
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
  std::optional<Evaluation> best = best_in(objective_, targets, values, start, kAlongThePath);
  const double height = best ? best->value + kSameHeight : -kInfinity;
  const std::optional<Evaluation> other = best_on_lattice(targets, values, height);
  return other && other->value > height ? other : best;
}

std::optional<Evaluation> Profile::best_on_lattice(const std::vector<const Smooth*>& targets,
                                                   const Vector& values, double height) {
  if (lattice() == nullptr || are_costly(targets)) return std::nullopt;
  const std::optional<Vector> point = lattice()->higher_at({targets, values}, height);
  if (!point) return std::nullopt;
  Evaluation start = objective_.at(*point);
  note(start);
  std::optional<Evaluation> best = best_in(objective_, targets, values, start, kKeepingCreases);
  return best && best->value > start.value ? best : start;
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
