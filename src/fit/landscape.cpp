#include "fit/landscape.h"

#include "fit/family_landscape.h"
#include "fit/marginal_landscape.h"
#include "fit/regression_landscape.h"
#include "fit/user_landscape.h"

namespace fisherlik {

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
