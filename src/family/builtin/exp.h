// Exponential distribution.
#pragma once

#include "family/definition.h"

namespace fisherlik {

struct Exponential : Definition {
  static constexpr const char* kName = "exp";
  static constexpr const char* kTitle = "Exponential";
  static constexpr Peaks kPeaks = Peaks::concave;
  static constexpr Support kSupport = Support::nonnegative;
  static constexpr std::array kParameters{Parameter{"rate", Role::rate, "mean"}};
  static constexpr double kMainSign = -1;
  using Reduction = Moments<Axis::linear>;
  static constexpr bool kClosedForm = true;
  static constexpr bool kHasTails = true;

  template <class T>
  struct Law {
    T log_rate;
    T rate;

    Law(const T* law, const Frame&) : log_rate(law[0]), rate(exp(law[0])) {}

    T log_density(const Plain<T>& y) const { return log_rate - rate * y; }
    T log_cdf(const Plain<T>& y) const { return log_some_event(log_rate + log(y)); }
    T log_survival(const Plain<T>& y) const { return -rate * y; }
    T spread_cost(double) const { return {}; }

    Bulk bulk() const { return {0, 1 / rate.value, 0}; }
  };

  static Values estimate(const Summary& data, const Known&) {
    return {1 / (data.origin + data.offset)};
  }

  // The rate times the total is Gamma(n).
  static std::optional<Interval> exact_interval(const ExactQuestion& question) {
    const double n = question.summary.n;
    const double rate = estimate(question.summary, question.known)[0];
    return Interval{rate * (gamma_quantile(question.tail, n, Tail::lower) / n),
                    rate * (gamma_quantile(question.tail, n, Tail::upper) / n)};
  }

  static double draw(const Values& values, double) { return draw_exponential() / values[0]; }
};

}  // namespace fisherlik
