// The law of scale * exp(Z / shape), from the law of Z.
#pragma once

#include "family/definition.h"
#include "math/standard_laws.h"

namespace fisherlik {

inline Pilot logs_of(const Pilot& data, double origin) {
  return data.transformed([origin](double x) { return log_ratio(x, origin); });
}

template <class Standard>
struct LogLocationScaleFamily : Definition {
  static constexpr Peaks kPeaks = Peaks::one;
  static constexpr Support kSupport = Support::positive;
  static constexpr std::array kParameters{Parameter{"shape", Role::positive},
                                          Parameter{"scale", Role::scale}};
  static constexpr int kSpread = 0;
  static constexpr int kMain = 1;
  static constexpr bool kHasTails = true;
  static constexpr Build kBuild = Build::common;

  template <class T>
  struct Law {
    T log_shape;
    T shape;
    T log_scale;

    Law(const T* law, const Frame&) : log_shape(law[0]), shape(exp(law[0])), log_scale(law[1]) {}

    T reduced(const Plain<T>& y) const { return (y - log_scale) * shape; }

    T log_density(const Plain<T>& y) const { return Standard::log_density(reduced(y)) + log_shape; }
    T log_cdf(const Plain<T>& y) const { return Standard::log_cdf(reduced(y)); }
    T log_survival(const Plain<T>& y) const { return Standard::log_survival(reduced(y)); }

    Bulk bulk() const { return {log_scale.value, 1 / shape.value}; }
  };

  // From the start that the family of the logs makes.
  template <class OfLogs>
  static Values start_by(const Pilot& data, const Known& known) {
    const double median = data.quantile(0.5);
    const Values logs =
        OfLogs::start(logs_of(data, median), {1, {log_ratio(known[1], median), 1 / known[0]}});
    return {1 / logs[1], median * exp(logs[0])};
  }
};

}  // namespace fisherlik
