#include "math/linear_algebra.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>

#include "base/threads.h"

namespace fisherlik {
namespace {

// A matrix with more entries outgrows the cache, and work on it is long enough to interrupt.
constexpr Index kLargeMatrix = 100000;

}  // namespace

std::optional<Matrix> whitener(const Matrix& symmetric) {
  constexpr double smallest_pivot = 1e-14;
  const Eigen::LLT<Matrix> cholesky(symmetric);
  if (cholesky.info() != Eigen::Success) return std::nullopt;
  const Matrix& factor = cholesky.matrixLLT();
  const Index size = symmetric.rows();
  // Eigen's blocked triangular solve costs more than the whole of a small fit.
  Matrix result = Matrix::Zero(size, size);
  for (Index j = 0; j < size; ++j) {
    if (!(factor(j, j) * factor(j, j) > smallest_pivot * symmetric(j, j))) return std::nullopt;
    if (result.size() > kLargeMatrix) check_interrupt();
    result(j, j) = 1;
    for (Index k = 0; k < j; ++k)
      result.col(j).head(k + 1) -= factor(j, k) * result.col(k).head(k + 1);
    result.col(j) /= factor(j, j);
  }
  return result;
}

Spectrum spectrum(const Matrix& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(symmetric);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

Matrix inverse(const Matrix& square) {
  return square.size() == 0 ? square : Matrix(square.partialPivLu().inverse());
}

double log_abs_determinant(const Matrix& square) {
  return square.size() == 0 ? 0
                            : square.partialPivLu().matrixLU().diagonal().array().abs().log().sum();
}

Vector times(const Matrix& a, const Vector& x) { return a.lazyProduct(x); }

Vector transpose_times(const Matrix& a, const Vector& x) { return a.transpose().lazyProduct(x); }

Matrix product(const Matrix& a, const Matrix& b) {
  if (a.size() <= kLargeMatrix) return a.lazyProduct(b);
  Matrix result = Matrix::Zero(a.rows(), b.cols());
  for (Index j = 0; j < b.cols(); ++j) {
    check_interrupt();
    for (Index k = 0; k < b.rows(); ++k) result.col(j) += b(k, j) * a.col(k);
  }
  return result;
}

double quadratic_form(const Matrix& a, const Vector& x) {
  double total = 0;
  for (Index j = 0; j < x.size(); ++j) total += x[j] * a.col(j).dot(x);
  return total;
}

Matrix congruent(const Matrix& a, const Matrix& b) {
  if (b.size() > kLargeMatrix) return product(b.transpose(), product(a, b));
  return b.transpose().lazyProduct(product(a, b));
}

}  // namespace fisherlik
