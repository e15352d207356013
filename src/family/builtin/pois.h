// Poisson distribution.
#pragma once

#include "family/definition.h"

namespace fisherlik {

struct Poisson : Definition {
  static constexpr const char* kName = "pois";
  static constexpr const char* kTitle = "Poisson";
  static constexpr Peaks kPeaks = Peaks::concave;
  static constexpr Support kSupport = Support::counts;
  static constexpr std::array kParameters{Parameter{"lambda", Role::positive}};
  using Reduction = CountTotal;
  static constexpr bool kClosedForm = true;

  template <class T>
  struct Law {
    T log_mean;
    T mean;

    Law(const T* law, const Frame&) : log_mean(law[0]), mean(exp(law[0])) {}

    T log_density(const Plain<T>& count) const {
      return log_poisson_peak(count) - poisson_drop(count, mean, log_mean);
    }

    Bulk bulk() const { return {mean.value, 1 + sqrt(mean.value), 0}; }
  };

  static Values estimate(const Summary& data, const Known&) { return {data.total / data.n}; }

  // Garwood's.
  static std::optional<Interval> exact_interval(const ExactQuestion& question) {
    const Summary& data = question.summary;
    return Interval{gamma_quantile(question.tail, data.total, Tail::lower) / data.n,
                    gamma_quantile(question.tail, data.total + 1, Tail::upper) / data.n};
  }

  static double plain_tail(double x, const Values& values, double, Tail tail) {
    return poisson_tail(x, values[0], tail);
  }

  static double draw(const Values& values, double) { return draw_poisson(values[0]); }
};

}  // namespace fisherlik
