// A function that can only be called, with derivatives from as few calls as Newton's method can do
// with. A climb on it comes near a peak cheaply, and proves nothing.
#pragma once

#include "optim/differences.h"

namespace fisherlik {

class RoughDifferences : public Objective {
 public:
  RoughDifferences(Differenced::Function function, const Box& box)
      : function_(std::move(function)), box_(box) {}

  const Box& box() const override { return box_; }
  Evaluation at(const Vector& point) const override;

 private:
  struct Way {
    Vector step;
    double rise = kNaN;  // at its end
    double slope = kNaN;
    double bend = kNaN;
  };

  Matrix steps_at(const Vector& point, double length) const;
  Way along(const Evaluation& here, Vector step, double length) const;

  Differenced::Function function_;
  const Box& box_;
  mutable Evaluation highest_;
};

}  // namespace fisherlik
