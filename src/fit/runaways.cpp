#include "fit/runaways.h"

#include "optim/profile.h"

namespace fisherlik {
namespace {

// Along a way to infinity the rein gives a few hundredths of the information, and elsewhere a share
// about as small as its own strength.
constexpr double kReinsShare = 1e-4;
// The cosine with the rein's pull below which only rounding gives a function a direction.
constexpr double kNoDirection = 1e-6;
// A coefficient has come about 25 of its drifts, so twice that takes it well to the other side.
constexpr double kDriftsBack = 50;
// If that costs less than this, other coefficients make up for it.
constexpr double kNoCost = 1e-3;
// Rows times their cost times tries, up to which each is tried so: a few seconds.
constexpr double kMostTrialWork = 5e8;
constexpr double kCostOfTerm = 100;

}  // namespace

Runaways::Runaways(const RegressionModel& model, const Evaluation& maximum)
    : model_(model),
      maximum_(maximum.point),
      local_(model.rein() ? maximum : Evaluation{}, model.box()) {
  if (!model.rein() || !local_.whitener || local_.free.empty()) return;
  const Rein& rein = *model.rein();
  const Spectrum axes =
      spectrum(congruent(local_.restrict(rein.stiffness(maximum.point)), *local_.whitener));
  loose_axes_ = axes.vectors.rightCols((axes.values.array() > kReinsShare).count());
  pull_ = local_.whitened(times(rein.stiffness(maximum.point), maximum.point));
}

double Runaways::drift_of(const Vector& gradient) const {
  if (loose_axes_.cols() == 0) return 0;
  const Vector error = local_.whitened(gradient);
  if (!(transpose_times(loose_axes_, error).squaredNorm() > error.squaredNorm() / 2)) return 0;
  const double drift = error.dot(pull_);
  return abs(drift) > kNoDirection * error.norm() * pull_.norm() ? drift : kNaN;
}

double Runaways::checked_drift_of(const Smooth& function, double tries) const {
  const Evaluation here = function.at(maximum_);
  const double drift = drift_of(here.gradient);
  const auto size = static_cast<double>(model_.size());
  const double work =
      static_cast<double>(model_.strips().rows) * (size * size + kCostOfTerm) * tries;
  if (!(abs(drift) > 0) || loose_axes_.cols() == 1 || model_.elsewhere() || work > kMostTrialWork)
    return drift;
  Profile profile(model_, maximum_);
  const auto other = profile.best_at(
      {&function}, Vector::Constant(1, here.value - kDriftsBack * drift), profile.maximum());
  return other && rise(*other, profile.maximum()) < kNoCost ? kNaN : drift;
}

void Runaways::mark(Fit& fit) const {
  for (Index k = 0; k < model_.size(); ++k) {
    const double drift =
        checked_drift_of(LinkCoordinate(model_, k), static_cast<double>(model_.size()));
    if (drift != 0) fit.mark_limit(model_, k, drift);
  }
}

}  // namespace fisherlik
