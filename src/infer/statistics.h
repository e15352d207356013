// The tests that an interval inverts, as standard Normal statistics along a profile.
#pragma once

#include "infer/modified_root.h"
#include "optim/profile.h"

namespace fisherlik {

enum class TestKind { ratio, score, rstar };

// Whether a parameter is so near 0 that the likelihood has reached its limit there.
bool stands_for_zero(const Model& model, const Evaluation& at, Index parameter);

// The size of the score, in its own standard errors. If not `expected`, those are from the
// observations' scores.
double score_size(const Model& model, const Evaluation& at, bool expected);

// What sampling weights multiply the target's deviance by, as Rao and Scott showed. 1 without them.
double design_effect(const Model& model, const Evaluation& maximum, const Smooth& target);

class Inversion {
 public:
  Inversion(const Model& model, const Vector& maximum, TestKind kind);

  const Model& model() const { return model_; }
  TestKind kind() const { return kind_; }
  Profile& profile() { return profile_; }

  // The statistic at the best point for a value of the target. It grows with that value.
  double statistic(const Smooth& target, const Evaluation& at);
  // The target's value where the statistic is `goal`. Infinite if it never is before the target has
  // gone `far` downward or upward, and NaN if the path is lost.
  double limit(const Smooth& target, double goal, const std::array<double, 2>& far);
  double limit(const Smooth& target, double goal, double far) {
    return limit(target, goal, {far, far});
  }

 private:
  double size_at(const Smooth& target, const Evaluation& at, double direction, double centre) const;
  double statistic_at_maximum(const Smooth& target);

  const Model& model_;
  TestKind kind_;
  Profile profile_;
  std::optional<ModifiedRoot> modified_;
};

}  // namespace fisherlik
