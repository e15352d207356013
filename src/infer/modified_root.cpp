#include "infer/modified_root.h"

namespace fisherlik {
namespace {

// Orthonormal columns at right angles to a vector: all but the first of a Householder reflection.
Matrix directions_across(const Vector& normal) {
  const Index size = normal.size();
  Vector mirror = normal / normal.cwiseAbs().maxCoeff();
  mirror[0] += std::copysign(mirror.norm(), mirror[0]);
  mirror.normalize();
  return (Matrix::Identity(size, size) - 2 * mirror.lazyProduct(mirror.transpose()))
      .rightCols(size - 1);
}

}  // namespace

ModifiedRoot::ModifiedRoot(const Model& model, const Evaluation& maximum)
    : model_(model),
      map_(model.canonical_map(maximum.point)),
      best_(map_(maximum.point)),
      log_scale_(log_abs_determinant(maximum.hessian) / 2 - log_abs_determinant(best_.jacobian)) {}

double ModifiedRoot::adjustment(const Smooth& target, const Evaluation& at, double root) const {
  const Index size = model_.size();
  const Evaluation constraint = target.at(at.point);
  const Matrix across = directions_across(constraint.gradient);
  const double multiplier =
      at.gradient.dot(constraint.gradient) / constraint.gradient.squaredNorm();
  const Matrix nuisance = congruent(multiplier * constraint.hessian - at.hessian, across);
  const std::optional<Matrix> whitening = whitener(nuisance);
  if (!whitening) return 0;

  const Canonical here = map_(at.point);
  Matrix departure(size, size);
  departure << best_.value - here.value, product(here.jacobian, across);
  const double log_departure =
      log_abs_determinant(departure) + log_scale_ + whitening->diagonal().array().log().sum();
  const double result = (log_departure - log(root)) / root;
  return std::isfinite(result) ? result : 0;
}

}  // namespace fisherlik
