// Gompertz distribution: the hazard is rate * exp(shape * x). Below 0, some lives never end.
#pragma once

#include "family/definition.h"

namespace fisherlik {

struct Gompertz : Definition {
  static constexpr const char* kName = "gompertz";
  static constexpr const char* kTitle = "Gompertz";
  static constexpr Peaks kPeaks = Peaks::one;
  static constexpr Support kSupport = Support::nonnegative;
  static constexpr std::array kParameters{Parameter{"shape", Role::signed_rate},
                                          Parameter{"rate", Role::rate}};
  static constexpr int kMain = 1;
  static constexpr double kMainSign = -1;
  static constexpr bool kMainMoves = false;
  static constexpr bool kMainIsParameter = true;
  static constexpr bool kMeanByIntegral = true;
  static constexpr int kSpread = 0;
  static constexpr std::array kCases{Case{"exp", 0, 0}};
  static constexpr bool kHasTails = true;
  static constexpr Build kBuild = Build::common;

  template <class T>
  struct Law {
    T shape;
    T log_rate;

    Law(const T* law, const Frame&) : shape(law[0]), log_rate(law[1]) {}

    // The log of the cumulative hazard over y. A steep hazard's rate may underflow by itself.
    T log_mean_hazard(const Plain<T>& y) const {
      return log_rate + through(shape * y, [](const auto& u) {
               const auto size = select(u.value < 0.0, -u, u);
               return branch(
                   size.value < 0.35, [&] { return log1p(u * polynomial(u, kExpRemainder)); },
                   [&] { return (u + size) * 0.5 + log1p(-exp(-size)) - log(size); });
             });
    }

    T log_density(const Plain<T>& y) const { return log_rate + shape * y + log_survival(y); }
    T log_survival(const Plain<T>& y) const { return -exp(log_mean_hazard(y)) * y; }
    T log_cdf(double y) const { return log_some_event(log_mean_hazard(y) + log(y)); }

    Bulk bulk() const {
      const double rate = exp(log_rate.value);
      const double mode =
          shape.value > rate ? (log(shape.value) - log_rate.value) / shape.value : 0;
      return {mode, 1 / larger(rate, abs(shape.value)), 0};
    }
  };

  // The best rate for a given shape has a closed form.
  static Values start(const Pilot& data, const Known& known) {
    const double shape = known.value_or(0, 0);
    return {shape, 1 / data.mean_of([shape](double x) { return scaled_expm1(shape, x); })};
  }

  static double draw(const Values& values, double) {
    const double time = draw_exponential() / values[1];
    if (values[0] * time <= -1) return kInfinity;
    return values[0] == 0 ? time : log1p(values[0] * time) / values[0];
  }
};

}  // namespace fisherlik
