// Checked data, sorted by what is known of each value.
#pragma once

#include <functional>

#include "data/evidence.h"
#include "data/observations.h"

namespace fisherlik {

struct Bracket {
  double lower;
  double upper;
  double weight;
};

// Events whose probabilities multiply. Their ends are finite and inside the family's support.
struct Ranges {
  RowBuffer above;
  RowBuffer up_to;
  std::vector<Bracket> between;

  void add(const Interval& range, double weight);
  std::size_t size() const { return above.x.size() + up_to.x.size() + between.size(); }
  // Merges rows that are the same, where a row is dear enough for sorting to pay.
  void merge_repeats(bool tails_too);
};

struct Sample {
  // Exact values are read from the user's memory if they can be, and are held here if not.
  std::optional<Observations> in_place;
  RowBuffer held;
  Ranges censored;
  // The likelihood is divided by the probability of being seen at all.
  Ranges conditions;

  double n = 0;
  double exact_n = 0;
  // The least upper end and the greatest lower end of any observation. They are out of order if
  // some value lies in all of them.
  Interval extremes{kInfinity, -kInfinity};
  // The range that could be seen, if it is the same for every row.
  std::optional<Interval> window;
  // No value at or below this could have been seen in any row.
  double least_entry = kInfinity;
  bool needs_cleaning = false;  // the values in place, each time they are read

  // If these rows only stand for data that are not in memory: the log-likelihood of those.
  std::function<Total(const Values& law, const Frame& frame)> elsewhere;

  std::size_t exact_rows() const { return in_place ? in_place->size : held.x.size(); }
  std::size_t rows() const { return exact_rows() + censored.size() + conditions.size(); }
  std::size_t exact_blocks() const;
  Rows exact_block(std::size_t block, RowBuffer& buffer) const;
  bool complete() const { return exact_n == n && conditions.size() == 0; }
};

// Throws if a row is not valid. The observations' memory must outlive the sample.
Sample sample_from(const Observations& observations, bool closed_tails);

}  // namespace fisherlik
