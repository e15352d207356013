#include "latent/next_term.h"

#include <random>

namespace fisherlik {
namespace {

constexpr int kDirections = 6;
// In standard deviations. Two digits are all that is wanted.
constexpr double kProbeStep = 0.01;

}  // namespace

double next_term(const Vector& parameters, const LatentMode& mode) {
  JointDensity& joint = *mode.joint;
  const Index count = mode.latent.size();
  const Vector covariance = mode.factor.selected_inverse();
  const auto slope_at = [&](const Vector& way, bool of_trace) -> Vector {
    if (!joint.move_to(parameters, mode.latent + kProbeStep * way))
      return Vector::Constant(count, kNaN);
    joint.expand();
    if (!of_trace) return joint.gradient().tail(count);
    joint.curvature();
    return joint.slope_of_trace(covariance).tail(count);
  };
  // The standard fixes this generator's sequence, so the signs are the same each time.
  std::mt19937 signs;
  const auto direction = [&] {
    Vector white(count);
    std::generate_n(white.data(), count, [&] { return (signs() & 1U) == 0 ? 1.0 : -1.0; });
    return joint.structure().as_written(mode.factor.colour(white));
  };
  const Vector skews = slope_at(Vector::Zero(count), true);
  double sum = 0;
  for (int k = 0; k < kDirections; ++k) {
    const Vector z = direction();
    const Vector y = direction();
    const Vector third = (slope_at(z + y, false) - slope_at(z - y, false) - slope_at(y - z, false) +
                          slope_at(-z - y, false)) /
                         (4 * kProbeStep * kProbeStep);
    sum += z.dot(slope_at(z, true) - skews) / kProbeStep / 8 + third.dot(mode.solve(third)) / 12;
  }
  return sum / kDirections + skews.dot(mode.solve(skews)) / 8;
}

}  // namespace fisherlik
