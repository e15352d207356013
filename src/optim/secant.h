// An objective whose Hessians are costly, with each replaced by an update of the last (symmetric
// rank one). A climb on it comes near a peak cheaply, and proves nothing.
#pragma once

#include <functional>

#include "optim/objective.h"

namespace fisherlik {

class Secant : public Objective {
 public:
  // `slope` gives a value and a gradient. `first` also has a Hessian.
  Secant(const Box& box, std::function<Evaluation(const Vector&)> slope, Evaluation first)
      : box_(box), slope_(std::move(slope)), last_(std::move(first)) {}

  const Box& box() const override { return box_; }

  Evaluation at(const Vector& point) const override {
    // An update whose two vectors are nearer a right angle than this would be mostly rounding.
    constexpr double least_cosine = 1e-3;
    if (point == last_.point) return last_;
    Evaluation here = slope_(point);
    if (!here.finite()) return here;
    const Vector step = point - last_.point;
    const Vector miss = here.gradient - last_.gradient - times(last_.hessian, step);
    const Vector scale = last_.hessian.diagonal().cwiseAbs().cwiseSqrt().cwiseMax(kSmallestNormal);
    here.hessian = last_.hessian;
    if (abs(miss.dot(step)) >
        least_cosine * miss.cwiseQuotient(scale).norm() * step.cwiseProduct(scale).norm())
      here.hessian += (miss / miss.dot(step)).lazyProduct(miss.transpose());
    // The solver will not move to a lower point, so that says nothing of where it stands.
    if (here.value > last_.value - here.noise) last_ = here;
    return here;
  }

 private:
  const Box& box_;
  std::function<Evaluation(const Vector&)> slope_;
  mutable Evaluation last_;
};

}  // namespace fisherlik
