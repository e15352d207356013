// Where the peaks of a written log-likelihood may be: above its start, and where they were found.
#pragma once

#include "fit/landscape.h"
#include "model/written_model.h"

namespace fisherlik {

class UserLandscape : public Landscape {
 public:
  explicit UserLandscape(const WrittenModel& model) : model_(model) {}

  const WrittenModel& model() const override { return model_; }
  // What the model's last evaluation says that it can afford.
  Effort effort() const override;
  Vector usual_start() const override { return model_.start(); }
  std::vector<Start> starts() const override;
  std::vector<Start> starts_off_ends() const override;
  std::vector<Solution> climb(const Vector& start, const Effort& effort) const override;
  bool is_regular(const Solution& solution) const override;
  std::optional<Diagnosis> corner_at(const Evaluation& at) const override;
  std::string remedy(const Diagnosis& diagnosis) const override;
  bool may_have_ridges() const override;
  bool is_small() const override { return model_.cheap(); }
  bool bounds_free_others() const override { return true; }

  // Whether it has a minimum that is not in a corner of the bounds, as a negated one would.
  bool has_minimum() const;
  // The k-th of a sequence of points that spread evenly around the start. It draws no random
  // numbers.
  Vector scattered(int k) const;

 private:
  Solution by_newton(const Vector& start, const Effort& effort) const;

  const WrittenModel& model_;
  // The last peak that was seen to fall as its curvature says.
  mutable std::optional<Vector> probed_;
};

}  // namespace fisherlik
