// Generalised Pareto distribution: log(1 + shape x / scale) / shape is exponential.
#pragma once

#include "family/definition.h"

namespace fisherlik {

struct GeneralisedPareto : Definition {
  static constexpr const char* kName = "gpd";
  static constexpr const char* kTitle = "Generalised Pareto";
  static constexpr Support kSupport = Support::nonnegative;
  static constexpr std::array kParameters{Parameter{"scale", Role::scale},
                                          Parameter{"shape", Role::tail_index}};
  static constexpr std::array kCases{Case{"exp", 1, 0}};
  static constexpr bool kHasTails = true;
  static constexpr int kLadderOn = 1;
  static constexpr std::array kLadder = kTailIndexLadder;

  template <class T>
  struct Law {
    T log_scale;
    T inverse_scale;
    T shape;
    ScaledLog<T> scaled_log;

    Law(const T* law, const Frame&)
        : log_scale(law[0]), inverse_scale(exp(-law[0])), shape(law[1]), scaled_log(law[1]) {}

    T hazard(const Plain<T>& y) const { return scaled_log(inverse_scale * y); }
    auto inside(const Plain<T>& y) const { return shape.value * (inverse_scale.value * y) > -1.0; }

    T log_density(const Plain<T>& y) const { return -log_scale - (shape + 1.0) * hazard(y); }

    T log_cdf(const Plain<T>& y) const {
      return branch(
          inside(y), [&] { return log_some_event(log(hazard(y))); }, [] { return T(); });
    }

    T log_survival(const Plain<T>& y) const {
      return branch(
          inside(y), [&] { return -hazard(y); }, [] { return T(-kInfinity); });
    }

    Bulk bulk() const {
      const double scale = 1 / inverse_scale.value;
      return {0, scale, 0, shape.value < 0 ? -scale / shape.value : kInfinity};
    }
  };

  // Matches the median, unless that leaves the largest value outside the support.
  static Values start(const Pilot& data, const Known& known) {
    const double shape = known.value_or(1, 0);
    if (shape == 0) return {data.mean(), 0};
    const double median = data.quantile(0.5) > 0 ? data.quantile(0.5) : data.mean();
    const double by_median = median / scaled_expm1(shape, kLogTwo);
    const double by_max =
        data.max() / scaled_expm1(shape, log(2 + static_cast<double>(data.rows().size())));
    return {shape < 0 ? larger(by_median, by_max) : by_median, shape};
  }

  static std::optional<Term> linked_mean(const Terms& row) {
    return row[1].value < 1 ? row[0] - log1p(-row[1]) : Term(kInfinity);
  }

  static double draw(const Values& values, double) {
    return values[0] * scaled_expm1(values[1], draw_exponential());
  }
};

}  // namespace fisherlik
