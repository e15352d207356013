// The extreme of a function over a region, found along rays and with no derivatives. It serves
// where a profile meets a wall, a kink or an infinite value, at which Newton's method cannot
// settle.
#pragma once

#include <functional>

#include "optim/objective.h"

namespace fisherlik {

// A simplex is no reliable guide in more dimensions than this.
inline constexpr Index kMostForRays = 6;

struct Region {
  const Box& box;
  // Positive inside, and otherwise negative or NaN.
  std::function<double(const Vector&)> margin;
  // Columns along which the region is about 1 wide.
  Matrix axes;
  // The end of a ray is found to this share of itself.
  double precision = 1e-11;
};

// Such axes for the region around a point where the objective is within about a half of it.
Matrix axes_around(const Evaluation& at, const Box& box);

struct Reach {
  Vector point;  // inside the region, so the true extreme is at least as far
  double value = -kInfinity;
  bool settled = false;
  bool endless = false;  // whether the function was still growing along a ray with no end
};

// `from` is inside. The search ends early at a value of `enough`.
Reach greatest_in(const Region& region, const std::function<double(const Vector&)>& function,
                  const Vector& from, double enough);

}  // namespace fisherlik
