// Gauss's rules for any weights on the range from -1 to 1, made from their first moments.
#pragma once

#include <array>

#include "math/linear_algebra.h"

namespace fisherlik {

class GaussRules {
 public:
  static constexpr int kMostNodes = 4;
  // The weighted sums of the powers from 0 up. The first is positive.
  using Moments = std::array<double, std::size_t{2} * kMostNodes>;

  struct Rule {
    Vector nodes;  // ascending
    Vector weights;
  };

  explicit GaussRules(const Moments& moments);

  // It sums each polynomial of a degree below twice `size` exactly. It has fewer nodes if the
  // weights are on fewer points.
  Rule rule(int size) const;

 private:
  double total_;
  int size_ = 1;
  // The recurrence of the orthogonal polynomials.
  std::array<double, kMostNodes> centres_{};
  std::array<double, kMostNodes> couplings_{};
};

}  // namespace fisherlik
