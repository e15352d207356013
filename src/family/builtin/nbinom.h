// Negative binomial distribution, by its mean. At 1 / size = 0 it is the Poisson.
#pragma once

#include "family/definition.h"

namespace fisherlik {

struct NegativeBinomial : Definition {
  static constexpr const char* kName = "nbinom";
  static constexpr const char* kTitle = "Negative binomial";
  static constexpr Peaks kPeaks = Peaks::one;
  static constexpr Support kSupport = Support::counts;
  static constexpr std::array kParameters{Parameter{"size", Role::reciprocal},
                                          Parameter{"mu", Role::positive}};
  static constexpr std::array kCases{Case{"geom", 0, 1}, Case{"pois", 0, kInfinity}};
  static constexpr int kMain = 1;

  template <class T>
  struct Law {
    T dispersion;
    T log_mean;
    T mean;
    T inverse_inflation;
    T log_inflation;  // of the variance over the mean
    T size_error;
    ScaledLog<T> scaled_log;

    Law(const T* law, const Frame&)
        : dispersion(law[0]),
          log_mean(law[1]),
          mean(exp(law[1])),
          inverse_inflation(1.0 / (1.0 + dispersion * mean)),
          log_inflation(log1p(dispersion * mean)),
          size_error(stirling_error_at_inverse(dispersion)),
          scaled_log(dispersion) {}

    // A binomial split of count + size, written as two Poisson drops, each of which is small
    // wherever the probability is not. `shift` is the factor by which both their means move.
    T log_density(const Plain<T>& count) const {
      const auto positive = [&] {
        const T scaled = dispersion * count;
        const T log_own_inflation = log1p(scaled);
        const T log_shift = log_own_inflation - log_inflation;
        const T shifted_mean = mean * (1.0 + scaled) * inverse_inflation;
        const T size_drop = scaled_log.shortfall((count - mean) * inverse_inflation, log_shift);
        return log_poisson_peak(count) - log_own_inflation * 0.5 - size_error +
               stirling_error_at_inverse(dispersion / (1.0 + scaled)) -
               poisson_drop(count, shifted_mean, log_mean + log_shift) - size_drop;
      };
      return branch(count > 0.0, positive, [&] { return -scaled_log(mean); });
    }

    Bulk bulk() const {
      return {larger(0, mean.value * (1 - dispersion.value)),
              1 + sqrt(mean.value / inverse_inflation.value), 0};
    }
  };

  static Values start(const Pilot& data, const Known& known) {
    const double mean = known.value_or(1, data.mean());
    const double excess = data.mean_of([mean](double x) { return (x - mean) * (x - mean) - x; });
    return {excess > 0 ? mean * mean / excess : kInfinity, mean};
  }

  static double plain_tail(double x, const Values& values, double, Tail tail) {
    return negative_binomial_tail(x, values[0], values[1], tail);
  }

  static double draw(const Values& values, double) {
    return draw_poisson(values[0] < kInfinity ? values[1] * (draw_gamma(values[0]) / values[0])
                                              : values[1]);
  }
};

}  // namespace fisherlik
