// The one search: climbs from each of a model's starts, and along its ladder.
#pragma once

#include "fit/landscape.h"

namespace fisherlik {

struct Findings {
  std::vector<Evaluation> peaks;    // regular and distinct, highest first
  std::optional<Solution> first;    // where the first start led
  std::optional<Solution> failure;  // the highest of the climbs that found no peak
  std::optional<Solution> limit;    // the highest that levelled off, where such compete with peaks
  std::vector<Evaluation> ridges;   // where climbs that began far out levelled off
  bool is_on_ridge = false;         // whether `first` is one of those, which is above every peak
  Ladder ladder;
};

// Climbs from one more start, and adds what it finds.
void search_from(const Landscape& landscape, const Start& start, const Effort& effort,
                 Findings& found);

Findings search(const Landscape& landscape, const Effort& effort = kThorough);

// Searches a few of the rows, and climbs on all of them from each peak found there. None if there
// are too few rows for that to pay, or if some peak does not hold.
std::optional<Evaluation> peak_from_few(const Landscape& landscape);

// Throws if a `higher` point that a profile has met leads to a regular peak above the fit's.
void check_no_higher_peak(const Landscape& landscape, const Evaluation& maximum,
                          const Evaluation& higher);

}  // namespace fisherlik
