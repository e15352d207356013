// Burr type XII distribution: 1 - F = (1 + (x / scale)^shape2)^-shape1.
#pragma once

#include "family/log_location_scale.h"

namespace fisherlik {

struct Burr : Definition {
  static constexpr const char* kName = "burr";
  static constexpr const char* kTitle = "Burr";
  static constexpr Support kSupport = Support::positive;
  static constexpr std::array kParameters{Parameter{"shape1", Role::positive},
                                          Parameter{"shape2", Role::positive},
                                          Parameter{"scale", Role::scale}};
  static constexpr int kMain = 2;
  static constexpr int kSpread = 1;
  static constexpr std::array kCases{Case{"llogis", 0, 1}, Case{"pareto", 1, 1}};
  static constexpr bool kHasTails = true;
  static constexpr Build kBuild = Build::densities;
  static constexpr int kLadderOn = 0;
  static constexpr std::array kLadder{-11.0, -8.0, -5.5, -3.5, -2.0, -1.0,
                                      0.0,   1.0,  2.5,  5.0,  8.0,  12.0};
  static constexpr LadderEnds kLadderEnds{"a power law that starts at the least value",
                                          "the weibull family"};

  template <class T>
  struct Law {
    T log_shapes;
    T log_shape1;
    T shape1;
    T shape2;
    T log_scale;

    Law(const T* law, const Frame&)
        : log_shapes(law[0] + law[1]),
          log_shape1(law[0]),
          shape1(exp(law[0])),
          shape2(exp(law[1])),
          log_scale(law[2]) {}

    T reduced(const Plain<T>& y) const { return (y - log_scale) * shape2; }

    T log_density(const Plain<T>& y) const {
      return log_shapes + log_sigmoid(reduced(y)) + log_survival(y);
    }
    T log_survival(const Plain<T>& y) const { return -shape1 * softplus(reduced(y)); }
    T log_cdf(double y) const {
      const T z = reduced(y);
      return log_some_event(log_shape1 + (z.value < -40 ? z : log(softplus(z))));
    }

    Bulk bulk() const {
      return {log_scale.value - log_shape1.value / shape2.value,
              (1 + 1 / shape1.value) / (2 * shape2.value)};
    }
  };

  // Of shape2 * log(x / scale).
  static double standard_quantile(double probability, double shape1) {
    const double hazard = -log1p(-probability) / shape1;
    return hazard + log(-expm1(-hazard));
  }

  // Matches the median and a lower value: for a small shape1, the least.
  static Values start(const Pilot& data, const Known& known) {
    const double shape1 = known.value_or(0, 1);
    const double median = data.quantile(0.5);
    const Pilot logs = logs_of(data, median);
    const double middle = standard_quantile(0.5, shape1);
    double shape2 = (standard_quantile(0.75, shape1) - standard_quantile(0.25, shape1)) /
                    (2 * logs.half_spread());
    const double share = 1 / (2 + static_cast<double>(data.rows().size()));
    if (shape1 < 0.3)
      shape2 = smaller(shape2, (middle - standard_quantile(share, shape1)) / -logs.min());
    if (shape1 > 3)
      shape2 = smaller(shape2, (standard_quantile(1 - share, shape1) - middle) / logs.max());
    shape2 = known.value_or(1, shape2);
    return {shape1, shape2, median * exp(-middle / shape2)};
  }

  static std::optional<Term> linked_mean(const Terms& row) {
    const Term shape1 = exp(row[0]);
    const Term spread = exp(-row[1]);
    if (spread.value >= shape1.value) return Term(kInfinity);
    return row[2] + log_gamma(1.0 + spread) + log_gamma(shape1 - spread) - log_gamma(shape1);
  }

  static double draw(const Values& values, double) {
    return values[2] * exp(standard_quantile(draw_uniform(), values[0]) / values[1]);
  }
};

}  // namespace fisherlik
