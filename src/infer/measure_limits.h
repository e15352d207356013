// Confidence limits for what is read off a law, also where it is on an atom or past an end.
#pragma once

#include "infer/statistics.h"
#include "model/family_model.h"
#include "model/measures.h"

namespace fisherlik {

MovingLaw law_of_sample(const FamilyModel& model, const Interval& window);

// The inverse hyperbolic sine of the quantile on the family's axis: a far quantile of a heavy tail
// grows exponentially with the shape, and this straightens it.
class QuantileTarget : public Smooth {
 public:
  QuantileTarget(const MovingLaw& law, double probability) : law_(law), probability_(probability) {}

  Evaluation at(const Vector& point) const override;
  double from_user(double x) const { return std::asinh(standardise(law_.frame, x)); }
  double to_user(double value) const { return restore(law_.frame, std::sinh(value)); }
  double slope(double value) const {
    return std::cosh(value) * exp(-log_jacobian(law_.frame, to_user(value)));
  }

 private:
  const MovingLaw& law_;
  double probability_;
};

// The log odds of a value being at most the one at a given place on the axis.
class TailOdds : public Smooth {
 public:
  TailOdds(const MovingLaw& law, double place) : law_(law), place_(place) {}
  Evaluation at(const Vector& point) const override;

 private:
  const MovingLaw& law_;
  double place_;
};

// A density at a value falls whichever way the law moves off it, so its profile has two branches.
// While this lives, a limit's checks start from both.
class BothSides {
 public:
  BothSides(const MovingLaw& law, Profile& profile, const Measure& measure, double at, double goal);
  BothSides(const BothSides&) = delete;
  BothSides(BothSides&&) = delete;
  BothSides& operator=(const BothSides&) = delete;
  BothSides& operator=(BothSides&&) = delete;
  ~BothSides() { profile_.forget_limits(); }

 private:
  Profile& profile_;
};

// In the user's units, and the lower one if `goal` is negative. NaN where no path is found. For a
// quantile of counts: the least or greatest of any law that is not rejected.
double measure_limit(const MovingLaw& law, Inversion& inversion, const Measure& measure, double at,
                     double goal);

}  // namespace fisherlik
