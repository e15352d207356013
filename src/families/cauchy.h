// Cauchy distribution.
#pragma once

#include "families/location_scale.h"

namespace fisherlik {

struct StandardCauchy {
  template <class T>
  static T log_density(const T& z) {
    const auto huge = [&] { return log(select(z.value < 0.0, -z, z)) * 2.0; };
    return -branch(abs(z.value) > 1e100, huge, [&] { return log1p(z * z); }) - log(kPi);
  }

  template <class T>
  static T log_survival(const T& z) {
    const auto tail = each_lane(z.value, [](double at) {
      return at > 0 ? log(std::atan2(1, at) / kPi) : log1p(-std::atan2(1, -at) / kPi);
    });
    const auto inverse = 1.0 / (1.0 + z.value * z.value);
    const auto hazard = inverse * exp(-tail) * (1 / kPi);
    return chain(z, tail, -hazard, hazard * (2.0 * z.value * inverse - hazard));
  }

  template <class T>
  static T log_cdf(const T& z) {
    return log_survival(-z);
  }
};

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
