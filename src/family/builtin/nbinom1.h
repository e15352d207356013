// Negative binomial distribution with the variance mu (1 + phi). At phi = 0 it is the Poisson.
#pragma once

#include "family/builtin/nbinom.h"

namespace fisherlik {

struct LinearNegativeBinomial : Definition {
  static constexpr const char* kName = "nbinom1";
  static constexpr const char* kTitle = "Linear negative binomial";
  static constexpr Peaks kPeaks = Peaks::one;
  static constexpr Support kSupport = Support::counts;
  static constexpr std::array kParameters{Parameter{"mu", Role::positive},
                                          Parameter{"phi", Role::excess}};
  static constexpr std::array kCases{Case{"pois", 1, 0}};
  static constexpr Build kBuild = Build::densities;

  template <class T>
  struct Law : NegativeBinomial::Law<T> {
    T phi;

    Law(const T* law, const Frame& frame)
        : NegativeBinomial::Law<T>(std::array{law[1] * exp(-law[0]), law[0]}.data(), frame),
          phi(law[1]) {}

    // As the mean goes to 0, the positive counts follow the log series, and the derivatives of
    // 1 / size overflow.
    T log_density(const Plain<T>& count) const {
      const auto log_series = [&] {
        const T log_size = this->log_mean - log(phi);
        return select(count > 0.0,
                      log_size - log(larger(count, Plain<T>(1.0))) - log1p(1.0 / phi) * count,
                      -exp(log_size) * log1p(phi));
      };
      return branch(this->dispersion.value > 1e30, log_series,
                    [&] { return NegativeBinomial::Law<T>::log_density(count); });
    }
  };

  static Values start(const Pilot& data, const Known& known) {
    const Values usual = NegativeBinomial::start(data, {1, {kNaN, known[0]}});
    return {usual[1], usual[1] / usual[0]};
  }

  static double plain_tail(double x, const Values& values, double, Tail tail) {
    return negative_binomial_tail(x, values[0] / values[1], values[0], tail);
  }

  static double draw(const Values& values, double) {
    return NegativeBinomial::draw({values[0] / values[1], values[0]}, 1);
  }
};

}  // namespace fisherlik
