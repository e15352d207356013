// Where the peaks of a marginal likelihood may be, and which of them are regular.
#pragma once

#include "fit/regression_landscape.h"
#include "marginal/marginal_model.h"

namespace fisherlik {

// A spread of this much on a log or logit scale puts nearly all groups at one end or the other.
inline constexpr double kAbsurdSpread = 30;

class MarginalLandscape : public Landscape {
 public:
  explicit MarginalLandscape(const MarginalModel& model)
      : model_(model), regression_(model.fixed()) {}

  const MarginalModel& model() const override { return model_; }
  Effort effort() const override;
  Vector usual_start() const override;
  std::vector<Start> starts() const override { return {{usual_start()}}; }
  std::vector<Start> starts_if_held() const override;
  std::vector<Start> starts_beside(const Evaluation& peak) const override;
  std::optional<Comb> comb() const override { return regression_.comb(); }
  Vector made_feasible(Vector point) const override;
  std::vector<Solution> climb(const Vector& start, const Effort& effort) const override;
  bool is_regular(const Solution& solution) const override;
  Vector in_order(const Vector& point) const override;
  bool is_in_order(const Vector&) const override { return true; }
  std::optional<Diagnosis> corner_at(const Evaluation& at) const override;
  bool has_corners() const override { return regression_.has_corners(); }
  bool may_have_ridges() const override { return is_small(); }
  double ridge_step(Index coordinate, int step) const override {
    return regression_.ridge_step(coordinate, step);
  }
  std::string remedy(const Diagnosis& diagnosis) const override;
  bool is_small() const override;
  double rows() const override;
  bool is_smooth() const override { return true; }
  bool has_one_peak() const override { return !is_small(); }

 private:
  Vector fixed_start() const;
  void add_other_spreads(const EffectTerm& term, std::vector<Start>& starts) const;
  void add_scattered(std::vector<Start>& starts) const;
  void add_wigglier(const std::vector<const EffectTerm*>& smooths, const Evaluation& peak,
                    std::vector<Start>& starts) const;
  Evaluation approach(const Box& box, const Vector& start, const Effort& effort) const;
  Evaluation fixed_part(const Evaluation& at) const;
  Boxed within_reason() const;
  bool is_dear() const;
  bool is_level(const Evaluation& at) const;

  const MarginalModel& model_;
  RegressionLandscape regression_;
  mutable std::optional<Vector> start_;
};

}  // namespace fisherlik
