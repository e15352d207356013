// Beta distribution.
#pragma once

#include "family/definition.h"

namespace fisherlik {

struct Beta : Definition {
  static constexpr const char* kName = "beta";
  static constexpr const char* kTitle = "Beta";
  static constexpr Peaks kPeaks = Peaks::one;
  static constexpr Support kSupport = Support::unit_interval;
  static constexpr std::array kParameters{Parameter{"shape1", Role::positive, "mean"},
                                          Parameter{"shape2", Role::positive, "precision"}};
  static constexpr int kSpread = 1;
  using Reduction = MeanLogsOfShares;

  // Takes the mean's place on the axis and the log of the precision, shape1 + shape2: the shapes
  // themselves are collinear when the spread is small.
  template <class T>
  struct Law {
    T centre;
    Coin<T> mean;
    T precision;
    T peak;

    Law(const T* law, const Frame& frame)
        : centre(law[0]),
          mean(law[0] + logit(frame.origin)),
          precision(exp(law[1])),
          peak((law[1] + mean.log_heads + mean.log_tails) * 0.5 - kLogRootTwoPi +
               stirling_error(precision) - stirling_error(precision * mean.heads) -
               stirling_error(precision * mean.tails)) {}

    T log_density(const Plain<T>& y) const {
      return peak - precision * mean.divergence(y - centre);
    }
    T spread_cost(double spread) const { return precision * spread; }

    Bulk bulk() const {
      return {centre.value, 1 / sqrt(precision.value * mean.heads.value * mean.tails.value)};
    }
  };

  static Terms to_law(const Terms& links, const Frame& frame) {
    const Term log_odds = links[0] - links[1];
    return {log_odds - logit(frame.origin), links[1] + softplus(log_odds)};
  }

  static Terms to_links(const Terms& law, const Frame& frame) {
    const Term log_odds = law[0] + logit(frame.origin);
    return {law[1] + log_sigmoid(log_odds), law[1] + log_sigmoid(-log_odds)};
  }

  // The score equations with digamma(a) replaced by log(a - 1/2).
  static Values estimate(const Summary& data, const Known& known) {
    const double log_odds = logit(data.origin) + data.offset;
    const auto given = [&](double other, double odds) {
      const double mean_log = softplus(-odds) + data.spread;
      return other / expm1(mean_log) + smaller(other, 1) / (mean_log + 2);
    };
    if (known.is_fixed(0)) return {known[0], given(known[0], -log_odds)};
    if (known.is_fixed(1)) return {given(known[1], log_odds), known[1]};
    const double precision = 0.5 / expm1(data.spread);
    return {0.5 + precision * sigmoid(log_odds), 0.5 + precision * sigmoid(-log_odds)};
  }

  static double plain_tail(double x, const Values& values, double, Tail tail) {
    return beta_tail(x, values[0], values[1], tail);
  }

  static double draw(const Values& values, double) {
    const double first = draw_gamma(values[0]);
    return first / (first + draw_gamma(values[1]));
  }
};

}  // namespace fisherlik
