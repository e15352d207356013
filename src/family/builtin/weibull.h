// Weibull distribution: minus its log is Gumbel.
#pragma once

#include "family/builtin/gumbel.h"

namespace fisherlik {

struct Weibull : Definition {
  static constexpr const char* kName = "weibull";
  static constexpr const char* kTitle = "Weibull";
  static constexpr Peaks kPeaks = Peaks::one;
  static constexpr Support kSupport = Support::positive;
  static constexpr std::array kParameters{Parameter{"shape", Role::positive},
                                          Parameter{"scale", Role::scale}};
  static constexpr int kSpread = 0;
  static constexpr std::array kCases{Case{"exp", 0, 1}};
  static constexpr int kMain = 1;
  static constexpr bool kHasTails = true;

  template <class T>
  struct Law {
    T log_shape;
    T shape;
    T log_scale;

    Law(const T* law, const Frame&) : log_shape(law[0]), shape(exp(law[0])), log_scale(law[1]) {}

    T reduced(const Plain<T>& y) const { return (log_scale - y) * shape; }

    T log_density(const Plain<T>& y) const {
      return StandardGumbel::log_density(reduced(y)) + log_shape;
    }
    T log_cdf(const Plain<T>& y) const { return StandardGumbel::log_survival(reduced(y)); }
    T log_survival(const Plain<T>& y) const { return StandardGumbel::log_cdf(reduced(y)); }

    Bulk bulk() const { return {log_scale.value, 1 / shape.value}; }
  };

  static Values start(const Pilot& data, const Known& known) {
    const double median = data.quantile(0.5);
    const auto mirror = [median](double x) { return -log_ratio(x, median); };
    const Values gumbel =
        Gumbel::start(data.transformed(mirror), {1, {mirror(known[1]), 1 / known[0]}});
    return {1 / gumbel[1], median * exp(-gumbel[0])};
  }

  static std::optional<Term> linked_mean(const Terms& row) {
    return row[1] + log_gamma(1.0 + exp(-row[0]));
  }

  static double draw(const Values& values, double) {
    return values[1] * std::pow(draw_exponential(), 1 / values[0]);
  }
};

}  // namespace fisherlik
