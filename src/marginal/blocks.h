// The rows in the order in which quadrature reads them: by independent block, and within that by
// leaf, which is a set of rows that have the same effects.
#pragma once

#include "marginal/effects.h"
#include "model/regression_model.h"

namespace fisherlik {

struct Blocks {
  static constexpr int kMostEffects = 3;

  // Whether the terms share their groups and have few enough columns, or are two nested ones of
  // one.
  static bool exist(const std::vector<EffectTerm>& terms);

  Blocks(const RegressionModel& fixed, const Effects& effects);

  struct Leaf {
    std::size_t first;
    std::size_t last;
    std::array<Index, kMostEffects> effects;  // for each column, innermost first
  };
  std::vector<int> rows;
  std::vector<Leaf> leaves;
  std::vector<std::size_t> starts;  // of each block among the leaves, and then their end
  // For each of those rows, the predictors' columns and then the effects'.
  Matrix values;
  std::vector<int> places;  // of those columns
};

}  // namespace fisherlik
