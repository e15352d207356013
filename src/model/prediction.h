// What a regression says of one row: its predictor, mean, parameters and quantiles.
#pragma once

#include "model/measures.h"
#include "model/model.h"
#include "model/predictors.h"

namespace fisherlik {

// A function of one row's levels, as a function of the point.
class RowTarget : public Smooth {
 public:
  using Function = std::function<Term(const Workspace&, std::size_t)>;

  RowTarget(const Predictors& predictors, std::size_t row, Function function,
            Slow slow = Slow::nothing)
      : predictors_(predictors), row_(row), function_(std::move(function)), slow_(slow) {}

  Evaluation at(const Vector& point) const override;
  double value_at(const Vector& point) const override { return term_at(point).value; }
  Slow slow() const override { return slow_; }

 private:
  Term term_at(const Vector& point) const;

  const Predictors& predictors_;
  std::size_t row_;
  Function function_;
  Slow slow_;
  mutable Workspace work_;
};

class Prediction {
 public:
  // `what` is "(link)", "(response)", the name of a measure, a parameter or a predictor, or the
  // "(chance)" of a value. The rows' values or probabilities `at` and their `trials` are recycled.
  // A measure is of the law within `window`.
  Prediction(const Predictors& predictors, const std::string& what, Vector at, Vector trials,
             const Interval& window = {-kInfinity, kInfinity});

  // For row i of a strip, on a scale where it is nearly linear, with its derivatives in the row's
  // levels.
  Term at(const Workspace& work, std::size_t i) const;
  // A cure model's mean, were none cured, in the user's units. Otherwise NaN.
  double without_cure(const Workspace& work, std::size_t i) const;
  RowTarget target(std::size_t row, Smooth::Slow slow = Smooth::Slow::nothing) const {
    return {predictors_, row, [this](const Workspace& work, std::size_t i) { return at(work, i); },
            slow};
  }
  const Predictors& predictors() const { return predictors_; }
  const std::optional<Measure>& measure() const { return measure_; }
  double argument(std::size_t row) const { return at_[static_cast<Index>(row) % at_.size()]; }
  MovingLaw law_of(std::size_t row) const;
  bool is_slow() const { return measure_ && measure_->is_a_value(); }
  const Link& link() const { return link_; }

 private:
  enum class Kind { level, main, mean, parameter, measure, chance };

  Frame frame_of(std::size_t row) const;
  Term measured(const Values& coordinates, std::size_t row) const;

  const Predictors& predictors_;
  Kind kind_ = Kind::level;
  const Predictor* predictor_;
  int place_ = 0;
  Vector at_;
  Vector trials_;
  Interval window_;
  std::optional<Measure> measure_;
  Link link_;
  Units units_;
};

}  // namespace fisherlik
