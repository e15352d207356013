#include "fit/errors.h"

namespace fisherlik {
namespace {

// On a kink or at a limit the scores vanish beside the curvature, and say nothing of the design.
// The weights are scaled to their effective number, which then allows for it.
constexpr double kLeastDesignEffect = 1e-6;

}  // namespace

Errors::Errors(const Model& model, const Evaluation& maximum, const Box& box)
    : local_(maximum, box) {
  if (!model.sampling_variance() || !local_.whitener || local_.free.empty()) return;
  const Spectrum axes =
      spectrum(congruent(local_.restrict(*model.sampling_variance()), *local_.whitener));
  sandwich_root_ = axes.vectors * axes.values.cwiseMax(0).cwiseSqrt().asDiagonal();
}

Vector Errors::whitened(const Vector& gradient) const {
  if (!local_.whitener) return Vector::Constant(local_.gradient.size(), kNaN);
  return local_.whitened(gradient);
}

Vector Errors::of(const Vector& gradient) const {
  return sandwich_root_ ? transpose_times(*sandwich_root_, whitened(gradient)) : whitened(gradient);
}

Vector Errors::step_for(const Vector& gradient) const {
  if (!local_.whitener) return Vector::Constant(gradient.size(), kNaN);
  return local_.moved(Vector::Zero(gradient.size()),
                      times(*local_.whitener, whitened(gradient).normalized()));
}

double Errors::design_effect(const Vector& gradient) const {
  if (!sandwich_root_) return 1;
  const double effect = of(gradient).squaredNorm() / whitened(gradient).squaredNorm();
  return effect > kLeastDesignEffect ? effect : 1;
}

}  // namespace fisherlik
