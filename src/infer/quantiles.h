// A fitted family's quantiles, as targets for the profiler.
#pragma once

#include "infer/statistics.h"
#include "model/family_model.h"

namespace fisherlik {

// The inverse hyperbolic sine of the quantile on the family's axis: a far quantile of a heavy tail
// grows exponentially with the shape, and this straightens it.
class QuantileTarget : public Smooth {
 public:
  // It is of the law within `window`.
  QuantileTarget(const FamilyModel& model, double probability, const Interval& window)
      : model_(model), probability_(probability), window_(window) {}

  Evaluation at(const Vector& point) const override;
  double to_user(double value) const;
  double slope(double value) const;

 private:
  const FamilyModel& model_;
  double probability_;
  Interval window_;
};

// In the data's units. For counts: the least and greatest quantile of any law that is not rejected.
std::array<double, 2> quantile_limits(const FamilyModel& model, Inversion& inversion,
                                      double probability, const Interval& window, double goal);

}  // namespace fisherlik
