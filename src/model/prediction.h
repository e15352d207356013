// What a regression says of one row: its predictor, mean, parameters and quantiles.
#pragma once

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
  // `what` is "(link)", "(response)", "(quantile)" or the name of a parameter or a predictor. Or
  // it is "(chance)", of the value that is given as `probability`. The rows' `trials` are recycled.
  Prediction(const Predictors& predictors, const std::string& what, double probability,
             Vector trials);

  // For row i of a strip, on a scale where it is nearly linear, with its derivatives in the row's
  // levels. A quantile of counts has none.
  Term at(const Workspace& work, std::size_t i) const;
  // A cure model's mean, were none cured, in the user's units. Otherwise NaN.
  double without_cure(const Workspace& work, std::size_t i) const;
  RowTarget target(std::size_t row, Smooth::Slow slow = Smooth::Slow::nothing) const {
    return {predictors_, row, [this](const Workspace& work, std::size_t i) { return at(work, i); },
            slow};
  }
  const Predictors& predictors() const { return predictors_; }
  bool is_slow() const { return kind_ == Kind::quantile; }
  const Link& link() const { return link_; }

 private:
  enum class Kind { level, main, mean, parameter, quantile, chance };

  Term quantile(const Values& coordinates, const Frame& frame) const;

  const Predictors& predictors_;
  Kind kind_ = Kind::level;
  const Predictor* predictor_;
  int place_ = 0;
  double probability_;
  Vector trials_;
  Link link_;
  Units units_;
};

}  // namespace fisherlik
