// One member of a family, in the data's units, seen through a window (lower, upper]. Main thread
// only.
#pragma once

#include "family/envelope.h"
#include "family/family.h"

namespace fisherlik {

class Member {
 public:
  // `values` fixes every parameter. Digits are best kept in the frame of the data, whose origin
  // may be NaN.
  Member(const Family& family, const Known& values, const Units& data = {kNaN});

  double log_density(double x, const Interval& window) const;
  double cdf(double x, const Interval& window) const;
  double quantile(double probability, const Interval& window) const;
  // Uses R's random stream.
  double draw(const Interval& window) const;
  double log_mass(const Interval& range) const;
  // The logs of the probabilities, within the window, below and above the place that is `share` of
  // the way through the probability of `range`.
  Interval log_tails_within(const Interval& range, double share, const Interval& window) const;
  // Of the density, which should be 1.
  double integral() const { return exp(log_mass_within(*law_, {-kInfinity, kInfinity})); }
  // For a mixture, the chance that a value came from each component. Equal ends give a value.
  Values memberships(const Interval& range) const;

 private:
  const Family& family_;
  Known values_;
  Frame frame_;
  std::unique_ptr<Distribution> law_;
  mutable std::optional<Envelope> envelope_;
  double escape_;  // 1 or -1 if the law has moved past every value, as after no failures
};

// A log density or log tail at x, with its derivatives in the parameters themselves. NaN if they
// are out of range.
Term log_term(const Family& family, const Values& values, double trials, double x, Piece piece);

}  // namespace fisherlik
