// Pareto distribution of the second kind, or Lomax: 1 - F = (1 + x / scale)^-shape.
#pragma once

#include "family/definition.h"

namespace fisherlik {

struct Pareto : Definition {
  static constexpr const char* kName = "pareto";
  static constexpr const char* kTitle = "Pareto";
  static constexpr Support kSupport = Support::nonnegative;
  static constexpr std::array kParameters{Parameter{"shape", Role::positive},
                                          Parameter{"scale", Role::scale}};
  static constexpr int kMain = 1;
  static constexpr bool kHasTails = true;
  static constexpr Build kBuild = Build::common;
  static constexpr int kLadderOn = 0;
  static constexpr std::array kLadder{-3.5, -2.0, -1.0, 0.0, 1.0, 2.5, 5.0, 8.0, 12.0};
  static constexpr LadderEnds kLadderEnds{nullptr, "the exp family"};

  template <class T>
  struct Law {
    T log_shape;
    T shape;
    T log_scale;
    T inverse_scale;

    Law(const T* law, const Frame&)
        : log_shape(law[0]), shape(exp(law[0])), log_scale(law[1]), inverse_scale(exp(-law[1])) {}

    T log_density(const Plain<T>& y) const {
      return log_shape - log_scale - (shape + 1.0) * log1p(inverse_scale * y);
    }
    T log_survival(const Plain<T>& y) const { return -shape * log1p(inverse_scale * y); }
    T log_cdf(const Plain<T>& y) const { return log_some_event(log(-log_survival(y))); }

    Bulk bulk() const { return {0, 1 / (inverse_scale.value * (1 + shape.value)), 0}; }
  };

  static Values start(const Pilot& data, const Known& known) {
    if (known.is_fixed(1))
      return {1 / data.mean_of([&](double x) { return log1p(x / known[1]); }), known[1]};
    const double shape = known.value_or(0, 1);
    const double median = data.quantile(0.5) > 0 ? data.quantile(0.5) : data.mean();
    return {shape, shape > 10 ? shape * data.mean() : median / expm1(kLogTwo / shape)};
  }

  static std::optional<Term> linked_mean(const Terms& row) {
    return row[0].value > 0 ? row[1] - log(expm1(row[0])) : Term(kInfinity);
  }

  static double draw(const Values& values, double) {
    return values[1] * expm1(draw_exponential() / values[0]);
  }
};

}  // namespace fisherlik
