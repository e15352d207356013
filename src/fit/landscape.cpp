#include "fit/landscape.h"

#include "fit/family_landscape.h"
#include "fit/marginal_landscape.h"
#include "fit/regression_landscape.h"
#include "fit/user_landscape.h"
#include "optim/rays.h"

namespace fisherlik {
namespace {

// With more rows than this for each parameter, no peak has been seen that the starts do not reach.
constexpr double kSparseRowsEach = 12;
// Pairs of starts are this many standard errors from a peak. As many again are spread in the
// point's own units, which reaches other peaks. So few cannot cover more parameters than this.
constexpr std::array kScatteredBy{2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.0, 0.5, 1.0, 0.5};
constexpr int kScatteredPairs = kScatteredBy.size();
constexpr Index kMostToScatter = 15;
constexpr int kStepsFromScattered = 80;
constexpr double kFirstStepFromScattered = 0.5;

}  // namespace

std::vector<Solution> Landscape::climb(const Vector& start, const Effort& effort) const {
  Solution solution = maximise(model(), start, effort);
  if (solution.stop == Stop::infeasible) solution = maximise(model(), made_feasible(start), effort);
  return {std::move(solution)};
}

bool Landscape::admits(const Evaluation& at) const {
  if (!limits_compete()) return true;
  const std::optional<Diagnosis> corner = corner_at(at);
  return is_in_order(at.point) && !(corner && corner->cause == Cause::unbounded);
}

bool Landscape::is_sparse() const {
  return is_small() && distinct_rows() < kSparseRowsEach * static_cast<double>(model().size());
}

std::vector<Vector> Landscape::points_around(const Evaluation& peak, int pairs) const {
  const Matrix axes = axes_around(model().creased() ? model().softened(peak.point, 1) : peak,
                                  model().smooth_box(peak.point));
  std::vector<Vector> points;
  for (int k = 0; k < pairs; ++k) {
    const Vector step = times(axes, evenly_scattered(1 + k, model().size())) * kScatteredBy.at(k);
    for (const double side : {1, -1})
      points.push_back(model().box().clamp(peak.point + side * step));
  }
  return points;
}

std::vector<Start> Landscape::scattered_starts(const Evaluation& peak) const {
  if (!peak.finite() || has_one_peak() || model().size() > kMostToScatter) return {};
  std::vector<Vector> points = points_around(peak, kScatteredPairs);
  for (int k = 1; k <= 2 * kScatteredPairs; ++k)
    points.push_back(
        model().box().clamp(peak.point + evenly_scattered(k, model().size()) * (1 + k % 5)));
  std::vector<Start> starts;
  starts.reserve(points.size());
  for (Vector& point : points)
    starts.push_back({std::move(point), kStepsFromScattered, kFirstStepFromScattered});
  return starts;
}

// Forty steps take a plain coordinate to 1e11, and a log to 70.
double Landscape::ridge_step(Index coordinate, int step) const {
  return model().link(coordinate).shape == Link::Shape::identity ? std::ldexp(0.25, step)
                                                                 : 0.5 + step / 16.0;
}

Vector evenly_scattered(int k, Index size) {
  return Vector::NullaryExpr(size, [k](Index j) {
    const double phase = k * sqrt(2.0 + 3 * static_cast<double>(j * (j + 1))) + 0.5;
    return 2 * (phase - std::floor(phase)) - 1;
  });
}

std::unique_ptr<Landscape> landscape_of(const Model& model) {
  if (const auto* family = dynamic_cast<const FamilyModel*>(&model))
    return std::make_unique<FamilyLandscape>(*family);
  if (const auto* regression = dynamic_cast<const RegressionModel*>(&model))
    return std::make_unique<RegressionLandscape>(*regression);
  if (const auto* marginal = dynamic_cast<const MarginalModel*>(&model))
    return std::make_unique<MarginalLandscape>(*marginal);
  return std::make_unique<UserLandscape>(dynamic_cast<const WrittenModel&>(model));
}

}  // namespace fisherlik
