// The mode of the effects, and Laplace's approximation there: the joint log density, less half the
// log determinant of its information.
#pragma once

#include "marginal/effect_strip.h"
#include "model/strip_sums.h"

namespace fisherlik {

struct Mode {
  Vector effects;
  SparseFactor factor;  // of the information, one step before
  Vector diagonal;      // of the same
  Vector last_step;
  bool is_rough = false;  // whether that step was beyond the tolerance
};

// Newton's method ends with a step of this many standard errors, or of this share of the first.
struct ModeTolerance {
  double step;
  double share = 0;
};

class LaplaceApproximation {
 public:
  // Which parts of the approximation are wanted.
  struct Parts {
    bool joint = true;
    bool volume = true;
  };

  LaplaceApproximation(std::shared_ptr<const RegressionModel> fixed, Effects effects);

  const RegressionModel& fixed() const { return *fixed_; }
  const Effects& effects() const { return effects_; }
  // Whether the joint log density is quadratic in the effects, so that nothing is approximate.
  bool is_exact() const { return quadratic_; }
  // A change of the levels at this place over which the rows' terms are nearly quadratic.
  double natural_step(const Vector& point, int place) const;

  // None if no peak is found.
  std::optional<Mode> mode(const Vector& point, const Vector& start, ModeTolerance tolerance) const;
  // The value and the gradient. The mode follows the point.
  Evaluation slope(const Vector& point, const Mode& mode, Parts parts) const;
  // The Hessian of the joint part, in the regression's coefficients. `motion` gets the mode's slope
  // in each.
  Matrix fixed_hessian(const Vector& point, const Mode& mode, Matrix* motion = nullptr) const;

  // Calls visit(strip, terms, sums) for each strip, and adds up the sums, each of about this size.
  template <class Sums, class Visit>
  Sums sweep(const Vector& point, const Vector& effects, Sums zero, Index size, Visit visit) const {
    const std::size_t strips = fixed_->strips().count();
    const std::size_t runs = std::clamp<std::size_t>(
        std::min(strips / kStripsWorthAThread, strips * kStripRows / (size + 1)) / 2 * 2, 1,
        kMostRuns);
    std::vector<Sums> parts(runs - 1, zero);
    parts.push_back(std::move(zero));
    for_each_block(runs, 2, [&](std::size_t run) {
      EffectStrip strip(*fixed_, effects_, point);
      StripTerms terms = fixed_->predictors().blank_terms();
      for (std::size_t k = strips * run / runs; k < strips * (run + 1) / runs; ++k) {
        if (k % kStripsBetweenChecks == kStripsBetweenChecks - 1) check_interrupt();
        strip.load(k, effects);
        strip.observe(terms);
        visit(strip, terms, parts[run]);
      }
    });
    for (std::size_t run = 1; run < runs; ++run) parts[0] += parts[run];
    return std::move(parts[0]);
  }

 private:
  static constexpr std::size_t kStripsWorthAThread = 8;
  static constexpr std::size_t kMostRuns = 8;
  static constexpr std::size_t kStripsBetweenChecks = 64;

  // The rows' sums: in the point, and in the effects.
  struct Sums {
    StripSums rows;
    Vector score;
    Vector more;
    std::vector<StripArrays> scratch;

    Sums& operator+=(const Sums& other);
  };

  // The joint log density, its score, and in `more` the entries of its information.
  Sums expand(const Vector& point, const Vector& effects) const;
  void add_prior(const Vector& point, const Vector& effects, Sums& sums) const;
  std::optional<SparseFactor> damped(const Vector& information) const;
  Vector step_within(double reach, Vector information, const Vector& score,
                     const Vector& newton) const;
  void add_volume_slopes(EffectStrip& strip, const StripTerms& terms, const Vector& inverse,
                         const Values& steps, Sums& sums) const;
  Vector slope_through_mode(const Vector& point, const Vector& effects,
                            const Vector& adjoint) const;

  std::shared_ptr<const RegressionModel> fixed_;
  Effects effects_;
  bool quadratic_;
};

}  // namespace fisherlik
