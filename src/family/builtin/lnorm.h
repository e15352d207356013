// Log-normal distribution: the Normal on a log axis.
#pragma once

#include "family/builtin/norm.h"

namespace fisherlik {

struct LogNormal : Normal {
  static constexpr const char* kName = "lnorm";
  static constexpr const char* kTitle = "Log-normal";
  static constexpr Support kSupport = Support::positive;
  static constexpr std::array kParameters{Parameter{"meanlog", Role::location},
                                          Parameter{"sdlog", Role::positive}};
  using Reduction = Moments<Axis::log>;

  static Summary of_logs(Summary data) {
    data.origin = log(data.origin);
    return data;
  }

  static Values estimate(const Summary& data, const Known& known) {
    return Normal::estimate(of_logs(data), known);
  }

  static std::optional<Interval> exact_interval(ExactQuestion question) {
    question.summary = of_logs(question.summary);
    return Normal::exact_interval(question);
  }

  static std::optional<Term> linked_mean(const Terms& row) {
    return row[0] + exp(row[1] * 2.0) * 0.5;
  }

  static double draw(const Values& values, double) { return exp(Normal::draw(values, 1)); }
};

}  // namespace fisherlik
