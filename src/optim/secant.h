// An objective whose Hessians are costly. Far from the peak each is a rough guess, and near it an
// update of the last (BFGS). A climb on it comes near a peak cheaply, and proves
// nothing.
#pragma once

#include <functional>

#include "optim/trust_region.h"

namespace fisherlik {

class Secant : public Objective {
 public:
  // It gives a value and a gradient, and if asked, a guess at the Hessian.
  using Slope = std::function<Evaluation(const Vector&, bool guess)>;

  Secant(const Box& box, Slope slope) : box_(box), slope_(std::move(slope)) {}

  const Box& box() const override { return box_; }

  Evaluation at(const Vector& point) const override {
    const bool guess =
        !last_.finite() || (guesses_ < kMostGuesses &&
                            abs(quadratic_form(last_.hessian, point - last_.point)) > kFar * kFar);
    Evaluation here = slope_(point, guess);
    if (!here.finite()) return here;
    guesses_ += guess ? 1 : 0;
    if (!guess) here.hessian = updated(here);
    // With no slope, the solver stops.
    if (const LocalModel local(here, box_); !guess && local.decrement < kNear) {
      for (const Index k : local.free) here.gradient[k] = 0;
    }
    // The solver will not move to a lower point, so that says nothing of where it stands.
    if (here.value > last_.value - here.noise) last_ = here;
    return here;
  }

 private:
  // In standard errors: a step too long to say much of the curvature at its end, and one so short
  // that another update would be mostly rounding.
  static constexpr double kFar = 4;
  static constexpr double kNear = 5e-5;
  static constexpr int kMostGuesses = 8;

  Matrix updated(const Evaluation& here) const {
    const Vector step = here.point - last_.point;
    const Vector found = here.gradient - last_.gradient;
    const Vector expected = times(last_.hessian, step);
    if (!(found.dot(step) < 0 && expected.dot(step) < 0)) return last_.hessian;
    return last_.hessian + (found / found.dot(step)).lazyProduct(found.transpose()) -
           (expected / expected.dot(step)).lazyProduct(expected.transpose());
  }

  const Box& box_;
  Slope slope_;
  mutable Evaluation last_;
  mutable int guesses_ = 0;
};

}  // namespace fisherlik
