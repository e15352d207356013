// A large sample as some hundreds of weighted values, over which any smooth function has the same
// sum. One pass makes them, where each step of a search would need its own.
#pragma once

#include "data/sample.h"
#include "math/gauss_rule.h"

namespace fisherlik {

// Values gathered in bins, each a sixteenth as wide as its distance from an extreme, or from the
// middle. A likelihood is singular only at or past the extremes, so across a bin it is nearly a
// polynomial, and each node of a Gauss rule there gains more than three digits.
struct Binned {
  struct Bin {
    // A value is origin + direction * (centre + half_width * u), for u from -1 to 1.
    double origin;
    double direction;
    double centre;
    double half_width;
    GaussRules rules;
  };

  std::vector<Bin> bins;
  std::vector<Pilot::Row> kept;  // the values that are at an extreme, next to one or past one
  double heaviest_share = 0;     // of all the weight, in one bin

  // In ascending order.
  RowBuffer rows(int nodes) const;
};

class Condensed {
 public:
  // None if that would leave more than `most_rows`. The sample must outlive it.
  static std::optional<Condensed> of(const Sample& sample, const Pilot& pilot,
                                     std::size_t most_rows);

  // With up to this many nodes in each bin.
  Sample sample(int nodes) const;
  // If so, a law may be narrower than a bin, and no rule would show it.
  bool is_crowded() const;

 private:
  explicit Condensed(const Sample& whole) : whole_(&whole) {}

  const Sample* whole_;
  // Exact values, and the ends of the one-sided ranges of censoring and of truncation.
  std::array<Binned, 5> parts_;
};

}  // namespace fisherlik
