// The errors of functions of the estimates, by the delta method.
#pragma once

#include "model/model.h"
#include "optim/trust_region.h"

namespace fisherlik {

class Errors {
 public:
  // Conditional on the coordinates that the box holds.
  Errors(const Model& model, const Evaluation& maximum, const Box& box);
  Errors(const Model& model, const Evaluation& maximum)
      : Errors(model, maximum, model.smooth_box(maximum.point)) {}

  const LocalModel& local() const { return local_; }
  // As a combination of independent standard Normal variables. NaN if there is no such theory.
  Vector of(const Vector& gradient) const;
  // The change in the point that raises the function by its error, if the weights are frequencies.
  Vector step_for(const Vector& gradient) const;
  // The variance under sampling weights, over that which the likelihood implies.
  double design_effect(const Vector& gradient) const;

 private:
  Vector whitened(const Vector& gradient) const;

  LocalModel local_;
  std::optional<Matrix> sandwich_root_;
};

}  // namespace fisherlik
