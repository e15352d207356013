// In a regression that has a rein, what would go to infinity without it.
#pragma once

#include "fit/fit.h"
#include "model/regression_model.h"
#include "optim/trust_region.h"

namespace fisherlik {

class Runaways {
 public:
  Runaways(const RegressionModel& model, const Evaluation& maximum);

  // For a function with this gradient: 0 if the data confine it, and otherwise how far it moves
  // each time that the rein is slackened by a factor of e. NaN if it has no direction.
  double drift_of(const Vector& gradient) const;
  // The same, but NaN too if the other coefficients can make up for any value of the function. That
  // takes a fit, so it is skipped if `tries` such fits would be a wait.
  double checked_drift_of(const Smooth& function, double tries) const;
  // Makes each such coefficient infinite, or NaN if any value of it fits as well.
  void mark(Fit& fit) const;

 private:
  const RegressionModel& model_;
  Vector maximum_;
  LocalModel local_;
  // Both are whitened.
  Matrix loose_axes_;
  Vector pull_;
};

}  // namespace fisherlik
