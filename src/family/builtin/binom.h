// Binomial distribution: the successes in a known number of trials.
#pragma once

#include "family/definition.h"

namespace fisherlik {

struct Binomial : Definition {
  static constexpr const char* kName = "binom";
  static constexpr const char* kTitle = "Binomial";
  static constexpr Peaks kPeaks = Peaks::concave;
  static constexpr Support kSupport = Support::successes;
  static constexpr std::array kParameters{Parameter{"prob", Role::probability}};
  using Reduction = CountTotal;
  static constexpr bool kClosedForm = true;

  template <class T>
  struct Law {
    Coin<T> coin;
    Plain<T> trials;

    Law(const T* law, const Frame& frame) : coin(law[0]), trials(frame.trials) {}

    // Two Poisson counts, given their total. In this form huge counts keep their digits.
    T log_density(const Plain<T>& successes) const {
      const Plain<T> failures = trials - successes;
      const auto mixed = [&] {
        const Plain<T> peak =
            log_poisson_peak(successes) + log_poisson_peak(failures) - log_poisson_peak(trials);
        return peak - poisson_drop(successes, coin.heads * trials, coin.log_heads + log(trials)) -
               poisson_drop(failures, coin.tails * trials, coin.log_tails + log(trials));
      };
      return branch(successes * failures > 0.0, mixed,
                    [&] { return coin.log_heads * successes + coin.log_tails * failures; });
    }

    Bulk bulk() const {
      const double mean = trials * coin.heads.value;
      return {mean, 1 + sqrt(mean * coin.tails.value), 0, trials};
    }
  };

  static Values estimate(const Summary& data, const Known& known) {
    return {data.total / (data.n * known.trials)};
  }

  // Clopper and Pearson's.
  static std::optional<Interval> exact_interval(const ExactQuestion& question) {
    const Summary& data = question.summary;
    const double failures = data.n * ((question.known.trials - data.origin) - data.offset);
    return Interval{beta_quantile(question.tail, data.total, failures + 1, Tail::lower),
                    beta_quantile(question.tail, data.total + 1, failures, Tail::upper)};
  }

  static double plain_tail(double x, const Values& values, double trials, Tail tail) {
    return binomial_tail(x, trials, values[0], tail);
  }

  static double draw(const Values& values, double trials) {
    return draw_binomial(trials, values[0]);
  }
};

}  // namespace fisherlik
