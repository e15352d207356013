// Derivatives of a function that can only be called, by extrapolated central differences.
#pragma once

#include <functional>

#include "optim/objective.h"

namespace fisherlik {

class Differenced : public Smooth {
 public:
  using Function = std::function<double(const Vector&)>;

  // Chooses each coordinate's step once, at `centre`, by halving from `longest_steps`. The function
  // is rounded as a number of at least `least_size` is.
  Differenced(Function function, const Box& box, const Vector& centre, const Vector& longest_steps,
              double least_size = 0);
  // With steps that are known to suit.
  Differenced(Function function, const Box& box, Vector steps, double least_size)
      : function_(std::move(function)),
        box_(box),
        steps_(std::move(steps)),
        least_size_(least_size) {}

  Evaluation at(const Vector& point) const override;
  // The derivatives of each of several values, such as the terms of the function, in a row.
  Matrix jacobian(const std::function<Vector(const Vector&)>& values, const Vector& point) const;

 private:
  struct Slope {
    double first;
    double second;
    double error;
    double side = 0;                // 1 or -1 if it looked only that way
    std::array<double, 3> bends{};  // second differences, at the step and its halves
  };

  Slope slope(const Vector& point, double value, Index i, double step) const;

  Function function_;
  Box box_;
  Vector steps_;
  double least_size_;
};

// The most that a step changes any coordinate, as a share of that coordinate or of 1.
inline double relative_length(const Vector& step, const Vector& point) {
  return step.cwiseQuotient(point.cwiseAbs().cwiseMax(1)).cwiseAbs().maxCoeff();
}

// Directions that are each about a standard error long, or `longest` times what it would be if the
// other coordinates were known. None if the Hessian has no scale.
std::optional<Matrix> principal_axes(const Matrix& hessian, double longest);

}  // namespace fisherlik
