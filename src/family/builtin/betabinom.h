// Beta-binomial distribution, by its mean probability. At 1 / precision = 0 it is the binomial.
#pragma once

#include "family/builtin/nbinom.h"

namespace fisherlik {

struct BetaBinomial : Definition {
  static constexpr const char* kName = "betabinom";
  static constexpr const char* kTitle = "Beta-binomial";
  static constexpr Peaks kPeaks = Peaks::one;
  static constexpr Support kSupport = Support::successes;
  static constexpr std::array kParameters{Parameter{"prob", Role::probability},
                                          Parameter{"precision", Role::reciprocal}};
  static constexpr std::array kCases{Case{"binom", 1, kInfinity}};
  static constexpr Build kBuild = Build::none;

  // Two negative binomial counts, given their total.
  template <class T>
  struct Law {
    using Count = NegativeBinomial::Law<T>;

    double trials;
    Count successes;
    Count failures;
    T log_total;

    Law(const T* law, const Frame& frame)
        : trials(frame.trials),
          successes(count_of(log_sigmoid(law[0]), law[1])),
          failures(count_of(log_sigmoid(-law[0]), law[1])),
          log_total(count_of(T(), law[1]).log_density(trials)) {}

    Count count_of(const T& log_share, const T& dispersion) const {
      return {std::array{dispersion * exp(-log_share), log_share + log(larger(trials, 1))}.data(),
              {}};
    }

    T log_density(double y) const {
      return successes.log_density(y) + failures.log_density(trials - y) - log_total;
    }

    Bulk bulk() const {
      const double mean = smaller(successes.mean.value, trials);
      const double share = mean / larger(trials, 1);
      const double dispersion = successes.dispersion.value * share;
      return {mean, 1 + sqrt(mean * (1 - share) * (1 + trials * dispersion) / (1 + dispersion)), 0,
              trials};
    }
  };

  static Values start(const Pilot& data, const Known& known) {
    const double prob = known.value_or(0, data.mean() / known.trials);
    const double variance =
        data.mean_of([&](double x) { return std::pow(x - prob * known.trials, 2); });
    const double correlation =
        (variance / (known.trials * prob * (1 - prob)) - 1) / (known.trials - 1);
    return {prob, correlation > 0 ? 1 / smaller(correlation, 0.9) - 1 : kInfinity};
  }

  static double draw(const Values& values, double trials) {
    if (values[1] == kInfinity) return draw_binomial(trials, values[0]);
    // Gammas of small shape underflow, so their logs come from larger ones.
    const auto log_draw = [](double shape) {
      return log(draw_gamma(shape + 1)) - draw_exponential() / shape;
    };
    const double first = log_draw(values[0] * values[1]);
    return draw_binomial(trials, sigmoid(first - log_draw((1 - values[0]) * values[1])));
  }
};

}  // namespace fisherlik
