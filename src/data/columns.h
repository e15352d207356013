// A model matrix, read in strips through a basis in which its columns are orthonormal.
#pragma once

#include <functional>
#include <memory>

#include "base/system_headers.h"
#include "family/kernel_types.h"
#include "math/linear_algebra.h"

namespace fisherlik {

// A matrix that someone else owns, stored by columns.
struct MatrixView {
  const double* values = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
};

// Each column combines the matrix's columns up to one of its own. An aliased one has a row of
// zeros.
struct Basis {
  Matrix matrix;
  // Whether the combinations cancel so much that they need twice the precision.
  bool cancels = false;
  // If any, these are first taken from the matrix's columns.
  Vector centres;
};

class Columns {
 public:
  Columns() = default;
  Columns(const MatrixView& x, Basis basis, const StripAlgebra& algebra);

  const MatrixView& view() const { return x_; }
  const Basis& basis() const { return basis_; }
  Index width() const { return basis_.matrix.cols(); }

  // The rows of one strip, with zeros past the last. They are valid until `scratch` is next used.
  StripColumns strip(std::size_t index, std::vector<double>& scratch) const;
  // A large matrix is otherwise transformed on each pass, and never copied.
  void keep();
  StripColumns kept_strip(std::size_t index) const {
    const auto count = static_cast<std::size_t>(width());
    return {kept_->data() + index * kStripRows * count, count};
  }

 private:
  void fill(std::size_t index, double* out, std::vector<double>& padded) const;

  MatrixView x_;
  Basis basis_;
  std::vector<std::size_t> lengths_;
  StripAlgebra algebra_;
  std::shared_ptr<const std::vector<double>> kept_;  // strip by strip
};

// Each column's largest size, which is not finite if a value is not.
Vector extents_of(const MatrixView& x);

// Columns are taken in order, and one that those before it reproduce is aliased. Only the rows at
// which `counts` is true have a say.
Basis orthonormal_basis(const MatrixView& x, const Vector& extents,
                        const std::function<bool(std::size_t)>& counts, const StripAlgebra& algebra,
                        bool centred);

}  // namespace fisherlik
