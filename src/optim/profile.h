// The one profiler: the best that the likelihood can do for each value of any smooth function.
#pragma once

#include <functional>
#include <vector>

#include "optim/newton.h"

namespace fisherlik {

// The profiler ties the target to an anchor by a spring, and maximises the likelihood less the
// spring's energy. Wherever the target comes to rest, the likelihood is at its best for that value,
// so no constraint has to be solved, and a value that cannot be reached does no harm.
class Profile {
 public:
  // Grows from 0 at the maximum, like the size of a standard Normal variable.
  using Statistic = std::function<double(const Evaluation&)>;

  Profile(const Objective& objective, const Vector& maximum);

  const Evaluation& maximum() const { return maximum_; }
  // The highest point met so far, if it is clearly above the maximum.
  const std::optional<Evaluation>& higher() const { return higher_; }

  // The root of the likelihood-ratio statistic.
  double root_at(const Evaluation& at) const { return sqrt(larger(0, -2 * rise(maximum_, at))); }
  // About how far the target moves for a drop of a half: its standard error, where it has one.
  double width_of(const Evaluation& target) const;

  // The target's value where the statistic first reaches `goal`, going in `direction` (1 or -1).
  // Infinite if it never does before the target has moved by `far`, and NaN if the path is lost.
  double limit(const Smooth& target, double direction, double goal, const Statistic& statistic,
               double far = kInfinity);

  // The best point at which the targets have these values, looked for from `start`.
  std::optional<Evaluation> best_at(const std::vector<const Smooth*>& targets, const Vector& values,
                                    const Evaluation& start);

 private:
  void note(const Evaluation& visited);

  const Objective& objective_;
  Evaluation maximum_;
  std::optional<Evaluation> higher_;
};

}  // namespace fisherlik
