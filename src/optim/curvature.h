// The directions in which an objective is level at a point, whatever its coordinates' units.
#pragma once

#include "optim/objective.h"

namespace fisherlik {

// Whether moving this coordinate by its own size would change nothing that rounding does not.
bool has_no_effect(const Evaluation& at, Index coordinate);

// The information with a unit diagonal. A coordinate that a bound holds firmly is taken out of it.
struct Curvature {
  Vector scale;
  Spectrum spectrum;

  Curvature(const Evaluation& at, const Box& box);

  double least() const { return spectrum.values[0]; }
  Vector direction(Index k) const { return spectrum.vectors.col(k).cwiseProduct(scale); }
};

}  // namespace fisherlik
