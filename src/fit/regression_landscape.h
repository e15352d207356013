// Where the peaks of a regression's likelihood may be, and which of them are regular.
#pragma once

#include "fit/landscape.h"
#include "fit/narrow_rows.h"
#include "fit/starts.h"

namespace fisherlik {

class RegressionLandscape : public Landscape {
 public:
  explicit RegressionLandscape(const RegressionModel& model) : model_(model) {}

  const RegressionModel& model() const override { return model_; }
  Vector usual_start() const override { return fitted_starts().usual(); }
  std::vector<Start> starts() const override;
  std::vector<Start> starts_beside(const Evaluation& peak) const override;
  std::optional<LadderPlan> ladder() const override;
  std::optional<Comb> comb() const override;
  std::optional<Creases> lattice(const Evaluation& peak) const override;
  Vector made_feasible(Vector point) const override;
  std::vector<Solution> climb(const Vector& start, const Effort& effort) const override;
  bool is_regular(const Solution& solution) const override { return is_regular(solution, nullptr); }
  void drop_spikes(std::vector<Evaluation>& peaks) const override {
    drop_peaks_on_narrow_rows(model_, peaks);
  }
  std::optional<Diagnosis> corner_at(const Evaluation& at) const override;
  Vector in_order(const Vector& point) const override;
  bool is_in_order(const Vector& point) const override;
  bool limits_compete() const override {
    return model_.family().components > 1 || has_truncated_cusp();
  }
  std::string remedy(const Diagnosis& diagnosis) const override;
  bool has_corners() const override { return !has_plain_shape(); }
  bool may_have_ridges() const override;
  double ridge_step(Index coordinate, int step) const override;
  std::unique_ptr<Landscape> thinned() const override;
  Solution finish(const Vector& start, const Effort& effort) const override;
  bool in_memory() const override { return !model_.elsewhere(); }
  bool is_small() const override {
    return in_memory() && model_.strips().rows <= kFewRows && !model_.family().calls_host;
  }
  double rows() const override { return model_.response().size(); }
  double distinct_rows() const override {
    return smaller(rows(), static_cast<double>(model_.strips().rows));
  }
  bool has_one_peak() const override;

  // Whether a point is in one of the corners that are never a fit.
  bool is_degenerate(const Evaluation& at) const;
  // For bases that are no longer orthonormal: `to_orthonormal` takes a point to the ones that were.
  bool is_regular(const Solution& solution, const Matrix* to_orthonormal) const;

 private:
  const Starts& fitted_starts() const;
  void add_tilted(const Predictor& predictor, std::vector<Start>& starts) const;
  bool has_plain_shape() const;
  bool has_truncated_cusp() const {
    return model_.predictors().main().role == Role::cusp && model_.response().truncated();
  }

  const RegressionModel& model_;
  std::shared_ptr<const RegressionModel> owned_;  // the model of a thinned copy
  mutable std::optional<Starts> starts_;
};

}  // namespace fisherlik
