#include "latent/latent_mode.h"

#include "family/family.h"

namespace fisherlik {
namespace {

// In standard deviations. The determinant is as exact as the mode.
constexpr double kExactMode = 1e-10;
constexpr double kRoughMode = 1e-5;
// A step this short that has stopped shrinking is rounding.
constexpr double kRoundedMode = 1e-3;
constexpr int kMostModeSteps = 200;
constexpr int kMostHalvings = 50;
constexpr double kLeastGain = 1e-4;
// Shares of the diagonal that are added to a curvature which is not positive definite.
constexpr double kLeastDamping = 1e-3;
constexpr double kMostDamping = 1e12;

std::optional<SparseFactor> factor_of(const Pattern& pattern, Vector entries, double damping) {
  for (Index column = 0; damping > 0 && column < pattern.size(); ++column) {
    double& diagonal = entries[pattern.diagonal(column)];
    diagonal += damping * (diagonal == 0 ? 1 : abs(diagonal));
  }
  return SparseFactor::of(pattern, std::move(entries),
                          compiled_families().front()->kernels().algebra);
}

}  // namespace

Vector joined(const Vector& parameters, const Vector& latent) {
  Vector inputs(parameters.size() + latent.size());
  inputs << parameters, latent;
  return inputs;
}

// The slope that is left at the mode is taken along with the determinant's, so it does no harm.
Evaluation LatentMode::with_gradient() const {
  const Vector covariance = factor.selected_inverse();
  const Vector slope = joint->gradient() + joint->slope_of_trace(covariance) / 2;
  const Index size = slope.size() - latent.size();
  // As a spread goes to 0, the pivots are what is left of ever larger entries.
  double cancelled = 0;
  for (Index k = 0; k < latent.size(); ++k)
    cancelled += diagonal[k] * covariance[joint->structure().pattern->diagonal(k)];
  const Vector pull =
      joint->bend_along(joined(Vector::Zero(size), solve(slope.tail(latent.size()))));
  return {Vector(), value, slope.head(size) + pull.head(size), Matrix(),
          noise + 2 * kEpsilon * cancelled};
}

Matrix LatentMode::motion() const {
  const Index inputs = joint->gradient().size();
  Matrix motion(latent.size(), inputs - latent.size());
  for (Index k = 0; k < motion.cols(); ++k)
    motion.col(k) = solve(joint->bend_along(Vector::Unit(inputs, k)).tail(latent.size()));
  return motion;
}

double ModeFinder::move_to(const Vector& parameters, const Vector& latent) {
  if (const std::optional<double> value = joint_->move_to(parameters, latent)) return *value;
  std::shared_ptr<Tape> fresh = function_.checked_record(joined(parameters, latent));
  if (!fresh || !std::isfinite(fresh->total())) return kNaN;
  joint_ = std::make_shared<JointDensity>(std::move(fresh));
  return joint_->move_to(parameters, latent).value_or(kNaN);
}

std::optional<LatentMode> ModeFinder::find(const Vector& parameters, Vector latent, bool rough) {
  const auto count = static_cast<double>(latent.size());
  double value = move_to(parameters, latent);
  double previous = kInfinity;
  double damping = 0;
  std::shared_ptr<JointDensity> factored;
  std::optional<SparseFactor> factor;
  Vector diagonal;
  for (int round = 0; round < kMostModeSteps && std::isfinite(value); ++round) {
    const LatentStructure& structure = joint_->structure();
    const double noise = joint_->expand();
    if (factored != joint_ || !structure.quadratic) {
      factored = joint_;
      const Vector entries = joint_->curvature();
      diagonal = Vector::NullaryExpr(
          latent.size(), [&](Index k) { return entries[structure.pattern->diagonal(k)]; });
      for (damping = 0; !(factor = factor_of(*structure.pattern, entries, damping));
           damping = larger(10 * damping, kLeastDamping)) {
        if (damping > kMostDamping || structure.quadratic) return std::nullopt;
      }
    }
    const Vector slope = structure.in_order(joint_->gradient().tail(latent.size()));
    const Vector ordered = factor->solve(slope);
    const double gain = slope.dot(ordered);
    const double length = sqrt(gain);
    if (length < (rough ? kRoughMode : kExactMode) ||
        (length < kRoundedMode && length > previous / 2) ||
        (gain < noise && length > previous / 2)) {
      if (damping > 0) return std::nullopt;
      const double volume = count * kLogRootTwoPi - factor->log_determinant() / 2;
      return LatentMode{joint_,
                        std::move(latent),
                        std::move(*factor),
                        std::move(diagonal),
                        value + gain / 2 + volume,
                        noise + 16 * kEpsilon * (abs(volume) + abs(value) + count) +
                            (structure.quadratic ? 0 : length),
                        value};
    }
    if (!std::isfinite(length)) break;
    previous = length;
    const Vector step = structure.as_written(ordered);
    const double floor = value - 4 * noise - 4 * kEpsilon * abs(value);
    double share = 1;
    for (int halving = 0; !((value = move_to(parameters, latent + share * step)) >=
                            floor + kLeastGain * share * gain);
         share /= 2) {
      if (++halving > kMostHalvings) return std::nullopt;
    }
    latent += share * step;
  }
  return std::nullopt;
}

}  // namespace fisherlik
