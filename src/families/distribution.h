// One member of a family, and what follows from its density and tails.
#pragma once

#include "families/definition.h"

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

// log P(lower < Y <= upper). `width` is their difference, which the caller may know more exactly.
Term log_probability(const Distribution& distribution, const Interval& range, double width);

// The least value whose lower tail has grown, or whose upper tail has shrunk, to this size.
double quantile_of(const Distribution& distribution, double log_size, Tail tail);

// A continuous law's quantile, with its derivatives.
Term quantile_term(const Distribution& distribution, double probability);

// The expected information in one observation from (lower, upper], as the Hessian of the result.
Term score_variance(const Distribution& distribution, const Interval& range);

}  // namespace fisherlik
