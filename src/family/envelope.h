// Random values from a density alone, by rejection under a step function. Main thread only.
#pragma once

#include <vector>

#include "family/distribution.h"

namespace fisherlik {

class Envelope {
 public:
  // The law must outlive it.
  explicit Envelope(const Distribution& law);
  // A place on the axis, or NaN if the density is nowhere near its steps.
  double draw() const;

 private:
  struct Step {
    double lower;
    double width;
    double log_height;
  };

  const Distribution& law_;
  std::vector<Step> steps_;
  std::vector<double> areas_;  // up to and with each step
};

}  // namespace fisherlik
