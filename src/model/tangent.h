// One observation's part in the canonical parameter: a sum of log densities at a few places.
#pragma once

#include "data/row_law.h"

namespace fisherlik {

class Tangent {
 public:
  // A continuous value moves with the parameters so as to keep its rank, and the parameter is the
  // log density's slope that way (Fraser, Reid and Wu).
  static Tangent of_value(const RowLaw& best, double place, const Interval& window);
  // For counts it is the covariance of the log probability with the score (Skovgaard).
  static Tangent of_counts(const RowLaw& best, const Interval& window);

  // One term for each direction in which `best` had derivatives.
  Terms at(const RowLaw& law) const;

 private:
  struct Node {
    double place;
    Values weights;
  };

  std::vector<Node> nodes_;
};

}  // namespace fisherlik
