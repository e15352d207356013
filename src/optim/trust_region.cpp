#include "optim/trust_region.h"

namespace fisherlik {
namespace {

// Negative curvature is real if it is this many times the rounding in the eigenvalues.
constexpr double kSaddleOverRounding = 1e4;

bool points_outward(const Box& box, const Vector& point, Index i, double direction) {
  return (point[i] <= box.lower[i] && direction <= 0) ||
         (point[i] >= box.upper[i] && direction >= 0);
}

// Maximises g's - s'As/2 over |s| <= radius, in the eigenvectors of A (More and Sorensen).
Vector step_within(const Spectrum& curvature, const Vector& gradient, double radius) {
  const Vector slopes = transpose_times(curvature.vectors, gradient);
  const double lowest = curvature.values[0];
  const Eigen::ArrayXd shifted = curvature.values.array() - smaller(lowest, 0);
  const double least_shift = 4 * kEpsilon * larger(curvature.values.cwiseAbs().maxCoeff(), 1e-200);
  double shift = larger(least_shift, (slopes.array().abs() / radius - shifted).maxCoeff());
  Vector step = slopes.array() / (shifted + shift);
  for (int i = 0; i < 50 && step.norm() > 1.01 * radius; ++i) {
    const double length = step.norm();
    shift += (length / radius - 1) / ((step / length).array().square() / (shifted + shift)).sum();
    step = slopes.array() / (shifted + shift);
  }
  // At a saddle the gradient shows no way up, but the curvature does.
  const double spare = radius * radius - step.squaredNorm();
  if (lowest < -kSaddleOverRounding * least_shift && spare > 0) {
    step[0] = std::copysign(sqrt(step[0] * step[0] + spare), step[0]);
  }
  return times(curvature.vectors, step);
}

}  // namespace

LocalModel::LocalModel(const Evaluation& here, const Box& box) {
  free.reserve(here.point.size());
  for (Index i = 0; i < here.point.size(); ++i) {
    if (!points_outward(box, here.point, i, here.gradient[i])) free.push_back(i);
  }
  gradient = restrict(here.gradient);
  information = -restrict(here.hessian);
  whitener = fisherlik::whitener(information);
  if (!whitener) return;
  const Vector score = transpose_times(*whitener, gradient);
  decrement = score.norm();
  newton_step = times(*whitener, score);
}

Vector LocalModel::restrict(const Vector& full) const {
  Vector part(free.size());
  for (Index i = 0; i < part.size(); ++i) part[i] = full[free[i]];
  return part;
}

Matrix LocalModel::restrict(const Matrix& full) const {
  Matrix part(free.size(), free.size());
  for (Index j = 0; j < part.cols(); ++j) {
    for (Index i = 0; i < part.rows(); ++i) part(i, j) = full(free[i], free[j]);
  }
  return part;
}

Vector LocalModel::moved(Vector point, const Vector& step) const {
  for (Index i = 0; i < step.size(); ++i) point[free[i]] += step[i];
  return point;
}

double LocalModel::predicted_rise(const Vector& step) const {
  return gradient.dot(step) - quadratic_form(information, step) / 2;
}

void TrustRegion::recentre(const Evaluation& here, const LocalModel& model) {
  const bool first = scale_.size() == 0;
  if (first) scale_ = Vector::Zero(here.point.size());
  for (Index i = 0; i < scale_.size(); ++i) {
    // A scale shrinks slowly, so that one flat spot does not license a huge step.
    scale_[i] = larger(sqrt(abs(here.hessian(i, i))), scale_[i] / 2);
    if (scale_[i] == 0) scale_[i] = 1 / larger(abs(here.point[i]), 1);
  }
  if (!first) return;
  const Vector scale = model.restrict(scale_);
  radius_ *= model.whitener ? 2 * model.newton_step.cwiseProduct(scale).norm()
                            : larger(model.gradient.cwiseQuotient(scale).norm(), 1e-2);
}

TrustRegion::Proposal TrustRegion::propose(const LocalModel& model) const {
  const Vector scale = model.restrict(scale_);
  if (model.whitener && model.newton_step.cwiseProduct(scale).norm() <= radius_) {
    return {model.newton_step, true};
  }
  const Vector inverse = scale.cwiseInverse();
  const Matrix scaled = inverse.asDiagonal() * model.information * inverse.asDiagonal();
  const Vector step = step_within(spectrum(scaled), model.gradient.cwiseProduct(inverse), radius_);
  return {step.cwiseProduct(inverse), false};
}

void TrustRegion::update(const LocalModel& model, const Vector& step, double quality) {
  const double length = step.cwiseProduct(model.restrict(scale_)).norm();
  if (!(quality > 0.25)) {
    radius_ = smaller(length > 0 ? length : radius_, radius_) / (quality > -1e6 ? 3 : 10);
  } else if (quality > 0.75) {
    radius_ = larger(radius_, 3 * length);
  }
}

}  // namespace fisherlik
