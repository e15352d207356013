// The one profiler: the best that the likelihood can do for each value of any smooth function.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "optim/lattice.h"
#include "optim/newton.h"

namespace fisherlik {

// A place from which a fresh search may find a higher branch of a profile.
struct Branch {
  Vector point;
  double ceiling = kInfinity;  // no point of its own branch is higher
  // Whether an interval must take it in, if it is within the cut-off: a peak, or a limit.
  bool is_landmark = false;
  // A coordinate that stays where it is: on a bound for good, and on a rung until the target has
  // its value.
  std::optional<Index> face = std::nullopt;
  bool is_rung = false;
  bool is_scattered = false;
};

// What a profile's checks need to know of the model.
struct Surroundings {
  std::function<std::vector<Branch>()> branches = [] { return std::vector<Branch>(); };
  // Whether thousands of evaluations would go unnoticed.
  std::function<bool()> is_small = [] { return true; };
  bool has_corners = true;
  // Whether the many more that rays take are worth it: only walls and kinks need them.
  bool suits_rays = true;
  // Whether a point could be a fit: not if a mixture's labels are swapped, or one part is a spike.
  std::function<bool(const Evaluation&)> admits = [](const Evaluation&) { return true; };
  // The creases along which the likelihood's peaks or ridges lie.
  std::function<std::optional<Creases>()> lattice = [] { return std::nullopt; };
};

// The profiler ties the target to an anchor by a spring, and maximises the likelihood less the
// spring's energy. Wherever the target comes to rest, the likelihood is at its best for that value,
// so no constraint has to be solved, and a value that cannot be reached does no harm.
class Profile {
 public:
  // Grows from 0 at the maximum, like the size of a standard Normal variable.
  using Statistic = std::function<double(const Evaluation&)>;

  Profile(const Objective& objective, const Vector& maximum, Surroundings surroundings = {});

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

  // The same for the likelihood ratio, and checked. It goes on along any higher branch that a fresh
  // search finds at the limit, spans other peaks within the goal, and follows walls and kinks.
  double ratio_limit(const Smooth& target, double direction, double goal, double far = kInfinity);

  // The same from another point within the goal, for a target that is singular at the maximum.
  double ratio_limit_from(const Vector& origin, const Smooth& target, double direction, double goal,
                          double far);
  // Just within the goal, and unchecked.
  std::optional<Vector> point_at_limit(const Smooth& function, double direction, double goal);

  // Whether another peak is within the goal.
  bool has_rival(double goal);

  // Later checks also start from the places where this function has its limits.
  void add_limits_of(const Smooth& function, double goal);
  void forget_limits();

  // The best point at which the targets have these values, looked for from `start`.
  std::optional<Evaluation> best_at(const std::vector<const Smooth*>& targets, const Vector& values,
                                    const Evaluation& start);
  // The same from the maximum, in steps short enough to stay on its branch.
  std::optional<Evaluation> by_steps(const std::vector<const Smooth*>& targets,
                                     const Vector& values);
  // A point with these values that a fresh search finds to be higher than `height`, if any is.
  std::optional<Evaluation> higher_at(const std::vector<const Smooth*>& targets,
                                      const Vector& values, double height);

 private:
  static constexpr Effort kAlongThePath{1e-5, 200};
  static constexpr Effort kKeepingCreases{1e-5, 200, 0.5};
  // The share of a drop that must be known, for a limit to have its digits.
  static constexpr double kLimitPrecision = 1e-5;
  // Heights that differ by less than this are the same, to the digits that a search settles.
  static constexpr double kSameHeight = 1e-6;
  // A search that ends this far above the maximum has been drawn toward another peak or a spike.
  static constexpr double kAboveMaximum = 1e-3;
  // A walk that gave up is evidence of an infinite limit only if it got this many times as far as
  // the Wald limit.
  static constexpr double kEvidentlyFar = 20;
  static constexpr double kFarForOnePeak = 4;
  // A walk finds its limit to about this share of a standard error.
  static constexpr double kNoAdvance = 1e-9;
  // Rounding in a height can be this many times its estimate, far from where that was made.
  static constexpr double kNoiseMargin = 100;

  // What a walk found, beside its limit.
  struct Trail {
    double limit = kNaN;
    Evaluation furthest;  // of the points short of the goal
    double furthest_distance = 0;
    double width = 0;
    bool smooth = true;          // whether every search on the way settled on a peak
    bool escaped = false;        // whether any was drawn above the maximum
    bool met_pole = false;       // whether the target is infinite somewhere short of the goal
    std::optional<Vector> last;  // of the points visited
    double greatest = 0;         // of their statistics
    double greatest_before = 0;  // the same, before the distance last doubled
  };

  Trail walk(const Smooth& target, double direction, double goal, const Statistic& statistic,
             double far, const Evaluation& from, int retries);
  double by_walks(const Smooth& target, double direction, double goal, double far, Evaluation from);
  std::optional<double> by_lattice(const Smooth& target, double direction, double goal, double far);
  std::optional<Evaluation> on_ridge_past(const Smooth& target, double goal, double limit);
  std::optional<Evaluation> reaching_past(const Smooth& target, double direction, double goal,
                                          double limit);
  double by_rays(const Smooth& target, double direction, double goal, double far,
                 const Trail& trail) const;
  double by_holding(const Smooth& target, double direction, double goal, double far,
                    Evaluation inside);
  std::optional<Evaluation> best_in(const Objective& objective,
                                    const std::vector<const Smooth*>& targets, const Vector& values,
                                    const Evaluation& start, const Effort& effort);
  std::optional<Evaluation> best_on_lattice(const std::vector<const Smooth*>& targets,
                                            const Vector& values, double height);
  const std::vector<Branch>& branches();
  Lattice* lattice();
  Boxed on_its_face(const Branch& branch) const;
  bool is_swamped(const Evaluation& at) const;
  bool is_on_profile(const Evaluation& at) const;
  bool is_well_within(const std::optional<Evaluation>& at, double goal) const;
  bool overflows_past(const Smooth& target, double direction, double goal,
                      const Vector& point) const;
  bool is_beside_pole(const Smooth& target, const Vector& point) const;
  bool is_mirrored(const Evaluation& at) const;
  void note(const Evaluation& visited);

  const Objective& objective_;
  Evaluation maximum_;
  Evaluation origin_;  // from where a target's distances and widths are measured
  Surroundings surroundings_;
  std::optional<std::vector<Branch>> branches_;
  std::optional<std::shared_ptr<Lattice>> lattice_;  // null if it is known to have none
  std::optional<Evaluation> higher_;
};

}  // namespace fisherlik
