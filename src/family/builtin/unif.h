// Uniform distribution. Its support depends on its parameters, so it is not regular.
#pragma once

#include "family/definition.h"

namespace fisherlik {

struct Uniform : Definition {
  static constexpr const char* kName = "unif";
  static constexpr const char* kTitle = "Uniform";
  static constexpr Peaks kPeaks = Peaks::one;
  static constexpr Support kSupport = Support::real;
  static constexpr std::array kParameters{Parameter{"min", Role::lower_end},
                                          Parameter{"max", Role::upper_end}};
  static constexpr int kSpread = 1;
  static constexpr bool kHasRegression = false;
  using Reduction = Extremes;
  static constexpr bool kClosedForm = true;
  static constexpr bool kHasTails = true;

  template <class T>
  struct Law {
    T min;
    T max;
    T log_height;

    Law(const T* law, const Frame&) : min(law[0]), max(law[1]), log_height(-log(law[1] - law[0])) {}

    T log_density(const Plain<T>& y) const {
      return select(y >= min.value && y <= max.value, log_height, T(-kInfinity));
    }

    T log_share(const T& length) const {
      const T inside = select(length.value > 0.0, log(length) + log_height, T(-kInfinity));
      return select(inside.value < 0.0, inside, T());
    }

    T log_cdf(const Plain<T>& y) const { return log_share(y - min); }
    T log_survival(const Plain<T>& y) const { return log_share(max - y); }

    Bulk bulk() const {
      return {(min.value + max.value) / 2, max.value - min.value, min.value, max.value};
    }
  };

  static Values estimate(const Summary& data, const Known&) { return {data.min, data.max}; }

  // The overshoot, over the estimated width, exceeds t with probability (1 + t)^-k, where k is n
  // less the number of other ends estimated. The shortest interval puts both tails on that side.
  static std::optional<Interval> exact_interval(const ExactQuestion& question) {
    const Known& known = question.known;
    const double min = known.value_or(0, question.summary.min);
    const double max = known.value_or(1, question.summary.max);
    const double k = question.summary.n - (known.is_fixed(1 - question.parameter) ? 0 : 1);
    if (k <= 0) return std::nullopt;
    const double overshoot = (max / 2 - min / 2) * expm1(-log(2 * question.tail) / k) * 2;
    return question.parameter == 0 ? Interval{min - overshoot, min}
                                   : Interval{max, max + overshoot};
  }

  static double draw(const Values& values, double) {
    return values[0] + (values[1] - values[0]) * draw_uniform();
  }
};

}  // namespace fisherlik
