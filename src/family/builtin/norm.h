// Normal distribution.
#pragma once

#include "family/location_scale.h"

namespace fisherlik {

struct Normal : Definition {
  static constexpr const char* kName = "norm";
  static constexpr const char* kTitle = "Normal";
  static constexpr Peaks kPeaks = Peaks::one;
  static constexpr Support kSupport = Support::real;
  static constexpr std::array kParameters{Parameter{"mean", Role::location},
                                          Parameter{"sd", Role::scale}};
  static constexpr int kSpread = 1;
  using Reduction = Moments<Axis::linear>;
  static constexpr bool kClosedForm = true;
  static constexpr bool kQuadraticInMain = true;
  static constexpr bool kHasTails = true;

  template <class T>
  struct Law : LocationScale<StandardNormal, T> {
    Law(const T* law, const Frame& frame) : LocationScale<StandardNormal, T>(law, frame) {}

    T spread_cost(double deviation) const {
      const T ratio = this->inverse_scale * deviation;
      return ratio * ratio * 0.5;
    }
  };

  static Values estimate(const Summary& data, const Known& known) {
    const double miss = known.is_fixed(0) ? (data.origin - known[0]) + data.offset : 0;
    return {data.origin + data.offset, std::hypot(data.spread, miss)};
  }

  // From the t and chi-squared pivots.
  static std::optional<Interval> exact_interval(const ExactQuestion& question) {
    const Known& known = question.known;
    const Values best = estimate(question.summary, known);
    const double n = question.summary.n;
    const double df = known.is_fixed(0) ? n : n - 1;
    if (df <= 0 && !known.is_fixed(1)) return std::nullopt;
    if (question.parameter == 0) {
      const double margin =
          known.is_fixed(1) ? normal_quantile(question.tail, Tail::upper) * known[1] / sqrt(n)
                            : student_quantile(question.tail, df, Tail::upper) * best[1] / sqrt(df);
      return Interval{best[0] - margin, best[0] + margin};
    }
    return Interval{best[1] * sqrt(n / 2 / gamma_quantile(question.tail, df / 2, Tail::upper)),
                    best[1] * sqrt(n / 2 / gamma_quantile(question.tail, df / 2, Tail::lower))};
  }

  static double draw(const Values& values, double) { return values[0] + values[1] * draw_normal(); }
};

}  // namespace fisherlik
