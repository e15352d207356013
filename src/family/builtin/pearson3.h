// Pearson type III distribution: a gamma of any mean, spread and skewness. At 0 it is the Normal.
#pragma once

#include "family/builtin/gengamma.h"

namespace fisherlik {

struct Pearson3 : Definition {
  static constexpr const char* kName = "pearson3";
  static constexpr const char* kTitle = "Pearson III";
  static constexpr Support kSupport = Support::real;
  static constexpr std::array kParameters{Parameter{"mean", Role::location},
                                          Parameter{"sd", Role::scale},
                                          Parameter{"skew", Role::skew}};
  static constexpr int kSpread = 1;
  static constexpr std::array kCases{Case{"norm", 2, 0}};
  static constexpr bool kHasTails = true;
  static constexpr Build kBuild = Build::densities;
  static constexpr bool kLawCanMove = true;
  static constexpr int kLadderOn = 2;
  static constexpr std::array kLadder{-1.999, -1.9, -1.7, -1.4, -1.0, -0.5, 0.0,
                                      0.5,    1.0,  1.4,  1.7,  1.9,  1.999};

  template <class T>
  struct Law : Reduced<T> {
    T q;  // half the skewness
    T peak;

    Law(const T* law, const Frame& frame)
        : Reduced<T>(law, frame),
          q(law[2] * 0.5),
          peak(-law[1] - kLogRootTwoPi - stirling_error_at_inverse(q * q)) {}

    T log_density(const Plain<T>& y) const {
      const T z = this->reduced(y);
      return peak - z * z * log_remainder_ratio(q * z) - log1p(q * z);
    }

    T log_tail(double y, double side) const {
      const T z = this->reduced(y);
      if (!(q.value * z.value > -1)) return T(z.value * side > 0 ? -kInfinity : 0);
      return log_gamma_survival(ScaledLog<T>(q)(z) * side, q * side);
    }
    T log_cdf(double y) const { return log_tail(y, -1); }
    T log_survival(double y) const { return log_tail(y, 1); }

    Bulk bulk() const {
      const double sd = 1 / this->inverse_scale.value;
      Bulk bulk{this->location.value - sd * q.value / (1 + q.value * q.value), sd};
      if (q.value != 0)
        (q.value > 0 ? bulk.lowest : bulk.highest) = this->location.value - sd / q.value;
      return bulk;
    }
  };

  // The moments, with room for the observation nearest the end of the support.
  static Values start(const Pilot& data, const Known& known) {
    const double q = known.value_or(2, 0) / 2;
    const double edge = q > 0 ? data.min() : data.max();
    const double room = 1 + 1 / static_cast<double>(data.rows().size());
    double mean = known.value_or(0, data.mean());
    const double sd = known.value_or(
        1, larger(std::hypot(data.deviation(), mean - data.mean()), room * q * (mean - edge)));
    if (room * q * (mean - edge) > sd) mean = edge + sd / (room * q);
    return {mean, sd, 2 * q};
  }

  static double draw(const Values& values, double) {
    const double q = values[2] / 2;
    return values[0] + values[1] * scaled_expm1(q, GeneralisedGamma::draw_standard(q));
  }
};

}  // namespace fisherlik
