// Gamma distribution.
#pragma once

#include "family/definition.h"

namespace fisherlik {

struct Gamma : Definition {
  static constexpr const char* kName = "gamma";
  static constexpr const char* kTitle = "Gamma";
  static constexpr Peaks kPeaks = Peaks::one;
  static constexpr Support kSupport = Support::positive;
  static constexpr std::array kParameters{Parameter{"shape", Role::positive},
                                          Parameter{"rate", Role::rate, "mean"}};
  static constexpr int kSpread = 0;
  static constexpr std::array kCases{Case{"exp", 0, 1}};
  static constexpr int kMain = 1;
  using Reduction = MeanAndMeanLog;

  // Takes the logs of the shape and the mean: shape and rate are collinear when the spread is
  // small.
  template <class T>
  struct Law {
    T shape;
    T log_mean;
    T peak;

    Law(const T* law, const Frame&)
        : shape(exp(law[0])),
          log_mean(law[1]),
          peak(law[0] * 0.5 - kLogRootTwoPi - stirling_error(shape)) {}

    T log_density(const Plain<T>& y) const { return peak - shape * exp_remainder(y - log_mean); }
    T spread_cost(double spread) const { return shape * spread; }

    Bulk bulk() const { return {log_mean.value, 1 / sqrt(shape.value)}; }
  };

  static Terms to_law(const Terms& links, const Frame&) { return {links[0], links[0] - links[1]}; }
  static Terms to_links(const Terms& law, const Frame& frame) { return to_law(law, frame); }

  // Minka's approximations to the roots of the score equations.
  static Values estimate(const Summary& data, const Known& known) {
    const double mean = data.origin * exp(data.offset);
    const double s = data.spread;
    if (known.is_fixed(1)) {
      const double digamma = log(mean) + log(known[1]) - s;
      return {digamma > -2.22 ? exp(digamma) + 0.5 : -1 / (digamma + kEulerGamma), known[1]};
    }
    const double shape = known.value_or(0, (3 - s + sqrt((s - 3) * (s - 3) + 24 * s)) / (12 * s));
    return {shape, shape / mean};
  }

  // With the shape known, the rate times the total is Gamma(n shape).
  static std::optional<Interval> exact_interval(const ExactQuestion& question) {
    if (!question.known.is_fixed(0)) return std::nullopt;
    const double shape = question.summary.n * question.known[0];
    const double rate = estimate(question.summary, question.known)[1];
    return Interval{rate * (gamma_quantile(question.tail, shape, Tail::lower) / shape),
                    rate * (gamma_quantile(question.tail, shape, Tail::upper) / shape)};
  }

  static double plain_tail(double x, const Values& values, double, Tail tail) {
    return gamma_tail(x * values[1], values[0], tail);
  }

  static double draw(const Values& values, double) { return draw_gamma(values[0]) / values[1]; }
};

}  // namespace fisherlik
