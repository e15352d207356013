// Zero-inflated Poisson distribution: 0 with probability zero_prob, and otherwise Poisson.
#pragma once

#include "family/builtin/pois.h"

namespace fisherlik {

struct ZeroInflatedPoisson : Definition {
  static constexpr const char* kName = "zipois";
  static constexpr const char* kTitle = "Zero-inflated Poisson";
  static constexpr Peaks kPeaks = Peaks::several;
  static constexpr Support kSupport = Support::counts;
  static constexpr std::array kParameters{Parameter{"lambda", Role::positive},
                                          Parameter{"zero_prob", Role::share}};
  static constexpr std::array kCases{Case{"pois", 1, 0}};
  static constexpr bool kSpikeAtZero = true;

  template <class T>
  struct Law : Poisson::Law<T> {
    T zero_prob;
    T log_rest;

    Law(const T* law, const Frame& frame)
        : Poisson::Law<T>(law, frame), zero_prob(law[1]), log_rest(log1p(-law[1])) {}

    T zero_mass() const { return zero_prob + (1.0 - zero_prob) * exp(-this->mean); }

    T log_zero() const {
      const T loss = (1.0 - zero_prob) * expm1(-this->mean);
      return branch(
          loss.value > -0.5, [&] { return log1p(loss); }, [&] { return log(zero_mass()); });
    }

    T log_density(const Plain<T>& count) const {
      return branch(
          count > 0.0, [&] { return log_rest + Poisson::Law<T>::log_density(count); },
          [&] { return log_zero(); });
    }
  };

  static Values start(const Pilot& data, const Known&) {
    const double positive = data.mean_of([](double x) { return x > 0 ? 1 : 0; });
    const double mean = positive > 0 ? data.mean() / positive : 1;
    const double lambda = larger(mean * -expm1(1 - mean), 0.1);
    return {lambda,
            std::clamp(1 - positive / -expm1(-lambda), (1.1 - positive) / 10, 1 - positive / 2)};
  }

  static std::optional<Term> linked_mean(const Terms& row) { return row[0] + log1p(-row[1]); }

  static double plain_tail(double x, const Values& values, double, Tail tail) {
    return (1 - values[1]) * poisson_tail(x, values[0], tail) +
           ((x >= 0) == (tail == Tail::lower) ? values[1] : 0);
  }

  static double draw(const Values& values, double) {
    return draw_uniform() < values[1] ? 0 : draw_poisson(values[0]);
  }
};

}  // namespace fisherlik
