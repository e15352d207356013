// What a regression says of one row: its predictor, mean, parameters and quantiles.
#pragma once

#include "model/model.h"
#include "model/predictors.h"

namespace fisherlik {

class Prediction {
 public:
  // `what` is "link", "response", "quantile" or the name of a parameter or a predictor.
  Prediction(const Predictors& predictors, const std::string& what, double probability);

  // On a scale where it is nearly linear, with its derivatives in the row's levels. A quantile of
  // counts has none.
  Term at(const Values& coordinates, double trials) const;
  const Link& link() const { return link_; }

 private:
  enum class Kind { level, mean, parameter, quantile };

  Term quantile(const Values& coordinates, double trials) const;

  const Predictors& predictors_;
  Kind kind_ = Kind::level;
  const Predictor* predictor_;
  int place_ = 0;
  double probability_;
  Link link_;
};

// One row's prediction, as a target for the profiler.
class PredictionTarget : public Smooth {
 public:
  PredictionTarget(const Predictors& predictors, const Prediction& prediction, std::size_t row)
      : predictors_(predictors), prediction_(prediction), row_(row) {}

  Evaluation at(const Vector& point) const override;

 private:
  const Predictors& predictors_;
  const Prediction& prediction_;
  std::size_t row_;
  mutable Workspace work_;
};

}  // namespace fisherlik
