// Generalised gamma distribution, in Prentice's form. At Q = 0 it is the log-normal.
#pragma once

#include "family/location_scale.h"
#include "family/log_location_scale.h"
#include "math/gamma_tail.h"

namespace fisherlik {

struct GeneralisedGamma : Definition {
  static constexpr const char* kName = "gengamma";
  static constexpr const char* kTitle = "Generalised gamma";
  static constexpr Support kSupport = Support::positive;
  static constexpr std::array kParameters{Parameter{"mu", Role::location},
                                          Parameter{"sigma", Role::positive},
                                          Parameter{"Q", Role::real}};
  static constexpr int kSpread = 1;
  static constexpr std::array kCases{Case{"lnorm", 2, 0}, Case{"weibull", 2, 1},
                                     Case{"invweibull", 2, -1}, Case{"gamma", 2, kNaN},
                                     Case{"invgamma", 2, kNaN}};
  static constexpr bool kHasTails = true;
  static constexpr Build kBuild = Build::densities;
  static constexpr int kLadderOn = 2;
  static constexpr std::array kLadder{-300.0, -60.0, -20.0, -8.0, -4.0, -2.0, -1.0, 0.0,
                                      1.0,    2.0,   4.0,   8.0,  20.0, 60.0, 300.0};
  static constexpr LadderEnds kLadderEnds{"a power law that starts at the least value",
                                          "a power law that ends at the greatest value"};

  template <class T>
  struct Law : Reduced<T> {
    T q;
    T peak;

    Law(const T* law, const Frame& frame)
        : Reduced<T>(law, frame),
          q(law[2]),
          peak(-law[1] - kLogRootTwoPi - stirling_error_at_inverse(q * q)) {}

    T log_density(const Plain<T>& y) const {
      const T w = this->reduced(y);
      return peak - w * w * exp_remainder_ratio(q * w);
    }
    T log_cdf(double y) const { return log_gamma_survival(-this->reduced(y), -q); }
    T log_survival(double y) const { return log_gamma_survival(this->reduced(y), q); }
  };

  // The best mu for a given sigma has a closed form, at which no term can overflow.
  static Values start(const Pilot& data, const Known& known) {
    const double q = known.value_or(2, 0);
    const double median = data.quantile(0.5);
    const Pilot logs = logs_of(data, median);
    const double edge = q > 0 ? logs.max() : logs.min();
    double sigma = known.value_or(1, logs.deviation() / sqrt(1 + 0.8 * q * q));
    if (known.is_fixed(0)) {
      const double mu = known[0] - log(median);
      sigma = larger(std::hypot(sigma, logs.mean() - mu), q * (edge - mu) / 3);
    }
    const double mean = logs.mean_of([&](double y) { return exp(q * (y - edge) / sigma); });
    return {log(median) + (abs(q) < 1e-3 ? logs.mean() : edge + sigma / q * log(mean)), sigma, q};
  }

  static std::optional<Term> linked_mean(const Terms& row) {
    const Term sigma = exp(row[1]);
    const Term s = sigma * row[2];
    if (s.value <= -1) return Term(kInfinity);
    const Term square = row[2] * row[2];
    return row[0] + sigma * sigma * (1.0 - (1.0 + s) * log_remainder_ratio(s)) - log1p(s) * 0.5 +
           stirling_error_at_inverse(square / (1.0 + s)) - stirling_error_at_inverse(square);
  }

  // Of W. A gamma of small shape underflows, so its log comes from one of larger shape.
  static double draw_standard(double q) {
    if (abs(q) < 1e-7) return draw_normal();
    const double shape = 1 / (q * q);
    return log(draw_gamma(shape + 1) / shape) / q - q * draw_exponential();
  }

  static double draw(const Values& values, double) {
    return exp(values[0] + values[1] * draw_standard(values[2]));
  }
};

}  // namespace fisherlik
