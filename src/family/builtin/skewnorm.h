// Azzalini's skew-normal distribution: 2 dnorm(z) pnorm(alpha z), with z = (x - xi) / omega.
#pragma once

#include "family/location_scale.h"
#include "math/standard_laws.h"

namespace fisherlik {

struct SkewNormal : Definition {
  static constexpr const char* kName = "skewnorm";
  static constexpr const char* kTitle = "Skew-normal";
  static constexpr Support kSupport = Support::real;
  static constexpr std::array kParameters{Parameter{"xi", Role::location},
                                          Parameter{"omega", Role::scale},
                                          Parameter{"alpha", Role::real}};
  static constexpr int kSpread = 1;
  static constexpr std::array kCases{Case{"norm", 2, 0}};
  static constexpr Build kBuild = Build::densities;
  static constexpr int kLadderOn = 2;
  // At 0 the profile is stationary whatever the data, so no rung or midpoint is there.
  static constexpr std::array kLadder{-1e5, -3e3, -200.0, -40.0, -12.0, -5.0,  -2.0, -0.7,
                                      0.9,  2.0,  5.0,    12.0,  40.0,  200.0, 3e3,  1e5};
  static constexpr bool kSingularAtZero = true;
  static constexpr double kFirstRung = 0.9;
  static constexpr LadderEnds kLadderEnds{"a half-normal that ends at the greatest value",
                                          "a half-normal that starts at the least value"};

  template <class T>
  struct Law : Reduced<T> {
    T alpha;

    Law(const T* law, const Frame& frame) : Reduced<T>(law, frame), alpha(law[2]) {}

    T log_density(const Plain<T>& y) const {
      const T z = this->reduced(y);
      return StandardNormal::log_density(z) + StandardNormal::log_cdf(alpha * z) - this->log_scale +
             kLogTwo;
    }

    // Near the mode.
    Bulk bulk() const {
      const double omega = 1 / this->inverse_scale.value;
      return {this->location.value + omega * alpha.value / (1 + std::pow(abs(alpha.value), 1.7)),
              omega};
    }
  };

  static Values start(const Pilot& data, const Known& known) {
    const double centre = data.mean();
    const double spread = data.deviation();
    const double skew = data.mean_of([&](double x) { return std::pow((x - centre) / spread, 3); });
    const double alpha =
        known.value_or(2, std::copysign(smaller(2.5 * std::cbrt(abs(skew)), 4) + 0.1, skew));
    const double shift = sqrt(2 / kPi) * alpha / std::hypot(1, alpha);
    double xi = centre - shift * known.value_or(1, spread / sqrt(1 - shift * shift));
    const double edge = alpha > 0 ? data.min() : data.max();
    if (alpha * (xi - edge) > 2 * spread) xi = edge + spread / alpha;
    xi = known.value_or(0, xi);
    return {xi, std::hypot(spread, centre - xi), alpha};
  }

  static std::optional<Term> linked_mean(const Terms& row) {
    return row[0] + exp(row[1] - log1p(row[2] * row[2]) * 0.5) * row[2] * sqrt(2 / kPi);
  }

  static double draw(const Values& values, double) {
    const double half = abs(draw_normal());
    return values[0] + values[1] * (values[2] * half + draw_normal()) / std::hypot(1, values[2]);
  }
};

}  // namespace fisherlik
