// Inverse Weibull, or Frechet, distribution: its log is Gumbel.
#pragma once

#include "family/builtin/gumbel.h"
#include "family/log_location_scale.h"

namespace fisherlik {

struct InverseWeibull : LogLocationScaleFamily<StandardGumbel> {
  static constexpr const char* kName = "invweibull";
  static constexpr const char* kTitle = "Inverse Weibull";

  static Values start(const Pilot& data, const Known& known) {
    return start_by<Gumbel>(data, known);
  }

  static std::optional<Term> linked_mean(const Terms& row) {
    return row[0].value > 0 ? row[1] + log_gamma(-expm1(-row[0])) : Term(kInfinity);
  }

  static double draw(const Values& values, double) {
    return values[1] * std::pow(draw_exponential(), -1 / values[0]);
  }
};

}  // namespace fisherlik
