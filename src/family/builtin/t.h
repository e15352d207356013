// Student's t distribution with a location and a scale. At 1 / df = 0 it is the Normal.
#pragma once

#include "family/location_scale.h"

namespace fisherlik {

struct StudentT : Definition {
  static constexpr const char* kName = "t";
  static constexpr const char* kTitle = "Student's t";
  static constexpr Support kSupport = Support::real;
  static constexpr std::array kParameters{Parameter{"location", Role::location},
                                          Parameter{"scale", Role::scale},
                                          Parameter{"df", Role::reciprocal}};
  static constexpr int kSpread = 1;
  static constexpr std::array kCases{Case{"cauchy", 2, 1}, Case{"norm", 2, kInfinity}};
  static constexpr bool kPeaksAtClusters = true;
  static constexpr bool kLawCanMove = true;
  static constexpr int kLadderOn = 2;
  static constexpr std::array kLadder{0.0, 0.06, 0.18, 0.4, 0.8, 1.4, 2.4, 4.0, 8.0, 16.0, 40.0};

  // At a peak the rows' weights, 1 / (1 + z^2 / df), have this mean.
  static double share_of_rows(double inverse_df) { return 1 / (1 + inverse_df); }

  template <class T>
  struct Law : Reduced<T> {
    ScaledLog<T> scaled_log;
    T power;
    T peak;

    Law(const T* law, const Frame& frame)
        : Reduced<T>(law, frame),
          scaled_log(law[2]),
          power((law[2] + 1.0) * -0.5),
          peak((scaled_log(T(1.0)) - 1.0) * 0.5 - kLogRootTwoPi - law[1] +
               stirling_error_at_inverse(law[2] * 2.0 / (law[2] + 1.0)) -
               stirling_error_at_inverse(law[2] * 2.0)) {}

    T log_density(const Plain<T>& y) const {
      const T z = this->reduced(y);
      return peak + power * scaled_log(z * z);
    }
  };

  static Values start(const Pilot& data, const Known& known) {
    const double df = known.value_or(2, 4);
    const double median = data.quantile(0.5);
    const double location = known.value_or(0, df > 20 ? data.mean() : median);
    if (df > 20) return {location, 1.25 * data.mean_distance(location), df};
    const double quartile = df > 1 ? 0.675 + 0.325 / df : exp(0.55 / df - 0.55);
    return {location, std::hypot(data.half_spread(), location - median) / quartile, df};
  }

  static std::optional<Term> linked_mean(const Terms& row) {
    return row[2].value < 1 ? row[0] : Term(kNaN);
  }

  static double plain_tail(double x, const Values& values, double, Tail tail) {
    return student_tail((x - values[0]) / values[1], values[2], tail);
  }

  static double draw(const Values& values, double) {
    const double z = draw_normal();
    const double half = values[2] / 2;
    return values[0] + values[1] * (half < kInfinity ? z * sqrt(half / draw_gamma(half)) : z);
  }
};

}  // namespace fisherlik
