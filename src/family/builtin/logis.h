// Logistic distribution.
#pragma once

#include "family/location_scale.h"

namespace fisherlik {

struct Logistic : LocationScaleFamily<StandardLogistic> {
  static constexpr const char* kName = "logis";
  static constexpr const char* kTitle = "Logistic";
  static constexpr Peaks kPeaks = Peaks::one;

  static Values start(const Pilot& data, const Known& known) {
    const double location = known.value_or(0, data.quantile(0.5));
    return {location, data.mean_distance(location) / (2 * kLogTwo)};
  }

  static double draw(const Values& values, double) {
    return values[0] + values[1] * logit(draw_uniform());
  }
};

}  // namespace fisherlik
