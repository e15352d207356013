// Inverse Gaussian distribution: the time at which a Brownian motion with drift first reaches a
// level.
#pragma once

#include "family/definition.h"

namespace fisherlik {

struct InverseGaussian : Definition {
  static constexpr const char* kName = "invgauss";
  static constexpr const char* kTitle = "Inverse Gaussian";
  // A row's term levels off as its mean grows, so a steep line can leave some rows behind.
  static constexpr Peaks kPeaks = Peaks::one_without_terms;
  static constexpr Support kSupport = Support::positive;
  static constexpr std::array kParameters{Parameter{"mean", Role::scale},
                                          Parameter{"shape", Role::scale}};
  static constexpr int kSpread = 1;

  template <class T>
  struct Law {
    T log_mean;
    T log_precision;  // of the shape over the mean
    T precision;

    Law(const T* law, const Frame&)
        : log_mean(law[0]), log_precision(law[1] - law[0]), precision(exp(log_precision)) {}

    // cosh(step) - 1 would cancel when the spread is small.
    T log_density(const Plain<T>& y) const {
      const T step = y - log_mean;
      return (log_precision - step + precision * expm1(step) * expm1(-step)) * 0.5 - kLogRootTwoPi;
    }

    Bulk bulk() const {
      return {log_mean.value - std::asinh(0.5 / precision.value),
              1 / sqrt(std::hypot(precision.value, 0.5))};
    }
  };

  static Values start(const Pilot& data, const Known& known) {
    const double mean = known.value_or(0, data.mean());
    return {mean,
            mean / data.mean_of([mean](double x) { return (x - mean) / mean * ((x - mean) / x); })};
  }

  // Michael, Schucany and Haas's choice between two roots.
  static double draw(const Values& values, double) {
    const double ratio = exp(2 * std::asinh(abs(draw_normal()) * sqrt(values[0] / values[1]) / 2));
    return draw_uniform() * (1 + ratio) < 1 ? values[0] * ratio : values[0] / ratio;
  }
};

}  // namespace fisherlik
