// A log-likelihood and its derivatives in a regression's coefficients, added up strip by strip.
#pragma once

#include "model/predictors.h"

namespace fisherlik {

struct StripSums {
  double value = 0;
  double noise = 0;
  Vector gradient;
  Matrix hessian;  // its lower triangle, or empty if it is not wanted

  StripSums() = default;
  StripSums(Index size, bool with_hessian)
      : gradient(Vector::Zero(size)),
        hessian(Matrix::Zero(with_hessian ? size : 0, with_hessian ? size : 0)) {}

  void add_values(const Predictors& predictors, const Workspace& work, const StripTerms& terms);
  void add_derivatives(const Predictors& predictors, const Workspace& work,
                       const StripTerms& terms);
  StripSums& operator+=(const StripSums& other);
};

}  // namespace fisherlik
