// One member of a family, in the data's units, seen through a window (lower, upper]. Main thread
// only.
#pragma once

#include "family/family.h"

namespace fisherlik {

class Member {
 public:
  // `values` fixes every parameter. On a log or logit axis, digits are best kept near `origin`,
  // which may be NaN.
  Member(const Family& family, const Known& values, double origin);

  double density(double x, const Interval& window) const;
  double cdf(double x, const Interval& window) const;
  double quantile(double probability, const Interval& window) const;
  // Uses R's random stream.
  double draw(const Interval& window) const;
  double log_mass(const Interval& range) const;
  // The logs of the probabilities, within the window, below and above the place that is `share` of
  // the way through the probability of `range`.
  Interval log_tails_within(const Interval& range, double share, const Interval& window) const;

 private:
  const Family& family_;
  Known values_;
  Frame frame_;
  std::unique_ptr<Distribution> law_;
  double escape_;  // 1 or -1 if the law has moved past every value, as after no failures
};

// A log density or log tail at x, with its derivatives in the parameters themselves. NaN if they
// are out of range.
Term log_term(const Family& family, const Values& values, double trials, double x, Piece piece);

}  // namespace fisherlik
