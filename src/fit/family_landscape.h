// Where the peaks of a built-in family's likelihood may be, and which of them are regular.
#pragma once

#include "data/condensing.h"
#include "fit/landscape.h"
#include "fit/shapes.h"
#include "model/family_model.h"

namespace fisherlik {

// A few rows that stand for a sample, from which start values are made.
Pilot pilot_of(const Sample& sample, const Family& family);

class FamilyLandscape final : public Landscape {
 public:
  // For a fit to make. `values` are the usual start, and any of the user's.
  FamilyLandscape(const FamilyModel& model, Pilot pilot, std::vector<Values> values);
  // For one that was made, or that needs no starts.
  explicit FamilyLandscape(const FamilyModel& model) : model_(model) {}

  const FamilyModel& model() const override { return model_; }
  Vector usual_start() const override;
  std::vector<Start> starts() const override;
  std::vector<Start> starts_beside(const Evaluation& peak) const override;
  std::vector<Start> starts_if_held() const override;
  std::optional<LadderPlan> ladder() const override;
  std::optional<Comb> comb() const override;
  Vector made_feasible(Vector point) const override;
  bool is_regular(const Solution& solution) const override;
  std::optional<Diagnosis> corner_at(const Evaluation& at) const override;
  Vector in_order(const Vector& point) const override;
  bool limits_compete() const override { return model_.family().components > 1; }
  std::string remedy(const Diagnosis& diagnosis) const override;
  std::unique_ptr<Landscape> thinned() const override;
  Solution finish(const Vector& start, const Effort& effort) const override;
  bool in_memory() const override { return model_.evidence().in_memory(); }
  bool is_small() const override;
  double rows() const override { return model_.evidence().size(); }
  double distinct_rows() const override;
  bool has_one_peak() const override;

 private:
  bool is_large() const;
  std::shared_ptr<const FamilyModel> model_of(Sample sample) const;
  const Pilot& pilot() const;
  CoordinateRange range_at(const Vector& point) const;
  std::optional<Diagnosis> in_mixture_corner(const Evaluation& at, bool failed) const;
  bool rests_on_handful(const Vector& point) const;
  Values start_given(const Known& known) const;

  const FamilyModel& model_;
  std::shared_ptr<const FamilyModel> owned_;  // the model of a thinned copy
  mutable std::optional<Pilot> pilot_;
  std::vector<Values> values_;
  std::optional<Condensed> condensed_;
};

}  // namespace fisherlik
