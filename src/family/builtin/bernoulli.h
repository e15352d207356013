// Bernoulli distribution: one trial, which succeeds with probability theta.
#pragma once

#include "family/builtin/binom.h"

namespace fisherlik {

struct Bernoulli : Binomial {
  static constexpr const char* kName = "bernoulli";
  static constexpr const char* kTitle = "Bernoulli";
  static constexpr Support kSupport = Support::binary;
  static constexpr std::array kParameters{Parameter{"theta", Role::probability}};

  template <class T>
  struct Law {
    T log_odds;

    Law(const T* law, const Frame&) : log_odds(law[0]) {}

    T log_density(const Plain<T>& success) const {
      return -softplus(log_odds * (1.0 - 2.0 * success));
    }

    Bulk bulk() const { return {sigmoid(log_odds.value), 1, 0, 1}; }
  };
};

}  // namespace fisherlik
