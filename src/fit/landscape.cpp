#include "fit/landscape.h"

#include "fit/family_landscape.h"
#include "fit/regression_landscape.h"
#include "fit/user_landscape.h"

namespace fisherlik {

std::vector<Solution> Landscape::climb(const Vector& start, const Effort& effort) const {
  Solution solution = maximise(model(), start, effort);
  if (solution.stop == Stop::infeasible) solution = maximise(model(), made_feasible(start), effort);
  return {std::move(solution)};
}

std::unique_ptr<Landscape> landscape_of(const Model& model) {
  if (const auto* family = dynamic_cast<const FamilyModel*>(&model))
    return std::make_unique<FamilyLandscape>(*family);
  if (const auto* regression = dynamic_cast<const RegressionModel*>(&model))
    return std::make_unique<RegressionLandscape>(*regression);
  return std::make_unique<UserLandscape>(dynamic_cast<const UserModel&>(model));
}

}  // namespace fisherlik
