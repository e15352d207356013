// Where the peaks of a regression's likelihood may be.
#pragma once

#include "fit/landscape.h"
#include "fit/starts.h"

namespace fisherlik {

class RegressionLandscape : public Landscape {
 public:
  explicit RegressionLandscape(const RegressionModel& model) : model_(model) {}

  const RegressionModel& model() const override { return model_; }
  std::vector<Start> starts() const override;
  std::optional<LadderPlan> ladder() const override;
  Vector made_feasible(Vector point) const override;
  std::vector<Solution> climb(const Vector& start, const Effort& effort) const override;
  bool is_regular(const Solution& solution) const override;
  std::unique_ptr<Landscape> thinned() const override;
  bool in_memory() const override { return !model_.elsewhere(); }
  bool is_small() const override { return in_memory() && model_.strips().rows <= kFewRows; }
  bool has_one_peak() const override;

  Vector usual_start() const { return fitted_starts().usual(); }

 private:
  const Starts& fitted_starts() const;

  const RegressionModel& model_;
  std::shared_ptr<const RegressionModel> owned_;  // the model of a thinned copy
  mutable std::optional<Starts> starts_;
};

}  // namespace fisherlik
