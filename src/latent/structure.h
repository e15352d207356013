// Which latent variables meet in a tape, and the order in which to eliminate them.
#pragma once

#include "marginal/sparse_factor.h"
#include "tape/slopes.h"

namespace fisherlik {

struct LatentStructure {
  // No variable of a tree has more than this many above it, itself included.
  static constexpr int kTallestTree = 3;

  // `slopes` are in the latent variables.
  explicit LatentStructure(const Slopes& slopes);

  // Each variable's place in the order.
  std::vector<int> places;
  std::optional<Pattern> pattern;
  // If each variable meets only those above and below it in a low tree: the one above, or -1.
  std::vector<int> parents;
  // Whether the function is a polynomial of degree 2 in them, as for a linear Normal model.
  bool quadratic;
  // Of variables, in all the terms.
  double pairs = 0;
  // The first variable that no curved step reads, if there is one.
  std::optional<int> idle;

  Index position(int a, int b) const { return pattern->position(places[a], places[b]); }
  Vector in_order(const Vector& values) const;
  Vector as_written(const Vector& ordered) const;
};

}  // namespace fisherlik
