// The distribution functions that serve as inverse links.
#pragma once

#include <optional>
#include <string>

#include "math/roots.h"
#include "math/standard_laws.h"

namespace fisherlik {

struct Sigmoid {
  using One = Jet<double, 1>;

  One (*log_cdf)(const One&);
  One (*log_survival)(const One&);
  bool is_logistic = false;
  bool is_log_concave = true;

  One log_odds(const One& z) const { return log_cdf(z) - log_survival(z); }
  double place_of(double wanted_log_odds) const {
    return find_root([&](double z) { return log_odds(One(z)).value - wanted_log_odds; }, 0, 1, 0);
  }

  template <class Standard>
  static Sigmoid of() {
    return {Standard::template log_cdf<One>, Standard::template log_survival<One>,
            std::is_same_v<Standard, StandardLogistic>, !std::is_same_v<Standard, StandardCauchy>};
  }
};

inline std::optional<Sigmoid> sigmoid_for(const std::string& link) {
  using One = Sigmoid::One;
  if (link == "logit") return Sigmoid::of<StandardLogistic>();
  if (link == "probit") return Sigmoid::of<StandardNormal>();
  if (link == "cauchit") return Sigmoid::of<StandardCauchy>();
  if (link != "cloglog") return std::nullopt;
  return Sigmoid{[](const One& z) { return log_some_event(z); },
                 [](const One& z) { return -exp(z); }};
}

}  // namespace fisherlik
