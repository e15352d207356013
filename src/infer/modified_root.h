// Barndorff-Nielsen's r*: the likelihood root, adjusted to be Normal to a higher order.
#pragma once

#include "model/model.h"

namespace fisherlik {

class ModifiedRoot {
 public:
  ModifiedRoot(const Model& model, const Evaluation& maximum);

  // What to add to the size of the root at `at`, the best point for its value of the target. It is
  // 0 where the adjustment does not exist, as when another parameter has run into a bound.
  double adjustment(const Smooth& target, const Evaluation& at, double root) const;

 private:
  const Model& model_;
  CanonicalMap map_;
  Canonical best_;
  double log_scale_;
};

}  // namespace fisherlik
