// The point of a convex cone nearest to a target: Lawson and Hanson's non-negative least squares.
#pragma once

#include <vector>

#include "math/linear_algebra.h"

namespace fisherlik {

// A direction d that no generator points against (a'd >= 0) and that has target'd > 0. By Farkas's
// lemma there is one unless minus the target is in the generators' cone.
class ConeSearch {
 public:
  // A generator counts as pointing against a unit direction by more than this.
  static constexpr double kSlack = 1e-11;

  explicit ConeSearch(Vector target);

  // It has unit length.
  void add(Vector generator) { generators_.push_back(std::move(generator)); }
  // A unit direction, or none. A later call, with more generators, goes on from this one.
  std::optional<Vector> direction();

 private:
  Vector residual() const;
  bool activate(std::size_t generator);
  void deactivate(Index position);
  void settle();

  Vector target_;
  std::vector<Vector> generators_;
  // The active generators are q_ r_, and have positive multipliers.
  Index active_ = 0;
  Matrix q_;
  Matrix r_;
  Vector multipliers_;
};

}  // namespace fisherlik
