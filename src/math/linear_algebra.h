// The decompositions that the solver needs, compiled once.
#pragma once

#include <Eigen/Core>
#include <optional>

namespace fisherlik {

using Index = Eigen::Index;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;

// W with W' A W = I, so that W W' is the inverse of A. None unless A is positive definite by a
// margin above rounding, whatever the units of its rows.
std::optional<Matrix> whitener(const Matrix& symmetric);

struct Spectrum {
  Vector values;  // ascending
  Matrix vectors;
};

Spectrum spectrum(const Matrix& symmetric);
Matrix inverse(const Matrix& square);
double log_abs_determinant(const Matrix& square);

Vector times(const Matrix& a, const Vector& x);
Vector transpose_times(const Matrix& a, const Vector& x);
Matrix product(const Matrix& a, const Matrix& b);
// x' A x, and B' A B
double quadratic_form(const Matrix& a, const Vector& x);
Matrix congruent(const Matrix& a, const Matrix& b);

}  // namespace fisherlik
