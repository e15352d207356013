// Log-Pearson type III distribution: the Pearson III on a log axis.
#pragma once

#include "family/builtin/pearson3.h"

namespace fisherlik {

struct LogPearson3 : Pearson3 {
  static constexpr const char* kName = "lpearson3";
  static constexpr const char* kTitle = "Log-Pearson III";
  static constexpr Support kSupport = Support::positive;
  static constexpr std::array kParameters{Parameter{"meanlog", Role::location},
                                          Parameter{"sdlog", Role::positive},
                                          Parameter{"skew", Role::skew}};
  static constexpr std::array kCases{Case{"lnorm", 2, 0}};

  static Values start(const Pilot& data, const Known& known) {
    return Pearson3::start(logs_of(data, 1), known);
  }

  static std::optional<Term> linked_mean(const Terms& row) {
    const Term sd = exp(row[1]);
    const Term s = sd * row[2] * 0.5;
    return s.value < 1 ? row[0] + sd * sd * log_remainder_ratio(-s) : Term(kInfinity);
  }

  static double draw(const Values& values, double) { return exp(Pearson3::draw(values, 1)); }
};

}  // namespace fisherlik
