// Geometric distribution: the failures before the first success.
#pragma once

#include "family/definition.h"

namespace fisherlik {

struct Geometric : Definition {
  static constexpr const char* kName = "geom";
  static constexpr const char* kTitle = "Geometric";
  static constexpr Peaks kPeaks = Peaks::concave;
  static constexpr Support kSupport = Support::counts;
  static constexpr std::array kParameters{Parameter{"prob", Role::probability}};
  using Reduction = CountTotal;
  static constexpr bool kClosedForm = true;
  static constexpr bool kHasTails = true;

  template <class T>
  struct Law {
    T log_success;
    T log_failure;

    Law(const T* law, const Frame&)
        : log_success(log_sigmoid(law[0])), log_failure(log_sigmoid(-law[0])) {}

    T log_density(const Plain<T>& failures) const { return log_success + log_failure * failures; }
    T log_cdf(const Plain<T>& failures) const {
      return log_some_event(log(-log_survival(failures)));
    }
    T log_survival(const Plain<T>& failures) const { return log_failure * (failures + 1.0); }

    Bulk bulk() const { return {0, exp(-log_success.value), 0}; }
  };

  static Values estimate(const Summary& data, const Known&) {
    return {data.n / (data.n + data.total)};
  }

  // The total is negative binomial, whose tails are those of a Beta.
  static std::optional<Interval> exact_interval(const ExactQuestion& question) {
    const Summary& data = question.summary;
    return Interval{beta_quantile(question.tail, data.n, data.total + 1, Tail::lower),
                    beta_quantile(question.tail, data.n, data.total, Tail::upper)};
  }

  static std::optional<Term> linked_mean(const Terms& row) { return -row[0]; }

  static double draw(const Values& values, double) {
    return std::floor(draw_exponential() / -log1p(-values[0]));
  }
};

}  // namespace fisherlik
