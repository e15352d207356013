// One member of a family, and what follows from its density alone.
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
};

// The expected information in one observation from (lower, upper], as the Hessian of the result.
Term score_variance(const Distribution& distribution, const Interval& range);

}  // namespace fisherlik
