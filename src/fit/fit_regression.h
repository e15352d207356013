// Fitting a regression: the basis, the search, and the verdict.
#pragma once

#include "fit/fit.h"
#include "model/regression_model.h"

namespace fisherlik {

struct RegressionFit {
  // Its bases are those in which the point is given.
  RegressionModel model;
  Fit fit;
};

// Throws if a column or an offset is not finite, and otherwise gives each column's largest size.
Vector check_finite(const Formula& formula, const Observations& data);

RegressionModel regression_of(const Family& family, const Known& known,
                              const std::vector<Formula>& formulas, const Response& response,
                              bool firth, const Elsewhere& elsewhere = {});

// Whether some row's density does, so that the usual theory fails.
bool ends_abruptly(const RegressionModel& model, const Vector& point);

// With `limit`, coefficients may be infinite. The fit's model then has a rein.
RegressionFit fit_regression(const RegressionModel& model, bool limit);

}  // namespace fisherlik
