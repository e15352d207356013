// One member of a family, and what follows from its density and tails.
#pragma once

#include "family/definition.h"

namespace fisherlik {

// Values are on the family's axis, and derivatives are in the law's coordinates.
class Distribution {
 public:
  virtual ~Distribution() = default;
  virtual bool discrete() const = 0;
  virtual Bulk bulk() const = 0;
  virtual Term log_density(double y) const = 0;
  // For a value strictly inside the axis's own range. None if there is no closed form.
  virtual std::optional<Term> closed_log_tail(double y, Tail tail) const = 0;
  virtual std::optional<Term> spike_at_zero() const = 0;
};

// log P(Y <= y) or log P(Y > y).
Term log_tail(const Distribution& distribution, double y, Tail tail);

// The log tails at a run of values that goes inward from that tail. Where one is near the last,
// only the step between them is integrated, which takes three densities and not some hundred.
class TailSweep {
 public:
  TailSweep(const Distribution& distribution, Tail tail)
      : distribution_(distribution), tail_(tail) {}
  Term next(double y);

 private:
  const Distribution& distribution_;
  Tail tail_;
  double last_ = kNaN;
  // The last tail is exp(base_) * (1 + gained_), and the density there is exp(base_) * density_.
  Term base_;
  Term gained_;
  Term density_;
};

// log P(lower < Y <= upper). `width` is their difference, which the caller may know more exactly.
Term log_probability(const Distribution& distribution, const Interval& range, double width);

// The least value whose lower tail has grown, or whose upper tail has shrunk, to this size.
double quantile_of(const Distribution& distribution, double log_size, Tail tail);

// A continuous law's quantile, with its derivatives.
Term quantile_term(const Distribution& distribution, double probability);

// The expected information in one observation from (lower, upper], as the Hessian of the result.
Term score_variance(const Distribution& distribution, const Interval& range);

}  // namespace fisherlik
