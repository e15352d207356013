// Log-logistic distribution: its log is logistic.
#pragma once

#include "family/builtin/logis.h"
#include "family/log_location_scale.h"

namespace fisherlik {

struct LogLogistic : LogLocationScaleFamily<StandardLogistic> {
  static constexpr const char* kName = "llogis";
  static constexpr const char* kTitle = "Log-logistic";

  static Values start(const Pilot& data, const Known& known) {
    return start_by<Logistic>(data, known);
  }

  static std::optional<Term> linked_mean(const Terms& row) {
    const Term spread = exp(-row[0]);
    return spread.value < 1 ? row[1] + log_gamma(1.0 + spread) + log_gamma(1.0 - spread)
                            : Term(kInfinity);
  }

  static double draw(const Values& values, double) {
    return values[1] * exp(logit(draw_uniform()) / values[0]);
  }
};

}  // namespace fisherlik
