// Cauchy distribution.
#pragma once

#include "family/location_scale.h"

namespace fisherlik {

struct Cauchy : LocationScaleFamily<StandardCauchy> {
  static constexpr const char* kName = "cauchy";
  static constexpr const char* kTitle = "Cauchy";
  static constexpr bool kPeaksAtClusters = true;

  static Values start(const Pilot& data, const Known& known) {
    const double median = data.quantile(0.5);
    return {median, std::hypot(data.half_spread(), known.value_or(0, median) - median)};
  }

  static std::optional<Term> linked_mean(const Terms&) { return Term(kNaN); }

  static double draw(const Values& values, double) {
    return values[0] + values[1] * std::tan(kPi * (draw_uniform() - 0.5));
  }
};

}  // namespace fisherlik
