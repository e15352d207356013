// Gumbel distribution for maxima: F(x) = exp(-exp(-z)), z = (x - location) / scale.
#pragma once

#include "family/location_scale.h"

namespace fisherlik {

struct Gumbel : LocationScaleFamily<StandardGumbel> {
  static constexpr const char* kName = "gumbel";
  static constexpr const char* kTitle = "Gumbel";
  static constexpr Peaks kPeaks = Peaks::one;

  // The best location for a given scale has a closed form, at which no term can overflow.
  static Values start(const Pilot& data, const Known& known) {
    const double centre = known.value_or(0, data.quantile(0.37));
    const double reach =
        (centre - data.min()) / (3 + log1p(static_cast<double>(data.rows().size())));
    const double scale = known.value_or(1, larger(data.mean_distance(centre), reach));
    const double mean = data.mean_of([&](double x) { return exp((data.min() - x) / scale); });
    return {data.min() - scale * log(mean), scale};
  }

  static std::optional<Term> linked_mean(const Terms& row) {
    return row[0] + exp(row[1]) * kEulerGamma;
  }

  static double draw(const Values& values, double) {
    return values[0] - values[1] * log(draw_exponential());
  }
};

}  // namespace fisherlik
