// A dense positive definite matrix in block LDL' form, on the vector kernels.
#pragma once

#include "family/kernel_types.h"
#include "math/linear_algebra.h"

namespace fisherlik {

class DenseFactor {
 public:
  // From the lower triangle, which is overwritten. None unless it is positive definite.
  static std::optional<DenseFactor> of(Eigen::Ref<Matrix> lower, const StripAlgebra& algebra);

  double log_determinant() const { return log_determinant_; }
  void solve(Eigen::Ref<Vector> x) const;
  // Turns independent variables of variance 1 into ones whose covariance is the inverse.
  void colour(Eigen::Ref<Vector> x) const;
  // Into a matrix of zeros.
  void invert(Eigen::Ref<Matrix> result) const;

 private:
  struct Block {
    Index first;
    Matrix whitener;     // of the block on the diagonal
    Matrix multipliers;  // of the rows below it
  };

  StripAlgebra algebra_;
  std::vector<Block> blocks_;
  Index size_ = 0;
  double log_determinant_ = 0;
};

}  // namespace fisherlik
