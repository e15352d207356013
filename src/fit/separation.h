// Whether the likelihood rises for ever along a line, decided from the data's pattern alone.
#pragma once

#include "base/refusal.h"
#include "model/regression_model.h"

namespace fisherlik {

// The way that a main predictor can go for ever at no cost to its rows.
enum class Freedom : std::int8_t { down = -1, none = 0, up = 1, either = 2 };

Freedom freedom_of(const RegressionModel& model, std::size_t row);
// Each row's level is from 1.
std::vector<Freedom> freedoms_of_groups(const RegressionModel& model, const int* level,
                                        Index levels);

struct Separated : Refusal {
  Separated(const Refusal& refusal, bool stays_finite)
      : Refusal(refusal), has_limit(stays_finite) {}

  bool has_limit;
  // The rows that gain as the coefficients grow.
  std::shared_ptr<const std::vector<double>> rows;
};

// None unless some change of one predictor's coefficients harms no row and helps some.
std::optional<Separated> separation_in(const RegressionModel& model);

// Some rows that a change of one predictor's coefficients harms, each in a column.
Matrix rows_harmed(const RegressionModel& model, const Predictor& predictor, const Vector& way);

// Changes of the other predictors' coefficients that move only rows censored on one side. The data
// may set them no limit, even where the likelihood has a peak. Each moves some row by about 1.
std::vector<Vector> unanchored_directions(const RegressionModel& model);

}  // namespace fisherlik
